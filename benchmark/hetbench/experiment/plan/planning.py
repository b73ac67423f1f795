"""Turning a request into a plan, by reading its data, building its methods and filling in every default."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hetbench.core.errors import InputError, naming
from hetbench.core.messages import Text
from hetbench.core.metrics import check_metric, metric_named
from hetbench.core.progress import OnProgress, Progress
from hetbench.core.text import shareable_path
from hetbench.data import builtin
from hetbench.data.decisions import after
from hetbench.data.designs import DEFAULT_TRAIN_FRACTION, check_repetitions
from hetbench.experiment.plan.costs import Size
from hetbench.experiment.plan.inputs import LoadedData, files_of, load_built_in, load_own, with_decisions, with_design
from hetbench.experiment.plan.lineup import (
    affordable,
    asked_for,
    default_methods,
    lineup,
    with_covariates_alone,
    with_panels,
)
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.request import Request
from hetbench.experiment.plan.suite import DataSpec, Suite


@dataclass(frozen=True)
class Plan:
    """Everything that is needed to make the trials of a run."""

    suite: Suite  # with every default filled in, and with no path that must not be shared
    folder: Path  # where the suite file is
    files: dict[str, dict[str, Path]]  # the paths of the user's own data sets, by name: see `files_of`
    data: dict[str, LoadedData]
    methods: dict[str, Method]
    splits: dict[str, Sequence[int]]  # the numbers of the splits, by data set
    reuse: bool  # whether the cache is trusted with the trials of the user's own estimators

    def applies(self, method: str, dataset: str) -> bool:
        """Return whether the method can be run on the data set."""
        spec, data = self.methods[method].spec, self.data[dataset].dataset
        return data.task.name in spec.tasks and (bool(data.covariates) or not spec.covariates_only)


def make_plan(request: Request, progress: OnProgress) -> Plan:
    suite, folder = request.as_suite()
    # Where the data does not decide the methods, a misspelt one is caught before any download.
    asked = asked_for(suite.methods, request, folder) if suite.methods or request.methods else None
    files = {spec.name: files_of(spec, folder) for spec in suite.datasets if spec.file}
    for spec in suite.datasets:
        if not spec.file:
            builtin.check_name(spec.name)
    data = {
        spec.name: load_own(spec, files[spec.name] | request.in_memory(), progress, not spec.no_safeguards)
        if spec.file
        else load_built_in(spec, request.mirror, progress)
        for spec in suite.datasets
    }
    entries = tuple(with_decisions(spec, data[spec.name]) for spec in suite.datasets)
    suite = suite.model_copy(update={"datasets": entries})
    reps = suite.reps if "reps" in suite.model_fields_set else None
    data = {spec.name: with_design(data[spec.name], spec, reps) for spec in suite.datasets}
    designs = {name: loaded.dataset.design for name, loaded in data.items()}
    check_repetitions(designs.values(), suite.first_rep, reps)
    splits = {name: design.splits(suite.first_rep, reps or design.default_reps) for name, design in designs.items()}
    suite = suite.model_copy(update={"reps": reps or max(design.default_reps for design in designs.values())})
    return with_methods(Plan(suite, folder, files, data, {}, splits, suite.reuse), asked, request, progress)


def with_methods(
    plan: Plan, asked: Sequence[Method] | None, request: Request, progress: OnProgress, adds_covariates: bool = True
) -> Plan:
    """Complete a plan that has its data and its splits with the methods that were asked for, or else the defaults."""
    suite, folder, data = plan.suite, plan.folder, plan.data
    tasks = [loaded.dataset.task for loaded in data.values()]
    task_names = list(dict.fromkeys(task.name for task in tasks))
    check_metric(request.metric, task_names)
    check_metric(suite.metric, task_names)
    if suite.optimise:
        for name in task_names:
            metric_named(suite.optimise, name)
    specs = tuple(_resolved(spec, data[spec.name], suite.first_rep) for spec in suite.datasets)
    methods = with_panels(asked or asked_for(default_methods(tasks), request, folder), suite.panel, task_names)
    methods = lineup(methods, suite.sweep, request, task_names)
    if asked is None:
        sizes = [Size.of(data[spec.name].dataset, max(spec.train_sizes)) for spec in specs]
        largest, task = max(zip(sizes, tasks, strict=True), key=lambda pair: math.prod(pair[0]))
        methods, left_out = affordable(methods, largest, task.name, request)
        if left_out:
            progress(Progress("note", str(left_out)))
            suite = suite.model_copy(update={"note": f"{suite.note} {Text(left_out.cause)}".strip()})
    if not any(name in method.spec.tasks for method in methods for name in task_names):
        kinds = " or ".join(task_names)
        raise InputError(
            "unsuitable-method",
            f"None of these methods applies to {kinds} data.",
            "`hetbench list methods` shows which do.",
        )
    if adds_covariates and any(loaded.dataset.covariates for loaded in data.values()):
        methods = with_covariates_alone(methods, task_names)
    applied = {"panel": (), "sweep": {}, "reuse": False}
    resolved = {"datasets": specs, "methods": tuple(method.spec for method in methods), **applied}
    by_id = {method.spec.id: method for method in methods}
    return replace(plan, suite=suite.model_copy(update=resolved), methods=by_id)


def _resolved(spec: DataSpec, loaded: LoadedData, first_rep: int) -> DataSpec:
    """Return the entry with its training sizes filled in, and with paths that are safe to share."""
    dataset = loaded.dataset
    if spec.has_own_sizes or spec.train_fraction:
        with naming(spec.name), after(loaded.decisions):
            sizes: tuple[int, ...] = (dataset.train_size(spec.train_fraction or DEFAULT_TRAIN_FRACTION),)
    else:
        default = () if spec.file else builtin.usual_train_sizes(spec.name, first_rep)
        sizes = spec.train_sizes or default or (dataset.train_size(),)
    paths = {key: shareable_path(path) for key in ("file", "test", "samples") if (path := getattr(spec, key))}
    protocol = {} if spec.file else {"paper_protocol": False}  # built-in data has no other, so its runs all agree
    changes = {"train_sizes": tuple(sorted(set(sizes))), "train_fraction": None}
    return spec.model_copy(update=changes | paths | protocol)
