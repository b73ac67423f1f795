"""`datasets.yaml`: where each built-in data set comes from, how it is read, and what it must look like."""

from functools import cache
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from hetbench.core.errors import InputError, unknown
from hetbench.core.metrics import TaskName
from hetbench.core.paths import shipped
from hetbench.core.specs import Spec, read_yaml

Loader = Literal["table", "mat", "mulan", "scikit-learn"]

_NEEDED_KEYS: dict[Loader, tuple[str, ...]] = {
    "table": ("data",),
    "mat": ("data", "matrix", "target"),
    "mulan": ("data",),
    "scikit-learn": ("loader",),
}


class RemoteFile(Spec):
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rsplit("/", 1)[-1]


class Declaration(Spec):
    credit: str

    # What it must look like once read
    task: TaskName
    rows: int
    features: int
    labels: int = 0  # of a multi-label set

    # Where its rows come from: a reader, or another set
    reader: Loader | None = None
    rows_of: str | None = None  # the two then count as one set in ranks; its splits are not inherited
    data: tuple[RemoteFile, ...] = ()  # table, mat: one file. mulan: ARFF files to stack, then the XML of labels
    matrix: str = ""  # mat: the variable that holds the features
    target: str = ""  # mat: the variable that holds the classes or the labels. table: as --target
    sheet: str | None = None  # table: as --sheet
    drop: tuple[str, ...] = ()  # table: as --drop
    loader: str = ""  # scikit-learn: a function of sklearn.datasets
    fetched_by_default: bool = False  # by `hetbench fetch` with no name

    # What is added to them
    classes: tuple[str, ...] = ()  # names for the target's values, from the lowest
    labels_from_classes: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # each label, and who has it
    group_sizes: tuple[PositiveInt, ...] = ()  # of runs of consecutive rows that no split may part
    most_rows_a_group: PositiveInt | None = None  # a split draws at most so many, to train or to test
    train_sizes: tuple[int, ...] = ()  # the usual ones; without them, the usual fraction
    splits: RemoteFile | None = None  # published: `perms` in a .mat file, an order of the rows for each repetition

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.reader is None) == (self.rows_of is None):
            raise ValueError("Give either reader or rows_of.")
        if self.reader and (missing := [key for key in _NEEDED_KEYS[self.reader] if not getattr(self, key)]):
            raise ValueError(f"The reader {self.reader} needs {' and '.join(missing)}.")
        if self.group_sizes and sum(self.group_sizes) != self.rows:
            raise ValueError(f"group_sizes add up to {sum(self.group_sizes)}, and not to its {self.rows} rows.")
        if self.group_sizes and self.splits:
            raise ValueError("Published splits would cut through the groups. Give either splits or group_sizes.")
        return self

    @property
    def files(self) -> tuple[RemoteFile, ...]:
        """Its own, without those of `rows_of`."""
        return (*self.data, self.splits) if self.splits else self.data


@cache
def registry() -> dict[str, Declaration]:
    path = shipped("datasets.yaml")
    declarations = read_yaml(path, dict[str, Declaration])
    sources = [name for name, declaration in declarations.items() if declaration.reader]
    for name, declaration in declarations.items():
        if declaration.rows_of not in (None, *sources):
            raise InputError(
                f"{path}: {name} rows_of: {unknown('set with a reader', declaration.rows_of or '', sources)}"
            )
    return declarations
