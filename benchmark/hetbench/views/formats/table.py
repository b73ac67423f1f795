"""A table for people, before it has a format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Emphasis = Literal["bold", "italic"] | None


@dataclass(frozen=True)
class Styled:
    text: str
    emphasis: Emphasis = None


class Aside(str):
    """A note for whoever made the run, which has no place in a paper's caption."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    sections: Sequence[Sequence[Sequence[str | Styled]]]  # groups of rows, with a rule between them
    notes: Sequence[str] = ()
    label_columns: int = 1  # aligned left; the others right
    has_narrow_columns: bool = False  # far narrower than their headings, which are then folded or turned
    key: str = ""  # what a LaTeX label is made of, if not the title

    def written(self, escape: Callable[[str], str], bold: str = "{}", italic: str = "{}") -> list[list[list[str]]]:
        """The sections, with each cell escaped and put into the pattern of its emphasis."""
        patterns = {"bold": bold, "italic": italic, None: "{}"}

        def write(cell: str | Styled) -> str:
            return escape(cell) if isinstance(cell, str) else patterns[cell.emphasis].format(escape(cell.text))

        return [[list(map(write, row)) for row in section] for section in self.sections]
