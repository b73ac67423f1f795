"""The cells of one column: text, or numbers that the file stores as numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.data.formats.files import check_size, refusal
from hetbench.data.names import clean_text

Numbers = NDArray[np.float64]

_BREAK = "\0"
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True, slots=True)
class TextCells:
    """A column of cleaned text.

    It is kept as one string. That takes a fraction of the memory of a string for each cell, and lets `str` methods work
    on the whole column at once.
    """

    _joined: str
    n_rows: int

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        joined = _BREAK.join(texts)
        if joined.count(_BREAK) >= len(texts):
            joined = _BREAK.join(text.replace(_BREAK, "") for text in texts)
        return cls(_cleaned(joined), len(texts))

    def texts(self) -> list[str]:
        return self._joined.split(_BREAK) if self.n_rows else []

    def take(self, rows: NDArray[Any]) -> Self:
        texts = np.array(self.texts(), object)[rows]
        return type(self)(_BREAK.join(texts), len(texts))

    def first_texts(self, n_characters: int) -> list[str]:
        """Return the cells in the first `n_characters`, as a sample of a long column. The last may be cut short."""
        return self._joined[:n_characters].split(_BREAK)

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        """Return the cells after `rewrite`, which is called once on the whole column and so must work by character."""
        return type(self)(rewrite(self._joined), self.n_rows)

    def replaced(self, texts: Sequence[str], new: str) -> Self:
        """Return the cells with `new` in place of each one that is in `texts`."""
        joined = f"{_BREAK}{self._joined}{_BREAK}"
        for text in texts:
            old = f"{_BREAK}{text}{_BREAK}"
            if old in joined:
                for _ in range(2):  # Neighbouring cells share a break, so one pass misses every other one.
                    joined = joined.replace(old, f"{_BREAK}{new}{_BREAK}")
        return type(self)(joined[1:-1], self.n_rows)

    def any_holds(self, part: str) -> bool:
        return part in self._joined

    def any_matches(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._joined))

    def hold_only(self, characters: str) -> bool:
        return not self._joined.encode(errors="surrogatepass").translate(None, (characters + _BREAK).encode())

    def are_blank(self) -> bool:
        return len(self._joined) < self.n_rows


@dataclass(frozen=True, slots=True)
class NumberCells:
    """A column of numbers."""

    values: Numbers  # NaN is a missing value
    is_percent: bool = False  # whether they were written as percentages, such as 12% for 0.12

    @property
    def n_rows(self) -> int:
        return len(self.values)

    def texts(self) -> list[str]:
        positions, values = pd.factorize(self.values, use_na_sentinel=False)
        return np.array([number_text(value) for value in values.tolist()], object)[positions].tolist()

    def take(self, rows: NDArray[Any]) -> Self:
        return type(self)(self.values[rows], self.is_percent)


Cells = TextCells | NumberCells


def number_text(number: float) -> str:
    """Return the shortest text that gives the number back, or an empty text for NaN."""
    is_missing = number != number
    return "" if is_missing else repr(number + 0.0).removesuffix(".0")


def text_columns(path: Path, rows: Iterator[Sequence[str]], width: int) -> list[TextCells]:
    """Turn rows of text into columns. Rows are taken in batches, as a string for each cell would fill the memory."""
    batch_size = min(max(_CELLS_AT_ONCE // width, 16), 500)
    pieces: list[list[str]] = [[] for _ in range(width)]
    n_rows = 0
    while batch := list(islice(rows, batch_size)):
        n_rows += len(batch)
        check_size(path, n_rows, width)
        for column, texts in zip(pieces, zip(*batch, strict=True), strict=True):
            column.append(_BREAK.join(texts))
    if not n_rows:
        problem = "it has column names but no rows of data."
        raise refusal(path, "empty-table", problem, "Check that the whole table was saved.")
    columns = []
    for column in pieces:
        joined = _cleaned(_BREAK.join(column))
        column.clear()
        if joined.count(_BREAK) != n_rows - 1:
            raise refusal(path, "not-text", "a value holds a NUL character.", "Remove it.")
        columns.append(TextCells(joined, n_rows))
    return columns


def frame_columns(frame: pd.DataFrame) -> list[Cells]:
    """Return a DataFrame's columns, with the values that they would have if it were saved as CSV and read again."""
    positions_of: dict[Any, list[int]] = {}
    for at, dtype in enumerate(frame.dtypes):
        positions_of.setdefault(dtype if dtype.kind in "fiu" else object, []).append(at)
    # Convert all the columns of one type at once, since pandas is far slower on wide data one column at a time.
    columns: dict[int, Cells] = {}
    for dtype, positions in positions_of.items():
        block = frame if len(positions_of) == 1 else frame.iloc[:, positions]
        cells = map(_as_text, block.to_numpy(object).T) if dtype is object else _as_numbers(block, dtype)
        columns.update(zip(positions, cells, strict=True))
    return [columns[at] for at in range(frame.shape[1])]


def _as_numbers(block: pd.DataFrame, dtype: Any) -> Iterator[Cells]:
    is_whole = dtype.kind != "f"
    is_single_precision = not is_whole and "32" in str(dtype)
    for at, values in enumerate(np.ascontiguousarray(block.to_numpy(np.float64, na_value=np.nan).T)):
        if is_single_precision:  # A CSV file would hold 0.1, and not 0.100000001.
            positions, distinct = pd.factorize(values, use_na_sentinel=False)
            yield NumberCells(distinct.astype(np.float32).astype(str).astype(np.float64)[positions])
        elif is_whole and (np.abs(values) >= 2**53).any():  # Floats would merge long identifiers.
            yield _as_text(block.iloc[:, at].to_numpy(object))
        else:
            yield NumberCells(values)


def _as_text(values: NDArray[Any]) -> TextCells:
    return TextCells.of(list(map(str, np.where(pd.isna(values), "", values).tolist())))


def _cleaned(joined: str) -> str:
    return clean_text(joined).replace(f" {_BREAK}", _BREAK).replace(f"{_BREAK} ", _BREAK)
