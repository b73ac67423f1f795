"""Keeping users' text as text, in a terminal and in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, SupportsIndex

_NEEDS_QUOTE = ("=", "+", "-", "@", "\t", "\r", "'")  # a spreadsheet takes all but the last for a formula


def one_line(text: str) -> str:
    """Without line breaks or terminal control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-").encode()[:100].decode(errors="ignore") or "run"


def shareable_path(path: str) -> str:
    """A path as a run folder may show it: nothing from above the working folder, where a user's name may be."""
    return Path(path).name if Path(path).is_absolute() or ".." in Path(path).parts else Path(path).as_posix()


def without_folders(text: str) -> str:
    """Cuts absolute paths down to their last part: run folders get shared."""
    return re.sub(r"(?<![\w.:/])(?:[A-Z]:)?(?:[/\\][^/\\\s'\"]+)+[/\\]", "", text)


def count(number: SupportsIndex, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quoted(text: str) -> str:
    return f"'{one_line(text[:60])}{'…' * (len(text) > 60)}'"


def listed(items: Iterable[str], most: int = 8) -> str:
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def duration(seconds: float) -> str:
    """Roughly, as befits an estimate."""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} hours"


def _field(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_NEEDS_QUOTE) and not re.fullmatch(r"[-+]\d+(\.\d+)?", value):
        return "'" + value
    return "" if isinstance(value, float) and math.isnan(value) else value


def unescaped(field: str) -> str:
    """Undoes the quote that `csv_text` puts before would-be formulas."""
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
    """To the place of the third digit of `scale`."""
    decimals = 2 - math.floor(math.log10(abs(scale))) if scale else 0
    return f"{value:z,.{max(decimals, 0)}f}" if decimals < 8 else f"{value:.3g}"
