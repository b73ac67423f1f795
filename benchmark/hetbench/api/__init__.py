"""The entry points: `run`, `load_run` and the object that they return, and a function for each other command."""

from hetbench.api.result import RunResult, load_run
from hetbench.api.running import run

__all__ = ["RunResult", "load_run", "run"]
