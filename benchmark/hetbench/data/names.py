"""The names of columns: cleaning them, and finding the ones that the user typed."""

import fnmatch
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad"))


def clean_text(text: str) -> str:
    """Return a name or a cell without stray spaces or invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def number_repeats(names: Sequence[str]) -> list[str]:
    """Return the names with .1, .2 and so on added to those that repeat.

    pandas does the same, so a file and its DataFrame have the same columns.
    """
    taken = set(names)
    last_suffix: dict[str, int] = {}
    renamed = []
    for name in names:
        new = name
        while name in last_suffix and new in taken:
            last_suffix[name] += 1
            new = f"{name}.{last_suffix[name]}"
        last_suffix.setdefault(name, 0)
        taken.add(new)
        renamed.append(new)
    return renamed


def typed_parts(typed: Iterable[str], names: Collection[str]) -> list[str]:
    """Split what the user typed into names and globs. An item is split at commas unless it is a column's name."""
    parts = []
    for item in map(clean_text, typed):
        if item in names:
            parts.append(item)
        else:
            pieces = [piece for piece in map(clean_text, item.split(",")) if piece]
            parts += pieces or [""]
    return parts


def name_with_levels(levels: Sequence[str], names: Collection[str]) -> str | None:
    """Return the column that has these levels in a multi-level header, such as ('outcome', 'y'), if there is one."""
    if not levels or all(level in names for level in levels):
        return None

    def filled(parts: Iterable[str]) -> list[str]:
        return [text for part in parts if (text := clean_text(part.strip("'\" ")))]

    wanted = filled(",".join(levels).split(","))
    found = [name for name in names if name.startswith("(") and "," in name and filled(name[1:-1].split(",")) == wanted]
    return found[0] if len(found) == 1 else None


def matches(part: str, names: Collection[str]) -> list[str]:
    """Return the names that a typed name or glob matches. Case matters only where it tells two columns apart."""
    if part in names:
        return [part]
    pattern = fnmatch.translate(part)
    in_any_case = list(filter(re.compile(pattern, re.IGNORECASE).match, names))
    if in_this_case := list(filter(re.compile(pattern).match, in_any_case)):
        return in_this_case
    return in_any_case if len(in_any_case) == 1 or "*" in part else []


def mentioned(typed: Iterable[str], names: Collection[str]) -> set[str]:
    """Return every name that the typed names and globs match."""
    return {name for part in typed_parts(typed, names) for name in matches(part, names)}
