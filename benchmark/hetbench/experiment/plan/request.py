"""The options of one call of `hetbench run` or `hetbench.run`, and the suite that they amount to."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, field_validator, model_validator

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.messages import Option, Text
from hetbench.core.specs import InvalidValueError, Spec, as_list, parse_yaml, validated, validated_options
from hetbench.data import builtin
from hetbench.data.options import DataOptions
from hetbench.experiment.plan import catalogue, data_entries
from hetbench.experiment.plan.addition import addition
from hetbench.experiment.plan.options import Count, PerDatasetOptions, SuiteOptions, Trait
from hetbench.experiment.plan.suite import FILE_OPTIONS, IN_MEMORY, DataSpec, Suite, file_options

T = TypeVar("T")

_NO_SIZES: dict[str, Any] = {"train_sizes": (), "train_fraction": None}


def _split_at_commas(value: Any) -> Any:
    if isinstance(value, Mapping) and "id" in value:  # one entry, and not estimators by name
        return [value]
    parts: list[Any] = []
    for item in value.items() if isinstance(value, Mapping) else as_list(value):
        parts += map(str.strip, item.split(",")) if isinstance(item, str) else [item]
    return parts


def _path_as_text(value: Any) -> Any:
    return fspath(value) if isinstance(value, PathLike) else value


def _plain(value: Any) -> Any:
    """Convert NumPy values and ranges to plain Python values and lists."""
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _with_none(value: Any) -> Any:
    """Replace the text "None" with None, which is how scikit-learn's docs spell YAML's null."""
    if isinstance(value, list):
        return list(map(_with_none, value))
    return None if value == "None" else value


def _name_and_text(option: Option, form: str) -> tuple[str, str]:
    """Split an option's value of the form METHOD.PARAMETER=TEXT at the equals sign."""
    name, _, text = map(str.strip, str(option.value).partition("="))
    method, _, parameter = name.rpartition(".")
    if not (method and parameter and text):
        raise InputError("invalid-value", Text(option, " is incomplete."), f"Write METHOD.PARAMETER={form}.")
    return name, text


def _setting(typed: Any) -> tuple[str, Any]:
    option = Option("set", str(typed))
    name, text = _name_and_text(option, "VALUE, such as log-s.learning_rate=0.05")
    return name, _with_none(parse_yaml(text, Text(option)))


def _sweep(typed: Any) -> tuple[str, Any]:
    option = Option("sweep", str(typed))
    name, text = _name_and_text(option, "LIST, such as svm.C=1,10,100")
    values = parse_yaml(f"[{text}]", Text(option))
    was_bracketed = len(values) == 1 and isinstance(values[0], list)
    return name, _with_none(values[0] if was_bracketed else values)


def _paths_as_text(value: Any) -> Any:
    """Convert one path to a string, and several to a list of strings. The arrays (X, y) stay a tuple."""
    if isinstance(value, list | tuple) and value and all(isinstance(item, str | PathLike) for item in value):
        return fspath(value[0]) if len(value) == 1 else list(map(fspath, value))
    return tuple(value) if isinstance(value, list) else _path_as_text(value)


PathText = Annotated[str, BeforeValidator(_path_as_text)]
Input = Annotated[Any, BeforeValidator(_path_as_text)]  # a path, a DataFrame or (X, y)


class Inputs(Spec):
    """The options that say what to read. Their values may be paths or tables, which a stored run must not reveal."""

    table: Annotated[Literal["3", "4"], BeforeValidator(str)] | None = None
    suite: PathText | None = None
    data: Annotated[Any, BeforeValidator(_paths_as_text)] = None  # an Input, or a list of paths
    test: Input = None
    samples: Input = None


class Request(SuiteOptions, PerDatasetOptions, DataOptions, Inputs):
    """All the options of a run. Each field is an option of `hetbench run` and a keyword of `hetbench.run`.

    The fields declared here are those that a suite file does not share.
    """

    methods: Annotated[tuple[Any, ...], BeforeValidator(_split_at_commas)] = ()  # see `hetbench.run`
    datasets: Annotated[tuple[str, ...], BeforeValidator(_split_at_commas)] = ()
    rounds: Annotated[Count, Field(le=10**6)] | None = None
    set: dict[str, JsonValue] = Field(default_factory=dict)  # by METHOD.PARAMETER
    timeout: Annotated[float, Field(gt=0, le=10**7)] | None = None
    jobs: Annotated[Annotated[Count, Field(le=1024)] | None, Trait.CHANGES_NO_RESULT] = None
    scheduler: Annotated[str | None, Trait.CHANGES_NO_RESULT] = None
    no_cache: Annotated[bool, Trait.CHANGES_NO_RESULT] = False
    save_predictions: Annotated[bool, Trait.CHANGES_NO_RESULT] = False
    mirror: Annotated[PathText | None, Trait.CHANGES_NO_RESULT] = None
    metric: Annotated[str | None, Trait.CHANGES_NO_RESULT] = None  # to show now; the suite keeps its own

    @model_validator(mode="before")
    @classmethod
    def _without_none(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Treat an option that is None as not given."""
        return {key: value for key, value in options.items() if value is not None or key not in cls.model_fields}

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
                raise InvalidValueError("given-twice", f"{name} is given twice.", "Give all its values in one list.")
            sweeps[name] = values
        return sweeps

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        adds_to_a_run = addition(self.suite) is not None  # `data` then only says where that run's data is
        if sum(source is not None for source in (self.table, self.suite, None if adds_to_a_run else self.data)) != 1:
            problem = Text("Give one of ", Option("table"), ", ", Option("suite"), " and ", Option("data"), ".")
            raise InputError("no-data", problem, Text("To start, try ", Option("suite", "demo"), "."))
        if self.data is None and not adds_to_a_run and (keys := file_options(self)):
            problem = Text("Options such as ", Option(keys[0]), " go with ", Option("data"), ".")
            raise InputError("unsuitable-option", problem, "In a suite file, give them as keys of the data set.")
        if isinstance(self.data, list) and self.test is not None:
            problem = Text(Option("test"), " goes with one ", Option("data"), " file.")
            raise InputError("conflicting-options", problem, "Give each pair its own entry in a suite file.")
        if self.reuse and self.no_cache:
            problem = Text(Option("reuse"), " takes trials from the cache, and ", Option("no_cache"), " forbids that.")
            raise InputError("conflicting-options", problem, "Give one of them.")
        if self.scheduler and self.jobs:
            problem = Text(Option("jobs"), " is for this machine. With ", Option("scheduler"), ", the cluster decides.")
            raise InputError("conflicting-options", problem, "Give one of them.")
        return self

    def given(self, model: type[Spec] | None = None) -> dict[str, Any]:
        """Return the options that the user gave, or only those that are fields of `model`.

        A switch that is off or an empty list counts as not given, except that `reuse=False` overrides a suite's.
        """
        options = {}
        for key, field in (model or type(self)).model_fields.items():
            value = getattr(self, key)
            is_off = value is field.default is False and key not in SuiteOptions.model_fields
            is_empty = value is None or (isinstance(value, tuple | dict) and not value)
            if key in self.model_fields_set and not (is_off or is_empty):
                options[key] = value
        return options

    @property
    def suite_only_options(self) -> Sequence[str]:
        """The options that the user would have to give in a suite file, since that is what names the data."""
        return FILE_OPTIONS if self.suite and Path(self.suite).is_file() and not addition(self.suite) else ()

    def in_memory(self) -> dict[str, Any]:
        """Return the tables that were given as Python objects, by their keys in a suite."""
        tables = {"test": self.test, "samples": self.samples}
        if not isinstance(self.data, list):  # a list holds only paths
            tables["file"] = self.data
        return {key: table for key, table in tables.items() if not isinstance(table, str | None)}

    def as_suite(self) -> tuple[Suite, Path]:
        """Return the suite that these options amount to, and the folder that its paths are relative to.

        Its data sets are final. The options that choose or change methods are applied later, by `lineup`.
        """
        if self.data is None:
            suite, folder = catalogue.load_suite(self.suite or f"table{self.table}")
        else:
            options = {key: getattr(self, key) for key in FILE_OPTIONS} | {"file": self.data}
            options |= dict.fromkeys(self.in_memory(), IN_MEMORY)
            entries = [validated_options(DataSpec, options | {"file": file}) for file in as_list(options["file"])]
            suite, folder = Suite(datasets=tuple(entries)), Path()
        specs = self._data_specs(data_entries.expanded(suite.datasets, folder), suite.folds)
        name = suite.name or specs[0].name + (f"-and-{len(specs) - 1}-more" if len(specs) > 1 else "")
        changes = self.given(SuiteOptions) | {"name": name, "datasets": specs, "sweep": suite.sweep | self.sweep}
        own = {key: getattr(suite, key) for key in suite.model_fields_set - {"folds"}}
        return validated_options(Suite, own | changes), folder

    def _data_specs(self, own: Sequence[DataSpec], suite_folds: int | None) -> list[DataSpec]:
        """Return the chosen data sets of a suite, with the per-data-set options applied to each."""
        entries = [(spec.name, spec) for spec in own]
        names: list[str] = []
        for name in self.datasets:
            names += [name] if name in dict(entries) else data_entries.members_of(name)
        specs = chosen("data set", entries, names, builtin.names(), lambda name: DataSpec(name=name))
        changes = self.given(PerDatasetOptions)
        if self.train_sizes or self.train_fraction:  # either one replaces both of an entry's
            changes = _NO_SIZES | changes
        return [validated(DataSpec, dict(spec) | changes | self._folds(spec, suite_folds), spec.name) for spec in specs]

    def _folds(self, spec: DataSpec, suite_folds: int | None) -> dict[str, Any]:
        """Return the changes that folds make to an entry. They replace its sizes, but conflict with requested ones."""
        folds = self.folds or (None if spec.has_own_sizes or spec.test else suite_folds)
        design = Option("folds") if folds else spec.design_option
        entry_has_sizes = not folds and (spec.train_fraction or len(spec.train_sizes) > 1)
        if design and (self.train_sizes or self.train_fraction or entry_has_sizes):
            problem = Text("With ", design, ", the splits decide how many rows train.")
            raise InputError("conflicting-options", problem, "Leave out the training sizes or fraction.")
        return _NO_SIZES | {"folds": folds} if folds else {}


def chosen(
    kind: str, own: list[tuple[str, T]], names: Sequence[str], known: list[str], new: Callable[[str], T]
) -> list[T]:
    """Return the named entries of a suite in its own order, followed by any named built-in ones that it lacks."""
    entries = dict(own)
    if len(entries) < len(own):
        twice = next(name for position, (name, _) in enumerate(own) if name in dict(own[:position]))
        raise InputError(
            "given-twice", f"The suite has the {kind} '{twice}' twice.", "Remove one, or give it another name."
        )
    for name in names:
        if name not in entries and name not in known:
            raise unknown_name(kind, name, dict.fromkeys([*entries, *known]))
    kept = [entry for name, entry in own if name in names or not names]
    return kept + [new(name) for name in dict.fromkeys(names) if name not in entries]
