"""`make update-results METHODS=…` fits some methods of a suite again, and keeps the stored trials of the others."""

import tempfile
from dataclasses import replace
from pathlib import Path

import click

from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.folder import read_run, write_run
from hetbench.experiment.store.merging import NamedRun, merged
from hetbench.experiment.store.run import Run
from hetbench.experiment.store.selection import selected
from studies.check import exit_code

RESULTS = Path(__file__).parents[2] / "results"


def spliced(name: str, stored: Run, fresh: Run) -> Run:
    """Return a run of the whole suite, in which the fresh trials replace any stored trials of the same methods."""
    suite, _ = catalogue.load_suite(name)
    ids, refitted = [method.id for method in suite.methods], {method.id for method in fresh.suite.methods}
    kept = selected(stored, [method.id for method in stored.suite.methods if method.id in set(ids) - refitted])
    whole = selected(merged([NamedRun(name, kept), NamedRun(name, fresh)], click.echo), ids)
    names = {"name": name, "title": suite.title, "note": suite.note}
    changes = {"command": f"hetbench run --suite {name}", "suite": whole.suite.model_copy(update=names)}
    return replace(whole, description=whole.description.model_copy(update=changes))


@click.command()
@click.argument("suite")
@click.argument("methods")
def main(suite: str, methods: str) -> None:
    own = [method.id for method in catalogue.load_suite(suite)[0].methods if method.id in methods.split(",")]
    if not own:
        return
    with tempfile.TemporaryDirectory() as scratch:
        if code := exit_code("run", "--suite", suite, "--methods", ",".join(own), "--out", scratch):
            raise SystemExit(code)
        write_run(RESULTS / suite, spliced(suite, read_run(RESULTS / suite), read_run(Path(scratch))))


if __name__ == "__main__":
    main()
