"""A table for people to read, independent of the format that it will be written in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Emphasis = Literal["bold", "italic"] | None


@dataclass(frozen=True)
class Styled:
    """The text of a cell, with its emphasis."""

    text: str
    emphasis: Emphasis = None


class Aside(str):
    """A note for whoever made the run, such as advice on an option. LaTeX makes it a comment and does not print it."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    sections: Sequence[Sequence[Sequence[str | Styled]]]  # groups of rows, with a rule between them
    notes: Sequence[str] = ()
    label_columns: int = 1  # this many leading columns are aligned left, and the others right
    has_narrow_columns: bool = False  # if so, the headings of the values are wrapped or rotated
    key: str = ""  # the words that a LaTeX label is made from, if not from the title
    summary: Sequence[str] = ()  # short lines that are to be read before the rows

    def written(self, escape: Callable[[str], str], bold: str = "{}", italic: str = "{}") -> list[list[list[str]]]:
        """Return the sections as strings, with each cell escaped and put into the pattern for its emphasis."""
        patterns = {"bold": bold, "italic": italic, None: "{}"}

        def write(cell: str | Styled) -> str:
            return escape(cell) if isinstance(cell, str) else patterns[cell.emphasis].format(escape(cell.text))

        return [[list(map(write, row)) for row in section] for section in self.sections]
