"""What the page says, without drawing it."""

from hetbench.analysis.gating.paper import published_cells
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.views.figures.panels import figure_labels, stems
from hetbench.views.figures.scores import off_scale
from hetbench.views.page.chapters import chapters
from hetbench.views.page.results import result_tables
from support import refused

SCORES = {"a": [3, 5, 4, 6], "b": [2, 5, 5, 3], "c": [9, 8, 9, 7]}


def sections(run):
    return {section.title: section for section in chapters([run])[0].families[0].sections}


def test_a_method_with_a_failed_trial_is_neither_best_nor_ranked(make_run):
    found = sections(make_run({(name, 800): SCORES | {"lucky": [0, 0, "failed", 0]} for name in "de"}))
    (differences, _), (ranks,) = found["Against the best method"].tables, found["Average ranks"].tables
    assert differences.title.endswith("against b")
    assert "lucky" in differences.notes[-1] and "lucky" in ranks.notes[-1]
    assert "chosen on these same splits" in found["Against the best method"].paragraphs[0]


def test_one_method_has_nothing_to_compare(make_run):
    found = sections(make_run({("d", 800): {"a": [1, 2]}}))
    assert "Against the best method" not in found


def test_one_data_set_has_no_ranks(make_run):
    assert "Average ranks" not in sections(make_run({("d", 800): SCORES}))


def test_a_run_in_which_all_failed_has_only_its_table_and_causes(make_run):
    (chapter,) = chapters([make_run({("d", 800): {"a": ["failed"] * 2}})])
    assert [section.title for section in chapter.families[0].sections] == ["Results"]
    assert chapter.provenance[-1].sections == [[["a", "d, n = 800", "ValueError: <b>no</b>", "1, 2"]]]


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
    first, second = (chapter.families[0].sections[0].tables[0].title for chapter in chapters([single, multi], "ndcg@3"))
    assert "test error" in first and "nDCG@3" in second
    with refused("unsuitable-metric", "binary data"):
        chapters([single], "ndcg@3")


def test_only_a_method_far_behind_leaves_the_scale(make_run):
    (board,) = scoreboards(make_run({("near", 800): SCORES | {"z": [12] * 4}, ("far", 800): SCORES | {"z": [50] * 4}}))
    assert [off_scale(board, scenario) for scenario in board.scenarios] == [None, board.methods[-1]]


def test_names_stay_distinct_when_cut(make_run):
    (board,) = scoreboards(make_run({("d", 800): {"x" * 40 + middle + "x" * 40: [1] for middle in "ab"}}))
    assert len(set(figure_labels(board).values())) == 2
    assert stems(["a/b", "A-b", "../", "数" * 200]) == ["a-b", "A-b-2", "run", "数" * 33]


def test_many_data_sets_lead_with_the_leaderboard_and_get_no_panel_each(make_run):
    scenarios = {(f"d{at}", 100): SCORES for at in range(30)}
    shown = sections(make_run(scenarios, extra={"seconds": 2}))
    assert list(shown)[:3] == ["Leaderboard", "Rank against fit time", "Results"]
    assert "b is number 1 of" in shown["Leaderboard"].paragraphs[0]
    assert "Each split" not in shown
