"""Numbers such as −999 that stand for a missing value, and how they are told from measurements."""

import math
from collections import Counter
from collections.abc import Collection

import numpy as np

from hetbench.data.formats.cells import NumberCells, Numbers
from hetbench.data.table import DataTable

# Surveys tell "refused" from "unknown" with variants of 999, such as 998 and 777.
_LONG_CODES = [
    text
    for n in range(3, 10)
    for text in ("7" * n, "8" * n, "9" * n, f"{10**n - 2}", f"{10**n - 3}", "9" * n + ".9", "9" * n + ".99")
]
_CODES = frozenset(sign * float(text) for text in ["99", "99.9", *_LONG_CODES] for sign in (1, -1)) - {99.9}
_FAR = 1.5  # the least distance from a code to the other values, in multiples of their range


def extremes(values: Numbers) -> tuple[float, float]:
    """Return the lowest and the highest value that is not missing, or NaN for both if all are."""
    # On the short columns of a wide table, these take a quarter of the time of a reduction. Both stop at a NaN.
    low, high = values.item(values.argmin()), values.item(values.argmax())
    return (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))) if math.isnan(low) else (low, high)


def far_codes(values: Numbers, training_range: tuple[float, ...] = ()) -> dict[float, int]:
    """Return how often each usual code occurs far outside a column's other values and its training range.

    A negative code also counts as far if no other value is negative.
    """
    # Nearly every column stops here, which keeps wide tables fast.
    if _CODES.isdisjoint(extremes(values)):
        return {}
    is_code = np.isin(values, list(_CODES))
    others = np.concatenate([values[~is_code], training_range, [np.nan]])
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    if not low < high:
        return {}
    margin = _FAR * (high - low)
    counts = Counter(values[is_code].tolist())
    return {code: n for code, n in counts.items() if code < 0 <= low or not low - margin <= code <= high + margin}


def codes_in_use(table: DataTable) -> frozenset[float] | None:
    """Return the codes that the table uses throughout, or None if the user has said what marks a missing value."""
    if table.notation.missing is not None:
        return None
    found = [far_codes(cells.values) for cells in table.columns.values() if isinstance(cells, NumberCells)]
    n_columns_with = Counter(code for counts in found for code in counts)
    # Among thousands of skewed counts, some have 999 once by chance, and a few have 99 twice.
    recurring = {code for counts in found for code, n in counts.items() if n > 1 and code != 99}
    return frozenset(recurring | {code for code, n in n_columns_with.items() if n > 1 and code < 0})


def missing_codes(values: Numbers, in_use: Collection[float] | None) -> frozenset[float]:
    """Return the codes of a training column: those that are far out, and recur in it or are in use in its table."""
    if in_use is None:
        return frozenset()
    return frozenset(code for code, n in far_codes(values).items() if n > 1 or code in in_use)
