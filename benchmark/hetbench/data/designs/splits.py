"""Drawing a random training set that has a proportional share of every stratum and keeps groups whole."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.tasks import Task, rarest_column

Rows = NDArray[np.int64]

_ORDERS_TRIED = 2000


def checksum(*arrays: Array) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array, "<f8").data)
    return digest.hexdigest()


class Split(NamedTuple):
    """The positions of the training rows and of the test rows, and what messages call this split."""

    train: Rows
    test: Rows
    name: str

    @property
    def checksum(self) -> str:
        return checksum(self.train, self.test)[:12]


def training_side(
    task: Task, y: Array, groups: Rows | None, n_train: int, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Return a mask of `n_train` random training rows. With groups, the size is approximate."""
    if groups is None:
        return _stratified(task.strata(y), n_train, task.needs_every_stratum, rng)
    return _by_group(groups, task.strata(y), n_train, task.needs_every_stratum, rng)


def drawn_from_groups(groups: Rows, most: int, rng: np.random.Generator) -> Rows:
    """Return the positions of up to `most` random rows from each group, in ascending order."""
    each = [rng.permutation(np.flatnonzero(groups == group))[:most] for group in np.unique(groups)]
    return np.sort(np.concatenate(each))


def _by_group(
    groups: Rows, strata: Rows, n_train: int, on_both_sides: bool, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Return a mask of training rows that is made of whole groups, stratified by each group's rarest stratum."""
    _, group_of_row = np.unique(groups, return_inverse=True)
    n_groups = int(group_of_row.max()) + 1
    counts = np.zeros((n_groups, strata.max() + 1), int)
    np.add.at(counts, (group_of_row, strata), 1)
    size = min(max(round(n_train / len(groups) * n_groups), 1), n_groups - 1)
    try:
        trains = _stratified(rarest_column(counts > 0), size, on_both_sides, rng)
    except InputError:
        if (found := _search_for_groups(counts, n_train, rng)) is None:
            raise InputError(
                "no-valid-split",
                "no split of its groups has every class on both sides.",
                Text("Choose a finer ", Option("group"), "."),
                "Merging or deleting the rarest classes can also help.",
            ) from None
        return found[group_of_row]
    lacks_a_class = on_both_sides and not (counts[trains].any(axis=0) & counts[~trains].any(axis=0)).all()
    if lacks_a_class and (found := _search_for_groups(counts, n_train, rng)) is not None:
        return found[group_of_row]
    return trains[group_of_row]


def _search_for_groups(counts: Rows, n_train: int, rng: np.random.Generator) -> NDArray[np.bool_] | None:
    """Search for training groups that leave every class on both sides, and return their mask or None.

    This is for a few uneven groups. `counts` is groups × classes. The search cuts random orderings of the groups in
    two, and takes the first cut that is near `n_train` rows, or else the nearest of all.
    """
    best, least_miss = None, np.inf
    for _ in range(_ORDERS_TRIED if (np.count_nonzero(counts, axis=0) > 1).all() else 0):
        order = rng.permutation(len(counts))
        trained = counts[order].cumsum(axis=0)
        is_valid = ((trained > 0) & (trained < trained[-1])).all(axis=1)
        misses = np.where(is_valid, np.abs(trained.sum(axis=1) - n_train), np.inf)
        if misses.min() < least_miss:
            best, least_miss = np.argsort(order) <= misses.argmin(), misses.min()
        if least_miss <= 0.1 * n_train:
            break
    return best


def _stratified(strata: Rows, size: int, on_both_sides: bool, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return a mask of `size` random members, with each stratum as near to its proportional share as possible.

    scikit-learn's splitters are not used because they can leave a small class out of one side, and they refuse a
    stratum with one member.
    """
    counts = np.bincount(strata)
    fewest, most = np.zeros_like(counts), counts
    if on_both_sides:
        fewest, most = np.minimum(counts, 1), np.where(counts > 1, counts - 1, counts)
        if not fewest.sum() <= size <= most.sum():
            side = "training" if size < fewest.sum() else "test"
            raise InputError(
                "train-size",
                f"the {side} set is too small to hold every class.",
                Text("Change ", Option("train_fraction"), "."),
                Text("To set the number of training rows, give ", Option("train_size"), "."),
            )
    proportional = counts * size / len(strata) + rng.uniform(0, 1e-6, len(counts))  # The jitter breaks ties.
    quota = np.clip(proportional.astype(int), fewest, most)
    while (excess := quota.sum() - size) != 0:
        if excess < 0:
            quota[np.where(quota < most, proportional - quota, -np.inf).argmax()] += 1
        else:
            quota[np.where(quota > fewest, proportional - quota, np.inf).argmin()] -= 1
    picked = np.zeros(len(strata), bool)
    for stratum, wanted in enumerate(quota):
        picked[rng.permutation(np.flatnonzero(strata == stratum))[:wanted]] = True
    return picked
