"""A trial: one method fitted and scored on one split. It is a pure function of its description and its data set."""

import platform
import random
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from joblib import parallel_config

from hetbench.core import memory
from hetbench.core.text import one_line, without_folders
from hetbench.data.dataset import Dataset
from hetbench.data.designs.splits import Split, checksum
from hetbench.experiment.command.program import CommandError
from hetbench.experiment.model.outputs import SCORE_KINDS, Output
from hetbench.experiment.model.pipeline import fit_on_rows, new_model
from hetbench.experiment.model.rare_class import balanced_threshold, needs_balanced_threshold
from hetbench.experiment.plan.method import Method

Status = Literal["ok", "failed", "n/a"]
CellName = tuple[str, str, int]  # method, data set, training size

_LEAST_MB = 0.1  # The system counts memory no more finely than this.


@dataclass(frozen=True, eq=False)
class Trial:
    method: Method
    dataset: str
    n_train: int
    rep: int
    permutation: int  # which permutation of the targets it uses, from 1; 0 for the real targets
    seed: int
    split: Split
    optimise: str | None
    key: str = ""  # names its entry in the cache

    @property
    def cell(self) -> CellName:
        return self.method.spec.id, self.dataset, self.n_train

    @property
    def data_key(self) -> tuple[str, int]:
        return self.dataset, self.permutation

    def __str__(self) -> str:
        permuted = ", permuted targets" if self.permutation else ""
        return f"{self.method.spec.id} on {self.dataset} (n = {self.n_train}, {self.split.name}{permuted})"


@dataclass(frozen=True)
class Outcome:
    """The result of a trial."""

    status: Status
    values: dict[str, float] = field(default_factory=dict)  # the metrics, the costs and η
    chosen: dict[str, Any] = field(default_factory=dict)  # the settings that tuning chose
    cause: str = ""  # why the trial failed
    warning: str = ""
    processor: str = ""  # the name of the processor that ran the trial
    checksum: str = ""  # of its output, which is not always kept
    output: Output | None = None  # on the test rows


@cache
def processor() -> str:
    """Return the name of this machine's processor."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    name = facts.get("model name") or platform.processor()
    if "cpu family" in facts and not any(map(str.isdigit, name)):  # a virtual machine gives all generations one name
        name += f", family {facts['cpu family']} model {facts.get('model')}"
    return f"{name} ({platform.machine()})".strip()


def _brief(message: object) -> str:
    return without_folders(one_line(str(message))).strip()[:500]


def run_trial(trial: Trial, dataset: Dataset) -> Outcome:
    try:
        return _run(trial, dataset)
    except (Exception, SystemExit) as error:
        return failure(error)


def failure(error: BaseException) -> Outcome:
    """Return the outcome of a fit that raised this error, with the place where it was raised."""
    if isinstance(error, CommandError):  # its cause lies in the program, so hetbench's own line would mislead
        return Outcome("failed", cause=_brief(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__}: {_brief(error)} ({Path(place.filename).name}, line {place.lineno})"
    return Outcome("failed", cause=cause)


def _run(trial: Trial, dataset: Dataset) -> Outcome:
    train, test, _ = trial.split
    trial.method.factory()  # importing is not part of the fit's time
    # Some methods draw from the global generators.
    random.seed(trial.seed)
    np.random.seed(trial.seed)  # noqa: NPY002

    # The cores are shared out among trials, so an estimator's own `n_jobs` would only fight for them.
    with warnings.catch_warnings(record=True) as caught, parallel_config(backend="sequential"):
        final = dataset.task if dataset.design.validates(trial.rep) else None
        model = new_model(trial.method, dataset, trial.seed, trial.optimise, final)
        with memory.measured() as peak:
            model = fit_on_rows(model, dataset, train, trial.seed)
            encoded, encoding_seconds = _timed(model[:-1].transform, dataset.X[test])
            output, output_seconds = _timed(model[-1].output, encoded)
        tuned, warning = model[-1], _brief(caught[0].message) if caught else ""
        chosen = tuned.chosen_
        if not (trial.permutation or dataset.is_built_in) and needs_balanced_threshold(dataset):
            chosen = chosen | balanced_threshold(model, dataset, train)

    values = dataset.task.measure(output.beside(dataset.targets[test], dataset.task.positive))
    if trial.method.spec.command:  # One run of a program both fits and predicts, when its output is asked for.
        values["seconds"] = round(tuned.fit_seconds_ + output_seconds, 4)
    else:
        values["seconds"] = round(tuned.fit_seconds_, 4)
        values["predict_seconds"] = round(encoding_seconds + output_seconds / (1 if final else _n_calls(output)), 5)
    values["peak_mb"] = round(max(peak.mb, _LEAST_MB), 1)
    if isinstance(eta := getattr(tuned.estimator_, "eta_", None), float):
        values["eta"] = eta
    if isinstance(size := getattr(tuned.estimator_, "size_", None), int):
        chosen = chosen | {"k": size}
    return Outcome(
        "ok", values, chosen, warning=warning, processor=processor(), checksum=_checksum(output), output=output
    )


def _timed(function: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    started = time.perf_counter()
    return function(argument), time.perf_counter() - started


def _n_calls(output: Output) -> int:
    """Return how many of the estimator's methods were called. Offering more of them must not make it look slower."""
    return 1 + (output.score_kind == SCORE_KINDS["decision_function"]) + (output.probabilities is not None)


def _checksum(output: Output) -> str:
    """Return a checksum of the output in single precision, so that the last bits of a sum do not count."""
    # The centred scores keep the digits that a large offset of a numeric target would push out.
    arrays = output.scores, output.scores - output.scores.mean(), output.predicted, output.probabilities
    with np.errstate(over="ignore"):
        return checksum(*(array.astype(np.float32) for array in arrays if array is not None))
