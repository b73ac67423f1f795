"""Finding the table of new rows in whatever was given, and which of its rows are samples."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.errors import InputError
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.forms import Form
from hetbench.data.columns.number import NumberColumn
from hetbench.data.formats.cells import NumberCells, TextCells
from hetbench.data.layout import read_table
from hetbench.data.layout.frames import as_frame, as_pandas
from hetbench.data.layout.sheets import SeveralSheetsError
from hetbench.data.names import matches
from hetbench.data.new_rows import matching
from hetbench.data.new_rows.row_warnings import RowWarning, TrainingRange
from hetbench.data.options import NewRowOptions
from hetbench.data.schema import Schema
from hetbench.data.table import Table

Mask = NDArray[np.bool_]

CALLED = "the new rows"
_FEATURES_SAMPLED = 500
_FEW_MARKS = 3  # different words, such as <LOD and n.d., that may stand for values


def new_table(new: Any, schema: Schema, options: NewRowOptions, usual: TrainingRange) -> tuple[Table, pd.Index | None]:
    """With the labels of its rows, if it was a DataFrame."""
    if isinstance(new, str | PathLike):
        return _of_file(Path(new).expanduser(), schema, options, usual), None
    new = as_pandas(new)
    frame = _as_frame(new, schema)
    is_an_array = isinstance(frame.columns, pd.RangeIndex) and not isinstance(new, pd.DataFrame)

    def n_features_among(labels: Any) -> int:
        return options.n_features_among(map(str, labels))

    if "transpose" in options.given:
        is_turned = options.transpose
    else:  # a frame may have been turned already, or have come from a format that is always turned
        may_be_turned = frame.size and (options.transpose or schema.shape.is_turned)
        n_in_rows = max(n_features_among(frame.index), n_features_among(frame.iloc[:, 0])) if may_be_turned else 0
        are_counted = isinstance(frame.index, pd.RangeIndex) and frame.shape[1] == len(schema.columns)
        is_turned = n_in_rows > n_features_among(frame.columns) and not are_counted
    is_by_position = not is_turned and (is_an_array or _is_by_position(frame, schema, options))
    as_frame_is = {"transpose": is_turned, "no_header": is_by_position}
    table = read_table(frame, options.model_copy(update=as_frame_is), CALLED)
    if is_by_position:
        matching.name_by_position(table, schema, may_have_roles=options.no_header and isinstance(new, pd.DataFrame))
    return table, frame.columns[-len(table) :] if is_turned else frame.index


def _as_frame(new: Any, schema: Schema) -> pd.DataFrame:
    """Columns with no names are numbered from 0. A vector is one row, unless there is one feature."""
    if isinstance(new, pd.DataFrame):
        return new
    features = schema.feature_names
    if isinstance(new, pd.Series):
        is_a_column = len(features) == 1 and features[0] not in map(str, new.index)
        return new.to_frame(features[0]) if is_a_column else new.to_frame().T.infer_objects()
    try:
        if isinstance(new, dict):
            return pd.DataFrame(new if all(map(np.ndim, new.values())) else [new])
        has_fields = isinstance(new, np.ndarray) and new.dtype.names
        if has_fields or (isinstance(new, list) and new and isinstance(new[0], dict)):
            return pd.DataFrame(new)
        if isinstance(new, np.ma.MaskedArray):
            new = np.where(np.ma.getmaskarray(new), np.nan, new.data.astype(object))
        frame = as_frame(new, "The table of new rows")
        is_one_row = np.ndim(new) == 1 and len(features) > 1
    except ValueError as error:
        raise InputError(f"The new rows are not a table ({error}). Give each row the same columns.") from None
    frame = frame.T.reset_index(drop=True) if is_one_row else frame
    return frame.set_axis(range(frame.shape[1]), axis=1)


def _is_by_position(frame: pd.DataFrame, schema: Schema, options: NewRowOptions) -> bool:
    """Whether the frame's columns have no names that can be matched."""
    if "no_header" in options.given:
        return options.no_header
    names = list(map(str, frame.columns))
    are_only_numbered = [name.removeprefix("column_") for name in names] == list(map(str, range(len(names))))
    if are_only_numbered:  # by pandas or polars, perhaps in training too
        return not set(names) <= set(schema.shape.columns)
    return options.no_header and not options.transpose and options.n_features_among(names) < len(schema.columns)


def _of_file(path: Path, schema: Schema, options: NewRowOptions, usual: TrainingRange) -> Table:
    def read(options: NewRowOptions) -> Table:
        table = read_table(path, options)
        if options.no_header and not table.is_turned and next(iter(table.columns)) == "1":
            matching.name_by_position(table, schema, may_have_roles=True)
        return table

    try:
        return read(options)
    except SeveralSheetsError as several:
        # The run's sheet is the default, unless it holds the training rows.
        if schema.options.sheet is None or not matches(schema.options.sheet, several.titles):
            raise
        options = options.model_copy(update={"sheet": schema.options.sheet})
        trial = read(options)
        matching.match_names(trial, schema, options)
        if usual.is_of(_numbers_in(trial, schema)):
            raise
        return read(options)


def _numbers_in(table: Table, schema: Schema) -> NDArray[np.float64]:
    """Rows × features, with gaps for all but plain numbers."""
    X = np.full((len(table), len(schema.columns)), np.nan)
    for at, column in enumerate(schema.columns):
        if isinstance(column, NumberColumn) and column.name in table.columns:
            cells = table.notation.numbers_if_sure(table.columns[column.name])
            X[:, at] = cells.values if isinstance(cells, NumberCells) else np.nan
    return X


def samples_among(table: Table, schema: Schema, usual: TrainingRange) -> tuple[Mask, Mask]:
    """Which rows are samples, and which have mostly words for numbers. Only a turned table has others.

    Its file may have columns that describe the features, such as their chromosome and their length. The run left those
    out, but so it did any samples that had no class, and these are just the ones to predict. Their names tell.
    """
    is_sample, is_wordy = np.ones(len(table), bool), np.zeros(len(table), bool)
    if not table.is_turned or table.ids is None:
        return is_sample, is_wordy
    shape, names = schema.shape, table.ids.tolist()
    numeric = _number_columns(table, schema)
    sampled = [table.texts(name) for name in numeric[:: len(numeric) // _FEATURES_SAMPLED + 1]]
    for row, cells in enumerate(zip(*sampled, strict=True)):
        words = [cell for cell in cells if table.notation.form(cell) is Form.WORD]
        is_wordy[row] = 2 * len(words) > len(cells)
        are_limits = all(word.startswith("<") for word in words)
        is_named_as_a_sample = _has_digit(names[row]) or not shape.ids_have_digits
        may_be_marks = are_limits or (len(set(words)) <= _FEW_MARKS and is_named_as_a_sample)
        is_sample[row] = not is_wordy[row] or may_be_marks
    is_sample &= [name not in shape.descriptions for name in names]
    suspects = np.array([name in shape.unused_rows and not _has_digit(name) for name in names]) & is_sample
    if suspects.any() and not shape.ids_have_digits:
        suspects[suspects] = usual.are_far(_numbers_in(table.take(suspects), schema))
    is_sample &= ~suspects
    if not is_sample.any():
        raise table.error("it has no column of values. Give a column for each sample.")
    if left_out := table.ids[~is_sample].tolist():
        message = f"Left out, as descriptions and not samples: {listed(map(quoted, left_out))}."
        table.report("feature-descriptions", message, left_out)
    return is_sample, is_wordy


def blank_wordy_samples(table: Table, is_wordy: Mask, schema: Schema) -> list[RowWarning]:
    """A failed sample, with <LOD for most features, must not stop the others. Its words count as gaps."""
    rows = np.flatnonzero(is_wordy).tolist()
    words: dict[int, list[str]] = {row: [] for row in rows}
    for name in _number_columns(table, schema) if rows else ():
        cells = table.texts(name)
        for row in rows:
            if table.notation.form(cells[row]) is Form.WORD:
                words[row].append(cells[row])
                cells[row] = ""
        table.columns[name] = TextCells.of(cells)
    details = {row: f"{count(len(found), 'word')} such as {quoted(found[0])}" for row, found in words.items()}
    message = "Mostly words where numbers belong: {}. They count as missing; if they mark gaps, give --missing."
    return [
        RowWarning("wordy-rows", {row: f"{detail} for numbers" for row, detail in details.items()}, message, details)
    ]


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _number_columns(table: Table, schema: Schema) -> list[str]:
    return [c.name for c in schema.columns if isinstance(c, NumberColumn) and c.name in table.columns]
