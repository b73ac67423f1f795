"""Expanding a plan into trials. A split that cannot be made is refused here, before any work starts."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from hetbench.core.errors import naming
from hetbench.core.findings import Finding
from hetbench.core.seeds import digest, seed_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs.splits import Split
from hetbench.experiment.execute.fingerprint import fingerprint
from hetbench.experiment.model.trial import Trial
from hetbench.experiment.plan.planning import Plan

Datasets = dict[tuple[str, int], Dataset]  # by a trial's `data_key`


def datasets_of(plan: Plan) -> Datasets:
    """The real ones, and a copy with shuffled targets for each permutation."""
    datasets = {}
    for name, loaded in plan.data.items():
        datasets[name, 0] = loaded.dataset
        for shuffle in range(1, plan.suite.permutations + 1):
            datasets[name, shuffle] = loaded.dataset.shuffled(np.random.default_rng([plan.suite.seed, shuffle]))
    return datasets


def trials_of(plan: Plan, datasets: Datasets) -> Iterator[Trial]:
    """In the order of the run folder; then those on shuffled targets."""
    suite, tasks = plan.suite, {loaded.dataset.task.name for loaded in plan.data.values()}
    forms = {(id, task): method.for_task(task) for id, method in plan.methods.items() for task in tasks}
    codes = {key: fingerprint(form) for key, form in forms.items()}
    for shuffle in range(suite.permutations + 1):
        splits = [
            (spec, n_train, rep, _split(spec.name, datasets[spec.name, shuffle], n_train, rep))
            for spec in suite.datasets
            for n_train in spec.train_sizes
            for rep in plan.splits[spec.name]
        ]
        for id, method in plan.methods.items():
            if shuffle and not method.spec.competes:
                continue
            unswept = method.spec.swept.method if method.spec.swept else id  # so that only the value differs
            for spec, n_train, rep, split in splits:
                # A file's name is left out, so that saving the table under another name changes no result.
                seed = seed_of(suite.seed, unswept, "" if spec.file else spec.name, n_train, rep)
                dataset = datasets[spec.name, shuffle]
                form, code = forms[id, dataset.task.name], codes[id, dataset.task.name]
                fit = form.spec.settings, suite.optimise, seed, type(dataset.design).__name__
                key = digest(code, fit, dataset.checksum, dataset.task.positive, split.checksum)
                yield Trial(form, spec.name, n_train, rep, shuffle, seed, split, suite.optimise, key)


def _split(name: str, dataset: Dataset, n_train: int, rep: int) -> Split:
    with naming(name):
        return dataset.split(n_train, rep)


def findings_on_splits(plan: Plan, trials: list[Trial]) -> Iterator[tuple[str, Finding]]:
    """Each with the name of its data set."""
    splits: dict[tuple[str, int], dict[int, Split]] = defaultdict(dict)
    for trial in trials:
        if not trial.shuffle:
            splits[trial.dataset, trial.n_train][trial.rep] = trial.split
    for (name, n_train), by_rep in splits.items():
        dataset = plan.data[name].dataset
        for finding in dataset.design.findings(dataset, n_train, list(by_rep.values())):
            yield name, finding
