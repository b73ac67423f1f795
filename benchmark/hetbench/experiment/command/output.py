"""Reading the predictions that a program wrote. Whatever could be read in two ways is refused."""

import csv
import math
import re
from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.text import count, listed, quoted
from hetbench.data.formats.files import File, read_lines
from hetbench.experiment.command.program import CommandError

LABEL_PREFIX = "target_"  # before the name of each label in the training file

_PREFIXES = re.compile(rf"^({LABEL_PREFIX}|probability[:._]|\.pred_|prob[._])")  # also those of tidymodels and mlr3
_INDEX_HEADINGS = ("", "Unnamed: 0")
_TRUTH_VALUES = {"t": "true", "f": "false"}  # R reads T and F as TRUE and FALSE
_ROUNDING = 0.02  # how far the sum of a row's probabilities may be from 1
_NOISE = 1e-6  # what arithmetic in single precision may add to a probability


def read_numbers(path: Path, n_rows: int) -> Array:
    """Return the one column of a regression's output."""
    header, rows = _table(path, n_rows)
    if len(header) != 1:
        raise CommandError(f"the output has {_columns(header)}, and regression needs one column of numbers")
    return _numbers(header, rows)[:, 0]


def read_labels(path: Path, n_rows: int, labels: Sequence[str]) -> Array:
    """Return the probability of each label."""
    header, rows = _table(path, n_rows)
    positions = _positions(header, labels, "label")
    _require(range(len(labels)), positions, labels, "label")
    return _probabilities(header, rows)[:, np.argsort(positions)]


def read_classes(path: Path, n_rows: int, classes: Sequence[str], trained: Collection[int]) -> Array:
    """Return the probability of each class. Only those in `trained` need a column, and one of two is enough."""
    header, rows = _table(path, n_rows)
    positions = _positions(header, classes, "class")
    matrix = np.zeros((n_rows, len(classes)))
    matrix[:, positions] = _probabilities(header, rows)
    if len(positions) == 1 and len(trained) == 2 and positions[0] in trained:
        (other,) = set(trained) - set(positions)
        matrix[:, other] = 1 - matrix[:, positions[0]]
    else:
        _require(trained, positions, classes, "class")
    sums = matrix.sum(axis=1, keepdims=True)
    if (is_off := np.abs(sums[:, 0] - 1) > _ROUNDING).any():
        row = is_off.argmax()
        raise CommandError(f"the probabilities in row {row + 1} of the output sum to {sums[row, 0]:.4g}, and not to 1")
    return np.where(np.abs(sums - 1) > _NOISE, matrix / sums, matrix)  # dividing by nearly 1 would break ties


def _cells(path: Path) -> list[list[str]]:
    """Return the cells of each line that is not blank. Between semicolons, a comma is a decimal mark."""
    try:
        lines = [f"{line}\n" for line in read_lines(File(path)) if line.strip()]
        separator = next((mark for mark in ";\t" if all(mark in line for line in lines)), ",")
        records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        cells = [[cell.strip() for cell in record] for record in records]
    except (InputError, csv.Error):
        raise CommandError("the output is not CSV text") from None
    if not cells:
        raise CommandError("the output is empty")
    if separator == ";":
        cells[1:] = [[cell.replace(",", ".") for cell in row] for row in cells[1:]]
    ends_with_separator = all(len(row) > 1 and not row[-1] for row in cells)
    return [row[:-1] for row in cells] if ends_with_separator else cells


def _table(path: Path, n_rows: int) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows, without the column of row names that R and pandas write by default."""
    header, *rows = _cells(path)
    if len(rows) != n_rows:
        hint = ". Is its header missing?" if len(rows) + 1 == n_rows else ""
        raise CommandError(f"the output has {count(len(rows), 'row')} for {count(n_rows, 'test row')}{hint}")
    if all(len(row) == len(header) + 1 and row[0] == str(number) for number, row in enumerate(rows, 1)):
        header = ["", *header]  # R's write.table gives the row names no heading
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise CommandError(f"row {number} of the output has {count(len(row), 'cell')} for {_columns(header)}")
    if len(header) == 1 or header[0] not in _INDEX_HEADINGS:
        return header, rows
    numbers = [int(row[0]) for row in rows if row[0].isdecimal()]
    if len(numbers) == n_rows and numbers != sorted(numbers):
        raise CommandError("the output's row names show that its rows are not in the order of the test file")
    return header[1:], [row[1:] for row in rows]


def _columns(header: Sequence[str]) -> str:
    return f"{count(len(header), 'column')} ({listed(map(quoted, header), 4)})"


def _numbers(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Array:
    values = np.array([[_number(cell) for cell in row] for row in rows])
    _refuse_any(~np.isfinite(values), header, rows, "is not a finite number")
    return values


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _probabilities(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Array:
    values = _numbers(header, rows)
    _refuse_any((values < -_NOISE) | (values > 1 + _NOISE), header, rows, "is not a probability, from 0 to 1")
    return values.clip(0, 1)


def _refuse_any(is_wrong: Array, header: Sequence[str], rows: Sequence[Sequence[str]], problem: str) -> None:
    if is_wrong.any():
        row, column = np.argwhere(is_wrong)[0]
        cell = quoted(rows[row][column]) if rows[row][column] else "an empty cell"
        raise CommandError(f"the output has {cell} in row {row + 1}, column {quoted(header[column])}, which {problem}")


def _as_value(name: str) -> Hashable:
    """Return what a program may have read the name as, so that 1.0 equals 1 and T equals TRUE."""
    number = _number(name)
    return number if math.isfinite(number) else _TRUTH_VALUES.get(name.casefold(), name.casefold())


def _as_r_name(name: str) -> str:
    """Return the name as R's make.names gives it, which data.frame applies to every heading."""
    name = name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}"
    return re.sub(r"[^\w.]", ".", name).rstrip(".")  # a reserved word, such as TRUE, gains a last dot


def _positions(header: Sequence[str], names: Sequence[str], noun: str) -> list[int]:
    """Return the position among `names` of the one that each heading stands for."""
    spellings: list[Callable[[str], Hashable]] = [str, _as_value, lambda name: _as_value(_as_r_name(name))]
    positions: list[int] = []
    for heading in header:
        ways = ((spelling, text) for text in (heading, _PREFIXES.sub("", heading)) for spelling in spellings)
        found = ([at for at, name in enumerate(names) if spelling(name) == spelling(text)] for spelling, text in ways)
        matching = next(filter(None, found), [])
        if len(matching) != 1:
            candidates = listed(map(quoted, [names[at] for at in matching] or names), 6)
            problem = f"could be any of {candidates}" if matching else f"is not a {noun}: {candidates}"
            raise CommandError(
                f"the output needs a column of probabilities for each {noun}. {quoted(heading)} {problem}"
            )
        if matching[0] in positions:
            raise CommandError(f"the output has two columns for the {noun} {quoted(names[matching[0]])}")
        positions += matching
    return positions


def _require(needed: Collection[int], positions: Sequence[int], names: Sequence[str], noun: str) -> None:
    if absent := [names[at] for at in needed if at not in positions]:
        raise CommandError(f"the output has no column for the {noun} {listed(map(quoted, absent), 4)}")
