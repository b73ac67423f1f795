import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from hetbench.baselines import COCOA, ECC, FRAkEL
from hetbench.baselines.multilabel import RidgeChain
from hetbench.fitting.classifiers import l2_logistic

X, Y = make_multilabel_classification(200, 12, n_classes=5, random_state=0)
DESIGN = np.c_[scale(X), np.ones(len(X))]


def ridge_scores(inputs, target, penalty, queries):
    return Ridge(penalty, fit_intercept=False).fit(inputs, target).predict(queries)


@pytest.mark.parametrize("n", [8, 150])
def test_a_chain_trains_on_true_labels_and_predicts_from_scores(n):
    order, queries = np.array([3, 0, 4]), DESIGN[150:]
    for i, label in enumerate(order):
        queries = np.c_[queries, ridge_scores(np.c_[DESIGN, Y[:, order[:i]]][:n], Y[:n, label], 0.01, queries)]
    np.testing.assert_allclose(
        RidgeChain.fit(DESIGN[:n], Y[:n], order).scores(DESIGN[150:]), queries[:, -3:], atol=1e-8
    )


def test_ecc_has_ten_chains_in_different_orders():
    model = ECC(random_state=0).fit(X, Y)
    assert len(model._chains) == 10
    assert len({tuple(chain.order) for chain in model._chains}) > 5


def test_frakel_scores_zero_where_its_gate_is_shut():
    rare = (DESIGN[:, :3] > 1).astype(int)
    model = FRAkEL(random_state=0).fit(X, rare)  # every set is all three labels
    gate = ridge_scores(DESIGN, rare.any(axis=1), 20, DESIGN)
    assert (gate <= 0.3).any()
    np.testing.assert_array_equal(model.decision_function(X).any(axis=1), gate > 0.3)


def test_cocoa_is_half_ridge_and_half_the_coupled_probability():
    case = np.where(Y[:, 0], 2, Y[:, 1])
    coupled = l2_logistic(0.1, max_iter=100).fit(scale(X), case).predict_proba(scale(X))[:, 2]
    expected = (ridge_scores(DESIGN, Y[:, 0], 10, DESIGN) + coupled) / 2
    np.testing.assert_allclose(COCOA().fit(X, Y[:, :2]).decision_function(X)[:, 0], expected, atol=1e-6)


@pytest.mark.parametrize("cls", [COCOA, ECC, FRAkEL])
def test_learns_and_takes_labels_that_never_vary(cls):
    X = np.random.default_rng(0).normal(size=(200, 12))
    labels = np.c_[X[:, :5] > 0, np.zeros((len(X), 4)), np.ones(len(X))]
    model = pickle.loads(pickle.dumps(clone(cls(random_state=0)).fit(X[:150], labels[:150])))
    scores = model.decision_function(X[150:])
    assert roc_auc_score(labels[150:, :5], scores[:, :5]) > 0.85
    assert not scores[:, 5:9].any()
    np.testing.assert_array_equal(model.predict(X[150:]), scores >= 0.5)
    with pytest.raises(ValueError, match="multi-label"):
        cls().fit(X, Y[:, 0])
