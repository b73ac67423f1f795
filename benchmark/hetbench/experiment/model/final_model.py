"""The final model: one of a run's methods, fitted on every row."""

from dataclasses import replace

import numpy as np
from sklearn.pipeline import Pipeline

from hetbench.core.errors import InputError
from hetbench.core.seeds import seed_of
from hetbench.experiment.model.new_rows import RawColumns
from hetbench.experiment.model.pipeline import fit_on_rows, new_model
from hetbench.experiment.plan.inputs import LoadedData
from hetbench.experiment.plan.method import CHOOSE_ANOTHER_METHOD, Method
from hetbench.experiment.plan.suite import Suite


def final_model(method: Method, loaded: LoadedData, suite: Suite) -> Pipeline:
    """Tune and fit the method on every row, and return a Pipeline that takes rows like those of the user's table."""
    dataset, id = loaded.dataset, method.spec.id
    seed = seed_of(suite.seed, id)
    task = dataset.task if loaded.schema is None else replace(dataset.task, names=loaded.schema.classes)
    model = new_model(method, dataset, seed, suite.optimise, final=task)
    model.set_params(encoder__names=dataset.feature_names)
    try:
        fit_on_rows(model, dataset, np.random.default_rng(seed).permutation(len(dataset.y)), seed)
    except Exception as error:
        raise InputError(
            "final-fit-failed", f"{id} failed on all the rows ({error}).", CHOOSE_ANOTHER_METHOD
        ) from error
    return Pipeline([("columns", RawColumns.fitted_to(loaded)), *model.steps])
