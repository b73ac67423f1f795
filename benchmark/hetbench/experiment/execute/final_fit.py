"""Fitting a run's final model and predicting new rows, so that a crash of the method gives a message."""

from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.progress import OnProgress, Progress
from hetbench.core.tasks.base import OutputColumns
from hetbench.core.text import duration
from hetbench.data.dataset import Dataset
from hetbench.data.designs.splits import Split
from hetbench.data.schema import Schema
from hetbench.experiment.execute.local import LocalExecutor
from hetbench.experiment.execute.tracking import LONG_TRIAL
from hetbench.experiment.model.final_model import FinalFit, final_model
from hetbench.experiment.model.regressors import Limits
from hetbench.experiment.model.trial import Outcome, Trial, failure
from hetbench.experiment.model.tuning import DecisionRule
from hetbench.experiment.plan.inputs import LoadedData
from hetbench.experiment.plan.method import CHOOSE_ANOTHER_METHOD, Method
from hetbench.experiment.plan.suite import Suite


class FinalPredictions(NamedTuple):
    """The final model's predictions, with the facts that are needed to explain them."""

    columns: OutputColumns  # of the table of predictions
    rule: DecisionRule | None  # the tuned thresholds, if there are any
    coverage: float | None  # in regression, the share of rows that the intervals should hold; NaN if there are none
    limits: Limits | None  # in regression, the values that the predictions were kept within


def final_predictions(
    method: Method, loaded: LoadedData, suite: Suite, fit: FinalFit, X: Array, progress: OnProgress
) -> FinalPredictions:
    """Return the final model's predictions for the rows `X`. Code from elsewhere runs in a worker process."""
    dataset, id = loaded.dataset, method.spec.id
    rows = Split(fit.rows, np.arange(0), "the final fit")
    trial = Trial(method.for_task(dataset.task.name), "", len(fit.rows), 0, 0, fit.seed, rows, suite.optimise)
    work = partial(_fit_and_predict, loaded.schema, suite, X)

    def tell(_: Trial, seconds: float) -> None:
        if seconds >= LONG_TRIAL:
            progress(Progress("trials", f"The final fit of {id} has run for {duration(seconds)}", 0, 1))

    if method.runs_other_code:
        executor = LocalExecutor(1, None, [trial])
        with closing(executor.results(work, iter([trial]), {trial.data_key: dataset}, tell)) as finished:
            _, result = next(finished)
    else:
        result = work(trial, dataset)
    if isinstance(result, Outcome):
        raise InputError("final-fit-failed", f"{id} failed in the final fit: {result.cause}.", CHOOSE_ANOTHER_METHOD)
    return result


def _fit_and_predict(
    schema: Schema | None, suite: Suite, X: Array, trial: Trial, dataset: Dataset
) -> FinalPredictions | Outcome:
    try:
        model = final_model(trial.method, LoadedData(dataset, schema), suite, FinalFit(trial.split.train, trial.seed))
        tuned = model[-1]
        columns = tuned.answers(model[1:-1].transform(X), dataset.task)
        return FinalPredictions(columns, tuned.rule_, tuned.coverage, tuned.limits_)
    except (Exception, SystemExit) as error:
        return failure(error.__cause__ if isinstance(error, InputError) and error.__cause__ else error)
