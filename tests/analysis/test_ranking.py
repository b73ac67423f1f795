"""Ranks across data sets."""

import numpy as np
import pytest
from scipy import stats

from hetbench.analysis.scores.ranking import ranking
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.views.pairwise import ranking_table

SCORES = {"a": [3, 5, 4, 6], "b": [2, 5, 5, 3], "c": [9, 8, 9, 7]}


def test_mice_is_one_data_set_however_it_is_split(make_run):
    scenarios = [("mice", 200), ("mice", 800), ("musk", 200), ("musk", 1000), ("mice-by-animal", 795)]
    result = ranking(scoreboards(make_run(dict.fromkeys(scenarios, SCORES)))[0])
    assert [len(group) for group in result.datasets] == [3, 2]
    assert result.test is None


def test_a_file_is_one_data_set_under_any_name_or_target(make_run):
    specs = {"p": {"file": "x.csv"}, "q": {"file": "x.csv"}, "r": {"file": "copy.csv"}, "s": {"file": "y.csv"}}
    run = make_run({(name, 800): SCORES for name in specs}, specs=specs, data={"r": {"checksum": "sum of q"}})
    assert [len(group) for group in ranking(scoreboards(run)[0]).datasets] == [3, 1]


def test_five_data_sets_get_friedmans_test(make_run):
    scores = np.random.default_rng(0).uniform(size=(5, 3))
    scenarios = {(f"d{i}", 800): {f"m{j}": [x] for j, x in enumerate(row)} for i, row in enumerate(scores)}
    result = ranking(scoreboards(make_run(scenarios, "auc"))[0])
    expected = stats.rankdata(-scores, axis=1).mean(axis=0)
    assert {m.id: rank for m, rank in zip(result.methods, result.average, strict=True)} == {
        f"m{j}": rank for j, rank in enumerate(expected)
    }
    assert result.test.p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)


def test_the_row_of_frequencies_is_no_competitor(make_run):
    scores = np.random.default_rng(0).uniform(5, 6, size=(8, 3))
    scenarios = {(f"d{i}", 800): {f"m{j}": [x] for j, x in enumerate(row)} for i, row in enumerate(scores)}
    run = make_run({scenario: cells | {"dummy": [50]} for scenario, cells in scenarios.items()})
    assert ranking(scoreboards(run)[0]).test.p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    table = ranking_table(board := scoreboards(run)[0], ranking(board))
    assert len(table.sections[0]) == 3
    assert table.notes[-1].endswith("is no competitor: Ignores features (dummy).")
