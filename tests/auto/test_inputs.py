"""The encoding of missing values and categories for the learners."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from hetbench.auto.classifier import AutoHetBoostClassifier
from hetbench.auto.inputs import Inputs, category_means
from hetbench.auto.rows import inner_folds

pytestmark = pytest.mark.usefixtures("few_rounds")


def test_that_a_number_is_missing_is_learnt(rng):
    X = np.column_stack([rng.integers(3, size=400), rng.normal(size=400)])  # The median is a common value here.
    y = rng.random(400) < 0.4
    X[y, 0] = np.nan
    model = AutoHetBoostClassifier(0).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.97
    assert model.feature_importances_[0] > 0.9


@pytest.mark.parametrize("others", [[], ["x"]])
def test_categories_beyond_the_hundred_commonest_are_learnt(others, rng):
    codes = rng.integers(300, size=2500)
    X, y = pd.DataFrame({"code": pd.Categorical(codes), "x": rng.normal(size=2500)}), codes % 2
    X = X[["code", *others]]
    assert AutoHetBoostClassifier(0).fit(X[:1800], y[:1800]).score(X[1800:], y[1800:]) > 0.9


def test_many_categories_of_noise_do_not_make_it_sure(rng):
    X = pd.DataFrame({"code": pd.Categorical(rng.integers(150, size=1200)), "x": rng.normal(size=1200)})
    model = AutoHetBoostClassifier(0).fit(X[:600], rng.integers(2, size=600))
    assert np.abs(model.predict_proba(X[600:]) - 0.5).mean() < 0.08


def test_a_categorys_mean_is_shrunk_and_missing_values_have_their_own():
    codes, targets = np.array([0, 0, 0, np.nan]), np.array([[1.0], [1], [1], [-3]])
    assert_allclose(category_means(codes, 2, targets, np.ones(4)), [[3 / 8], [0], [-3 / 6]])


def test_a_rows_own_target_is_not_in_its_categorys_mean(rng):
    coded, targets, weights = (np.arange(600) % 150)[:, None] * 1.0, rng.normal(size=(600, 1)), np.ones(600)
    inputs, folds = Inputs.of(coded, {0: 150}, targets, weights), inner_folds(np.zeros(600), None, 0)
    changed = targets + 100 * (np.arange(600) == 0)[:, None]
    before, after = (inputs.of_training_rows(coded, y, weights, folds) for y in (targets, changed))
    assert before[0] == after[0]
    assert np.abs(before - after).max() > 5


def test_a_column_of_two_values_is_not_standardised(rng):
    coded = np.column_stack([rng.normal(size=100), 7 * (np.arange(100) < 10)])
    inputs = Inputs.of(coded, {}, coded[:, :1], np.ones(100))
    assert_allclose(inputs.spreads(inputs.of_new_rows(coded)), [1, 0.3])
