"""A suite that takes its data sets and its splits from a finished run, so that the two runs can be merged."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from hetbench.core.specs import Spec, as_list, read_yaml, validated
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.options import Sweeps
from hetbench.experiment.plan.suite import MethodSpec


class Addition(Spec):
    """The contents of a suite file that adds methods to a run."""

    from_run: str  # the run's folder
    methods: Annotated[tuple[MethodSpec, ...], BeforeValidator(as_list)] = ()
    name: str = ""
    title: str = ""
    reuse: bool = False
    sweep: Sweeps = Field(default_factory=dict)


def addition(suite: str | None) -> tuple[Addition, Path] | None:
    """Return what this run folder or suite file adds, and the folder of its paths. Any other suite gives None.

    The name of a built-in suite never stands for a folder, since a run of that suite may have been saved under it.
    """
    path = Path(suite or "")
    if not suite or (suite in catalogue.suite_files() and not path.is_file()):
        return None
    if path.is_dir() or path.name == "run.json":
        return Addition(from_run=str(path if path.is_dir() else path.parent)), Path()
    contents = read_yaml(path, object) if path.is_file() else None
    if isinstance(contents, dict) and "from_run" in contents:
        return validated(Addition, {"name": path.stem} | contents, str(path)), path.parent
    return None
