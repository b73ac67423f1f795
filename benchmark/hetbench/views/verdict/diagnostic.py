"""The verdict's table of sensitivity, specificity and predictive values, with the thresholds that they refer to."""

import math
from collections.abc import Iterator

from hetbench.analysis.verdict import Verdict
from hetbench.analysis.verdict.final_classes import Classified
from hetbench.analysis.verdict.resampling import Interval
from hetbench.core.messages import spelled
from hetbench.core.text import quoted
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.formats import Aside, Table
from hetbench.views.words import named

_HEADER = ["Method", "Threshold", "Sensitivity", "Specificity", "PPV", "NPV"]


def accuracy_table(run: Run, verdict: Verdict) -> Table:
    """Return a row for the chosen method, and for any recommended panel, at each threshold."""
    rows = [
        [own.classified.method, _threshold_text(own.classified), *map(rate_text, own.measures.values())]
        for own in verdict.accuracies
    ]
    title = f"Accuracy for the class {quoted(run.task(verdict.scenario).positive_name)}, with 95% intervals"
    return Table(title, _HEADER, [rows], list(_notes(run, verdict)), label_columns=2)


def rate_text(rate: Interval, if_undefined: str = "–") -> str:
    """Write a share as a percentage, with its interval in brackets."""
    if math.isnan(rate.value):
        return if_undefined
    value, low, high = (percentage(share).removesuffix("%") for share in rate)
    return f"{value}% ({low}–{high})"


def percentage(share: float, near: float = 0.01) -> str:
    """Write a share as a percentage. It gets a decimal near 0% and 100%, where whole numbers would hide too much."""
    return f"{share:.1%}" if 1e-9 < min(share, 1 - share) < near else f"{share:.0%}"


def _threshold_text(classified: Classified) -> str:
    if classified.threshold is None:
        return "its own" if classified.rule == "own" else classified.rule
    return f"{classified.threshold:.4g}" + (" (balanced)" if classified.rule == "balanced" else "")


def _notes(run: Run, verdict: Verdict) -> Iterator[str]:
    design, positive = run.design(verdict.scenario), quoted(run.task(verdict.scenario).positive_name)
    rules = {own.classified.rule: own.classified for own in verdict.accuracies}
    prevalence = percentage(verdict.accuracies[0].prevalence, near=0.1)
    yield (
        f"PPV and NPV are the positive and negative predictive values. They hold where {prevalence} of the rows are "
        f"{positive}, as among those tested, and change with that prevalence."
    )
    if design.has_distinct_splits and not design.pools_rounds:
        yield f"Sensitivity and specificity are means over {design_words(run, verdict.scenario).averaged_over()}."
    if design.is_validation and rules.keys() & {"half", "tuned"}:
        yield f"A row is called {positive} if its probability is above the threshold, as in `hetbench predict`."
    elif "half" in rules:
        yield (
            f"A row is called {positive} if its calibrated probability is above 0.5, as in `hetbench predict`. The "
            "run's table of scores is from before calibration, so it can differ."
        )
    elif "tuned" in rules:
        yield (
            "Each split tuned its threshold within its training rows. `hetbench predict` tunes one in the same way on "
            "all the rows, and prints it."
        )
    if "own" in rules:
        yield f"{named(run, rules['own'].method)} predicts the classes by its own rule, as in `hetbench predict`."
    if "balanced" in rules:
        yield "The balanced threshold was chosen within the training rows to weigh both classes equally."
        yield Aside(f"To predict by such a threshold, run again with {spelled('optimise', 'balanced-error')}.")
