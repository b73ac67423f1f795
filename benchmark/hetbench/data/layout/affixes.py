"""Matching sample names that differ between two files only by a prefix or a suffix, as in 'LFQ intensity S1'."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_NAMES_TRIED = 5


class Affix(NamedTuple):
    """A prefix and a suffix that every sample's name has in one of the two files."""

    before: str = ""
    after: str = ""
    is_in_sheet: bool = False  # whether the sample sheet has them, and not the data

    def as_in_data(self, listed_name: str) -> str:
        """Return a name from the sample sheet as the data spells it."""
        if self.is_in_sheet:
            return listed_name.removeprefix(self.before).removesuffix(self.after)
        return listed_name and f"{self.before}{listed_name}{self.after}"

    def __str__(self) -> str:
        return f"{self.before}…{self.after}"


def fitting_affixes(names: Sequence[str], listed_names: Sequence[str]) -> list[Affix]:
    """Return every affix that turns the names in a sample sheet into those in the data."""
    listed_names = list(filter(None, listed_names))
    # A column with repeats holds classes, which are often part of sample names.
    if len(set(listed_names)) < 0.9 * len(listed_names):
        return []
    in_data = [Affix(*ends) for ends in _shared_ends(listed_names, names)]
    return in_data + [Affix(*ends, is_in_sheet=True) for ends in _shared_ends(names, listed_names)]


def _shared_ends(short: Sequence[str], long: Sequence[str]) -> list[tuple[str, str]]:
    """Return each (prefix, suffix) that turns short names into long ones.

    It must fit all the short names, or else half of them and every long name that has that prefix and suffix.
    """
    tried: dict[tuple[str, str], None] = {}
    for name in filter(None, short[:: len(short) // _NAMES_TRIED + 1]):
        whole = re.compile(rf"(?<!\d(?=\d)){re.escape(name)}(?!(?<=\d)\d)")  # S1 must not match within S12.
        for other in long:
            tried.update({(other[: found.start()], other[found.end() :]): None for found in whole.finditer(other)})
    fitting, stems, whole_names = [], set(short), set(long)
    for before, after in tried:
        n_matched = sum(f"{before}{stem}{after}" in whole_names for stem in stems)
        if (before or after) and n_matched >= max(2, len(stems) / 2):
            n_with_ends = sum(name.startswith(before) and name.endswith(after) for name in whole_names)
            if n_matched in (len(stems), n_with_ends):
                fitting.append((before, after))
    return fitting
