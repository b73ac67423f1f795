import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from hetbench.analysis.verdict import resampling, verdicts, winner
from hetbench.api import RunResult
from hetbench.api.running import closing_verdicts
from hetbench.core.metrics import metric_names
from hetbench.experiment.store.folder import write_run
from hetbench.views.verdict import render_verdicts, sentences
from studies import verdict as study
from studies.simulated import Setting
from support import ROOT, hetbench

BALANCED = [0, 1] * 58
LABELS = np.random.default_rng(1).random((116, 3)) < [0.5, 0.3, 0.1]


def only(run):
    (verdict,) = verdicts(run)
    return verdict


def said(run):
    return " ".join(render_verdicts(run, verdicts(run), "text").split())


def width(run):
    score = only(run).score
    return score.high - score.low


def test_a_clear_signal_is_found_and_a_useless_method_is_not_as_good(own_run):
    run = own_run({"dummy": 0, "poor": 0, "svm": 2.2, "close": 2}, BALANCED)
    verdict = only(run)
    assert verdict.beats_chance and verdict.method == winner(run, verdict.scenario)
    assert {verdict.method, *verdict.as_good} == {"svm", "close"}
    assert "There is signal" in said(run) and f"Use {verdict.method}," in said(run)


def test_the_luck_of_being_chosen_is_taken_off(own_run):
    run = own_run({f"m{i}": 0 for i in range(30)}, BALANCED, reps=3)
    verdict = only(run)
    assert verdict.score.value < run.cell(verdict.method, verdict.scenario, "auc").mean - 0.05
    assert not verdict.beats_chance and "may be luck" in said(run) and "Use " not in said(run)


def test_a_lone_method_keeps_its_mean(own_run):
    run = own_run({"svm": 1, "dummy": 0}, optimise="macro-f1")
    assert only(run).score.value == pytest.approx(run.cell("svm", run.scenarios[0], "macro-f1").mean)
    assert "the only method" in said(run)


def test_neither_more_splits_nor_copies_in_a_group_count_as_more_data(own_run):
    plain = width(own_run({"svm": 1}, BALANCED, reps=20))
    assert width(own_run({"svm": 1}, BALANCED, reps=60)) > 0.75 * plain
    copies = {"y": np.repeat(BALANCED, 6), "sizes": [552], "reps": 20}
    assert width(own_run({"svm": 1}, **copies, groups=np.repeat(range(116), 6))) > 0.75 * plain
    assert width(own_run({"svm": 1}, **copies)) < 0.55 * plain


def test_the_interval_is_the_binomial_one_with_more_variance_for_the_training(own_run):
    run = own_run({"svm": 1}, [0, 1] * 550, sizes=[100], n_fixed_test=1000, reps=2, optimise="error")
    share = only(run).score.value / 100
    assert width(run) == pytest.approx(100 * 2 * 1.96 * np.sqrt(2 * share * (1 - share) / 1000), rel=0.1)
    assert only(run).chance == 50


def test_a_nearly_perfect_score_may_be_perfect(own_run):
    run = own_run({"svm": 50}, BALANCED, reps=4)
    for row in run.rows:
        row.values["auc"] = 0.999
    assert only(run).score.high == 1


def test_a_perfect_score_on_few_rows_is_not_certain(own_run):
    few, many = (only(own_run({"svm": 50}, [0, 1] * n, sizes=[n])).score for n in (10, 200))
    assert few.value == few.high == 1
    assert few.low < 0.9 < 0.97 < many.low < 1


@pytest.mark.parametrize("y", [BALANCED, [0, 1, 2, 2] * 29, LABELS], ids=["binary", "multi-class", "multi-label"])
def test_every_metric_can_decide(own_run, y):
    run = own_run({"poor": 0, "svm": 3}, y, reps=2)
    for name in filter(run.rows[0].values.__contains__, metric_names()):
        suite = run.suite.model_copy(update={"optimise": name})
        verdict = only(replace(run, description=run.description.model_copy(update={"suite": suite})))
        assert (verdict.metric.name, verdict.beats_chance) == (name, True)
        assert verdict.method == "svm" or name == "specificity"  # which never saying yes can win
        assert verdict.score.low <= verdict.score.value <= verdict.score.high > verdict.score.low


def test_chance_is_what_the_floor_scores(own_run):
    run = own_run({"svm": 2, "dummy": 0}, optimise="average-precision", reps=2)
    without = own_run({"svm": 2}, optimise="average-precision", reps=2)
    floor = run.cell("dummy", run.scenarios[0], "average-precision").mean
    assert only(run).chance == floor == pytest.approx(only(without).chance)


@pytest.mark.parametrize(
    ("shuffled", "p", "beats_chance", "words"),
    [
        ([0.6] * 19, 0.05, True, "0 did as well (p = 0.050)"),
        ([0.6] * 18 + [1.0], 0.1, False, "overrules the rest"),
        ([1.0] * 4, 1, True, "So few cannot decide"),
    ],
)
def test_the_exact_test_decides_and_counts_ties(own_run, shuffled, p, beats_chance, words):
    run = own_run({"svm": 50}, BALANCED, reps=2, shuffled_aucs={92: shuffled})
    assert (only(run).signal.reruns_p, only(run).beats_chance) == (pytest.approx(p), beats_chance)
    assert words in said(run)


def test_a_method_with_a_failed_trial_cannot_win(own_run):
    run = own_run({"lucky": 9, "svm": 2}, reps=3, failed=[("lucky", 2)])
    assert only(run).method == "svm" and "Left out for a failed trial: lucky." in said(run)


def test_a_good_ranking_that_misses_the_rare_class_is_pointed_out(own_run):
    assert "--optimise balanced-error" in said(own_run({"svm": 1.5}, [0] * 400 + [1] * 40, sizes=[352]))


def test_a_large_run_is_resampled_within_a_budget(own_run, monkeypatch):
    run = own_run({"svm": 1, "other": 1}, BALANCED)
    full = only(run).score
    monkeypatch.setattr(resampling, "_MOST_WORK", 20_000)
    monkeypatch.setattr(resampling, "_MOST_AT_ONCE", 500)
    assert full.low < only(run).score.value < full.high
    assert width(run) > full.high - full.low


def test_the_command_in_every_format_and_from_python(own_run, in_tmp):
    run = own_run({"svm": 2.5, "=<b>": 2.5}, BALANCED, sizes=[60, 92], reps=3, warnings=["Leaky."])
    write_run(in_tmp / "run", run)
    as_json = hetbench("verdict run --format json")
    records = json.loads(as_json.stdout)
    assert [(r["dataset"], r["n_train"], r["chance"]) for r in records] == [("cells", 60, 0.5), ("cells", 92, 0.5)]
    assert "Leaky." in as_json.stderr
    row = next(csv.DictReader(io.StringIO(hetbench("verdict run --format csv").stdout)))
    assert (row["beats_chance"], float(row["low"])) == ("true", records[0]["low"])
    assert [row["as_good"].lstrip("'")] == records[0]["as_good"]
    assert RunResult(run).verdict()["estimate"].tolist() == [record["estimate"] for record in records]
    for format in "text", "markdown", "latex":
        text = hetbench(f"verdict run --format {format}").stdout
        assert "Leaky." in text and "too good to be true" in text and ("<b>" in text) == (format == "text")


@pytest.mark.parametrize(
    ("skills", "options", "reason"),
    [
        ({"dummy": 0}, {}, "No method that uses the features"),
        ({"svm": 1}, {"failed": [("svm", 1)]}, "failed trial"),
        ({"svm": 1}, {"y": [0] * 112 + [1] * 4}, "Only one row of a class"),
    ],
)
def test_no_verdict_is_an_error_of_the_command_but_a_line_of_a_run(own_run, in_tmp, skills, options, reason):
    write_run(in_tmp / "run", run := own_run(skills, reps=1, **options))
    assert reason in hetbench("verdict run", code=2).stderr
    (printout,) = closing_verdicts(run, "text")
    assert reason in " ".join(printout.text.split())


def test_a_run_keeps_its_standard_output_for_programs(own_run):
    ((out, (err,)),) = closing_verdicts(own_run({"svm": 3}, reps=2), "csv")
    assert out == "" and "Verdict on cells, 92 training rows" in err


def test_an_older_run_says_what_it_lacks():
    assert "held-out predictions" in hetbench("verdict", ROOT / "tests/format-1", code=2).stderr


def test_the_study_tells_noise_from_signal():
    noise, signal = (study.outcomes(Setting(signal, groups="groups"), range(4)) for signal in ("none", "clear"))
    assert sum(outcome.claims for outcome in noise) <= 2 and all(outcome.claims for outcome in signal)
    assert noise[0].true_score == 0.5 and signal[0].true_score > 0.85


@pytest.mark.parametrize(
    ("skill", "signal_p", "beats_chance", "words"),
    [
        (0, 0.045, True, "how well these methods can use it is not settled"),
        (0, 0.05, False, "it takes 0.045"),
        (4, 0.5, True, "the methods' own scores are beyond chance"),
    ],
)
def test_either_the_quick_test_or_the_methods_can_show_signal(own_run, skill, signal_p, beats_chance, words):
    run = own_run({"svm": skill - 0.5}, BALANCED, reps=3, signal_p=signal_p)
    assert only(run).beats_chance == beats_chance and words in said(run)
    assert RunResult(run).verdict()["signal_p"].tolist() == [signal_p]


def test_two_rare_rows_cannot_show_signal_by_their_scores_nor_give_a_sensitivity(own_run):
    rare = {"y": [0] * 148 + [1] * 2, "sizes": [120]}
    assert not only(own_run({"svm": 50}, **rare)).beats_chance
    text = said(own_run({"svm": 50}, **rare, signal_p=0.001))
    assert "only 2 rows with 'b' were ever tested" in text and "it found" not in text


def test_a_method_that_is_as_good_says_how_much_worse_it_may_be(own_run):
    run = own_run({"svm": 1.5, "close": 1.5}, BALANCED)
    ((id, gap),) = only(run).behind.items()
    assert gap.value == pytest.approx(abs(np.diff(RunResult(run).summary("auc")["mean"])[0]))
    assert f"{id}, which is {gap.value:.2f} behind and may be up to {gap.high:.2f} worse" in said(run)


def test_a_rivals_sensitivity_comes_with_its_false_alarms(own_run):
    run = own_run({"svm": 1.5, "keen": 1.5}, [0] * 400 + [1] * 40, sizes=[352])
    other = only(run).as_good[0]
    changes = {"sensitivity": 0.9, "specificity": 0.6}
    rows = [replace(row, values=row.values | changes) if row.method == other else row for row in run.rows]
    assert f"{other} found 90%, and took 40% of the others" in said(replace(run, rows=rows))


def test_a_run_of_format_2_has_a_verdict_with_no_quick_test():
    (record,) = json.loads(hetbench("verdict --format json", ROOT / "tests/format-2").stdout)
    assert record["signal_p"] is None and record["low"] < record["high"]


def test_poor_probabilities_are_pointed_out_where_another_method_is_as_good(own_run):
    run = own_run({"a": 2, "b": 2}, BALANCED, reps=4)
    for row in run.rows:
        row.values["auc"] = 0.91 if row.method == "a" else 0.9
        row.values["log-loss"] = 0.69 if row.method == "a" else 0.35
    verdict = only(run)
    assert verdict.method == "a"
    assert "log loss is 0.69, against 0.35 for b" in " ".join(sentences(run, verdict))
