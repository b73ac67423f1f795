"""Finding the table of new rows in a file, a DataFrame or an array, and deciding which of its rows are samples."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.cell_kinds import CellKind, censored_side
from hetbench.data.columns.censoring import censored_sides
from hetbench.data.columns.number import NumberColumn
from hetbench.data.formats.cells import TextCells
from hetbench.data.layout import read_table
from hetbench.data.layout.frames import as_frame, as_pandas
from hetbench.data.layout.sheets import SeveralSheetsError
from hetbench.data.names import matches
from hetbench.data.new_rows import matching
from hetbench.data.new_rows.row_warnings import RowWarning, TrainingRange
from hetbench.data.options import NewRowOptions
from hetbench.data.schema import Schema
from hetbench.data.table import DataTable

Mask = NDArray[np.bool_]

_CALLED = "the new rows"
_FEATURES_SAMPLED = 500
_FEW_MARKERS = 3  # A sample may have this many different words, such as "failed", in place of values.


def new_table(
    new: Any, schema: Schema, options: NewRowOptions, training_range: TrainingRange
) -> tuple[DataTable, pd.Index | None]:
    """Return the table of new rows, and the labels of its rows unless it came from a file."""
    if isinstance(new, str | PathLike):
        return _of_file(Path(new).expanduser(), schema, options, training_range), None
    new = as_pandas(new)
    frame = _as_frame(new, schema)
    is_an_array = isinstance(frame.columns, pd.RangeIndex) and not isinstance(new, pd.DataFrame)

    def n_features_among(labels: Any) -> int:
        return options.n_features_among(map(str, labels))

    if "transpose" in options.given:
        is_transposed = options.transpose
    else:  # The user may have transposed the frame already, so look at where the features' names are.
        may_be_transposed = frame.size and (options.transpose or schema.layout.is_transposed)
        n_in_rows = max(n_features_among(frame.index), n_features_among(frame.iloc[:, 0])) if may_be_transposed else 0
        are_counted = isinstance(frame.index, pd.RangeIndex) and frame.shape[1] == len(schema.columns)
        is_transposed = n_in_rows > n_features_among(frame.columns) and not are_counted
    is_by_position = not is_transposed and (is_an_array or _is_by_position(frame, schema, options))
    own_layout = {"transpose": is_transposed, "no_header": is_by_position}
    table = read_table(frame, options.model_copy(update=own_layout), _CALLED)
    if is_by_position:
        matching.name_by_position(table, schema, may_have_roles=options.no_header and isinstance(new, pd.DataFrame))
    return table, frame.columns[-len(table) :] if is_transposed else frame.index


def _as_frame(new: Any, schema: Schema) -> pd.DataFrame:
    """Return the new rows as a DataFrame, numbering any unnamed columns from 0.

    A vector is one row, unless the run has only one feature.
    """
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
        problem = f"The new rows are not a table ({error})."
        raise InputError("not-a-table", problem, "Give each row the same columns.") from None
    frame = frame.T.reset_index(drop=True) if is_one_row else frame
    return frame.set_axis(range(frame.shape[1]), axis=1)


def _is_by_position(frame: pd.DataFrame, schema: Schema, options: NewRowOptions) -> bool:
    """Return whether the frame's columns must be matched by position, because they have no usable names."""
    if "no_header" in options.given:
        return options.no_header
    names = list(map(str, frame.columns))
    are_only_numbered = [name.removeprefix("column_") for name in names] == list(map(str, range(len(names))))
    if are_only_numbered:  # pandas or polars numbered them, and may have done so in training too.
        return not set(names) <= set(schema.layout.columns)
    return options.no_header and not options.transpose and options.n_features_among(names) < len(schema.columns)


def _of_file(path: Path, schema: Schema, options: NewRowOptions, training_range: TrainingRange) -> DataTable:
    def read(options: NewRowOptions) -> DataTable:
        table = read_table(path, options)
        if options.no_header and not table.is_transposed and next(iter(table.columns)) == "1":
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
        if training_range.is_of(_numbers_in(trial, schema)):
            raise
        return read(options)


def _numbers_in(table: DataTable, schema: Schema) -> NDArray[np.float64]:
    """Return the feature matrix with only its clearly numeric columns filled in, and NaN elsewhere."""
    X = np.full((len(table), len(schema.columns)), np.nan)
    trial = replace(table, columns=dict(table.columns), findings=[])  # Reading a column changes its table.
    for at, column in enumerate(schema.columns):
        if not isinstance(column, CategoryColumn) and column.name in table.columns:
            with suppress(InputError):
                X[:, at] = column.transform(trial).values
    return X


def samples_among(table: DataTable, schema: Schema, training_range: TrainingRange) -> tuple[Mask, Mask]:
    """Return which rows are samples, and which have mostly words where numbers belong.

    Only a transposed table has rows that are not samples: its file may have columns that describe the features, such as
    their chromosome and length. The run left those out, but it also left out samples that had no class, and those are
    just the ones to predict. The two are told apart by whether their names have digits, and by their values.
    """
    is_sample, is_wordy = np.ones(len(table), bool), np.zeros(len(table), bool)
    if not table.is_transposed or table.ids is None:
        return is_sample, is_wordy
    layout, names = schema.layout, table.ids.tolist()
    numeric = _number_columns(table, schema)
    sampled = [table.texts(name) for name in numeric[:: len(numeric) // _FEATURES_SAMPLED + 1]]
    for row, cells in enumerate(zip(*sampled, strict=True)):
        words = [cell for cell in cells if _is_stray_word(table, cell)]
        is_wordy[row] = 2 * len(words) > len(cells)
        is_named_as_a_sample = _has_digit(names[row]) or not layout.ids_have_digits
        may_be_markers = len(set(words)) <= _FEW_MARKERS and is_named_as_a_sample
        is_sample[row] = not is_wordy[row] or may_be_markers
    is_sample &= [name not in layout.descriptions for name in names]
    suspects = np.array([name in layout.unused_rows and not _has_digit(name) for name in names]) & is_sample
    if suspects.any() and not layout.ids_have_digits:
        suspects[suspects] = training_range.are_far(_numbers_in(table.take(suspects), schema))
    is_sample &= ~suspects
    if not is_sample.any():
        raise table.error("no-samples", "it has no column of values.", "Give a column for each sample.")
    if left_out := table.ids[~is_sample].tolist():
        message = f"Left out, as descriptions and not samples: {listed(map(quoted, left_out))}."
        table.report("feature-descriptions", message, columns=left_out)
    return is_sample, is_wordy


def blank_wordy_samples(table: DataTable, is_wordy: Mask, schema: Schema) -> list[RowWarning]:
    """Replace the words of mostly non-numeric samples with missing values, and return a warning about them.

    A failed sample, with a word for most features, must not stop the prediction of the others.
    """
    rows = np.flatnonzero(is_wordy).tolist()
    words: dict[int, list[str]] = {row: [] for row in rows}
    for name in _number_columns(table, schema) if rows else ():
        cells = table.texts(name)
        for row in rows:
            if _is_stray_word(table, cells[row]):
                words[row].append(cells[row])
                cells[row] = ""
        table.columns[name] = TextCells.of(cells)
    details = {row: f"{count(len(found), 'word')} such as {quoted(found[0])}" for row, found in words.items()}
    reasons = {row: f"{detail} for numbers" for row, detail in details.items()}
    remedies = "They count as missing.", Text("If that is what they mean, give them to ", Option("missing"), ".")
    return [RowWarning("wordy-rows", reasons, details, "Mostly words where numbers belong", remedies)]


def mostly_censored(table: DataTable, schema: Schema) -> RowWarning:
    """Return a warning about rows with a value such as <LOD in most features, counting those never so in training."""
    n_censored = np.zeros(len(table), int)
    for column in schema.columns:
        cells = table.columns[column.name]
        if isinstance(column, NumberColumn) and not column.has_censored and isinstance(cells, TextCells):
            sides = censored_sides(cells)
            n_censored += 0 if sides is None else sides != 0
    rows = np.flatnonzero(2 * n_censored > len(schema.columns)).tolist()
    details = {row: f"{n_censored[row]:,} of {len(schema.columns):,} values" for row in rows}
    reasons = {row: f"{detail} beyond a limit" for row, detail in details.items()}
    heading = "Mostly values beyond a limit, unlike the training rows"
    return RowWarning("censored-rows", reasons, details, heading, ("Check whether these samples failed.",))


def _is_stray_word(table: DataTable, cell: str) -> bool:
    return table.notation.kind(cell) is CellKind.WORD and not censored_side(cell)


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _number_columns(table: DataTable, schema: Schema) -> list[str]:
    return [c.name for c in schema.columns if isinstance(c, NumberColumn) and c.name in table.columns]
