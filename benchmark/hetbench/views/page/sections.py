"""What the page is made of: a chapter for each run, with parts, sections and charts."""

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
class Part:
    """The sections on one board. Only the parts of a run with mixed tasks have titles."""

    title: str
    sections: list[Section]


@dataclass(frozen=True)
class Chapter:
    title: str
    stem: str  # begins its figures' file names
    parts: list[Part]
    command: str
    facts: dict[str, str]
    provenance: list[Table]
