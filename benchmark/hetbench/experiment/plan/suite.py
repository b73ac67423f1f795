"""What a suite file may say. A run stores its suite in the same form, with every default filled in."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from hetbench.core.metrics import TaskName
from hetbench.core.specs import Spec, as_list
from hetbench.data.designs import Design, Folds, HoldOut, TimeSteps
from hetbench.data.options import DataOptions

IN_MEMORY = "(in memory)"  # stands for the file of a table that was given from Python
MAX_REPS = 1000
MAX_PERMUTATIONS = 10_000
MAX_FOLDS = 1000
MAX_SWEPT = 100  # values of one parameter
MAX_SWEPT_ROWS = 400  # combinations, for one method


Name = Annotated[str, Field(min_length=1, max_length=200)]
Fraction = Annotated[float, Field(gt=0, lt=1)]
FoldCount = Annotated[int, Field(ge=2, le=MAX_FOLDS)]
Sweeps = dict[str, Annotated[list[JsonValue], Field(min_length=1, max_length=MAX_SWEPT)]]  # by METHOD.PARAMETER
Grid = dict[str, Annotated[list[JsonValue], Field(min_length=1)]]
ClassName = Annotated[str, BeforeValidator(str)]  # a class may be given as a number or a truth value


class Swept(Spec):
    """A method is one row of a sweep."""

    method: str
    parameter: str
    crossed_with: tuple[str, ...] = ()  # its other swept parameters: every combination of values has a row
    label: str = ""  # of the method


class RegressionForm(Spec):
    """What a method is for a numeric target, where it has one id for classes and for numbers."""

    about: str = ""
    estimator: str
    params: dict[str, JsonValue] = Field(default_factory=dict)
    grid: Grid = Field(default_factory=dict)


class MethodSpec(Spec):
    id: Name
    base: str | None = None  # the built-in method that this one varies; `id` itself if that is built in
    about: str = ""
    group: str = ""
    label: str = ""
    estimator: str = ""
    params: dict[str, JsonValue] = Field(default_factory=dict)
    grid: Grid = Field(default_factory=dict)
    for_numbers: RegressionForm | None = None
    subsample: Fraction | None = None  # fit on this share of the training rows
    raw_columns: bool = False  # it gets a DataFrame with the gaps and the categories as they are
    tasks: Annotated[tuple[TaskName, ...], BeforeValidator(as_list)] = ()
    is_object: bool = False  # given from Python, so that `estimator` and `params` cannot build it again
    swept: Swept | None = None
    covariates_only: bool = False  # it sees the columns of --covariates, and no others

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"id": value} if isinstance(value, str) else value

    def for_task(self, task: TaskName) -> Self:
        return self.for_tasks([task])

    def for_tasks(self, tasks: Collection[TaskName]) -> Self:
        """Without a form that data of these tasks would not use."""
        if self.for_numbers is None or ("regression" in tasks and len(set(tasks)) > 1):
            return self
        if "regression" in tasks:
            form = dict(self.for_numbers) | {"about": self.for_numbers.about or self.about}
            own = tuple(task for task in self.tasks if task == "regression") or self.tasks
            return self.model_copy(update=form | {"for_numbers": None, "tasks": own})
        own = tuple(task for task in self.tasks if task != "regression") or self.tasks
        return self.model_copy(update={"for_numbers": None, "tasks": own})

    def with_settings(self, params: dict[str, Any], grid: Grid) -> Self:
        """In both its forms. A parameter that is set is no longer tuned, and the other way round."""

        def changes(form: "MethodSpec | RegressionForm") -> dict[str, Any]:
            return {
                "params": {key: value for key, value in form.params.items() if key not in grid} | params,
                "grid": {key: values for key, values in form.grid.items() if key not in params} | grid,
            }

        for_numbers = self.for_numbers and self.for_numbers.model_copy(update=changes(self.for_numbers))
        return self.model_copy(update=changes(self) | {"for_numbers": for_numbers})

    @property
    def module(self) -> str:
        return self.estimator.partition(":")[0] if ":" in self.estimator else self.estimator.rpartition(".")[0]

    @property
    def full_label(self) -> str:
        return f"{self.group} {self.label}".strip()

    @property
    def is_built_in(self) -> bool:
        """It is one of hetbench's methods or estimators, perhaps with other settings."""
        return not self.is_object and (self.base is not None or self.module.partition(".")[0] == "hetbench")

    @property
    def is_dummy(self) -> bool:
        """It ignores the features, so it shows what chance scores and is no competitor."""
        return self.estimator.replace(":", ".") in ("sklearn.dummy.DummyClassifier", "sklearn.dummy.DummyRegressor")

    @property
    def competes(self) -> bool:
        """The floor and the model of the covariates are there to be compared with, and cannot win."""
        return not (self.is_dummy or self.covariates_only)

    @property
    def settings(self) -> dict[str, Any]:
        """All that decides the method's results."""
        settings = self.model_dump(mode="json", include={"estimator", "params", "grid", "subsample"})
        if self.for_numbers:
            settings["for_numbers"] = self.for_numbers.model_dump(mode="json", exclude={"about"})
        return settings | {key: True for key in ("covariates_only", "raw_columns") if getattr(self, key)}


def flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def file_options(options: DataOptions) -> list[str]:
    """Those that were given, of the options that only mean something for a user's own table."""
    given = [key for key, field in DataOptions.model_fields.items() if getattr(options, key) != field.default]
    return given + [key for key in ("test", "samples") if getattr(options, key) is not None]


class DataSpec(DataOptions):
    name: str = ""
    train_sizes: Annotated[tuple[Annotated[int, Field(gt=0)], ...], BeforeValidator(as_list)] = ()
    train_fraction: Fraction | None = None
    folds: FoldCount | None = None
    file: str | None = None
    test: str | None = None
    samples: str | None = None
    positive: ClassName | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.name or self.file):
            raise ValueError("Give the name of a built-in data set, or a file.")
        if not self.file and (keys := file_options(self)):
            raise ValueError(f"{keys[0]} needs a file.")
        if self.train_fraction and (self.train_sizes or self.test):
            raise ValueError("A training fraction cannot go with training sizes or a test file. Give one of them.")
        designs = [flag(key) for key in ("folds", "hold_out", "time", "test") if getattr(self, key) is not None]
        if len(designs) > 1:
            raise ValueError(f"{designs[0]} and {designs[1]} each decide the splits. Give one of them.")
        if self.hold_out and self.batch and self.hold_out != self.batch:
            raise ValueError("The column of --hold-out is also the batch, so leave out --batch.")
        return self

    def design(self, usual: Design, batch_names: Sequence[str], reps: int | None = None) -> Design:
        """`usual` is that of its data with none of these options."""
        if self.folds:
            return Folds(has_groups=usual.has_groups, n_folds=self.folds)
        if self.hold_out is not None:
            return HoldOut(has_groups=usual.has_groups, column=self.hold_out, sites=tuple(batch_names))
        if self.time is not None:
            return TimeSteps(has_groups=usual.has_groups, column=self.time, n_steps=reps or TimeSteps.usual_reps)
        return usual

    @property
    def has_own_sizes(self) -> bool:
        """Its design decides how many rows train."""
        return any(option is not None for option in (self.folds, self.hold_out, self.time))

    @property
    def openml_id(self) -> str | None:
        prefix, colon, id = (self.file or "").partition(":")
        return id if colon and prefix.lower() == "openml" else None

    @property
    def file_stem(self) -> str:
        if self.openml_id is not None:
            return f"openml-{self.openml_id}"
        return "data" if self.file == IN_MEMORY else Path((self.file or "").removesuffix(".gz")).stem


class Suite(Spec):
    name: str = ""
    title: str = ""
    note: str = ""
    seed: Annotated[int, Field(ge=0)] = 0
    reps: Annotated[int, Field(ge=1, le=MAX_REPS)] = 10
    first_rep: Annotated[int, Field(ge=1)] = 1
    metric: str | None = None
    optimise: str | None = None
    folds: FoldCount | None = None  # for each data set that has no design of its own
    permutations: Annotated[int, Field(ge=0, le=MAX_PERMUTATIONS)] = 0
    reuse: bool = False
    datasets: Annotated[tuple[DataSpec, ...], BeforeValidator(as_list), Field(min_length=1)]
    methods: Annotated[tuple[MethodSpec, ...], BeforeValidator(as_list)] = ()
    sweep: Sweeps = Field(default_factory=dict)  # a run has the rows that this expands to, in `methods`

    @property
    def repetitions(self) -> range:
        return range(self.first_rep, self.first_rep + self.reps)
