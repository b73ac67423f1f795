"""Tables as text, Markdown and LaTeX, and records as CSV and JSON. Whatever a cell holds stays text."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from hetbench.core.text import csv_text
from hetbench.views.formats.latex import as_latex
from hetbench.views.formats.plain import as_markdown, as_text
from hetbench.views.formats.table import Aside, Emphasis, Styled, Table

__all__ = ["Aside", "Emphasis", "Record", "Styled", "Table", "render"]

Record = Mapping[str, Any]

_FOR_PEOPLE = {"text": as_text, "markdown": as_markdown}
FOR_PROGRAMS = ("csv", "json")  # these formats have no room for notes
FORMATS = (*_FOR_PEOPLE, "latex", *FOR_PROGRAMS)


def render(format: str, tables: Sequence[Table], records: Sequence[Record]) -> str:
    """Write the tables in a format for people, or the records at full precision in a format for programs."""
    if format == "csv":
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [{key: _csv_value(value) for key, value in record.items()} for record in records]
        return csv_text(header, rows).rstrip("\n")
    if format == "json":
        plain = [{key: _json_value(value) for key, value in record.items()} for record in records]
        return json.dumps(plain, indent=2, ensure_ascii=False)
    if format == "latex":
        return as_latex(tables)
    return "\n\n".join(map(_FOR_PEOPLE[format], tables))


def _json_value(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_value(value: Any) -> Any:
    """Write a truth value as JSON does, and a list of ids with commas, as the command line takes them."""
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(value) if isinstance(value, list) else value
