"""What reading and checking have to say to the user."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from hetbench.core.progress import Progress
from hetbench.core.text import one_line

Level = Literal["note", "warning"]  # a note says what was done, and a warning what may spoil a result

# Every code. The docs have an entry for each warning.
LEVEL_OF_CODE: dict[str, Level] = {
    # The file and its layout
    "sheet": "note",
    "variables": "note",
    "skipped-lines": "note",
    "assumed-encoding": "note",
    "declared-gaps": "note",
    "short-rows": "note",
    "affixed-samples": "note",
    "transposed": "note",
    "feature-descriptions": "note",
    "row-names": "note",
    "table-in-parts": "note",
    "repeated-names": "note",
    "usual-target": "note",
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
    "codes-as-numbers": "note",
    "many-rows-without-target": "warning",
    "similar-classes": "warning",
    "numbers-as-classes": "warning",
    "extreme-targets": "warning",
    "respelt-class": "warning",
    "constant-labels": "warning",
    "one-label-a-row": "warning",
    "merged-groups": "warning",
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
    "repeated-rows": "warning",
    "identifier": "warning",
    "identifier-gives-target": "warning",
    "copy-of-target": "warning",
    "unnamed-batch": "warning",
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
    "far-rows": "warning",
    "unlisted-new-samples": "warning",
}


@dataclass(frozen=True)
class Finding:
    code: str  # of its kind, such as "repeated-rows"
    level: Level
    message: str  # a sentence or two, with the remedy
    columns: tuple[str, ...] = ()  # those concerned, by name
    rows: tuple[int, ...] = ()  # those concerned, from 1 among the data rows of their file

    @classmethod
    def of(cls, code: str, message: str, columns: Iterable[str] = (), rows: Iterable[int] = ()) -> Self:
        """With the level that its code has."""
        return cls(code, LEVEL_OF_CODE[code], message, tuple(columns), tuple(rows))

    def in_file(self, name: str) -> Self:
        """For a file other than the data's, such as the test set."""
        return replace(self, message=f"{name}: {self.message}")

    def as_progress(self) -> Progress:
        return Progress(self.level, self.message)


def messages(findings: Iterable[Finding], level: Level) -> list[str]:
    return [finding.message for finding in findings if finding.level == level]


def each_once(findings: Iterable[Finding]) -> list[Finding]:
    """And on one line. Leaving out repeated rows means a second fit, which finds much again."""
    first_with: dict[str, Finding] = {}
    for finding in findings:
        message = one_line(finding.message)
        first_with.setdefault(message, replace(finding, message=message))
    return list(first_with.values())
