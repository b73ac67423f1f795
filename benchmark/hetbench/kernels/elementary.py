"""Fast float32 approximations of exp, log and tanh, for use in kernels.

They have no branches, so LLVM can vectorise a loop that uses them, which it cannot do with calls to the C maths
library. The polynomials' coefficients are minimax fits of the relative error.
"""

import numpy as np
from numpy import float32 as f32

from hetbench.kernels.jit import formula

ZERO, ONE = f32(0), f32(1)

# Sums of values up to e^60 still fit in float32. Products of values above e^-40 avoid the slow subnormal numbers.
MIN_EXPONENT, MAX_EXPONENT = f32(-40), f32(60)

_LN_2, _LOG2_E = f32(np.log(2)), f32(np.log2(np.e))
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_ROUNDER = f32(1.5 * 2**_MANTISSA_BITS)  # Adding this leaves the nearest integer in the low bits.
_TANH_SATURATES = f32(9)

_POWER_OF_TWO = tuple(map(f32, (0.00132764711, 0.00967554111, 0.0555071327, 0.240221197, 0.693146967, 1.00000007)))
_LOG1P_OVER_X = tuple(
    map(
        f32, (-0.00853919441, 0.0440895745, -0.107681621, 0.17745234, -0.244954597, 0.332754791, -0.499974053, 1 - 2e-7)
    )
)
_TANH_NUMERATOR = tuple(map(f32, (1.04761995e-05, 0.00286103005, 0.12841451, 1)))
_TANH_DENOMINATOR = tuple(map(f32, (2.16027769e-07, 0.000226052113, 0.0234458999, 0.461745918, 1)))


@formula
def _horner(coefficients: tuple[f32, ...], x: f32) -> f32:
    """Evaluate a polynomial at x by Horner's rule. The coefficient of the highest power comes first."""
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = value * x + coefficient
    return value


@formula
def _clamp(x: f32, low: f32, high: f32) -> f32:
    x = low if x < low else x
    return high if x > high else x


@formula
def exp(x: f32) -> f32:
    """Return e^x, with x clamped to [MIN_EXPONENT, MAX_EXPONENT]. It is computed as 2^whole · 2^fraction."""
    power = _clamp(x, MIN_EXPONENT, MAX_EXPONENT) * _LOG2_E
    rounded = power + _ROUNDER
    fraction = power - (rounded - _ROUNDER)
    whole = np.int32((f32(rounded).view(np.int32) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(f32)
    return whole * _horner(_POWER_OF_TWO, fraction)


@formula
def log1p(x: f32) -> f32:
    """Return ln(1 + x), for 0 ≤ x ≤ 1."""
    return x * _horner(_LOG1P_OVER_X, x)


@formula
def log(x: f32) -> f32:
    """Return ln x, for x ≥ 1."""
    bits = f32(x).view(np.int32)
    exponent = np.int32((bits >> _MANTISSA_BITS) - _EXPONENT_BIAS)
    mantissa = np.int32(bits - (exponent << _MANTISSA_BITS)).view(f32)
    return f32(exponent) * _LN_2 + log1p(mantissa - ONE)


@formula
def tanh(x: f32) -> f32:
    x = _clamp(x, -_TANH_SATURATES, _TANH_SATURATES)
    square = x * x
    return x * _horner(_TANH_NUMERATOR, square) / _horner(_TANH_DENOMINATOR, square)
