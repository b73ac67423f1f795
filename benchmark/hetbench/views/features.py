"""The table of `hetbench features`."""

from collections.abc import Mapping, Sequence
from typing import Any

from hetbench.core.text import count, listed, quoted
from hetbench.views.formats import Record, Table, render

SHOWN = 20  # Formats for people show this many features by default.


def render_features(records: Sequence[Record], about: Mapping[Any, Any], top: int | None, format: str) -> str:
    """Write the top features. `records` has them all, the most important first; `about` says how they were ranked."""
    if format in ("csv", "json"):
        return render(format, [], records[:top])
    rows = [_row(record) for record in records[: top or SHOWN]]
    n_reliable = sum(record["reliable"] for record in records)
    summary = f"Reliable, and so very unlikely to be chance: {n_reliable:,} of {len(records):,}."
    notes = [
        summary if n_reliable else "No feature is reliable: chance alone could give this ranking.",
        "Importance is a share of the target's variance, from 0 to 1: what the feature explains alone, or what "
        f"{about['method']} loses on test rows when it is permuted, whichever is more. Stability is the share of "
        "splits in which it does better than the best feature does by chance.",
        *background_of(about),
        "This shows association, not cause. A feature may stand in for another, or for a batch that was not named.",
    ]
    title = f"The {len(rows)} most important of {count(len(records), 'feature')}"
    header = ["Feature", "Importance", "Stability", "Reliable", "Alone", "In the model"]
    return render(format, [Table(title if len(rows) < len(records) else "Features", header, [rows], notes)], [])


def background_of(about: Mapping[Any, Any]) -> list[str]:
    """Return the notes on the batch and the covariates that the features were judged against."""
    notes = []
    if batch := about.get("batch"):
        notes.append(
            f"Features are compared within the values of {quoted(batch)}, and get no credit for telling them apart."
        )
    if about.get("is_confounded"):
        notes.append("The target never differs within one, so the two cannot be told apart, and nothing can be ranked.")
    if covariates := about.get("covariates"):
        notes.append(f"Each share is what the feature adds to {listed(map(quoted, covariates))}.")
    return notes


def _row(record: Record) -> list[str]:
    importance, alone, in_model = (f"{record[share]:.3f}" for share in ("importance", "alone", "in_model"))
    reliable = "yes" if record["reliable"] else "no"
    return [record["feature"], importance, f"{record['stability']:.1f}", reliable, alone, in_model]
