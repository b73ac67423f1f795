"""Finished trials, one small JSON file each. Writes are atomic, so runs can share the cache, or be killed."""

import json
from pathlib import Path

import numpy as np

from hetbench.core.files import write_atomically
from hetbench.core.paths import cached_trials
from hetbench.core.seeds import digest
from hetbench.experiment.model.outputs import Output
from hetbench.experiment.model.trial import Outcome, Trial


def _path(trial: Trial) -> Path:
    return cached_trials() / f"{trial.key}.json"


def recall(trial: Trial, needs_output: bool) -> Outcome | None:
    """None also for a damaged entry, and for one that lacks the output now wanted."""
    if trial.key is None:
        return None
    try:
        entry = json.loads(_path(trial).read_bytes())
        fields = entry["outcome"]
        if entry["checksum"] != digest(trial.key, fields) or (needs_output and fields["output"] is None):
            return None
        parts = (np.array(part) if isinstance(part, list) else part for part in fields["output"] or ())
        return Outcome(**fields | {"output": Output._make(parts) if needs_output else None})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def keep(trial: Trial, outcome: Outcome) -> None:
    if outcome.status == "ok" and trial.key is not None:
        output = outcome.output and [part.tolist() if isinstance(part, np.ndarray) else part for part in outcome.output]
        fields = vars(outcome) | {"output": output}
        write_atomically({_path(trial): json.dumps({"checksum": digest(trial.key, fields), "outcome": fields})})
