"""Puts a measured table into its page of docs/evidence/, between `<!-- measured: NAME -->` and `<!-- end -->`."""

import shlex
import sys
from pathlib import Path

from hetbench.experiment.model.trial import processor
from hetbench.views.formats import Table, render

FOLDER = Path(__file__).parents[2] / "docs" / "evidence"
END = "<!-- end -->"


def record(name: str, table: Table, software: str = "") -> None:
    """Prints the table, and writes it above the command that is running and the processor."""
    markdown = render("markdown", [table], [])
    print(markdown, end="\n\n", flush=True)  # first, so that a missing marker does not lose a long measurement

    marker = f"<!-- measured: {name} -->"
    pages = [page for page in FOLDER.glob("*.md") if marker in page.read_text(encoding="utf-8")]
    if len(pages) != 1:
        sys.exit(f"One page of {FOLDER} must have the line {marker}, and then the line {END}.")
    before, _, rest = pages[0].read_text(encoding="utf-8").partition(marker)
    after = rest[rest.index(END) :]

    command = shlex.join(["python", *sys.orig_argv[1:]])
    machine = f"{processor()}; {software}" if software else processor()
    origin = f"Command: `{command}`. Processor: {machine}."
    pages[0].write_text(f"{before}{marker}\n\n{markdown}\n\n{origin}\n\n{after}", encoding="utf-8")
