"""The space that the training rows span: its dimension and, for wide data, coordinates in it.

n rows span at most n dimensions, however many features they have. So a method that is invariant to rotation can be
fitted on the rows' coordinates in that space, at a cost that does not depend on the number of features.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf

from hetbench.core.arrays import Array, Doubles
from hetbench.kernels.layout import blocks

# A direction counts towards the rank if it holds at least this share of the longest row's squared length. Rounding the
# data to float32 creates spurious directions with a share of about 1e-14.
_RANK_TOLERANCE = 1e-10


def is_wide(n_samples: int, n_features: int) -> bool:
    """Return whether there are so many features that it is faster to work in the row space."""
    return n_features > 2 * n_samples


def _column_products(left: Array, right: Array) -> Doubles:
    """Return leftᵀ·right in float64, without making a float64 copy of either whole matrix."""
    products = np.zeros((left.shape[1], right.shape[1]))
    for rows in blocks(len(left), max(products.shape)):
        block = np.asarray(left[rows], float)
        products += block.T @ (block if right is left else np.asarray(right[rows], float))
    return products


def rank(X: Array) -> int:
    """Return the rank of a matrix, from a pivoted Cholesky factorisation of its smaller Gram matrix.

    An SVD would take a third of the time of a small fit.
    """
    tall = X.T if X.shape[0] <= X.shape[1] else X
    gram = _column_products(tall, tall)
    return int(dpstrf(gram, tol=_RANK_TOLERANCE * gram.diagonal().max())[2])


class RowSpace(NamedTuple):
    """An orthonormal basis U of the space that the samples span. Every array has one column for each sample.

    U equals samples·mixing, and is never computed itself.
    """

    samples: Array  # features × samples
    mixing: Doubles  # samples × rank
    coordinates: Doubles  # Uᵀ·samples

    @classmethod
    def of(cls, samples: Array) -> "RowSpace":
        gram = _column_products(samples, samples)
        variances, axes = np.linalg.eigh(gram)
        kept = variances > _RANK_TOLERANCE * gram.diagonal().max()
        lengths, axes = np.sqrt(variances[kept]), axes[:, kept]
        return cls(samples, axes / lengths, (axes * lengths).T)

    def coordinates_of(self, X: Array) -> Doubles:
        """Return UᵀX, the coordinates of the columns of X. Any part of them outside the space is lost."""
        return self.mixing.T @ _column_products(self.samples, X)

    def features_of(self, coordinates: Doubles) -> Doubles:
        """Return U·coordinates, the feature vectors that have these coordinates."""
        shares = self.mixing @ coordinates
        result = np.empty((len(self.samples), shares.shape[1]))
        for rows in blocks(len(result), len(shares)):
            result[rows] = self.samples[rows] @ shares
        return result
