"""Tables that set methods against each other: one against each, each against the best, and all by rank."""

import math
from dataclasses import replace

from hetbench.analysis.scores.coverage import coverage
from hetbench.analysis.scores.pairwise import AgainstBest, HeadToHead, WhyNoP, against_rivals
from hetbench.analysis.scores.ranking import Ranking, ranked_scenarios
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.statistics import ALPHA
from hetbench.core.messages import spelled
from hetbench.core.text import count
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run
from hetbench.views.caveats import UNRANKED, ranking_caveats, selection_caveats
from hetbench.views.designs import design_words
from hetbench.views.formats import Aside, Record, Styled, Table
from hetbench.views.leaderboard import elo_cells, elo_note, ratings, shown_methods
from hetbench.views.numbers import difference_text, p_text
from hetbench.views.words import heading, headings, marked_ids, method_names, printed_names

_FEWEST_FOR_A_TEST = 6  # With fewer data sets, even winning them all gives p ≥ 0.0625.
_MANY_RIVALS = 20


def _significance(p: float) -> Styled:
    return Styled(p_text(p), "bold" if p < ALPHA else None)


def mean_difference(board: Scoreboard, pair: HeadToHead) -> str:
    """Write the mean difference between two methods. It is a percentage if the metric has the target's units."""
    if math.isnan(pair.mean_difference):
        return "–"
    if board.metric.has_units:
        return f"{difference_text(pair.mean_difference, 1)}%"
    return difference_text(pair.mean_difference, board.metric.decimals)


def focus_table(board: Scoreboard, focus: MethodSpec, for_a_paper: bool = False) -> Table:
    """Return the wins, losses and tests of one method against each other method, across the data sets."""
    pairs, names = against_rivals(board, focus), printed_names(board) if for_a_paper else marked_ids(board)
    shown = {method.id for method in shown_methods(board)}
    rows: list[list[str | Styled]] = []
    for pair in (pair for pair in pairs if pair.rival.id in shown):
        difference = mean_difference(board, pair)
        p_values: list[str | Styled] = [p_text(pair.p), _significance(pair.adjusted_p)]
        rows.append([names[pair.rival.id], *map(str, pair.tally), difference, *p_values])
    notes = [
        f"A win is a data set on which {names[focus.id]} has the better mean, and a difference is its score minus the "
        "other's. p is from Wilcoxon's two-sided signed-rank test across data sets, and Holm's correction allows for "
        f"the {count(len(pairs), 'comparison')}{f', of which {len(rows)} are shown' if len(rows) < len(pairs) else ''}"
        ". A large p does not show that two methods are equal."
    ]
    if board.metric.has_units:
        notes.append("Scores differ in scale among data sets, so the difference and the test are of their ratios.")
    if any(sum(pair.tally) < _FEWEST_FOR_A_TEST for pair in pairs):
        notes.append(f"With fewer than {_FEWEST_FOR_A_TEST} data sets, p cannot fall below {ALPHA}.")
    elif len(pairs) * 2 / 2 ** max(sum(pair.tally) for pair in pairs) >= ALPHA:  # This is the p of winning them all.
        notes.append(f"With so many rivals and so few data sets, no corrected p can fall below {ALPHA}.")
    if len(pairs) > _MANY_RIVALS:
        notes.append(
            Aside(f"The test has more power against a few rivals, chosen beforehand with {spelled('methods')}.")
        )
    notes += ranking_caveats(board, names)
    if any(cell.failures for cell in board.cells()):
        notes.append("A failure is a loss. In a difference, a failed split has the score of ignoring the features.")
    header = ["Against", "Wins", "Ties", "Losses", "Mean difference", "p", "p (Holm)"]
    title = f"{names[focus.id]} against each other method: {board.metric.title}"
    key = f"{focus.id} against others {board.metric.name}"
    return Table(title, header, [rows], notes, key=key, summary=[_outcome(pairs, names[focus.id])])


def _outcome(pairs: list[HeadToHead], name: str) -> str:
    leads = [pair.tally.wins > pair.tally.losses for pair in pairs if pair.adjusted_p < ALPHA]
    return (
        f"Of {count(len(pairs), 'rival')}, {name} is significantly better than {sum(leads)} and worse than "
        f"{len(leads) - sum(leads)}, after Holm's correction."
    )


def focus_records(board: Scoreboard, focus: MethodSpec) -> list[Record]:
    rated, n_failed = ratings(board), coverage(board, focus).n_failed
    return [
        {"method": focus.id, "against": pair.rival.id, "metric": board.metric.name, "datasets": sum(pair.tally)}
        | pair.tally._asdict()
        | {"mean_difference": pair.mean_difference, "p": pair.p, "p_holm": pair.adjusted_p}
        | {"failed": n_failed, "against_failed": coverage(board, pair.rival).n_failed}
        | dict(rated[focus.id])
        | {f"against_{key}": value for key, value in rated[pair.rival.id].items()}
        for pair in against_rivals(board, focus)
    ]


def against_best_table(board: Scoreboard, comparison: AgainstBest) -> Table:
    """Return each method's difference from the best on one scenario, with its interval and any p-value."""
    names, decimals = method_names(board), board.metric_on(comparison.scenario).decimals
    rows: list[list[str | Styled]] = []
    for id, other in sorted(comparison.others.items(), key=lambda item: abs(item[1].mean)):
        low, high = other.interval
        interval = "–" if math.isnan(low) else f"{difference_text(low, decimals)} to {difference_text(high, decimals)}"
        rows.append([names[id], difference_text(other.mean, decimals), interval, "–".join(map(str, other.tally))])
        if not comparison.why_no_p:
            rows[-1].append(_significance(other.p))
    header = ["Method", "Difference", "95% interval", "Won–tied–lost"]
    if not comparison.why_no_p:
        header.append("p (Holm)")

    notes = [f"No p-values: {_why_no_p(board.run, comparison)}."] if comparison.why_no_p else []
    lacks_intervals = any(math.isnan(other.half_interval) for other in comparison.others.values())
    if lacks_intervals and len(board.run.splits(comparison.scenario)) > 1:
        notes.append("–: the difference does not vary between splits, so its spread cannot be estimated.")
    compared = {comparison.best.id, *comparison.others}
    if absent := [names[method.id] for method in board.competitors if method.id not in compared]:
        notes.append(f"Left out, having failed, not been run or no score: {', '.join(absent)}.")
    notes += selection_caveats(replace(board, scenarios=[comparison.scenario]), names)
    title = f"{heading(board.run, comparison.scenario)}: against {names[comparison.best.id]}"
    return Table(title, header, [rows], notes)


def _why_no_p(run: Run, comparison: AgainstBest) -> str:
    scenario = comparison.scenario
    match comparison.why_no_p:
        case WhyNoP.ONE_SPLIT:
            return "there is only one split"
        case WhyNoP.NOT_RESAMPLES:
            return design_words(run, scenario).why_not_resamples()
        case WhyNoP.LARGE_TEST_SET:
            n_test = run.info(scenario).rows - scenario.n_train
            return f"with more test rows ({n_test:,}) than training rows ({scenario.n_train:,}) the test is weak"
        case _:
            return "the intervals, which are the verdict's, already show which differences are significant"


def ranking_table(board: Scoreboard, ranking: Ranking) -> Table:
    """Return each method's average rank and Elo, and its rank on each data set."""
    names = method_names(board)
    rows = [
        [names[method.id], f"{ranks.mean():.2f}", *elo_cells(ranking, at), *(f"{rank:g}" for rank in ranks)]
        for at, (method, ranks) in enumerate(zip(ranking.methods, ranking.ranks.T, strict=True))
    ]
    datasets = [", ".join(headings(board.run, group)) for group in ranking.datasets]
    header, notes = ["Method", "Average rank", "Elo", "95% interval", *datasets], [elo_note(ranking)]
    if any(len(group) > 1 for group in ranking.datasets):
        notes.append("Columns of one data set count once: methods are ranked by their mean rank over those columns.")
    if dummies := [names[method.id] for method in board.methods if method.is_dummy]:
        notes.append(f"Left out, as a dummy that ignores the features is no competitor: {', '.join(dummies)}.")
    notes += ranking_caveats(board, names)
    if len(ranking.methods) < len(board.competitors):
        notes.append(UNRANKED)
    if empty := [scenario for scenario in board.scenarios if scenario not in ranked_scenarios(board)]:
        notes.append(f"Left out, since no competitor has a score there: {', '.join(headings(board.run, empty))}.")
    return Table(f"Ranks by mean {board.metric.title} (1 is best)", header, [rows], notes)
