"""What the page is made of: a chapter for each run, with sections and charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from hetbench.views.formats import Table


@dataclass(frozen=True)
class Chart:
    name: str  # ends its file's name
    alt: str
    draw: Callable[[bool], Figure]  # given whether the screen is narrow


@dataclass(frozen=True)
class Section:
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
    title: str
    stem: str  # begins its figures' file names
    families: list[FamilySections]
    command: str
    facts: dict[str, str]
    provenance: list[Table]
