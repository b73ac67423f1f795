"""Merging finished runs into one without fitting again. The runs must agree on any data and splits that they share."""

import csv
import io
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text, flag_words
from hetbench.core.metrics import COSTS
from hetbench.core.seeds import digest
from hetbench.core.specs import Spec
from hetbench.core.tasks import regressor_tasks
from hetbench.core.text import count, listed, shareable_path, unescaped
from hetbench.data.designs import VALIDATION
from hetbench.data.designs.one_split import PUBLISHED
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.options import Trait
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, RegressionForm
from hetbench.experiment.store.run import DataInfo, Description, Part, PooledScores, Row, Run, Scenario

Warn = Callable[[str], None]
_TrialName = tuple[str, str, int, int]  # method, data set, training size, repetition


class NamedRun(NamedTuple):
    name: str  # what the user calls it
    run: Run


def merged(runs: Sequence[NamedRun], warn: Warn) -> Run:
    """Return a run with every method and data set of these. A pair that no run tried is shown as not run."""
    for name, run in runs[1:]:
        _check_options(runs[0].run.suite, run.suite, f"{runs[0].name} and {name} were run")
    specs, data = _datasets(runs)
    methods = _methods(runs)
    owners = _owners(runs, {method.id for method in methods if method.is_built_in}, warn)
    has_one_split = [
        (scenario.dataset, run.design(scenario).has_one_split(run.suite.first_rep))
        for _, run in runs
        for scenario in run.scenarios
    ]
    # The other data sets have the same splits throughout.
    repeated = {spec.name for spec in specs if not spec.has_own_sizes and (spec.name, False) in has_one_split}
    trials = [trial for trial in owners if trial[1] in repeated and trial[3] != VALIDATION]
    reps = _shared_repetitions(trials, warn) if trials else runs[0].run.suite.repetitions
    if any(has_one for _, has_one in has_one_split) and reps[0] != PUBLISHED:
        problem = f"Some of these runs have a published split, and others begin at split {reps[0]}."
        raise InputError("different-splits", problem, _run_again_with("first_rep"))
    kept = {VALIDATION, *reps}
    owners = {trial: owner for trial, owner in owners.items() if trial[3] in kept or trial[1] not in repeated}
    if any(run.suite.permutations for _, run in runs):
        warn("The permutation test with refits applies to one whole comparison, so the merged run does not have it.")

    suites, parts = [run.suite for _, run in runs], _parts(runs, owners)
    _warn_of_own_code(methods, parts, warn)
    changes: dict[str, Any] = {
        "name": "+".join(dict.fromkeys(suite.name for suite in suites)),
        "title": " + ".join(dict.fromkeys(suite.title or suite.name for suite in suites)),
        "note": " ".join(dict.fromkeys(suite.note for suite in suites if suite.note)),
        "metric": next((suite.metric for suite in suites if suite.metric), None),
    }
    changes |= {"first_rep": reps[0], "reps": len(reps), "permutations": 0, "datasets": specs, "methods": methods}
    paths = [shareable_path(name) for name, _ in runs]
    description = Description(
        command=shlex.join(["hetbench", "merge", *paths, *flag_words(Option("out", "merged"))]),
        suite=suites[0].model_copy(update=changes),
        data=data,
        metrics=tuple(dict.fromkeys(metric for part in parts for metric in part.metrics)),
        code=digest([part.code for part in parts])[:16],
        versions={name: v for name, v in parts[0].versions.items() if all(p.versions.get(name) == v for p in parts)},
        processor="; ".join(dict.fromkeys(part.processor for part in parts)),
        deterministic=_deterministic(runs, owners),
        parts=parts,
    )
    rows = [row for at, (_, run) in enumerate(runs) for row in run.rows if owners.get(_name(row)) == at]
    return Run(description, rows, _predictions(runs, owners, warn))


def _name(row: Row) -> _TrialName:
    return row.method, row.dataset, row.n_train, row.rep


def _check_options(one: Spec, other: Spec, subject: str) -> None:
    """Refuse two suites, or two entries for a data set, that differ in an option on which merged runs must agree."""
    for key in Trait.MUST_AGREE_TO_MERGE.fields_of(type(one)):
        values = getattr(one, key), getattr(other, key)
        if values[0] != values[1]:
            first, second = (
                "the default" if value in (None, (), False) else Option(key, value, "run") for value in values
            )
            problem = Text(f"{subject} with different options: ", first, " and ", second, ".")
            raise InputError("different-options", problem, _run_again_with(key))


def _run_again_with(key: str) -> Text:
    return Text("Run one of them again with the other's ", Option(key, command="run"), ".")


def _datasets(runs: Sequence[NamedRun]) -> tuple[tuple[DataSpec, ...], dict[str, DataInfo]]:
    """Return the entry and the details of each data set, and refuse one on which the runs disagree."""
    specs: dict[str, DataSpec] = {}
    data: dict[str, DataInfo] = {}
    first_in: dict[str, str] = {}
    for name, run in runs:
        for spec in run.suite.datasets:
            info = run.description.data[spec.name].model_copy(update={"shuffled_aucs": {}})
            known, earlier = data.setdefault(spec.name, info), specs.get(spec.name, spec)
            both = f"{first_in.setdefault(spec.name, name)} and {name}"
            _check_same_data(spec.name, known, info, both)
            _check_options(earlier, spec, f"In {both}, the data set '{spec.name}' was run")
            if _split_layout(earlier, known) != _split_layout(spec, info):
                hold_out, time, reps = (Option(key, command="run") for key in ("hold_out", "time", "reps"))
                problem = f"The data set '{spec.name}' is split in another way in each of {both}."
                remedy = Text("Run both with the same ", hold_out, ", ", time, " and ", reps, ".")
                raise InputError("different-splits", problem, remedy)
            if known.protocol != info.protocol:
                problem = f"The data set '{spec.name}' is scored in another way in each of {both}."
                raise InputError("different-splits", problem, "Run the older one again with this version of hetbench.")
            fullest = max(known, info, key=lambda one: (one.supports_verdict, one.signal_p is not None))
            scores = {"dummy_scores": _dummy_scores(known, info), "pooled_scores": _pooled_scores(known, info)}
            data[spec.name] = fullest.model_copy(update=scores)
            sizes = tuple(sorted({*earlier.train_sizes, *spec.train_sizes}))
            specs[spec.name] = earlier.model_copy(update={"train_sizes": sizes})
    return tuple(specs.values()), data


def _check_same_data(name: str, one: DataInfo, other: DataInfo, both: str) -> None:
    if (one.checksum, one.fixed_test_rows) != (other.checksum, other.fixed_test_rows):
        remedy = "Run both on the same file with the same options, or give each data set a name of its own."
        raise InputError("different-data", f"The data set '{name}' is not the same data in {both}.", remedy)
    if one.positive and other.positive and one.positive != other.positive:
        problem = f"The positive class of '{name}' is '{one.positive}' and '{other.positive}' in {both}."
        raise InputError("different-options", problem, _run_again_with("positive"))


def _dummy_scores(one: DataInfo, other: DataInfo) -> dict[int, dict[int, dict[str, float]]]:
    sizes = sorted({*one.dummy_scores, *other.dummy_scores})
    return {size: other.dummy_scores.get(size, {}) | one.dummy_scores.get(size, {}) for size in sizes}


def _pooled_scores(one: DataInfo, other: DataInfo) -> PooledScores:
    ids = one.pooled_scores | other.pooled_scores
    return {id: other.pooled_scores.get(id, {}) | one.pooled_scores.get(id, {}) for id in ids}


def _deterministic(runs: Sequence[NamedRun], owners: dict[_TrialName, int]) -> dict[str, bool]:
    """Call a method deterministic only if every run that gave it trials found so."""
    findings = defaultdict(set)
    for (id, *_), owner in owners.items():
        findings[id].add(runs[owner].run.description.deterministic.get(id))
    return {id: False not in found for id, found in findings.items() if False in found or None not in found}


def _split_layout(spec: DataSpec, info: DataInfo) -> object:
    """Return what must be equal in two runs if the design, and not the suite, numbers the data set's splits."""
    return spec.has_own_sizes and (spec.hold_out is None, info.first_split, info.n_splits)


def _clash(id: str, one: str, other: str, differs: str) -> InputError:
    problem = f"Both {one} and {other} have a method '{id}', with different {differs}, so they cannot share a row."
    return InputError(
        "different-methods", problem, "Run one of them again, with another id for that method or without it."
    )


def _methods(runs: Sequence[NamedRun]) -> tuple[MethodSpec, ...]:
    found: dict[str, tuple[str, MethodSpec]] = {}
    for name, run in runs:
        for method in run.suite.methods:
            first_in, known = found.setdefault(method.id, (name, method))
            joined = _joined(known, method)
            if not (_covers(joined, known) and _covers(joined, method)):
                raise _clash(method.id, first_in, name, "settings")
            found[method.id] = first_in, joined
    return tuple(method for _, method in found.values())


def _joined(one: MethodSpec, other: MethodSpec) -> MethodSpec:
    """Return one method for the tasks of both. Each run keeps only the classifier or regressor that its data needs."""
    tasks = tuple(dict.fromkeys(one.tasks + other.tasks))  # a suite may restrict a method to some of its tasks
    main = next((method for method in (one, other) if method.tasks != regressor_tasks(method.tasks)), one)
    numeric = next((method.as_regressor() for method in (one, other) if regressor_tasks(method.tasks)), main)
    form = RegressionForm(**{field: getattr(numeric, field) for field in RegressionForm.model_fields})
    has_one_form = numeric.settings == main.as_classifier().settings
    return main.model_copy(update={"tasks": tasks, "for_numbers": None if has_one_form else form})


def _covers(joined: MethodSpec, method: MethodSpec) -> bool:
    """Return whether the joined method has the same settings as `method` on each of that method's tasks."""
    are_equal = all(joined.for_task(task).settings == method.for_task(task).settings for task in method.tasks)
    return are_equal and not (method.is_object and joined.about != method.about)


def _warn_of_own_code(methods: Sequence[MethodSpec], parts: Sequence[Part], warn: Warn) -> None:
    """Warn of a user's method whose trials come from several runs, since its code may have changed between them."""
    built_in = {spec.for_task(task).estimator for spec in catalogue.methods().values() for task in spec.tasks}
    own = [m.id for m in methods if m.estimator not in built_in and sum(m.id in part.methods for part in parts) > 1]
    if own:
        warn(
            f"The trials of {listed(own)} come from several runs, and hetbench cannot tell whether the code changed "
            "between them. If it did, run all the data sets again, in one run."
        )


def _owners(runs: Sequence[NamedRun], built_in: Collection[str], warn: Warn) -> dict[_TrialName, int]:
    """Return, for each trial, the position of the first run that has it.

    If a later run has another result for a built-in method, that is put down to the processor or the seed. For a user's
    own method it may come from different code, so the merge is refused.
    """
    set_aside: dict[tuple[int, int], list[str]] = defaultdict(list)  # each trial's method, by the two runs' positions
    first: dict[_TrialName, tuple[int, Row]] = {}
    splits: dict[tuple[Scenario, int], tuple[str, str]] = {}
    for at, (name, run) in enumerate(runs):
        for row in run.rows:
            split_in, split = splits.setdefault((row.scenario, row.rep), (name, row.split))
            if split != row.split:
                problem = f"Split {row.rep} of '{row.dataset}' has other rows in {name} than in {split_in}."
                raise InputError("different-splits", problem, "Run the older one again with this version of hetbench.")
            owner, known = first.setdefault(_name(row), (at, row))
            if known.status == "n/a" and row.status != "n/a":
                first[_name(row)] = at, row
            elif row.status != "n/a" and not _have_same_result(row, known):
                if row.method not in built_in:
                    raise _clash(row.method, runs[owner].name, name, f"results on '{row.dataset}'")
                set_aside[owner, at].append(row.method)
    for (owner, at), ids in set_aside.items():
        kept, other = runs[owner].name, runs[at].name
        warn(
            f"{kept} and {other} differ in {count(len(ids), 'trial')} of {listed(dict.fromkeys(ids))}, though the "
            f"settings are equal, as happens with another processor, seed or version. Kept those of {kept}. To keep "
            f"the others, name {other} first."
        )
    return {trial: owner for trial, (owner, _) in first.items()}


def _have_same_result(one: Row, other: Row) -> bool:
    scores = (one.values.keys() & other.values.keys()) - COSTS.keys()
    return one.status == other.status and all(abs(one.values[key] - other.values[key]) <= 1e-9 for key in scores)


def _shared_repetitions(trials: list[_TrialName], warn: Warn) -> range:
    """Return the splits that every method was run on, since means are comparable only on the same splits."""
    by_cell = defaultdict(set)
    for *cell, rep in trials:
        by_cell[tuple(cell)].add(rep)
    shared = sorted(set.intersection(*by_cell.values()))
    remedy = Text(
        "Run them with the same ", Option("reps", command="run"), " and ", Option("first_rep", command="run"), "."
    )
    if not shared:
        raise InputError("different-splits", "These runs have no split that every method was run on.", remedy)
    reps = range(shared[0], shared[-1] + 1)
    if len(reps) != len(shared):
        problem = f"These runs share the splits {listed(map(str, shared))}, which are not consecutive."
        raise InputError("different-splits", problem, remedy)
    if others := sum(rep not in reps for *_, rep in trials):
        kept = f"splits {reps[0]} to {reps[-1]}" if len(reps) > 1 else f"split {reps[0]}"
        warn(f"Kept only {kept}, which every method has, and left out {count(others, 'trial')} on others. {remedy}")
    return reps


def _parts(runs: Sequence[NamedRun], owners: dict[_TrialName, int]) -> tuple[Part, ...]:
    """Return the parts of the merged run, each listing only the methods whose trials were taken from it."""
    used = {(owner, trial[0]) for trial, owner in owners.items()}
    parts = (
        part.model_copy(update={"methods": tuple(id for id in part.methods if (at, id) in used)})
        for at, (_, run) in enumerate(runs)
        for part in run.parts
    )
    return tuple(part for part in parts if part.methods)


def _predictions(runs: Sequence[NamedRun], owners: dict[_TrialName, int], warn: Warn) -> dict[str, str]:
    """Return the merged predictions of each data set for which all contributing runs have the same columns."""
    texts = {}
    for dataset in dict.fromkeys(name for _, run in runs for name in run.predictions):
        finished = defaultdict(set)  # by the position of the run that has them
        for at, (_, run) in enumerate(runs):
            for row in run.rows:
                if row.dataset == dataset and row.status == "ok" and owners.get(_name(row)) == at:
                    finished[at].add((row.method, str(row.n_train), str(row.rep)))
        tables = {at: list(csv.reader(io.StringIO(runs[at].run.predictions.get(dataset, "")))) for at in finished}
        headers = {tuple(table[0]) if table else () for table in tables.values()}
        if len(headers) != 1 or () in headers:
            warn(f"Not every run has the same kind of predictions for '{dataset}', so the merged one gives no verdict.")
            continue
        output = io.StringIO()
        writer = csv.writer(output, lineterminator="\n")
        writer.writerow(headers.pop())
        for at, table in tables.items():
            writer.writerows(line for line in table[1:] if line and (unescaped(line[0]), *line[1:3]) in finished[at])
        texts[dataset] = output.getvalue()
    return texts
