"""The candidates that a fit tries, and their scores on rows whose targets they have not seen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import DAMPED, PROFILE, RANKED, STANDARD, ScaledFeatures
from hetbench.auto.greedy import GreedyTrees, greedy_trees
from hetbench.auto.radial import Problem, Radial, Solution, radial_problem
from hetbench.auto.rows import FOLDS, TrainingRows
from hetbench.auto.trees import Tree, boosted_trees, feature_gains, forest
from hetbench.core.arrays import Doubles, Indices
from hetbench.fitting.losses import NewtonLoss, Squared

LINEAR, SMOOTH, MEDIUM, SHARP = 0.001, 0.3, 1.0, 3.0  # values of `sharpness` in `radial_problem`
# These radial candidates use all the features of one view, with no selection or weighting by the targets.
BLIND = {
    "linear": (STANDARD, LINEAR),
    "ranks": (RANKED, SMOOTH),
    "damped": (DAMPED, SHARP),
    "linear profile": (PROFILE, LINEAR),
    "sharp profile": (PROFILE, SHARP),
}
# Random trees get this many rounds for each of five folds. Long data has fewer folds, with more rounds.
RANDOM_ROUNDS = 100
PENALTIES = 4.0 ** np.arange(-11, 3)

_FIRST_PENALTY = PENALTIES.tolist().index(0.25)
_LEAST_PROGRESS = 0.002  # The search for a penalty stops when the held-out error falls by less than this share.
# Feature elimination has at most two steps. Each keeps a fifth of the features, and at least ten.
_NARROWINGS, _KEPT_SHARE, _FEWEST_KEPT = 2, 0.2, 10
_NEGLIGIBLE = 0.01  # The weakest features are dropped, up to this share of the sum of the squared scales.

Learner = Radial | Tree | GreedyTrees


class Candidate(NamedTuple):
    """A model that gets one weight in the final combination."""

    kind: str
    learners: list[Learner]  # The candidate's score is the sum of theirs.
    held_out: Doubles  # its out-of-sample scores, in the order of the concatenated folds
    gives_log_odds: bool = False  # If false, it predicts the centred targets.


class FoldTrees(NamedTuple):
    """The random trees that were boosted without one fold, and the feature importances that they found."""

    trees: list[Tree]
    held_out: Doubles  # their scores on that fold
    gains: Doubles  # each feature's reduction of the trees' squared error
    narrowed_gains: Doubles  # the result of `narrowed`


def candidates(
    rows: TrainingRows, loss: NewtonLoss, folds: Sequence[Indices], rng: np.random.Generator
) -> tuple[list[Candidate], Doubles]:
    """Fit every candidate, and return them with each feature's total gain in the random trees."""
    found = [
        _radial(kind, [radial_problem(ScaledFeatures(view), sharpness, rows, folds, rng)], rows, folds)
        for kind, (view, sharpness) in BLIND.items()
    ]

    # The other candidates are fitted once without each fold. The mean of those fits is the model, so there is no refit.
    by_fold = [_fold_trees(rows.without(fold), fold, len(folds), rng) for fold in folds]
    gains = [own.gains for own in by_fold]
    trees: list[Learner] = [tree.scaled(1 / len(folds)) for own in by_fold for tree in own.trees]
    found.append(Candidate("random trees", trees, np.vstack([own.held_out for own in by_fold])))
    greedy, held_out = greedy_trees(rows, loss, folds, gains, rng)
    found.append(Candidate("greedy trees", [greedy], held_out, gives_log_odds=not isinstance(loss, Squared)))

    def guided(kind: str, sharpness: float, scales: Sequence[Doubles]) -> Candidate:
        """Fit a radial candidate whose features are multiplied by a separate set of scales for each fold."""
        pairs = zip(map(_scaled_features, scales), folds, strict=True)
        problems = [radial_problem(features, sharpness, rows, [fold], rng, len(folds)) for features, fold in pairs]
        return _radial(kind, problems, rows, folds)

    found.append(guided("weighted", MEDIUM, [np.sqrt(own) for own in gains]))
    if _narrowings(rows):
        found.append(guided("narrowed", SHARP, [np.sqrt(own.narrowed_gains) for own in by_fold]))
    found.append(guided("correlated", LINEAR, [explained_variance(rows.without(fold)) for fold in folds]))
    return found, np.sum(gains, axis=0)


def _radial(kind: str, problems: Sequence[Problem], rows: TrainingRows, folds: Sequence[Indices]) -> Candidate:
    """Choose one penalty for all the problems by held-out error, and return the mean of their solutions.

    The search moves to smaller penalties while the error falls. If the first step does not help, it tries larger ones.
    """
    at = np.concatenate(folds)

    def tried(index: int) -> tuple[float, list[Solution]]:
        solutions = [problem(PENALTIES[index]) for problem in problems]
        errors = np.vstack([solution.held_out for solution in solutions]) - rows.targets[at]
        return rows.weights[at] @ (errors**2).sum(axis=1), solutions

    least, best = first = tried(_FIRST_PENALTY)
    for direction in range(_FIRST_PENALTY - 1, -1, -1), range(_FIRST_PENALTY + 1, len(PENALTIES)):
        for error, solutions in map(tried, direction):
            if error >= (1 - _LEAST_PROGRESS) * least:
                break
            least, best = error, solutions
        if least < first[0]:
            break
    learners: list[Learner] = [solution.learner().scaled(1 / len(best)) for solution in best]
    return Candidate(kind, learners, np.vstack([solution.held_out for solution in best]))


def _fold_trees(training: TrainingRows, fold: Indices, n_folds: int, rng: np.random.Generator) -> FoldTrees:
    trees, scores = boosted_trees(training, round(RANDOM_ROUNDS * math.sqrt(FOLDS / n_folds)), rng)
    gains = feature_gains(trees, len(training.views[STANDARD]))
    return FoldTrees(trees, scores[fold].astype(float), gains, narrowed(training, gains, rng))


def explained_variance(rows: TrainingRows) -> Doubles:
    """Return each feature's squared correlation with the target, summed over the outputs."""
    X, shares = rows.views[STANDARD], (rows.weights / rows.weights.sum()).astype(np.float32)
    centred = rows.targets - shares @ rows.targets
    covariances = X @ (shares[:, None] * centred)
    variances = np.einsum("ij,ij,j->i", X, X, shares) - (X @ shares) ** 2
    return (covariances**2 / (shares @ centred**2 + 1 / len(shares))).sum(axis=1) / (variances + 1e-3).astype(float)


def narrowed(rows: TrainingRows, gains: Doubles, rng: np.random.Generator) -> Doubles:
    """Return the feature gains after recursive feature elimination with random forests.

    With fewer noise features, the forests can find interactions.
    """
    for n_kept in _narrowings(rows):
        kept = np.sort(np.argsort(-gains, kind="stable")[:n_kept])
        gains = feature_gains(forest(rows, kept, rng), len(gains))
    return gains


def _narrowings(rows: TrainingRows) -> list[int]:
    """Return the number of features that each step of elimination keeps. With few features there are no steps."""
    counts, fewest = [len(rows.views[STANDARD])], max(_FEWEST_KEPT, math.isqrt(len(rows.weights)) // 4)
    while len(counts) <= _NARROWINGS and counts[-1] > 2 * fewest:
        counts.append(max(round(_KEPT_SHARE * counts[-1]), fewest))
    return counts[1:]


def _scaled_features(scales: Doubles) -> ScaledFeatures:
    """Return the standardised features multiplied by these scales, without the negligible ones."""
    if not scales.any():
        return ScaledFeatures(STANDARD)
    order = np.argsort(scales, kind="stable")
    features = np.sort(order[np.cumsum(scales[order] ** 2) > _NEGLIGIBLE * (scales @ scales)])
    return ScaledFeatures(STANDARD, features, (scales[features] / scales.max()).astype(np.float32))
