"""What the page is made of: a chapter for each run, with sections and charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from hetbench.views.formats import Table


@dataclass(frozen=True)
class Chart:
    """A figure of the page, which is drawn only when it is needed."""

    name: str  # the last part of the name of its file
    alt: str  # a description for readers who cannot see it
    draw: Callable[[bool], Figure]  # its argument says whether the screen is narrow


@dataclass(frozen=True)
class Section:
    """A titled part of the page: paragraphs, then a chart, then tables."""

    title: str
    paragraphs: Sequence[str] = ()
    chart: Chart | None = None
    tables: Sequence[Table] = ()
    side_by_side: bool = False
    is_prominent: bool = False


@dataclass(frozen=True)
class FamilySections:
    """The sections on one family of tasks. They have a title only in a run with several."""

    title: str
    sections: list[Section]


@dataclass(frozen=True)
class Chapter:
    """The part of the page on one run, which ends with how the run was made."""

    title: str
    stem: str  # the first part of the names of its figures' files
    families: list[FamilySections]
    command: str
    facts: dict[str, str]
    provenance: list[Table]
