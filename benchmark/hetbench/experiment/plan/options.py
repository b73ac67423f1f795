"""The options that `hetbench run`, `hetbench.run` and a suite file have in common.

Each is declared once, as a field of one of these models or, if it says how to read a file, of `DataOptions`. `Request`,
`Suite` and `DataSpec` inherit the fields, so a new field is at once a Python keyword and a key of a suite file.
"""

from enum import Enum, auto
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, JsonValue

from hetbench.core.specs import Spec, as_list
from hetbench.data.options import PreparationOption

MAX_REPS = 1000
MAX_PERMUTATIONS = 10_000
MAX_FOLDS = 1000
MAX_SWEPT = 100  # values of one parameter

Count = Annotated[int, Field(ge=1)]
Fraction = Annotated[float, Field(gt=0, lt=1)]
FoldCount = Annotated[int, Field(ge=2, le=MAX_FOLDS)]
Sweeps = dict[str, Annotated[list[JsonValue], Field(min_length=1, max_length=MAX_SWEPT)]]  # by METHOD.PARAMETER
ClassName = Annotated[str, BeforeValidator(str)]  # a class may be given as a number or a truth value


def _listed_sizes(value: Any) -> Any:
    """Convert one size, or several as a text with commas, a range or an array, to a list."""
    if isinstance(value, str):
        return [size.strip() for size in value.split(",")]
    return list(value) if isinstance(value, range) else as_list(value.tolist() if hasattr(value, "tolist") else value)


class Trait(Enum):
    """A fact about an option, written in the outermost `Annotated` of its field."""

    CHANGES_NO_RESULT = auto()  # it is left out of the command that a run stores
    MUST_AGREE_TO_MERGE = auto()  # runs that differ in it cannot be merged

    def fields_of(self, model: type[BaseModel]) -> list[str]:
        """Return the names of the model's fields that have this trait."""
        return [name for name, field in model.model_fields.items() if self in field.metadata]


class PerDatasetOptions(PreparationOption):
    """The options of any one data set, built in or not. Given to `run`, they apply to every data set of the suite."""

    positive: ClassName | None = None
    paper_protocol: Annotated[bool, Trait.MUST_AGREE_TO_MERGE] = False  # treat a user's data as built-in data is
    train_sizes: Annotated[tuple[Count, ...], BeforeValidator(as_list)] = ()
    train_fraction: Fraction | None = None
    folds: Annotated[FoldCount | None, Trait.MUST_AGREE_TO_MERGE] = None


class SuiteOptions(Spec):
    """The options of a whole suite. Given to `run`, they replace the suite's own."""

    reps: Annotated[Count, Field(le=MAX_REPS)] = 10
    first_rep: Count = 1
    seed: Annotated[int, Field(ge=0)] = 0
    optimise: Annotated[str | None, Trait.MUST_AGREE_TO_MERGE] = None
    permutations: Annotated[int, Field(ge=0, le=MAX_PERMUTATIONS)] = 0
    reuse: Annotated[bool, Trait.CHANGES_NO_RESULT] = False
    panel: Annotated[tuple[Count, ...], BeforeValidator(_listed_sizes)] = ()  # empty in a stored run, as is `sweep`
    sweep: Sweeps = Field(default_factory=dict)  # empty in a stored run, where each value has become a method
