"""The learners that a fit tries, and what each says of rows whose targets it has not seen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hetbench.auto.greedy import GreedyTrees, greedy_trees
from hetbench.auto.losses import Loss, Squared
from hetbench.auto.radial import Problem, Radial, Shape, Solution, problems
from hetbench.auto.rows import FOLDS, TrainingRows
from hetbench.auto.trees import Tree, boosted_trees, feature_gains, forest
from hetbench.auto.views import DAMPED, PROFILE, RANKED, STANDARD, Subspace
from hetbench.core.arrays import Doubles, Indices

LINEAR, SMOOTH, MIDDLING, SHARP = Shape(0.001), Shape(0.3), Shape(1), Shape(3)
PEAKED = Shape(1, is_peaked=True)
BLIND = {  # these see a whole view, chosen with no look at the targets. Plenty of rows need only the last shape.
    "standard": (STANDARD, [PEAKED]),
    "linear": (STANDARD, [LINEAR]),
    "ranks": (RANKED, [SMOOTH]),
    "damped": (DAMPED, [SMOOTH, SHARP]),
    "profile": (PROFILE, [LINEAR, SHARP]),
}
RANDOM_ROUNDS = 100  # for each of five folds. Long data has fewer folds, and longer chains.
PENALTIES = 4.0 ** np.arange(-11, 3)

_FIRST_PENALTY = PENALTIES.tolist().index(0.25)
_LEAST_PROGRESS = 0.002  # of the held-out error, for the search to go on
_PLENTY, _PLENTY_A_FEATURE = 1000, 20  # of rows
_NARROWINGS, _KEPT_SHARE, _FEWEST_KEPT = 2, 0.2, 10
_NEGLIGIBLE = 0.01  # of the sum of squared scales: the features that make up so little are left out

Learner = Radial | Tree | GreedyTrees


class Candidate(NamedTuple):
    kind: str
    learners: list[Learner]  # its score is their sum
    held_out: Doubles  # for the rows of the folds, in their order
    gives_log_odds: bool = False  # and not the centred targets


class Guide(NamedTuple):
    """What the targets outside one fold say of the features."""

    trees: list[Tree]
    held_out: Doubles
    gains: Doubles  # of those trees
    narrowed_gains: Doubles


def candidates(
    rows: TrainingRows, loss: Loss, folds: Sequence[Indices], rng: np.random.Generator
) -> tuple[list[Candidate], Doubles]:
    """With what the random trees gained on each feature."""
    n_features, n_rows = rows.views[STANDARD].shape
    has_plenty = n_rows >= max(_PLENTY, _PLENTY_A_FEATURE * n_features)
    found = [
        _radial(kind, [problem], rows, folds)
        for kind, (view, shapes) in BLIND.items()
        for problem in problems(Subspace(view), shapes[-1:] if has_plenty else shapes, rows, folds, rng)
    ]

    # The rest are made without each fold in turn. Their mean is the model, so nothing is fitted once more.
    guides = [_guide(rows.without(fold), fold, len(folds), rng) for fold in folds]
    gains = [guide.gains for guide in guides]
    trees: list[Learner] = [tree.scaled(1 / len(folds)) for guide in guides for tree in guide.trees]
    found.append(Candidate("random trees", trees, np.vstack([guide.held_out for guide in guides])))
    greedy, held_out = greedy_trees(rows, loss, folds, gains, rng)
    found.append(Candidate("greedy trees", [greedy], held_out, gives_log_odds=not isinstance(loss, Squared)))

    def guided(kind: str, shape: Shape, scales: Sequence[Doubles]) -> Candidate:
        pairs = zip(map(_subspace, scales), folds, strict=True)
        posed = [next(problems(subspace, [shape], rows, [fold], rng, len(folds))) for subspace, fold in pairs]
        return _radial(kind, posed, rows, folds)

    found.append(guided("weighted", MIDDLING, [np.sqrt(own) for own in gains]))
    if any(guide.narrowed_gains is not guide.gains for guide in guides):
        found.append(guided("narrowed", SHARP, [np.sqrt(guide.narrowed_gains) for guide in guides]))
    if not has_plenty:
        found.append(guided("correlated", LINEAR, [explained_variance(rows.without(fold)) for fold in folds]))
    return found, np.sum(gains, axis=0)


def _radial(kind: str, posed: Sequence[Problem], rows: TrainingRows, folds: Sequence[Indices]) -> Candidate:
    """The mean of the problems' solutions, at the penalty to which their held-out error leads down."""
    at = np.concatenate(folds)

    def tried(index: int) -> tuple[float, list[Solution]]:
        solutions = [problem(PENALTIES[index]) for problem in posed]
        errors = np.vstack([solution.held_out for solution in solutions]) - rows.targets[at]
        return rows.weights[at] @ (errors**2).sum(axis=1), solutions

    least, best = first = tried(_FIRST_PENALTY)
    for onwards in range(_FIRST_PENALTY - 1, -1, -1), range(_FIRST_PENALTY + 1, len(PENALTIES)):
        for error, solutions in map(tried, onwards):
            if error >= (1 - _LEAST_PROGRESS) * least:
                break
            least, best = error, solutions
        if least < first[0]:
            break
    learners: list[Learner] = [solution.learner().scaled(1 / len(best)) for solution in best]
    return Candidate(kind, learners, np.vstack([solution.held_out for solution in best]))


def _guide(seen: TrainingRows, fold: Indices, n_folds: int, rng: np.random.Generator) -> Guide:
    trees, scores = boosted_trees(seen, round(RANDOM_ROUNDS * math.sqrt(FOLDS / n_folds)), rng)
    gains = feature_gains(trees, len(seen.views[STANDARD]))
    return Guide(trees, scores[fold].astype(float), gains, narrowed(seen, gains, rng))


def explained_variance(rows: TrainingRows) -> Doubles:
    """Each feature's squared correlations with the outputs, summed."""
    X, shares = rows.views[STANDARD], (rows.weights / rows.weights.sum()).astype(np.float32)
    centred = rows.targets - shares @ rows.targets
    covariances = X @ (shares[:, None] * centred)
    variances = np.einsum("ij,ij,j->i", X, X, shares) - (X @ shares) ** 2
    return (covariances**2 / (shares @ centred**2 + 1 / len(shares))).sum(axis=1) / (variances + 1e-3).astype(float)


def narrowed(rows: TrainingRows, gains: Doubles, rng: np.random.Generator) -> Doubles:
    """The gains of forests on ever fewer of the best features. As the noise thins out, they find interactions."""
    n_kept, fewest = len(gains), max(_FEWEST_KEPT, math.isqrt(len(rows.weights)) // 4)
    for _ in range(_NARROWINGS):
        if n_kept > 2 * fewest:
            n_kept = max(round(_KEPT_SHARE * n_kept), fewest)
            kept = np.sort(np.argsort(-gains, kind="stable")[:n_kept])
            gains = feature_gains(forest(rows, kept, rng), len(gains))
    return gains


def _subspace(scales: Doubles) -> Subspace:
    if not scales.any():
        return Subspace(STANDARD)
    order = np.argsort(scales, kind="stable")
    features = np.sort(order[np.cumsum(scales[order] ** 2) > _NEGLIGIBLE * (scales @ scales)])
    return Subspace(STANDARD, features, (scales[features] / scales.max()).astype(np.float32))
