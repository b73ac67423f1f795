"""What methods, runs and scenarios are called in tables and sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from hetbench.analysis.scores.scoreboard import AS_IN_THE_PAPER, Scoreboard
from hetbench.analysis.scores.variants import is_changed
from hetbench.core.metrics import Metric
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.experiment.store.tabarena import SOURCE, PublishedMethod
from hetbench.views.designs import design_words

GUESSED = "‡"  # marks a data set on which no method beats the dummy


def joined(items: Sequence[str]) -> str:
    """Join the items as in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def which_is_better(metric: Metric) -> str:
    return f"{'lower' if metric.lower_is_better else 'higher'} is better"


def run_title(run: Run) -> str:
    return run.suite.title or run.suite.name


def marked(name: str, method: MethodSpec) -> str:
    """Mark the name of a published method, or of a built-in one with changed settings, so that it cannot mislead."""
    if isinstance(method, PublishedMethod):
        return f"{name} [published{f', {len(method.imputed)} imputed' if method.imputed else ''}]"
    if not is_changed(method):
        return name
    return f"{name.removesuffix(')')}, changed)" if name.endswith(")") else f"{name} (changed)"


def provenance(method: MethodSpec) -> dict[str, str | int]:
    """Return the fields of a record that say where a method's scores come from, and how many were imputed."""
    if isinstance(method, PublishedMethod):
        return {"source": f"published by {SOURCE}", "imputed": len(method.imputed)}
    return {"source": "this run", "imputed": 0}


def _label(method: MethodSpec, with_group: bool) -> str:
    return f"{method.group if with_group else ''} {method.label}".strip() or method.id


def method_name(run: Run, method: MethodSpec, with_group: bool = True) -> str:
    """Return the method's label with its id in brackets, or only the id if the label merely respells it."""
    label = _label(method, with_group)
    if run.suite.name in AS_IN_THE_PAPER:
        return label
    respells = method.base == method.id and re.sub(r"\W+", "-", label.lower()) in method.id
    return method.id if respells or label == method.id else f"{label} ({method.id})"


def named(run: Run, id: str) -> str:
    """Return the name of the run's method that has this id."""
    return method_name(run, next(method for method in run.suite.methods if method.id == id))


def method_names(board: Scoreboard) -> dict[str, str]:
    """Return each method's name, by id. Methods that would share a name are called by their ids."""
    names = {method.id: marked(method_name(board.run, method), method) for method in board.methods}
    uses = Counter(names.values())
    return marked_ids(board) | {id: name for id, name in names.items() if uses[name] == 1}


def marked_ids(board: Scoreboard) -> dict[str, str]:
    """Return each method's id, marked if it is published or its settings were changed, by id."""
    return {method.id: marked(method.id, method) for method in (*board.methods, *board.variants, *board.untimed)}


def paper_labels(methods: Sequence[MethodSpec], with_group: bool = True) -> dict[str, str]:
    """Return each method's label for a paper, by id. The id is added only if two methods share a label."""
    full = {method.id: _printed_label(method, with_group=True) for method in methods}
    uses = Counter(full.values())
    return {m.id: _printed_label(m, with_group) + (f" ({m.id})" if uses[full[m.id]] > 1 else "") for m in methods}


def printed_names(board: Scoreboard, with_group: bool = True) -> dict[str, str]:
    """Return each method's label for a paper, by id, marked as in `marked_ids`."""
    labels = paper_labels(board.methods, with_group)
    return marked_ids(board) | {method.id: marked(labels[method.id], method) for method in board.methods}


def _printed_label(method: MethodSpec, with_group: bool) -> str:
    """Return the method's label. For one row of a sweep, it is followed by the values of the swept parameters."""
    if not (method.swept and method.swept.label):
        return _label(method, with_group)
    values = method.id.removeprefix(method.swept.method)
    for parameter in method.swept.parameter, *method.swept.crossed_with:
        values = values.replace(f":{parameter}=", f", {parameter} = ", 1)
    return method.swept.label + values


def averaged_over(board: Scoreboard) -> str:
    """Say what the scoreboard's means are taken over, such as "10 splits". Return "" if each is a single score."""
    described = [design_words(board.run, scenario).averaged_over() for scenario in board.scenarios]
    return " or ".join(dict.fromkeys(filter(None, described)))


def single_score(board: Scoreboard) -> str:
    """Say what the scoreboard's scores come from, such as "one split", if they are not means."""
    return " or ".join(dict.fromkeys(design_words(board.run, scenario).single_score() for scenario in board.scenarios))


def training_rows(run: Run, scenario: Scenario, noun: str = "rows") -> str:
    """Say how large the scenario's training sets are, such as "about 80 training rows"."""
    return f"{'' if run.design(scenario).has_exact_size else 'about '}{scenario.n_train:,} training {noun}"


def has_n_in_heading(run: Run, scenario: Scenario) -> bool:
    """Return whether the scenario's heading gives its training size in the paper's style, such as "n = 200"."""
    spec = run.spec(scenario)
    return not spec.file and (run.task(scenario).is_headed_by_size or len(spec.train_sizes) > 1)


def heading(run: Run, scenario: Scenario) -> str:
    """Return the scenario's name, for the heading of a column or a section."""
    spec = run.spec(scenario)
    if spec.file:
        return f"{spec.name}, {training_rows(run, scenario)}"
    name = spec.name if spec.name.startswith("tabarena-") else spec.name.replace("-", " ").capitalize()
    if not has_n_in_heading(run, scenario):
        return name
    return f"{name} n {'=' if run.design(scenario).has_exact_size else '≈'} {scenario.n_train}"


def headings(run: Run, scenarios: Iterable[Scenario]) -> list[str]:
    return [heading(run, scenario) for scenario in scenarios]
