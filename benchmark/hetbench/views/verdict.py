"""A verdict in plain sentences, and as tables and records."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.statistics import ALPHA
from hetbench.analysis.verdict import FEWEST_SHUFFLES, QUICK_LEVEL, NoVerdict, Signal, Verdict, pools_splits
from hetbench.analysis.verdict.resampling import Interval
from hetbench.core.metrics import Metric
from hetbench.core.text import count, listed, one_line, quoted, rounded
from hetbench.data.designs.repeated import FEW_GROUPS
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.caveats import selection_caveats
from hetbench.views.formats import Table, render
from hetbench.views.formats.plain import WIDTH
from hetbench.views.words import heading, method_name, p_clause, signed, training_rows

_MUCH_MORE = 0.25  # of the rows of a class
_POOR_LOSS, _LEAST_LOSS = 1.15, 0.03  # times another method's log loss, and more
_FAR = 4  # tolerances
_WIDE = 0.15  # of the metric's range
FEWEST_FOR_A_SHARE = 5  # rows
_FIELDS = ("metric", "method", "estimate", "low", "high", "chance", "beats_chance", "as_good", "permutation_p")


def metric_name(metric: Metric) -> str:
    return metric.title.removesuffix(", %")


def short_name(metric: Metric) -> str:
    return metric_name(metric).removeprefix("label-averaged ")


def number(value: float, metric: Metric) -> str:
    """With a digit less than in tables: an estimate is never that sharp."""
    return f"{value:z.{max(metric.decimals - 1, 0)}f}{'%' if '%' in metric.title else ''}"


def with_interval(score: Interval, metric: Metric) -> str:
    if len({number(value, metric) for value in (score.low, score.value, score.high)}) < 3:
        metric = metric._replace(decimals=metric.decimals + 1)
    return f"{number(score.value, metric)} (95% interval {number(score.low, metric)} to {number(score.high, metric)})"


def named(run: Run, id: str) -> str:
    return method_name(run, next(method for method in run.suite.methods if method.id == id))


def sentences(run: Run, verdict: Verdict | NoVerdict, quote_warnings: bool = True) -> list[str]:
    """A short paragraph for each question."""
    if isinstance(verdict, NoVerdict):
        return [f"No verdict. {verdict.reason}"]
    answers = _signal, _batch, _gain, _choice, _probabilities, _expectation, _in_units, _threshold
    paragraphs = [answer(run, verdict) for answer in answers]
    if warnings := run.info(verdict.scenario).warnings:
        caution = (
            "A leak of the target, a batch, or related rows on both sides of a split make scores too good to be true."
        )
        fact = f"Reading the data gave {count(len(warnings), 'warning')}"
        paragraphs += [f"{caution} {fact}:", *warnings] if quote_warnings else [f"{caution} {fact}: see above."]
    return list(filter(None, paragraphs))


def _signal(run: Run, verdict: Verdict) -> str:
    signal, spec, design = verdict.signal, run.spec(verdict.scenario), run.design(verdict.scenario)
    column = spec.batch or spec.hold_out
    if column and run.info(verdict.scenario).is_confounded:
        return (
            f"The target and {quoted(column)} cannot be told apart, as all the rows of each of its values have the "
            "same target. Whatever a method finds may be the batch. Only new rows, with unlike targets in one batch, "
            "can settle that."
        )
    where = f" within the values of {quoted(column)}" if column else ""
    task, judged = run.task(verdict.scenario), verdict.batch.within if verdict.batch else verdict.signal_score
    if not signal.is_shown:
        text = f"No method is shown to beat chance{where}. "
        name, n_tested = _least_tested(verdict)
        if n_tested < FEWEST_FOR_A_SHARE:
            text += f"With {count(n_tested, design.unit)} of {quoted(name)} tested, even a strong signal may not show."
        else:
            text += "A weak signal may still be there, and need more data to show."
    elif judged and judged.low > task.chance:
        text = f"There is signal{where}: the best method beats chance."
    else:
        text = f"There is signal{where}, but how well these methods can use it is not settled."
    if verdict.metric.name != task.signal_metric:
        best = with_interval(verdict.signal_score, verdict.signal_metric)
        text += f" The best {short_name(verdict.signal_metric)} is {best}, where chance gives {task.chance}."
    if not math.isnan(signal.quick_p):
        kind = "An exact" if design.has_exact_shuffles else "An approximate"
        text += f" {kind} test on shuffled targets gives p = {signal.quick_p:.3f}"
        if signal.quick_p > QUICK_LEVEL and signal.is_shown_without_reruns:
            text += ", but it tries only simple models, and the methods' own scores are beyond chance"
        elif QUICK_LEVEL < signal.quick_p <= ALPHA:
            text += f", and it takes {QUICK_LEVEL}, since the methods' own scores get a chance too"
        text += "."
    return text + _reruns(signal)


def _reruns(signal: Signal) -> str:
    if not signal.n_reruns:
        return ""
    reruns = count(signal.n_reruns, "rerun")
    text = f" Of {reruns} on shuffled targets, {signal.n_reruns_as_good:,} did as well ({p_clause(signal.reruns_p)})."
    if signal.n_reruns < FEWEST_SHUFFLES:
        return f"{text} So few cannot decide: give --permutations {FEWEST_SHUFFLES} or more."
    if signal.is_shown != signal.is_shown_without_reruns:
        return f"{text} That test is of these very methods, so it overrules the rest."
    return text


def _batch(run: Run, verdict: Verdict) -> str:
    effect, info, metric = verdict.batch, run.info(verdict.scenario), verdict.signal_metric
    if effect is None:
        return ""
    name = short_name(metric)
    text = f"Knowing only a row's {quoted(run.spec(verdict.scenario).batch or '')} gives "
    text += f"{'an' if name.startswith('A') else 'a'} {name} of {number(effect.alone, metric)}."
    if effect.within:
        text += f" Among rows of one batch the best {name}, that of {named(run, effect.method)}, is "
        text += f"{with_interval(effect.within, metric)}; "
        text += f"among all rows it is {number(verdict.signal_score.value, metric)}."
    elif effect.n_mixed_rows:
        text += " Too few unlike rows of one batch were tested together for a score within batches."
    if 0 < effect.n_mixed_rows < info.rows / 2:
        text += (
            f" Only {effect.n_mixed_rows:,} of the {info.rows:,} rows are in a batch whose rows differ in their target."
        )
    return text


def _gain(run: Run, verdict: Verdict) -> str:
    gain, metric, covariates = verdict.gain, verdict.metric, run.info(verdict.scenario).covariates
    if gain is None:
        return "The model of the covariates alone failed, so there is no gain to judge." if covariates else ""
    text = f"The features {'add' if verdict.has_gain else 'are not shown to add'} to {listed(map(quoted, covariates))}."
    ends = f"{_change(gain.low, metric)} to {_change(gain.high, metric)}"
    return (
        f"{text} Alone, the covariates' {metric_name(metric)} is {number(verdict.covariates, metric)}. With the "
        f"features it changes by {_change(gain.value, metric)} (95% interval {ends})."
    )


def _change(value: float, metric: Metric) -> str:
    return signed(value, max(metric.decimals - 1, 0)) + (" points" if "%" in metric.title else "")


def _choice(run: Run, verdict: Verdict) -> str:
    best, metric = named(run, verdict.method), metric_name(verdict.metric)
    if not verdict.behind:
        text = f"{best} is the only method to choose from."
    elif not verdict.beats_chance:
        text = f"{best} has the best {metric}, but that may be {'the batch, or ' if verdict.batch else ''}luck."
    elif not verdict.as_good:
        text = f"Use {best}. Its {metric} is clearly the best."
    else:
        nearest_first = sorted(verdict.as_good, key=lambda id: verdict.behind[id].value)
        rivals = "; ".join(_how_far_behind(run, verdict, id) for id in nearest_first)
        text = f"Use {best}, which has the best {metric}. This data cannot tell it from: {rivals}."
    cells = {m.id: run.cell(m.id, verdict.scenario, verdict.metric.name) for m in run.suite.methods if m.competes}
    if failed := [named(run, id) for id, cell in cells.items() if cell.failures]:
        text += f" Left out for a failed trial: {', '.join(failed)}."
    board = Scoreboard(run, verdict.metric, [verdict.scenario], list(run.suite.methods))
    text = " ".join([text, *selection_caveats(board, {method.id: named(run, method.id) for method in board.methods})])
    return text


def _probabilities(run: Run, verdict: Verdict) -> str:
    """A method can rank the rows well and still be far too sure, or too timid."""
    losses = {id: run.cell(id, verdict.scenario, "log-loss").mean for id in (verdict.method, *verdict.as_good)}
    own = losses[verdict.method]
    better = [id for id, loss in losses.items() if own > _POOR_LOSS * loss + _LEAST_LOSS]
    if not (better and verdict.beats_chance):
        return ""
    best = min(better, key=losses.__getitem__)
    return (
        f"In the splits its probabilities were poor: their log loss is {own:.2f}, against {losses[best]:.2f} for "
        f"{named(run, best)}, which this data cannot tell from it otherwise. If the probabilities matter, prefer "
        "that one."
    )


def _how_far_behind(run: Run, verdict: Verdict, id: str) -> str:
    gap, _, most = (_change(abs(value), verdict.metric).lstrip("+") for value in verdict.behind[id])
    return f"{named(run, id)}, which is {gap} behind and may be up to {most} worse"


def _expectation(run: Run, verdict: Verdict) -> str:
    design, metric, score = run.design(verdict.scenario), verdict.metric, verdict.score
    text = f"On {design.new_cases}, with {training_rows(run, verdict.scenario)}, "
    text += f"expect its {metric_name(metric)} to be {with_interval(score, metric)}. "
    text += f"Ignoring the features gives {number(verdict.chance, metric)}"
    is_in_doubt = verdict.beats_chance and score.low <= verdict.chance <= score.high
    text += ", which lies within that interval." if is_in_doubt else "."
    text += _against_the_table(run, verdict)
    if verdict.batch:
        text += " That holds only for rows of these same batches, mixed as they are here."
    return text + _why_wide(run, verdict)


def _against_the_table(run: Run, verdict: Verdict) -> str:
    metric, estimate = verdict.metric, verdict.score.value
    mean = run.cell(verdict.method, verdict.scenario, metric.name).mean
    text = f" Its mean over the splits, {number(mean, metric)},"
    if pools_splits(run, verdict.scenario):
        is_far = abs(mean - estimate) > _FAR * metric.tolerance
        return f"{text} scores each split's few rows apart, and does not allow for its being chosen on them." * is_far
    return f"{text} is flattered by its being chosen on them." * (number(mean, metric) != number(estimate, metric))


def _in_units(run: Run, verdict: Verdict) -> str:
    """R² does not say how far off a prediction is, nor why it may be negative."""
    if verdict.metric.name != "r2":
        return ""
    mean, sd = run.cell(verdict.method, verdict.scenario, "mae").mean, run.info(verdict.scenario).target_sd or 0
    text = f"Its predictions were off by {rounded(mean, mean)} on average, where the target's sd is {rounded(sd, sd)}."
    if verdict.score.value < 0 and verdict.beats_chance and run.design(verdict.scenario).has_distinct_splits:
        text += (
            " R² is negative because each test set is judged against its own mean, which no model is told. So it may "
            "put new rows in order, and still miss their level."
        )
    return text


def _why_wide(run: Run, verdict: Verdict) -> str:
    scenario, (least, most) = verdict.scenario, verdict.metric.bounds
    design, n_splits = run.design(scenario), len(run.cell(verdict.method, scenario, verdict.metric.name).by_rep)
    n_splits = n_splits or len(run.splits(scenario))
    if n_splits == 1 and design.has_new_test_rows:
        return " This rests on one split, so the interval is rough: more splits would help."
    span = verdict.chance if math.isinf(most) else most - (0 if math.isinf(least) else least)
    if verdict.score.high - verdict.score.low < _WIDE * span:
        return ""
    if design.has_distinct_splits:
        return f" The interval is wide because it rests on only {design.spread(n_splits)}, and the next may differ."
    name, n_tested = _least_tested(verdict)
    which = f" with {quoted(name)}" if len(verdict.n_tested) > 1 else ""
    text = f" The interval is wide because only {count(n_tested, design.unit)}{which} were ever tested."
    if 0 < run.info(scenario).groups <= FEW_GROUPS:
        text += " If the groups are sites or studies, --hold-out scores each."
    return text


def _least_tested(verdict: Verdict) -> tuple[str, int]:
    """Of the classes or labels that were tested at all."""
    return min(verdict.n_tested.items(), key=lambda item: item[1] or math.inf)


def _threshold(run: Run, verdict: Verdict) -> str:
    """A high AUC says that the rows are well ranked, and not that the rare class is ever predicted."""
    task = run.task(verdict.scenario)

    def rates(id: str) -> tuple[float, float]:
        found, cleared = (run.cell(id, verdict.scenario, name).mean for name in ("sensitivity", "specificity"))
        return found, 1 - cleared

    found, false_alarms = rates(verdict.method)
    is_sensitivity_given = verdict.metric.name == "sensitivity" and not math.isnan(false_alarms)
    alarms = f"That sensitivity comes with {false_alarms:.0%} of false alarms." if is_sensitivity_given else ""
    if not task.has_positive or not verdict.beats_chance or math.isnan(found + false_alarms):
        return alarms
    positive, n_positive = quoted(task.positive_name), verdict.n_tested[task.positive_name]
    if n_positive < FEWEST_FOR_A_SHARE and not run.design(verdict.scenario).has_groups:
        text = f"With {count(n_positive, 'row')} of {positive} tested, there is no telling how many such it would find."
        return f"{text} {alarms}".strip()
    text = f"On average over the splits, it found {found:.0%} of the {positive} rows, "
    text += f"and took {false_alarms:.0%} of the others for {positive}."
    if found < 1 - false_alarms - _MUCH_MORE and not verdict.metric.has_threshold:
        keenest = max(verdict.as_good, key=lambda id: rates(id)[0], default=None)
        if keenest and rates(keenest)[0] > found + _MUCH_MORE:
            text += (
                f" {named(run, keenest)} found {rates(keenest)[0]:.0%}, and took {rates(keenest)[1]:.0%} of the others."
            )
        text += " To find more of them, run again with --optimise balanced-error."
    return text


def sites_table(run: Run, verdict: Verdict) -> Table:
    """A row for each value that was held out."""
    task, metric, rows, unscored = run.task(verdict.scenario), verdict.metric, [], []
    for site, score, interval in verdict.sites:
        ends = f"{number(interval.low, metric)} to {number(interval.high, metric)}" if interval else "–"
        shown = "–" if math.isnan(score) else number(score, metric)
        rows.append([site.name, f"{site.rows:,}", task.in_brief(site.profile), shown, ends])
        if math.isnan(score):
            unscored.append(quoted(site.name))
    notes = ["Each interval is for that value alone, and for the model that was fitted on the others."]
    if unscored:
        notes.append(
            f"Left out of the mean, as one {task.noun} alone gives no {metric_name(metric)}: {listed(unscored)}."
        )
    column = run.spec(verdict.scenario).hold_out or ""
    header = [column, "Rows", task.profile_heading, metric_name(metric), "95% interval"]
    return Table(f"{named(run, verdict.method)} on each value of {quoted(column)}", header, [rows], notes)


def records(verdicts: Sequence[Verdict | NoVerdict]) -> list[dict[str, Any]]:
    """A scenario with no verdict has gaps, and the reason."""
    result = []
    for verdict in verdicts:
        fields: dict[str, Any] = dict.fromkeys(_FIELDS)
        if isinstance(verdict, NoVerdict):
            fields["reason"] = verdict.reason
        else:
            values = [verdict.metric.name, verdict.method, *verdict.score, verdict.chance, verdict.beats_chance]
            fields = dict(zip(_FIELDS, [*values, verdict.as_good, verdict.signal.reruns_p], strict=True))
        result.append(verdict.scenario._asdict() | fields)
    # These came later than the reason, so they stand after it.
    if any("reason" in record for record in result):
        result = [record | {"reason": record.get("reason")} for record in result]
    for record, verdict in zip(result, verdicts, strict=True):
        record["signal_p"] = verdict.signal.quick_p if isinstance(verdict, Verdict) else None
        if isinstance(verdict, Verdict) and verdict.gain:
            record |= dict(zip(("gain", "gain_low", "gain_high"), verdict.gain, strict=True))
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


def _sites(run: Run, verdict: Verdict | NoVerdict) -> list[Table]:
    return [sites_table(run, verdict)] if isinstance(verdict, Verdict) and verdict.sites else []


def render_verdicts(run: Run, verdicts: Sequence[Verdict | NoVerdict], format: str, quote_warnings: bool = True) -> str:
    if format != "text":
        tables = [
            table for verdict in verdicts for table in (_table(run, verdict, quote_warnings), *_sites(run, verdict))
        ]
        return render(format, tables, records(verdicts))
    wrapper = textwrap.TextWrapper(WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
    blocks = []
    for verdict in verdicts:
        lines = (wrapper.fill(one_line(text)) for text in sentences(run, verdict, quote_warnings))
        blocks.append("\n".join([one_line(_title(run, verdict.scenario)) + ":", *lines]))
        blocks += [render(format, [table], []) for table in _sites(run, verdict)]
    return "\n\n".join(blocks)
