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
    columns = dict.fromkeys(column for record in found for column in record)
    return [
        columns | record | _about_data(run, verdict.scenario) for record, verdict in zip(found, verdicts, strict=True)
    ]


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
        fields |= dict(zip(("gain", "gain_low", "gain_high"), verdict.gain, strict=True))
    return fields
