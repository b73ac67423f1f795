"""What the page says, and in which order: a chapter for each run, made of sections."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hetbench.analysis.scores.lineup import shown_boards
from hetbench.analysis.scores.pairwise import (
    against_best,
    against_rivals,
    focused_scoreboards,
    method_ids,
    with_intervals_of,
)
from hetbench.analysis.scores.ranking import FEWEST_DATASETS, distinct_datasets, ranking
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.statistics import ALPHA
from hetbench.analysis.verdict import Verdict, deciding_metric
from hetbench.core.errors import unknown_name
from hetbench.core.messages import spelled
from hetbench.core.metrics import COSTS, check_metric
from hetbench.core.text import count
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.caveats import NO_RANKS, UNRANKED, ranking_caveats, time_caveats
from hetbench.views.figures import collection, scores
from hetbench.views.figures.panels import figure_labels, stems, with_bold
from hetbench.views.leaderboard import leaderboard_table
from hetbench.views.numbers import p_clause
from hetbench.views.page.curves import learning_curve_sections, sweep_sections
from hetbench.views.page.results import facts, provenance_tables, result_tables
from hetbench.views.page.sections import Chapter, Chart, FamilySections, Section
from hetbench.views.page.verdicts import FindFeatures, RowDetails, verdict_sections
from hetbench.views.pairwise import against_best_table, focus_table, ranking_table
from hetbench.views.words import heading, marked_ids, method_names, run_title

_FIT_TIME = (
    "A fit's time includes its cross-validation and leaves out prediction. It is wall time when the trial was first "
    "computed, so it depends on what else the machine was doing."
)


def chapters(
    runs: Sequence[Run],
    metric: str | None = None,
    find_features: FindFeatures | None = None,
    focus: str | None = None,
    show_ids: bool = False,
) -> list[Chapter]:
    """Return a chapter for each run. `metric` applies to the data that has it, and `focus` to the runs that do."""
    check_metric(metric, [info.task for run in runs for info in run.description.data.values()])
    ids = dict.fromkeys(id for run in runs for id in method_ids(run))
    if focus is not None and focus not in ids:
        raise unknown_name("method of this run", focus, ids)
    titles = [run_title(run) for run in runs]
    result = []
    for run, title, stem in zip(runs, titles, stems([run.suite.name for run in runs]), strict=True):
        name = f"{title} ({stem})" if titles.count(title) > 1 else title
        families = _families(run, metric, RowDetails(find_features, show_ids), focus)
        result.append(Chapter(name, stem, families, run.description.command, facts(run), provenance_tables(run)))
    return result


def _families(run: Run, metric: str | None, details: RowDetails, focus: str | None) -> list[FamilySections]:
    """Return the run's sections, grouped by family of tasks."""
    if metric not in COSTS and not any(m.name == metric for s in run.scenarios for m in run.task(s).metrics):
        metric = None
    if focus is not None and focus in method_ids(run):
        boards = [board for board, _ in focused_scoreboards(run, focus, metric)]
    else:
        boards = shown_boards(run, metric)
    families = []
    for board in boards if metric else map(_by_the_verdicts_metric, boards):
        family = board.family[0].upper() + board.family[1:] if len(boards) > 1 else ""
        opening = [_focus(board, m) for m in board.methods if m.id == board.focus and against_rivals(board, m)]
        sections = [_with_focus_marked(board, section) for section in opening + _sections(board, details)]
        families.append(FamilySections(family, sections))
    return families


def _with_focus_marked(board: Scoreboard, section: Section) -> Section:
    if not (board.focus and section.chart):
        return section
    draw = partial(with_bold, figure_labels(board)[board.focus], section.chart.draw)
    return replace(section, chart=replace(section.chart, draw=draw))


def _by_the_verdicts_metric(board: Scoreboard) -> Scoreboard:
    """Switch to the verdict's metric if the page opens with a verdict, so that one method is best throughout."""
    run = board.run
    if board.is_league or not any(scenario.dataset in run.predictions for scenario in board.scenarios):
        return board
    return replace(board, metric=deciding_metric(run, board.scenarios[0]))


def _sections(board: Scoreboard, details: RowDetails) -> list[Section]:
    """Return the scoreboard's sections in their order on the page, leaving out those that do not apply."""
    results = [Section("Results", tables=result_tables(board)), *sweep_sections(board), *learning_curve_sections(board)]
    if board.is_league:
        leader = None if board.focus else _leader(board)
        return list(
            filter(
                None, [_leaderboard(board), _rank_and_time(board), *results, _distances(board), _ranks(board), leader]
            )
        )
    found = verdict_sections(board, details)
    sections = [*found.verdicts, *results, *found.details]
    if any(board.scored(scenario) for scenario in board.scenarios):
        has_several_datasets = len(distinct_datasets(board.run, board.scenarios)) > 1
        ranks, etas = _ranks(board) if has_several_datasets else None, None if found.by_scenario else _etas(board)
        times = None if board.metric.is_cost else _times(board)
        sections += filter(None, [_scores(board), _differences(board, found.by_scenario), ranks, times, etas])
    return sections + found.for_a_paper


def _leaderboard(board: Scoreboard) -> Section:
    table, ranked = leaderboard_table(board, method_names(board)), ranking(board)
    if ranked is None or len(ranked.datasets) == 1:
        return Section("Leaderboard", table.summary, tables=[table])
    alt = "Each method's Elo with its interval, as in the table below."
    chart = Chart("leaderboard", alt, partial(collection.leaderboard_figure, board, ranked))
    return Section("Leaderboard", table.summary, chart, [table])


def _rank_and_time(board: Scoreboard) -> Section | None:
    if (ranked := ranking(board)) is None:
        return None
    timed = [method for method in ranked.methods if not math.isnan(board.median_seconds(method))]
    if len(timed) < 2:
        return None
    quickest = min(timed, key=board.median_seconds)
    text = f"Of those in the figure, {quickest.id} is the quickest, at {board.median_seconds(quickest):.2g} s a fit."
    chart = Chart("rank-time", text, partial(collection.rank_time_figure, board, ranked))
    paragraphs = [text, *_caveats(board), *time_caveats(board, marked_ids(board)), _FIT_TIME]
    return Section("Rank against fit time", paragraphs, chart)


def _caveats(board: Scoreboard) -> list[str]:
    """Return the caveats of the board's ranking as one paragraph, or nothing if there are none."""
    caveats, ranked = ranking_caveats(board, marked_ids(board)), ranking(board)
    if len(board.competitors) > max(len(ranked.methods) if ranked else 0, 1):
        caveats += [UNRANKED, f"{spelled('focus', 'METHOD')} ranks one on the data sets that it was run on."]
    return [" ".join(caveats)] if caveats else []


def _focus(board: Scoreboard, focus: MethodSpec) -> Section:
    table = focus_table(board, focus)
    return Section(f"{marked_ids(board)[focus.id]} against each method", table.summary, tables=[table])


def _distances(board: Scoreboard) -> Section | None:
    if not any(len(board.scored_competitors(scenario)) > 1 for scenario in board.scenarios):
        return None
    text = "Each method's mean, as its distance from the best on that data set, which has a star. Darker is worse."
    alt = "A grid of data sets by methods, shaded by the distance from the best. The table above has the means."
    return Section(
        "Where each method falls behind",
        [text, *_caveats(board)],
        Chart("gaps", alt, partial(collection.distances_figure, board)),
    )


def _leader(board: Scoreboard) -> Section | None:
    """Return the section that compares the method of the best mean rank with each other method."""
    if board.published or (ranked := ranking(board)) is None:
        return None
    text = (
        "The method with the best mean rank was chosen on these same results, which flatters it. "
        f"{spelled('focus', 'METHOD')} gives this table for any method."
    )
    table = focus_table(board, ranked.methods[0])
    return Section("The leader against each method", [*table.summary, text], tables=[table])


def _scores(board: Scoreboard) -> Section:
    alt = f"Dot plot of each split's {board.metric.title}, by method and data set. The table above has the means."
    text = "Every method has the same splits. Each panel has its own scale."
    return Section("Each split", [text], Chart("scores", alt, partial(scores.scores_figure, board)))


def _differences(board: Scoreboard, verdicts: dict[Scenario, Verdict]) -> Section | None:
    """Return the section that compares each method with the best, or with the verdict's if all scenarios have one."""
    # A validation has only one split, and its verdict compares the methods on other rows.
    scenarios = [scenario for scenario in board.scenarios if not board.run.design(scenario).is_validation]
    comparisons = list(filter(None, (against_best(board, scenario) for scenario in scenarios)))
    reference = "the best method"
    caution = (
        "Splits of one data set overlap, so the intervals, wins and losses describe this data set and not new samples."
    )
    if all(comparison.scenario in verdicts for comparison in comparisons):
        own = [verdicts[comparison.scenario] for comparison in comparisons]
        pairs = ((verdict, against_best(board, verdict.scenario, verdict.method)) for verdict in own)
        comparisons = [with_intervals_of(verdict, comparison) for verdict, comparison in pairs if comparison]
        comparisons = [comparison for comparison in comparisons if comparison.others]
        if any(verdict.method != verdict.best for verdict in own):
            reference = "the recommended method"
        caution = "The intervals are for new data. The wins and losses are not, as splits of one data set overlap."
    if not comparisons:
        return None
    title = f"Against {reference}"
    paragraphs = [
        f"Each method's {board.metric.name_in_text} minus that of {reference} by this metric, split by split. "
        f"{caution} That method was chosen on these same splits, which flatters it; this section does not correct for "
        "that choice."
    ]
    if not all(comparison.why_no_p for comparison in comparisons):
        paragraphs.append(
            "The p-values do allow for the overlap, by Nadeau and Bengio's corrected t-test, with Holm's correction "
            f"within each table; those under {ALPHA} are bold. So an interval can exclude zero while its p-value is "
            "large. A large p-value does not show that two methods are equal."
        )
    names = method_names(board)
    best = "; ".join(
        f"{names[comparison.best.id]} on {heading(board.run, comparison.scenario)}" for comparison in comparisons
    )
    alt = f"Each method's mean difference from {reference}, as in the tables below. That is {best}."
    chart = Chart("differences", alt, partial(scores.differences_figure, board, comparisons, reference))
    tables = [against_best_table(board, comparison) for comparison in comparisons]
    return Section(title, paragraphs, chart, tables, side_by_side=True)


def _ranks(board: Scoreboard) -> Section:
    title, ranked = "Average ranks", ranking(board)
    if ranked is None:
        return Section(title, [NO_RANKS, *_caveats(board)])
    tables = [] if board.is_league else [ranking_table(board, ranked)]  # It would be too wide.
    test, n_datasets = ranked.test, len(ranked.datasets)
    if test is None:
        text = f"No Friedman test: it needs {FEWEST_DATASETS} distinct data sets, and this table has {n_datasets}."
        return Section(title, [text] if tables else [text, *_caveats(board)], tables=tables)
    form = f"χ² = {test.statistic:.2f} on {count(len(ranked.methods) - 1, 'degree')} of freedom"
    text = f"Friedman's test on {n_datasets} distinct data sets gives {p_clause(test.p)} "
    text += f"({form if len(ranked.methods) > 2 else 'with two methods, the exact sign test'}). "
    if test.p < ALPHA:
        text += (
            f"At the {ALPHA:.0%} level the methods do not all rank alike, and Nemenyi's test tells two apart when "
            f"their average ranks differ by {test.critical_difference:.2f} or more."
        )
    else:
        text += f"At the {ALPHA:.0%} level it finds no difference, which does not show that there is none."
    first = method_names(board)[ranked.methods[0].id]
    alt = f"Critical-difference diagram of the average ranks. {first} is listed first."
    paragraphs = [text] if tables else [text, *_caveats(board)]
    return Section(title, paragraphs, Chart("ranks", alt, partial(scores.rank_figure, board, ranked, test)), tables)


def _times(board: Scoreboard) -> Section | None:
    if not (seconds := board.mean_seconds()):
        return None
    paragraphs = [_FIT_TIME, *time_caveats(board, method_names(board))]
    times = [time for by_method in seconds.values() for time in by_method.values()]
    alt = f"Mean {board.metric.title} against mean fit time, which runs from {min(times):.3f} to {max(times):.3f} s."
    return Section("Score against fit time", paragraphs, Chart("time", alt, partial(scores.time_figure, board)))


def _etas(board: Scoreboard) -> Section | None:
    if not (counts := board.eta_counts()):
        return None
    commonest = max(sorted(counts), key=counts.__getitem__)
    text = "η weighs the penalty on each base learner. Only values that some split chose are shown."
    alt = (
        "How often cross-validation chose each η, by method and data set. "
        f"The commonest is {scores.eta_text(commonest)}, in {counts[commonest]} of {count(counts.total(), 'fit')}."
    )
    return Section("The η that cross-validation chose", [text], Chart("eta", alt, partial(scores.eta_figure, board)))
