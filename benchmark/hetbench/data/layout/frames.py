"""Tables that are given in Python, as a DataFrame or as scikit-learn's (X, y). They are then read like a file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.columns.cell_kinds import is_number
from hetbench.data.formats.contents import RawTable
from hetbench.data.formats.files import check_size, nested_columns, refusal
from hetbench.data.names import clean_text, mentioned
from hetbench.data.options import DataOptions


def table_from_frame(path: Path, frame: pd.DataFrame, options: DataOptions) -> RawTable:
    """Return a DataFrame's table. Its index names the rows, and becomes a column only if an option mentions it."""
    if frame.empty:
        raise refusal(path, "empty-table", "it is empty.", "Give a table with one row for each example.")
    check_size(path, *frame.shape)
    frame = frame.copy(deep=False)
    frame.columns = pd.RangeIndex(1, frame.shape[1] + 1) if options.no_header else frame.columns.to_flat_index()
    is_nested = np.array([dtype.kind == "O" and _is_nested(frame.iloc[:, at]) for at, dtype in enumerate(frame.dtypes)])
    if is_nested.all():
        problem = "the cells of every column are lists or records."
        raise refusal(path, "no-features", problem, "Give a column for each value.")
    nested = [clean_text(str(name)) for name in frame.columns[is_nested]]
    frame = frame.loc[:, ~is_nested].copy(deep=False) if nested else frame
    for name in frame.index.names:
        if name is not None and name not in frame.columns and mentioned(options.roles, [str(name)]):
            frame.insert(0, name, frame.index.get_level_values(name))
    raw = _with_types_converted(frame, options)
    raw = replace(raw, findings=[*nested_columns(nested), *raw.findings])
    only_counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    if only_counts_rows:
        return raw
    return replace(raw, ids=np.array([clean_text(str(label)) for label in frame.index], object))


def _is_nested(column: pd.Series) -> bool:
    """Return whether the cells are lists or records, judging by the first that is not missing."""
    first = column.iloc[int(column.notna().to_numpy().argmax())]
    return isinstance(first, list | dict | set | np.ndarray)


def _with_types_converted(frame: pd.DataFrame, options: DataOptions) -> RawTable:
    """Return the table with durations converted to days, and warn about categories that will be read as numbers.

    A category of numbers is read as numbers, as it would be from a CSV file, although its type suggests otherwise.
    """
    durations, numbered = [], []
    for at, (name, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
        name = clean_text(str(name))
        if dtype.kind == "m" or (dtype.kind == "O" and pd.api.types.infer_dtype(frame.iloc[:, at]) == "timedelta"):
            frame.isetitem(at, pd.to_timedelta(frame.iloc[:, at]) / pd.Timedelta(days=1))
            durations.append(name)
        # Two categories give the same model either way.
        elif isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) > 2:
            numbered += [name] if all(is_number(str(category)) for category in dtype.categories) else []
    findings = []
    if durations:
        findings.append(Finding.of("durations", f"Read as days: {listed(map(quoted, durations))}.", columns=durations))
    with_role = [name for name in options.roles if name not in options.keep]
    settled = mentioned([*with_role, *options.drop, *options.categorical], numbered)
    if numbered := [name for name in numbered if name not in settled]:
        problem = f"Read as numbers, although their type is category: {listed(map(quoted, numbered))}."
        remedies = (
            Text("If they are codes, give ", Option("categorical", tuple(numbered[:8])), "."),
            "If they are quantities, give them a numeric type.",
        )
        findings.append(Finding.of("numbered-categories", problem, *remedies, columns=numbered))
    return replace(RawTable.from_frame(frame), findings=findings)


def as_pandas(data: Any) -> Any:
    """Convert a frame or a series of polars, or of a similar library, to pandas. Anything else is returned as it is."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    other = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(other, nw.LazyFrame):
        other = other.collect()
    if isinstance(other, nw.DataFrame):
        return pd.DataFrame({column.name: as_pandas(column) for column in other.iter_columns()})
    if not isinstance(other, nw.Series):
        return data
    if other.dtype.is_nested():
        return pd.Series(other.to_list(), name=other.name or None, dtype=object)
    # `to_pandas` would need pyarrow, and NumPy would turn whole numbers with missing values into floats.
    keeps_its_type = other.dtype.is_float() or other.dtype.is_temporal() or not other.null_count()
    values = other.to_numpy() if keeps_its_type else pd.array(other.to_list())
    dtype = "category" if other.dtype == nw.Categorical else None
    if isinstance(other.dtype, nw.Enum):
        dtype = pd.CategoricalDtype(other.dtype.categories, ordered=True)
    return pd.Series(values, name=other.name or None, dtype=dtype)


def as_table(data: Any, options: DataOptions) -> tuple[Path | pd.DataFrame, DataOptions]:
    """Turn (X, y) or (X, y, groups) into one DataFrame, and return it with options that name its target and group."""
    data = as_pandas(data)
    if isinstance(data, Path | pd.DataFrame):
        return data, options
    if not (isinstance(data, tuple | list) and len(data) in (2, 3)):
        remedy = "Give a path, a DataFrame, (X, y) or (X, y, groups)."
        raise InputError("not-a-table", f"The data is a {type(data).__name__}.", remedy)
    if options.target or (options.group and len(data) == 3):
        problem = "The target and the groups come with the arrays."
        raise InputError("conflicting-options", problem, "Leave out the options that name them.")
    features, *others = (as_frame(as_pandas(part), stem) for part, stem in zip(data, ("X", "y", "group"), strict=False))
    taken = set(features.columns)
    for part in others:
        if len(part) != len(features):
            problem = f"X has {len(features):,} rows, and {part.columns[0]} has {len(part):,}."
            raise InputError("mismatched-rows", problem, "Give the same number of rows in both.")
        while taken & set(part.columns):
            part.columns = [f"{name}_" for name in part.columns]
        taken |= set(part.columns)
    group = others[1].columns[0] if len(others) == 2 else options.group
    has_labels = [isinstance(part, pd.DataFrame | pd.Series) for part in data]
    for at, part in enumerate(others):
        if has_labels[0] and has_labels[at + 1]:
            others[at] = _in_the_order_of(features.index, part)
    table = pd.concat([part.reset_index(drop=True) for part in (features, *others)], axis=1)
    return table.set_axis(features.index), options.model_copy(
        update={"target": tuple(others[0].columns), "group": group}
    )


def _in_the_order_of(index: pd.Index, part: pd.DataFrame) -> pd.DataFrame:
    """Return `part` with its rows in the order of X's index, or refuse it if the pairing is ambiguous.

    Rows are paired by position, as in scikit-learn, unless the indexes show that this is wrong.
    """
    own = part.index
    if index.tolist() == own.tolist():
        return part
    is_reordered = Counter(index) == Counter(own)
    # An index of 0, 1, 2 and so on may name the rows, or may only have been reset.
    may_be_reset = any(labels.equals(pd.RangeIndex(len(labels))) for labels in (index, own))
    if is_reordered and index.is_unique and not may_be_reset:
        return part.loc[index]
    if is_reordered or (not may_be_reset and any(a != b for a, b in zip(index, own, strict=True) if b in index)):
        name = part.columns[0]
        problem = f"The indexes of X and {name} have labels in common, but in another order."
        remedy = "To pair the rows by label, give y.loc[X.index]; to pair them by position, give y.to_numpy()."
        raise InputError("ambiguous-row-order", problem, remedy)
    return part


def as_frame(values: Any, stem: str) -> pd.DataFrame:
    """Return an array or a series as a DataFrame. Unnamed columns are named as in a `.npz` file: X1, X2, … or y."""
    if isinstance(values, pd.Series):
        values = values.to_frame(stem if values.name is None else values.name)
    if isinstance(values, pd.DataFrame):
        return values.set_axis(list(map(str, values.columns)), axis=1)
    array = values.toarray() if issparse(values) else np.asarray(values)
    if array.ndim not in (1, 2) or not array.size:
        remedy = "Give a vector or a matrix, with a row for each example."
        raise InputError("not-a-table", f"{stem} has the shape {array.shape}.", remedy)
    frame = pd.DataFrame(array).infer_objects()
    return frame.set_axis(column_names(stem, frame.shape[1]), axis=1)


def column_names(stem: str, width: int) -> list[str]:
    return [stem] if width == 1 else [f"{stem}{number}" for number in range(1, width + 1)]
