"""The final model: one of a run's methods, fitted on every row, or fitted just as it was for a validation."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from sklearn.pipeline import Pipeline

from hetbench.core.errors import InputError
from hetbench.core.seeds import seed_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs.splits import Rows
from hetbench.experiment.model.new_rows import RawColumns
from hetbench.experiment.model.panel import needed_columns
from hetbench.experiment.model.pipeline import fit_on_rows, new_model
from hetbench.experiment.plan.inputs import LoadedData
from hetbench.experiment.plan.method import CHOOSE_ANOTHER_METHOD, Method
from hetbench.experiment.plan.suite import Suite


class FinalFit(NamedTuple):
    """The rows that a final model is fitted on, in their order, and its seed."""

    rows: Rows
    seed: int

    @classmethod
    def on_all_rows(cls, method: Method, dataset: Dataset, suite: Suite) -> Self:
        seed = seed_of(suite.seed, method.spec.id)
        return cls(np.random.default_rng(seed).permutation(len(dataset.y)), seed)

    def training_data(self, loaded: LoadedData) -> LoadedData:
        return loaded._replace(dataset=loaded.dataset.take(np.sort(self.rows)))


def final_model(method: Method, loaded: LoadedData, suite: Suite, fit: FinalFit) -> Pipeline:
    """Tune and fit the method, and return a Pipeline that takes rows like those of the user's table."""
    dataset, id = loaded.dataset, method.spec.id
    task = dataset.task if loaded.schema is None else replace(dataset.task, names=loaded.schema.classes)
    model = new_model(method, dataset, fit.seed, suite.optimise, final=task)
    model.set_params(encoder__names=dataset.feature_names)
    try:
        with _global_seed(fit.seed):
            fit_on_rows(model, dataset, fit.rows, fit.seed)
    except Exception as error:
        raise InputError(
            "final-fit-failed", f"{id} failed in the final fit ({error}).", CHOOSE_ANOTHER_METHOD
        ) from error
    return Pipeline([("columns", RawColumns.fitted_to(fit.training_data(loaded), needed_columns(model))), *model.steps])


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """Seed the global generators as a trial does, and give the caller's states back afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
