"""What `hetbench show` prints: the layout that suits the run, in any format."""

from hetbench.experiment.store.run import Run
from hetbench.views.formats import Table, render
from hetbench.views.tables import View, main_metrics_table, records, table, views


def one_metric_table(view: View) -> Table:
    if not view.has_many_datasets:
        return table(view)
    from hetbench.views.league import league_table  # its ranks bring SciPy, which is slow to import

    return league_table(view)


def overview(view: View) -> Table:
    """For one data set, its main metrics side by side, unless one metric was asked for."""
    has_room = len(view.columns) == 1 and not view.is_asked_for and not view.is_as_in_the_paper
    return main_metrics_table(view) if has_room else one_metric_table(view)


def render_run(run: Run, format: str, metric: str | None = None) -> str:
    parts = views(run, metric)
    layout = overview if format == "text" else one_metric_table
    text = render(format, [layout(view) for view in parts], [record for view in parts for record in records(view)])
    if format != "text" or all(view.has_many_datasets for view in parts):
        return text
    return text + "\n\n*best*, _second best, if within one sd of the best_"


def render_focus(run: Run, id: str, format: str, metric: str | None = None) -> str:
    """People also get the run's table, on the data that the method has a score on."""
    from hetbench.analysis.focus import focus_records, focus_table, focused_views

    parts = focused_views(run, id, metric)
    tables = [shown for view, focus in parts for shown in (one_metric_table(view), focus_table(view, focus))]
    return render(format, tables, [record for view, focus in parts for record in focus_records(view, focus)])
