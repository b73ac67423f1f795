"""Expanding a plan into trials. A split that cannot be made is refused here, before any work starts."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from hetbench.core.errors import naming
from hetbench.core.findings import Finding
from hetbench.core.seeds import digest, seed_of
from hetbench.data.dataset import Dataset
from hetbench.data.decisions import after
from hetbench.data.designs.splits import Split
from hetbench.experiment.execute.fingerprint import fingerprint
from hetbench.experiment.model.trial import Trial
from hetbench.experiment.plan.planning import Plan

Datasets = dict[tuple[str, int], Dataset]  # by a trial's `data_key`


def datasets_of(plan: Plan) -> Datasets:
    """Return the plan's data sets, and a copy of each with permuted targets for each permutation."""
    datasets = {}
    for name, loaded in plan.data.items():
        datasets[name, 0] = loaded.dataset
        # The verdict permutes a validation's test targets against the saved predictions, which needs no new fits.
        n_permutations = 0 if loaded.dataset.design.is_validation else plan.suite.permutations
        for permutation in range(1, n_permutations + 1):
            datasets[name, permutation] = permuted(plan, name, permutation)
    return datasets


def permuted(plan: Plan, name: str, permutation: int) -> Dataset:
    return plan.data[name].dataset.shuffled(np.random.default_rng([plan.suite.seed, permutation]))


def trials_of(plan: Plan, datasets: Datasets) -> Iterator[Trial]:
    """Yield the plan's trials in the order of the run folder, followed by those on permuted targets."""
    suite, tasks = plan.suite, {loaded.dataset.task.name for loaded in plan.data.values()}
    forms = {(id, task): method.for_task(task) for id, method in plan.methods.items() for task in tasks}
    codes = {key: fingerprint(form) for key, form in forms.items()}
    names = {name: _names_checksum(loaded.dataset) for name, loaded in plan.data.items()}
    for permutation in range(suite.permutations + 1):
        splits = [
            (spec, n_train, rep, _split(plan, spec.name, datasets[spec.name, permutation], n_train, rep))
            for spec in suite.datasets
            if (spec.name, permutation) in datasets
            for n_train in spec.train_sizes
            for rep in plan.splits[spec.name]
        ]
        for id, method in plan.methods.items():
            if permutation and not method.spec.competes:
                continue
            unswept = method.spec.swept.method if method.spec.swept else id  # the rows of a sweep share their seeds
            for spec, n_train, rep, split in splits:
                # A file's name is left out, so that saving the table under another name changes no result.
                seed = seed_of(suite.seed, unswept, "" if spec.file else spec.name, n_train, rep)
                dataset = datasets[spec.name, permutation]
                form, code = forms[id, dataset.task.name], codes[id, dataset.task.name]
                optimise = suite.optimise or spec.tuning_metric
                fit = form.spec.settings, optimise, dataset.is_adapted, seed, type(dataset.design).__name__
                data = dataset.checksum, dataset.task.positive, names[spec.name] if form.takes_frame else ""
                key = digest(code, fit, data, split.checksum)
                yield Trial(form, spec.name, n_train, rep, permutation, seed, split, optimise, key)


def _names_checksum(dataset: Dataset) -> str:
    """Return a checksum of the names in the data, which only a method that gets a DataFrame can depend on."""
    return digest(dataset.feature_names, dict(dataset.category_names), list(map(str, dataset.task.names)))


def _split(plan: Plan, name: str, dataset: Dataset, n_train: int, rep: int) -> Split:
    with naming(name), after(plan.data[name].decisions):
        return dataset.split(n_train, rep)


def findings_on_splits(plan: Plan, trials: list[Trial]) -> Iterator[tuple[str, Finding]]:
    """Yield the notes and warnings about the splits, each with the name of its data set."""
    splits: dict[tuple[str, int], dict[int, Split]] = defaultdict(dict)
    for trial in trials:
        if not trial.permutation:
            splits[trial.dataset, trial.n_train][trial.rep] = trial.split
    for (name, n_train), by_rep in splits.items():
        dataset = plan.data[name].dataset
        for finding in dataset.design.findings(dataset, n_train, list(by_rep.values())):
            yield name, finding
