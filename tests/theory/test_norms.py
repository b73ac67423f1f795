import numpy as np
import pytest

from hetbench.theory import ball_width, norm_bounds, worst_distortion


def test_figure_1():
    widths = [ball_width(dimension) for dimension in (5, 150, 400)]
    bounds = norm_bounds(widths, delta=0.05)
    assert widths == pytest.approx([2.128, 12.227, 19.988], abs=5e-4)
    assert bounds.elementwise == pytest.approx([9.44, 19.54, 27.30], abs=5e-3)
    assert bounds.uniform == pytest.approx(26.43, abs=5e-3)


def test_bounds_scale_with_the_sets():
    small, large = norm_bounds([1.5, 7.5]), norm_bounds([4.5, 22.5], radius=3)
    assert large.elementwise == pytest.approx(3 * small.elementwise)
    assert large.uniform == pytest.approx(3 * small.uniform)


@pytest.mark.parametrize("k", [1, 2, 6])
def test_worst_distortion_agrees_with_a_search_of_the_circle(k):
    rng = np.random.default_rng(k)
    R, basis = rng.standard_normal((k, 7)), rng.standard_normal((7, 2))
    angles = np.linspace(0, np.pi, 50_000)
    points = basis @ [np.cos(angles), np.sin(angles)]
    stretches = np.linalg.norm(R @ points, axis=0) / np.linalg.norm(points, axis=0)
    assert worst_distortion(R, basis) == pytest.approx(np.abs(stretches - np.sqrt(k)).max(), abs=1e-3)


def test_a_subspace_larger_than_k_loses_a_direction():
    R = 2 * np.eye(4, 5)
    assert worst_distortion(R, np.eye(5, 4)) == pytest.approx(0)
    assert worst_distortion(R, np.eye(5)) == pytest.approx(2)


@pytest.mark.parametrize("arguments", [{"delta": 0}, {"delta": np.nan}, {"radius": np.nan}, {"radius": 0}])
def test_bad_arguments(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        norm_bounds([1], **arguments)
