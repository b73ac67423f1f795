"""The decoys and contaminants that a proteomics search, such as MaxQuant's, lists among the real proteins."""

import re
from collections.abc import Sequence

from hetbench.data.formats.cells import TextCells

# The first two prefixes are MaxQuant's. Other programs put theirs before a UniProt name such as sp|P02768.
_PREFIX = re.compile(r"(REV|CON)__|(?i:rev|decoy|contam|cont)_(sp|tr)\|")
_MARKER_NAMES = {"reverse", "decoy", "contaminant", "potentialcontaminant", "onlyidentifiedbysite"}
_MARKED = {"+", "true"}
_UNMARKED = {"", "-", "false", "na", "nan"}


def has_artefact_prefix(name: str) -> bool:
    return _PREFIX.match(name) is not None


def is_marker_column(name: str, cells: TextCells) -> bool:
    """Return whether this is one of MaxQuant's columns of plus signs, even if Perseus or R has respelt its name."""
    letters = re.sub(r"^c[:.]|[^a-z]", "", name.lower())
    return letters in _MARKER_NAMES and {cell.lower() for cell in cells.texts()} <= _MARKED | _UNMARKED


def artefact_rows(columns: Sequence[TextCells], markers: Sequence[int]) -> set[int]:
    """Return the rows that a marker column marks, or that have a prefixed identifier in any column."""
    rows = {row for at in markers for row, cell in enumerate(columns[at].texts()) if cell.lower() in _MARKED}
    for cells in columns:
        if cells.any_holds("_"):
            rows |= {row for row, cell in enumerate(cells.texts()) if has_artefact_prefix(cell)}
    return rows
