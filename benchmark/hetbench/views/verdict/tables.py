"""The tables of a verdict: each method against the chosen one, and the chosen method on each held-out site."""

import math

from hetbench.analysis.scores.scoreboard import direction
from hetbench.analysis.verdict import Verdict
from hetbench.analysis.verdict.contest import pools_splits
from hetbench.analysis.verdict.sites import Rate
from hetbench.core.text import listed, quoted
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.formats import Table
from hetbench.views.numbers import decimals_to_show, difference_text, estimate_text
from hetbench.views.tasks import FEWEST_FOR_A_PERCENTAGE, task_words
from hetbench.views.words import named


def methods_table(run: Run, verdict: Verdict) -> Table:
    """Return each competitor's observed score and its difference from the chosen method's, which is first."""
    metric, best = verdict.metric, named(run, verdict.method)
    # The scores get as many decimals as the differences need, so that two different scores do not look equal.
    needed = [decimals_to_show(difference.value, metric.decimals) for difference in verdict.behind.values()]
    decimals = max(needed, default=metric.decimals)
    header, note = ["Method", metric.title], _source_of_scores(run, verdict)
    rows = [[named(run, id), f"{verdict.observed[id]:z.{decimals}f}"] for id in verdict.best_first]
    if verdict.behind:
        header += ["Difference", "95% interval", "Significantly worse"]
        note += f" The differences and their intervals are relative to {best}."
        rows[0] += ["", "", ""]
    for id, row in zip(verdict.best_first[1:], rows[1:], strict=True):
        value, *ends = (-direction(metric) * loss for loss in verdict.behind[id])
        interval = " to ".join(difference_text(end, decimals) for end in sorted(ends))
        row += [difference_text(value, decimals), interval, "no" if id in verdict.as_good else "yes"]
    return Table("", header, [rows], [note])


def _source_of_scores(run: Run, verdict: Verdict) -> str:
    words = design_words(run.for_choosing, verdict.scenario)
    within = " of the training rows" if verdict.signal.is_validation else ""
    if not words.averaged_over():
        return f"Scores are from {words.single_score()}{within}."
    if pools_splits(run.for_choosing, verdict.scenario):
        return f"Scores pool the test rows of {words.splits()}{within}."
    return f"Scores are means over {words.averaged_over()}{within}."


def _rate_text(rate: Rate) -> str:
    if rate.rows >= FEWEST_FOR_A_PERCENTAGE:
        return f"{rate.share:.0%}"
    return f"{rate.right} of {rate.rows}" if rate.rows else "–"


def sites_table(run: Run, verdict: Verdict) -> Table:
    """Return the chosen method's score on each held-out site, with its interval."""
    task, metric, rows, unscored = run.task(verdict.scenario), verdict.metric, [], []
    words = task_words(task)
    for site, score, interval, rates in verdict.sites:
        ends = f"{estimate_text(interval.low, metric)} to {estimate_text(interval.high, metric)}" if interval else "–"
        shown = "–" if math.isnan(score) else estimate_text(score, metric)
        rows.append(
            [site.name, f"{site.rows:,}", words.summary(site.profile), shown, ends, *map(_rate_text, rates.values())]
        )
        if math.isnan(score):
            unscored.append(quoted(site.name))
    notes = ["Each interval is for that value alone, and for the model that was fitted on the others."]
    if unscored:
        reason = f"one {task.noun} alone gives no {metric.name_in_text}"
        notes.append(f"Left out of the mean, as {reason}: {listed(unscored)}.")
    column = run.spec(verdict.scenario).hold_out or ""
    header = [column, "Rows", words.summary_heading, metric.name_in_text, "95% interval"]
    if task.has_positive:
        header += ["Sensitivity", "Specificity"]
        notes.append(f"Sensitivity and specificity are for the class {quoted(task.positive_name)}.")
    return Table(f"{named(run, verdict.method)} on each value of {quoted(column)}", header, [rows], notes)
