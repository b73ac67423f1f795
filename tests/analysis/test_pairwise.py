"""Each method against the best one."""

import numpy as np
import pytest
from scipy import stats

from hetbench.analysis.scores.pairwise import against_best
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.views.pairwise import against_best_table

SCORES = {"a": [3, 5, 4, 6], "b": [2, 5, 5, 3], "c": [9, 8, 9, 7]}


def only_comparison(run):
    (board,) = scoreboards(run)
    return against_best(board, board.scenarios[0])


def test_each_method_is_paired_with_the_best(make_run):
    result = only_comparison(make_run({("d", 800): SCORES}))
    a, c = result.others["a"], result.others["c"]
    assert result.best.id == "b"
    assert (a.mean, *a.tally) == (0.75, 1, 1, 2)
    t = stats.ttest_rel(SCORES["c"], SCORES["b"]).statistic * np.sqrt(1 / 4 / (1 / 4 + 200 / 800))
    assert c.p == pytest.approx(2 * 2 * stats.t.sf(t, 3))  # two sides, and the smaller of two comparisons


def test_a_higher_auc_wins_and_undefined_splits_are_left_out(make_run):
    result = only_comparison(make_run({("d", 800): {"a": [0.9, None, 0.6, 0.6], "b": [0.8, None, 0.9, 0.9]}}, "auc"))
    a = result.others["a"]
    assert result.best.id == "b"
    assert (a.mean, *a.tally) == (pytest.approx(-0.5 / 3), 1, 0, 2)


@pytest.mark.parametrize(
    ("n_train", "data", "reason"),
    [
        (500, {}, ""),
        (499, {}, "more test rows (501)"),
        (800, {"groups": 50}, "whole groups"),
        (800, {"fixed_test_rows": 200}, "same test rows"),
    ],
)
def test_p_values_only_where_the_test_applies(make_run, n_train, data, reason):
    run = make_run({("d", n_train): SCORES}, data={"d": data}, specs={"d": {"file": "d.csv"}})
    table = against_best_table(scoreboards(run)[0], only_comparison(run))
    assert ("p (Holm)" in table.header) == (not reason)
    assert reason in " ".join(table.notes)
