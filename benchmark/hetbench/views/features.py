"""The table of `hetbench features`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from hetbench.core.text import count, listed, quoted
from hetbench.views.formats import Record, Table, render
from hetbench.views.numbers import p_text
from hetbench.views.panel_equation import equation_table, members_table

SHOWN = 20  # Formats for people show this many features by default.


def render_features(records: Sequence[Record], about: Mapping[Any, Any], top: int | None, format: str) -> str:
    """Write the top features. `records` has them all, the most important first; `about` says how they were ranked."""
    terms = [record for record in records if record.get("role")]  # of a panel's equation
    if format in ("csv", "json"):
        return render(format, [], [_blanked(record) for record in records[: top and max(top, len(terms))]])
    if not terms:
        return render(format, [_ranking_table(records, about, top)], [])
    members = list({term["feature"]: term for term in terms if term["role"] == "member"}.values())
    others = records[len(terms) :]
    ranking = _ranking_table(sorted([*members, *others], key=lambda record: -record["importance"]), about, top)
    return render(format, [equation_table(terms, about["method"]), members_table(members, others), ranking], [])


def _blanked(record: Record) -> Record:
    """Return the record with None for NaN, which in a spreadsheet is an empty cell."""
    return {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in record.items()}


def _ranking_table(records: Sequence[Record], about: Mapping[Any, Any], top: int | None) -> Table:
    rows = [_row(record) for record in records[: top or SHOWN]]
    n_reliable = sum(record["reliable"] for record in records)
    summary = f"Reliable, and so very unlikely to be chance: {n_reliable:,} of {len(records):,}."
    if about.get("rules_out_signal"):
        summary = "No feature is called reliable, whatever its p-value, for the reason that the verdict gives."
    elif not n_reliable:
        summary = "No feature is reliable: chance alone could give this ranking."
    notes = [
        summary,
        "Importance is a share of the target's variance, from 0 to 1: what the feature explains alone, or what "
        f"{about['method']} loses on test rows when it is permuted, whichever is more. Stability is the share of "
        "splits in which it does better than the best feature does by chance.",
        "A reliable feature has a stability of at least 0.5, and p ≤ 0.01. The p-value allows for the number of "
        "features, and is the smaller of those for the feature alone and in the model.",
        _about_direction(about.get("positive")),
        *background_of(about),
        "This shows association, not cause. A feature may stand in for another, or for a batch that was not named.",
    ]
    title = f"The {len(rows)} most important of {count(len(records), 'feature')}"
    header = ["Feature", "Importance", "Stability", "Reliable", "Alone", "In the model", "Direction", "p"]
    return Table(title if len(rows) < len(records) else "Features", header, [rows], notes)


def _about_direction(positive: Any) -> str:
    if positive is None:
        return "'Up' means that the feature by itself rises with the target, or is higher in the class that is named."
    return f"'Up' means that the feature by itself is higher in {quoted(str(positive))}, or that a category favours it."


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
    stability, p = f"{record['stability']:.1f}", p_text(record["p"])
    return [record["feature"], importance, stability, reliable, alone, in_model, record["direction"], p]
