import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench.auto.classifier import AutoHetBoostClassifier

pytestmark = pytest.mark.usefixtures("few_rounds")


@parametrize_with_checks([AutoHetBoostClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("n", "d"), [(100, 40), (290, 12)], ids=["wide", "tall"])
def test_a_seed_fixes_the_model_and_a_row_is_scored_alone(n, d):
    X, y = make_classification(400, d, n_informative=6, n_classes=3, random_state=0)
    model, same, other = (AutoHetBoostClassifier(seed).fit(X[:n], y[:n]) for seed in (1, 1, 2))
    scores = model.decision_function(X)
    assert_array_equal(pickle.loads(pickle.dumps(same)).decision_function(X), scores)
    assert not np.allclose(other.decision_function(X), scores)
    assert_allclose(model.decision_function(X[[300]]), scores[[300]], atol=1e-5)


def test_it_finds_a_disc_among_irrelevant_features(all_rounds, rng):
    X = rng.standard_normal((900, 30))
    y = np.hypot(X[:, 0], X[:, 1]) < 1.2
    model = AutoHetBoostClassifier(0).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.9
    assert set(np.argsort(model.feature_importances_)[-2:]) == {0, 1}
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_it_is_unsure_about_tall_noise(all_rounds, rng):
    tables, y = rng.standard_normal((2, 500, 25)), np.arange(260) % 2
    probabilities = np.array([AutoHetBoostClassifier(0).fit(X[:260], y).predict_proba(X[260:]) for X in tables])
    assert np.abs(probabilities - 0.5).mean() < 0.07


def test_a_large_block_of_equal_rows_does_not_spoil_the_other_rows(rng):
    X = rng.standard_normal((2600, 4))
    y = X[:, 0] + rng.logistic(0, 0.5, 2600) > 0
    X[:200], y[:200] = -9, rng.random(200) < 0.5  # Such codes often stand for a record that was not found.
    probabilities = AutoHetBoostClassifier(0).fit(X[:800], y[:800]).predict_proba(X)[:, 1]
    assert probabilities[0] == pytest.approx(y[:200].mean(), abs=0.07)
    assert np.abs(probabilities[800:] - 1 / (1 + np.exp(-2 * X[800:, 0]))).mean() < 0.07


def test_a_tall_table_may_have_every_kind_of_column(rng):
    n = 400
    columns = {
        "signal": rng.normal(size=n),
        "huge": rng.normal(size=n) * 1e200,
        "tiny": rng.normal(size=n) * 1e-200,
        "constant": 1.0,
        "empty": np.nan,
        "ticked": np.where(rng.random(n) < 0.3, 1, np.nan),
        "sparse": np.where(rng.random(n) < 0.02, rng.random(n), 0),
        "partly missing": np.where(rng.random(n) < 0.3, np.nan, rng.random(n)),
        "name": pd.Categorical(rng.integers(200, size=n)),
    }
    X = pd.DataFrame(columns)
    y = np.column_stack([X.signal > 0, X.ticked == 1]).astype(int)
    weights, groups = rng.choice([1e-9, 1, 5], 300), rng.integers(30, size=300)
    model = AutoHetBoostClassifier(0).fit(X[:300], y[:300], groups, sample_weight=weights)
    assert np.mean(model.predict(X[300:]) == y[300:]) > 0.9
    assert np.isfinite(model.predict_proba(X.assign(signal=1e300, huge=-1e308, sparse=np.nan))).all()


def test_it_is_unsure_about_wide_noise(all_rounds, rng):
    tables, y = rng.standard_normal((3, 160, 500)), np.arange(60) % 2  # one alone may look like signal
    probabilities = np.array([AutoHetBoostClassifier(0).fit(X[:60], y).predict_proba(X[60:]) for X in tables])
    assert np.abs(probabilities - 0.5).mean() < 0.1


def test_groups_keep_it_from_trusting_near_copies(rng):
    groups = np.repeat(np.arange(40), 5)
    y, new, spreads = groups % 2, rng.standard_normal((200, 10)), []
    for _ in range(3):  # one table alone may look like signal
        X = rng.standard_normal((40, 10))[groups] + rng.normal(0, 0.01, (200, 10))
        spreads.append([AutoHetBoostClassifier(0).fit(X, y, g).decision_function(new).std() for g in (None, groups)])
    fooled, wary = np.mean(spreads, axis=0)
    assert wary < fooled / 2
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        AutoHetBoostClassifier().fit(X, y, groups[1:])


def test_labels_have_their_own_probabilities_and_a_row_may_get_none(rng):
    X = rng.standard_normal((300, 4))
    y = np.column_stack([X[:, :2] > 0, np.zeros(300)]).astype(int)
    model = AutoHetBoostClassifier(0).fit(X, y)
    assert_array_equal(model.predict([[-1, -1, 0, 0], [1, 1, 0, 0]]), [[0, 0, 0], [1, 1, 0]])


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0.0], [1.0]], [0, 1]),
        (np.eye(4), [0, 1, 2, 3]),
        (np.arange(600)[:, None] % 2, np.arange(600) % 2),
        (np.arange(20)[:, None] * 1e200, np.arange(20) // 10),
    ],
    ids=["two rows", "a row a class", "repeated rows", "huge values"],
)
def test_degenerate_data_is_learnt(X, y):
    assert_array_equal(AutoHetBoostClassifier(0).fit(X, y).predict(X), y)


def test_constant_features_give_the_class_frequencies():
    model = AutoHetBoostClassifier(0).fit(np.ones((40, 3)), np.arange(40) < 10)
    assert_allclose(model.predict_proba([[1, 5, -1e30]]), [[0.75, 0.25]], atol=0.02)
    assert not model.feature_importances_.any()


def test_it_finds_an_interaction_among_hundreds_of_features(all_rounds):
    X, y = make_classification(1300, 200, n_informative=4, n_redundant=8, n_clusters_per_class=8, random_state=0)
    assert AutoHetBoostClassifier(0).fit(X[:700], y[:700]).score(X[700:], y[700:]) > 0.72


def test_it_finds_the_edges_of_a_rule(all_rounds, rng):
    X = rng.lognormal(size=(4500, 15))
    y = (X[:, 0] > 5) | ((X[:, 1] < 0.5) & (X[:, 2] > 1))
    assert AutoHetBoostClassifier(0).fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.98


def test_long_data_is_learnt_from_landmarks_and_cells(rng):
    X = rng.standard_normal((4000, 3))
    y = np.hypot(X[:, 0], X[:, 1]) < 1.2
    model = AutoHetBoostClassifier(0).fit(X[:3000], y[:3000])
    assert model.score(X[3000:], y[3000:]) > 0.97
    learners = [learner for candidate in model._blend.candidates for learner in candidate.learners]
    assert max(len(getattr(learner, "centres", ())) for learner in learners) < 1000


@pytest.fixture
def table(rng):
    """The class follows the colour. Every kind of column has missing values."""
    colour = rng.choice(["red", "green", "blue"], 120)
    columns = {
        "size": rng.normal(size=120),
        "colour": colour,
        "site": pd.Categorical(rng.choice([10, 20, 30], 120)),
        "count": pd.array(rng.integers(9, size=120), "Int64"),
        "flag": pd.array(rng.random(120) < 0.5, "boolean"),
        "empty": np.nan,
    }
    frame = pd.DataFrame(columns)
    return frame.mask(rng.random(frame.shape) < 0.05), colour == "green"


def test_a_table_is_taken_as_it_comes(all_rounds, table):
    X, y = table
    model = AutoHetBoostClassifier(0).fit(X[:80], y[:80])
    assert model.score(X[80:], y[80:]) > 0.85
    assert list(model.feature_names_in_) == list(X)
    assert model.feature_importances_.shape == (6,)
    assert model.feature_importances_[1] > 0.5


def test_a_category_is_known_by_its_value_and_a_new_one_counts_as_missing(table):
    X, y = table
    model = AutoHetBoostClassifier(0).fit(X, y)
    recoded = X.assign(site=X.site.cat.reorder_categories([30, 10, 20]), colour=X.colour.astype("category"))
    assert_array_equal(model.predict_proba(recoded), model.predict_proba(X))
    assert_array_equal(model.predict_proba(X.assign(site=X.site.astype(float))), model.predict_proba(X))
    with pytest.warns(UserWarning, match="'colour', such as 'pink', were not seen"):
        assert_array_equal(model.predict_proba(X.assign(colour="pink")), model.predict_proba(X.assign(colour=None)))


def test_a_batch_that_is_read_as_numbers_keeps_its_categories():
    X = pd.DataFrame({"children": ["1", "2", "many", "none"] * 20})
    model = AutoHetBoostClassifier(0).fit(X, X.children == "2")
    assert model.predict(pd.DataFrame({"children": [1, 2]})).tolist() == [False, True]


def test_columns_out_of_place_are_refused_as_such(table):
    X, y = table
    model = AutoHetBoostClassifier(0).fit(X, y)
    for wrong, said in (X.iloc[:, ::-1], "same order"), (X.iloc[:, 1:], "now missing"), (X.iloc[0], "must be a table"):
        with pytest.raises(ValueError, match=said):
            model.predict(wrong)


def test_text_where_numbers_belong_is_named(table):
    X, y = table
    typed = X.assign(size=["<LOD", *np.arange(119)])
    with pytest.raises(ValueError, match="'size' had numbers in training"):
        AutoHetBoostClassifier(0).fit(X, y).predict(typed)
    with pytest.warns(UserWarning, match="'size' is mostly numbers, but '<LOD'"):
        AutoHetBoostClassifier(0).fit(typed, y)
    for day in pd.Timestamp(0), pd.Timestamp(0).date():
        with pytest.raises(TypeError, match="'day' holds times"):
            AutoHetBoostClassifier(0).fit(X.assign(day=day), y)


def test_where_most_rows_are_repeated_a_weight_is_a_repeat(rng):
    X, weights = rng.standard_normal((60, 4)), rng.integers(4, size=60)
    y = X[:, 0] + rng.standard_normal(60) > 0
    weighted = AutoHetBoostClassifier(0).fit(X, y, sample_weight=weights / 7)
    repeated = AutoHetBoostClassifier(0).fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-5)


def test_weights_shift_the_probabilities(rng):
    X, y = rng.standard_normal((200, 4)), np.arange(200) % 2
    model = AutoHetBoostClassifier(0).fit(X, y, sample_weight=1 + 3 * y)
    assert model.predict_proba(rng.standard_normal((200, 4)))[:, 1].mean() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("weights", [[1, 2], [1, -1, 1, 1], [0] * 4, [1, np.nan, 1, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match=r"[Ss]ample.weight"):
        AutoHetBoostClassifier().fit(np.eye(4), [0, 1, 0, 1], sample_weight=weights)


@pytest.mark.parametrize("is_counted", [False, True], ids=["rows", "a table of counts"])
def test_a_few_categories_give_the_frequencies_of_their_cells(all_rounds, is_counted):
    cells, probabilities = np.array([["a", "x"], ["a", "y"], ["b", "x"], ["b", "y"]]), np.array([0.2, 0.7, 0.8, 0.35])
    X, y, counts = (
        np.tile(cells, (2, 1)),
        np.repeat([1, 0], 4),
        np.round(100 * np.r_[probabilities, 1 - probabilities]).astype(int),
    )
    model = AutoHetBoostClassifier(0)
    model.fit(X, y, sample_weight=counts) if is_counted else model.fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(model.predict_proba(cells)[:, 1], probabilities, atol=0.05)


@pytest.mark.parametrize("rule", [lambda bits: bits.all(axis=1), lambda bits: bits.sum(axis=1) % 2], ids=["and", "odd"])
def test_a_rule_on_a_few_bits_is_learnt(all_rounds, rule, rng):
    X = rng.integers(2, size=(300, 4))
    assert AutoHetBoostClassifier(0).fit(X, rule(X)).score(X, rule(X)) == 1


def test_copies_of_noise_are_not_taken_for_evidence(all_rounds, rng):
    X, y = rng.normal(size=(100, 5)), rng.integers(2, size=100)
    X, y = np.r_[X, X[:5]], np.r_[y, 1 - y[:5]]
    model = AutoHetBoostClassifier(0).fit(X.repeat(3, axis=0), y.repeat(3))
    assert np.abs(model.predict_proba(rng.normal(size=(200, 5))) - 0.5).mean() < 0.2
