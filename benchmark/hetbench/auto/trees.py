"""Tree learners: an extremely randomised regression tree in a random subspace."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hetbench.auto.subspaces import draw_subspace
from hetbench.auto.tree_kernels import Growth, Nodes, grow_tree, leaf_values
from hetbench.auto.views import Views
from hetbench.boosting.layout import Doubles, Floats, Indices

_UNIFORMS = 4096
_FINEST = 1000  # a node with under a thousandth of the rows is not split, which bounds the size of the model


class Tree(NamedTuple):
    view: int
    nodes: Nodes
    values: Floats  # leaves × outputs
    features: Indices
    gains: Doubles  # one for each of `features`

    def predict(self, views: Views, training: Views) -> Floats:
        result = np.empty((views[self.view].shape[1], self.values.shape[1]), np.float32)
        leaf_values(views[self.view], self.nodes, self.values, result)
        return result


@dataclass(frozen=True)
class TreeFitter:
    views: tuple[int, ...]
    shares: tuple[float, float]  # of the features
    penalty: float

    def __call__(
        self, views: Views, residuals: Floats, rows: Indices, relevance: Doubles, rng: np.random.Generator
    ) -> tuple[Tree, Floats]:
        """Lowers Σ‖r − h‖² + penalty·√(k/d)·Σ‖leaf value‖² over `rows`."""
        view = self.views[rng.integers(len(self.views))]
        features = draw_subspace(rng, relevance, self.shares)
        n, n_outputs, d = len(rows), residuals.shape[1], len(relevance)
        feature, link, start, stop, chosen = np.empty((5, 2 * n), np.int32)
        nodes = Nodes(feature, np.empty(2 * n, np.float32), link)
        total, left = np.empty((2, n_outputs), np.float32)
        column, values, gains = np.empty(n, np.float32), np.empty((n, n_outputs), np.float32), np.zeros(d)
        growth = Growth(rows.astype(np.int32), start, stop, column, total, left, chosen, values, gains)

        tries, smallest_split = math.ceil(math.sqrt(d)), 2 + n // _FINEST
        penalty, uniforms = self.penalty * math.sqrt(len(features) / d), rng.random(_UNIFORMS, np.float32)
        n_nodes, n_leaves = grow_tree(
            views[view], residuals, features, tries, smallest_split, penalty, uniforms, nodes, growth
        )
        nodes = Nodes(*(array[:n_nodes].copy() for array in nodes))
        tree = Tree(view, nodes, values[:n_leaves].copy(), features, gains[features])
        return tree, tree.predict(views, views)
