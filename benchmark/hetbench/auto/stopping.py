"""Early stopping, for learners that are trained in stages, once without each fold."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from hetbench.auto.rows import TrainingRows
from hetbench.core.arrays import Array, Doubles, Indices
from hetbench.fitting.losses import NewtonLoss

# Training stops if the loss has not fallen for this share of the stages so far, plus this number of stages.
_PATIENCE_SHARE, _PATIENCE = 0.2, 3

Stage = TypeVar("Stage")


def best_stage(
    stages: Iterable[tuple[Stage, Array]], rows: TrainingRows, loss: NewtonLoss, folds: Sequence[Indices]
) -> tuple[Stage, Doubles]:
    """Return the stage with the lowest held-out loss, and its held-out scores.

    Each stage comes with its scores on the concatenated folds. They leave out the constant score that each fold's
    training starts from, which is the best constant for the other rows.
    """
    at, training = np.concatenate(folds), (rows.without(fold) for fold in folds)
    constants = np.repeat([loss.constant(own.truth, own.weights) for own in training], list(map(len, folds)), axis=0)
    lowest_error, best_number = np.inf, 0
    for number, (stage, scores) in enumerate(stages, 1):
        row_losses, _ = loss.evaluate(scores + constants, rows.truth[at])
        if (error := rows.weights[at] @ row_losses) < lowest_error:
            lowest_error, best_number, best = error, number, (stage, scores.astype(float))
        elif number >= (1 + _PATIENCE_SHARE) * best_number + _PATIENCE:
            break
    return best
