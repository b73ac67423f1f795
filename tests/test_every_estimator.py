"""The guarantees that all of hetbench's estimators give."""

import contextlib
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError

from hetbench import (
    AutoHetBoostClassifier,
    AutoHetBoostRegressor,
    HetBoostClassifier,
    HetBoostClassifierCV,
    HetBoostRegressor,
    HetBoostRegressorCV,
)
from hetbench.auto import greedy, learners
from hetbench.baselines import COCOA, ECC, FRAkEL, RaSEKNN, RaSELDA, RPEnsembleKNN, RPEnsembleLDA
from hetbench.baselines.linear import ElasticNetClassifier, ElasticNetRegressor, PLSClassifier, PLSRegressor, Ridge
from hetbench.baselines.logistic import StandardisedLogistic
from hetbench.baselines.panel import PanelClassifier, PanelRegressor
from hetbench.baselines.svm import RadialSVM, RadialSVR

X = np.random.default_rng(0).normal(size=(60, 6))
y = (X[:, 0] + X[:, 1] > 0).astype(int)
QUICK = {"n_estimators": 20, "random_state": 0}

ESTIMATORS = [
    *(HetBoostClassifier(projection, **QUICK) for projection in ("subspace", "gaussian", "none")),
    HetBoostClassifierCV(scoring="roc_auc", **QUICK),
    HetBoostRegressor(**QUICK),
    HetBoostRegressorCV(scoring="r2", **QUICK),
    AutoHetBoostClassifier(0),
    AutoHetBoostRegressor(0),
    *(cls(8, 5, random_state=0) for cls in (RaSELDA, RaSEKNN, RPEnsembleLDA, RPEnsembleKNN)),
    *(cls(random_state=0) for cls in (COCOA, ECC, FRAkEL)),
    RadialSVM(),
    RadialSVR(),
    StandardisedLogistic(),
    PanelClassifier(3),
    PanelRegressor(3),
    *(cls() for cls in (Ridge, ElasticNetClassifier, ElasticNetRegressor, PLSClassifier, PLSRegressor)),
]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
takes_groups = pytest.mark.parametrize(
    "estimator",
    [HetBoostClassifierCV(**QUICK), HetBoostRegressorCV(**QUICK), AutoHetBoostClassifier(0), AutoHetBoostRegressor(0)],
)


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    monkeypatch.setattr(learners, "RANDOM_ROUNDS", 8)
    monkeypatch.setattr(greedy, "ROUNDS", 4)


def target_for(estimator):
    return (X[:, :3] > 0).astype(int) if isinstance(estimator, COCOA | ECC | FRAkEL) else y


def scores(model, rows):
    if is_regressor(model):
        return model.predict(rows)
    return model.decision_function(rows) if hasattr(model, "decision_function") else model.predict_proba(rows)


@every_estimator
def test_constant_columns_change_nothing(estimator):
    real = np.array([0, 7, 8, 100, 250, 299])
    padded = np.tile(np.arange(300.0) % 3, (len(X), 1))
    padded[:, real] = X
    plain, model = (clone(estimator).fit(rows, target_for(estimator)) for rows in (X, padded))
    new = np.random.default_rng(1).normal(size=(20, 300))  # the constants need not stay constant
    assert_allclose(scores(model, new), scores(plain, new[:, real]), atol=1e-3)
    for name in "feature_importances_", "projections_":
        if hasattr(plain, name):
            assert_allclose(getattr(model, name)[..., real], getattr(plain, name))
            assert not np.delete(getattr(model, name), real, axis=-1).any()
    if hasattr(plain, "subspaces_"):
        assert_array_equal(np.concatenate(model.subspaces_), real[np.concatenate(plain.subspaces_)])


@every_estimator
def test_nothing_but_constant_columns_scores_every_row_alike(estimator):
    model = clone(estimator).fit(np.ones((60, 130)), target_for(estimator))
    assert np.ptp(scores(model, np.ones((5, 130))), axis=0).max() < 1e-9


@every_estimator
@pytest.mark.parametrize("is_refit", [False, True])
def test_a_fit_that_raises_leaves_it_unfitted(estimator, is_refit):
    model, target = clone(estimator), target_for(estimator)
    if is_refit:
        model.fit(X, target)
    spoilt = np.nan if is_regressor(model) else np.random.default_rng(0).random(target.shape)
    with pytest.raises(ValueError):
        model.fit(X[:, :4], target + spoilt)
    with pytest.raises(NotFittedError):
        model.predict(X[:, :4])
    assert_array_equal(scores(model.fit(X, target), X), scores(clone(estimator).fit(X, target), X))


def test_an_interrupted_refit_leaves_it_unfitted():
    def interrupt(*_):
        raise KeyboardInterrupt

    model = HetBoostClassifierCV(**QUICK).fit(X, y)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(scoring=interrupt).fit(10 * X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


@takes_groups
@pytest.mark.parametrize("weights", [np.linspace(0.1, 2, 60), 1.0 + np.arange(60) % 3, 1 + 4 * y])
def test_weights_in_the_place_of_groups_are_warned_of(estimator, weights):
    weights = weights / 2 if is_regressor(estimator) else weights  # it has no classes for whole numbers to follow
    # Weights that follow the classes also leave one class in a fold, which may be refused.
    with pytest.warns(UserWarning, match="look like sample weights"), contextlib.suppress(ValueError):
        clone(estimator).fit(X, y, weights)


@takes_groups
def test_groups_are_not_warned_of(estimator):
    numbers = np.arange(60) // 4
    with warnings.catch_warnings(action="error"):
        for groups in numbers, numbers.astype(float), numbers.astype(str), None:
            clone(estimator).fit(X, y, groups)
        clone(estimator).fit(X, y, groups=numbers / 10)
        if is_regressor(estimator):
            clone(estimator).fit(X, X[:, 0], numbers)


OVERLAPPING_FITS = """
import threading, numpy as np, threadpoolctl
from hetbench import AutoHetBoostClassifier

second_is_inside, first_is_done = threading.Event(), threading.Event()
data = np.eye(6), np.arange(6) % 2

def show():
    print(max([1, *(pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas")]))

class First(AutoHetBoostClassifier):
    def _weigh(self, *arguments):
        if not second.ident:
            show()
            second.start()
            second_is_inside.wait(60)
        return super()._weigh(*arguments)

class Second(AutoHetBoostClassifier):
    def _weigh(self, *arguments):
        second_is_inside.set()
        first_is_done.wait(60)
        return super()._weigh(*arguments)

show()
second = threading.Thread(target=Second().fit, args=data)
First().fit(*data)
first_is_done.set()
second.join()
show()
"""


@pytest.mark.slow
def test_overlapping_fits_give_blas_its_threads_back():
    """The second fit starts inside the first, and ends after it. BLAS reads its count when a process starts."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    output = subprocess.run([sys.executable, "-c", OVERLAPPING_FITS], env=environment, capture_output=True, text=True)
    if output.stdout.startswith("1"):
        pytest.skip("this BLAS has one thread, or none that can be counted")
    assert output.stdout.split() == ["2", "1", "2"], output.stderr
