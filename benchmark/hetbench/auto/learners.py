"""The candidates that a fit tries, and their scores on rows whose targets they have not seen."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hetbench.auto.descent import networks
from hetbench.auto.embedding import Column
from hetbench.auto.feature_views import DAMPED, PROFILE, RANKED, STANDARD, TABLE, ScaledFeatures, Views
from hetbench.auto.greedy import SplitPool, greedy_trees
from hetbench.auto.laplace import laplace_regression
from hetbench.auto.pairs import Pairs
from hetbench.auto.radial import LINEAR, MEDIUM, SHARP, SMOOTH, Problem, Solution, radial_problem
from hetbench.auto.rows import FOLDS, TrainingRows
from hetbench.auto.trees import boosted_trees, feature_gains, forest
from hetbench.core.arrays import Array, Doubles, Indices
from hetbench.fitting.losses import NewtonLoss, Squared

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
# A table is tall if it has this many rows, and this many for each column. It can then afford more flexible learners.
_FEWEST_TALL_ROWS, _ROWS_PER_COLUMN = 250, 10
PENALTIES = 4.0 ** np.arange(-11, 3)

_FIRST_PENALTY = PENALTIES.tolist().index(0.25)
_LEAST_PROGRESS = 0.002  # The search for a penalty stops when the held-out error falls by less than this share.
# Feature elimination has at most two steps. Each keeps a fifth of the features, and at least ten.
_NARROWINGS, _KEPT_SHARE, _FEWEST_KEPT = 2, 0.2, 10
_MOST_EMBEDDED = 100  # A network reads at most this many columns, which are those with the largest gains.
_NEGLIGIBLE = 0.01  # The weakest features are dropped, up to this share of the sum of the squared scales.


class Learner(Protocol):
    def predict(self, views: Views, training: Views) -> Array:
        """Return the scores of the rows in `views`, as samples × outputs. `training` has the training rows."""


class Candidate(NamedTuple):
    """A model that gets one weight in the final combination."""

    kind: str
    learners: Sequence[Learner]
    n_averaged: int  # The candidate's score is the sum of its learners' scores, divided by this number.
    held_out: Doubles  # its out-of-sample scores, in the order of the concatenated folds
    gives_log_odds: bool = False  # If false, it predicts the centred targets.

    def predict(self, views: Views, training: Views) -> Doubles:
        return sum((learner.predict(views, training) for learner in self.learners), np.zeros(1)) / self.n_averaged


def candidates(
    rows: TrainingRows, loss: NewtonLoss, folds: Sequence[Indices], rng: np.random.Generator
) -> tuple[list[Candidate], Doubles]:
    """Fit every candidate, and return them with each column's total gain in the random trees."""
    found = [
        _radial(kind, [radial_problem(ScaledFeatures(view), sharpness, rows, folds, rng)], rows, folds)
        for kind, (view, sharpness) in BLIND.items()
    ]

    # The trees are fitted once without each fold. The mean of those fits is the model, so there is no refit.
    rounds = round(RANDOM_ROUNDS * math.sqrt(FOLDS / len(folds)))
    trees, scores = zip(*(boosted_trees(rows.without(fold), rounds, rng) for fold in folds), strict=True)
    held_out = np.vstack([own[fold] for own, fold in zip(scores, folds, strict=True)], dtype=float)
    found.append(Candidate("random trees", [tree for own in trees for tree in own], len(folds), held_out))

    gains = [feature_gains(own, len(rows.sources)) for own in trees]
    found.append(_greedy("greedy trees", rows, SplitPool.of(rows, gains, None), loss, folds, rng))
    if _is_tall(rows):
        found += _for_tall_table(rows, loss, folds, gains, rng)
    else:
        found += _for_wide_table(rows, folds, gains, rng)
    found.append(_guided("weighted", MEDIUM, [np.sqrt(own) for own in gains], rows, folds, rng))
    return found, rows.by_column(np.sum(gains, axis=0))


def _is_tall(rows: TrainingRows) -> bool:
    return len(rows.weights) >= max(_FEWEST_TALL_ROWS, _ROWS_PER_COLUMN * len(np.unique(rows.sources)))


def _for_tall_table(
    rows: TrainingRows, loss: NewtonLoss, folds: Sequence[Indices], gains: Sequence[Doubles], rng: np.random.Generator
) -> Iterator[Candidate]:
    """Fit the learners that find for themselves which features matter, which takes many rows for each."""
    table, used, of_columns = rows.views[TABLE], np.unique(rows.sources), rows.by_column(np.sum(gains, axis=0))
    pairs = Pairs.of(table, np.setdiff1d(used, rows.categorical), of_columns, rng)
    if len(pairs.terms):  # These trees are a separate candidate, since pairs would hamper them on simple thresholds.
        yield _greedy("pair trees", rows, SplitPool.of(rows, gains, pairs), loss, folds, rng)

    embedded = np.sort(used[np.argsort(-of_columns[used], kind="stable")[:_MOST_EMBEDDED]])
    columns = [Column.of(at, table[at], at in rows.categorical) for at in embedded.tolist()]
    fitted, held_out = networks(rows, columns, loss, folds, rng)
    yield Candidate("network", [fitted], 1, held_out, gives_log_odds=not isinstance(loss, Squared))

    regression, held_out = laplace_regression(rows, folds, rng)
    yield Candidate("learnt metric", [regression], 1, held_out)


def _for_wide_table(
    rows: TrainingRows, folds: Sequence[Indices], gains: Sequence[Doubles], rng: np.random.Generator
) -> Iterator[Candidate]:
    """Fit learners that are told which features matter, by statistics of the rows outside each fold."""
    training = [rows.without(fold) for fold in folds]
    if _narrowings(rows):
        scales = [np.sqrt(narrowed(own, own_gains, rng)) for own, own_gains in zip(training, gains, strict=True)]
        yield _guided("narrowed", SHARP, scales, rows, folds, rng)
    yield _guided("correlated", LINEAR, [explained_variance(own) for own in training], rows, folds, rng)


def _greedy(
    kind: str, rows: TrainingRows, pool: SplitPool, loss: NewtonLoss, folds: Sequence[Indices], rng: np.random.Generator
) -> Candidate:
    trees, held_out = greedy_trees(rows, pool, loss, folds, rng)
    return Candidate(kind, [trees], 1, held_out, gives_log_odds=not isinstance(loss, Squared))


def _guided(
    kind: str,
    sharpness: float,
    scales: Sequence[Doubles],
    rows: TrainingRows,
    folds: Sequence[Indices],
    rng: np.random.Generator,
) -> Candidate:
    """Fit a radial candidate whose features are multiplied by a separate set of scales for each fold."""
    by_fold = zip(map(_scaled_features, scales), folds, strict=True)
    problems = [radial_problem(features, sharpness, rows, [fold], rng, len(folds)) for features, fold in by_fold]
    return _radial(kind, problems, rows, folds)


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
    held_out = np.vstack([solution.held_out for solution in best])
    return Candidate(kind, [solution.learner() for solution in best], len(best), held_out)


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
