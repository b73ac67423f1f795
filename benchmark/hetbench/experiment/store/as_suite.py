"""Using a finished run as a suite: the same data, decisions of the safeguards, splits and seeds, for other methods."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.messages import Option, Text
from hetbench.core.progress import OnProgress, Progress, warnings_to
from hetbench.core.text import listed, one_line
from hetbench.experiment.model.trial import Trial
from hetbench.experiment.plan import catalogue, data_entries
from hetbench.experiment.plan.addition import Addition
from hetbench.experiment.plan.inputs import LoadedData, files_of
from hetbench.experiment.plan.lineup import asked_for
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.options import PerDatasetOptions, SuiteOptions
from hetbench.experiment.plan.planning import Plan, with_methods
from hetbench.experiment.plan.request import Request
from hetbench.experiment.plan.suite import DataSpec, Suite, file_options
from hetbench.experiment.store.folder import read_run
from hetbench.experiment.store.origin import Origin, is_known_code
from hetbench.experiment.store.run import Scenario

_RUN_AGAIN = "Run the whole comparison again with this version of hetbench, with your method in it."


class RunAsSuite:
    """A stored run, and what the user wants to add to it. `folder` is where the paths of the addition start."""

    def __init__(self, addition: Addition, folder: Path, request: Request, progress: OnProgress) -> None:
        self.path = folder / Path(addition.from_run).expanduser()
        self.run = read_run(self.path)
        self._addition, self._folder, self._request, self._progress = addition, folder, request, progress
        self._origin = Origin.recalled(self.run)

    def plan(self) -> Plan:
        specs = self._data_specs()
        self._check_options(specs)
        suite, methods = self._suite(specs), self._methods()
        files, data = {}, {}
        for spec in specs:
            tables = self._tables(spec, specs) if spec.file else {}
            data[spec.name] = self._data(spec, tables)
            if spec.file:
                files[spec.name] = {key: table for key, table in tables.items() if isinstance(table, Path)}
        run = replace(self.run, description=self.run.description.model_copy(update={"suite": suite}))
        splits = {spec.name: run.all_splits(Scenario(spec.name, 0)) for spec in specs}
        plan = Plan(suite, self._folder, files, data, {}, splits, suite.reuse)
        # The run has its own model of any covariates, which a merge brings along.
        return with_methods(plan, methods, self._request, self._progress, adds_covariates=False)

    @property
    def has_built_in_outputs(self) -> bool:
        """Whether the run saved predictions for built-in data. A merge keeps them only if both runs have them."""
        return any(not spec.file and spec.name in self.run.predictions for spec in self.run.suite.datasets)

    def check_splits(self, trials: Iterable[Trial]) -> None:
        """Refuse trials whose splits are not the run's, as could happen with another version of a library."""
        stored = {(row.dataset, row.n_train, row.rep): row.split for row in self.run.rows}
        for trial in trials:
            split = stored.get((trial.dataset, trial.n_train, trial.rep), trial.split.checksum)
            if split != trial.split.checksum and not trial.permutation:
                problem = f"Split {trial.rep} of '{trial.dataset}' cannot be made again as it is in {self.path}."
                raise InputError("different-splits", problem, _RUN_AGAIN)

    def _data_specs(self) -> list[DataSpec]:
        own, names = {spec.name: spec for spec in self.run.suite.datasets}, []
        for name in self._request.datasets:
            members = [name] if name in own else [each for each in data_entries.members_of(name) if each in own]
            if not members:
                raise unknown_name("data set of this run", name, own)
            names += members
        return [spec for name, spec in own.items() if name in names or not names]

    def _check_options(self, specs: Sequence[DataSpec]) -> None:
        """Refuse an option that would change the data, the splits or the tuning, since the runs could not be merged."""
        request = self._request
        numbering = ("reps", "first_rep") if any(spec.has_own_sizes for spec in specs) else ()
        fixed = [key for key in request.given() if key in (*PerDatasetOptions.model_fields, "optimise", *numbering)]
        if fixed := fixed + [key for key in file_options(request) if key not in ("test", "samples")]:
            problem = Text(f"The run in {self.path} decides ", Option(fixed[0]), ", so that the two can be merged.")
            raise InputError("unsuitable-option", problem, "Leave it out, or start a new comparison.")
        for key, option in ("file", "data"), ("test", "test"), ("samples", "samples"):
            if getattr(request, option) is not None and not any(getattr(spec, key) for spec in specs):
                problem = Text(f"The run in {self.path} has no file for ", Option(option), " to replace.")
                raise InputError("unsuitable-option", problem, "Leave it out.")

    def _suite(self, specs: Sequence[DataSpec]) -> Suite:
        addition, request = self._addition, self._request
        changes = addition.model_dump(exclude={"from_run", "methods"}, exclude_defaults=True)
        if addition.methods or request.methods:  # These are about the run's whole line-up, and a merge keeps its note.
            changes |= {"permutations": 0, "note": ""}
        changes |= request.given(SuiteOptions) | {"datasets": tuple(specs), "sweep": addition.sweep | request.sweep}
        return self.run.suite.model_copy(update=changes)

    def _methods(self) -> list[Method]:
        """Return the methods that were named, or else the run's built-in ones. No other code of the run is used."""
        request, stored = self._request, {spec.id: spec for spec in self.run.suite.methods}
        # The id of a built-in method asks for that method, whatever code the run has put under it.
        offered = {id: spec for id, spec in stored.items() if is_known_code(spec) or not catalogue.built_in(id)}
        new = [spec for spec in self._addition.methods if spec.id not in offered or spec.model_fields_set != {"id"}]
        named = [item for item in request.methods if isinstance(item, str)]
        if not request.methods:
            named = [spec.id for spec in self._addition.methods] or self._built_in_ids()
        offered = {id: spec for id, spec in offered.items() if id not in [spec.id for spec in new]}
        warn = warnings_to(self._progress)
        again = {id: self._origin.rebuilt(offered[id], True, warn) for id in named if id in offered}
        entries = [*new, *(spec for id, spec in offered.items() if request.methods or id in again)]
        return asked_for(entries, request, self._folder, again)

    def _built_in_ids(self) -> list[str]:
        ids = [spec.id for spec in self.run.suite.methods if is_known_code(spec)]
        others = listed(one_line(spec.id) for spec in self.run.suite.methods if spec.id not in ids)
        remedy = Text("To run one of those, or a built-in method, name it with ", Option("methods"), ".")
        if not ids:
            problem = f"The methods of {self.path} run its author's own code: {others}."
            raise InputError("untrusted-code", problem, remedy)
        if others:
            self._progress(Progress("warning", f"Left out, as its author's own code: {others}. {remedy}"))
        return ids

    def _tables(self, spec: DataSpec, specs: Sequence[DataSpec]) -> dict[str, Any]:
        """Find the data set's files. Unless they are given or noted, they may be in or above the run's folder."""
        request = self._request
        given = {"file": self._given_data(spec, specs)}
        given |= {key: getattr(request, key) for key in ("test", "samples") if getattr(spec, key)}
        return self._origin.tables(spec, given, [self._folder, self.path, self.path / "..", self.path / "../.."])

    def _given_data(self, spec: DataSpec, specs: Sequence[DataSpec]) -> Any:
        """Return the table or the path that the user gave for this data set. Several files are told apart by name."""
        data = self._request.data
        if isinstance(data, str) and (stored := files_of(spec, Path()).get("file")):
            inside = (Path(data).expanduser() / name for name in (stored, stored.name))
            if found := next(filter(Path.exists, inside), None):
                return found
        files = list(dict.fromkeys(other.file or "" for other in specs if other.file))
        if data is None or (len(files) == 1 and not isinstance(data, list)):
            return data
        paths = [path if isinstance(path, str) else "" for path in (data if isinstance(data, list) else [data])]
        names = [Path(file).name for file in files]
        if not all(Path(path).is_dir() or Path(path).name in names for path in paths) or "" in paths:
            problem = Text(Option("data"), f" does not say which of the run's files it is: {listed(files)}.")
            remedy = Text(
                "Give them under those names, give their folder, or choose one with ", Option("datasets"), "."
            )
            raise InputError("several-datasets", problem, remedy)
        return next((path for path in paths if Path(path).name == Path(spec.file or "").name), None)

    def _data(self, spec: DataSpec, tables: dict[str, Any]) -> LoadedData:
        info = self.run.description.data[spec.name]
        loaded = self._origin.read(spec, tables, self._request.mirror, self._progress)
        if loaded.dataset.design.has_tiny_splits(len(loaded.dataset.y)) != info.pools_rounds:
            problem = f"The run in {self.path} scores each small fold of '{spec.name}' alone, and they are now pooled."
            raise InputError("different-splits", problem, _RUN_AGAIN)
        return loaded._replace(warnings=info.warnings, decisions=info.safeguards)
