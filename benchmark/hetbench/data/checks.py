"""Warnings of what makes a result too good to be true: repeated rows, identifiers and copies of the target."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.text import count, listed, quoted
from hetbench.data.dataset import Dataset
from hetbench.data.numbers import Numbers
from hetbench.kernels.encoding import MAX_CATEGORIES

Hashes = NDArray[np.uint64]

_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id([\W_]|(num(ber)?|no|nr|code)$)|^(index|subject|patient|accession|unnamed: 0)$"
    r"|^(sample|patient|subject|record|row|case|serial)[\W_]?(id|no\.?|nr|num(ber)?)$)|[a-z]I[Dd]$"
)
_ENOUGH_ROWS = 10  # with fewer, a pattern is as likely chance
_ROWS_SCREENED = 200
_FEW_COLUMNS = 5  # more columns than this with one pattern are measurements, such as the read counts of genes
_SHARE_REPEATED = 0.02  # fewer repeats move an error by less than a new split does
_MOST_BLOCKS = 32


def leak_warnings(dataset: Dataset) -> list[str]:
    return _repeat_warnings(dataset) + _column_warnings(dataset)


def repeats(dataset: Dataset) -> NDArray[np.bool_]:
    """The rows that have the features and the target of an earlier row."""
    return _recurs(_row_hashes(dataset))


def _row_hashes(dataset: Dataset) -> Hashes:
    return _block_hashes(dataset, 1)[:, 0] + dataset.task.outcomes(dataset.y).astype(np.uint64)


def _recurs(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    return pd.Index(values).duplicated()


def _block_hashes(dataset: Dataset, n_blocks: int, rows: NDArray[np.intp] | None = None) -> Hashes:
    """Rows × blocks of columns. They add up to the hash of the row, so that a block can be left out by subtraction."""
    X = dataset.X if rows is None else dataset.X[rows]
    weights = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    starts = np.arange(n_blocks) * X.shape[1] // n_blocks
    parts = np.array_split(X, min(X.size // 10**6 + 1, len(X)))
    hashed = (pd.util.hash_array(part.ravel()).reshape(part.shape) * weights for part in parts)
    return np.vstack([np.add.reduceat(part, starts, axis=1) for part in hashed])


def _repeat_warnings(dataset: Dataset) -> list[str]:
    keys = _row_hashes(dataset)
    is_repeat = _recurs(keys)
    n_rows, n_test = len(keys), len(keys) - dataset.n_pool
    if n_test:
        n_leaked = np.isin(keys[-n_test:], keys[:-n_test]).sum()
        share = n_leaked / n_test
        problem = f"{n_leaked:,} of the {count(n_test, 'test row')} are also training rows, with the same target"
    else:
        if dataset.groups is not None:  # repeats within a group stay on one side
            is_repeat &= ~_recurs(keys + pd.util.hash_array(dataset.groups))
        n_leaked = is_repeat.sum()
        share = n_leaked / n_rows
        problem = f"{n_leaked:,} of the {n_rows:,} rows are repeated. Their copies fall on both sides of a split"
    if n_leaked < 2 or share < _SHARE_REPEATED or _repeats_by_nature(dataset, np.flatnonzero(~_recurs(keys)), share):
        return []
    remedy = "Add --drop-duplicates" + ("." if n_test else ", or use --group if they are of one subject.")
    return [f"{problem}, so errors will look too small. {remedy}"]


def _repeats_by_nature(dataset: Dataset, distinct: NDArray[np.intp], share_repeated: float) -> bool:
    """Where rows coincide by chance, as those of a few categorical columns do, still more differ in just one column.

    Copies have no such neighbours. This needs no assumption that the columns are independent.
    """
    hashes = _block_hashes(dataset, min(dataset.X.shape[1], _MOST_BLOCKS), distinct)
    whole = hashes.sum(axis=1) + dataset.task.outcomes(dataset.y)[distinct].astype(np.uint64)
    has_neighbour = np.zeros(len(distinct), bool)
    for block in hashes.T:
        has_neighbour |= pd.Index(whole - block).duplicated(keep=False)
    return bool(has_neighbour.mean() > min(0.9, 2 * share_repeated))


def _column_warnings(dataset: Dataset) -> list[str]:
    n_train = dataset.n_pool
    X, y, outcomes = dataset.X[:n_train], dataset.y[:n_train], dataset.task.outcomes(dataset.y)[:n_train]
    names = dataset.feature_names
    # Only whole numbers and categories are suspects. A sample of the rows finds the few that need a closer look.
    rows = np.unique(np.linspace(0, n_train - 1, _ROWS_SCREENED).astype(int))
    sample = X[rows]
    whole = np.flatnonzero(((sample == np.round(sample)) | np.isnan(sample)).all(axis=0))
    sample = sample[:, whole].T.copy()
    order = sample.argsort(axis=1)
    ties = np.diff(np.take_along_axis(sample, order, axis=1), axis=1) == 0
    seldom_repeat = whole[ties.mean(axis=1) < 0.1]
    if y.ndim == 1:
        may_give_target = whole[~(ties & (np.diff(y[rows][order], axis=1) != 0)).any(axis=1) & ties.any(axis=1)]
    else:
        may_give_target = whole[(~ties & ~np.isnan(np.sort(sample, axis=1)[:, 1:])).sum(axis=1) <= 1]

    categorical = set(dataset.categorical)
    identifiers = {
        at for at in whole.tolist() if _IDENTIFIER.search(names[at]) and np.nanmax(X[:, at]) > 1
    }  # not a 0/1 flag
    identifiers |= {at for at in categorical if _is_mostly_distinct(X[:, at])}
    numbers = [at for at in seldom_repeat.tolist() if at not in categorical]
    numbers = numbers if len(numbers) <= _FEW_COLUMNS else [at for at in numbers if at in (0, X.shape[1] - 1)]
    identifiers |= {at for at in numbers if _numbers_the_rows(X[:, at])}
    following = [at for at in numbers if _follows_outcome(X[:, at], outcomes)]
    least_rows = 2 if len(may_give_target) <= _FEW_COLUMNS else 5
    copies = [
        at
        for at in may_give_target.tolist()
        if at not in identifiers and _gives_target(X[:, at], y, least_rows, len(whole))
    ]

    def named(columns: list[int]) -> str:
        return listed(quoted(names[at]) for at in columns)

    warnings = []
    remedy = "Name it with --id or leave it out with --drop; use --group if it names a subject measured more than once."
    if plain := sorted(identifiers - set(following)):
        verb = "looks like an identifier" if len(plain) == 1 else "look like identifiers"
        warnings.append(f"{named(plain)} {verb}. {remedy}")
    if following:
        problem = f"{named(following)} looks like an identifier, and the order of its values gives the target away"
        warnings.append(f"{problem}, so errors will look too small. If it is one, name it with --id or use --drop.")
    if copies:
        remedy = "If that is a leak, use --drop; if it names a subject, use --group."
        warnings.append(f"The target can be read off {named(copies)}. {remedy}")
    return warnings


def _is_mostly_distinct(codes: Numbers) -> bool:
    n_categories = np.nanmax(codes) + 1
    return bool(n_categories >= _ENOUGH_ROWS and n_categories > min(np.isfinite(codes).sum() / 2, MAX_CATEGORIES))


def _numbers_the_rows(values: Numbers) -> bool:
    """Whole numbers that never repeat, and are in order or close together."""
    values = values[~np.isnan(values)]
    if len(values) < _ENOUGH_ROWS or len(np.unique(values)) < len(values):
        return False
    return bool(np.ptp(values) < 1.2 * len(values) or (np.diff(values) > 0).all())


def _follows_outcome(values: Numbers, outcomes: NDArray[np.int64]) -> bool:
    """Nearly all values differ, and in their order the classes come in a few long runs."""
    known = ~np.isnan(values)
    values, outcomes = values[known], outcomes[known]
    if len(values) < 2 * _ENOUGH_ROWS or len(np.unique(values)) < 0.9 * len(values):
        return False
    n_changes = np.count_nonzero(np.diff(outcomes[values.argsort()]))
    by_chance = len(values) * (1 - np.square(np.bincount(outcomes) / len(values)).sum())
    return bool(by_chance >= 6 and n_changes <= 0.3 * by_chance)


def _gives_target(values: Numbers, y: NDArray[np.int64], rows_a_value: int, n_tried: int) -> bool:
    """Each value recurs, and always with one class; or the column is a label or its opposite."""
    known = ~np.isnan(values)
    levels, first, codes = np.unique(values[known], return_index=True, return_inverse=True)
    if len(levels) < 2 or len(codes) < max(_ENOUGH_ROWS, rows_a_value * len(levels), len(values) / 2):
        return False
    y = y[known]
    if y.ndim == 2 and (len(levels) > 2 or np.bincount(codes).min() < _ENOUGH_ROWS / 2):
        return False
    if y.ndim == 1:  # among thousands of columns and a few rows, one may agree by chance
        agree = np.square(np.bincount(y) / len(y)).sum()
        if n_tried * agree ** (len(codes) - len(levels)) > 0.05:
            return False
    return bool(((y == y[first][codes]).all(axis=0) & (np.ptp(y[first], axis=0) > 0)).any())
