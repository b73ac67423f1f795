"""Deciding whether each feature is a number or a category."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from hetbench.data.readers.categories import cells_of
from hetbench.data.readers.numbers import Form, form_of, with_numbers
from hetbench.data.readers.rows import Rows
from hetbench.data.readers.table import Numbers, listed, quoted

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:[\d.]+)? ?([ap]m|z|utc|[-+][\d:]+)?"
_DAY = rf"\d{{1,4}}(?P<mark>[-/.]) ?\d\d?(?P=mark) ?\d{{1,4}}|\d\d?[-. ]+{_MONTH}[-, ]+\d+|{_MONTH} \d\d?,? \d+"
_DATE = re.compile(rf"({_DAY})([t, ]+{_TIME})?|{_TIME}", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?(\D+)")
_FEW_LEVELS = 10


class Features(NamedTuple):
    X: Numbers
    names: list[str]
    categorical: tuple[int, ...]


def read_features(rows: Rows, names: list[str]) -> Features:
    X = np.empty((len(rows), len(names)), order="F")
    kept: list[str] = []
    categorical, empty, dates = [], [], []
    for name, *parts in zip(names, *(with_numbers(table, names) for table in rows.tables), strict=True):
        if any(isinstance(part, str) for part in parts):
            cells = [cell for part in parts for cell in cells_of(part)]
            if not rows.declared(name):
                counts = Counter(cell for cell in cells if form_of(cell) is not Form.MISSING)
                if all(map(_DATE.fullmatch, counts)):
                    dates.append(name)
                    continue
                _check_words(rows, name, cells, counts)
            codes = rows.coded(name, cells).codes
            values = np.where(codes < 0, np.nan, codes)
        else:
            values = np.concatenate(parts)
        if np.isnan(values).all():
            empty.append(name)
            continue
        if (infinite := np.isinf(values)).any():
            raise rows.error("the value is infinite. Correct it, or leave it empty.", name, int(infinite.argmax()))
        if any(isinstance(part, str) for part in parts):
            categorical.append(len(kept))
        X[:, len(kept)] = np.where(np.isnan(values), np.nan, values + 0.0)  # one NaN and one zero, for the checksum
        kept.append(name)
    if empty:
        rows.notes.append(f"Left out, as empty: {listed(map(quoted, empty))}.")
    if dates:
        rows.warnings.append(f"Left out, as dates or times: {listed(map(quoted, dates))}. To use them, give numbers.")
    if not kept:
        raise rows.error("no column is left to be a feature. Check --target and --drop; dates do not count.")
    return Features(np.ascontiguousarray(X[:, : len(kept)]), kept, tuple(categorical))


def _check_words(rows: Rows, name: str, cells: list[str], counts: Counter[str]) -> None:
    """Tells categories, even such as 2, 3 and 'more', from numbers with a stray word among them."""
    words = Counter({cell: n for cell, n in counts.items() if form_of(cell) is Form.WORD})
    n_numbers = len(counts) - len(words)
    units = {match and match[1] for match in map(_WITH_UNIT.fullmatch, words)}
    has_unit = len(words) > _FEW_LEVELS and len(units) == 1 and None not in units
    must_be_numbers = has_unit or rows.declared(name) is False
    if not words or not (n_numbers or must_be_numbers):
        return
    rare = words.total() < max(3, 0.05 * counts.total()) and 2 * words.total() <= counts.total()
    measured = n_numbers > _FEW_LEVELS or any(form_of(cell) is not Form.WHOLE for cell in counts.keys() - words)
    word = next(iter(words))
    no_letters = not any(map(str.isalpha, "".join(words)))  # such as <0.1 or 0.4-, however many there are
    if rare or (measured and (n_numbers >= len(words) or no_letters)) or must_be_numbers:
        problem = f"{quoted(word)} is not a number, in a column of numbers."
        raise rows.error(f"{problem} Correct it, leave it empty, or --drop the column.", name, cells.index(word))
    rows.warnings.append(f"{quoted(name)} mixes numbers with words such as {quoted(word)}, and is read as categories.")
