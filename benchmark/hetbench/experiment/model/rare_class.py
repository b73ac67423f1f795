"""A second decision threshold for a rare class, which a method's own threshold would seldom predict.

A trial records it, so that the verdict can say what it achieves. It changes none of the trial's predictions or scores.
"""

from dataclasses import replace
from typing import cast

from scipy.special import logit
from sklearn.pipeline import Pipeline

from hetbench.core.arrays import Array
from hetbench.core.tasks import Classification
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.outputs import SCORE_KINDS, score_source
from hetbench.experiment.model.pipeline import CALIBRATES_ITSELF, FinalClassifier
from hetbench.experiment.model.tuned import default_sklearn_config
from hetbench.experiment.model.tuning import best_rule, is_eta_search
from hetbench.fitting.folds import N_FOLDS

BALANCED_THRESHOLD = "balanced_threshold"  # its key among a trial's chosen settings

_FEW_FOLDS = 2


def needs_balanced_threshold(dataset: Dataset) -> bool:
    """Return whether this is a user's data with two classes, one of which is rare."""
    task = dataset.task
    return dataset.is_adapted and task.n_scores == 1 and task.has_rare_class(dataset.y[: dataset.n_pool])


def balanced_threshold(model: Pipeline, dataset: Dataset, train: Array) -> dict[str, float]:
    """Return the threshold on the positive class's score that has the best balanced error within the training rows.

    `model` has been fitted on those rows. The result is empty if the method gives no scores, or no fold can be fitted.
    """
    tuned, y = model[-1], dataset.y[train]
    task, is_final = cast(Classification, tuned.task_), isinstance(tuned, FinalClassifier)
    source = "predict_proba" if is_final else score_source(tuned.estimator_, task)  # as in the model's output
    if source == "predict" or tuned.method.spec.is_dummy or tuned.rule_ is not None:
        return {}
    point, spec = dict(tuned.chosen_), tuned.method.spec
    if spec.estimator == CALIBRATES_ITSELF or (is_final and tuned.calibration_ is not None):
        # These probabilities or log odds are calibrated on inner folds, so the best threshold is the class's share.
        share = (y == task.positive).mean()
        return {BALANCED_THRESHOLD: float(share if source == "predict_proba" else logit(share))}
    if spec.command:  # each fold would start the program again
        return {}
    if spec.is_built_in and is_eta_search(tuned.estimator_):
        point |= {"etas": [tuned.estimator_.eta_], "cv_rounds": 1}  # with one η, its own folds decide nothing
    with default_sklearn_config():
        X = tuned.features(model[:-1].transform(dataset.X[train]))
        folds = tuned.inner_folds(X, y, dataset.design.inner_groups(dataset, train))
        # Five more fits add little to a method that has searched for its settings, and would be most of another's time.
        rows, scores = replace(folds, n_folds=N_FOLDS if point else _FEW_FOLDS).held_out_scores(point, source)
    if not len(rows) or not task.can_be_fitted(y[rows]):
        return {}
    held_out = task.guessed(task.matrix(y[rows]), scores)
    _, rule = best_rule(task, held_out, SCORE_KINDS[source], task.metric("balanced-error"))
    return {} if rule is None else {BALANCED_THRESHOLD: cast(float, rule.on_scores)}
