"""Verdicts as records, for CSV, JSON and DataFrames. Users' scripts rely on the columns' names and order."""

from collections.abc import Sequence
from typing import Any

from hetbench.analysis.verdict import NoVerdict, Verdict

_FIELDS = ("metric", "method", "estimate", "low", "high", "chance", "beats_chance", "as_good", "permutation_p")


def records(verdicts: Sequence[Verdict | NoVerdict]) -> list[dict[str, Any]]:
    """Return a record for each scenario. One with no verdict has missing values and a `reason`."""
    has_reasons = any(isinstance(verdict, NoVerdict) for verdict in verdicts)
    return [verdict.scenario._asdict() | _fields(verdict, has_reasons) for verdict in verdicts]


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
