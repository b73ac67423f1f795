"""`datasets.yaml`: where each built-in data set comes from, how it is read, and what it must look like."""

from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from hetbench.core.errors import naming, unknown_name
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


class TabArenaTask(Spec):
    """What is needed to rebuild a task's split in TabArena-Lite, and to find its published results."""

    task: str  # its name in TabArena
    shuffles: int  # how often TabArena shuffled the file's rows before they were split
    first_test_rows: Annotated[tuple[int, ...], Field(min_length=5)]  # a check, counted from 1 after `skip_rows`


class Declaration(Spec):
    """One entry of `datasets.yaml`."""

    credit: str
    licence: str = ""  # the data's own, where it is known

    # What it must look like once read
    task: TaskName
    rows: int
    features: int
    labels: int = 0  # the number of labels, in a multi-label data set

    # Where its rows come from: a reader, or another set
    reader: Loader | None = None
    rows_of: str | None = None  # a data set to take rows, but not splits, from; the two count as one in rankings
    # The readers table and mat take one file. mulan takes the ARFF files to stack, then the XML file of labels.
    data: tuple[RemoteFile, ...] = ()
    matrix: str = ""  # mat: the variable that holds the features
    target: str = ""  # mat: the variable that holds the classes or the labels. table: the target column
    sheet: str | None = None  # table: the sheet of a workbook
    drop: tuple[str, ...] = ()  # table: the columns to leave out
    categorical: tuple[str, ...] = ()  # table: the columns that are categories, although they look like numbers
    no_header: bool = False  # table: the columns are then named 1, 2, …
    read_as: str = ""  # table: the suffix of the file's true format, such as .csv, if its name has another
    skip_rows: int = 0  # table: how many leading rows of data to leave out
    loader: str = ""  # scikit-learn: a function of sklearn.datasets
    fetched_by_default: bool = False  # whether `hetbench fetch` downloads it when given no name

    # What is added to the rows
    classes: tuple[str, ...] = ()  # names for the target's values, in ascending order of value
    # The classes that have each label.
    labels_from_classes: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # The sizes of the groups, each of which is a block of consecutive rows.
    group_sizes: tuple[PositiveInt, ...] = ()
    most_rows_a_group: PositiveInt | None = None  # the most rows that a split draws from one group
    train_sizes: tuple[int, ...] = ()  # the default training sizes; if there are none, the default fraction is used
    # A .mat file of published splits, whose `perms` orders the rows for each repetition.
    splits: RemoteFile | None = None
    tabarena: TabArenaTask | None = None  # it then has TabArena's split and loss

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
        if self.tabarena and (self.splits or self.group_sizes or self.train_sizes):
            raise ValueError("tabarena decides the split. Leave out splits, group_sizes and train_sizes.")
        return self

    @property
    def files(self) -> tuple[RemoteFile, ...]:
        """The files that this entry names itself, without those of `rows_of`."""
        return (*self.data, self.splits) if self.splits else self.data


@cache
def registry() -> dict[str, Declaration]:
    """Return every declaration, by the name of its data set."""
    path = shipped("datasets.yaml")
    declarations = read_yaml(path, dict[str, Declaration])
    sources = [name for name, declaration in declarations.items() if declaration.reader]
    for name, declaration in declarations.items():
        if declaration.rows_of not in (None, *sources):
            with naming(f"{path}: {name} rows_of"):
                raise unknown_name("set with a reader", declaration.rows_of or "", sources)
    return declarations
