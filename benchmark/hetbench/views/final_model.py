"""The note that explains the predictions of the final model: its tuned thresholds, or its intervals."""

import math
from collections.abc import Callable
from typing import Any

from hetbench.core.messages import spelled
from hetbench.core.metrics import TaskName
from hetbench.core.tasks import Task
from hetbench.experiment.execute.final_fit import FinalPredictions


def prediction_note(predictions: FinalPredictions, optimise: str | None) -> str:
    """Return a sentence on how to read these predictions, or nothing if they need no explanation."""
    if (rule := predictions.rule) is not None:
        decision = _DECISIONS[rule.task.name](rule.task, rule.on_scores)
        return f"As tuned by {spelled('optimise', optimise)}, {decision}."
    if predictions.coverage is None:
        return ""
    if math.isnan(predictions.coverage):
        return "There are too few rows to hold any out, so low and high are empty."
    return (
        f"About {predictions.coverage:.0%} of rows like those of the run should have their true value between low and "
        "high."
    )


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
