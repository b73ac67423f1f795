"""What a format returns. Most return `Columns`; the other kinds leave it to the layout to find the table."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import pandas as pd
from numpy.typing import NDArray

from hetbench.core.findings import Finding
from hetbench.data.formats.cells import Cells, frame_columns
from hetbench.data.names import clean_text

NumberedRow = tuple[int, list[str]]  # the number of its line, and its cells


@dataclass(frozen=True)
class Declared:
    """What a file says of its table, beyond the cells."""

    targets: Sequence[str] = ()  # where the user names none
    aliases: Mapping[str, list[str]] = field(default_factory=dict)  # a name for several columns at once
    annotations: Collection[str] = ()  # columns that describe the rows: they can have a role, but are never features
    nominal: Collection[str] = ()  # columns of categories
    numeric: Collection[str] = ()  # columns of numbers
    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by column, each value label's number
    ranks: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by column, each ordered category's place
    artefacts: Collection[str] = ()  # columns that it marks as decoys or contaminants
    n_fixed_test: int = 0  # that many last rows are the file's own test set
    by_position: bool = False  # the columns have no names of their own
    absent_is_zero: bool = False  # a column that the file never mentions is all 0
    in_sample_order: bool = False  # as a sample sheet, it has no names to match
    has_sample_sheet: bool = False  # which is its annotations: as --samples, it gives nothing else
    advice: str = ""  # for when the target or the features are not found


def category_ranks(frame: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return the place of each category, for every column whose categories are ordered."""
    return {
        clean_text(str(name)): {clean_text(str(category)): rank for rank, category in enumerate(dtype.categories)}
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    }


class UsualTarget(NamedTuple):
    """What the conventions of a format make the target."""

    names: Sequence[str] = ()
    findings: Sequence[Finding] = ()
    advice: str = ""  # where they do not settle it


@dataclass(frozen=True)
class Columns:
    """A table whose header is known. Its names may be empty or repeated."""

    names: Sequence[str]
    cells: Sequence[Cells]
    declared: Declared = field(default_factory=Declared)
    findings: Sequence[Finding] = ()
    ids: NDArray[Any] | None = None  # the names of the rows
    lines: NDArray[Any] | None = None  # where each row is in the file, if not simply at 1, 2, 3 and so on
    line_word: str = "row"
    column_word: str = "column"
    separator: str = ","  # a clue to the decimal mark
    is_typed: bool = False  # the source tells numbers from text, so its text is not searched for numbers at once
    is_turned: bool = False  # the layout has seen to --transpose
    n_describing: int = 0  # if any, so many first columns describe the features, and each of the others is a sample
    usual_target: Callable[[], UsualTarget] | None = None  # put off, as it may need a second file

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, declared: Declared | None = None) -> Self:
        """For a format whose library gives a DataFrame."""
        names = [clean_text(str(name)) for name in frame.columns]
        return cls(names, frame_columns(frame), declared or Declared(ranks=category_ranks(frame)), is_typed=True)


@dataclass(frozen=True)
class Grid:
    """Rows of text, which may include titles, blank rows and footnotes."""

    rows: Iterable[NumberedRow]
    n_lines: int
    separator: str = ","  # none in a workbook
    line_word: str = "line"
    declared: Declared = field(default_factory=Declared)
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class Sheet:
    is_visible: bool
    rows: Callable[[], list[list[Any]]]  # of text, numbers and dates; read at the first call
    check_formulas: Callable[[], list[Finding]]  # it also puts errors such as #DIV/0! into the rows


@dataclass(frozen=True)
class Workbook:
    sheets: Mapping[str, Sheet]  # by title


@dataclass(frozen=True)
class Variables:
    """Named arrays, of which some are the features and the target."""

    arrays: Mapping[str, Any]  # in place of an array that cannot be loaded, the reason


@dataclass(frozen=True)
class Frame:
    """A table that a library gives. Its index names the rows, as in a DataFrame of the user's."""

    frame: pd.DataFrame
    declared: Declared
    is_turned: bool = False  # the format says that its rows are the samples

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        aliases: Mapping[str, list[str]] | None = None,
        codes: Mapping[str, Mapping[str, float]] | None = None,
    ) -> Self:
        """Wrap a DataFrame, and declare its columns of the type category to be so, even those of numbers."""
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


class NamedTable(NamedTuple):
    kind: Literal["data frame", "matrix", "vector"]
    n_rows: int
    read: Callable[[], Frame]


@dataclass(frozen=True)
class Tables:
    """The objects of an R file."""

    tables: Mapping[str, NamedTable]


Contents = Columns | Grid | Workbook | Variables | Frame | Tables
