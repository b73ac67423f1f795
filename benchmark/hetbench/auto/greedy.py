"""Greedy trees: Newton boosting of the task's own loss, with the best cuts that histograms offer.

A tree asks the same question at every node of a level. That smooths it, and makes a row's leaf a few comparisons.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hetbench.auto.losses import Loss
from hetbench.auto.rows import FOLDS, TrainingRows
from hetbench.auto.views import RANKED, Views
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import allocating_kernel, inlined

ROUNDS = 200  # at most, for each of five folds. Long data has fewer folds, and longer chains.
BINS = 32
DEPTHS = 4, 6  # each round draws one
PENALTY = np.float32(0.5)  # on the squared value of a leaf

_OFFERED = 8  # features, at each level
_STEPS = 0.08, 0.32  # the first and the last: noisy data stops early, and clean data needs to go far
_CHECK_EVERY, _PATIENCE = 5, 15  # rounds


class Cuts(NamedTuple):
    """Those that each level of a tree may choose from. Each array is levels × offers."""

    features: Indices
    origins: Floats
    widths: Floats  # the thresholds are origin + width, origin + 2·width, and so on, `BINS` of them


@inlined
def _running_sums(cells: Indices, slopes: Floats, curvatures: Floats, n_nodes: int, G: Floats, H: Floats) -> None:
    """Over the rows in each node and in or below each bin. A cell is numbered bin × n_nodes + node."""
    for cell in range((BINS + 1) * n_nodes):
        G[cell] = H[cell] = 0
    for i in range(len(cells)):
        G[cells[i]] += slopes[i]
        H[cells[i]] += curvatures[i]
    for cell in range(BINS * n_nodes):
        G[np.uint32(cell + n_nodes)] += G[cell]
        H[np.uint32(cell + n_nodes)] += H[cell]


@inlined
def _worth_of_cut(G: Floats, H: Floats, cut: int, n_nodes: int) -> np.float32:
    """The sum of G²/(H + penalty) over the leaves that it would make."""
    worth = np.float32(0)
    for node in range(n_nodes):
        left, whole = np.uint32(cut * n_nodes + node), np.uint32(BINS * n_nodes + node)
        on_right, curvature_on_right = G[whole] - G[left], abs(H[whole] - H[left])
        worth += G[left] * G[left] / (H[left] + PENALTY) + on_right * on_right / (curvature_on_right + PENALTY)
    return worth


@allocating_kernel
def best_cuts(X: Floats, slopes: Floats, curvatures: Floats, cuts: Cuts) -> tuple[Indices, Floats, Indices]:
    """The feature and the threshold of each level, and the leaf of each row."""
    n = X.shape[1]
    depth, n_offers = cuts.features.shape
    features, thresholds = np.zeros(depth, np.int32), np.zeros(depth, np.float32)
    leaves, cells = np.zeros(n, np.int32), np.empty(n, np.uint32)
    G, H = np.empty((BINS + 1) << depth, np.float32), np.empty((BINS + 1) << depth, np.float32)
    for level in range(depth):
        n_nodes, best = 1 << level, np.float32(-1)
        for offer in range(n_offers):
            x, origin, width = X[cuts.features[level, offer]], cuts.origins[level, offer], cuts.widths[level, offer]
            per_width = np.float32(1) / width
            for i in range(n):
                cells[i] = min(np.int32((x[i] - origin) * per_width), np.int32(BINS)) * np.int32(n_nodes) + leaves[i]
            _running_sums(cells, slopes, curvatures, n_nodes, G, H)
            for cut in range(BINS):
                worth = _worth_of_cut(G, H, cut, n_nodes)
                if worth > best:
                    best, features[level] = worth, cuts.features[level, offer]
                    thresholds[level] = origin + (cut + 1) * width
        x, threshold = X[features[level]], thresholds[level]
        for i in range(n):
            leaves[i] = 2 * leaves[i] + (x[i] >= threshold)
    return features, thresholds, leaves


@allocating_kernel
def newton_step(leaves: Indices, depth: int, slopes: Floats, curvatures: Floats, step: float, scores: Floats) -> Floats:
    """Outputs × leaves values step·G/(H + penalty), which are also added to their rows' scores."""
    values = np.zeros((len(slopes), 1 << depth), np.float32)
    for q in range(len(values)):
        G, H = values[q], np.full(1 << depth, PENALTY, np.float32)
        for i in range(len(leaves)):
            G[np.uint32(leaves[i])] += slopes[q, i]
            H[np.uint32(leaves[i])] += curvatures[q, i]
        for leaf in range(len(G)):
            G[leaf] *= step / H[leaf]
        for i in range(len(leaves)):
            scores[q, i] += G[np.uint32(leaves[i])]
    return values


@allocating_kernel
def sum_of_leaves(X: Floats, starts: Indices, features: Indices, thresholds: Floats, values: Floats) -> Doubles:
    """Outputs × samples. The trees' levels lie end to end from `starts`, and so do their leaves in `values`."""
    sums, leaves, first_leaf = np.zeros((len(values), X.shape[1])), np.empty(X.shape[1], np.int32), 0
    for tree in range(len(starts) - 1):
        for i in range(len(leaves)):
            leaves[i] = 0
        for level in range(starts[tree], starts[tree + 1]):
            x, threshold = X[features[level]], thresholds[level]
            for i in range(len(leaves)):
                leaves[i] = 2 * leaves[i] + (x[i] >= threshold)
        for q in range(len(sums)):
            for i in range(len(leaves)):
                sums[q, i] += values[q, np.uint64(first_leaf + leaves[i])]
        first_leaf += 1 << (starts[tree + 1] - starts[tree])
    return sums


Grown = tuple[Indices, Floats, Floats]  # one tree's features, thresholds and values


class GreedyTrees(NamedTuple):
    starts: Indices
    features: Indices
    thresholds: Floats
    values: Floats

    @classmethod
    def of(cls, trees: Sequence[Grown]) -> "GreedyTrees":
        features, thresholds, values = zip(*trees, strict=True)
        return cls(np.cumsum([0, *map(len, features)]), np.hstack(features), np.hstack(thresholds), np.hstack(values))

    def scaled(self, weight: float) -> "GreedyTrees":
        return self._replace(values=np.float32(weight) * self.values)

    def predict(self, views: Views, training: Views) -> Doubles:
        return sum_of_leaves(views[RANKED], *self).T


def chain(
    rows: TrainingRows, loss: Loss, gains: Doubles, rounds: int, rng: np.random.Generator
) -> Iterator[tuple[Grown, Floats]]:
    """Each tree, and the outputs × samples scores so far, which the next tree changes in place.

    Features are offered in proportion to the root of their `gains`. With several outputs, a tree's cuts follow a random
    combination of their gradients, which costs no more than one.
    """
    X, weights, truth = rows.views[RANKED], rows.weights.astype(np.float32), rows.truth.T.astype(np.float32, order="C")
    scores = np.empty_like(truth)
    scores[:] = loss.constant(rows.truth, rows.weights)[:, None]

    shares = np.sqrt(gains + 1e-9)
    features = rng.choice(len(X), (rounds, DEPTHS[1], min(_OFFERED, len(X))), p=shares / shares.sum()).astype(np.int32)
    widths = np.ptp(X, axis=1).clip(1e-3)[features] / np.float32(BINS)
    origins = X.min(axis=1)[features] - widths * rng.random(features.shape, np.float32)  # so no threshold is missed
    depths, mixtures = rng.integers(*DEPTHS, rounds, endpoint=True), rng.standard_normal((rounds, len(truth)), "f")

    for t, (depth, step) in enumerate(zip(depths.tolist(), np.geomspace(*_STEPS, rounds).tolist(), strict=True)):
        expected = loss.expected(scores.T).T
        slopes, curvatures = (truth - expected) * weights, loss.curvature(expected) * weights
        offered = Cuts(features[t, :depth], origins[t, :depth], widths[t, :depth])
        *cuts, leaves = best_cuts(X, np.dot(mixtures[t], slopes), curvatures.sum(axis=0), offered)
        yield (*cuts, newton_step(leaves, depth, slopes, curvatures, step, scores)), scores


def greedy_trees(
    rows: TrainingRows, loss: Loss, folds: Sequence[Indices], gains: Sequence[Doubles], rng: np.random.Generator
) -> tuple[GreedyTrees, Doubles]:
    """The mean of one chain without each fold, cut where the held-out loss is least, and those held-out scores.

    Both leave out the constant that a chain starts from.
    """
    rounds, at = ROUNDS * min(FOLDS, 3 * len(folds)) // len(folds), np.concatenate(folds)
    seen = [rows.without(fold) for fold in folds]
    chains = [chain(own, loss, its_gains, rounds, rng) for own, its_gains in zip(seen, gains, strict=True)]
    trees: list[Grown] = []
    least, kept, held_out = np.inf, 0, np.empty(0)
    for done, steps in enumerate(zip(*chains, strict=True), 1):
        trees += [tree for tree, _ in steps]
        if done % _CHECK_EVERY and done < rounds:
            continue
        now = np.vstack([scores.T[fold] for (_, scores), fold in zip(steps, folds, strict=True)])
        if (error := rows.weights[at] @ loss.of_rows(now, rows.truth[at])) < least:
            least, kept, held_out = error, done, now
        elif done >= 1.2 * kept + _PATIENCE:
            break
    constants = np.repeat([loss.constant(own.truth, own.weights) for own in seen], list(map(len, folds)), axis=0)
    return GreedyTrees.of(trees[: kept * len(folds)]).scaled(1 / len(folds)), held_out - constants
