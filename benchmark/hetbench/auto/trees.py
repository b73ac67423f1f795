"""Random trees: extremely randomised regression trees with several outputs, boosted or as a forest."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import RANKED, STANDARD, Views
from hetbench.auto.rows import TrainingRows
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import allocating_kernel, inlined, kernel, summation

LEAF = -1


class Nodes(NamedTuple):
    """The nodes of a tree, as parallel arrays. The root is node 0."""

    feature: Indices  # the feature that the node splits on, or LEAF
    threshold: Floats
    link: Indices  # the left child, with the right child next to it; for a leaf, its row in the table of values


class Growth(NamedTuple):
    """The working arrays of a growing tree. The caller allocates them, because the kernel cannot."""

    rows: Indices  # reordered so that node j owns rows[start[j]:stop[j]]
    start: Indices
    stop: Indices
    column: Floats  # one feature's values in a node
    total: Floats  # a node's sum of residuals
    left: Floats  # the sum of residuals on the left side of a trial split
    chosen: Indices  # the rows on that side
    values: Floats  # leaves × outputs
    gains: Doubles  # each feature's total reduction of the objective


@summation
def _sum_rows(residuals: Floats, rows: Indices, start: int, stop: int, total: Floats) -> None:
    for q in range(len(total)):
        sum_ = np.float32(0)
        for i in range(start, stop):
            sum_ += residuals[np.uint32(rows[np.uint32(i)]), q]
        total[q] = sum_


@inlined
def _gather(x: Floats, rows: Indices, start: int, stop: int, column: Floats) -> tuple[float, float]:
    """Copy a feature's values for a node's rows into `column`, and return their minimum and maximum."""
    low = high = x[rows[start]]
    for i in range(start, stop):
        value = column[np.uint32(i)] = x[np.uint32(rows[np.uint32(i)])]
        low, high = min(low, value), max(high, value)
    return low, high


@inlined
def _partition(x: Floats, threshold: float, rows: Indices, start: int, stop: int) -> int:
    """Move a node's rows that are at or below the threshold to its front, and return where the others start."""
    middle = start
    for i in range(start, stop):
        row = rows[i]
        rows[i], rows[middle] = rows[middle], row
        middle += x[row] <= threshold
    return middle


@kernel
def grow_tree(
    X: Floats,
    residuals: Floats,
    features: Indices,
    tries: int,
    smallest_split: int,
    deepest: int,
    penalty: float,
    uniforms: Floats,
    nodes: Nodes,
    growth: Growth,
) -> tuple[int, int]:
    """Grow a tree that greedily reduces Σ‖r − h‖² + penalty·Σ‖leaf value‖², and return its node and leaf counts.

    Each node takes the best of `tries` splits, each at a uniform random point in the range of one of `features`. X is
    features × samples, and the residuals r are samples × outputs. `uniforms` holds random numbers, which are reused if
    they run out. Nodes are split level by level, until the mean depth of a row reaches `deepest`.
    """
    rows, column, total, left, chosen = growth.rows, growth.column, growth.total, growth.left, growth.chosen
    growth.start[0], growth.stop[0] = 0, len(rows)
    node, n_nodes, n_leaves, drawn, depths_left = 0, 1, 0, 0, deepest * len(rows)
    while node < n_nodes:
        start, stop = growth.start[node], growth.stop[node]
        size = stop - start
        _sum_rows(residuals, rows, start, stop, total)
        best_gain, best_feature, best_threshold, tried = -np.inf, LEAF, np.float32(0), 0
        for j in range(len(features) if size >= smallest_split and depths_left > 0 else 0):
            drawn = drawn + 2 if drawn + 3 < len(uniforms) else 0
            other = j + int(uniforms[drawn] * np.float64(len(features) - j))
            features[j], features[other] = features[other], features[j]
            low, high = _gather(X[features[j]], rows, start, stop, column)
            threshold = np.float32(low + uniforms[drawn + 1] * (high - low))
            if threshold >= high:
                continue
            n_left = 0
            for i in range(start, stop):
                chosen[np.uint32(n_left)] = rows[np.uint32(i)]
                n_left += column[np.uint32(i)] <= threshold
            _sum_rows(residuals, chosen, 0, n_left, left)
            on_left = on_right = whole = np.float32(0)
            for q in range(len(total)):
                on_left += left[q] * left[q]
                on_right += (total[q] - left[q]) * (total[q] - left[q])
                whole += total[q] * total[q]
            gain = on_left / (n_left + penalty) + on_right / (size - n_left + penalty) - whole / (size + penalty)
            if gain > best_gain:
                best_gain, best_feature, best_threshold = gain, features[j], threshold
            tried += 1
            if tried == tries:
                break
        if best_gain > 0:
            middle = _partition(X[best_feature], best_threshold, rows, start, stop)
            nodes.feature[node], nodes.threshold[node], nodes.link[node] = best_feature, best_threshold, n_nodes
            growth.start[n_nodes], growth.stop[n_nodes] = start, middle
            growth.start[n_nodes + 1], growth.stop[n_nodes + 1] = middle, stop
            growth.gains[best_feature] += best_gain
            n_nodes, depths_left = n_nodes + 2, depths_left - size
        else:
            nodes.feature[node], nodes.threshold[node], nodes.link[node] = LEAF, 0, n_leaves
            for q in range(len(total)):
                growth.values[n_leaves, q] = total[q] / (size + penalty)
            n_leaves += 1
        node += 1
    return n_nodes, n_leaves


@allocating_kernel
def leaf_values(X: Floats, nodes: Nodes, values: Floats) -> Floats:
    """Return the value of each sample's leaf, as samples × outputs.

    All samples descend one level at a time, so that the processor can overlap their memory accesses.
    """
    n = X.shape[1]
    node_of, moving = np.zeros(n, np.uint32), np.empty(n, np.uint32)
    for i in range(n):
        moving[i] = i
    n_moving = 0 if nodes.feature[0] == LEAF else n
    while n_moving:
        still_moving = 0
        for at in range(n_moving):
            i = moving[at]
            node = node_of[i]
            node_of[i] = nodes.link[node] + (X[np.uint32(nodes.feature[node]), i] > nodes.threshold[node])
            moving[np.uint32(still_moving)] = i
            still_moving += nodes.feature[node_of[i]] != LEAF
        n_moving = still_moving
    result = np.empty((n, values.shape[1]), np.float32)
    for i in range(n):
        for q in range(values.shape[1]):
            result[i, q] = values[np.uint32(nodes.link[node_of[i]]), q]
    return result


_UNIFORMS = 4096
_MOST_ROWS = 100_000  # A tree is grown on at most this many rows, which keeps the total cost linear in the rows.
_MOST_FEATURES = 512  # This bounds the cost of a tree on very wide data.
_DEEPEST = 16  # On sparse data, a split removes only a few rows, and a tree could grow hundreds of levels deep.
_FOREST_TREES = 30
_SMALLEST_SPLIT_SHARE = 0.002  # A node with less than this share of the rows is not split.
_LEARNING_RATES = 0.02, 0.4  # the learning rates of the first and the last boosted tree
_BOOSTING_PENALTY, _FOREST_PENALTY = 10, 1


class Tree(NamedTuple):
    """A fitted random tree."""

    view: int  # which view of the features it reads
    nodes: Nodes
    values: Floats  # leaves × outputs
    features: Indices  # the random subspace that it could split on
    gains: Doubles  # the reduction of the objective that is due to each of `features`

    def scaled(self, weight: float) -> "Tree":
        return self._replace(values=np.float32(weight) * self.values)

    def predict(self, views: Views, training: Views) -> Floats:
        return leaf_values(views[self.view], self.nodes, self.values)


def fit_tree(penalty: float, rows: TrainingRows, residuals: Floats, among: Indices, rng: np.random.Generator) -> Tree:
    """Fit a tree to the residuals r, on a random subspace of k of the d features `among`.

    The objective is Σ‖r − h‖² + penalty·√(k/d)·Σ‖leaf value‖². Each row is repeated in proportion to its weight, with
    random rounding.
    """
    view, d, n_outputs = (STANDARD, RANKED)[rng.integers(2)], len(among), residuals.shape[1]
    size = min(int(d * 2 ** -rng.random()) + 2, d, _MOST_FEATURES)  # between half of the features and all
    features = rng.choice(among, size, replace=False).astype(np.int32)
    expected_copies = rows.weights * (min(np.count_nonzero(rows.weights), _MOST_ROWS) / rows.weights.sum())
    drawn = np.repeat(
        np.arange(len(expected_copies), dtype=np.int32),
        (expected_copies + rng.random(len(expected_copies))).astype(int),
    )

    n = len(drawn) + 1
    feature, link, start, stop, chosen = np.empty((5, 2 * n), np.int32)
    nodes = Nodes(feature, np.empty(2 * n, np.float32), link)
    total, left = np.empty((2, n_outputs), np.float32)
    column, values = np.empty(n, np.float32), np.empty((n, n_outputs), np.float32)
    growth = Growth(drawn, start, stop, column, total, left, chosen, values, np.zeros(len(rows.views[view])))
    offered, tries, smallest_split = features.copy(), math.ceil(math.sqrt(d)), 2 + int(_SMALLEST_SPLIT_SHARE * n)
    penalty, uniforms = penalty * math.sqrt(size / d), rng.random(_UNIFORMS, np.float32)
    n_nodes, n_leaves = grow_tree(
        rows.views[view], residuals, offered, tries, smallest_split, _DEEPEST, penalty, uniforms, nodes, growth
    )
    nodes = Nodes(*(array[:n_nodes].copy() for array in nodes))
    return Tree(view, nodes, values[:n_leaves].copy(), features, growth.gains[features])


def boosted_trees(rows: TrainingRows, rounds: int, rng: np.random.Generator) -> tuple[list[Tree], Floats]:
    """Boost random trees by least squares, and return the trees and every row's score.

    The learning rate starts small and grows, so that the strongest signal, which is fitted first, is averaged over many
    trees.
    """
    trees, scores, among = [], np.zeros_like(rows.targets), np.arange(len(rows.views[STANDARD]))
    for step in np.geomspace(*_LEARNING_RATES, rounds):
        trees.append(fit_tree(_BOOSTING_PENALTY, rows, rows.targets - scores, among, rng).scaled(step))
        scores += trees[-1].predict(rows.views, rows.views)
    return trees, scores


def forest(rows: TrainingRows, among: Indices, rng: np.random.Generator) -> list[Tree]:
    return [fit_tree(_FOREST_PENALTY, rows, rows.targets, among, rng) for _ in range(_FOREST_TREES)]


def feature_gains(trees: Iterable[Tree], n_features: int) -> Doubles:
    """Return each feature's gain, summed over the trees."""
    gains = np.zeros(n_features)
    for tree in trees:
        gains[tree.features] += tree.gains
    return gains
