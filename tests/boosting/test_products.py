import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hetbench.boosting.compiled.products import add_combinations, inner_products
from hetbench.kernels.layout import padded


@given(st.integers(1, 14), st.integers(1, 11), st.sampled_from([1, 15, 16, 200, 2100]), st.integers(0, 99))
def test_products_match_numpy_and_leave_other_rows_alone(n_outputs, k, n, seed):
    rng = np.random.default_rng(seed)
    X, Z = padded(rng.normal(size=(13, n))), padded(rng.normal(size=(15, n)))
    W = rng.normal(size=(15, k + 2)).astype(np.float32)
    outputs, features = rng.permutation(15)[:n_outputs].astype(np.int32), rng.permutation(13)[:k].astype(np.int32)

    expected = Z.astype(float)
    expected[outputs] += W[outputs, :k] @ X[features].astype(float)
    add_combinations(W, outputs, X, features, Z)
    np.testing.assert_allclose(Z, expected, atol=1e-5)

    expected = W.astype(float)
    expected[outputs, :k] = Z[outputs] @ X[features].T.astype(float)
    inner_products(Z, outputs, X, features, W)
    np.testing.assert_allclose(W, expected, rtol=1e-4, atol=1e-3)
