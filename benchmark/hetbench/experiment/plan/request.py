"""What someone asks to have run, from the command line or from Python, and the suite that it amounts to."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, field_validator, model_validator

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.specs import as_list, parse_yaml, validated
from hetbench.data import builtin
from hetbench.data.options import DataOptions
from hetbench.experiment.plan import catalogue, data_entries
from hetbench.experiment.plan.suite import (
    IN_MEMORY,
    ClassName,
    DataSpec,
    FoldCount,
    Fraction,
    Suite,
    Sweeps,
    file_options,
    flag,
)

T = TypeVar("T")


def _split_at_commas(value: Any) -> Any:
    parts: list[Any] = []
    for item in value.items() if isinstance(value, Mapping) else as_list(value):
        parts += map(str.strip, item.split(",")) if isinstance(item, str) else [item]
    return parts


def _path_as_text(value: Any) -> Any:
    return fspath(value) if isinstance(value, PathLike) else value


def _plain(value: Any) -> Any:
    """Without NumPy's types."""
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _with_none(value: Any) -> Any:
    """YAML calls it null, and scikit-learn's docs None."""
    if isinstance(value, list):
        return list(map(_with_none, value))
    return None if value == "None" else value


def _name_and_text(option: str, typed: Any, form: str) -> tuple[str, str]:
    name, _, text = map(str.strip, str(typed).partition("="))
    method, _, parameter = name.rpartition(".")
    if not (method and parameter and text):
        raise InputError(f"{option} {typed}: write METHOD.PARAMETER={form}.")
    return name, text


def _setting(typed: Any) -> tuple[str, Any]:
    name, text = _name_and_text("--set", typed, "VALUE, such as log-s.learning_rate=0.05")
    return name, _with_none(parse_yaml(text, f"--set {typed}"))


def _sweep(typed: Any) -> tuple[str, Any]:
    name, text = _name_and_text("--sweep", typed, "LIST, such as svm.C=1,10,100")
    values = parse_yaml(f"[{text}]", f"--sweep {typed}")
    was_bracketed = len(values) == 1 and isinstance(values[0], list)
    return name, _with_none(values[0] if was_bracketed else values)


def _paths_as_text(value: Any) -> Any:
    """Several paths become a list, and one stands alone. (X, y) stays a tuple."""
    if isinstance(value, list | tuple) and value and all(isinstance(item, str | PathLike) for item in value):
        return fspath(value[0]) if len(value) == 1 else list(map(fspath, value))
    return tuple(value) if isinstance(value, list) else _path_as_text(value)


Count = Annotated[int, Field(ge=1)]
Input = Annotated[Any, BeforeValidator(_path_as_text)]  # a path, a DataFrame or (X, y)

_OWN_SIZES = "--folds, --hold-out and --time decide how many rows train. Leave out the training sizes or fraction."
_SUITE_KEYS = ("reps", "first_rep", "seed", "optimise", "permutations", "reuse")


class Request(DataOptions):
    """Each field is an option of `hetbench run` and a keyword of `hetbench.run`. None leaves it to the suite."""

    table: Annotated[Literal["3", "4"], BeforeValidator(str)] | None = None
    suite: Annotated[str, BeforeValidator(_path_as_text)] | None = None
    data: Annotated[Any, BeforeValidator(_paths_as_text)] = None  # an Input, or a list of paths
    test: Input = None
    samples: Input = None
    positive: ClassName | None = None
    methods: Annotated[tuple[Any, ...], BeforeValidator(_split_at_commas)] = ()  # ids, estimators, (name, estimator)
    datasets: Annotated[tuple[str, ...], BeforeValidator(_split_at_commas)] = ()
    train_sizes: Annotated[tuple[Count, ...], BeforeValidator(as_list)] = ()
    train_fraction: Fraction | None = None
    folds: FoldCount | None = None
    reps: int | None = None
    first_rep: int | None = None
    seed: int | None = None
    optimise: str | None = None
    permutations: int | None = None
    rounds: Annotated[Count, Field(le=10**6)] | None = None
    set: dict[str, JsonValue] = Field(default_factory=dict)  # by METHOD.PARAMETER
    sweep: Sweeps = Field(default_factory=dict)
    jobs: Annotated[Count, Field(le=1024)] | None = None
    scheduler: str | None = None
    timeout: Annotated[float, Field(gt=0, le=10**7)] | None = None
    no_cache: bool = False
    reuse: bool | None = None
    save_predictions: bool = False
    mirror: Annotated[str, BeforeValidator(_path_as_text)] | None = None
    metric: str | None = None

    @field_validator("set", "sweep", mode="before")
    @classmethod
    def _from_assignments(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, Mapping):
            return {name: _plain(value) for name, value in given.items()}
        if info.field_name == "set":
            return dict(map(_setting, as_list(given)))
        sweeps: dict[str, Any] = {}
        for name, values in map(_sweep, as_list(given)):
            if name in sweeps:
                raise InputError(f"--sweep {name} is given twice. Give all its values in one list.")
            sweeps[name] = values
        return sweeps

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(source is not None for source in (self.table, self.suite, self.data)) != 1:
            raise InputError("Give one of --table, --suite and --data. To start, try: hetbench run --suite demo")
        if self.data is None and (keys := file_options(self)):
            raise InputError(f"Options such as {flag(keys[0])} go with --data. In a suite file they are keys.")
        if isinstance(self.data, list) and self.test is not None:
            raise InputError("--test goes with one --data file. Give each pair its own entry in a suite file.")
        if self.reuse and self.no_cache:
            raise InputError("--reuse takes trials from the cache, and --no-cache forbids that. Give one of them.")
        if self.scheduler and self.jobs:
            raise InputError("--jobs is for this machine. With --scheduler, the cluster decides.")
        return self

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        options = {}
        for key, field in type(self).model_fields.items():
            value = getattr(self, key)
            is_empty = isinstance(value, tuple | dict) and not value
            if value is not field.default and not is_empty:
                options[key] = value
        return options

    def in_memory(self) -> dict[str, Any]:
        """The tables that are no files, by their keys in a suite."""
        tables = {"test": self.test, "samples": self.samples}
        if not isinstance(self.data, list):  # of paths
            tables["file"] = self.data
        return {key: table for key, table in tables.items() if not isinstance(table, str | None)}

    def as_suite(self) -> tuple[Suite, Path]:
        """With its data sets chosen and its methods as yet untouched; and the folder that its paths start from."""
        if self.data is None:
            suite, folder = catalogue.load_suite(self.suite or f"table{self.table}")
        else:
            options = {key: getattr(self, key) for key in DataOptions.model_fields}
            files = {"file": self.data, "test": self.test, "samples": self.samples}
            data = options | files | dict.fromkeys(self.in_memory(), IN_MEMORY)
            each = [data | {"file": file} for file in as_list(data["file"])]
            suite, folder = validated(Suite, {"datasets": each}, "--data"), Path()
        specs = self._data_specs(data_entries.expanded(suite.datasets, folder), suite.folds)
        changes = {key: getattr(self, key) for key in _SUITE_KEYS if getattr(self, key) is not None}
        name = suite.name or specs[0].name + (f"-and-{len(specs) - 1}-more" if len(specs) > 1 else "")
        changes |= {"name": name, "datasets": specs, "sweep": suite.sweep | self.sweep}
        given = {key: getattr(suite, key) for key in suite.model_fields_set - {"folds"}}
        return validated(Suite, given | changes, "hetbench run"), folder

    def _data_specs(self, own: Sequence[DataSpec], folds: int | None) -> list[DataSpec]:
        entries = [(spec.name, spec) for spec in own]
        names: list[str] = []
        for name in self.datasets:
            names += [name] if name in dict(entries) else data_entries.members_of(name)
        specs = chosen("data set", entries, names, builtin.names(), lambda name: DataSpec(name=name))
        changes: dict[str, Any] = {} if self.positive is None else {"positive": self.positive}
        if self.train_sizes or self.train_fraction:
            changes |= {"train_sizes": self.train_sizes, "train_fraction": self.train_fraction}
        return [validated(DataSpec, dict(spec) | changes | self._folds(spec, folds), spec.name) for spec in specs]

    def _folds(self, spec: DataSpec, of_suite: int | None) -> dict[str, Any]:
        """Folds replace the sizes of a suite's entry, but not those that are asked for beside them."""
        folds = self.folds or (None if spec.has_own_sizes or spec.test else of_suite)
        if (folds or spec.has_own_sizes) and (self.train_sizes or self.train_fraction):
            raise InputError(_OWN_SIZES)
        if folds:
            return {"folds": folds, "train_sizes": (), "train_fraction": None}
        if spec.has_own_sizes and (spec.train_fraction or len(spec.train_sizes) > 1):
            raise InputError(_OWN_SIZES)
        return {}


def chosen(
    kind: str, own: list[tuple[str, T]], names: Sequence[str], known: list[str], new: Callable[[str], T]
) -> list[T]:
    """Of a suite's entries, those named, in its own order; then the built-in ones named that it lacks."""
    entries = dict(own)
    if len(entries) < len(own):
        twice = next(name for position, (name, _) in enumerate(own) if name in dict(own[:position]))
        raise InputError(f"The suite has the {kind} '{twice}' twice. Remove one, or give it another name.")
    for name in names:
        if name not in entries and name not in known:
            raise unknown_name(kind, name, dict.fromkeys([*entries, *known]))
    kept = [entry for name, entry in own if name in names or not names]
    return kept + [new(name) for name in dict.fromkeys(names) if name not in entries]
