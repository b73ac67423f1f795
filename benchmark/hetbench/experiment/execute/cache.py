"""The cache of finished trials, one small JSON file each. Writes are atomic, so runs can share it or be killed."""

import contextlib
import json
import secrets
from pathlib import Path

import numpy as np

from hetbench.core.files import write_atomically
from hetbench.core.paths import cached_trials
from hetbench.core.seeds import digest
from hetbench.experiment.model.outputs import Output
from hetbench.experiment.model.trial import Outcome, Trial


class TrialCache:
    """The cache, as one run sees it.

    A user's estimator may depend on things that its key does not cover, such as a file of settings. Its trials are
    therefore returned only if the user asked to reuse them, or if they were computed by an unfinished attempt at this
    same run. Each attempt has a random token, which is stored with its trials and, until it finishes, in a marker file.
    """

    def __init__(self, run_checksum: str, reuse: bool) -> None:
        self._marker, self._reuse = cached_trials() / f"{run_checksum}.unfinished", reuse
        try:
            self._token = self._marker.read_text(encoding="utf-8", errors="replace")
        except OSError:
            self._token = secrets.token_hex(8)

    def start(self) -> None:
        write_atomically({self._marker: self._token})

    def finish(self) -> None:
        with contextlib.suppress(OSError):
            self._marker.unlink()

    def has(self, trial: Trial) -> bool:
        return _path(trial).is_file()

    def recall(self, trial: Trial, needs_output: bool) -> Outcome | None:
        """Return the trial's outcome, or None if its entry is absent, damaged, untrusted or lacks the output."""
        try:
            entry = json.loads(_path(trial).read_bytes())
            fields = entry["outcome"]
            if entry["checksum"] != digest(trial.key, fields) or (needs_output and fields["output"] is None):
                return None
            if not (trial.method.spec.is_built_in or self._reuse or entry["token"] == self._token):
                return None
            parts = (np.array(part) if isinstance(part, list) else part for part in fields["output"] or ())
            return Outcome(**fields | {"output": Output._make(parts) if needs_output else None})
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def keep(self, trial: Trial, outcome: Outcome) -> None:
        """Store a successful trial. A failure removes any earlier entry, which must not stand in for it later."""
        if outcome.status != "ok":
            _path(trial).unlink(missing_ok=True)
            return
        output = outcome.output and [part.tolist() if isinstance(part, np.ndarray) else part for part in outcome.output]
        fields = vars(outcome) | {"output": output}
        entry = {"checksum": digest(trial.key, fields), "token": self._token, "outcome": fields}
        write_atomically({_path(trial): json.dumps(entry)})


def _path(trial: Trial) -> Path:
    return cached_trials() / f"{trial.key}.json"
