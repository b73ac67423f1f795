"""Upgrading `run.json` from an earlier format as it is read. No other module knows that formats exist.

`trials.csv` and the predictions have only ever gained columns, so they are read as they are.
"""

from typing import Any

FORMAT_VERSION = 4


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the contents of a `run.json` of any format as the fields of today's `Description`.

    A field that an old run lacks is left to its default wherever that default is true of the old run.
    """
    fields = {key: value for key, value in stored.items() if key != "format_version"}
    if stored["format_version"] == FORMAT_VERSION:
        return fields

    # Formats 2 and 3 gave their own number to any older run that they saved or merged. So what a run lacks is told from
    # its contents, and not from that number.
    fields.setdefault("metrics", ["error", "balanced-error", "auc", "micro-auc", "ndcg@3"])
    fields.setdefault("code", "")
    for data in fields["data"].values():
        if data.get("target_sizes"):
            data["target_names"] = list(data["target_sizes"])
        else:  # format 1 kept no names or sizes of classes, and its predictions lack the groups and probabilities
            data["target_names"] = [str(code) for code in range(data["outputs"])]
            data["supports_verdict"] = False
    for entry in fields["suite"]["datasets"]:
        entry["paper_protocol"] = bool(entry.get("file"))  # a user's data had no protocol of its own
    for part in fields.get("parts") or [fields]:
        part["mixes_processors"] = "; " in part["processor"]
    for method in fields["suite"]["methods"]:
        if method.get("label") == "Frequencies" and method.get("base") == "dummy":
            method["label"] = "Ignores features"
    return fields
