"""The note that explains the predictions of the final model: its tuned thresholds, or its intervals."""

import math
from collections.abc import Callable
from typing import Any

from hetbench.core.messages import spelled
from hetbench.core.metrics import TaskName
from hetbench.core.tasks import Task
from hetbench.experiment.execute.final_fit import FinalPredictions
from hetbench.experiment.model.regressors import COVERAGE, FEWEST_UNITS, Limits


def prediction_note(predictions: FinalPredictions, optimise: str | None) -> str:
    """Return a sentence on how to read these predictions, or nothing if they need no explanation."""
    if (rule := predictions.rule) is not None:
        decision = _DECISIONS[rule.task.name](rule.task, rule.on_scores)
        return f"As tuned by {spelled('optimise', optimise)}, {decision}."
    if predictions.coverage is None or predictions.limits is None:
        return ""
    return f"{_intervals(predictions.coverage)} {_limits(predictions.limits)}".strip()


def _intervals(coverage: float) -> str:
    if math.isnan(coverage):
        return (
            f"Low and high are empty. A {COVERAGE:.0%} interval needs the errors on at least {FEWEST_UNITS} "
            "independent rows, groups or sites, and the run has too few."
        )
    return f"About {coverage:.0%} of rows like those of the run should have their true value between low and high."


def _limits(limits: Limits) -> str:
    if math.isfinite(limits.high):
        return f"The target looks like a share of {limits.high:g}, so every value is kept between 0 and that."
    return "The target is never negative, so no value is below 0." if math.isfinite(limits.low) else ""


def _binary_decision(task: Task, threshold: float) -> str:
    return f"a row is called '{task.positive_name}' where that class's probability is above {threshold:.4g}"


def _multi_class_decision(task: Task, thresholds: list[float]) -> str:
    return (
        f"a row gets the class whose probability is the greatest multiple of its threshold ({_each(task, thresholds)})"
    )


def _multi_label_decision(task: Task, thresholds: list[float]) -> str:
    return f"a row gets each label whose probability is above its threshold ({_each(task, thresholds)})"


def _each(task: Task, thresholds: list[float]) -> str:
    return ", ".join(f"'{name}' {threshold:.4g}" for name, threshold in zip(task.names, thresholds, strict=True))


_DECISIONS: dict[TaskName, Callable[[Task, Any], str]] = {
    "binary": _binary_decision,
    "multi-class": _multi_class_decision,
    "multi-label": _multi_label_decision,
}
