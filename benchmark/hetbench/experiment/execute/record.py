"""Building the record of a run: its command, its data and its trials. Nothing in it names a user's folders."""

import json
import math
import platform
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from hetbench.core.messages import Option, flag_words
from hetbench.core.metrics import COSTS, metric_names
from hetbench.core.seeds import digest
from hetbench.core.text import count, shareable_path, without_folders
from hetbench.data.dataset import Dataset
from hetbench.data.decisions import Decision
from hetbench.data.preparing import suggested_preparation
from hetbench.experiment.execute.expansion import permuted
from hetbench.experiment.execute.fingerprint import versions, versions_behind
from hetbench.experiment.execute.pooling import pooled_scores
from hetbench.experiment.model.signal import signal_p
from hetbench.experiment.model.trial import Outcome, Trial, processor
from hetbench.experiment.plan.options import Trait
from hetbench.experiment.plan.planning import Plan
from hetbench.experiment.plan.request import Inputs, Request
from hetbench.experiment.store.predictions import predictions_text
from hetbench.experiment.store.run import Batch, DataInfo, Description, Row, Run


class _Omitted:
    """A placeholder for a table or an estimator in a stored call of `hetbench.run`."""

    def __repr__(self) -> str:
        return "..."


def describe(request: Request, plan: Plan, trials: Sequence[Trial]) -> Description:
    """Return the description of a run as far as it is known before any trial has run."""
    methods = tuple(
        method.model_copy(update={key: _shareable(getattr(method, key)) for key in ("params", "grid", "command")})
        for method in plan.suite.methods
    )
    own_code = {name: code for method in plan.methods.values() for name, code in method.own_code.items()}
    return Description(
        command=without_folders(command(request)),
        suite=plan.suite.model_copy(update={"methods": methods}),
        data={
            name: data_info(loaded.dataset, plan.splits[name], loaded.warnings, loaded.decisions)
            for name, loaded in plan.data.items()
        },
        metrics=tuple(metric_names()),
        code=digest([trial.key for trial in trials])[:16],
        versions=versions() | versions_behind(plan.methods.values()) | own_code | {"python": platform.python_version()},
        processor=processor(),
    )


def finished_run(
    description: Description, plan: Plan, outcomes: Mapping[Trial, Outcome], deterministic: dict[str, bool]
) -> Run:
    """Return the run that these outcomes make, with the permutation test and the held-out predictions."""
    real = {trial: outcome for trial, outcome in outcomes.items() if not trial.permutation}
    best_scores = _best_permuted_scores(plan, outcomes)
    data, predictions = {}, {}
    for name, info in description.data.items():
        p = signal_p(plan.data[name].dataset) if name in plan.files and not info.is_validation else None
        # A user's data has a verdict of its own, so there the dummy's scores only stand in for failed trials.
        own = _trials_on((name, 0), outcomes)
        to_guess = [trial for trial, outcome in own.items() if outcome.status == "failed" or name not in plan.files]
        found: dict[str, Any] = {"shuffled_aucs": best_scores.get(name, {}), "signal_p": p}
        if info.pools_rounds:
            found["pooled_scores"] = pooled_scores(plan.data[name].dataset, own)
        found["dummy_scores"] = _dummy_scores(plan.data[name].dataset, to_guess)
        data[name] = info.model_copy(update=found)
        outputs = {trial: outcome.output for trial, outcome in real.items() if trial.dataset == name and outcome.output}
        if outputs:
            predictions[name] = predictions_text(plan.data[name].dataset, outputs)
    rows = [_as_row(trial, outcome, plan.data[trial.dataset].dataset) for trial, outcome in real.items()]
    changes = {"data": data, "deterministic": deterministic, "code": _with_own_results(description.code, plan, rows)}
    return Run(description.model_copy(update=changes | _processors(real)), rows, predictions)


def _trials_on(data_key: tuple[str, int], outcomes: Mapping[Trial, Outcome]) -> dict[Trial, Outcome]:
    return {trial: outcome for trial, outcome in outcomes.items() if trial.data_key == data_key}


def _with_own_results(code: str, plan: Plan, rows: Sequence[Row]) -> str:
    """Add the scores of the user's own estimators to the checksum of a run's code.

    Only the scores can show that such an estimator has changed, and its new run must then not replace the earlier one.
    """
    own = [row for row in rows if not plan.methods[row.method].spec.is_built_in]
    return digest(code, [row.values | dict.fromkeys(COSTS, 0) for row in own])[:16] if own else code


def _dummy_scores(dataset: Dataset, trials: Sequence[Trial]) -> dict[int, dict[int, dict[str, float]]]:
    """Score a model that ignores the features on the splits of these trials, by training size and split."""
    scores: dict[int, dict[int, dict[str, float]]] = {}
    for trial in {(trial.n_train, trial.rep): trial for trial in trials}.values():
        task, targets = dataset.task, dataset.targets
        guess = task.guessed(targets[trial.split.test], targets[trial.split.train].mean(axis=0))
        values = {metric.name: metric.of(guess) for metric in task.metrics}
        defined = {name: value for name, value in values.items() if not math.isnan(value)}
        scores.setdefault(trial.n_train, {})[trial.rep] = defined
    return scores


def command(request: Request) -> str:
    """Return a command, or a Python call, that repeats the run. It has only the options that affect the results."""
    unneeded = Trait.CHANGES_NO_RESULT.fields_of(Request)
    options = {key: value for key, value in request.given().items() if key not in unneeded}
    options |= {key: _shareable_input(value) for key, value in request.given(Inputs).items()}
    has_objects = not all(isinstance(method, str) for method in request.methods)
    if not (has_objects or request.in_memory()):
        words = [word for key, value in options.items() for word in flag_words(_as_option(key, value))]
        return shlex.join(["hetbench", "run", *words])
    if request.methods:
        options["methods"] = [method if isinstance(method, str) else _Omitted() for method in request.methods]
    arguments = ", ".join(f"{key}={value!r}" for key, value in options.items())
    return f"hetbench.run({arguments})"


def _shareable_input(given: Any) -> Any:
    if isinstance(given, list):
        return list(map(_shareable_input, given))
    return shareable_path(given) if isinstance(given, str) else _Omitted()


def _as_option(key: str, value: Any) -> Option:
    """Return the option with its value as it would be typed on the command line."""
    if isinstance(value, dict):
        return Option(key, tuple(f"{name}={json.dumps(setting)}" for name, setting in value.items()))
    if key in ("methods", "datasets", "train_sizes"):  # these read better as one list than as a repeated option
        return Option(key, ",".join(map(str, value)))
    return Option(key, tuple(value) if isinstance(value, list) else value)


def data_info(
    dataset: Dataset, splits: Sequence[int], warnings: Sequence[str] = (), decisions: tuple[Decision, ...] = ()
) -> DataInfo:
    profile = dataset.task.profile(dataset.y)
    return DataInfo(
        checksum=dataset.checksum,
        task=dataset.task.name,
        rows=len(dataset.X),
        features=dataset.X.shape[1],
        outputs=len(dataset.task.names),
        groups=0 if dataset.groups is None else len(set(dataset.groups.tolist())),
        fixed_test_rows=len(dataset.y) - dataset.n_pool,
        is_validation=dataset.design.is_validation,
        pools_rounds=dataset.design.has_tiny_splits(len(dataset.y)),
        target_names=dataset.task.names,
        target_sizes=dict(zip(dataset.task.names, profile.sizes, strict=True)),
        target_mean=profile.mean,
        target_sd=profile.sd,
        positive=dataset.task.positive_name,
        batches=tuple(_batch(dataset, code) for code in range(len(dataset.batch_names))),
        covariates=tuple(dataset.feature_names[column] for column in dataset.covariates),
        first_split=splits[0],
        n_splits=len(splits),
        warnings=tuple(map(without_folders, warnings)),
        safeguards=decisions,
        suggested_preparation=suggested_preparation(dataset),
    )


def _batch(dataset: Dataset, code: int) -> Batch:
    rows, sizes, mean, sd = dataset.task.profile(dataset.y[dataset.batches == code])
    return Batch(name=dataset.batch_names[code], rows=rows, target_sizes=tuple(sizes), target_mean=mean, target_sd=sd)


def _shareable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shareable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_shareable, value))
    return without_folders(value) if isinstance(value, str) else value


def _as_row(trial: Trial, outcome: Outcome, dataset: Dataset) -> Row:
    values = {name: value for name, value in outcome.values.items() if not math.isnan(value)}
    names = trial.method.spec.id, trial.dataset, trial.n_train, trial.rep
    chosen = json.dumps(outcome.chosen, sort_keys=True) if outcome.chosen else ""
    details = trial.split.checksum, chosen, outcome.cause, dataset.design.held_out(trial.rep)
    return Row(*names, trial.seed, outcome.status, values, *details)


def _processors(outcomes: Mapping[Trial, Outcome]) -> dict[str, Any]:
    """Describe the processors that computed the trials, which for cached trials need not be this machine's."""
    used = Counter(outcome.processor for outcome in outcomes.values() if outcome.processor)
    if len(used) > 1:
        names = "; ".join(f"{name}, {count(n, 'trial')}" for name, n in used.most_common())
        return {"processor": names, "mixes_processors": True}
    return {"processor": next(iter(used), processor())}


def _best_permuted_scores(plan: Plan, outcomes: Mapping[Trial, Outcome]) -> dict[str, dict[int, list[float]]]:
    """Return the best mean signal metric of any method on each permutation, by data set and training size.

    A method that failed on some splits is averaged over the others, which can only make the test more cautious.
    """
    best: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, permutation in sorted({trial.data_key for trial in outcomes if trial.permutation}):
        dataset = permuted(plan, name, permutation)
        for n_train, by_method in _signal_scores(dataset, _trials_on((name, permutation), outcomes)).items():
            best[name][n_train].append(max(map(fmean, by_method.values())))
    return {name: dict(by_size) for name, by_size in best.items()}


def _signal_scores(dataset: Dataset, outcomes: Mapping[Trial, Outcome]) -> dict[int, dict[str, list[float]]]:
    """Return the signal metric on each split or pooled round where it is defined, by training size and method."""
    parts = [(trial.n_train, trial.method.spec.id, outcome.values) for trial, outcome in outcomes.items()]
    if dataset.design.has_tiny_splits(len(dataset.y)):
        parts = [
            (n_train, id, values)
            for id, by_size in pooled_scores(dataset, outcomes).items()
            for n_train, rounds in by_size.items()
            for values in rounds.values()
        ]
    scores: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for n_train, id, values in parts:
        if not math.isnan(score := values.get(dataset.task.signal_metric, math.nan)):
            scores[n_train][id].append(score)
    return scores
