"""The contents of a suite file. A run stores its suite in the same form, with every default filled in."""

import shlex
from collections.abc import Collection, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from hetbench.core.messages import Option, Text
from hetbench.core.metrics import TaskName
from hetbench.core.specs import InvalidValueError, Spec, as_list
from hetbench.core.tasks import regressor_tasks
from hetbench.data import builtin
from hetbench.data.designs import Design, HoldOut, KFolds, TimeSteps
from hetbench.data.options import DataOptions, PreparationName
from hetbench.experiment.plan.options import FoldCount, Fraction, PerDatasetOptions, SuiteOptions

IN_MEMORY = "(in memory)"  # stands for the file of a table that was given from Python
MAX_SWEPT_ROWS = 400  # combinations of swept values, for one method
# The options that apply only to a user's own table
FILE_OPTIONS = (
    *(key for key in DataOptions.model_fields if key not in PerDatasetOptions.model_fields),
    "test",
    "samples",
)
_DESIGN_OPTIONS = ("folds", "hold_out", "time")  # each chooses a design that decides how many rows train

Name = Annotated[str, Field(min_length=1, max_length=200)]
Grid = dict[str, Annotated[list[JsonValue], Field(min_length=1)]]  # the values to try, by parameter


def _command_words(given: Any) -> Any:
    """Convert each word of a command to text. YAML reads {train} without quotes as a mapping."""
    if isinstance(given, str):
        remedy = 'Write a list, such as [Rscript, fit.R, "{train}", "{test}", "{out}"].'
        raise InvalidValueError("invalid-command", "It is one text, and no shell is there to split it.", remedy)
    words = []
    for word in as_list(given):
        if isinstance(word, dict) and list(word.values()) == [None]:
            word = f"{{{next(iter(word))}}}"
        words.append(fspath(word) if isinstance(word, PathLike) else word)
    return words


class Swept(Spec):
    """The origin of a method that is one row of a sweep."""

    method: str  # the id of the method that was swept
    parameter: str
    crossed_with: tuple[str, ...] = ()  # its other swept parameters: every combination of values has a row
    label: str = ""  # of the method that was swept


class RegressionForm(Spec):
    """The regressor of a method that uses one id for both classification and regression."""

    about: str = ""
    estimator: str
    params: dict[str, JsonValue] = Field(default_factory=dict)
    grid: Grid = Field(default_factory=dict)


class MethodSpec(Spec):
    """The description of a method: an entry under `methods` in a suite file."""

    id: Name
    base: str | None = None  # the built-in method that this one varies; `id` itself if that is built in
    about: str = ""
    group: str = ""
    label: str = ""
    estimator: str = ""
    command: Annotated[tuple[str, ...], BeforeValidator(_command_words)] = ()  # a program, in place of an estimator
    params: dict[str, JsonValue] = Field(default_factory=dict)
    grid: Grid = Field(default_factory=dict)
    for_numbers: RegressionForm | None = None
    subsample: Fraction | None = None  # fit on this share of the training rows
    prepare: PreparationName | None = None  # in place of the data set's own preparation
    raw_columns: bool = False  # it gets a DataFrame with missing values and categories left as they are
    tasks: Annotated[tuple[TaskName, ...], BeforeValidator(as_list)] = ()
    is_object: bool = False  # given from Python, so that `estimator` and `params` cannot build it again
    swept: Swept | None = None
    covariates_only: bool = False  # it sees the covariates and no other features

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"id": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.command and (others := [key for key in ("estimator", "base", "for_numbers") if getattr(self, key)]):
            problem = f"{self.id} has both `command` and `{others[0]}`."
            raise InvalidValueError("conflicting-options", problem, "Give one of them.")
        return self

    def for_task(self, task: TaskName) -> Self:
        return self.for_tasks([task])

    def for_tasks(self, tasks: Collection[TaskName]) -> Self:
        """Return the method as a classifier or as a regressor, or with both forms if these tasks need both."""
        needs_regressor = regressor_tasks(tasks)
        if not needs_regressor:
            return self.as_classifier()
        return self.as_regressor() if len(needs_regressor) == len(tasks) else self

    def as_classifier(self) -> Self:
        """Return the method without its regressor, if it has two forms."""
        if self.for_numbers is None:
            return self
        own = tuple(task for task in self.tasks if task not in regressor_tasks(self.tasks))
        return self.model_copy(update={"for_numbers": None, "tasks": own or self.tasks})

    def as_regressor(self) -> Self:
        """Return the method with its regressor in place of its classifier, if it has two forms."""
        if self.for_numbers is None:
            return self
        form = dict(self.for_numbers) | {"about": self.for_numbers.about or self.about}
        return self.model_copy(update=form | {"for_numbers": None, "tasks": regressor_tasks(self.tasks) or self.tasks})

    def with_settings(self, params: dict[str, Any], grid: Grid) -> Self:
        """Return the method with these settings in both its forms. A parameter is either fixed or tuned, never both."""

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
    def runs(self) -> str:
        """The code that the method runs: the import path of its estimator, or its command as one line."""
        return shlex.join(self.command) or self.estimator

    @property
    def full_label(self) -> str:
        return f"{self.group} {self.label}".strip()

    @property
    def is_built_in(self) -> bool:
        """Whether this is one of hetbench's methods or estimators, perhaps with other settings."""
        return not self.is_object and (self.base is not None or self.module.partition(".")[0] == "hetbench")

    @property
    def is_dummy(self) -> bool:
        """Whether the method ignores the features, and so shows what chance scores."""
        return self.estimator.replace(":", ".") in ("sklearn.dummy.DummyClassifier", "sklearn.dummy.DummyRegressor")

    @property
    def competes(self) -> bool:
        """Whether the method can win. The dummy and the model of the covariates are only there for comparison."""
        return not (self.is_dummy or self.covariates_only)

    @property
    def settings(self) -> dict[str, Any]:
        """Everything in the description that affects the method's results."""
        settings = self.model_dump(mode="json", include={"estimator", "params", "grid", "subsample"})
        if self.for_numbers:
            settings["for_numbers"] = self.for_numbers.model_dump(mode="json", exclude={"about"})
        optional = "covariates_only", "raw_columns", "prepare", "command"
        return settings | {key: own for key in optional if (own := getattr(self, key))}


def file_options(options: DataOptions) -> list[str]:
    """Return the names of the options that were given and that apply only to a user's own table."""
    fields = type(options).model_fields
    # The test set and the sample sheet may be DataFrames, which cannot be compared with None by `!=`.
    given = {key: value for key in FILE_OPTIONS if (value := getattr(options, key)) is not None}
    return [key for key, value in given.items() if fields[key].default is None or value != fields[key].default]


class DataSpec(PerDatasetOptions, DataOptions):
    """The description of a data set: an entry under `datasets` in a suite file."""

    name: str = ""
    file: str | None = None
    test: str | None = None
    samples: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.name or self.file):
            raise InvalidValueError(
                "no-data", "The entry names no data.", "Give a `file`, or the `name` of a built-in data set."
            )
        if not self.file and (keys := file_options(self)):
            problem = Text(Option(keys[0]), " needs a file.")
            raise InvalidValueError("unsuitable-option", problem, "Leave it out for a built-in data set.")
        if self.train_fraction and (self.train_sizes or self.test):
            other = Option("train_sizes" if self.train_sizes else "test")
            problem = Text(Option("train_fraction"), " and ", other, " each decide how many rows train.")
            raise InvalidValueError("conflicting-options", problem, "Give one of them.")
        designs = [Option(key) for key in (*_DESIGN_OPTIONS, "test") if getattr(self, key) is not None]
        if len(designs) > 1:
            problem = Text(designs[0], " and ", designs[1], " each decide the splits.")
            raise InvalidValueError("conflicting-options", problem, "Give one of them.")
        if self.hold_out and self.batch and self.hold_out != self.batch:
            problem = Text("The column of ", Option("hold_out"), " is also the batch.")
            raise InvalidValueError("conflicting-options", problem, Text("Leave out ", Option("batch"), "."))
        return self

    def design(self, default: Design, batch_names: Sequence[str], reps: int | None = None) -> Design:
        """Return the design that this entry's options choose, or `default` if they choose none."""
        if self.folds:
            return KFolds(has_groups=default.has_groups, n_folds=self.folds)
        if self.hold_out is not None:
            return HoldOut(has_groups=default.has_groups, column=self.hold_out, sites=tuple(batch_names))
        if self.time is not None:
            return TimeSteps(has_groups=default.has_groups, column=self.time, n_steps=reps or TimeSteps.default_reps)
        return default

    @property
    def design_option(self) -> Option | None:
        """The option that chooses the design of the splits, if one was given."""
        return next((Option(key) for key in _DESIGN_OPTIONS if getattr(self, key) is not None), None)

    @property
    def split_options(self) -> list[str]:
        """The names of the options that were given to choose the splits."""
        return [key for key in ("folds", "hold_out", "test", "train_sizes", "train_fraction") if getattr(self, key)]

    @property
    def has_own_sizes(self) -> bool:
        """Whether the design of the splits decides how many rows train."""
        return self.design_option is not None

    @property
    def is_adapted(self) -> bool:
        """Whether tuning, scaling and the positive class suit a user's data, and do not follow the paper's protocol."""
        return not self.paper_protocol if self.file else self.tuning_metric is not None

    @property
    def tuning_metric(self) -> str | None:
        """The metric that a built-in data set is tuned for in place of the paper's, if it has one."""
        return None if self.file else builtin.tuning_metric(self.name)

    @property
    def openml_id(self) -> str | None:
        prefix, colon, id = (self.file or "").partition(":")
        return id if colon and prefix.lower() == "openml" else None

    @property
    def file_stem(self) -> str:
        if self.openml_id is not None:
            return f"openml-{self.openml_id}"
        return "data" if self.file == IN_MEMORY else Path((self.file or "").removesuffix(".gz")).stem


class Suite(SuiteOptions):
    """A whole suite file: the data sets, the methods and the protocol of a comparison."""

    name: str = ""
    title: str = ""
    note: str = ""
    metric: str | None = None  # the one that its tables show
    folds: FoldCount | None = None  # for each data set that has no design of its own
    datasets: Annotated[tuple[DataSpec, ...], BeforeValidator(as_list), Field(min_length=1)]
    methods: Annotated[tuple[MethodSpec, ...], BeforeValidator(as_list)] = ()

    @property
    def repetitions(self) -> range:
        return range(self.first_rep, self.first_rep + self.reps)
