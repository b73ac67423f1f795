"""The objective of a round: the mean of L(F + a·tanh(z) + b) plus the penalty on a and b, where z = Xw + v.

Several boosters on the same samples, such as one for each η, run in lock step and share each pass over X. With Q
outputs, booster m has rows mQ to mQ + Q − 1 of the arrays here, and row m of the optimiser's arrays. Its parameters
form one vector: all a, all b, all v, and then each output's w.
"""

from typing import NamedTuple

from numpy import float32 as f32

from hetbench.core.arrays import Doubles, Floats
from hetbench.kernels.elementary import ONE, ZERO, exp, log, log1p, tanh
from hetbench.kernels.jit import inlined, kernel
from hetbench.kernels.layout import TILE, zero_rows

A, B, V, W = range(4)  # where each kind of parameter starts, in multiples of Q


class SampleState(NamedTuple):
    """The arrays of a fit that have a value for each sample."""

    loss: int  # a value of `LOSSES`
    n: int  # the number of samples, without padding
    targets: Floats  # Q rows, which all the boosters share
    scores: Floats  # F
    z: Floats  # This is stored so that a trial of the line search costs O(n), and not O(nk).
    z_direction: Floats  # how z moves along the search direction
    z_gradient: Floats  # n · ∂objective/∂z at the last trial
    tile: Floats  # a working array: Q rows of F, Q rows of tanh z, and three rows for the loss


def new_sample_state(loss: int, n: int, targets: Floats, n_boosters: int) -> SampleState:
    scores, z, z_direction, z_gradient = (zero_rows(n_boosters * len(targets), n) for _ in range(4))
    return SampleState(
        loss, n, targets, scores, z, z_direction, z_gradient, zero_rows(2 * len(targets) + 3, min(n, TILE))
    )


@inlined
def _forward(F: Floats, z: Floats, dz: Floats, step: f32, a: f32, b: f32, hidden: Floats, trial: Floats) -> None:
    """Fill `hidden` with tanh(z + step·dz), and `trial` with F plus the learner's value there."""
    for i in range(len(F)):
        hidden[i] = h = tanh(z[i] + step * dz[i])
        trial[i] = F[i] + a * h + b


@inlined
def _backward(residual: Floats, hidden: Floats, dz: Floats, a: f32, by_z: Floats) -> tuple[f32, f32, f32, f32]:
    """Apply the chain rule to ∂L/∂F: fill in ∂L/∂z, and return the derivatives by a, b and v, and along dz."""
    by_a = by_b = by_v = along_dz = ZERO
    for i in range(len(by_z)):
        r, h = residual[i], hidden[i]
        by_z[i] = delta = a * r * (ONE - h * h)
        by_a += r * h
        by_b += r
        by_v += delta
        along_dz += delta * dz[i]
    return by_a, by_b, by_v, along_dz


@kernel
def evaluate(
    samples: SampleState,
    booster: int,
    penalty: float,
    theta: Doubles,
    direction: Doubles,
    step: float,
    gradient: Doubles,
) -> tuple[float, float]:
    """Return the objective at θ + step·direction, and its slope along that direction.

    This also fills in the gradient with respect to a, b and v. The gradient with respect to w is the product of
    `z_gradient` and X. It is left to the caller, since only an accepted step needs it.
    """
    Q, share = len(samples.targets), 1.0 / samples.n
    trial, hidden, scratch = samples.tile[:Q], samples.tile[Q : 2 * Q], samples.tile[2 * Q :]
    value = slope = 0.0
    for p in range(V * Q):
        amplitude = theta[p] + step * direction[p]
        value += penalty * amplitude**2
        gradient[p] = 2 * penalty * amplitude
    for q in range(Q):
        gradient[V * Q + q] = 0.0

    for start in range(0, samples.n, TILE):
        stop = min(start + TILE, samples.n)
        for q in range(Q):
            row = booster * Q + q
            a = f32(theta[A * Q + q] + step * direction[A * Q + q])
            b = f32(theta[B * Q + q] + step * direction[B * Q + q])
            z, dz = samples.z[row, start:stop], samples.z_direction[row, start:stop]
            _forward(samples.scores[row, start:stop], z, dz, f32(step), a, b, hidden[q], trial[q])
        if samples.loss == EXPONENTIAL:
            value += share * exponential(trial[0], samples.targets[0, start:stop])
        elif samples.loss == LOGISTIC:
            value += share * logistic(trial[0], samples.targets[0, start:stop])
        elif samples.loss == SQUARED:
            value += share * squared(trial[0], samples.targets[0, start:stop])
        else:
            value += share * pick_all_labels(trial, samples.targets, start, stop, scratch)
        for q in range(Q):
            row = booster * Q + q
            a = f32(theta[A * Q + q] + step * direction[A * Q + q])
            dz, by_z = samples.z_direction[row, start:stop], samples.z_gradient[row, start:stop]
            by_a, by_b, by_v, along_dz = _backward(trial[q], hidden[q], dz, a, by_z)
            gradient[A * Q + q] += share * by_a
            gradient[B * Q + q] += share * by_b
            gradient[V * Q + q] += share * by_v
            slope += share * along_dz

    for p in range(V * Q):
        slope += gradient[p] * direction[p]
    return value, slope


EXPONENTIAL, LOGISTIC, PICK_ALL_LABELS, SQUARED = range(4)
LOSSES = {"exponential": EXPONENTIAL, "logistic": LOGISTIC, "pick_all_labels": PICK_ALL_LABELS, "squared": SQUARED}


@inlined
def exponential(F: Floats, y: Floats) -> float:
    """Return the sum of exp(−yF) for y = ±1, and overwrite F with the gradient."""
    total = ZERO
    for i in range(len(y)):
        loss = exp(-y[i] * F[i])
        total += loss
        F[i] = -y[i] * loss
    return float(total)


@inlined
def logistic(F: Floats, y: Floats) -> float:
    """Return the sum of ln(1 + exp(−yF)) for y = ±1, and overwrite F with the gradient.

    The exponent is kept at or below zero, to avoid overflow.
    """
    total = ZERO
    for i in range(len(y)):
        margin = y[i] * F[i]
        odds = exp(-abs(margin))
        total += log1p(odds) - (margin if margin < ZERO else ZERO)
        F[i] = -y[i] * (ONE if margin < ZERO else odds) / (ONE + odds)
    return float(total)


@inlined
def squared(F: Floats, y: Floats) -> float:
    """Return the sum of (F − y)², and overwrite F with the gradient."""
    total = ZERO
    for i in range(len(y)):
        error = F[i] - y[i]
        total += error * error
        F[i] = error + error
    return float(total)


@kernel
def pick_all_labels(F: Floats, Y: Floats, start: int, stop: int, scratch: Floats) -> float:
    """Return the sum of y·(logsumexp(F) − F) over labels and samples, and overwrite F with the gradient.

    The 0/1 labels y are Y[:, start:stop]. `scratch` is a working array with three rows.
    """
    size = stop - start
    top, partition, n_labels = scratch[0], scratch[1], scratch[2]
    for i in range(size):
        top[i], partition[i], n_labels[i] = F[0, i], ZERO, ZERO
    for q in range(1, len(F)):
        for i in range(size):
            top[i] = F[q, i] if F[q, i] > top[i] else top[i]
    total = ZERO
    for q in range(len(F)):
        y = Y[q, start:stop]
        for i in range(size):
            shifted = F[q, i] - top[i]
            total -= y[i] * shifted
            F[q, i] = weight = exp(shifted)
            partition[i] += weight
            n_labels[i] += y[i]
    for i in range(size):
        total += n_labels[i] * log(partition[i])
        n_labels[i] /= partition[i]
    for q in range(len(F)):
        y = Y[q, start:stop]
        for i in range(size):
            F[q, i] = n_labels[i] * F[q, i] - y[i]
    return float(total)
