import numpy as np
import pytest
from sklearn import metrics

from hetbench._metrics import mean_auc, micro_auc, ndcg_at_3
from hetbench.experiment.metrics import measure

rng = np.random.default_rng(0)
TRUTH, SCORES = rng.random((60, 5)) < 0.3, rng.normal(size=(60, 5))


def test_auc_matches_scikit_learn_with_ties():
    tied = SCORES.round()
    assert mean_auc(TRUTH, tied) == pytest.approx(metrics.roc_auc_score(TRUTH, tied))
    assert micro_auc(TRUTH, tied) == pytest.approx(metrics.roc_auc_score(TRUTH, tied, average="micro"))


def test_a_label_with_one_class_is_left_out_and_counted():
    values = measure(np.c_[TRUTH, np.zeros(60, bool)], np.c_[SCORES, SCORES[:, 0]], None)
    assert (values["auc"], values["labels_without_auc"]) == (mean_auc(TRUTH, SCORES), 1)


@pytest.mark.parametrize("n_labels", [2, 5])
def test_ndcg_matches_scikit_learn_and_counts_an_empty_row_as_zero(n_labels):
    truth, scores = TRUTH[:, :n_labels], SCORES[:, :n_labels]
    assert not truth.any(axis=1).all()
    assert ndcg_at_3(truth, scores) == pytest.approx(metrics.ndcg_score(truth, scores, k=3))


def test_errors_are_percentages():
    y, predicted = rng.choice(3, 60, p=[0.6, 0.3, 0.1]), rng.integers(0, 3, 60)
    values = measure(np.eye(3, dtype=bool)[y], SCORES[:, :3], predicted)
    assert values["error"] == pytest.approx(100 - 100 * metrics.accuracy_score(y, predicted))
    assert values["balanced-error"] == pytest.approx(100 - 100 * metrics.balanced_accuracy_score(y, predicted))
