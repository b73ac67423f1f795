import math

import numpy as np
import pytest
from scipy import integrate, stats

from hetbench.theory import ball_width, elementwise_width, gaussian_width, rademacher_width

SQUARE = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])


def agrees(estimate, exact):
    return abs(estimate.mean - exact) <= 4 * estimate.standard_error < 0.1


@pytest.mark.parametrize("dimension", [1, 2, 3, 50])
def test_ball_width_is_the_mean_of_chi(dimension):
    assert ball_width(dimension) == pytest.approx(stats.chi(dimension).mean())


def test_ball_width_keeps_its_precision_in_high_dimensions():
    assert ball_width(10**12) == pytest.approx(math.sqrt(10**12 - 0.5), rel=1e-12)


def test_widths_of_a_square():
    assert agrees(gaussian_width(SQUARE, draws=5000, random_state=0), 2 * math.sqrt(2 / math.pi))
    assert rademacher_width(SQUARE, random_state=0) == (2, 0)


def test_widths_of_basis_vectors():
    assert agrees(gaussian_width(np.eye(3), random_state=0), 1.5 / math.sqrt(math.pi))
    assert agrees(rademacher_width(np.eye(3), random_state=0), 1 - 2 / 2**3)


def test_width_of_a_cross_polytope_drawn_in_several_blocks():
    exact = integrate.quad(lambda t: 1 - math.erf(t / math.sqrt(2)) ** 300, 0, 10)[0]
    assert agrees(gaussian_width(np.vstack([np.eye(300), -np.eye(300)]), random_state=0), exact)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize(
    ("point", "expected"), [([0.5, 0], 1), ([1, 1], 5), ([0, 0.25], 2), ([1, -0.5], 3), ([0, 1.01], math.inf)]
)
def test_elementwise_width_pays_for_the_square_only_as_far_as_it_must(point, expected, unit):
    segment = np.array([[-1, 0], [1, 0]])
    assert elementwise_width(np.multiply(point, unit), [segment * unit, SQUARE * unit], [1, 5]) == pytest.approx(
        expected
    )


def test_a_point_that_is_a_set_of_its_own_has_no_width():
    assert elementwise_width([0.3, 0.3], [SQUARE, [[0.3, 0.3]]], [5, 0]) == pytest.approx(0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ball_width(0), "dimension"),
        (lambda: ball_width(2.5), "dimension"),
        (lambda: gaussian_width([[np.nan]]), "finite"),
        (lambda: rademacher_width(SQUARE, draws=1), "draws"),
        (lambda: elementwise_width([0, 0], [SQUARE], [1, 2]), "one width"),
        (lambda: elementwise_width([0], [SQUARE], [1]), "columns"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
