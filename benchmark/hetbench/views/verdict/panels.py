"""What the verdict says of a run's panels: the smallest that will do, and how much worse it may be."""

import shlex
from collections.abc import Iterator

from hetbench.analysis.verdict import Verdict
from hetbench.analysis.verdict.resampling import Interval
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.formats import Aside
from hetbench.views.numbers import decimals_to_show, with_interval


def panel_answer(run: Run, verdict: Verdict) -> list[str]:
    """Return the line of the answer that is about panels, or no line if the run compared none."""
    if verdict.panels is None:
        return []
    if not verdict.beats_chance:
        return ["No panel is recommended, because no signal is shown."]
    if not verdict.features_help:
        return ["No panel is recommended, because the features are not shown to add to the covariates."]
    panel, score, metric = verdict.panels.recommended, verdict.panels.score, verdict.metric.name_in_text
    best, where = verdict.best, " within the training rows" if verdict.signal.is_validation else ""
    if panel is None or score is None:
        nearest = min(verdict.panels.by_size, key=lambda panel: panel.behind.value)
        return [
            f"Every panel is significantly worse than {best}, which has the best {metric}{where}. The nearest is "
            f"{nearest.method}, whose {metric} is worse by {_loss(nearest.behind, verdict)}."
        ]
    if panel.method == verdict.best:
        smaller = ", and every smaller panel is significantly worse" if panel != verdict.panels.by_size[0] else ""
        text = f"For a small panel, use {panel.method}: it has the best {metric} of all the methods{where}{smaller}."
    else:
        text = (
            f"The smallest panel that is not significantly worse than the best method, {best}, is {panel.method}. "
            f"Its {metric}{where} is worse by {_loss(panel.behind, verdict)}."
        )
    if panel.method != verdict.method:  # Otherwise the answer has already given its score.
        cases = design_words(run, verdict.scenario).new_cases()
        text += f" On {cases}, expect the panel's {metric} to be {with_interval(score, verdict.metric)}."
        if score.low <= verdict.chance <= score.high:
            text += " That interval includes the score of chance."
    return [text]


def _loss(behind: Interval, verdict: Verdict) -> str:
    metric = verdict.metric
    decimals, unit = decimals_to_show(behind.value, metric.decimals), " percentage points" if metric.unit else ""
    return f"{behind.value:z.{decimals}f}{unit}, and may be worse by as much as {behind.high:.{decimals}f}"


def equation_command(run: Run, verdict: Verdict) -> Iterator[str]:
    """Name the command that prints the recommended panel's equation."""
    if verdict.panels and (panel := verdict.panels.recommended):
        dataset = ["--dataset", verdict.scenario.dataset] if len(run.suite.datasets) > 1 else []
        command = shlex.join(["hetbench", "features", "RUN", *dataset, "--method", panel.method])
        yield Aside(f"For the panel's members and its equation: `{command}`, where RUN is the run's folder.")
