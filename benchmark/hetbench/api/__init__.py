"""The ways in: `run`, `load_run` and the object that they return, and a function for each of the other commands."""

from hetbench.api.result import RunResult, load_run
from hetbench.api.running import run

__all__ = ["RunResult", "load_run", "run"]
