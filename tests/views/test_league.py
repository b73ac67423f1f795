"""Many data sets: their table, and one method against the others."""

import json
from dataclasses import replace
from itertools import chain

import pytest
from scipy.stats import wilcoxon

from hetbench import RunResult, load_run
from hetbench.analysis.scores.lineup import shown_boards
from hetbench.analysis.scores.pairwise import against_rivals, focused_scoreboards
from hetbench.analysis.scores.ranking import ranking
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.analysis.scores.variants import is_papers_booster, suite_methods
from hetbench.views.formats import Styled
from hetbench.views.show import one_metric_tables, render_focus, render_run
from support import hetbench, refused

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


def test_data_sets_go_down_and_methods_across_above_the_ranking(run_of):
    scores, standing = one_metric_tables(scoreboards(run_of(ERRORS))[0])
    assert scores.header == ["Data set", "mine", "close", "far", "dummy"]
    assert [cell.emphasis for cell in scores.sections[0][0][1:]] == ["bold", "bold", None, None]
    columns = dict(zip(standing.header, zip(*map(plain, chain(*standing.sections)), strict=True), strict=True))
    assert columns["Method"] == ("mine", "close", "far", "dummy")
    assert columns["Mean"] == ("6.0", "7.2", "19.5", "50.0")
    assert columns["Mean rank"] == ("1.3", "1.7", "3.0", "–")
    assert columns["Wins"] == ("6", "3", "0", "–")
    assert sum(map(int, columns["Elo"][:3])) == pytest.approx(3000, abs=2)


def test_none_wins_where_none_beats_the_dummy_even_in_a_selection_without_it(make_run):
    usual = {"lucky": [10, 11, 12], "other": [20, 20, 20], "dummy": [30, 30, 30]}
    guesswork = usual | {"lucky": [25, 33, 29], "other": [31, 31, 31]}
    run = RunResult(make_run({(f"d{at}", 100): usual if at else guesswork for at in range(6)}))
    for part in run, run.select(["lucky", "other"]):
        assert part.ranking()["wins"].tolist() == [5, 0]
        assert set(part.summary().query("none_beats_dummy")["dataset"]) == {"d0"}
        (row,) = (line for line in part.table().splitlines() if line.startswith("d0"))
        assert "‡" in row and "*" not in row


def test_a_collection_ranks_the_papers_booster_once_unless_asked():
    wide = load_run("wide")
    variants = {"pal-g-0.1", "pal-hd-0.1", "pal-s-no-penalty", "guided-s"}
    assert set(wide.select("all").ranking()["method"]) - set(wide.ranking()["method"]) == variants
    assert variants & set(wide.ranking(focus="guided-s")["method"]) == {"guided-s"}
    assert variants < set(wide.summary()["method"]) and variants < set(wide.focus("svm")["against"])
    assert not any(board.variants for board in shown_boards(load_run("heterogeneity")._run))


def test_no_method_that_the_user_ran_is_hidden(make_run):
    boosters = [method for method in suite_methods("wide").values() if is_papers_booster(method)]
    ids = [*(method.id for method in boosters), *(f"own-{at}" for at in range(20))]
    run = make_run({(f"d{at}", 100): {id: [10 + place] for place, id in enumerate(ids)} for at in range(6)})
    suite = run.suite.model_copy(update={"methods": (*boosters, *run.suite.methods[len(boosters) :])})
    (board,) = shown_boards(replace(run, description=run.description.model_copy(update={"suite": suite})))
    scores, standing = one_metric_tables(board)
    assert scores.header[1:] == [plain(row)[1] for row in standing.sections[0]] == ids


def test_the_headline_says_when_failures_lowered_the_place(make_run):
    run = make_run({(f"d{at}", 100): {"mine": ["failed" if at < 2 else 1], "svm": [2]} for at in range(6)})
    (headline,) = one_metric_tables(shown_boards(run)[0])[1].summary
    assert headline.startswith("mine is number 1 of 2") and headline.endswith("It had failures on 2 data sets.")


def test_a_time_is_ranked_only_among_those_of_one_processor(make_run):
    def on(processor, times):
        run = make_run({(f"d{at}", 100): times for at in range(6)}, metric="seconds")
        return RunResult(replace(run, description=run.description.model_copy(update={"processor": processor})))

    here = on("Alpha", {"slow": [4, 4], "instant": [0, 0], "flaky": [0, "failed"], "dummy": [0, 0]})
    both = here.merge(on("Beta", {"elsewhere": [1, 1]}))
    assert both.ranking("seconds")["method"].tolist() == ["instant", "slow", "flaky"]
    assert "another processor: elsewhere" in both.table(metric="seconds")
    with refused("several-processors"):
        both.focus("elsewhere", "seconds")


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


def test_a_method_ranks_last_where_it_failed_even_behind_one_that_is_worse_than_the_dummy(run_of):
    run = run_of(ERRORS | {"mine": [*["failed"] * 5, 6, 7, 8], "far": [60] * 8})
    ranked = ranking(scoreboards(run)[0])
    assert ranked.ranks[:, [method.id for method in ranked.methods].index("mine")].tolist() == [3] * 5 + [1] * 3
    for record in json.loads(render_focus(run, "mine", "json")):
        assert (record["wins"], record["losses"], record["failed"]) == (3, 5, 5)
    for format in "text", "markdown", "latex":
        assert " ".join(render_focus(run, "mine", format).split()).count("ranked last there: mine on 5 of 8") == 2
    for figure in RunResult(run).figures().values():
        assert "mine on 5 of 8" in " ".join(" ".join(text.get_text().split()) for text in figure.texts)


def test_a_failed_split_gets_the_dummys_score(make_run):
    cells = {"mine": [2, "failed"], "close": [20, 20], "far": [30, 30]}
    with_dummy = make_run({("d", 100): cells | {"dummy": [40, 50]}})
    recorded = make_run({("d", 100): cells}, data={"d": {"dummy_scores": {100: {2: {"error": 50}}}}})
    for run in with_dummy, recorded:
        (board,) = scoreboards(run)
        assert board.score(board.methods[0], board.scenarios[0]) == 26
        assert [method.id for method in ranking(board).methods] == ["close", "mine", "far"]
    unknown = ranking(scoreboards(make_run({("d", 100): cells}))[0])
    assert [method.id for method in unknown.methods] == ["close", "far", "mine"]


def test_a_method_that_was_not_run_is_not_said_to_have_failed():
    run = load_run("small").select(datasets="sonar,glass,heart,soybean,climate,vehicle")
    merged = run.select(methods="svm,pls").merge(run.select(methods="xgboost", datasets="sonar,glass"))
    text = " ".join(merged.table().split())
    assert "Not run on 4 of 6 data sets: xgboost" in text
    assert "ailed" not in text
    assert "as xgboost was not run on them: 4 data sets" in " ".join(merged.table(focus="xgboost").split())


@pytest.mark.parametrize("format", ["text", "latex", "csv"])
def test_a_ranking_on_development_data_says_so(in_tmp, format):
    def shown(datasets):
        return " ".join(hetbench(f"show small --format {format} --datasets {datasets}").output.split())

    assert "was developed on 11 of 16 data sets" in shown("small")
    assert "was developed on 1 of 2 data sets" in shown("sonar,climate")
    set_aside = shown("climate")
    assert "developed" not in set_aside and "checked on other splits of this data set" in set_aside
    assert "15 data sets (sonar" in set_aside


def test_a_misspelt_focus_gets_a_suggestion(run_of):
    with refused("unknown-name", "mine"):
        render_focus(run_of(ERRORS), "mien", "text")


def test_a_method_alone_has_no_rank_and_no_wins(run_of):
    shown = render_run(run_of({"mine": ERRORS["mine"]}), "markdown")
    assert "Mean" in shown
    assert "rank" not in shown.lower()
