"""What the page says, and in which order: a chapter for each run, made of sections."""

import math
from collections.abc import Sequence
from functools import partial

from hetbench.analysis.contests import contest, contest_table
from hetbench.analysis.focus import focus_table
from hetbench.analysis.ranking import FEWEST_DATASETS, ranking, ranking_table
from hetbench.analysis.statistics import ALPHA, p_clause
from hetbench.core.metrics import check_metric, metrics_of
from hetbench.core.text import count
from hetbench.experiment.store.run import Run
from hetbench.views.league import median_seconds
from hetbench.views.page import collection_figures, figures
from hetbench.views.page.answers import FindFeatures, answers
from hetbench.views.page.curves import learning_curve_sections, sweep_sections
from hetbench.views.page.panels import stems
from hetbench.views.page.results import facts, provenance_tables, result_tables
from hetbench.views.page.sections import Chapter, Chart, Part, Section
from hetbench.views.tables import View, heading, method_names, scored, time_caution, views
from hetbench.views.verdict_text import metric_name

_FIT_TIME = (
    "A fit's time includes its cross-validation and leaves out prediction. It is wall time when the trial was first "
    "computed, so it depends on what else the machine was doing."
)


def chapters(
    runs: Sequence[Run], metric: str | None = None, find_features: FindFeatures | None = None
) -> list[Chapter]:
    """`metric` applies to the data that has it, and the rest keeps its own."""
    check_metric(metric, [info.task for run in runs for info in run.description.data.values()])
    titles = [run.suite.title or run.suite.name for run in runs]
    result = []
    for run, title, stem in zip(runs, titles, stems([run.suite.name for run in runs]), strict=True):
        has_metric = any(m.name == metric for info in run.description.data.values() for m in metrics_of(info.task))
        shown = views(run, metric if has_metric else None)
        parts = [Part(_kind(view) if len(shown) > 1 else "", _sections(view, find_features)) for view in shown]
        name = f"{title} ({stem})" if titles.count(title) > 1 else title
        result.append(Chapter(name, stem, parts, run.description.command, facts(run), provenance_tables(run)))
    return result


def _kind(view: View) -> str:
    return "Multi-label" if view.run.info(view.columns[0]).task == "multi-label" else "Single-label"


def _sections(view: View, find_features: FindFeatures | None) -> list[Section]:
    results = [Section("Results", tables=result_tables(view)), *sweep_sections(view), *learning_curve_sections(view)]
    if view.has_many_datasets:
        return list(filter(None, [_rank_and_time(view), *results, _gaps(view), _ranks(view), _leader(view)]))
    found = answers(view, find_features)
    sections = [*found.verdicts, *results, *found.details]
    if any(scored(view, column) for column in view.columns):
        sections += filter(None, (build(view) for build in (_scores, _differences, _ranks, _times, _etas)))
    return sections + found.for_a_paper


def _rank_and_time(view: View) -> Section | None:
    if (ranked := ranking(view)) is None:
        return None
    if any(math.isnan(median_seconds(view, method)) for method in ranked.methods):
        return None
    best, quickest = ranked.methods[0], min(ranked.methods, key=partial(median_seconds, view))
    text = (
        f"Over {len(ranked.datasets)} data sets, {best.id} has the best mean rank, {ranked.average[0]:.1f} among "
        f"{len(ranked.methods)} methods, and its median fit takes {median_seconds(view, best):.2g} s."
    )
    if quickest is not best:
        text += f" The quickest is {quickest.id}, at {median_seconds(view, quickest):.2g} s."
    chart = Chart("rank-time", text, partial(collection_figures.rank_time_figure, view, ranked))
    return Section("Rank against fit time", list(filter(None, [text, _FIT_TIME, time_caution(view.run)])), chart)


def _gaps(view: View) -> Section | None:
    if not any(len([m for m in scored(view, column) if not m.is_floor]) > 1 for column in view.columns):
        return None
    text = "Each method's mean, as its distance from the best on that data set, which has a star. Darker is worse."
    alt = "A grid of data sets by methods, shaded by the distance from the best. The table above has the means."
    return Section(
        "Where each method falls behind", [text], Chart("gaps", alt, partial(collection_figures.gaps_figure, view))
    )


def _leader(view: View) -> Section | None:
    if (ranked := ranking(view)) is None:
        return None
    text = (
        "The method with the best mean rank was chosen on these same results, which flatters it. "
        "`hetbench show RUN --focus METHOD` gives this table for any method."
    )
    return Section("The leader against each method", [text], tables=[focus_table(view, ranked.methods[0])])


def _scores(view: View) -> Section:
    alt = f"Dot plot of each split's {view.metric.title}, by method and data set. The table above has the means."
    text = "Every method has the same splits. Each panel has its own scale."
    return Section("Each split", [text], Chart("scores", alt, partial(figures.scores_figure, view)))


def _differences(view: View) -> Section:
    title = "Against the best method"
    contests = list(filter(None, (contest(view, column) for column in view.columns)))
    if not contests:
        return Section(title, ["No data set has scores from two methods, so there is nothing to compare."])
    paragraphs = [
        f"Each method's {metric_name(view.metric)} minus that of the method with the best mean by this metric, split "
        "by split. Splits of one data set overlap, so the intervals, wins and losses describe this data set and not "
        "new samples. The best method was chosen on these same splits, which flatters it; this section does not "
        "correct for that choice."
    ]
    if not all(contest.why_no_p for contest in contests):
        paragraphs.append(
            "The p-values do allow for the overlap, by Nadeau and Bengio's corrected t-test, with Holm's correction "
            f"within each table; those under {ALPHA} are bold. So an interval can exclude zero while its p-value is "
            "large. A large p-value does not show that two methods are equal."
        )
    names = method_names(view)
    best = "; ".join(f"{names[contest.best.id]} on {heading(view.run, contest.column)}" for contest in contests)
    alt = f"Each method's mean difference from the best, as in the tables below. The best: {best}."
    chart = Chart("differences", alt, partial(figures.differences_figure, view, contests))
    return Section(title, paragraphs, chart, [contest_table(view, contest) for contest in contests], side_by_side=True)


def _ranks(view: View) -> Section:
    title, ranked = "Average ranks", ranking(view)
    if ranked is None:
        return Section(
            title, ["Fewer than two competing methods have a score on every data set, so there are no ranks."]
        )
    tables = [] if view.has_many_datasets else [ranking_table(view, ranked)]  # it would be too wide
    test, n_datasets = ranked.test, len(ranked.datasets)
    if test is None:
        text = f"No Friedman test: it needs {FEWEST_DATASETS} distinct data sets, and this table has {n_datasets}."
        return Section(title, [text], tables=tables)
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
    alt = (
        f"Critical-difference diagram of the average ranks. {method_names(view)[ranked.methods[0].id]} is listed first."
    )
    return Section(title, [text], Chart("ranks", alt, partial(figures.rank_figure, view, ranked, test)), tables)


def _times(view: View) -> Section | None:
    if not (seconds := figures.mean_seconds(view)):
        return None
    paragraphs = [_FIT_TIME, *filter(None, [time_caution(view.run)])]
    times = [time for by_method in seconds.values() for time in by_method.values()]
    alt = f"Mean {view.metric.title} against mean fit time, which runs from {min(times):.3f} to {max(times):.3f} s."
    return Section("Score against fit time", paragraphs, Chart("time", alt, partial(figures.time_figure, view)))


def _etas(view: View) -> Section | None:
    if not (chosen := figures.chosen_etas(view)):
        return None
    etas = [eta for by_method in chosen.values() for counts in by_method.values() for eta in counts.elements()]
    commonest = max(sorted(set(etas)), key=etas.count)
    text = "η weighs the penalty on each base learner. Only values that some split chose are shown."
    alt = (
        "How often cross-validation chose each η, by method and data set. "
        f"The commonest is {figures.eta_text(commonest)}, in {etas.count(commonest)} of {count(len(etas), 'fit')}."
    )
    return Section("The η that cross-validation chose", [text], Chart("eta", alt, partial(figures.eta_figure, view)))
