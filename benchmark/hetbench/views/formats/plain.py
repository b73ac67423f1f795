"""A table as text for a terminal, and as Markdown."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from tabulate import SEPARATING_LINE, tabulate

from hetbench.core.text import one_line
from hetbench.views.formats.table import Table

WIDTH, _NARROW = 110, 8
_MARKS = ("*", "_")


def as_text(table: Table) -> str:
    """Write the table for a terminal. A summary and the notes that go with one are bulleted lists."""
    bullet = "- " if table.summary else ""
    rows = _text_rows(table) if table.sections else ""
    parts = one_line(table.title), _wrapped(table.summary, bullet), rows, _wrapped(table.notes, bullet)
    return "\n\n".join(filter(None, parts))


def _wrapped(lines: Sequence[str], bullet: str) -> str:
    wrapper = textwrap.TextWrapper(WIDTH, bullet, " " * len(bullet), break_on_hyphens=False)
    return "\n".join(wrapper.fill(one_line(line)) for line in lines)


def _text_rows(table: Table) -> str:
    sections = table.written(one_line, "*{}*", "_{}_")
    rows, values = [row for section in sections for row in section], slice(table.label_columns, None)
    if any(cell.endswith(_MARKS) for row in rows for cell in row[values]):
        for row in rows:  # Padding keeps the digits in line with those of a marked cell.
            row[values] = [cell if cell.endswith(_MARKS) else cell + " " for cell in row[values]]
    ruled: list[Any] = []
    for section in sections:
        ruled += [SEPARATING_LINE, *section]
    header = [one_line(heading) for heading in table.header]
    if table.has_narrow_columns:
        folded = [textwrap.wrap(heading.replace(":", ": "), _NARROW, break_long_words=False) for heading in header]
        height = max(map(len, folded))
        header = ["\n".join([""] * (height - len(lines)) + lines) for lines in folded]
    body = tabulate(ruled[1:], header, colalign=_alignment(table), disable_numparse=True, preserve_whitespace=True)
    return "\n".join(line.rstrip() for line in body.splitlines())


def as_markdown(table: Table) -> str:
    rows = [row for section in table.written(_escaped, "**{}**", "*{}*") for row in section]
    header = [_escaped(heading) for heading in table.header]
    body = tabulate(rows, header, "pipe", colalign=_alignment(table), disable_numparse=True) if rows else ""
    title = f"**{_escaped(table.title)}**" if table.title else ""
    summary = "\n".join(f"- {_escaped(line)}" for line in table.summary)
    return "\n\n".join(filter(None, [title, summary, body, *map(_escaped, table.notes)]))


def _alignment(table: Table) -> list[str]:
    return ["left" if column < table.label_columns else "right" for column in range(len(table.header))]


def _escaped(text: str) -> str:
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]|~$]|^[#+-](?=[ #]))", r"\\\1", text)
