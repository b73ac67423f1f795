"""A numeric target, from a run to its verdict, tables, gate and predictions."""

import io
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import is_regressor
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB

import hetbench
import support
from hetbench.analysis.gating import gate
from hetbench.analysis.scores.pairwise import head_to_head
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.experiment.model.regressors import Margin
from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.merging import NamedRun, merged
from hetbench.views.leaderboard import leaderboard_table
from hetbench.views.words import marked_ids
from support import made_up_run, patients, refused, trials

pytestmark = [pytest.mark.usefixtures("in_tmp"), pytest.mark.filterwarnings("ignore:Far outside the range")]

QUICK = {"target": "fat", "methods": ["ridge", "dummy"], "reps": 5}


def samples(n_rows=120, seed=0):
    """The noise has an sd of 1, so the best R² is 0.9."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=["marker", "b", "c", "d"])
    return table.assign(fat=20 + 3 * table["marker"] + rng.normal(size=n_rows)).round(4)


def test_every_built_in_regressor_learns():
    samples(60).to_csv("meat.csv", index=False)
    ids = [id for id, spec in catalogue.methods().items() if "regression" in spec.tasks]
    ids = [id for id in ids if id != "catboost" or sys.version_info < (3, 15)]  # as the extra does
    shrink = [f"--set={id}.n_estimators=9" for id in ("random-forest", "extra-trees", "stack")]
    shrink += [f"--set={id}.n_estimators=30" for id in ("lightgbm", "xgboost", "catboost") if id in ids]
    support.hetbench("run --data meat.csv --target fat --reps 1 --rounds 60 --methods", ",".join(ids), *shrink)
    r2 = {row["method"]: float(row["r2"]) for row in trials("runs/meat")}
    assert r2.keys() == set(ids)
    assert r2.pop("dummy") <= 0
    assert min(r2.values()) > 0.2


def test_a_run_gives_a_verdict_features_predictions_and_a_report():
    samples().to_csv("meat.csv", index=False)
    new = samples(400, seed=1)
    new.drop(columns="fat").to_csv("new.csv", index=False)
    shown = support.hetbench("run --data meat.csv --target fat --methods ridge,svm,dummy --reps 5")
    assert "'fat' is a regression target" in shown.stderr
    assert "There is signal" in shown.stdout
    assert "changed" not in shown.stdout

    run = hetbench.load_run("runs/meat")
    (verdict,) = run.verdict().to_dict("records")
    assert (verdict["metric"], verdict["signal_p"] < 0.01) == ("r2", True)
    assert 0.6 < verdict["low"] < verdict["estimate"] < verdict["high"] < 1
    assert run.features()["feature"][0] == "marker"

    answers = pd.read_csv(io.StringIO(support.hetbench("predict runs/meat new.csv").stdout))
    assert list(answers)[1:] == ["predicted", "low", "high", "warning"]
    assert 0.78 < new["fat"].between(answers["low"], answers["high"]).mean() < 0.98
    model = run.fit()
    assert is_regressor(model)
    assert_allclose(model.predict(new), answers["predicted"], rtol=1e-4)

    support.hetbench("report runs/meat --out page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Predicted against true" in page and "Residuals" in page and "Confusion" not in page


@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_the_targets_units_change_nothing_but_the_errors(unit):
    plain, scaled = (hetbench.run(samples().assign(fat=lambda t, u=u: u * t["fat"]), **QUICK) for u in (1, unit))
    assert_allclose(scaled.summary()["mean"], unit * plain.summary()["mean"], rtol=1e-6)
    columns = ["estimate", "low", "high", "signal_p"]
    assert_allclose(scaled.verdict()[columns], plain.verdict()[columns], rtol=1e-5)
    printed = re.search(r"ridge +([\d.]+) ±", scaled.table())[1]
    assert float(printed) == pytest.approx(scaled.summary()["mean"][0], rel=0.01)


def test_a_batch_that_shifts_target_and_features_is_no_signal():
    rng, plates = np.random.default_rng(0), np.arange(120) % 4
    table = pd.DataFrame(rng.normal(size=(120, 6)) + 2 * plates[:, None]).add_prefix("x")
    table = table.assign(plate=np.array(list("ABCD"))[plates], fat=3 * plates + rng.normal(size=120))
    assert hetbench.run(table, drop="plate", **QUICK).verdict()["signal_p"][0] < 0.002
    assert hetbench.run(table, batch="plate", **QUICK).verdict()["signal_p"][0] > 0.005


def test_features_gain_over_a_covariate_only_what_it_lacks():
    gains = [hetbench.run(samples(), covariates=name, **QUICK).verdict().iloc[0] for name in ("b", "marker")]
    assert gains[0]["gain_low"] > 0.4
    assert gains[1]["gain"] < 0.1


@pytest.mark.parametrize(("design", "n_splits"), [({"folds": 3}, 6), ({"hold_out": "site"}, 4), ({"time": "day"}, 5)])
def test_every_design_takes_a_number(design, n_splits):
    table = samples().assign(site=list("ABCD") * 30, day=np.arange(120) // 2)
    run = hetbench.run(table, target="fat", methods=["ridge"], **design)
    assert len(run.trials) == n_splits
    assert run.verdict()["estimate"][0] > 0.7


def test_an_estimator_of_the_wrong_kind_is_refused_and_one_of_the_right_kind_runs():
    with refused("unsuitable-method", 'task="classification"'):
        hetbench.run(samples(), target="fat", methods=[GaussianNB()])
    run = hetbench.run(samples(), target="fat", methods=[LinearRegression()], reps=3)
    assert 0.6 < run.summary()["mean"][0] < 1.5


def test_runs_on_classes_and_on_numbers_merge_into_the_run_of_both():
    samples().to_csv("meat.csv", index=False)
    patients().drop(columns="name").to_csv("ward.csv", index=False)
    entries = {"meat": "{file: meat.csv, target: fat}", "ward": "{file: ward.csv, target: status}"}
    for name, data in (entries | {"both": ", ".join(entries.values())}).items():
        Path(f"{name}.yaml").write_text(f"{{datasets: [{data}], methods: [pls, dummy], reps: 2}}", encoding="utf-8")
        support.hetbench(f"run --suite {name}.yaml")
    support.hetbench("merge runs/meat runs/ward --out merged")
    assert sorted(map(str, trials("merged"))) == sorted(map(str, trials("runs/both")))
    assert "changed" not in support.hetbench("show merged").stdout
    assert "predicted,low,high" in support.hetbench("predict merged meat.csv --dataset meat").stdout

    support.hetbench("run --suite meat.yaml --set pls.n_components=1 --out other")
    assert "different settings" in support.hetbench("merge merged other --out no", code=2).stderr


def errors(by_method, dataset="concrete"):
    return made_up_run(by_method, dataset, task="regression", metric="rmse", checksum=dataset)


def recorded(run):
    return replace(run, description=run.description.model_copy(update={"metrics": ("rmse",)}))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("factor", "verdict"), [(1.005, "same"), (1.05, "worse"), (0.95, "better")])
def test_the_gates_usual_tolerance_is_a_share_of_the_baseline(unit, factor, verdict):
    baseline, run = (recorded(errors({"ridge": unit * f * np.array([4, 4.2, 4.1, 3.9])})) for f in (1, factor))
    assert [change.verdict for change in gate.changes(run, baseline)] == [verdict]
    assert [change.verdict for change in gate.changes(run, baseline, tolerance=unit)] == ["same"]


def test_across_data_sets_large_units_do_not_outweigh_the_rest():
    scores = {"sacramento": (110_000, 100_000), "concrete": (4, 8), "eye": (1e-11, 2e-11)}
    runs = [NamedRun(name, recorded(errors({"ridge": [a], "pls": [b]}, name))) for name, (a, b) in scores.items()]
    (board,) = scoreboards(merged(runs, print))
    pair = head_to_head(board, *board.methods)
    assert pair.tally == (2, 0, 1)
    assert pair.mean_difference == pytest.approx(100 * ((1.1 / 4) ** (1 / 3) - 1))
    table = leaderboard_table(board, marked_ids(board))
    ratios = {row[table.header.index("Mean ratio")] for row in table.sections[0]}
    assert ratios == {f"{1.1 ** (1 / 3):.2f}", f"{4 ** (1 / 3):.2f}"}


def test_an_interval_widens_where_errors_do():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(1, 10, 20_000)
    truth = predicted * (1 + rng.normal(size=20_000) / 5)
    margin = Margin.of(predicted[:2000], truth[:2000], np.arange(2000))
    is_held = np.abs(truth - predicted) <= margin.at(predicted)
    assert [is_held[part].mean() for part in (predicted < 4, predicted > 7)] == pytest.approx([0.9, 0.9], abs=0.06)


def test_an_interval_is_for_new_groups():
    """A forest knows a subject that it has seen, so errors on its other rows would be far too small."""

    def subjects(n_subjects, seed):
        rng = np.random.default_rng(seed)
        own = rng.normal(size=(n_subjects, 6)).repeat(4, axis=0)
        table = pd.DataFrame(own + rng.normal(size=own.shape) / 50, columns=[*"abcde", "fat"])
        return table.assign(subject=[f"s{seed}-{row // 4}" for row in range(len(own))])

    small = {"methods": ["extra-trees"], "set": {"extra-trees.n_estimators": 20}, "reps": 2}
    run, new = hetbench.run(subjects(50, 0), target="fat", group="subject", **small), subjects(200, 1)
    answers = run.predict(new)
    assert new["fat"].between(answers["low"], answers["high"]).mean() > 0.75
