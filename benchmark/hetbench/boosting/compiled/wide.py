"""The boosters with Gaussian or no projection on wide data, fitted in the space that the training rows span.

A weight vector has a part inside that space and a part outside it. The outside part has no effect on the training rows,
so training never changes it: it remains the Gaussian noise that came from R or from the initial w. It does affect new
rows, so it is generated from a stored seed when they are scored.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hetbench.boosting.compiled.ensemble import TanhSum, shared_by_weight
from hetbench.boosting.compiled.learner import NormRatios
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.layout import blocks
from hetbench.kernels.row_space import RowSpace

# This many random numbers (32 MB) are drawn at once, which is enough for a fast matrix product.
_CELLS_AT_ONCE = 2**22


def norm_ratios(X: Floats) -> NormRatios:
    """Return the mean norm ratios of the columns of X. A gradient with respect to w is a combination of those."""
    total, largest, squares = np.zeros((3, X.shape[1]))
    for features in blocks(*X.shape):
        magnitudes = np.abs(X[features], dtype=float)
        total += magnitudes.sum(axis=0)
        largest = np.maximum(largest, magnitudes.max(axis=0))
        squares += np.einsum("ij,ij->j", magnitudes, magnitudes)
    length = np.sqrt(squares).sum()
    return NormRatios(float(total.sum() / length), float(largest.sum() / length))


class RowSpaceSum(NamedTuple):
    """The equivalent of a `TanhSum` on the features, without storing its rounds × outputs × features weights.

    Round t's weights are those of `inside`, plus the part of spreads[t]·G that is outside `space`. G is a standard
    normal matrix that is generated from `seed`.
    """

    inside: TanhSum  # the ensemble that was fitted on coordinates in the row space
    space: RowSpace
    spreads: Floats  # rounds × outputs × rows of G
    seed: int

    @classmethod
    def of(cls, inside: TanhSum, space: RowSpace, rng: np.random.Generator) -> "RowSpaceSum":
        n_outputs, n_rounds, largest_size = inside.compressed.shape
        if largest_size:
            # Each feature's weights Rᵀw have covariance wᵀw/d over the outputs, and so does TᵀG/√d, where w = QT.
            triangles = np.asarray(np.linalg.qr(inside.compressed.transpose(1, 2, 0), mode="r"))
            spreads = triangles.mT / len(space.samples) ** 0.5
        else:
            spreads = np.tile(np.eye(n_outputs, dtype=np.float32), (n_rounds, 1, 1))
        return cls(inside, space, spreads, int(rng.integers(2**63)))

    @classmethod
    def within(cls, inside: TanhSum, space: RowSpace) -> "RowSpaceSum":
        """Return the ensemble without its outside part. It gives the same scores to rows in the space, much faster."""
        return cls(inside, space, np.zeros((*inside.a.T.shape, 0), np.float32), 0)

    @property
    def sizes(self) -> Indices:
        return self.inside.sizes

    @property
    def a(self) -> Floats:
        return self.inside.a

    @property
    def b(self) -> Floats:
        return self.inside.b

    def scores(self, X: Floats, n: int) -> Doubles:
        """Return F as samples × outputs, for n samples that are laid out as features × samples."""
        scores = np.zeros((n, len(self.a)))
        for values in self._learner_values(X[:, :n]):
            scores += values.sum(axis=0)
        return scores

    def staged_scores(self, X: Floats, n: int) -> Iterator[Doubles]:
        scores = np.zeros((n, len(self.a)))
        for values in self._learner_values(X[:, :n]):
            for value in values:
                scores += value
                yield scores.copy()

    def importances(self, n_features: int) -> Doubles:
        """Return the sum of the learners' |a|, each divided among its features in proportion to |w|."""
        totals = np.zeros(n_features)
        for rounds, weights in self.weights():
            totals += shared_by_weight(self.a[:, rounds].T.ravel(), weights.reshape(-1, n_features))
        return totals

    def weights(self) -> Iterator[tuple[slice, Doubles]]:
        """Yield blocks of rounds, each with its full weights as rounds × outputs × features."""
        for rounds, inside, normals in self._parts(0):
            noise = (self.spreads[rounds] @ normals).reshape(-1, normals.shape[2]).T
            correction = inside.reshape(noise.shape[1], -1).T - self.space.coordinates_of(noise)
            yield rounds, (noise + self.space.features_of(correction)).T.reshape(*inside.shape[:2], -1)

    def _parts(self, n_samples: int) -> Iterator[tuple[slice, Floats, Doubles]]:
        """Yield blocks of rounds, each with its weights on the coordinates and its G. Every call draws the same G."""
        (n_rounds, n_outputs, depth), d = self.spreads.shape, len(self.space.samples)
        inside = self.inside.weights.reshape(n_outputs, n_rounds, -1).transpose(1, 0, 2)
        rng, step = np.random.default_rng(self.seed), max(_CELLS_AT_ONCE // (n_outputs * max(d, n_samples)), 1)
        for first in range(0, n_rounds, step):
            rounds = slice(first, first + step)
            yield rounds, inside[rounds], rng.standard_normal((len(inside[rounds]), depth, d))

    def _learner_values(self, X: Floats) -> Iterator[Doubles]:
        """Yield the learners' values as rounds × samples × outputs, for one block of rounds at a time."""
        d, n = X.shape
        coordinates = self.space.coordinates_of(X)
        outside = self.space.features_of(-coordinates)
        outside += X
        for rounds, inside, normals in self._parts(n):
            draws = (normals.reshape(-1, d) @ outside).reshape(*normals.shape[:2], n)
            z = inside @ coordinates + self.spreads[rounds] @ draws
            a, b, v = (values.T[rounds, None] for values in (self.a, self.b, self.inside.v))
            yield np.asarray(a * np.tanh(z.mT + v) + b)
