"""The quick bins must leave scikit-learn's gradient boosting the very model that it is without them."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from hetbench.experiment.model import binning
from hetbench.experiment.model.tuning import fit_estimator


def rows(n, seed):
    """With ties, a constant column, and a rare value."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 12))
    X[:, :4], X[:, 4], X[:, 5] = (2 * X[:, :4]).round().clip(-3, 3) + 3, 1, X[:, 5] > 1.5
    return X, X[:, 0] + X[:, 6] * X[:, 7] + 2 * X[:, 8] + rng.normal(size=n)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("n", "settings"),
    [
        *((n, {}) for n in (15, 39, 40, 41, 90, 254, 300)),
        (60, {"min_samples_leaf": 1}),
        (60, {"min_samples_leaf": 7, "max_features": 0.5}),
        (90, {"early_stopping": True}),
        (90, {"categorical_features": [0]}),
    ],
)
def test_the_model_is_the_same(n, settings, dtype):
    (X, y), (new, _) = rows(n, 0), rows(300, 1)
    X, classes = X.astype(dtype), np.digitize(y, np.quantile(y, [0.3, 0.7]))
    for kind, target, scores in [
        (HistGradientBoostingRegressor, y, "predict"),
        (HistGradientBoostingClassifier, classes, "predict_proba"),
    ]:
        plain = kind(max_iter=5, random_state=0, **settings)
        ours = pickle.loads(pickle.dumps(fit_estimator(clone(plain), X, target, None)))
        assert ours.get_params() == plain.get_params()
        np.testing.assert_allclose(getattr(ours, scores)(new), getattr(plain.fit(X, target), scores)(new), atol=1e-9)


@pytest.mark.skipif(not binning._IS_TRIED, reason="this scikit-learn bins in its own way")
def test_cuts_that_no_leaf_allows_are_not_scanned():
    trees = fit_estimator(HistGradientBoostingRegressor(max_iter=1), *rows(50, 0), None)
    assert trees._bin_mapper.n_bins_non_missing_.max() == 12  # a side has from 20 to 30 rows
