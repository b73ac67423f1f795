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
from hetbench.views.numbers import difference_text
from hetbench.views.verdict import render_verdicts, verdict_table
from studies import verdict as study
from studies.simulated import Setting
from support import ROOT, hetbench, patients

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
    assert "There is signal" in said(run) and f"Use {verdict.method};" in said(run)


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


@pytest.mark.parametrize(("is_validation", "factor"), [(True, 1), (False, 2)])
def test_the_interval_is_the_binomial_one_with_more_variance_unless_the_model_is_fixed(own_run, is_validation, factor):
    design = {"sizes": [100], "n_fixed_test": 1000, "is_validation": is_validation}
    run = own_run({"svm": 1}, [0, 1] * 550, **design, reps=2, optimise="error")
    share = only(run).score.value / 100
    assert width(run) == pytest.approx(100 * 2 * 1.96 * np.sqrt(factor * share * (1 - share) / 1000), rel=0.1)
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


def test_chance_is_what_the_dummy_scores(own_run):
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
def test_the_full_permutation_test_decides_and_counts_ties(own_run, shuffled, p, beats_chance, words):
    run = own_run({"svm": 50}, BALANCED, reps=2, shuffled_aucs={92: shuffled})
    assert (only(run).signal.permutation_p, only(run).beats_chance) == (pytest.approx(p), beats_chance)
    assert words in said(run)


def test_a_method_with_a_failed_trial_cannot_win(own_run):
    run = own_run({"lucky": 9, "svm": 2}, reps=3, failed=[("lucky", 2)])
    assert only(run).method == "svm" and "Left out for a failed trial: lucky." in said(run)


def test_a_good_ranking_that_misses_the_rare_class_is_pointed_out(own_run):
    assert 'optimise="balanced-error"' in said(own_run({"svm": 1.5}, [0] * 400 + [1] * 40, sizes=[352]))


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
        (0, 0.05, False, "It needs p ≤ 0.045"),
        (4, 0.5, True, "the methods' own scores are beyond chance"),
    ],
)
def test_either_the_fast_test_or_the_methods_can_show_signal(own_run, skill, signal_p, beats_chance, words):
    run = own_run({"svm": skill - 0.5}, BALANCED, reps=3, signal_p=signal_p)
    assert only(run).beats_chance == beats_chance and words in said(run)
    assert RunResult(run).verdict()["signal_p"].tolist() == [signal_p]


def test_two_rare_rows_cannot_show_signal_by_their_scores_nor_give_a_sensitivity(own_run):
    rare = {"y": [0] * 148 + [1] * 2, "sizes": [120]}
    assert not only(own_run({"svm": 50}, **rare)).beats_chance
    text = said(own_run({"svm": 50}, **rare, signal_p=0.001))
    assert "only 2 rows with 'b' were ever tested" in text and "Sensitivity" not in text
    assert "Too few rows of a class were tested" in text


@pytest.mark.parametrize(("metric", "sign", "decimals"), [("auc", -1, 3), ("error", 1, 2)])
def test_the_answer_comes_first_and_the_table_has_each_difference_with_its_interval(own_run, metric, sign, decimals):
    run = own_run({"poor": 0, "svm": 1.5, "close": 1.5}, BALANCED, optimise=metric)
    verdict, means = only(run), RunResult(run).summary(metric).set_index("method")["mean"]
    table = verdict_table(run, verdict)
    (rows,) = table.sections
    assert [line.split()[0] for line in table.summary[:3]] == ["There", "Use", "On"] and len(table.summary) <= 4
    assert [(row[0], row[-1]) for row in rows] == [(verdict.method, ""), (verdict.as_good[0], "no"), ("poor", "yes")]
    for id, score, difference, interval, _ in rows[1:]:
        shown = [float(text.replace("−", "-")) for text in (score, difference, *interval.split(" to "))]
        ends = sorted(sign * end for end in verdict.behind[id][1:])
        assert shown == pytest.approx([means[id], means[id] - means[verdict.method], *ends], abs=10**-decimals)
    for format in "text", "markdown", "latex":
        text = render_verdicts(run, [verdict], format)
        assert text.index("There is signal") < text.index("Difference") < text.index("Scores are means")


def test_a_difference_that_is_not_zero_never_looks_it(own_run):
    assert [difference_text(value, 2) for value in (0.1, -0.004, 1e-16, 0)] == ["+0.10", "−0.004", "+0.00", "+0.00"]
    run = own_run({"a": 2, "b": 2}, BALANCED, reps=2)
    for row in run.rows:
        row.values["auc"] = 0.9 if row.method == "a" else 0.89998
    rows = verdict_table(run, only(run)).sections[0]
    assert [row[1:3] for row in rows] == [["0.90000", ""], ["0.89998", "−0.00002"]]


def test_each_command_on_a_saved_run_gives_a_warning_once(own_run, in_tmp):
    run = own_run({"svm": 2, "b": 2}, BALANCED, sizes=[60, 92], reps=2, warnings=["Leaky."])
    write_run(in_tmp / "run", run)
    for command in "show run", "show run --focus svm", "verdict run":
        for format in "text", "latex", "csv":
            result = hetbench(command, "--format", format)
            assert (result.stdout + result.stderr).count("Leaky.") == 1, (command, format)


@pytest.mark.parametrize("format", ["text", "csv"])
def test_a_new_run_gives_a_warning_once(in_tmp, format):
    patients().to_csv("patients.csv", index=False)
    result = hetbench("run --data patients.csv --target status --methods pls --reps 2 --format", format)
    assert " ".join((result.stdout + result.stderr).split()).count("looks like an identifier") == 1


def test_a_run_of_format_2_has_a_verdict_with_no_fast_test():
    (record,) = json.loads(hetbench("verdict --format json", ROOT / "tests/format-2").stdout)
    assert record["signal_p"] is None and record["low"] < record["high"]


def test_poor_probabilities_are_pointed_out_where_another_method_is_as_good(own_run):
    run = own_run({"a": 2, "b": 2}, BALANCED, reps=4)
    for row in run.rows:
        row.values["auc"] = 0.91 if row.method == "a" else 0.9
        row.values["log-loss"] = 0.69 if row.method == "a" else 0.35
    verdict = only(run)
    assert verdict.method == "a"
    assert "prefer b: its log loss is 0.35, against 0.69 for a" in said(run)
