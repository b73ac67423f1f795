"""The two halves of an L-BFGS iteration: the search direction, and a line search for the strong Wolfe conditions.

They are algorithms 7.4, 3.5 and 3.6 of Nocedal and Wright's Numerical Optimization.
"""

import math
from typing import NamedTuple

import numpy as np

from hetbench.boosting.compiled.objective import SampleState, evaluate
from hetbench.core.arrays import Doubles, Indices
from hetbench.kernels.jit import inlined

MEMORY = 10
MIN_CURVATURE = 1e-10


class History(NamedTuple):
    """A ring buffer for each booster, with its latest steps s = Δθ and changes of the gradient y."""

    s: Doubles
    y: Doubles
    rho: Doubles  # 1 / sᵀy
    scale: Doubles  # sᵀy / yᵀy of the newest pair: the initial inverse Hessian
    n_pairs: Indices
    alpha: Doubles  # a working array of the two-loop recursion


def new_history(n_boosters: int, n_parameters: int) -> History:
    s, y = np.zeros((2, n_boosters, MEMORY, n_parameters))
    rho = np.zeros((n_boosters, MEMORY))
    return History(s, y, rho, np.ones(n_boosters), np.zeros(n_boosters, np.int64), np.zeros(MEMORY))


@inlined
def dot(x: Doubles, y: Doubles) -> float:
    total = 0.0
    for p in range(len(x)):
        total += x[p] * y[p]
    return total


@inlined
def add_multiple(x: Doubles, factor: float, y: Doubles) -> None:
    for p in range(len(x)):
        x[p] += factor * y[p]


@inlined
def forget(history: History, booster: int) -> None:
    history.n_pairs[booster], history.scale[booster] = 0, 1.0


@inlined
def remember(history: History, booster: int, step: float, direction: Doubles, before: Doubles, after: Doubles) -> None:
    """Store a step and the change of the gradient over it, unless they show no positive curvature."""
    sy = yy = 0.0
    for p in range(len(direction)):
        change = after[p] - before[p]
        sy += step * direction[p] * change
        yy += change * change
    if sy > MIN_CURVATURE:
        slot = history.n_pairs[booster] % MEMORY
        s, y = history.s[booster, slot], history.y[booster, slot]
        for p in range(len(direction)):
            s[p], y[p] = step * direction[p], after[p] - before[p]
        history.rho[booster, slot], history.scale[booster] = 1 / sy, sy / yy
        history.n_pairs[booster] += 1


@inlined
def descent_direction(history: History, booster: int, gradient: Doubles, direction: Doubles) -> None:
    """Set `direction` to −H·gradient by the two-loop recursion, where H approximates the inverse Hessian."""
    s, y, rho, alpha = history.s[booster], history.y[booster], history.rho[booster], history.alpha
    count = history.n_pairs[booster]
    oldest = max(count - MEMORY, 0)
    for p in range(len(direction)):
        direction[p] = -gradient[p]
    for pair in range(count - 1, oldest - 1, -1):
        slot = pair % MEMORY
        alpha[slot] = rho[slot] * dot(direction, s[slot])
        add_multiple(direction, -alpha[slot], y[slot])
    scale = history.scale[booster]
    for p in range(len(direction)):
        direction[p] *= scale
    for pair in range(oldest, count):
        slot = pair % MEMORY
        add_multiple(direction, alpha[slot] - rho[slot] * dot(direction, y[slot]), s[slot])


SUFFICIENT_DECREASE = 1e-4
CURVATURE = 0.9
MAX_TRIALS = 25
MIN_PROGRESS = 1e-9


class LinePoint(NamedTuple):
    """A step length along the search direction, with the objective's value and slope there."""

    step: float
    value: float
    slope: float


@inlined
def _is_finite(x: float) -> bool:
    return abs(x) < math.inf  # `math.isfinite` compiles to x − x, which reordering would turn into 0.


@inlined
def cubic_minimum(p: LinePoint, q: LinePoint, low: float, high: float) -> float:
    """Return where in [low, high] the cubic through two points is lowest, or the middle if it has no minimum."""
    d1 = p.slope + q.slope - 3 * (p.value - q.value) / (p.step - q.step)
    d2 = math.copysign(math.sqrt(d1 * d1 - p.slope * q.slope), q.step - p.step)
    step = q.step - (q.step - p.step) * (q.slope + d2 - d1) / (q.slope - p.slope + 2 * d2)
    if not _is_finite(step):
        return (low + high) / 2
    # If we are extrapolating downhill and the local minimum is behind us, the cubic only falls from here on.
    if p.step < q.step < low and step < q.step:
        return high
    return min(max(step, low), high)


@inlined
def wolfe_step(
    samples: SampleState,
    booster: int,
    penalty: float,
    theta: Doubles,
    direction: Doubles,
    origin: LinePoint,
    step: float,
    gradient: Doubles,
) -> LinePoint:
    """Return a point that meets the strong Wolfe conditions or, failing that, the best point seen.

    The returned point is always the last one evaluated, so `samples` and `gradient` describe it.
    """
    best = far = origin  # Once `bracketed` is true, an acceptable step lies between these two.
    bracketed = False
    for _ in range(MAX_TRIALS):
        value, slope = evaluate(samples, booster, penalty, theta, direction, step, gradient)
        trial, previous = LinePoint(step, value, slope), best
        decreased = value <= origin.value + SUFFICIENT_DECREASE * step * origin.slope and value < best.value
        if not (decreased and _is_finite(slope)):
            far, bracketed = trial, True
        elif abs(slope) <= -CURVATURE * origin.slope:
            return trial
        else:
            if slope * (step - best.step) >= 0:
                far, bracketed = best, True
            best = trial

        if bracketed:
            low, width = min(best.step, far.step), abs(far.step - best.step)
            if -origin.slope * width < MIN_PROGRESS:
                break
            step = cubic_minimum(best, far, low + 0.1 * width, low + 0.9 * width)
        else:
            step = cubic_minimum(previous, trial, step + 0.01 * (step - previous.step), 10 * step)
    evaluate(samples, booster, penalty, theta, direction, best.step, gradient)
    return best
