"""The design of a benchmark that publishes one split, whose test rows must be kept out of a method's development."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.data.designs.fixed_test import FixedTest
from hetbench.data.designs.observations import Observations
from hetbench.data.designs.repeated import DEFAULT_TRAIN_FRACTION, Design, share_of
from hetbench.data.designs.splits import Split

PUBLISHED = 1  # the number of the published split


@dataclass(frozen=True, kw_only=True)
class OneSplit(FixedTest):
    """A design whose first split is the published one, and whose later splits divide only its training rows.

    A run has either the first or some of the later ones, since a mean over both kinds would mean nothing.
    """

    default_reps = 1

    def has_one_split(self, first_rep: int) -> bool:
        return first_rep == PUBLISHED

    def splits(self, first_rep: int, reps: int) -> Sequence[int]:
        return [PUBLISHED] if self.has_one_split(first_rep) else super().splits(first_rep, reps)

    def train_size(self, data: Observations, fraction: float = DEFAULT_TRAIN_FRACTION) -> int:
        return share_of(self.n_pool(len(data.y)), fraction)

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        if rep == PUBLISHED:
            return super().split(data, n_train, rep)
        rows = np.arange(self.n_pool(len(data.y)))
        train, test, name = Design().split(Observations(data.X[rows], data.y[rows], data.task), n_train, rep)
        return Split(train, test, f"{name}, of the training rows")


def check_repetitions(designs: Collection[Design], first_rep: int, reps: int | None) -> None:
    """Refuse several repetitions if no data set has more than one split to repeat on."""
    if reps and reps > 1 and all(design.has_one_split(first_rep) for design in designs):
        raise InputError(
            "too-many-splits",
            f"This data has one published split, and not {reps}.",
            Text("Leave out ", Option("reps"), "."),
            Text("For random splits of its training rows, add ", Option("first_rep", PUBLISHED + 1), "."),
        )
