"""How scores, differences, intervals and p-values are written."""

import math
from typing import TYPE_CHECKING

from hetbench.analysis.scores.scoreboard import TIE
from hetbench.core.metrics import Metric
from hetbench.experiment.store.run import Cell

if TYPE_CHECKING:  # It imports SciPy, which `hetbench show` does not need.
    from hetbench.analysis.verdict.resampling import Interval


def _is_zero(value: float, decimals: int) -> bool:
    """Return whether the value is zero but for rounding error, judged on the scale of its last decimal."""
    return not abs(value) * 10**decimals > TIE


def signed(value: float, decimals: int) -> str:
    """Write a number with its sign."""
    return f"{0 if _is_zero(value, decimals) else value:+.{decimals}f}".replace("-", "−")


def decimals_to_show(value: float, decimals: int) -> int:
    """Return the fewest decimals, and at least `decimals`, with which a value that is not zero does not look it."""
    if not _is_zero(value, decimals):
        while round(value, decimals) == 0:
            decimals += 1
    return decimals


def difference_text(value: float, decimals: int) -> str:
    """Write a difference with its sign, and with more decimals if it would otherwise look like zero."""
    return signed(value, decimals_to_show(value, decimals))


def _estimate_decimals(metric: Metric) -> int:
    return max(metric.decimals - 1, 0)


def estimate_text(value: float, metric: Metric) -> str:
    """Write an estimated score with its unit. It has one decimal fewer than in tables, as it is less precise."""
    return f"{value:z.{_estimate_decimals(metric)}f}{metric.unit}"


def with_interval(score: "Interval", metric: Metric) -> str:
    """Write an estimated score with its interval, adding a decimal if two of the three numbers would look equal."""
    if len({estimate_text(value, metric) for value in score}) < len(score):
        metric = metric._replace(decimals=metric.decimals + 1)
    value, low, high = (estimate_text(value, metric) for value in score)
    return f"{value} (95% interval {low} to {high})"


def change_with_interval(change: "Interval", metric: Metric) -> str:
    """Write an estimated difference between two scores with its interval."""
    value, low, high = (difference_text(value, _estimate_decimals(metric)) for value in change)
    return f"{value}{' percentage points' if metric.unit else ''} (95% interval {low} to {high})"


def p_text(p: float) -> str:
    """Write a p-value for a cell of a table."""
    if math.isnan(p):
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    """Write a p-value for a sentence, such as "p = 0.012"."""
    return f"p {'' if p < 0.001 else '= '}{p_text(p)}"


def brief_decimals(metric: Metric) -> int:
    """Return a number of decimals that lets a dozen columns fit on a page."""
    return 1 if metric.unit == "%" else metric.decimals


def number_text(value: float, decimals: int) -> str:
    return "–" if math.isnan(value) else f"{value:.{decimals}f}"


def mean_and_sd(mean: float, sd: float, decimals: int) -> str:
    return f"{mean:z.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def cell_text(cell: Cell, metric: Metric) -> str:
    """Write a method's mean ± sd on one scenario, or else why it has none."""
    if cell.status == "failed":
        return f"failed {cell.failures} of {len(cell.rows)}"
    if cell.status != "ok":
        return cell.status
    partial = f" ({len(cell.by_rep)} of {cell.n_parts})" if len(cell.by_rep) < cell.n_parts else ""
    return mean_and_sd(cell.mean, cell.std, metric.decimals) + partial
