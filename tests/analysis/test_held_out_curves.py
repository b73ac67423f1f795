"""What is computed from held-out predictions."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import calibration_curve

from hetbench.analysis.verdict import predictions
from hetbench.analysis.verdict.calibration import calibration
from hetbench.core.metrics import Predictions
from hetbench.experiment.store.predictions import HeldOut, HeldOutSplit, held_out


def test_curves_and_confusions_agree_with_scikit_learn(own_run):
    run = own_run({"svm": 1}, reps=4)
    splits = predictions.by_split(held_out(run, run.scenarios[0]), "svm")
    curves = predictions.mean_curves(splits, 1)
    for curve, name in (curves.roc, "auc"), (curves.precision, "average-precision"):
        assert curve.mean() == pytest.approx(run.cell("svm", run.scenarios[0], name).mean, abs=0.01)
    truth, _, predicted = (np.vstack([p[i] for p in splits])[:, 1] for i in range(3))
    assert predictions.confusions(splits).tolist() == metrics.confusion_matrix(truth, predicted).tolist()
    (cleared, alarms), (missed, found) = metrics.confusion_matrix(truth, predicted)
    assert predictions.label_confusions(splits)[1].tolist() == [found, missed, alarms, cleared]


def one_split(truth, chances):
    truth, chances = np.column_stack([~truth, truth]), np.column_stack([1 - chances, chances])
    by_method = {"m": Predictions(truth, chances, chances > 0.5, chances, 1)}
    return HeldOutSplit(np.arange(len(truth)), None, None, by_method)


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (2, 0), (1, 1)])
def test_calibration_finds_probabilities_that_are_too_sure_or_too_high(stretch, shift):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=20_000)
    truth, chances = rng.random(20_000) < expit(log_odds), expit(stretch * log_odds + shift)
    found = calibration(HeldOut(("a", "b"), {1: one_split(truth, chances)}), "m", [1])
    assert found.slope.value == pytest.approx(1 / stretch, abs=0.08)
    assert found.intercept.value == pytest.approx(-shift, abs=0.1)
    np.testing.assert_allclose(
        [found.observed, found.predicted], calibration_curve(truth, chances, n_bins=10, strategy="quantile"), atol=0.01
    )


def test_the_bins_of_a_rare_outcome_are_equally_full_and_keep_equal_risks_together():
    rng = np.random.default_rng(0)
    chances = expit(rng.normal(-4, 1, 1000))
    truth = rng.random(1000) < chances
    smooth, coarse = (
        calibration(HeldOut(("a", "b"), {1: one_split(truth, own)}), "m", [1])
        for own in (chances, np.where(np.arange(1000) < 900, 0.01, 0.3))
    )
    assert smooth.counts.tolist() == [100] * 10 and coarse.counts.tolist() == [900, 100]


def test_a_row_counts_once_however_often_it_is_tested():
    rng = np.random.default_rng(0)
    chances = rng.random(200)
    split = one_split(rng.random(200) < chances, chances)
    once, often = (HeldOut(("a", "b"), dict.fromkeys(range(n), split)) for n in (1, 10))
    first, second = (calibration(held, "m", [1]) for held in (once, often))
    assert second.counts.sum() == pytest.approx(200)
    np.testing.assert_allclose([*first.slope, *first.low], [*second.slope, *second.low])

    roc = predictions.mean_curves([split.by_method["m"]], 1).roc
    (low, high), again = (predictions.roc_band(held, "m", [1], roc) for held in (once, often))
    assert 0.05 < np.mean(high - low) < 0.3
    np.testing.assert_allclose([low, high], again, atol=1e-6)
