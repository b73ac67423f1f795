"""`hetbench compare`."""

import click

from hetbench.cli.common import BAD_INPUT, COMPARISON_FAILED, format_option, metric_option, note


@click.command()
@click.argument("run")
@click.argument("baseline", required=False)
@click.option("--paper", is_flag=True, help="Compare with the printed Tables 3 and 4.")
@format_option
@metric_option
def compare(run: str, baseline: str | None, paper: bool, format: str, metric: str | None) -> None:
    """Compare RUN with a BASELINE run, or with the paper.

    Exits with 1 on a worse cell, a newly failed trial or an unexplained miss, and with 2 if a cell cannot be judged.
    """
    if paper == (baseline is not None):
        raise click.UsageError("Give either a BASELINE run or --paper.")
    if paper and metric:
        raise click.UsageError("--paper compares the metric that the paper prints, so leave out --metric.")
    from hetbench.experiment.folder import open_run
    from hetbench.report import gate, gate_table
    from hetbench.report.formats import render
    from hetbench.report.paper import against_paper

    new = open_run(run, note)
    if baseline is None:
        table, records, passes = against_paper(new)
        code = 0 if passes else COMPARISON_FAILED
    else:
        old = open_run(baseline, note)
        changes = gate.changes(new, old, metric)
        table, records = gate_table.table(new, old, changes), [gate_table.record(change) for change in changes]
        code = {"Passed": 0, "Failed": COMPARISON_FAILED, "Cannot judge": BAD_INPUT}[gate_table.outcome(changes)]
    click.echo(render(format, [table], records))
    if format in ("csv", "json"):
        note("\n".join(table.notes))
    click.get_current_context().exit(code)
