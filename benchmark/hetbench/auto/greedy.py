"""Greedy trees: Newton boosting of the task's own loss, with the best splits found from histograms.

The trees are oblivious, as in CatBoost: all nodes of a level use the same feature and threshold. That regularises a
tree, and a row's leaf is found by a few comparisons. A chain is one boosted sequence of trees. Throughout, G is a sum
of residuals (negative gradients), and H is a sum of curvatures (second derivatives).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import RANKED, Views
from hetbench.auto.rows import FOLDS, TrainingRows
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.fitting.losses import NewtonLoss
from hetbench.kernels.jit import allocating_kernel, inlined

ROUNDS = 200  # the most rounds of each of five chains; long data has fewer and longer chains
BINS = 32
DEPTHS = 4, 6  # Each round draws its depth from this range.
PENALTY = np.float32(0.5)  # the L2 penalty on the value of a leaf

_OFFERED = 8  # the number of features that each level chooses from
# The learning rate grows from the first value to the second. Noisy data stops early, while it is small, and clean data
# gets large steps.
_LEARNING_RATES = 0.08, 0.32
_CHECK_EVERY, _PATIENCE = 5, 15  # numbers of rounds, for early stopping


class Splits(NamedTuple):
    """The splits that each level of a tree may choose from. Each array is levels × offered features."""

    features: Indices
    origins: Floats
    widths: Floats  # the thresholds are origin + width, origin + 2·width, and so on, `BINS` of them


@inlined
def _running_sums(cells: Indices, residuals: Floats, curvatures: Floats, n_nodes: int, G: Floats, H: Floats) -> None:
    """Fill G and H with cumulative histograms: the sums over each node's rows, up to and including each bin.

    `cells` has each row's position in the histograms, which is bin × n_nodes + node.
    """
    for cell in range((BINS + 1) * n_nodes):
        G[cell] = H[cell] = 0
    for i in range(len(cells)):
        G[cells[i]] += residuals[i]
        H[cells[i]] += curvatures[i]
    for cell in range(BINS * n_nodes):
        G[np.uint32(cell + n_nodes)] += G[cell]
        H[np.uint32(cell + n_nodes)] += H[cell]


@inlined
def _split_score(G: Floats, H: Floats, split: int, n_nodes: int) -> np.float32:
    """Return the sum of G²/(H + penalty) over the leaves that a split would make. Higher is better."""
    score = np.float32(0)
    for node in range(n_nodes):
        left, whole = np.uint32(split * n_nodes + node), np.uint32(BINS * n_nodes + node)
        on_right, curvature_on_right = G[whole] - G[left], abs(H[whole] - H[left])
        score += G[left] * G[left] / (H[left] + PENALTY) + on_right * on_right / (curvature_on_right + PENALTY)
    return score


@allocating_kernel
def best_splits(X: Floats, residuals: Floats, curvatures: Floats, splits: Splits) -> tuple[Indices, Floats, Indices]:
    """Grow one tree, and return the feature and the threshold of each level, and the leaf of each row."""
    n = X.shape[1]
    depth, n_offers = splits.features.shape
    features, thresholds = np.zeros(depth, np.int32), np.zeros(depth, np.float32)
    leaves, cells = np.zeros(n, np.int32), np.empty(n, np.uint32)
    G, H = np.empty((BINS + 1) << depth, np.float32), np.empty((BINS + 1) << depth, np.float32)
    for level in range(depth):
        n_nodes, best = 1 << level, np.float32(-1)
        for offer in range(n_offers):
            x, origin, width = (
                X[splits.features[level, offer]],
                splits.origins[level, offer],
                splits.widths[level, offer],
            )
            per_width = np.float32(1) / width
            for i in range(n):
                cells[i] = min(np.int32((x[i] - origin) * per_width), np.int32(BINS)) * np.int32(n_nodes) + leaves[i]
            _running_sums(cells, residuals, curvatures, n_nodes, G, H)
            for split in range(BINS):
                score = _split_score(G, H, split, n_nodes)
                if score > best:
                    best, features[level] = score, splits.features[level, offer]
                    thresholds[level] = origin + (split + 1) * width
        x, threshold = X[features[level]], thresholds[level]
        for i in range(n):
            leaves[i] = 2 * leaves[i] + (x[i] >= threshold)
    return features, thresholds, leaves


@allocating_kernel
def newton_step(
    leaves: Indices, depth: int, residuals: Floats, curvatures: Floats, step: float, scores: Floats
) -> Floats:
    """Return the leaf values step·G/(H + penalty), as outputs × leaves, and add them to the rows' scores."""
    values = np.zeros((len(residuals), 1 << depth), np.float32)
    for q in range(len(values)):
        G, H = values[q], np.full(1 << depth, PENALTY, np.float32)
        for i in range(len(leaves)):
            G[np.uint32(leaves[i])] += residuals[q, i]
            H[np.uint32(leaves[i])] += curvatures[q, i]
        for leaf in range(len(G)):
            G[leaf] *= step / H[leaf]
        for i in range(len(leaves)):
            scores[q, i] += G[np.uint32(leaves[i])]
    return values


@allocating_kernel
def sum_of_leaves(X: Floats, starts: Indices, features: Indices, thresholds: Floats, values: Floats) -> Doubles:
    """Return the sum of the trees' predictions, as outputs × samples. The trees are stored as in `GreedyTrees`."""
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


GrownTree = tuple[Indices, Floats, Floats]  # one tree's features, thresholds and leaf values


class GreedyTrees(NamedTuple):
    """A sum of oblivious trees, concatenated into flat arrays."""

    starts: Indices  # tree t has the levels starts[t]:starts[t + 1]
    features: Indices  # one for each level, like `thresholds`
    thresholds: Floats
    values: Floats  # outputs × the leaves of all the trees

    @classmethod
    def of(cls, trees: Sequence[GrownTree]) -> "GreedyTrees":
        features, thresholds, values = zip(*trees, strict=True)
        return cls(np.cumsum([0, *map(len, features)]), np.hstack(features), np.hstack(thresholds), np.hstack(values))

    def scaled(self, weight: float) -> "GreedyTrees":
        return self._replace(values=np.float32(weight) * self.values)

    def predict(self, views: Views, training: Views) -> Doubles:
        return sum_of_leaves(views[RANKED], *self).T


def chain(
    rows: TrainingRows, loss: NewtonLoss, gains: Doubles, rounds: int, rng: np.random.Generator
) -> Iterator[tuple[GrownTree, Floats]]:
    """Boost, and yield each tree with the scores so far. They are outputs × samples, and are updated in place.

    Features are drawn in proportion to the square root of their `gains` in the random trees. With several outputs, a
    tree's splits are chosen for a random combination of their gradients, which is as fast as for one output.
    """
    X, weights, truth = rows.views[RANKED], rows.weights.astype(np.float32), rows.truth.T.astype(np.float32, order="C")
    scores = np.empty_like(truth)
    scores[:] = loss.constant(rows.truth, rows.weights)[:, None]

    shares = np.sqrt(gains + 1e-9)
    features = rng.choice(len(X), (rounds, DEPTHS[1], min(_OFFERED, len(X))), p=shares / shares.sum()).astype(np.int32)
    widths = np.ptp(X, axis=1).clip(1e-3)[features] / np.float32(BINS)
    # A random offset moves the bins in each round, so that any threshold can occur.
    origins = X.min(axis=1)[features] - widths * rng.random(features.shape, np.float32)
    depths, mixtures = rng.integers(*DEPTHS, rounds, endpoint=True), rng.standard_normal((rounds, len(truth)), "f")

    for t, (depth, step) in enumerate(
        zip(depths.tolist(), np.geomspace(*_LEARNING_RATES, rounds).tolist(), strict=True)
    ):
        expected = loss.expected(scores.T).T
        residuals, curvatures = (truth - expected) * weights, loss.curvature(expected) * weights
        offered = Splits(features[t, :depth], origins[t, :depth], widths[t, :depth])
        *splits, leaves = best_splits(X, np.dot(mixtures[t], residuals), curvatures.sum(axis=0), offered)
        yield (*splits, newton_step(leaves, depth, residuals, curvatures, step, scores)), scores


def greedy_trees(
    rows: TrainingRows, loss: NewtonLoss, folds: Sequence[Indices], gains: Sequence[Doubles], rng: np.random.Generator
) -> tuple[GreedyTrees, Doubles]:
    """Boost one chain without each fold, and return the mean of the chains and their held-out scores.

    All chains are cut at the round with the lowest held-out loss. Neither result includes the constant score that a
    chain starts from.
    """
    rounds, at = ROUNDS * min(FOLDS, 3 * len(folds)) // len(folds), np.concatenate(folds)
    training = [rows.without(fold) for fold in folds]
    chains = [chain(own, loss, own_gains, rounds, rng) for own, own_gains in zip(training, gains, strict=True)]
    trees: list[GrownTree] = []
    lowest_error, best_round, held_out = np.inf, 0, np.empty(0)
    for done, steps in enumerate(zip(*chains, strict=True), 1):
        trees += [tree for tree, _ in steps]
        if done % _CHECK_EVERY and done < rounds:
            continue
        now = np.vstack([scores.T[fold] for (_, scores), fold in zip(steps, folds, strict=True)])
        row_losses, _ = loss.evaluate(now, rows.truth[at])
        if (error := rows.weights[at] @ row_losses) < lowest_error:
            lowest_error, best_round, held_out = error, done, now
        elif done >= 1.2 * best_round + _PATIENCE:
            break
    constants = np.repeat([loss.constant(own.truth, own.weights) for own in training], list(map(len, folds)), axis=0)
    return GreedyTrees.of(trees[: best_round * len(folds)]).scaled(1 / len(folds)), held_out - constants
