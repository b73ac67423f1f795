"""The fit of one learner, h(x) = a·tanh(xᵀw + v) + b, by a few L-BFGS iterations, for boosters in lock step."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from hetbench.boosting.compiled.lbfgs import (
    MIN_PROGRESS,
    History,
    LinePoint,
    add_multiple,
    descent_direction,
    dot,
    forget,
    new_history,
    remember,
    wolfe_step,
)
from hetbench.boosting.compiled.objective import SampleState, V, W, evaluate
from hetbench.boosting.compiled.products import add_combinations, inner_products
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import inlined, kernel
from hetbench.kernels.layout import zero_rows

GRADIENT_TOLERANCE = 1e-5


class NormRatios(NamedTuple):
    """The ratios ‖g‖₁/‖g‖₂ and ‖g‖∞/‖g‖₂ in feature space, for a typical gradient g with respect to w.

    A rotation changes only two parts of L-BFGS: the first step length and the stopping rule. When w is fitted in
    rotated coordinates, these ratios estimate the norms that those need. Rotating each gradient back would cost more
    than the rest of the round.
    """

    l1: float
    largest: float


UNROTATED = NormRatios(0.0, 0.0)


class Optimiser(NamedTuple):
    """The state of L-BFGS, with one row for each booster. It is allocated once, for the largest learner."""

    theta: Doubles
    direction: Doubles
    gradient: Doubles
    last_gradient: Doubles
    value: Doubles
    step: Doubles
    running: NDArray[np.bool_]  # whether the booster is still iterating in this round
    history: History
    outputs: Indices  # a working array: the rows of `SampleState` whose boosters are running
    weights: Floats  # a working array: the w part of a direction or a gradient, with one row for each output
    norm_ratios: NormRatios


def new_optimiser(n_boosters: int, Q: int, max_size: int, ratios: NormRatios = UNROTATED) -> Optimiser:
    n_parameters = Q * (W + max_size)
    theta, direction, gradient, last_gradient = np.zeros((4, n_boosters, n_parameters))
    value, step = np.zeros((2, n_boosters))
    running, history = np.ones(n_boosters, bool), new_history(n_boosters, n_parameters)
    outputs, weights = np.zeros(n_boosters * Q, np.int32), zero_rows(n_boosters * Q, max_size)
    return Optimiser(theta, direction, gradient, last_gradient, value, step, running, history, outputs, weights, ratios)


@inlined
def _list_running_outputs(optimiser: Optimiser, Q: int) -> int:
    """List the running boosters' outputs at the start of `optimiser.outputs`, and return their number."""
    count = 0
    for booster in range(len(optimiser.running)):
        if optimiser.running[booster]:
            for q in range(Q):
                optimiser.outputs[count + q] = booster * Q + q
            count += Q
    return count


@inlined
def _apply(parameters: Doubles, X: Floats, features: Indices, outputs: Indices, Q: int, w: Floats, z: Floats) -> None:
    """Set z to Xw + v, with v and w taken from `parameters`."""
    k = len(features)
    for row in outputs:
        own, q = parameters[row // Q], row % Q
        own_w, v = own[W * Q + q * k :], f32(own[V * Q + q])
        for j in range(k):
            w[row, j] = own_w[j]
        for i in range(z.shape[1]):
            z[row, i] = v
    add_combinations(w, outputs, X, features, z)


@inlined
def _complete_gradients(
    samples: SampleState, optimiser: Optimiser, X: Floats, features: Indices, outputs: Indices
) -> None:
    """Fill in the gradient with respect to w, which `evaluate` leaves out."""
    Q, k, share = len(samples.targets), len(features), 1.0 / samples.n
    inner_products(samples.z_gradient, outputs, X, features, optimiser.weights)
    for row in outputs:
        by_w = optimiser.gradient[row // Q, W * Q + row % Q * k :]
        for j in range(k):
            by_w[j] = share * optimiser.weights[row, j]


@inlined
def gradient_norms(gradient: Doubles, Q: int, ratios: NormRatios) -> tuple[float, bool]:
    """Return the gradient's L1 norm, and whether its largest component is above the tolerance."""
    exact = W * Q if ratios.l1 else len(gradient)
    l1_norm, steep = 0.0, 0
    for p in range(exact):
        l1_norm += abs(gradient[p])
        steep += abs(gradient[p]) > GRADIENT_TOLERANCE
    k = len(gradient) // Q - W
    for start in range(exact, len(gradient), k):
        by_w = gradient[start : start + k]
        length = math.sqrt(dot(by_w, by_w))
        l1_norm += ratios.l1 * length
        steep += ratios.largest * length > GRADIENT_TOLERANCE
    return l1_norm, steep > 0


@inlined
def _choose_direction(optimiser: Optimiser, booster: int, Q: int, size: int, is_first: bool) -> bool:
    """Set the search direction and the first trial step. Return False if the gradient has vanished."""
    gradient, last_gradient = optimiser.gradient[booster, :size], optimiser.last_gradient[booster, :size]
    direction = optimiser.direction[booster, :size]
    if is_first:
        forget(optimiser.history, booster)
    else:
        remember(optimiser.history, booster, optimiser.step[booster], direction, last_gradient, gradient)
    for p in range(size):
        last_gradient[p] = gradient[p]
    l1_norm, is_steep = gradient_norms(gradient, Q, optimiser.norm_ratios)
    descent_direction(optimiser.history, booster, gradient, direction)
    optimiser.step[booster] = min(1.0, 1 / l1_norm) if is_first else 1.0
    return is_steep


@inlined
def _take_step(samples: SampleState, optimiser: Optimiser, booster: int, size: int, penalty: float) -> bool:
    """Move θ and z along the search direction. Return False if that made no progress."""
    theta, direction = optimiser.theta[booster, :size], optimiser.direction[booster, :size]
    gradient = optimiser.gradient[booster, :size]
    origin = LinePoint(0.0, optimiser.value[booster], dot(gradient, direction))
    if not origin.slope < 0:
        return False
    found = wolfe_step(samples, booster, penalty, theta, direction, origin, optimiser.step[booster], gradient)
    if found.step == 0:
        return False
    add_multiple(theta, found.step, direction)
    Q, step = len(samples.targets), f32(found.step)
    for row in range(booster * Q, (booster + 1) * Q):
        for i in range(samples.z.shape[1]):
            samples.z[row, i] += step * samples.z_direction[row, i]
    optimiser.step[booster], optimiser.value[booster] = found.step, found.value
    return origin.value - found.value >= MIN_PROGRESS


@kernel
def fit_learners(
    samples: SampleState, optimiser: Optimiser, X: Floats, features: Indices, penalties: Doubles, max_iter: int
) -> None:
    """Improve each booster's parameters `optimiser.theta` in place, and leave the resulting z in `samples`."""
    Q, running = len(samples.targets), optimiser.running
    size = Q * (W + len(features))
    for booster in range(len(running)):
        running[booster] = True
    outputs = optimiser.outputs[: _list_running_outputs(optimiser, Q)]
    _apply(optimiser.theta, X, features, outputs, Q, optimiser.weights, samples.z)
    for row in outputs:
        for i in range(samples.z.shape[1]):
            samples.z_direction[row, i] = 0  # Values left by the previous round may not be finite.
    for booster in range(len(running)):
        theta, gradient = optimiser.theta[booster, :size], optimiser.gradient[booster, :size]
        optimiser.value[booster], _ = evaluate(samples, booster, penalties[booster], theta, theta, 0.0, gradient)

    for iteration in range(max_iter):
        _complete_gradients(samples, optimiser, X, features, outputs)
        for booster in range(len(running)):
            running[booster] = running[booster] and _choose_direction(optimiser, booster, Q, size, iteration == 0)
        outputs = optimiser.outputs[: _list_running_outputs(optimiser, Q)]
        _apply(optimiser.direction, X, features, outputs, Q, optimiser.weights, samples.z_direction)
        for booster in range(len(running)):
            running[booster] = running[booster] and _take_step(samples, optimiser, booster, size, penalties[booster])
        outputs = optimiser.outputs[: _list_running_outputs(optimiser, Q)]
        if len(outputs) == 0:
            break
