"""A verdict in plain sentences, and as tables and records."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from hetbench.analysis.resampling import Estimate
from hetbench.analysis.verdict import CHANCE_AUC, FEWEST_SHUFFLES, NoVerdict, Verdict
from hetbench.core.metrics import Metric
from hetbench.core.text import count, one_line
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.formats import Table, render
from hetbench.views.formats.plain import WIDTH
from hetbench.views.words import heading, method_name, p_clause, training_rows

_MUCH_MORE = 0.25  # of the rows of a class
_FIELDS = ("metric", "method", "estimate", "low", "high", "chance", "beats_chance", "as_good", "permutation_p")


def metric_name(metric: Metric) -> str:
    return metric.title.removesuffix(", %")


def number(value: float, metric: Metric) -> str:
    """With a digit less than in tables: an estimate is never that sharp."""
    return f"{value:.{metric.decimals - 1}f}{'%' if '%' in metric.title else ''}"


def with_interval(score: Estimate, metric: Metric) -> str:
    if len({number(value, metric) for value in (score.low, score.value, score.high)}) < 3:
        metric = metric._replace(decimals=metric.decimals + 1)
    return f"{number(score.value, metric)} (95% interval {number(score.low, metric)} to {number(score.high, metric)})"


def named(run: Run, id: str) -> str:
    return method_name(run, next(method for method in run.suite.methods if method.id == id))


def sentences(run: Run, verdict: Verdict | NoVerdict, quote_warnings: bool = True) -> list[str]:
    """A short paragraph for each question."""
    if isinstance(verdict, NoVerdict):
        return [f"No verdict. {verdict.reason}"]
    paragraphs = [answer(run, verdict) for answer in (_signal, _choice, _expectation, _threshold)]
    if warnings := run.info(verdict.scenario).warnings:
        caution = "A leak of the target, or related rows on both sides of a split, makes scores too good to be true."
        fact = f"Reading the data gave {count(len(warnings), 'warning')}"
        paragraphs += [f"{caution} {fact}:", *warnings] if quote_warnings else [f"{caution} {fact}: see above."]
    return list(filter(None, paragraphs))


def _signal(run: Run, verdict: Verdict) -> str:
    if verdict.beats_chance:
        text = "There is signal: the best method beats chance."
    else:
        text = "No method is shown to beat chance. A weak signal may still be there, and need more data to show."
    if verdict.metric.name != "auc":
        auc = with_interval(verdict.auc, verdict.auc_metric)
        text += f" The best AUC is {auc}, where chance gives {CHANCE_AUC}."
    if not verdict.n_shuffles:
        return text
    reruns, as_well = count(verdict.n_shuffles, "rerun"), verdict.n_shuffles_as_good
    text += f" Of {reruns} on shuffled targets, {as_well:,} did as well ({p_clause(verdict.p)})."
    if verdict.n_shuffles < FEWEST_SHUFFLES:
        return f"{text} So few cannot decide: give --permutations {FEWEST_SHUFFLES} or more."
    if verdict.beats_chance != (verdict.auc.low > CHANCE_AUC):
        return f"{text} That test is exact, so it overrules the interval."
    return text


def _choice(run: Run, verdict: Verdict) -> str:
    best, metric, as_good = named(run, verdict.method), metric_name(verdict.metric), verdict.score.as_good
    others = [method.id for method in run.suite.methods if not method.is_floor and method.id != verdict.method]
    cells = {id: run.cell(id, verdict.scenario, verdict.metric.name) for id in others}
    n_rivals = sum(cell.status == "ok" for cell in cells.values())
    if not n_rivals:
        text = f"{best} is the only method to choose from."
    elif not verdict.beats_chance:
        text = f"{best} has the best {metric}, but that may be luck."
    elif not as_good:
        text = f"Use {best}. Its {metric} is clearly the best."
    else:
        text = f"Use {best}, which has the best {metric}. As good, as far as this data can tell: "
        text += ", ".join(named(run, id) for id in as_good) + "."
    if failed := [named(run, id) for id, cell in cells.items() if cell.failures]:
        text += f" Left out for a failed trial: {', '.join(failed)}."
    return text


def _expectation(run: Run, verdict: Verdict) -> str:
    design, metric, score = run.design(verdict.scenario), verdict.metric, verdict.score
    text = f"On {design.new_cases}, with {training_rows(run, verdict.scenario)}, "
    text += f"expect its {metric_name(metric)} to be {with_interval(score, metric)}. "
    text += f"Ignoring the features gives {number(verdict.chance, metric)}"
    is_in_doubt = verdict.beats_chance and metric.name != "auc" and score.low <= verdict.chance <= score.high
    text += ", which lies within that interval." if is_in_doubt else "."
    mean = run.cell(verdict.method, verdict.scenario, metric.name).mean
    if number(mean, metric) != number(score.value, metric):
        text += f" Its mean over the splits, {number(mean, metric)}, is flattered by its being chosen on them."
    if run.suite.reps == 1 and design.has_new_test_rows:
        text += " This rests on one split, so the interval is rough: more --reps would help."
    return text


def _threshold(run: Run, verdict: Verdict) -> str:
    """A high AUC says that the rows are well ranked, and not that the rare class is ever predicted."""
    task = run.task(verdict.scenario)
    found, cleared = (run.cell(verdict.method, verdict.scenario, name).mean for name in ("sensitivity", "specificity"))
    if not task.has_positive or not verdict.beats_chance or math.isnan(found + cleared):
        return ""
    text = f"In the splits it found {found:.0%} of the '{task.positive_name}' rows, "
    text += f"and took {1 - cleared:.0%} of the others for '{task.positive_name}'."
    if found < cleared - _MUCH_MORE and not verdict.metric.has_threshold:
        rivals = {id: run.cell(id, verdict.scenario, "sensitivity").mean for id in verdict.score.as_good}
        keenest = max(rivals, key=rivals.__getitem__, default=None)
        if keenest and rivals[keenest] > found + _MUCH_MORE:
            text += f" {named(run, keenest)} found {rivals[keenest]:.0%}."
        text += " To find more of them, run again with --optimise balanced-error."
    return text


def records(verdicts: Sequence[Verdict | NoVerdict]) -> list[dict[str, Any]]:
    """A scenario with no verdict has gaps, and the reason."""
    result = []
    for verdict in verdicts:
        if isinstance(verdict, NoVerdict):
            fields = dict.fromkeys(_FIELDS) | {"reason": verdict.reason}
        else:
            score = verdict.score
            values = [verdict.metric.name, verdict.method, score.value, score.low, score.high]
            values += [verdict.chance, verdict.beats_chance, score.as_good, verdict.p]
            fields = dict(zip(_FIELDS, values, strict=True))
        result.append(verdict.scenario._asdict() | fields)
    return result


def _title(run: Run, scenario: Scenario) -> str:
    return f"Verdict on {heading(run, scenario)}"


def _table(run: Run, verdict: Verdict | NoVerdict, quote_warnings: bool) -> Table:
    header, row = ["Method", "Metric", "Expected on new data", "Beats chance"], ["–"] * 4
    if isinstance(verdict, Verdict):
        expected = with_interval(verdict.score, verdict.metric)
        row = [named(run, verdict.method), metric_name(verdict.metric), expected]
        row.append("yes" if verdict.beats_chance else "not shown")
    return Table(
        _title(run, verdict.scenario), header, [[row]], sentences(run, verdict, quote_warnings), label_columns=2
    )


def render_verdicts(run: Run, verdicts: Sequence[Verdict | NoVerdict], format: str, quote_warnings: bool = True) -> str:
    if format != "text":
        return render(format, [_table(run, verdict, quote_warnings) for verdict in verdicts], records(verdicts))
    wrapper = textwrap.TextWrapper(WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
    blocks = []
    for verdict in verdicts:
        lines = (wrapper.fill(one_line(text)) for text in sentences(run, verdict, quote_warnings))
        blocks.append("\n".join([one_line(_title(run, verdict.scenario)) + ":", *lines]))
    return "\n\n".join(blocks)
