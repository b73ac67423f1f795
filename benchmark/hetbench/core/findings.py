"""Findings: the notes and warnings that come from reading and checking the data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from hetbench.core.messages import Message, Words
from hetbench.core.progress import Progress
from hetbench.core.text import one_line

Level = Literal["note", "warning"]  # A note says what was done, and a warning what may spoil a result.

# The level of every code. docs/reference/data-files.md has an entry for each warning.
LEVEL_OF_CODE: dict[str, Level] = {
    # The file and its layout
    "sheet": "note",
    "variables": "note",
    "skipped-lines": "note",
    "assumed-encoding": "note",
    "declared-missing": "note",
    "short-rows": "note",
    "affixed-samples": "note",
    "transposed": "note",
    "feature-descriptions": "note",
    "row-names": "note",
    "table-in-parts": "note",
    "repeated-names": "note",
    "default-target": "note",
    "numbered-classes": "note",
    "sample-sheet-as-data": "warning",
    "uncomputed-formulas": "warning",
    "unlisted-samples": "warning",
    "samples-without-data": "warning",
    "openml": "warning",
    "several-tables": "warning",
    "nested-columns": "warning",
    "labelled-numbers": "warning",
    # The features
    "decimal-comma": "note",
    "empty-columns": "note",
    "decoys-and-contaminants": "note",
    "extra-columns": "note",
    "sample-descriptions": "note",
    "dropped-columns": "note",
    "merged-spellings": "note",
    "durations": "note",
    "dates-as-numbers": "note",
    "missing-codes": "note",
    "censored-values": "note",
    "numbered-categories": "warning",
    "filled-without-target": "warning",
    "unexpected-decimal-comma": "warning",
    "doubtful-comma": "warning",
    "numbers-and-words": "warning",
    "date-columns": "warning",
    "similar-spellings": "warning",
    "unseen-categories": "warning",
    # The target and the groups
    "rows-without-target": "note",
    "lone-classes": "note",
    "whole-number-target": "note",
    "codes-as-numbers": "note",
    "many-rows-without-target": "warning",
    "similar-classes": "warning",
    "numbers-as-classes": "warning",
    "extreme-targets": "warning",
    "respelt-class": "warning",
    "constant-labels": "warning",
    "one-label-a-row": "warning",
    "merged-groups": "warning",
    "missing-batch": "warning",
    # The data set
    "size": "note",
    "classes": "note",
    "labels": "note",
    "numbers": "note",
    "groups": "note",
    "batches": "note",
    "times": "note",
    "covariates": "note",
    "categories": "note",
    "missing-numbers": "note",
    "missing-categories": "note",
    "dropped-repeats": "note",
    "dropped-test-rows": "note",
    # The splits
    "few-groups": "note",
    "some-untested-groups": "note",
    "uneven-groups": "warning",
    "untested-groups": "warning",
    "one-class-tested": "warning",
    # New rows
    "numbered-rows": "note",
    "absent-as-zero": "note",
    "absent-columns": "warning",
    "empty-new-columns": "warning",
    "other-units": "warning",
    "rows-with-gaps": "warning",
    "wordy-rows": "warning",
    "censored-rows": "warning",
    "far-rows": "warning",
    "unlisted-new-samples": "warning",
}


@dataclass(frozen=True)
class Finding(Message):
    """A note or a warning about the data. `str(finding)` words it for the current caller."""

    columns: tuple[str, ...] = ()  # the columns concerned, by name
    rows: tuple[int, ...] = ()  # the rows concerned, counted from 1 among the data rows of their file

    @classmethod
    def of(
        cls, code: str, cause: Words, *remedies: Words, columns: Iterable[str] = (), rows: Iterable[int] = ()
    ) -> Self:
        return cls(code, cause, remedies, tuple(columns), tuple(rows))

    @property
    def level(self) -> Level:
        return LEVEL_OF_CODE[self.code]

    def in_file(self, name: str) -> Self:
        """Return the finding prefixed with a file's name, for a file other than the main one, such as the test set."""
        return self.prefixed(f"{name}: ")

    def as_progress(self) -> Progress:
        return Progress(self.level, str(self))

    def __str__(self) -> str:
        return one_line(super().__str__())


def messages(findings: Iterable[Finding], level: Level) -> list[str]:
    """Return the text of each finding of this level, worded for the current caller."""
    return [str(finding) for finding in findings if finding.level == level]


def each_once(findings: Iterable[Finding]) -> list[Finding]:
    """Drop the findings that repeat an earlier one, as those of a second reading of the same table do."""
    first_with: dict[str, Finding] = {}
    for finding in findings:
        first_with.setdefault(str(finding), finding)
    return list(first_with.values())
