"""Tables given in Python: a DataFrame, or scikit-learn's (X, y). They then take the same path as a file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from hetbench.core.errors import InputError
from hetbench.data.formats.contents import Columns
from hetbench.data.formats.files import check_size, refusal
from hetbench.data.names import clean_text, mentioned
from hetbench.data.options import DataOptions


def columns_of_frame(path: Path, frame: pd.DataFrame, options: DataOptions) -> Columns:
    """The index names the rows, and is a column only if an option mentions it."""
    if frame.empty:
        raise refusal(path, "it is empty. Give a table with one row for each example.")
    check_size(path, *frame.shape)
    frame = frame.copy(deep=False)
    if options.no_header:
        frame.columns = pd.RangeIndex(1, frame.shape[1] + 1)
    for name in frame.index.names:
        if name is not None and name not in frame.columns and mentioned(options.roles, [str(name)]):
            frame.insert(0, name, frame.index.get_level_values(name))
    columns = Columns.from_frame(frame)
    only_counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    if only_counts_rows:
        return columns
    return replace(columns, ids=np.array([clean_text(str(label)) for label in frame.index], object))


def as_table(data: Any, options: DataOptions) -> tuple[Path | pd.DataFrame, DataOptions]:
    """(X, y) or (X, y, groups) becomes a DataFrame, with the options that name its target and its group."""
    if isinstance(data, Path | pd.DataFrame):
        return data, options
    if not (isinstance(data, tuple | list) and len(data) in (2, 3)):
        raise InputError(f"The data is a {type(data).__name__}. Give a path, a DataFrame, (X, y) or (X, y, groups).")
    if options.target or (options.group and len(data) == 3):
        raise InputError("The target and the groups come with the arrays, so leave out the options that name them.")
    features, *others = (as_frame(part, stem) for part, stem in zip(data, ("X", "y", "group"), strict=False))
    taken = set(features.columns)
    for part in others:
        if len(part) != len(features):
            raise InputError(f"X has {len(features):,} rows, and {part.columns[0]} has {len(part):,}. Give as many.")
        while taken & set(part.columns):
            part.columns = [f"{name}_" for name in part.columns]
        taken |= set(part.columns)
    group = others[1].columns[0] if len(others) == 2 else options.group
    # Rows go together by position, as in scikit-learn, whatever their indexes say.
    table = pd.concat([part.reset_index(drop=True) for part in (features, *others)], axis=1)
    return table.set_axis(features.index), options.model_copy(
        update={"target": tuple(others[0].columns), "group": group}
    )


def as_frame(values: Any, stem: str) -> pd.DataFrame:
    """Columns with no names get those that they would have in a `.npz` file: X1, X2, … or y."""
    if isinstance(values, pd.Series):
        values = values.to_frame(stem if values.name is None else values.name)
    if isinstance(values, pd.DataFrame):
        return values.rename(columns=str)
    array = values.toarray() if issparse(values) else np.asarray(values)
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{stem} has the shape {array.shape}. Give a vector or a matrix, with a row for each example.")
    frame = pd.DataFrame(array).infer_objects()
    return frame.set_axis(column_names(stem, frame.shape[1]), axis=1)


def column_names(stem: str, width: int) -> list[str]:
    return [stem] if width == 1 else [f"{stem}{number}" for number in range(1, width + 1)]
