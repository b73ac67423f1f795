"""The sections on a run with held-out predictions: its verdicts, their details, and a paragraph for a paper."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from hetbench.analysis.features.panel import ranking_of
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.verdict import NoVerdict, Verdict, deciding_metric, verdict_on
from hetbench.analysis.verdict.panels import Panels
from hetbench.core.errors import InputError
from hetbench.core.text import count, listed
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.features import background_of
from hetbench.views.figures import predictions as figures
from hetbench.views.figures.panels import stems
from hetbench.views.numbers import with_interval
from hetbench.views.page.by_task import SECTIONS, Chosen
from hetbench.views.page.methods_paragraph import methods_paragraph, references
from hetbench.views.page.sections import Chart, Section
from hetbench.views.verdict import accuracy_table, sites_table, verdict_table
from hetbench.views.words import heading

if TYPE_CHECKING:
    import pandas as pd

# Such a function takes a run and a data set's name, and returns the table of features or raises InputError.
FindFeatures = Callable[[Run, str], "pd.DataFrame"]

_MOST_FEATURES = 20


class RowDetails(NamedTuple):
    """What the page may show of a user's rows and columns."""

    find_features: FindFeatures | None = None  # None leaves out the ranking of the features
    show_ids: bool = False  # pages get shared, so rows go by their numbers unless the user asks


class VerdictSections(NamedTuple):
    """The sections that come from verdicts, grouped by where they go in the chapter."""

    verdicts: list[Section]
    details: list[Section]
    for_a_paper: list[Section]
    by_scenario: dict[Scenario, Verdict]


def verdict_sections(board: Scoreboard, details: RowDetails) -> VerdictSections:
    """Return a verdict for each scenario with predictions, and details for each data set's largest training size."""
    run, found = board.run, VerdictSections([], [], [], {})
    scenarios = [one for one in board.scenarios if run.spec(one).file or one.dataset in run.predictions]
    datasets = list(dict.fromkeys(scenario.dataset for scenario in scenarios))
    for scenario in scenarios:
        verdict, held_out = verdict_on(run, scenario, None if board.metric.is_cost else board.metric)
        suffix = f": {heading(run, scenario)}" if len(board.scenarios) > 1 else ""
        is_first = scenario == next(one for one in scenarios if one.dataset == scenario.dataset)
        found.verdicts.append(_verdict(board, verdict, f"Verdict{suffix}", quote_warnings=is_first))
        if isinstance(verdict, Verdict):
            found.by_scenario[scenario] = verdict
        is_largest = scenario.n_train == max(run.spec(scenario).train_sizes)
        if held_out and isinstance(verdict, Verdict) and is_largest:
            prefix = f"{stems(datasets)[datasets.index(scenario.dataset)]}-" if len(datasets) > 1 else ""
            for section in _details(Chosen(board, verdict, held_out, details.show_ids), details.find_features):
                chart = section.chart and replace(section.chart, name=prefix + section.chart.name)
                found.details.append(replace(section, title=section.title + suffix, chart=chart))
            paragraphs = [methods_paragraph(run, verdict), *references(run)]
            found.for_a_paper.append(Section(f"Methods, for a paper{suffix}", paragraphs))
    return found


def _verdict(board: Scoreboard, verdict: Verdict | NoVerdict, title: str, quote_warnings: bool) -> Section:
    table = verdict_table(board.run, verdict, quote_warnings)
    if isinstance(verdict, NoVerdict):
        return Section(title, [*table.summary, *table.notes], is_prominent=True)
    notes = list(table.notes)
    if (default := deciding_metric(board.run, verdict.scenario)) != verdict.metric:
        notes.append(f"This page goes by the metric asked for. The other commands go by {default.name_in_text}.")
    methods = replace(table, title=f"The methods by {verdict.metric.name_in_text}", notes=notes)
    tables = [methods, accuracy_table(board.run, verdict)] if verdict.accuracies else [methods]
    return Section(title, table.summary, tables=tables, is_prominent=True)


def _details(chosen: Chosen, find_features: FindFeatures | None) -> list[Section]:
    sections = [_panel_sizes(chosen, chosen.verdict.panels)] if chosen.verdict.panels else []
    sections += [_sites(chosen)] if chosen.verdict.sites else []
    sections += [build(chosen) for build in SECTIONS[chosen.task.name]]
    if find_features and chosen.run.spec(chosen.scenario).file:
        sections.append(_features(chosen, find_features))
    return sections


def _panel_sizes(chosen: Chosen, panels: Panels) -> Section:
    verdict = chosen.verdict
    where = " within the training rows" if verdict.signal.is_validation else ""
    text = (
        f"Each panel's observed {verdict.metric.name_in_text}{where}, beside that of the best method. Every split "
        "selected its own features, so the scores allow for the selection. The verdict compares methods on the same "
        "rows, so a panel can be significantly worse even where these intervals overlap."
    )
    scores = [f"{panel.method} {with_interval(panel.observed, verdict.metric)}" for panel in panels.by_size]
    alt = f"{verdict.metric.title} against the size of the panel: {listed(scores, len(scores))}."
    draw = partial(
        figures.panel_sizes_figure, chosen.title(f"Score against the size of the panel{where}"), verdict, panels
    )
    return Section("Size of the panel", [text], Chart("panel-size", alt, draw))


def _sites(chosen: Chosen) -> Section:
    table = sites_table(chosen.run, chosen.verdict)
    text = "Each was tested by a model that had seen none of its rows. The number of its rows is in brackets."
    alt = f"Forest plot: {table.title}. The table below has the numbers."
    chart = Chart("sites", alt, partial(figures.sites_figure, chosen.title(table.title), chosen.verdict))
    return Section("Each held-out value", [text], chart, [table])


def _features(chosen: Chosen, find_features: FindFeatures) -> Section:
    title = "Features"
    try:
        table = ranking_of(find_features(chosen.run, chosen.scenario.dataset))
    except InputError as error:
        return Section(title, [f"Not shown here; `hetbench features RUN --data FILE` ranks them. {error}"])
    top, reliable = table.head(_MOST_FEATURES), table["feature"][table["reliable"]].astype(str).tolist()
    named = listed(reliable, _MOST_FEATURES)
    summary = f"Reliable: {named}." if reliable else "None is reliable, so do not trust the order."
    text = (
        f"The {count(len(top), 'most important feature')} of {len(table):,}. Importance is the share of the target's "
        "variance that a feature explains, alone or in the model. Stability is the share of "
        f"splits in which a feature does better than the best feature does by chance. {summary}"
    )
    caution = "This shows association, not cause: a feature may only go along with what matters, or with a batch."
    alt = f"Importance and stability of features. The most important: {listed(top['feature'].astype(str), 5)}."
    what = chosen.title("The most important features (association, not cause)")
    draw = partial(figures.features_figure, what, top)
    return Section(title, [text, *background_of(table.attrs), caution], Chart("features", alt, draw))
