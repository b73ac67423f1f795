from functools import partial

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

from hetbench.core.metrics import METRICS, Predictions, mean_auc
from hetbench.core.tasks import Binary, MultiClass, MultiLabel

rng = np.random.default_rng(0)
TRUTH, SCORES = rng.random((60, 5)) < 0.3, rng.normal(size=(60, 5))


def of_labels(truth, scores):
    return MultiLabel(()).measure(Predictions(truth, scores, scores > 0))


def test_auc_matches_scikit_learn_with_ties():
    tied = SCORES.round()
    assert of_labels(TRUTH, tied)["auc"] == pytest.approx(metrics.roc_auc_score(TRUTH, tied))
    assert of_labels(TRUTH, tied)["micro-auc"] == pytest.approx(metrics.roc_auc_score(TRUTH, tied, average="micro"))


def test_a_label_with_one_class_is_left_out_and_counted():
    values = of_labels(np.c_[TRUTH, np.zeros(60, bool)], np.c_[SCORES, SCORES[:, 0]])
    assert (values["auc"], values["labels_without_auc"]) == (mean_auc(TRUTH, SCORES), 1)


@pytest.mark.parametrize("n_labels", [2, 5])
def test_ndcg_matches_scikit_learn_and_counts_an_empty_row_as_zero(n_labels):
    truth, scores = TRUTH[:, :n_labels], SCORES[:, :n_labels]
    assert not truth.any(axis=1).all()
    assert of_labels(truth, scores)["ndcg@3"] == pytest.approx(metrics.ndcg_score(truth, scores, k=3))


def made_up_numbers(rng):
    y = rng.normal(50, 3, 60).round()
    said = (y + rng.normal(1, 3, 60)).round()
    return Predictions(y[:, None], said[:, None], said[:, None]), {
        "rmse": partial(metrics.root_mean_squared_error, y, said),
        "tabarena-loss": partial(metrics.root_mean_squared_error, y, said),
        "mae": partial(metrics.mean_absolute_error, y, said),
        "r2": partial(metrics.r2_score, y, said),
        "spearman": lambda sample_weight=1: spearmanr(y.repeat(sample_weight), said.repeat(sample_weight)).statistic,
    }


def made_up(task):
    """Predictions with tied scores, and scikit-learn's version of each metric as a function of the rows' weights."""
    rng = np.random.default_rng(1)
    if task == "regression":
        return made_up_numbers(rng)
    if task == "multi-label":
        y, chances = TRUTH, rng.uniform(0.1, 0.9, TRUTH.shape).round(1)
        said = chances > 0.6
        p, of_interest = Predictions(y, chances, said, chances), {"average": "macro"}
    else:
        one_hot = np.eye(2 if task == "binary" else 3, dtype=bool)
        y, chances = (
            rng.integers(len(one_hot), size=60),
            rng.dirichlet(np.ones(len(one_hot)), 9)[rng.integers(9, size=60)],
        )
        said = chances.argmax(axis=1)
        p, of_interest = (
            Predictions(one_hot[y], chances, one_hot[said], chances, 0),
            {"labels": [0], "average": "macro"},
        )
    columns = [0] if task != "multi-label" else range(5)

    def by_label(metric, *arrays):
        return lambda **w: np.mean([metric(*(array[:, j] for array in arrays), **w) for j in columns])

    ranked = (p.truth[:, 0], chances[:, 0]) if task == "binary" else (p.truth, chances)
    return p, {
        "error": lambda **w: 100 * metrics.zero_one_loss(y, said, **w),
        "balanced-error": lambda **w: 100 - 100 * metrics.balanced_accuracy_score(y, said, **w),
        "auc": partial(metrics.roc_auc_score, *ranked),
        "micro-auc": partial(metrics.roc_auc_score, y, chances, average="micro"),
        "ndcg@3": partial(metrics.ndcg_score, y, chances - 1e-3 * np.arange(chances.shape[1]), k=3),
        "sensitivity": partial(metrics.recall_score, y, said, **of_interest),
        "specificity": by_label(metrics.recall_score, ~p.truth, ~p.predicted),
        "mcc": by_label(metrics.matthews_corrcoef, y, said)
        if y.ndim == 2
        else partial(metrics.matthews_corrcoef, y, said),
        "macro-f1": partial(metrics.f1_score, y, said, average="macro"),
        "average-precision": partial(metrics.average_precision_score, *ranked),
        "log-loss": by_label(metrics.log_loss, y, chances) if y.ndim == 2 else partial(metrics.log_loss, y, chances),
        "hamming": partial(metrics.hamming_loss, y, said),
        "tabarena-loss": (lambda **w: 1 - metrics.roc_auc_score(*ranked, **w))
        if task == "binary"
        else partial(metrics.log_loss, y, chances),
    }


@pytest.mark.parametrize(
    ("metric", "task"),
    [(m, task) for m in METRICS for task in m.tasks],
    ids=lambda value: getattr(value, "name", value),
)
def test_every_metric_matches_scikit_learn_under_any_weights(metric, task):
    predictions, theirs = made_up(task)
    weights = np.random.default_rng(2).poisson(1, (2, 60))
    assert metric.of(predictions) == pytest.approx(theirs[metric.name]())
    assert metric.weighted(predictions, weights) == pytest.approx(
        [theirs[metric.name](sample_weight=w) for w in weights]
    )


def test_always_saying_one_class_correlates_with_nothing_and_scores_give_no_log_loss():
    truth = np.eye(2, dtype=bool)[[0, 0, 0, 1]]
    values = Binary(("a", "b")).measure(Predictions(truth, SCORES[:4, :2], truth[[0] * 4], positive=1))
    assert [values[name] for name in ("mcc", "sensitivity", "specificity", "balanced-error")] == [0, 0, 1, 50]
    assert np.isnan(values["log-loss"])


def test_a_probability_of_zero_costs_what_it_does_in_tabarena():
    truth, said = np.eye(3, dtype=bool)[[0]], np.eye(3)[[1]]
    values = MultiClass(("a", "b", "c")).measure(Predictions(truth, said, said > 0, said, positive=0))
    assert values["tabarena-loss"] == pytest.approx(-np.log(1e-15))
