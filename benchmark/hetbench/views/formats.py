"""Tables as text, Markdown and LaTeX, and records as CSV and JSON. Whatever a cell holds stays text."""

import json
import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tabulate import SEPARATING_LINE, tabulate

from hetbench.core.text import csv_text, one_line
from hetbench.views import latex

Record = Mapping[str, Any]
Emphasis = Literal["bold", "italic"] | None

_WIDTH, _NARROW = 110, 8


@dataclass(frozen=True)
class Styled:
    text: str
    emphasis: Emphasis = None


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    sections: Sequence[Sequence[Sequence[str | Styled]]]  # groups of rows, with a rule between them
    notes: Sequence[str] = ()
    label_columns: int = 1  # aligned left; the others right
    has_narrow_columns: bool = False  # far narrower than their headings, which are then folded or turned


def render(format: str, tables: Sequence[Table], records: Sequence[Record]) -> str:
    """People get the tables, and programs the same facts as records at full precision."""
    if format == "csv":
        return csv_text(list(dict.fromkeys(key for record in records for key in record)), records).rstrip("\n")
    if format == "json":
        plain = [{key: _json_value(value) for key, value in record.items()} for record in records]
        return json.dumps(plain, indent=2, ensure_ascii=False)
    return "\n\n".join({"text": _text, "markdown": _markdown, "latex": _latex}[format](table) for table in tables)


def _json_value(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _styled(cell: str | Styled) -> Styled:
    return cell if isinstance(cell, Styled) else Styled(cell)


def _rows(section: Sequence[Sequence[str | Styled]], escape: Any, bold: str, italic: str) -> list[list[str]]:
    def shown(cell: Styled) -> str:
        return {"bold": bold, "italic": italic, None: "{}"}[cell.emphasis].format(escape(cell.text))

    return [[shown(_styled(cell)) for cell in row] for row in section]


def _alignment(table: Table) -> list[str]:
    return ["left" if column < table.label_columns else "right" for column in range(len(table.header))]


def _text(table: Table) -> str:
    rows: list[Any] = []
    for section in table.sections:
        rows += [SEPARATING_LINE, *_rows(section, one_line, "*{}*", "_{}_")]
    marks, values = ("*", "_"), slice(table.label_columns, None)
    if any(cell.endswith(marks) for row in rows if row is not SEPARATING_LINE for cell in row[values]):
        for row in (row for row in rows if row is not SEPARATING_LINE):  # keeps digits in line beside a mark
            row[values] = [cell if cell.endswith(marks) else cell + " " for cell in row[values]]
    header = [one_line(heading) for heading in table.header]
    if table.has_narrow_columns:
        folded = [textwrap.wrap(heading.replace(":", ": "), _NARROW, break_long_words=False) for heading in header]
        header = ["\n".join([""] * (max(map(len, folded)) - len(lines)) + lines) for lines in folded]
    body = tabulate(rows[1:], header, colalign=_alignment(table), disable_numparse=True, preserve_whitespace=True)
    notes = "\n".join(textwrap.fill(one_line(note), _WIDTH, break_on_hyphens=False) for note in table.notes)
    body = "\n".join(line.rstrip() for line in body.splitlines())
    return "\n\n".join(part for part in (one_line(table.title), body, notes) if part)


def _escape_markdown(text: str) -> str:
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]|~$]|^[#+-](?=[ #]))", r"\\\1", text)


def _markdown(table: Table) -> str:
    rows = [row for section in table.sections for row in _rows(section, _escape_markdown, "**{}**", "*{}*")]
    header = [_escape_markdown(heading) for heading in table.header]
    body = tabulate(rows, header, "pipe", colalign=_alignment(table), disable_numparse=True)
    title = [f"**{_escape_markdown(table.title)}**"] if table.title else []
    return "\n\n".join([*title, body, *map(_escape_markdown, table.notes)])


def _latex(table: Table) -> str:
    sections = [[[_styled(cell) for cell in row] for row in section] for section in table.sections]
    return latex.floats(table.title, table.notes, table.header, sections, table.label_columns, table.has_narrow_columns)
