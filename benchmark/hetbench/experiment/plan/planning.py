"""Expanding a request into trials. Everything that can be refused is refused here, before any work starts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.metrics import check_metric
from hetbench.core.progress import OnProgress, Progress
from hetbench.core.text import shareable_path
from hetbench.data import builtin
from hetbench.data.dataset import Dataset
from hetbench.data.splits import USUAL_TRAIN_FRACTION, Split, size_of_fraction, split
from hetbench.experiment.execute.fingerprint import digest, fingerprint
from hetbench.experiment.model.pipeline import Goal
from hetbench.experiment.model.trial import Trial
from hetbench.experiment.plan.costs import Size
from hetbench.experiment.plan.inputs import LoadedData, files_of, load_built_in, load_own
from hetbench.experiment.plan.lineup import affordable, default_methods, lineup
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.request import Request
from hetbench.experiment.plan.suite import DataSpec, Suite


@dataclass(frozen=True)
class Plan:
    suite: Suite  # with every default filled in, and with no path that must not be shared
    folder: Path  # of the suite file
    files: dict[str, dict[str, Path]]  # of each data set, as from `files_of`
    data: dict[str, LoadedData]
    methods: dict[str, Method]
    datasets: dict[tuple[str, int], Dataset]  # by a trial's `data_key`
    trials: list[Trial]  # in the order of the run folder; then those on shuffled targets

    def applies(self, trial: Trial) -> bool:
        return self.datasets[trial.data_key].task in trial.method.spec.tasks


def make_plan(request: Request, progress: OnProgress) -> Plan:
    suite, folder = request.as_suite()
    # Where the data does not decide the methods, a misspelt one is caught before any download.
    methods = lineup(suite.methods, suite.sweep, request, folder) if suite.methods or request.methods else None
    files = {spec.name: files_of(spec, folder) for spec in suite.datasets if spec.file}
    for spec in suite.datasets:
        if not spec.file:
            builtin.check_name(spec.name)
    data = {
        spec.name: load_own(spec, files[spec.name] | request.in_memory(), progress)
        if spec.file
        else load_built_in(spec, request.mirror, progress)
        for spec in suite.datasets
    }
    tasks = [loaded.dataset.task for loaded in data.values()]
    check_metric(request.metric, tasks)
    check_metric(suite.metric, tasks)
    for task in tasks:
        check_metric(suite.optimise, [task])
    specs = tuple(_resolved(spec, data[spec.name].dataset) for spec in suite.datasets)
    if methods is None:
        largest = max((Size.of(data[spec.name].dataset, max(spec.train_sizes)) for spec in specs), key=math.prod)
        methods, left_out = affordable(lineup(default_methods(tasks), suite.sweep, request, folder), largest, request)
        if left_out:
            progress(Progress("note", left_out))
            suite = suite.model_copy(update={"note": f"{suite.note} {left_out}".strip()})
    suite = suite.model_copy(update={"datasets": specs, "methods": tuple(m.spec for m in methods), "sweep": {}})

    datasets = {
        (name, shuffle): shuffled(loaded.dataset, np.random.default_rng([suite.seed, shuffle]))
        if shuffle
        else loaded.dataset
        for name, loaded in data.items()
        for shuffle in range(suite.permutations + 1)
    }
    trials = list(_trials(suite, methods, data, datasets))
    plan = Plan(suite, folder, files, data, {method.spec.id: method for method in methods}, datasets, trials)
    if not any(map(plan.applies, trials)):
        kinds = " or ".join(dict.fromkeys(tasks))
        raise InputError(f"None of these methods applies to {kinds} data. `hetbench list methods` shows which do.")
    for warning in _uneven_sizes(trials):
        progress(Progress("warning", warning))
    return plan


def _resolved(spec: DataSpec, dataset: Dataset) -> DataSpec:
    usual = () if spec.file or spec.train_fraction else builtin.usual_train_sizes(spec.name)
    sizes = spec.train_sizes or usual or (size_of_fraction(dataset, spec.train_fraction or USUAL_TRAIN_FRACTION),)
    paths = {key: shareable_path(path) for key in ("file", "test", "samples") if (path := getattr(spec, key))}
    return spec.model_copy(update={"train_sizes": tuple(sorted(set(sizes))), "train_fraction": None} | paths)


def _trials(
    suite: Suite, methods: list[Method], data: dict[str, LoadedData], datasets: dict[tuple[str, int], Dataset]
) -> Iterator[Trial]:
    codes = [fingerprint(method) for method in methods]
    for shuffle in range(suite.permutations + 1):
        splits = [
            (spec, n_train, rep, _split(spec, datasets[spec.name, shuffle], n_train, rep))
            for spec in suite.datasets
            for n_train in spec.train_sizes
            for rep in suite.repetitions
        ]
        for method, code in zip(methods, codes, strict=True):
            id = method.spec.swept.method if method.spec.swept else method.spec.id  # so only the value differs
            for spec, n_train, rep, rows in () if shuffle and method.spec.is_floor else splits:
                # A file's name is left out, so that saving the table under another name changes no result.
                seed = int(digest(suite.seed, id, "" if spec.file else spec.name, n_train, rep)[:7], 16)
                goal, dataset = Goal(suite.optimise, data[spec.name].positive), datasets[spec.name, shuffle]
                key = code and digest(code, method.spec.settings, goal, dataset.checksum, rows.checksum, seed)
                yield Trial(method, spec.name, n_train, rep, shuffle, seed, rows, goal, key)


def _split(spec: DataSpec, dataset: Dataset, n_train: int, rep: int) -> Split:
    try:
        return split(dataset, n_train, rep)
    except InputError as error:
        raise InputError(f"{spec.name}: {error}") from None


def shuffled(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """With its targets in a random order: those of whole groups if each group has one, and otherwise within groups.

    A fixed test set is shuffled on its own.
    """
    y, n_pool = dataset.y.copy(), len(dataset.y) - dataset.n_fixed_test
    units = np.arange(len(y)) if dataset.groups is None else dataset.groups
    _, first, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    if (y == y[first][unit_of_row]).all():
        for side in first < n_pool, first >= n_pool:
            first[side] = rng.permutation(first[side])
        return replace(dataset, y=y[first][unit_of_row])
    y[np.argsort(units, kind="stable")] = y[np.lexsort((rng.random(len(y)), units))]
    return replace(dataset, y=y)


def _uneven_sizes(trials: list[Trial]) -> list[str]:
    """Where whole groups put the training sets far from their stated size."""
    sizes = defaultdict(set)
    for trial in trials:
        if not trial.shuffle:
            sizes[trial.dataset, trial.n_train].add(len(trial.split.train))
    return [
        f"{name} has uneven groups, so its training sets have {min(found)} to {max(found)} rows, not {n}."
        for (name, n), found in sizes.items()
        if min(found) < 0.9 * n or max(found) > 1.1 * n
    ]
