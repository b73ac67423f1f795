"""What a reader must keep in mind before acting on a verdict. The most important caution joins the answer."""

import math
from collections.abc import Iterator
from dataclasses import replace

from hetbench.analysis.verdict import Verdict
from hetbench.analysis.verdict.sites import threshold_gaps
from hetbench.core.messages import spelled
from hetbench.core.text import count, quoted
from hetbench.data.designs.repeated import FEW_GROUPS
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.formats import Aside
from hetbench.views.tasks import FEWEST_FOR_A_PERCENTAGE
from hetbench.views.words import named

_MUCH_MORE = 0.25  # a large difference between a sensitivity and a specificity
_POOR_LOSS_RATIO, _POOR_LOSS_MARGIN = 1.15, 0.03  # A log loss is poor if it exceeds another's by both of these.
_WIDE = 0.15  # An interval is wide if it covers this share of the metric's range.


def cautions(run: Run, verdict: Verdict, warnings_follow: bool) -> list[str]:
    """Return the cautions that apply, the most important first. Advice on options follows its caution, as an aside."""
    found = []
    if warnings := run.info(verdict.scenario).warnings:
        where = "below" if warnings_follow else "above"
        fact = f"Reading the data gave {count(len(warnings), 'warning')} ({where})."
        found.append(f"{fact} A leak or a batch can make scores too good to be true.")
    for check in _batches, _weak_signal, _threshold_by_site, _missed_class, _wide_interval, _poor_probabilities:
        found += check(run, verdict)
    return found


def _batches(run: Run, verdict: Verdict) -> Iterator[str]:
    if run.info(verdict.scenario).is_confounded:
        yield "Whatever a method finds may be the batch. Only new data, with mixed batches, can settle that."
    elif verdict.batch:
        yield "That estimate holds only for rows from these same batches, mixed as they are here."


def _weak_signal(run: Run, verdict: Verdict) -> Iterator[str]:
    if verdict.beats_chance or run.info(verdict.scenario).is_confounded:
        return
    name, n_tested = _least_tested(verdict)
    if n_tested < FEWEST_FOR_A_PERCENTAGE:
        tested = count(n_tested, run.design(verdict.scenario).unit)
        yield f"With {tested} of {quoted(name)} tested, even a strong signal may not show."
    else:
        yield "A weak signal may still be there, and need more data to show."


def _threshold_by_site(run: Run, verdict: Verdict) -> Iterator[str]:
    """Warn if the predicted classes are much less accurate at one held-out site than at another."""
    ranges = [
        f"its {rate} is {low.rates[rate].share:.0%} at {quoted(low.site.name)} but {high.rates[rate].share:.0%} at "
        f"{quoted(high.site.name)}"
        for rate, low, high in threshold_gaps(verdict.sites)
    ]
    if ranges:
        column = quoted(run.spec(verdict.scenario).hold_out or "")
        yield (
            f"The decision threshold of {named(run, verdict.method)} does not carry over between values of {column}: "
            f"{', and '.join(ranges)}. Check it on labelled rows of any new value before using the predicted classes."
        )


def positive_rates(run: Run, verdict: Verdict) -> tuple[float, float] | None:
    """Return the chosen method's sensitivity and specificity for the positive class, if they can be estimated."""
    if verdict.accuracies:
        return verdict.accuracies[0].sensitivity.value, verdict.accuracies[0].specificity.value
    task = run.task(verdict.scenario)
    if task.name != "multi-class" or not task.has_positive:
        return None
    if verdict.n_tested[task.positive_name] < FEWEST_FOR_A_PERCENTAGE and not run.design(verdict.scenario).has_groups:
        return None
    found, cleared = (run.cell(verdict.method, verdict.scenario, name).mean for name in ("sensitivity", "specificity"))
    return None if math.isnan(found + cleared) else (found, cleared)


def _missed_class(run: Run, verdict: Verdict) -> Iterator[str]:
    """Warn if the positive class is seldom predicted. A high AUC says only that the rows are ranked well."""
    rates = positive_rates(run, verdict)
    if rates is None or not verdict.beats_chance or verdict.metric.has_threshold:
        return
    sensitivity, specificity = rates
    if sensitivity >= specificity - _MUCH_MORE:
        return
    best, positive = named(run, verdict.method), quoted(run.task(verdict.scenario).positive_name)
    share = "most" if sensitivity < 0.5 else "many"
    yield f"At its default threshold, {best} misses {share} of the {positive} rows: see its sensitivity below."
    if not any(other.classified.rule == "balanced" for other in verdict.accuracies):  # Their table gives this advice.
        yield Aside(f"To find more {positive} rows, run again with {spelled('optimise', 'balanced-error')}.")


def _wide_interval(run: Run, verdict: Verdict) -> Iterator[str]:
    """Say why the interval of the estimate is rough or wide, if it is."""
    scenario, design = verdict.scenario, run.design(verdict.scenario)
    n_splits = len(run.cell(verdict.method, scenario, verdict.metric.name).by_rep) or len(run.splits(scenario))
    if design.pools_rounds:
        n_splits = len(run.splits(scenario))
    if n_splits == 1 and design.has_new_test_rows:
        yield "The estimate rests on one split, so its interval is rough. More splits would help."
        return
    least, most = verdict.metric.bounds
    span = verdict.chance if math.isinf(most) else most - (0 if math.isinf(least) else least)
    if verdict.score.high - verdict.score.low < _WIDE * span:
        return
    if design.has_distinct_splits:
        splits = replace(design_words(run, scenario), n_splits=n_splits).splits()
        yield f"The interval is wide because it rests on only {splits}, and the next may differ."
        return
    name, n_tested = _least_tested(verdict)
    which = f" with {quoted(name)}" if len(verdict.n_tested) > 1 else ""
    yield f"The interval is wide because only {count(n_tested, design.unit)}{which} were ever tested."
    if 0 < run.info(scenario).groups <= FEW_GROUPS:
        yield Aside(f"If the groups are sites or studies, {spelled('hold_out')} scores each.")


def _least_tested(verdict: Verdict) -> tuple[str, int]:
    """Return the class or label with the fewest tested units, and their number. Those with none are ignored."""
    return min(verdict.n_tested.items(), key=lambda item: item[1] or math.inf)


def _poor_probabilities(run: Run, verdict: Verdict) -> Iterator[str]:
    """Warn if a method that is as good has much better probabilities, which a good ranking does not guarantee."""
    ids = verdict.method, *verdict.as_good
    losses = {id: run.for_choosing.cell(id, verdict.scenario, "log-loss").mean for id in ids}
    own = losses[verdict.method]
    better = [id for id, loss in losses.items() if own > _POOR_LOSS_RATIO * loss + _POOR_LOSS_MARGIN]
    if better and verdict.beats_chance:
        best = min(better, key=losses.__getitem__)
        yield (
            f"If probabilities matter, prefer {named(run, best)}: its log loss is {losses[best]:.2f}, against "
            f"{own:.2f} for {named(run, verdict.method)}."
        )
