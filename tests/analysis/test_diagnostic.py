"""Sensitivity, specificity and the predictive values in the verdict."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

import hetbench
from hetbench.analysis.verdict import verdicts
from hetbench.analysis.verdict.diagnostic import MEASURES, predictive_values
from hetbench.analysis.verdict.final_classes import as_predict_does
from hetbench.analysis.verdict.resampling import Interval
from hetbench.experiment.store.predictions import held_out
from hetbench.views.verdict import render_verdicts
from support import patients


def accuracy(run):
    return verdicts(run)[0].accuracies[0]


@pytest.mark.parametrize("optimise", [None, "balanced-error"])
def test_a_validation_states_what_predict_does_on_the_test_file(optimise):
    train, test = (patients(seed=seed).drop(columns="name") for seed in (0, 1))
    test["marker"] += np.random.default_rng(2).normal(size=len(test))
    result = hetbench.run(train, target="status", test=test, methods="pls", reps=1, optimise=optimise)
    stated, new = result.verdict().iloc[0], result.predict(test)
    is_ill, is_called = test["status"] == "ill", new["predicted"] == "ill"
    assert is_called.tolist() == (new["probability:ill"] > stated["threshold"]).tolist()
    assert optimise or stated["threshold"] == 0.5
    expected = [
        rate(is_ill, is_called, pos_label=label) for rate in (recall_score, precision_score) for label in (1, 0)
    ]
    assert stated[[*MEASURES, "prevalence"]].tolist() == pytest.approx([*expected, 1 / 3])
    assert all(stated[f"{name}_low"] <= stated[name] <= stated[f"{name}_high"] for name in MEASURES)


def test_a_built_in_method_is_judged_at_its_calibrated_threshold_and_a_users_at_its_own(own_run):
    run = own_run({"svm": 1.5, "mine": 1.5}, [0] * 900 + [1] * 100, sizes=[800], reps=3)
    (scenario,) = run.scenarios
    predictions = held_out(run, scenario)
    for split in predictions.splits.values():  # Both methods call every row positive, as class weights might.
        for own in split.by_method.values():
            own.predicted[:] = [False, True]
    for method, rule, (least, most) in ("svm", "half", (0.005, 0.1)), ("mine", "own", (1, 1)):
        found = as_predict_does(run, scenario, predictions, method)
        called = np.mean([split.by_method[method].predicted[:, 1] for split in found.held_out.splits.values()])
        assert found.rule == rule and least <= called <= most


def test_a_useless_method_still_calls_some_rows_of_each_of_two_equal_classes(own_run):
    found = accuracy(own_run({"svm": -1}, [0, 1] * 100, sizes=[160], reps=40))
    assert 0.05 < found.sensitivity.value < 0.5 and 0.05 < found.specificity.value < 0.5


def test_neither_more_splits_nor_copies_of_a_subject_narrow_the_intervals(own_run):
    subjects = np.arange(240) // 4
    for run in (
        own_run({"mine": 1}, np.arange(60) % 2, sizes=[48], reps=40),
        own_run({"mine": 1}, subjects % 2, sizes=[192], groups=subjects),
    ):
        value, low, high = accuracy(run).sensitivity
        assert high - low > 2 * 1.96 * np.sqrt(value * (1 - value) / 30)


def test_the_predictive_values_cover_the_truth_at_the_stated_prevalence():
    rng, covered = np.random.default_rng(0), []
    for rates in rng.binomial(200, [0.7, 0.9], (1000, 2)) / 200:
        ends = 1.96 * np.sqrt(rates * (1 - rates) / 200)
        ppv, npv = predictive_values(*map(Interval, rates, rates - ends, rates + ends), prevalence=0.1)
        covered.append([ppv.low < 7 / 16 < ppv.high, npv.low < 81 / 84 < npv.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.04)


def test_a_perfect_rate_still_has_an_interval_and_no_positive_call_has_no_ppv():
    perfect = Interval(1, 0.9, 1)
    ppv, _ = predictive_values(Interval(0.1, 0.02, 0.3), perfect, prevalence=0.1)
    assert (ppv.value, ppv.high) == (1, 1) and ppv.low < 0.2
    ppv, npv = predictive_values(Interval(0, 0, 0.3), perfect, prevalence=0.1)
    assert pd.isna(ppv.value) and npv.low < npv.value == pytest.approx(0.9)


def test_only_two_classes_get_the_table_in_every_format(own_run):
    two, three = own_run({"svm": 2}, [0, 0, 0, 1] * 29, reps=2), own_run({"svm": 2}, [0, 1, 2, 2] * 29, reps=2)
    for format in "text", "markdown", "latex", "csv", "json":
        with_two, with_three = (render_verdicts(run, verdicts(run), format).lower() for run in (two, three))
        assert "ppv" in with_two and "prevalence" in with_two and "ppv" not in with_three
    assert "had a sensitivity of" in " ".join(render_verdicts(three, verdicts(three), "text").split())
