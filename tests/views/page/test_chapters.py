"""What the page says, without drawing it."""

import numpy as np
import pytest
from scipy import stats

from hetbench.analysis.pairwise import against_best
from hetbench.analysis.ranking import ranking
from hetbench.analysis.scoreboard import scoreboards
from hetbench.core.errors import InputError
from hetbench.views.figures.panels import figure_labels, stems
from hetbench.views.figures.scores import off_scale
from hetbench.views.page.chapters import chapters
from hetbench.views.page.results import published_cells, result_tables
from hetbench.views.pairwise import against_best_table, ranking_table

SCORES = {"a": [3, 5, 4, 6], "b": [2, 5, 5, 3], "c": [9, 8, 9, 7]}


def only_comparison(run):
    (board,) = scoreboards(run)
    return against_best(board, board.scenarios[0])


def sections(run):
    return {section.title: section for section in chapters([run])[0].parts[0].sections}


def test_each_method_is_paired_with_the_best(make_run):
    result = only_comparison(make_run({("d", 800): SCORES}))
    a, c = result.others["a"], result.others["c"]
    assert result.best.id == "b"
    assert (a.mean, a.wins, a.ties, a.losses) == (0.75, 1, 1, 2)
    t = stats.ttest_rel(SCORES["c"], SCORES["b"]).statistic * np.sqrt(1 / 4 / (1 / 4 + 200 / 800))
    assert c.p == pytest.approx(2 * 2 * stats.t.sf(t, 3))  # two sides, and the smaller of two comparisons


def test_a_higher_auc_wins_and_undefined_splits_are_left_out(make_run):
    result = only_comparison(make_run({("d", 800): {"a": [0.9, None, 0.6, 0.6], "b": [0.8, None, 0.9, 0.9]}}, "auc"))
    a = result.others["a"]
    assert result.best.id == "b"
    assert (a.mean, a.wins, a.ties, a.losses) == (pytest.approx(-0.5 / 3), 1, 0, 2)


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
    run = make_run({("d", n_train): SCORES}, data={"d": data})
    table = against_best_table(scoreboards(run)[0], only_comparison(run))
    assert ("p (Holm)" in table.header) == (not reason)
    assert reason in " ".join(table.notes)


def test_a_method_with_a_failed_trial_is_neither_best_nor_ranked(make_run):
    found = sections(make_run({("d", 800): SCORES | {"lucky": [0, 0, "failed", 0]}}))
    (differences,), (ranks,) = found["Against the best method"].tables, found["Average ranks"].tables
    assert differences.title.endswith("against b")
    assert "lucky" in differences.notes[-1] and "lucky" in ranks.notes[-1]
    assert "chosen on these same splits" in found["Against the best method"].paragraphs[0]


def test_one_method_has_nothing_to_compare(make_run):
    found = sections(make_run({("d", 800): {"a": [1, 2]}}))
    assert not found["Against the best method"].tables and not found["Average ranks"].tables


def test_a_run_in_which_all_failed_has_only_its_table_and_causes(make_run):
    (chapter,) = chapters([make_run({("d", 800): {"a": ["failed"] * 2}})])
    assert [section.title for section in chapter.parts[0].sections] == ["Results"]
    assert chapter.provenance[-1].sections == [[["a", "d, n = 800", "ValueError: <b>no</b>", "1, 2"]]]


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


def asides(table):
    return [cell.aside for rows in table.sections for row in rows for cell in row if hasattr(cell, "aside")]


def test_published_values_are_labelled_and_stand_in_their_own_cell(make_run):
    cells = {"svm": [1, 2], "exp-s": [3.8, 3.9]}
    (table,) = result_tables(scoreboards(make_run({("mice", 100): cells, ("mice", 200): cells}))[0])
    assert asides(table) == ["published 3.87 ± 0.32"] == [table.sections[1][0][-1].aside]


def test_table_4_never_stands_beside_auc(make_run):
    data = {"birds": {"task": "multi-label"}}
    (board,) = scoreboards(make_run({("birds", 516): {"cocoa": [0.8, 0.7]}}, "auc", data=data, extra={"ndcg@3": 0.3}))
    auc, ndcg = result_tables(board)
    assert "AUC" in auc.title and not asides(auc) and not published_cells(board)
    assert "nDCG@3" in ndcg.title and asides(ndcg) == ["published 0.30 ± 0.03"]


def test_a_metric_applies_to_the_runs_that_have_it(make_run):
    single = make_run({("d", 800): SCORES})
    multi = make_run({("d", 800): SCORES}, "auc", data={"d": {"task": "multi-label"}})
    first, second = (chapter.parts[0].sections[0].tables[0].title for chapter in chapters([single, multi], "ndcg@3"))
    assert "test error" in first and "nDCG@3" in second
    with pytest.raises(InputError, match="not a metric of binary data"):
        chapters([single], "ndcg@3")


def test_only_a_method_far_behind_leaves_the_scale(make_run):
    (board,) = scoreboards(make_run({("near", 800): SCORES | {"z": [12] * 4}, ("far", 800): SCORES | {"z": [50] * 4}}))
    assert [off_scale(board, scenario) for scenario in board.scenarios] == [None, board.methods[-1]]


def test_names_stay_distinct_when_cut(make_run):
    (board,) = scoreboards(make_run({("d", 800): {"x" * 40 + middle + "x" * 40: [1] for middle in "ab"}}))
    assert len(set(figure_labels(board).values())) == 2
    assert stems(["a/b", "A-b", "../", "数" * 200]) == ["a-b", "A-b-2", "run", "数" * 33]


def test_the_row_of_frequencies_is_no_competitor(make_run):
    scores = np.random.default_rng(0).uniform(5, 6, size=(8, 3))
    scenarios = {(f"d{i}", 800): {f"m{j}": [x] for j, x in enumerate(row)} for i, row in enumerate(scores)}
    run = make_run({scenario: cells | {"dummy": [50]} for scenario, cells in scenarios.items()})
    assert ranking(scoreboards(run)[0]).test.p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    table = ranking_table(board := scoreboards(run)[0], ranking(board))
    assert len(table.sections[0]) == 3
    assert table.notes == ["Left out, as a floor that ignores the features is no competitor: Ignores features (dummy)."]


def test_many_data_sets_lead_with_rank_against_time_and_get_no_panel_each(make_run):
    scenarios = {(f"d{at}", 100): SCORES for at in range(30)}
    shown = sections(make_run(scenarios, extra={"seconds": 2}))
    assert list(shown)[:2] == ["Rank against fit time", "Results"]
    assert "Over 30 data sets, b has the best mean rank" in shown["Rank against fit time"].paragraphs[0]
    assert "Each split" not in shown
