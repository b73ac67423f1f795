"""The table of `hetbench features`."""

from collections.abc import Sequence

from hetbench.core.text import count
from hetbench.views.formats import Record, Table, render

SHOWN = 20  # to a person, unless asked for more


def render_features(records: Sequence[Record], method: str, top: int | None, format: str) -> str:
    """`records` has every feature, the most important first."""
    if format in ("csv", "json"):
        flags = {True: "true", False: "false"} if format == "csv" else {True: True, False: False}
        return render(format, [], [{**record, "reliable": flags[record["reliable"]]} for record in records[:top]])
    rows = [
        [
            *(record["feature"], f"{record['importance']:.3f}", f"{record['stability']:.1f}"),
            *("yes" if record["reliable"] else "no", f"{record['alone']:.3f}", f"{record['in_model']:.3f}"),
        ]
        for record in records[: top or SHOWN]
    ]
    n_reliable = sum(record["reliable"] for record in records)
    finding = f"Reliable, as chance hardly ever makes a feature look so good: {n_reliable:,} of {len(records):,}."
    notes = [
        finding if n_reliable else "No feature is reliable: chance alone could give this ranking.",
        "Importance is a share of the target's variance, from 0 to 1: what the feature explains alone, or what "
        f"{method} loses on test rows when it is shuffled, whichever is more. Stability is the share of splits in "
        "which it beats what the luckiest feature reaches by chance.",
        "This shows association, not cause. A feature may stand in for another, or for the batch.",
    ]
    title = f"The {len(rows)} most important of {count(len(records), 'feature')}"
    header = ["Feature", "Importance", "Stability", "Reliable", "Alone", "In the model"]
    return render(format, [Table(title if len(rows) < len(records) else "Features", header, [rows], notes)], [])
