"""Greedy trees: Newton boosting of the task's own loss, with the best splits found from histograms.

The trees are oblivious, as in CatBoost: all nodes of a level use the same feature and threshold. That regularises a
tree, and a row's leaf is found by a few comparisons. A chain is one boosted sequence of trees. Throughout, G is a sum
of residuals (negative gradients), and H is a sum of curvatures (second derivatives).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import RANKED, TABLE, Views
from hetbench.auto.pairs import Pairs
from hetbench.auto.rows import TrainingRows
from hetbench.auto.stopping import best_stage
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.fitting.losses import NewtonLoss
from hetbench.kernels.jit import allocating_kernel, inlined

ROUNDS = 200  # the most rounds of a chain on short data
BINS = 32
DEPTHS = 4, 6  # Each round draws its depth from this range.
PENALTY = np.float32(0.5)  # the L2 penalty on the value of a leaf

_OFFERED = 8  # the number of features that each level chooses from
_ALWAYS_SEARCHED = 2500  # rows
_ROWS_PER_ROUND, _MOST_LENGTHENING = 5, 3  # Longer data gets more rounds, up to this multiple of `ROUNDS`.
# The learning rate grows from the first value to the second. Noisy data stops early, while it is small, and clean data
# gets large steps.
_LEARNING_RATES = 0.08, 0.32
_CHECK_EVERY = 5  # the rounds in a stage of early stopping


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
def best_splits(
    X: Floats, first: int, residuals: Floats, curvatures: Floats, splits: Splits
) -> tuple[Indices, Floats, Indices]:
    """Grow one tree, and return the feature and the threshold of each level, and the leaf of each row.

    The splits are chosen on some consecutive rows: one for each of the residuals, from row `first` on.
    """
    n, searched = X.shape[1], len(residuals)
    depth, n_offers = splits.features.shape
    features, thresholds = np.zeros(depth, np.int32), np.zeros(depth, np.float32)
    leaves, cells = np.zeros(n, np.int32), np.empty(searched, np.uint32)
    G, H = np.empty((BINS + 1) << depth, np.float32), np.empty((BINS + 1) << depth, np.float32)
    for level in range(depth):
        n_nodes, best, nodes = 1 << level, np.float32(-1), leaves[first:]
        for offer in range(n_offers):
            x, origin, width = (
                X[splits.features[level, offer], first:],
                splits.origins[level, offer],
                splits.widths[level, offer],
            )
            per_width = np.float32(1) / width
            for i in range(searched):
                cells[i] = min(np.int32((x[i] - origin) * per_width), np.int32(BINS)) * np.int32(n_nodes) + nodes[i]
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
    pairs: Pairs | None

    @classmethod
    def of(cls, trees: Sequence[GrownTree], weight: float, pairs: Pairs | None) -> "GreedyTrees":
        features, thresholds, values = map(np.hstack, zip(*trees, strict=True))
        starts = np.cumsum([0, *(len(levels) for levels, _, _ in trees)])
        return cls(starts, features, thresholds, np.float32(weight) * values, pairs)

    def predict(self, views: Views, training: Views) -> Doubles:
        return sum_of_leaves(split_features(views, self.pairs), *self[:4]).T


def split_features(views: Views, pairs: Pairs | None) -> Floats:
    """Return the features that the trees split on: the ranks, and then the ranks of any pair features."""
    return views[RANKED] if pairs is None else np.vstack([views[RANKED], pairs.apply(views[TABLE])])


class SplitPool(NamedTuple):
    """The features that the chains choose their splits from."""

    X: Floats  # the result of `split_features`
    pairs: Pairs | None
    lows: Floats  # each feature's minimum
    widths: Floats  # the width of each feature's bins
    odds: list[Doubles]  # for each fold, the relative chance that each feature is offered

    @classmethod
    def of(cls, rows: TrainingRows, gains: Sequence[Doubles], pairs: Pairs | None) -> "SplitPool":
        """Offer features in proportion to the square root of their gains, and pairs as often as their columns."""
        odds = [np.sqrt(own + 1e-9) for own in gains]
        if pairs is not None:
            is_paired = np.isin(rows.sources, pairs.terms[:, :2])
            of_pairs = [pairs.shares(rows.by_column(own)) for own in gains]
            odds = [np.append(own, own[is_paired].sum() * shares) for own, shares in zip(odds, of_pairs, strict=True)]
        X = split_features(rows.views, pairs)
        return cls(X, pairs, X.min(axis=1), np.ptp(X, axis=1).clip(1e-3) / np.float32(BINS), odds)


def chain(
    pool: SplitPool, odds: Doubles, rows: TrainingRows, loss: NewtonLoss, rounds: int, rng: np.random.Generator
) -> Iterator[tuple[GrownTree, Floats]]:
    """Boost, and yield each tree with the sum of the trees so far, which is outputs × samples and is updated in place.

    With several outputs, a tree's splits are chosen for a random combination of their gradients, which is as fast as
    for one output.
    """
    weights, truth = rows.weights.astype(np.float32), rows.truth.T.astype(np.float32, order="C")
    scores, constant = np.zeros_like(truth), loss.constant(rows.truth, rows.weights).astype(np.float32)

    n_offered = min(_OFFERED, len(odds))
    features = rng.choice(len(odds), (rounds, DEPTHS[1], n_offered), p=odds / odds.sum()).astype(np.int32)
    widths = pool.widths[features]
    # A random offset moves the bins in each round, so that any threshold can occur.
    origins = pool.lows[features] - widths * rng.random(features.shape, np.float32)
    depths, mixtures = rng.integers(*DEPTHS, rounds, endpoint=True), rng.standard_normal((rounds, len(truth)), "f")
    # A longer chain starts with smaller steps.
    steps = np.geomspace(_LEARNING_RATES[0] * ROUNDS / rounds, _LEARNING_RATES[1], rounds)
    # On long data each tree's splits are chosen on a window of the rows, which are in random order.
    searched = min(len(weights), _ALWAYS_SEARCHED + len(weights) // 2)
    firsts = (rng.integers(len(weights), size=rounds) - searched // 2).clip(0, len(weights) - searched)

    for t, (depth, step, first) in enumerate(zip(depths.tolist(), steps.tolist(), firsts.tolist(), strict=True)):
        expected, window = loss.expected(scores.T + constant).T, slice(first, first + searched)
        residuals, curvatures = (truth - expected) * weights, loss.curvature(expected) * weights
        mixed, summed = np.dot(mixtures[t], residuals[:, window]), curvatures[:, window].sum(axis=0)
        offered = Splits(features[t, :depth], origins[t, :depth], widths[t, :depth])
        *splits, leaves = best_splits(pool.X, first, mixed, summed, offered)
        yield (*splits, newton_step(leaves, depth, residuals, curvatures, step, scores)), scores


def greedy_trees(
    rows: TrainingRows, pool: SplitPool, loss: NewtonLoss, folds: Sequence[Indices], rng: np.random.Generator
) -> tuple[GreedyTrees, Doubles]:
    """Boost one chain without each fold, and return the mean of the chains and their held-out scores.

    All chains are cut at the round with the lowest held-out loss. Neither result includes the constant score that a
    chain starts from.
    """
    rounds = int(np.clip(len(rows.weights) // _ROWS_PER_ROUND, ROUNDS, _MOST_LENGTHENING * ROUNDS))
    by_fold = zip(pool.odds, folds, strict=True)
    chains = [chain(pool, odds, rows.without(fold), loss, rounds, rng) for odds, fold in by_fold]
    trees: list[GrownTree] = []

    def stages() -> Iterator[tuple[int, Floats]]:
        for done, steps in enumerate(zip(*chains, strict=True), 1):
            trees.extend(tree for tree, _ in steps)
            if done % _CHECK_EVERY == 0 or done == rounds:
                yield len(trees), np.vstack([scores.T[fold] for (_, scores), fold in zip(steps, folds, strict=True)])

    n_trees, held_out = best_stage(stages(), rows, loss, folds)
    return GreedyTrees.of(trees[:n_trees], 1 / len(folds), pool.pairs), held_out
