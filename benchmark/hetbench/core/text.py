"""Helpers for wording, and for keeping users' text harmless in a terminal and in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, SupportsIndex

_NEEDS_QUOTE = ("=", "+", "-", "@", "\t", "\r", "'")  # a spreadsheet takes all but the last for a formula


def one_line(text: str) -> str:
    """Replace line breaks and terminal control codes with spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def file_name(name: str) -> str:
    """Return a version of the name that is safe as the name of a file."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-").encode()[:100].decode(errors="ignore") or "run"


def shareable_path(path: str) -> str:
    """Return the path without any folder above the working folder, since those may reveal a user's name."""
    return Path(path).name if Path(path).is_absolute() or ".." in Path(path).parts else Path(path).as_posix()


def without_folders(text: str) -> str:
    """Shorten each absolute path in the text to its last part, because run folders get shared."""
    return re.sub(r"(?<![\w.:/])(?:[A-Z]:)?(?:[/\\][^/\\\s'\"]+)+[/\\]", "", text)


def count(number: SupportsIndex, noun: str, plural: str = "") -> str:
    """Return the number with its noun, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quoted(text: str) -> str:
    return f"'{one_line(text[:60])}{'…' * (len(text) > 60)}'"


def listed(items: Iterable[str], most: int = 8) -> str:
    """Join the first few items with commas, and say how many more there are."""
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def duration(seconds: float) -> str:
    """Return a rough duration in seconds, minutes or hours."""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} hours"


def _field(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_NEEDS_QUOTE) and not re.fullmatch(r"[-+]\d+(\.\d+)?", value):
        return "'" + value
    return "" if isinstance(value, float) and math.isnan(value) else value


def unescaped(field: str) -> str:
    """Remove the quote that `csv_text` puts before text that a spreadsheet would take for a formula."""
    return field.removeprefix("'")


def csv_rows(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(_field, columns))
    writer.writerows(map(_field, row) for row in rows)
    return output.getvalue()


def csv_text(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> str:
    return csv_rows(columns, (map(record.get, columns) for record in records))


def rounded(value: float, scale: float) -> str:
    """Format the value to the decimal place of the third significant digit of `scale`."""
    decimals = 2 - math.floor(math.log10(abs(scale))) if scale else 0
    return f"{value:z,.{max(decimals, 0)}f}" if decimals < 8 else f"{value:.3g}"
