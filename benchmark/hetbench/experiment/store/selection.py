"""Selecting some of a run's methods and data sets, as a run of their own."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping, Sequence

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.metrics import metric_names
from hetbench.core.text import listed, unescaped
from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.run import DataInfo, Part, Run, Scenario
from hetbench.experiment.store.tabarena import published_methods

Meanings = dict[str, list[str]]  # the methods or data sets that each name stands for


def selected(run: Run, methods: Sequence[str] = (), datasets: Sequence[str] = ()) -> Run:
    """Return the run with only these methods and data sets, in this order. An empty list keeps them all.

    A method or a data set that is left with no trial is dropped too.
    """
    if not methods and not datasets:
        return run
    named = _meant("method", methods, _method_meanings(run)) or list(run.named_methods)
    ids = named or [method.id for method in run.suite.methods]
    names = _meant("data set", datasets, _dataset_meanings(run)) or [spec.name for spec in run.suite.datasets]
    rows = [row for row in run.rows if row.method in ids and row.dataset in names]
    tried = [row for row in rows if row.status != "n/a"]
    published = _published_ids(run)
    if not tried:
        remedy = "Add a method that was fitted in it." if set(ids) <= set(published) else "Choose others."
        raise InputError("empty-selection", f"This run has no trial of {listed(ids)} on {listed(names)}.", remedy)
    scenarios, tried_ids = {row.scenario for row in tried}, {row.method for row in tried}
    ids, sizes = [id for id in ids if id in tried_ids], _train_sizes(names, scenarios)

    method_specs, data_specs = {m.id: m for m in run.suite.methods}, {spec.name: spec for spec in run.suite.datasets}
    contents = {
        "methods": tuple(method_specs[id] for id in ids),
        "datasets": tuple(data_specs[name].model_copy(update={"train_sizes": own}) for name, own in sizes.items()),
    }
    parts = (_cut(part, ids, scenarios) for part in run.description.parts)
    changes = {
        "suite": run.suite.model_copy(update=contents),
        "data": {name: _with_dummy_scores(run, name, ids) for name in sizes},
        "parts": tuple(part for part in parts if part.methods and part.train_sizes),
        "deterministic": {id: found for id, found in run.description.deterministic.items() if id in ids},
    }
    unnamed = tuple(id for id in published if named and id not in named)
    left_out = run.left_out._replace(
        methods=run.left_out.methods + tuple(id for id in method_specs if id not in ids) + unnamed,
        datasets=run.left_out.datasets + tuple(name for name in data_specs if name not in sizes),
    )
    return Run(
        run.description.model_copy(update=changes),
        [row for row in rows if row.method in ids and row.scenario in scenarios],
        {name: _predictions_of(text, ids) for name, text in run.predictions.items() if name in sizes},
        left_out,
        named_methods=tuple(named),
    )


def _with_dummy_scores(run: Run, name: str, ids: Collection[str]) -> DataInfo:
    """Return the details of a data set, with the scores of any dummy that a selection of these methods leaves out."""
    info = run.description.data[name]
    dummies = {method.id for method in run.suite.methods if method.is_dummy and not method.params} - set(ids)
    scores = {n_train: dict(by_rep) for n_train, by_rep in info.dummy_scores.items()}
    for row in run.rows:
        if row.method in dummies and row.dataset == name and row.status == "ok":
            values = {metric: row.values[metric] for metric in metric_names() if metric in row.values}
            scores.setdefault(row.n_train, {}).setdefault(row.rep, values)
    return info.model_copy(update={"dummy_scores": scores})


def selected_in_each(runs: Mapping[str, Run], methods: Sequence[str], datasets: Sequence[str]) -> dict[str, Run]:
    """Select from each run those of the named methods and data sets that it has. A run with none is left out."""
    if not methods and not datasets:
        return dict(runs)
    methods = _known("method", methods, [name for run in runs.values() for name in _method_meanings(run)])
    datasets = _known("data set", datasets, [name for run in runs.values() for name in _dataset_meanings(run)])
    parts = {}
    for key, run in runs.items():
        own_methods = [name for name in methods if name in _method_meanings(run)]
        own_datasets = [name for name in datasets if name in _dataset_meanings(run)]
        if (own_methods or not methods) and (own_datasets or not datasets):
            parts[key] = selected(run, own_methods, own_datasets)
    if not parts:
        problem = f"None of these runs has a trial of {listed(methods)} on {listed(datasets)}."
        raise InputError("empty-selection", problem, "Choose others.")
    return parts


def _method_meanings(run: Run) -> Meanings:
    """Return the methods that each name can select. The id of a swept method selects all the rows of its sweep."""
    sweeps: Meanings = {}
    for method in run.suite.methods:
        if method.swept:
            sweeps.setdefault(method.swept.method, []).append(method.id)
    published = _published_ids(run)
    ids = [*(method.id for method in run.suite.methods), *published]
    groups = {name: members for name, members in (("all", ids), ("published", published)) if members}
    return sweeps | {id: [id] for id in ids} | {name: own for name, own in groups.items() if name not in ids}


def _published_ids(run: Run) -> list[str]:
    return [method.id for method in published_methods(run, run.scenarios)]


def _dataset_meanings(run: Run) -> Meanings:
    """Return the data sets that each name can select. A built-in suite that was merged in selects all of its own."""
    own, suites = run.description.data, catalogue.suite_files()
    collections = {
        part.name: [spec.name for spec in catalogue.load_suite(str(suites[part.name]))[0].datasets if spec.name in own]
        for part in run.parts
        if part.name in suites
    }
    return {name: members for name, members in collections.items() if members} | {name: [name] for name in own}


def _known(kind: str, given: Sequence[str], known: Collection[str]) -> list[str]:
    """Split the given texts into known names at commas, except inside a name, as the id of a swept method may have."""
    names = []
    for text in given:
        rest = text
        while rest not in known:
            fitting = [name for name in known if rest.startswith(f"{name},")]
            if not fitting:
                raise unknown_name(f"{kind} of this run", rest.partition(",")[0], dict.fromkeys(known))
            names.append(max(fitting, key=len))
            rest = rest.removeprefix(names[-1]).strip(", ") or names[-1]
        names.append(rest)
    return names


def _meant(kind: str, given: Sequence[str], meanings: Meanings) -> list[str]:
    return list(dict.fromkeys(member for name in _known(kind, given, meanings) for member in meanings[name]))


def _train_sizes(names: Iterable[str], scenarios: Collection[Scenario]) -> dict[str, tuple[int, ...]]:
    sizes = {name: tuple(sorted(n_train for dataset, n_train in scenarios if dataset == name)) for name in names}
    return {name: own for name, own in sizes.items() if own}


def _cut(part: Part, ids: Collection[str], scenarios: Collection[Scenario]) -> Part:
    own = [scenario for scenario in scenarios if scenario.n_train in part.train_sizes.get(scenario.dataset, ())]
    methods = tuple(id for id in part.methods if id in ids)
    return part.model_copy(update={"methods": methods, "train_sizes": _train_sizes(part.train_sizes, own)})


def _predictions_of(text: str, ids: Collection[str]) -> str:
    lines, output = list(csv.reader(io.StringIO(text))), io.StringIO()
    kept = [line for line in lines[1:] if line and unescaped(line[0]) in ids]
    csv.writer(output, lineterminator="\n").writerows(lines[:1] + kept)
    return output.getvalue()
