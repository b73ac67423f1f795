import numba
import numpy as np
import pytest

from hetbench.kernels import elementary


def applied(function, x):
    @numba.njit
    def loop(x, out):
        for i in range(len(x)):
            out[i] = function(x[i])

    out = np.empty_like(x)
    loop(x, out)
    return out


SMALL = np.geomspace(1e-18, 1, 2000)


@pytest.mark.parametrize(
    ("function", "twin", "points", "rtol"),
    [
        (elementary.exp, np.exp, np.linspace(-40, 60, 100_001), 5e-6),  # the argument's own rounding, times 60
        (elementary.exp, np.exp, np.linspace(-1, 1, 10_001), 4e-7),
        (elementary.tanh, np.tanh, np.r_[np.linspace(-30, 30, 100_001), SMALL, 1e30], 1e-6),
        (elementary.log1p, np.log1p, np.r_[np.linspace(0, 1, 100_001), SMALL], 6e-7),
        (elementary.log, np.log, np.geomspace(1, 1e30, 100_001), 6e-7),
    ],
)
def test_matches_numpy_over_its_range(function, twin, points, rtol):
    x = points.astype(np.float32)
    np.testing.assert_allclose(applied(function, x), twin(x.astype(float)), rtol=rtol)


def test_exp_is_clamped_where_float32_would_overflow():
    values = applied(elementary.exp, np.array([-np.inf, -160, 160, np.inf], np.float32))
    np.testing.assert_allclose(np.log(values), [-40, -40, 60, 60], rtol=1e-6)
