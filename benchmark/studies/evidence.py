"""Saves a measured table, with the command and the processor that produced it."""

import shlex
import sys

from hetbench.experiment.model.trial import processor
from hetbench.views.formats import Table, render
from studies import csv_tables, docs

FOLDER = docs.ROOT / "docs" / "evidence"
END = "<!-- end -->"


def _command() -> str:
    return shlex.join(["python", *sys.orig_argv[1:]])


def _printed(table: Table) -> str:
    """Print the table and return its Markdown, so that a failure to save it does not lose a long measurement."""
    markdown = render("markdown", [table], [])
    print(markdown, end="\n\n", flush=True)
    return markdown


def store(name: str, table: Table, software: str = "") -> None:
    """Write a long table to results/evidence/NAME.csv, and refresh the summaries of it in the docs."""
    _printed(table)
    versions = {"Software": software} if software else {}
    csv_tables.write(name, table, Command=_command(), Processor=processor(), **versions)
    docs.refresh_pages()


def record(name: str, table: Table, software: str = "") -> None:
    """Write a small table into its page of docs/evidence/, between `<!-- measured: NAME -->` and `<!-- end -->`."""
    markdown = _printed(table)
    marker = f"<!-- measured: {name} -->"
    pages = [page for page in FOLDER.glob("*.md") if marker in page.read_text(encoding="utf-8")]
    if len(pages) != 1:
        sys.exit(f"One page of {FOLDER} must have the line {marker}, and then the line {END}.")
    before, _, rest = pages[0].read_text(encoding="utf-8").partition(marker)
    after = rest[rest.index(END) :]

    machine = f"{processor()}; {software}" if software else processor()
    origin = f"Command: `{_command()}`. Processor: {machine}."
    pages[0].write_text(f"{before}{marker}\n\n{markdown}\n\n{origin}\n\n{after}", encoding="utf-8")
