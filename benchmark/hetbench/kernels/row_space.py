"""The space that the training rows span: its dimension and, for wide data, coordinates in it.

n rows span at most n dimensions, however many features they have. A method that a rotation leaves unchanged can be
fitted on their coordinates, at a cost that does not depend on the number of features.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf

from hetbench.core.arrays import Array, Doubles
from hetbench.kernels.layout import blocks

# A direction counts when it holds this share of the longest row's squared length. Rounding the data to float32 leaves
# about 1e-14.
_INDEPENDENT = 1e-10


def is_wide(n_samples: int, n_features: int) -> bool:
    """Whether working in the row space saves more than finding it costs."""
    return n_features > 2 * n_samples


def _column_products(left: Array, right: Array) -> Doubles:
    """leftᵀ·right in float64, with no float64 copy of either."""
    products = np.zeros((left.shape[1], right.shape[1]))
    for rows in blocks(len(left), max(products.shape)):
        block = np.asarray(left[rows], float)
        products += block.T @ (block if right is left else np.asarray(right[rows], float))
    return products


def rank(X: Array) -> int:
    """By a pivoted Cholesky factorisation of the smaller Gram matrix; an SVD would take a third of a small fit."""
    tall = X.T if X.shape[0] <= X.shape[1] else X
    gram = _column_products(tall, tall)
    return int(dpstrf(gram, tol=_INDEPENDENT * gram.diagonal().max())[2])


class RowSpace(NamedTuple):
    """An orthonormal basis U = samples·mixing, which is never formed. Every array has one column a sample."""

    samples: Array  # features × samples
    mixing: Doubles  # samples × rank
    coordinates: Doubles  # Uᵀ·samples

    @classmethod
    def of(cls, samples: Array) -> "RowSpace":
        gram = _column_products(samples, samples)
        variances, axes = np.linalg.eigh(gram)
        kept = variances > _INDEPENDENT * gram.diagonal().max()
        lengths, axes = np.sqrt(variances[kept]), axes[:, kept]
        return cls(samples, axes / lengths, (axes * lengths).T)

    def coordinates_of(self, X: Array) -> Doubles:
        """UᵀX: from features to coordinates, which lose whatever lies outside the space."""
        return self.mixing.T @ _column_products(self.samples, X)

    def features_of(self, coordinates: Doubles) -> Doubles:
        """U·coordinates."""
        shares = self.mixing @ coordinates
        result = np.empty((len(self.samples), shares.shape[1]))
        for rows in blocks(len(result), len(shares)):
            result[rows] = self.samples[rows] @ shares
        return result
