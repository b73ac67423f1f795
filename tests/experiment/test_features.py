from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hetbench.analysis import features
from hetbench.analysis.features import association, reliance
from hetbench.core.tasks import Binary
from hetbench.data.dataset import Dataset
from hetbench.data.designs import FixedTest
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.suite import MethodSpec


def ranked(dataset, estimator="sklearn.naive_bayes.GaussianNB"):
    method = Method(MethodSpec(id="m", estimator=estimator))
    return features.feature_table(dataset, int(0.8 * len(dataset.y)), method, None, 0, lambda _: None)


def correlated(rng, n_rows, n_features):
    """In blocks of 20."""
    return (
        rng.normal(size=(n_rows, n_features // 20)).repeat(20, axis=1) + rng.normal(size=(n_rows, n_features))
    ) / 1.4


def two_classes(X, y, **more):
    return Dataset(X, y.astype(int), Binary(("a", "b"), 1), **more)


def test_ten_real_features_are_found_among_two_thousand(monkeypatch):
    monkeypatch.setattr(reliance, "_SHORTLIST", 2)
    rng, y = np.random.default_rng(0), np.arange(130) % 2
    X = correlated(rng, 130, 2000)
    X[:, ::200] += 1.3 * y[:, None]
    table = ranked(two_classes(X, y))
    is_real = table["feature"].isin([f"X{column + 1}" for column in range(0, 2000, 200)])
    assert is_real[:15].sum() >= 8
    assert table["reliable"].sum() >= 5
    assert table["reliable"][~is_real].sum() <= 1  # chance lets one through in a table of fifty
    assert table["stability"][is_real].mean() > 0.8 > 0.01 > table["stability"][~is_real].mean()


@pytest.mark.parametrize("group_size", [1, 5])
def test_noise_hardly_ever_passes_the_test_even_where_rows_of_a_group_are_alike(group_size):
    rng, groups = np.random.default_rng(0), np.arange(60) // group_size
    noise = (two_classes(correlated(rng, 60, 100)[groups], groups % 2, groups=groups) for _ in range(30))
    least = np.array([association.permutation_test(dataset, rng).p.min() for dataset in noise])
    assert (least <= features.LEVEL).sum() <= 3
    assert 0.3 < least.mean() < 0.7


def test_features_that_only_matter_together_are_found_through_the_method():
    X = np.random.default_rng(0).normal(size=(300, 4))
    table = ranked(two_classes(X, X[:, 1] * X[:, 3] > 0), "sklearn.svm.SVC")
    assert set(table["feature"][:2]) == {"X2", "X4"}
    assert table["reliable"][:2].all() and not table["reliable"][2:].all()
    assert table["alone"].max() < 0.07 < 0.35 < table["in_model"][1]


def test_a_category_is_one_feature_and_gains_nothing_from_having_many_values():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(3, size=150), np.arange(150), np.full(150, 7), rng.normal(size=150)]).astype(
        float
    )
    y = X[:, 0] == 1
    X[::9, 3] = np.nan
    table = ranked(two_classes(X, y, categorical=(0, 1), feature_names=("site", "name", "flat", "x")))
    assert set(table["feature"][table["reliable"]]) - {"x"} == {"site"}  # noise is let through once in fifty
    assert table["alone"].tolist() == pytest.approx([1, 0, 0, 0], abs=0.1)


def test_the_share_alone_is_that_of_kruskal_and_wallis():
    rng, y = np.random.default_rng(0), np.arange(90) % 2
    dataset = two_classes((rng.normal(size=(90, 3)) + y[:, None]).round(1), y)
    expected = stats.kruskal(dataset.X[y == 0], dataset.X[y == 1]).statistic / 89
    assert association.alone(dataset, np.arange(90)) == pytest.approx(expected, rel=1e-4)


def test_the_rows_of_a_fixed_test_set_play_no_part():
    X = np.random.default_rng(0).normal(size=(60, 2))
    dataset = two_classes(X, X[:, 0] > 0, design=FixedTest(n_test=20))
    assert ranked(dataset).equals(ranked(replace(dataset, X=np.r_[X[:40], -X[40:]])))
