"""The two matrix products of a round, Z = WX and G = DXᵀ, for a small number of outputs.

When one operand has so few rows, BLAS spends as long repacking X as multiplying. These loops read X in place, and keep
a block of 3 outputs × 4 features in registers, so that memory access does not limit them. Both select their rows by
index, so a subspace is never copied and an output that has converged costs nothing.
"""

from numpy import float32 as f32

from hetbench.core.arrays import Floats, Indices
from hetbench.kernels.elementary import ZERO
from hetbench.kernels.jit import inlined, kernel

FourRows = tuple[Floats, Floats, Floats, Floats]
FourNumbers = tuple[f32, f32, f32, f32]

_SPAN = 2048  # the number of samples in one pass
_GROUP = 6  # the number of outputs that share one reading of X


@inlined
def _four_rows(X: Floats, features: Indices, j: int, start: int, stop: int) -> FourRows:
    """Return the rows of features j to j + 3. Beyond the end, the last one repeats, and callers ignore it."""
    last = len(features) - 1
    return (
        X[features[j], start:stop],
        X[features[min(j + 1, last)], start:stop],
        X[features[min(j + 2, last)], start:stop],
        X[features[min(j + 3, last)], start:stop],
    )


@inlined
def _four_weights(w: Floats, j: int, k: int) -> FourNumbers:
    return w[j], w[j + 1] if j + 1 < k else ZERO, w[j + 2] if j + 2 < k else ZERO, w[j + 3] if j + 3 < k else ZERO


@inlined
def _add_four(g: Floats, j: int, k: int, sums: FourNumbers) -> None:
    for offset in range(min(4, k - j)):
        g[j + offset] += sums[offset]


@kernel
def add_combinations(W: Floats, outputs: Indices, X: Floats, features: Indices, Z: Floats) -> None:
    """Add Σ_j W[o, j] · X[features[j]] to Z[o], for each o in `outputs`."""
    k = len(features)
    for start in range(0, X.shape[1], _SPAN):
        stop = start + _SPAN
        for first in range(0, len(outputs), _GROUP):
            group = outputs[first : first + _GROUP]
            in_threes = len(group) - len(group) % 3
            for j in range(0, k, 4):
                x0, x1, x2, x3 = _four_rows(X, features, j, start, stop)
                for o in range(0, in_threes, 3):
                    p, q, r = group[o], group[o + 1], group[o + 2]
                    zp, zq, zr = Z[p, start:stop], Z[q, start:stop], Z[r, start:stop]
                    p0, p1, p2, p3 = _four_weights(W[p], j, k)
                    q0, q1, q2, q3 = _four_weights(W[q], j, k)
                    r0, r1, r2, r3 = _four_weights(W[r], j, k)
                    for i in range(len(x0)):
                        a, b, c, d = x0[i], x1[i], x2[i], x3[i]
                        zp[i] = zp[i] + p0 * a + p1 * b + p2 * c + p3 * d
                        zq[i] = zq[i] + q0 * a + q1 * b + q2 * c + q3 * d
                        zr[i] = zr[i] + r0 * a + r1 * b + r2 * c + r3 * d
                if len(group) % 3 == 2:
                    zp, zq = Z[group[-2], start:stop], Z[group[-1], start:stop]
                    p0, p1, p2, p3 = _four_weights(W[group[-2]], j, k)
                    q0, q1, q2, q3 = _four_weights(W[group[-1]], j, k)
                    for i in range(len(x0)):
                        a, b, c, d = x0[i], x1[i], x2[i], x3[i]
                        zp[i] = zp[i] + p0 * a + p1 * b + p2 * c + p3 * d
                        zq[i] = zq[i] + q0 * a + q1 * b + q2 * c + q3 * d
                elif len(group) % 3 == 1:
                    zp = Z[group[-1], start:stop]
                    p0, p1, p2, p3 = _four_weights(W[group[-1]], j, k)
                    for i in range(len(x0)):
                        zp[i] = zp[i] + p0 * x0[i] + p1 * x1[i] + p2 * x2[i] + p3 * x3[i]


@kernel
def inner_products(D: Floats, outputs: Indices, X: Floats, features: Indices, G: Floats) -> None:
    """Set G[o, j] to the inner product of D[o] and X[features[j]], for each o in `outputs`."""
    k = len(features)
    for o in range(len(outputs)):
        for j in range(k):
            G[outputs[o], j] = ZERO
    for start in range(0, X.shape[1], _SPAN):
        stop = start + _SPAN
        for first in range(0, len(outputs), _GROUP):
            group = outputs[first : first + _GROUP]
            in_threes = len(group) - len(group) % 3
            # The two products alternate, so running backwards starts on the rows that the other one left in the cache.
            for j in range((k - 1) // 4 * 4, -1, -4):
                x0, x1, x2, x3 = _four_rows(X, features, j, start, stop)
                for o in range(0, in_threes, 3):
                    p, q, r = group[o], group[o + 1], group[o + 2]
                    dp, dq, dr = D[p, start:stop], D[q, start:stop], D[r, start:stop]
                    p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = r0 = r1 = r2 = r3 = ZERO
                    for i in range(len(x0)):
                        # With one feature at a time, 12 sums, 3 outputs and 1 feature just fit 16 registers.
                        a, b, c = dp[i], dq[i], dr[i]
                        p0, q0, r0 = p0 + a * x0[i], q0 + b * x0[i], r0 + c * x0[i]
                        p1, q1, r1 = p1 + a * x1[i], q1 + b * x1[i], r1 + c * x1[i]
                        p2, q2, r2 = p2 + a * x2[i], q2 + b * x2[i], r2 + c * x2[i]
                        p3, q3, r3 = p3 + a * x3[i], q3 + b * x3[i], r3 + c * x3[i]
                    _add_four(G[p], j, k, (p0, p1, p2, p3))
                    _add_four(G[q], j, k, (q0, q1, q2, q3))
                    _add_four(G[r], j, k, (r0, r1, r2, r3))
                if len(group) % 3 == 2:
                    dp, dq = D[group[-2], start:stop], D[group[-1], start:stop]
                    p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = ZERO
                    for i in range(len(x0)):
                        a, b = dp[i], dq[i]
                        p0, p1, p2, p3 = p0 + a * x0[i], p1 + a * x1[i], p2 + a * x2[i], p3 + a * x3[i]
                        q0, q1, q2, q3 = q0 + b * x0[i], q1 + b * x1[i], q2 + b * x2[i], q3 + b * x3[i]
                    _add_four(G[group[-2]], j, k, (p0, p1, p2, p3))
                    _add_four(G[group[-1]], j, k, (q0, q1, q2, q3))
                elif len(group) % 3 == 1:
                    dp = D[group[-1], start:stop]
                    p0 = p1 = p2 = p3 = ZERO
                    for i in range(len(x0)):
                        p0, p1, p2, p3 = p0 + dp[i] * x0[i], p1 + dp[i] * x1[i], p2 + dp[i] * x2[i], p3 + dp[i] * x3[i]
                    _add_four(G[group[-1]], j, k, (p0, p1, p2, p3))
