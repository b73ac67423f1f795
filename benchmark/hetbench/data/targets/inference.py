"""Telling a quantity from numbered classes, by how often each number occurs."""

import re
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd

from hetbench.core.arrays import Array
from hetbench.data.columns.cell_kinds import CellKind
from hetbench.data.columns.missing_codes import codes_in_use, missing_codes
from hetbench.data.columns.notation import CellError
from hetbench.data.formats.cells import NumberCells, Numbers, TextCells
from hetbench.data.table import DataTable

Inferred = Literal["classes", "quantity", "ambiguous"]

_FEW, _SEVERAL, _MANY = 4, 10, 20  # numbers of distinct values
_QUANTITY_NAME = re.compile(r"(?i)(^|[\W_])(score|count|rating|age|days|weeks|months|years)s?($|[\W_\d])")


def inferred_kind(table: DataTable, name: str) -> Inferred:
    """Return whether a target column holds classes or a quantity, or could hold either."""
    numbers = numbers_among(table, name)
    if not len(numbers):
        return "classes"
    numbers = numbers[~np.isin(numbers, list(missing_codes(numbers, codes_in_use(table))))]
    values, sizes = np.unique(numbers, return_counts=True)
    n_values, n_lone = len(values), np.count_nonzero(sizes == 1)
    if n_values <= 2 or (not n_lone and (n_values <= _FEW or values.tolist() == [1, 2, 3, 4, 5])):
        return "classes"

    has_excess_zeros = values[0] == 0 and sizes.argmax() == 0  # Many counts have a second peak at zero.
    thins_out = _thins_out(sizes) or (has_excess_zeros and _thins_out(sizes[1:]))
    if (values != np.round(values)).any():
        return "quantity" if thins_out or n_lone > 1 or n_values > _MANY else "ambiguous"
    if (n_values > _SEVERAL and thins_out) or (n_values > _MANY and n_lone > 0.02 * len(numbers)):
        return "quantity"
    # Classes of very different sizes look like a count, but a count is seldom listed one value after another.
    are_listed_by_class = np.count_nonzero(np.diff(numbers)) < 2 * n_values and values[0] == 1
    if (thins_out and not are_listed_by_class) or n_lone or _QUANTITY_NAME.search(name):
        return "ambiguous"
    return "classes" if n_values <= _SEVERAL or _are_numbered_classes(values, sizes) else "ambiguous"


def numbers_among(table: DataTable, name: str) -> Numbers:
    """Return the numbers in a column, or nothing if it is declared categorical or holds mostly words."""
    cells = table.columns[name]
    if name in table.declared.nominal:
        return np.empty(0)
    if isinstance(cells, NumberCells):
        values = table.notation.with_markers_as_nan(cells.values)
        return values[~np.isnan(values)]
    kinds = table.notation.kinds(cells)
    distinct = {cell for cell, kind in kinds.items() if kind is not CellKind.WORD}
    if 2 * len(distinct) <= len(kinds):
        return np.empty(0)
    texts = [cell for cell in cells.texts() if cell in distinct]
    with suppress(CellError):
        if (parsed := table.notation.parse(TextCells.of(texts))) is not None:
            return parsed[~np.isnan(parsed)]
    # The notation is unclear, as in 1.234, so any fractions that repeat in the same way will do.
    return pd.factorize(np.array(texts, object))[0] + 0.5


def _thins_out(sizes: Array) -> bool:
    """Return whether the values become rare towards one end, as those of a measurement or a count do."""
    n_at_end = max(len(sizes) // 5, 1)
    at_end = min(sizes[:n_at_end].mean(), sizes[-n_at_end:].mean())
    is_thin = at_end <= max(np.median(sizes) / 2, 2) and 4 * at_end < sizes.max()
    # A few classes may have a small one at an end by chance, but then their sizes seldom rise to a single peak.
    roots = np.sqrt(sizes)  # The square root of a count has a standard deviation of about 0.5.
    dips = np.minimum(np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1]) - roots
    return bool(is_thin and (len(sizes) > _MANY or dips.max() < 2))


def _are_numbered_classes(values: Numbers, sizes: Array) -> bool:
    """Return whether the values count up from 0 or 1 with few gaps and, if there are many, are of similar size."""
    roots = np.sqrt(sizes)
    are_similar = roots.std() < max(1, roots.mean() / 4)
    return bool(values[0] in (0, 1) and values[-1] < 2 * len(values) and (len(values) <= _MANY or are_similar))
