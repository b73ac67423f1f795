"""Finding a finished run's data and methods again, in order to refit them.

A run folder is made to be shared, so it has no absolute paths, and anyone may have edited it. The paths, and the
descriptions of the user's own methods, are noted separately in this machine's cache.
"""

import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.files import write_atomically
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import TaskName
from hetbench.core.paths import noted_paths
from hetbench.core.progress import OnProgress
from hetbench.core.tasks import TASKS
from hetbench.core.text import file_name, one_line
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.command_method import CommandMethod
from hetbench.experiment.plan.inputs import LoadedData, files_of, load_built_in, load_own, with_design
from hetbench.experiment.plan.method import CHOOSE_ANOTHER_METHOD, Method
from hetbench.experiment.plan.planning import Plan
from hetbench.experiment.plan.suite import DataSpec, MethodSpec
from hetbench.experiment.store.folder import destination, write_run
from hetbench.experiment.store.merging import NamedRun, merged
from hetbench.experiment.store.run import Run, Scenario

_IF_DATA_CHANGED = (
    Text("Give the original file with ", Option("data"), "."),
    "If the data was meant to change, or a newer hetbench reads it differently, run the comparison again.",
)


@dataclass(frozen=True)
class Origin:
    """A run, together with what is known on this machine of where its data and its methods came from."""

    run: Run
    folders: dict[str, Path] = field(default_factory=dict)  # by method: where its suite file is, if it ran here
    files: dict[str, dict[str, Path]] = field(default_factory=dict)
    loaded: dict[str, LoadedData] = field(default_factory=dict)
    methods: dict[str, Method] = field(default_factory=dict)
    ran_here: dict[str, MethodSpec] = field(default_factory=dict)  # the user's own methods, as this machine ran them

    @classmethod
    def of_plan(cls, run: Run, plan: Plan) -> "Origin":
        files = {name: {key: path.absolute() for key, path in paths.items()} for name, paths in plan.files.items()}
        folders = dict.fromkeys(plan.methods, plan.folder.absolute())
        folders |= {id: own.program.folder for id, own in plan.methods.items() if isinstance(own, CommandMethod)}
        ran_here = {id: method.spec for id, method in plan.methods.items() if not is_known_code(method.spec)}
        return cls(run, folders, files, plan.data, plan.methods, ran_here)

    @classmethod
    def recalled(cls, run: Run) -> "Origin":
        """Return the origin of a loaded run, from the paths that were noted when it was saved."""
        origin = cls(run)
        for part in run.parts:
            folder, files, methods = _noted(part.code)
            origin.files.update(files)
            origin.folders.update(dict.fromkeys(part.methods, folder) if folder else {})
            for id in methods.keys() & part.methods:
                origin.folders[id], origin.ran_here[id] = Path(methods[id][0]), MethodSpec(**methods[id][1])
        return origin

    @classmethod
    def merged(cls, origins: Sequence["Origin"], names: Sequence[str], warn: Callable[[str], None]) -> "Origin":
        """Merge the runs of these origins, and return the origin of the result. `names` are the user's for the runs."""
        if len(set(names)) < len(names):
            names = [f"{name} (run {number})" for number, name in enumerate(names, 1)]
        joined = cls(merged([NamedRun(name, origin.run) for name, origin in zip(names, origins, strict=True)], warn))
        for origin in reversed(origins):  # where they differ, the first wins
            joined.folders.update(origin.folders)
            joined.files.update(origin.files)
            joined.loaded.update(origin.loaded)
            joined.methods.update(origin.methods)
            joined.ran_here.update(origin.ran_here)
        return joined

    def save(self, path: Path) -> Path:
        """Write the run folder, and note in the cache where the run's files are."""
        folder = destination(self.run.description, path.expanduser())
        write_run(folder, self.run)
        has_own_files = any(spec.file for spec in self.run.suite.datasets)
        for part in self.run.parts:
            if (has_own_files or self.ran_here) and part.methods[0] in self.folders:
                # A selection shares its note with the whole run, whose other files and methods must stay in it.
                _, files, methods = _noted(part.code)
                files |= {name: paths for name, paths in self.files.items() if name in part.train_sizes}
                for id in self.ran_here.keys() & part.methods:
                    methods[id] = self.folders[id], self.ran_here[id].model_dump(mode="json")
                note = {"folder": self.folders[part.methods[0]], "files": files, "methods": methods}
                with contextlib.suppress(InputError):  # without the note, the user can still say where the file is
                    write_atomically({_note_path(part.code): json.dumps(note, default=str)})
        return folder

    def data_spec(self, name: str | None) -> DataSpec:
        specs = {spec.name: spec for spec in self.run.suite.datasets}
        if name is None and len(specs) > 1:
            problem = f"This run has several data sets: {', '.join(specs)}."
            raise InputError("several-datasets", problem, Text("Choose one with ", Option("dataset"), "."))
        if name is not None and name not in specs:
            raise unknown_name("data set", name, specs)
        return specs[name or next(iter(specs))]

    def data(self, spec: DataSpec, given: Any = None) -> LoadedData:
        """Return the data that the run used, and refuse it if it has changed. `given` is its new path, or a table."""
        if given is None and spec.name in self.loaded:
            return self.loaded[spec.name]
        if given is not None and not spec.file:
            remedy = Text("Leave out ", Option("data"), ".")
            raise InputError("unsuitable-option", f"{spec.name} is a built-in data set.", remedy)
        return self.read(spec, self.tables(spec, {"file": given}), None, lambda _: None)

    def read(self, spec: DataSpec, tables: dict[str, Any], mirror: str | None, on_download: OnProgress) -> LoadedData:
        """Read the data set from these tables just as the run did, and refuse it if it has changed."""
        if spec.file:
            loaded = _read_again(self._with_stored_task(spec), tables)
        else:
            loaded = load_built_in(spec, mirror, on_download)
        if loaded.dataset.checksum != self.run.description.data[spec.name].checksum:
            where = f" in {tables['file']}" if isinstance(tables.get("file"), Path) else ""
            problem = f"The data of {spec.name}{where} is not what this run had, so its results do not apply to it."
            raise InputError("changed-data", problem, *_IF_DATA_CHANGED)
        scenario = Scenario(spec.name, 0)
        if loaded.dataset.design.is_validation:  # The run may be older than that design.
            return loaded._replace(dataset=replace(loaded.dataset, design=self.run.design(scenario)))
        return with_design(loaded, spec, len(self.run.splits(scenario)))

    def _with_stored_task(self, spec: DataSpec) -> DataSpec:
        """Return the entry with the run's task and positive class, since another release may detect others."""
        info = self.run.description.data[spec.name]
        task = "regression" if TASKS[info.task].needs_regressor else "classification"
        return spec.model_copy(update={"task": task, "positive": info.positive or spec.positive})

    def tables(self, spec: DataSpec, given: Mapping[str, Any], folders: Sequence[Path] = ()) -> dict[str, Any]:
        """Return the run's tables by their keys in a suite. `given` has a path, a table or None for some of them.

        The others are sought beside a given file, where they were noted, at their stored paths, and in `folders`.
        """
        tables = {key: Path(at).expanduser() if isinstance(at, str) else at for key, at in given.items()}
        tables = {key: table for key, table in tables.items() if table is not None}
        if absent := [path for path in tables.values() if isinstance(path, Path) and not path.exists()]:
            raise InputError("missing-file", f"There is no file {absent[0]}.", "Check the path.")
        moved = tables.get("file")
        for key, as_typed in files_of(spec, Path()).items():
            beside = [moved.with_name(as_typed.name)] if isinstance(moved, Path) else []
            nearby = [folder / name for folder in folders for name in (as_typed, as_typed.name)]
            places = [*beside, self.files.get(spec.name, {}).get(key, as_typed), as_typed, *nearby]
            if key not in tables and (found := next(filter(Path.exists, places), None)):
                tables[key] = found
        for key in "file", "test", "samples":
            if getattr(spec, key) and key not in tables and not (key == "file" and spec.openml_id):
                start = "Give it with " if key == "file" else "Put it beside the file that is given as "
                problem = f"Cannot find the run's data, {getattr(spec, key)}."
                remedies = Text(start, Option("data"), "."), "If it is lost, run the comparison again."
                raise InputError("missing-file", problem, *remedies)
        return tables

    def method(self, id: str, data: DataSpec, is_asked_for: bool, warn: Callable[[str], None]) -> Method:
        """Return one of the run's methods. Code named by a run from elsewhere is imported only if `is_asked_for`."""
        specs = {spec.id: spec for spec in self.run.suite.methods}
        if id not in specs:
            raise unknown_name("method of this run", id, specs)
        if (task := self.run.description.data[data.name].task) not in specs[id].tasks:
            raise InputError("unsuitable-method", f"{id} does not apply to {task} data.", CHOOSE_ANOTHER_METHOD)
        if id in self.methods:
            return self.methods[id]
        return self.rebuilt(specs[id], is_asked_for, warn, task).checked([task])

    def rebuilt(
        self, spec: MethodSpec, is_asked_for: bool, warn: Callable[[str], None], task: TaskName | None = None
    ) -> Method:
        """Return the method of one of the run's descriptions, and warn if its code has changed.

        The run may have been edited since it left this machine, so a noted description replaces the run's own.
        """
        id, spec = spec.id, self.ran_here.get(spec.id, spec)
        spec = spec.for_task(task) if task else spec
        if spec.is_object:
            raise InputError(
                "unsaved-method", f"{id} was a Python object, which a run folder does not keep.", CHOOSE_ANOTHER_METHOD
            )
        if not (is_known_code(spec) or is_asked_for or id in self.ran_here):
            problem = f"Fitting {id} would run the code {one_line(spec.runs)}, which is not known to be yours."
            raise InputError(
                "untrusted-code", problem, Text("If you trust that, ask for it with ", Option("method", id), ".")
            )
        method = Method.imported(spec, self.folders.get(id, Path()))
        recorded = [part.versions for part in self.run.parts if id in part.methods]
        if any(versions.get(name, code) != code for name, code in method.own_code.items() for versions in recorded):
            problem = f"The code of {id}, {one_line(spec.runs)}, has changed since the run."
            warn(
                f"{problem} The new code is fitted, and the run's scores may not hold for it. Run the comparison again."
            )
        return method


def is_known_code(method: MethodSpec) -> bool:
    """Return whether the method runs only the estimators of built-in methods, which any run may ask for."""
    known = {spec.for_task(task).estimator for spec in catalogue.methods().values() for task in TASKS}
    return not method.is_object and all(method.for_task(task).estimator in known for task in TASKS)


def _read_again(spec: DataSpec, tables: dict[str, Any]) -> LoadedData:
    """Read the data with the run's options. No later command can change those, so remedies about them are dropped."""
    try:
        return load_own(spec, tables, lambda _: None)
    except InputError as error:
        problem = Text(f"The data of {spec.name} cannot be read as this run read it: ", error.message.cause)
        raise InputError("changed-data", problem, *_IF_DATA_CHANGED) from None


class _Note(NamedTuple):
    folder: Path | None
    files: dict[str, dict[str, Path]]
    methods: dict[str, Any]  # the user's own, by id: the folder of its code, and its description


def _noted(code: str) -> _Note:
    try:
        noted = json.loads(_note_path(code).read_bytes())
        files = {name: {key: Path(at) for key, at in paths.items()} for name, paths in noted["files"].items()}
        return _Note(Path(noted["folder"]), files, noted.get("methods", {}))
    except (OSError, ValueError, KeyError):
        return _Note(None, {}, {})


def _note_path(code: str) -> Path:
    return noted_paths() / f"{file_name(code)}.json"
