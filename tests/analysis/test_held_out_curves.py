"""What is computed from held-out predictions."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from hetbench.analysis import predictions
from hetbench.experiment.store.predictions import held_out


def test_curves_confusions_and_calibration_agree_with_scikit_learn(own_run):
    run = own_run({"svm": 1}, reps=4)
    splits = predictions.by_split(held_out(run, run.scenarios[0]), "svm")
    curves = predictions.mean_curves(splits, 1)
    for curve, name in (curves.roc, "auc"), (curves.precision, "average-precision"):
        assert curve.mean() == pytest.approx(run.cell("svm", run.scenarios[0], name).mean, abs=0.01)
    truth, _, predicted, chances = (np.vstack([p[i] for p in splits])[:, 1] for i in range(4))
    assert predictions.confusions(splits).tolist() == metrics.confusion_matrix(truth, predicted).tolist()
    (cleared, alarms), (missed, found) = metrics.confusion_matrix(truth, predicted)
    assert predictions.label_confusions(splits)[1].tolist() == [found, missed, alarms, cleared]
    calibration = predictions.calibration(splits, [1])
    np.testing.assert_allclose(
        [calibration.observed, calibration.predicted], calibration_curve(truth, chances, n_bins=5)
    )
