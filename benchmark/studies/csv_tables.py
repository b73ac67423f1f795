"""Reads and writes the long tables of results/evidence/, to which the docs link."""

import csv
import io
from pathlib import Path

from hetbench.views.formats import Table

FOLDER = Path(__file__).parents[2] / "results" / "evidence"


def path(name: str) -> Path:
    return FOLDER / f"{name}.csv"


def as_csv(table: Table, **constants: str) -> str:
    """Return the table as CSV, with one more column for each of `constants`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*table.header, *constants])
    for section in table.written(str):
        writer.writerows([*row, *constants.values()] for row in section)
    return text.getvalue()


def write(name: str, table: Table, **constants: str) -> None:
    path(name).write_text(as_csv(table, **constants), encoding="utf-8", newline="")


def read(name: str) -> list[dict[str, str]]:
    with path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
