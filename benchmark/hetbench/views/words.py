"""What methods and scenarios are called, and how numbers are written."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from hetbench.analysis.scores.scoreboard import AS_IN_THE_PAPER, TIE, Scoreboard
from hetbench.analysis.scores.variants import is_changed
from hetbench.core.metrics import Metric
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario


def signed(value: float, decimals: int) -> str:
    return f"{value if abs(value) * 10**decimals > TIE else 0:+.{decimals}f}".replace("-", "−")


def p_text(p: float) -> str:
    if math.isnan(p):
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    text = p_text(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def which_is_better(metric: Metric) -> str:
    return f"{'lower' if metric.lower_is_better else 'higher'} is better"


def run_title(run: Run) -> str:
    return run.suite.title or run.suite.name


def marked(name: str, method: MethodSpec) -> str:
    """A built-in method's name must not pass for that method when its settings are others."""
    if not is_changed(method):
        return name
    return f"{name.removesuffix(')')}, changed)" if name.endswith(")") else f"{name} (changed)"


def _label(method: MethodSpec, with_group: bool) -> str:
    return f"{method.group if with_group else ''} {method.label}".strip() or method.id


def method_name(run: Run, method: MethodSpec, with_group: bool = True) -> str:
    """The label with the id that options take, or the id alone where a built-in label only respells it."""
    label = _label(method, with_group)
    if run.suite.name in AS_IN_THE_PAPER:
        return label
    respells = method.base == method.id and re.sub(r"\W+", "-", label.lower()) in method.id
    return method.id if respells or label == method.id else f"{label} ({method.id})"


def method_names(board: Scoreboard) -> dict[str, str]:
    """By id. Methods that share a name are told apart by their ids."""
    names = {method.id: marked(method_name(board.run, method), method) for method in board.methods}
    uses = Counter(names.values())
    return {id: name if uses[name] == 1 else id for id, name in names.items()}


def marked_ids(board: Scoreboard) -> dict[str, str]:
    return {method.id: marked(method.id, method) for method in board.methods}


def printed_names(board: Scoreboard, with_group: bool = True) -> dict[str, str]:
    """By id, for a paper, whose readers have no use for ids unless two methods share a label."""
    full = {method.id: _printed_label(method, with_group=True) for method in board.methods}
    uses = Counter(full.values())
    return {
        m.id: marked(_printed_label(m, with_group) + (f" ({m.id})" if uses[full[m.id]] > 1 else ""), m)
        for m in board.methods
    }


def _printed_label(method: MethodSpec, with_group: bool) -> str:
    if not (method.swept and method.swept.label):
        return _label(method, with_group)
    values = method.id.removeprefix(method.swept.method)
    for parameter in method.swept.parameter, *method.swept.crossed_with:
        values = values.replace(f":{parameter}=", f", {parameter} = ", 1)
    return method.swept.label + values


def averaged_over(board: Scoreboard) -> str:
    """Such as "10 splits". Empty where there is only one."""
    run = board.run
    n_splits = {scenario: len(run.splits(scenario)) for scenario in board.scenarios}
    return " or ".join(dict.fromkeys(run.design(scenario).spread(n) for scenario, n in n_splits.items() if n > 1))


def training_rows(run: Run, scenario: Scenario) -> str:
    return f"{'' if run.design(scenario).has_exact_size else 'about '}{scenario.n_train:,} training rows"


def heading(run: Run, scenario: Scenario) -> str:
    spec = run.spec(scenario)
    if spec.file:
        return f"{spec.name}, {training_rows(run, scenario)}"
    name = spec.name.replace("-", " ").capitalize()
    if not run.task(scenario).is_headed_by_size and len(spec.train_sizes) == 1:
        return name
    return f"{name} n {'=' if run.design(scenario).has_exact_size else '≈'} {scenario.n_train}"


def headings(run: Run, scenarios: Iterable[Scenario]) -> list[str]:
    return [heading(run, scenario) for scenario in scenarios]


def mean_and_sd(mean: float, sd: float, decimals: int) -> str:
    return f"{mean:z.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def cell_text(cell: Cell, metric: Metric) -> str:
    if cell.status == "failed":
        return f"failed {cell.failures} of {len(cell.rows)}"
    if cell.status != "ok":
        return cell.status
    partial = f" ({len(cell.by_rep)} of {len(cell.rows)})" if len(cell.by_rep) < len(cell.rows) else ""
    return mean_and_sd(cell.mean, cell.std, metric.decimals) + partial
