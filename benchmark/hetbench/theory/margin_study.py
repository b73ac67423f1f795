"""What happens to test error and margins once training error is zero."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hetbench.theory._checks import Doubles
from hetbench.theory.margins import staged_margins


@dataclass(frozen=True)
class MarginStudy:
    """Rounds count from 1. A margin of zero is an error."""

    train_errors: Doubles
    test_errors: Doubles
    first_perfect: int | None  # the first round with no training error
    margins: Mapping[int, Doubles]  # of the training rows, in that round and the last

    @property
    def last(self) -> int:
        return len(self.train_errors)


def study_margins(model: Any, train: tuple[ArrayLike, ArrayLike], test: tuple[ArrayLike, ArrayLike]) -> MarginStudy:
    train_errors, kept = [], dict[int, Doubles]()
    for margins in staged_margins(model, *train):
        train_errors.append(np.mean(margins <= 0))
        if not kept and train_errors[-1] == 0:
            kept[len(train_errors)] = margins
    first_perfect = min(kept, default=None)
    kept[len(train_errors)] = margins
    test_errors = [np.mean(margins <= 0) for margins in staged_margins(model, *test)]
    return MarginStudy(np.array(train_errors), np.array(test_errors), first_perfect, kept)
