"""Many data sets: their table, and one method against the others."""

import json

import pytest
from scipy.stats import wilcoxon

from hetbench import InputError
from hetbench.analysis.pairwise import against_rivals, focused_scoreboards
from hetbench.analysis.scoreboard import scoreboards
from hetbench.views.formats import Styled
from hetbench.views.league import league_table
from hetbench.views.show import render_focus, render_run

ERRORS = {
    "mine": [1, 2, 3, 4, 5, 6, 7, 20],
    "close": [1, 3, 1, 7, 9, 11, 13, 13],
    "far": [11, 13, 15, 17, 19, 21, 23, 37],
    "dummy": [50] * 8,
}


@pytest.fixture
def run_of(make_run):
    def run(errors, **options):
        scenarios = {(f"set{at}", 100): {id: [row[at]] * 2 for id, row in errors.items()} for at in range(8)}
        return make_run(scenarios, **options)

    return run


def plain(row):
    return [cell.text if isinstance(cell, Styled) else cell for cell in row]


def test_data_sets_go_down_and_methods_across_above_their_standing(run_of):
    table = league_table(scoreboards(run_of(ERRORS))[0])
    scores, standing = table.sections
    assert table.header == ["Data set", "mine", "close", "far", "dummy"]
    assert [cell.emphasis for cell in scores[0][1:]] == ["bold", "bold", None, None]
    assert list(map(plain, standing[:3])) == [
        ["Mean", "6.0", "7.2", "19.5", "50.0"],
        ["Mean rank", "1.3", "1.7", "3.0", "–"],
        ["Wins", "6", "3", "0", "–"],
    ]


def test_the_focus_gets_wilcoxons_test_with_holms_correction(run_of):
    ((board, focus),) = focused_scoreboards(run_of(ERRORS), "mine", None)
    close, far = against_rivals(board, focus)
    assert [(d.rival.id, *d.tally) for d in (close, far)] == [("close", 5, 1, 2), ("far", 8, 0, 0)]
    assert far.p == pytest.approx(2 / 2**8)
    assert far.adjusted_p == pytest.approx(2 * far.p)
    assert close.adjusted_p == close.p == pytest.approx(wilcoxon([-1, 2, -3, -4, -5, -6, 7]).pvalue)
    assert close.mean_difference == pytest.approx(-1.25)


def test_a_win_follows_the_direction_of_the_metric(run_of):
    aucs = {id: [value / 100 for value in row] for id, row in ERRORS.items()}
    found = json.loads(render_focus(run_of(aucs, metric="auc"), "mine", "json"))
    assert [(record["against"], record["wins"], record["losses"]) for record in found] == [
        ("far", 0, 8),
        ("close", 2, 5),
    ]


def test_equal_methods_tie_with_no_claim(run_of):
    ((board, focus),) = focused_scoreboards(run_of({"mine": ERRORS["mine"], "twin": ERRORS["mine"]}), "mine", None)
    assert [(d.tally.ties, d.p) for d in against_rivals(board, focus)] == [(8, 1)]


def test_a_method_with_a_failure_is_ranked_only_when_it_is_the_focus(run_of):
    run = run_of(ERRORS | {"mine": ["failed", *ERRORS["mine"][1:]]})
    assert "Not ranked, for want of a score on every data set: mine" in render_run(run, "markdown")
    assert "Not ranked" not in render_focus(run, "mine", "markdown")
    assert {record["datasets"] for record in json.loads(render_focus(run, "mine", "json"))} == {7}


def test_a_misspelt_focus_gets_a_suggestion(run_of):
    with pytest.raises(InputError, match="mine"):
        render_focus(run_of(ERRORS), "mien", "text")


def test_a_method_alone_has_no_rank_and_no_wins(run_of):
    shown = render_run(run_of({"mine": ERRORS["mine"]}), "markdown")
    assert "Mean" in shown
    assert "rank" not in shown.lower()
