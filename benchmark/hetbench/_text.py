"""Keeping users' text as text, in a terminal and in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_NEEDS_QUOTE = ("=", "+", "-", "@", "\t", "\r", "'")  # a spreadsheet takes all but the last for a formula


def one_line(text: str) -> str:
    """Without line breaks or terminal control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _field(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_NEEDS_QUOTE):
        return "'" + value
    return "" if isinstance(value, float) and math.isnan(value) else value


def unquoted(field: str) -> str:
    """Undoes the quote that `csv_text` puts before would-be formulas."""
    return field.removeprefix("'")


def csv_text(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(_field, columns))
    writer.writerows([_field(record.get(column)) for column in columns] for record in records)
    return output.getvalue()
