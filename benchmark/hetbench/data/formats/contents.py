"""What the reader of a format returns.

A `RawTable` is ready to use. For the other kinds of contents, the package `layout` still has to find the table.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import pandas as pd
from numpy.typing import NDArray

from hetbench.core.findings import Finding
from hetbench.core.messages import Words
from hetbench.data.formats.cells import Cells, frame_columns
from hetbench.data.names import clean_text

NumberedRow = tuple[int, list[str]]  # a line number, and the cells on that line
Lines = list[tuple[int, str]]  # line numbers, each with the text of that line


@dataclass(frozen=True)
class Declared:
    """What a file says about its table, apart from the cells."""

    targets: Sequence[str] = ()  # the target columns to use if the user names none
    aliases: Mapping[str, list[str]] = field(default_factory=dict)  # names that each stand for several columns
    # Columns that describe the rows, and are features only if named as covariates.
    annotations: Collection[str] = ()
    nominal: Collection[str] = ()  # columns of categories
    numeric: Collection[str] = ()  # columns of numbers
    # The number of each value label, by column.
    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # The rank of each ordered category, by column.
    ranks: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    artefacts: Collection[str] = ()  # columns that are marked as decoys or contaminants
    n_fixed_test: int = 0  # how many of the last rows are the file's own test set
    by_position: bool = False  # whether the columns have no names of their own
    absent_is_zero: bool = False  # whether a column that the file never mentions is all 0, as in LIBSVM
    in_sample_order: bool = False  # whether, as a sample sheet, it is matched by position and not by name
    has_sample_sheet: bool = False  # whether its annotations are a sample sheet, to be used without its features
    advice: Sequence[Words] = ()  # remedies to offer if the target or the features are not found


def category_ranks(frame: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return the place of each category, for every column whose categories are ordered."""
    return {
        clean_text(str(name)): {clean_text(str(category)): rank for rank, category in enumerate(dtype.categories)}
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    }


class DefaultTarget(NamedTuple):
    """The target that the conventions of a format imply, for when the user names none."""

    names: Sequence[str] = ()
    findings: Sequence[Finding] = ()
    advice: Sequence[Words] = ()  # remedies to offer if the conventions do not settle it


@dataclass(frozen=True)
class RawTable:
    """A table whose header has been found. Its names may be empty or repeated, and its samples may be columns."""

    names: Sequence[str]
    cells: Sequence[Cells]
    declared: Declared = field(default_factory=Declared)
    findings: Sequence[Finding] = ()
    ids: NDArray[Any] | None = None  # the names of the rows, if they have any
    lines: NDArray[Any] | None = None  # where each row is in the file; the default is 1, 2, 3 and so on
    line_word: str = "row"  # what messages call an entry of `lines`
    column_word: str = "column"  # what messages call a column
    separator: str = ","  # the character between cells, which is a clue to the decimal mark
    is_typed: bool = False  # whether the source tells numbers from text, so that its text need not be parsed yet
    is_transposed: bool = False  # whether the reader chose the orientation, as it does when samples are columns
    n_describing: int = 0  # if not 0, this many first columns describe the features, and the others are samples
    default_target: Callable[[], DefaultTarget] | None = None  # called only if needed, as it may read a second file

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, declared: Declared | None = None) -> Self:
        """Return the table of a DataFrame, without its index."""
        names = [clean_text(str(name)) for name in frame.columns]
        return cls(names, frame_columns(frame), declared or Declared(ranks=category_ranks(frame)), is_typed=True)


@dataclass(frozen=True)
class TextGrid:
    """Rows of text, which may include titles, blank rows and footnotes."""

    rows: Iterable[NumberedRow]
    n_lines: int
    separator: str = ","  # the character between cells, which is empty for a workbook
    line_word: str = "line"
    declared: Declared = field(default_factory=Declared)
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook, which is read only when its rows are asked for."""

    is_visible: bool
    rows: Callable[[], list[list[Any]]]  # returns cells of text, numbers and dates
    check_formulas: Callable[[], list[Finding]]  # also puts errors such as #DIV/0! into the rows


@dataclass(frozen=True)
class Workbook:
    sheets: Mapping[str, Sheet]  # by title


@dataclass(frozen=True)
class UnreadableVariable:
    """Why a variable cannot be loaded. The file is refused only if that variable is needed."""

    problem: str  # a sentence that follows the variable's name
    remedy: str


@dataclass(frozen=True)
class Variables:
    """The named arrays of a MATLAB or NumPy file, some of which are the features and the target."""

    arrays: Mapping[str, Any]  # each is an array or an UnreadableVariable


@dataclass(frozen=True)
class Frame:
    """A DataFrame that a library has read. Its index names the rows, as in a user's own DataFrame."""

    frame: pd.DataFrame
    declared: Declared
    is_transposed: bool = False  # whether the format guarantees that the rows are the samples

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        aliases: Mapping[str, list[str]] | None = None,
        codes: Mapping[str, Mapping[str, float]] | None = None,
    ) -> Self:
        """Wrap a DataFrame, and declare its columns of type category to be categorical, even those of numbers."""
        nominal, ranks = set(), category_ranks(frame)
        for at, dtype in enumerate(frame.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                nominal.add(clean_text(str(frame.columns[at])))
                frame.isetitem(at, frame.iloc[:, at].astype(object))
        cleaned = {clean_text(alias): list(map(clean_text, names)) for alias, names in (aliases or {}).items()}
        codes = {clean_text(name): of_labels for name, of_labels in (codes or {}).items() if of_labels}
        return cls(frame, Declared(aliases=cleaned, nominal=nominal, codes=codes, ranks=ranks))

    @property
    def names(self) -> list[str]:
        return [clean_text(str(name)) for name in self.frame.columns]


class RTable(NamedTuple):
    """One object of an R file, which is converted only when `read` is called."""

    kind: Literal["data frame", "matrix", "vector"]
    n_rows: int
    read: Callable[[], Frame]


@dataclass(frozen=True)
class RObjects:
    """The data frames, matrices and vectors of an R file, by name."""

    tables: Mapping[str, RTable]


Contents = RawTable | TextGrid | Workbook | Variables | Frame | RObjects
