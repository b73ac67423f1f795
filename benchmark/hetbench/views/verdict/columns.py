"""Verdicts as records, for CSV, JSON and DataFrames. Users' scripts rely on the columns' names and order."""

from collections.abc import Sequence
from typing import Any

from hetbench.analysis.verdict import NoVerdict, Verdict
from hetbench.experiment.store.run import Run, Scenario

_FIELDS = ("metric", "method", "estimate", "low", "high", "chance", "beats_chance", "as_good", "permutation_p")


def records(run: Run, verdicts: Sequence[Verdict | NoVerdict]) -> list[dict[str, Any]]:
    """Return a record for each scenario. One with no verdict has missing values and a `reason`."""
    has_reasons = any(isinstance(verdict, NoVerdict) for verdict in verdicts)
    found = [verdict.scenario._asdict() | _fields(verdict, has_reasons) for verdict in verdicts]
    later = [_about_data(run, verdict.scenario) | _accuracy(verdict) | _panel(verdict) for verdict in verdicts]
    columns = dict.fromkeys(column for record in (*found, *later) for column in record)
    return [columns | record | more for record, more in zip(found, later, strict=True)]


def _with_ends(name: str, interval: Sequence[float | None]) -> dict[str, Any]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval, strict=True))


def _accuracy(verdict: Verdict | NoVerdict) -> dict[str, Any]:
    if isinstance(verdict, NoVerdict) or not verdict.accuracies:
        return {}
    own = verdict.accuracies[0]
    fields = {"threshold": own.classified.threshold, "prevalence": own.prevalence}
    for name, interval in own.measures.items():
        fields |= _with_ends(name, interval)
    return fields


def _panel(verdict: Verdict | NoVerdict) -> dict[str, Any]:
    if isinstance(verdict, NoVerdict) or verdict.panels is None:
        return {}
    panel, missing = verdict.panels.recommended, [None] * 3
    fields = {"panel": panel.method if panel else None} | _with_ends("panel_estimate", verdict.panels.score or missing)
    return fields | _with_ends("panel_loss", panel.behind if panel else missing)


def _about_data(run: Run, scenario: Scenario) -> dict[str, Any]:
    info = run.info(scenario)
    codes = ["off"] if run.spec(scenario).no_safeguards else [decision.code for decision in info.safeguards]
    return {"safeguards": codes, "positive": info.positive}


def _fields(verdict: Verdict | NoVerdict, has_reasons: bool) -> dict[str, Any]:
    if isinstance(verdict, NoVerdict):
        return dict.fromkeys(_FIELDS) | {"reason": verdict.reason, "signal_p": None}
    values = [verdict.metric.name, verdict.method, *verdict.score, verdict.chance, verdict.beats_chance]
    fields = dict(zip(_FIELDS, [*values, verdict.as_good, verdict.signal.permutation_p], strict=True))
    if has_reasons:
        fields["reason"] = None
    fields["signal_p"] = verdict.signal.signal_p
    if verdict.gain:
        fields |= _with_ends("gain", verdict.gain)
    return fields
