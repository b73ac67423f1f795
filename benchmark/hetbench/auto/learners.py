"""The learners that a fit tries, and what each says of rows whose targets it has not seen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hetbench.auto.greedy import GreedyTrees, greedy_trees
from hetbench.auto.losses import Loss, Squared
from hetbench.auto.radial import Problem, Radial, Solution, posed
from hetbench.auto.rows import FOLDS, TrainingRows
from hetbench.auto.trees import Tree, boosted_trees, feature_gains, forest
from hetbench.auto.views import DAMPED, PROFILE, RANKED, STANDARD, Subspace
from hetbench.core.arrays import Doubles, Indices

LINEAR, SMOOTH, MIDDLING, SHARP = 0.001, 0.3, 1.0, 3.0  # a radial learner's sharpness
BLIND = {  # these see a whole view, chosen with no look at the targets
    "linear": (STANDARD, LINEAR),
    "ranks": (RANKED, SMOOTH),
    "damped": (DAMPED, SHARP),
    "linear profile": (PROFILE, LINEAR),
    "sharp profile": (PROFILE, SHARP),
}
RANDOM_ROUNDS = 100  # for each of five folds. Long data has fewer folds, and longer chains.
PENALTIES = 4.0 ** np.arange(-11, 3)

_FIRST_PENALTY = PENALTIES.tolist().index(0.25)
_LEAST_PROGRESS = 0.002  # of the held-out error, for the search to go on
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
    found = [
        _radial(kind, [posed(Subspace(view), sharpness, rows, folds, rng)], rows, folds)
        for kind, (view, sharpness) in BLIND.items()
    ]

    # The rest are made without each fold in turn. Their mean is the model, so nothing is fitted once more.
    guides = [_guide(rows.without(fold), fold, len(folds), rng) for fold in folds]
    gains = [guide.gains for guide in guides]
    trees: list[Learner] = [tree.scaled(1 / len(folds)) for guide in guides for tree in guide.trees]
    found.append(Candidate("random trees", trees, np.vstack([guide.held_out for guide in guides])))
    greedy, held_out = greedy_trees(rows, loss, folds, gains, rng)
    found.append(Candidate("greedy trees", [greedy], held_out, gives_log_odds=not isinstance(loss, Squared)))

    def guided(kind: str, sharpness: float, scales: Sequence[Doubles]) -> Candidate:
        pairs = zip(map(_subspace, scales), folds, strict=True)
        problems = [posed(subspace, sharpness, rows, [fold], rng, len(folds)) for subspace, fold in pairs]
        return _radial(kind, problems, rows, folds)

    found.append(guided("weighted", MIDDLING, [np.sqrt(own) for own in gains]))
    if _narrowings(rows):
        found.append(guided("narrowed", SHARP, [np.sqrt(guide.narrowed_gains) for guide in guides]))
    found.append(guided("correlated", LINEAR, [explained_variance(rows.without(fold)) for fold in folds]))
    return found, np.sum(gains, axis=0)


def _radial(kind: str, problems: Sequence[Problem], rows: TrainingRows, folds: Sequence[Indices]) -> Candidate:
    """The mean of the problems' solutions, at the penalty to which their held-out error leads down."""
    at = np.concatenate(folds)

    def tried(index: int) -> tuple[float, list[Solution]]:
        solutions = [problem(PENALTIES[index]) for problem in problems]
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
    for n_kept in _narrowings(rows):
        kept = np.sort(np.argsort(-gains, kind="stable")[:n_kept])
        gains = feature_gains(forest(rows, kept, rng), len(gains))
    return gains


def _narrowings(rows: TrainingRows) -> list[int]:
    """How many features each keeps. Few features need none."""
    counts, fewest = [len(rows.views[STANDARD])], max(_FEWEST_KEPT, math.isqrt(len(rows.weights)) // 4)
    while len(counts) <= _NARROWINGS and counts[-1] > 2 * fewest:
        counts.append(max(round(_KEPT_SHARE * counts[-1]), fewest))
    return counts[1:]


def _subspace(scales: Doubles) -> Subspace:
    if not scales.any():
        return Subspace(STANDARD)
    order = np.argsort(scales, kind="stable")
    features = np.sort(order[np.cumsum(scales[order] ** 2) > _NEGLIGIBLE * (scales @ scales)])
    return Subspace(STANDARD, features, (scales[features] / scales.max()).astype(np.float32))
