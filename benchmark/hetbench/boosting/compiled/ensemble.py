"""A fitted booster as flat arrays, and its scores on new samples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hetbench.boosting.compiled.products import add_combinations
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.elementary import tanh
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import rows_at_once, zero_rows


class TanhSum(NamedTuple):
    """The sum F(x) = Σ_t a_t·tanh(xᵀw_t + v_t) + b_t, with the shrinkage ε already included in a and b.

    While several boosters are fitted in lock step, a, b, v and `weights` hold the outputs of all of them.
    """

    sizes: Indices  # k_t, the dimension in which learner t was fitted
    offsets: Indices  # learner t's weights are at the positions offsets[t]:offsets[t + 1]
    # where learner t's features begin in `features`; learners that use every feature share one list
    starts: Indices
    features: Indices
    weights: Floats  # outputs × positions, in the space of the standardised input
    a: Floats  # outputs × rounds, like b and v
    b: Floats
    v: Floats
    # This is w before Rᵀ maps it to `weights`, as outputs × rounds × k. It is stored only for Gaussian projections in
    # the row space.
    compressed: Floats

    def outputs(self, rows: slice) -> "TanhSum":
        """Return the ensemble restricted to these outputs, such as those of one booster."""
        return self._replace(**{name: getattr(self, name)[rows] for name in ("weights", "a", "b", "v", "compressed")})

    def scores(self, X: Floats, n: int) -> Doubles:
        """Return F as samples × outputs, for n samples that are laid out as features × samples."""
        scores = np.zeros((n, len(self.a)))
        self._add(X, 0, len(self.sizes), scores)
        return scores

    def staged_scores(self, X: Floats, n: int) -> Iterator[Doubles]:
        scores = np.zeros((n, len(self.a)))
        for t in range(len(self.sizes)):
            self._add(X, t, t + 1, scores)
            yield scores.copy()

    def importances(self, n_features: int) -> Doubles:
        """Return the sum of the learners' |a|, each divided among its features in proportion to |w|."""
        totals = np.zeros(n_features)
        for t, (start, stop) in enumerate(zip(self.offsets[:-1], self.offsets[1:], strict=True)):
            features = self.features[self.starts[t] :][: stop - start]
            totals[features] += shared_by_weight(self.a[:, t], self.weights[:, start:stop])
        return totals

    def _add(self, X: Floats, first: int, last: int, scores: Doubles) -> None:
        """Add the values of learners `first` to `last` − 1 to `scores`, for one block of samples at a time."""
        n_outputs, width = len(self.a), rows_at_once(len(X))
        block, z = zero_rows(len(X), width), zero_rows(n_outputs, width)
        w = np.empty((n_outputs, np.diff(self.offsets[first : last + 1]).max()), np.float32)
        outputs = np.arange(n_outputs, dtype=np.int32)
        for start in range(0, len(scores), width):
            block[:, : min(width, X.shape[1] - start)] = X[:, start : start + width]
            sums = np.zeros((n_outputs, width))
            _sum_learners(self, block, first, last, outputs, w, z, sums)
            scores[start : start + width] += sums.T[: len(scores) - start]


def shared_by_weight(amplitudes: Floats, weights: Floats | Doubles) -> Doubles:
    """Divide each |amplitude| in proportion to the magnitudes in its row of `weights`, and return the column sums."""
    magnitudes = np.abs(weights, dtype=float)
    return np.abs(amplitudes) @ (magnitudes / np.maximum(magnitudes.sum(axis=1, keepdims=True), np.finfo(float).tiny))


@kernel
def _sum_learners(
    ensemble: TanhSum, X: Floats, first: int, last: int, outputs: Indices, w: Floats, z: Floats, sums: Doubles
) -> None:
    """Add learners `first` to `last` − 1 to `sums`, which is outputs × samples. w and z are working arrays."""
    n_outputs, width = z.shape
    for t in range(first, last):
        start = ensemble.starts[t]
        features = ensemble.features[start : start + ensemble.offsets[t + 1] - ensemble.offsets[t]]
        for q in range(n_outputs):
            own_w, v = ensemble.weights[q, ensemble.offsets[t] :], ensemble.v[q, t]
            for j in range(len(features)):
                w[q, j] = own_w[j]
            for i in range(width):
                z[q, i] = v
        add_combinations(w, outputs, X, features, z)
        for q in range(n_outputs):
            a, b = ensemble.a[q, t], ensemble.b[q, t]
            for i in range(width):
                sums[q, i] += a * tanh(z[q, i]) + b
