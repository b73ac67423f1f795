"""Sites, batches, covariates and time, from the options to the verdict's words."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import ParameterGrid

import hetbench
from hetbench.experiment.model import signal
from hetbench.experiment.model.pipeline import fit_on_rows, new_model
from hetbench.experiment.plan import user_code
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.suite import MethodSpec
from support import hetbench as command
from support import refused

pytestmark = pytest.mark.usefixtures("in_tmp")

LDA = [("lda", LinearDiscriminantAnalysis())]
SITES = np.array(["Aarau", "Basel", "Chur", "Davos"])


@pytest.fixture(autouse=True)
def fewer_shuffles(monkeypatch):
    monkeypatch.setattr(signal, "N_SHUFFLES", 199)


def study(effect=3.0, seed=0):
    """Sites differ in their share of ill rows and in the level of `drift`. Only `marker` follows the illness itself."""
    rng, rows = np.random.default_rng(seed), np.arange(160)
    site = rows // 40
    ill = rows % 40 < np.array([5, 10, 30, 35])[site]
    columns = {"marker": rng.normal(effect * ill), "drift": rng.normal(3 * site), "noise": rng.normal(size=160)}
    return pd.DataFrame(columns | {"site": SITES[site], "status": np.where(ill, "ill", "well")})


def run(table, methods=LDA, **options):
    with warnings.catch_warnings(action="ignore"):
        return hetbench.run(table, target="status", methods=methods, **options)


def words(result):
    result.save("run")
    return " ".join(command("verdict run").stdout.split())


def test_each_site_gets_its_row_and_all_count_alike():
    result = run(study().iloc[:-20], hold_out="site", positive="ill")
    assert result.trials["held_out"].tolist() == list(SITES) and result.trials.columns[-4] == "held_out"
    verdict = result.verdict().iloc[0]
    assert verdict["beats_chance"] and verdict["estimate"] == pytest.approx(result.trials["auc"].mean())
    text = words(result)
    assert "Basel 40 ill 25%" in text and "Davos 20 ill 100% – –" in text and "gives no AUC: 'Davos'" in text
    assert hetbench.load_run("run").trials.equals(result.trials)
    assert list(result.fit()[0].schema.feature_names) == ["marker", "drift", "noise"]


def test_a_pure_batch_effect_is_not_signal_within_batches():
    results = [run(study(effect=0, seed=seed), batch="site", reps=4) for seed in range(5)]
    assert sum(result.verdict()["beats_chance"][0] for result in results) <= 2
    assert run(study(effect=0), drop="site", reps=4).verdict()["beats_chance"][0]
    assert "Knowing only a row's 'site' gives an AUC of 0." in words(results[0])


def test_signal_and_features_are_found_within_batches():
    result = run(study(), batch="site", reps=4)
    assert "There is signal within the values of 'site'" in words(result)
    features = result.features().set_index("feature")
    assert features["reliable"]["marker"] and features["importance"]["drift"] < 0.05
    assert run(study(), drop="site", reps=2).features().set_index("feature")["importance"]["drift"] > 0.15


def test_where_class_and_batch_coincide_they_cannot_be_told_apart():
    table = study().assign(status=np.repeat(["ill", "well"], 80))
    result = run(table, batch="site", reps=3)
    assert not result.verdict()["beats_chance"][0] and "cannot be told apart" in words(result)
    assert not result.features()["reliable"].any()
    assert result.features().attrs["is_confounded"]
    with pytest.raises(hetbench.InputError, match="cannot be told apart"):
        run(table, hold_out="site").verdict()


def test_a_batch_in_the_sample_sheet_is_allowed_for_but_not_what_merely_goes_with_the_class():
    table = study().set_axis([f"s{row}" for row in range(160)])
    sheet = table[["site", "status"]].assign(smoker=(table["status"] == "ill") ^ (np.arange(160) % 5 == 0))
    options = {"samples": sheet, "target": "status", "methods": "dummy", "reps": 1}
    with pytest.warns(UserWarning, match="'site' looks like a batch.*within batches") as caught:
        hetbench.run(table[["marker", "drift"]], **options)
    assert len(caught) == 1
    with warnings.catch_warnings(action="error"):
        hetbench.run(table[["marker", "drift"]], batch="site", **options)
        hetbench.run(table[["marker", "drift"]], drop="site", **options)


def test_covariates_get_a_row_that_cannot_win_and_a_proxy_adds_nothing():
    rng = np.random.default_rng(0)
    age, marker = rng.normal(size=(2, 200))
    ill = age + marker + rng.normal(size=200) / 3 > 0
    table = pd.DataFrame({"age": age, "marker": marker, "proxy": age + rng.normal(size=200) / 5, "status": ill})
    result = run(table, covariates="age", folds=2, reps=1)
    verdict, means = result.verdict().iloc[0], result.summary("auc").set_index("method")["mean"]
    assert list(verdict.loc["signal_p":].index[:4]) == ["signal_p", "gain", "gain_low", "gain_high"]
    assert verdict["gain"] == pytest.approx(means["lda"] - means["covariates"]) and verdict["gain_low"] > 0
    assert (verdict["method"], verdict["as_good"]) == ("lda", []) and "The features add to 'age'" in words(result)
    importance = result.features().set_index("feature")["importance"]
    assert list(importance.index) == ["marker", "proxy"] and importance["proxy"] < 0.05 < importance["marker"]


@pytest.mark.parametrize(
    "write", ["{:%Y-%m-%d}", "{:%d.%m.%Y}", "{:%m/%d/%Y}", "{:%d %b %Y}", "{:%Y-%m-%dT%H:%M}", "{:%Y%m%d}"]
)
def test_dates_give_the_steps_of_their_order(write):
    days = np.random.default_rng(0).permutation(160)
    dates = [write.format(pd.Timestamp("2023-11-20") + pd.Timedelta(days=int(day))) for day in days]
    by_date, by_number = (run(study().assign(when=when), "dummy", time="when", reps=3).trials for when in (dates, days))
    assert by_date["split"].tolist() == by_number["split"].tolist() and by_date["rep"].tolist() == [1, 2, 3]


def test_under_time_the_test_is_approximate_and_tuning_only_predicts_forwards():
    result = run(study().sample(frac=1, random_state=0).assign(day=range(160)), time="day", drop="site")
    assert "approximate permutation test" in words(result) and len(result.trials) == 5

    class Seer(ClassifierMixin, BaseEstimator):
        def __init__(self, depth=1):
            self.depth = depth

        def fit(self, X, y):
            self.last_ = X.max()
            return self

        def predict(self, X):
            assert X.min() > self.last_
            return np.zeros(len(X))

    (loaded,) = result._origin.loaded.values()
    data = loaded.dataset.take(np.arange(160), keeps_design=True)
    data.X[:] = data.times[:, None]
    method = Method(MethodSpec(id="m", grid={"depth": [1, 2]}), packed=user_code.packed(Seer()))
    model = fit_on_rows(new_model(method, data, 0, None), data, np.arange(100)[::-1], 0)
    assert model[-1].chosen_ in ParameterGrid(method.spec.grid)


def test_folds_are_an_option_and_a_key_and_their_runs_merge():
    study().to_csv("study.csv", index=False)
    entry = "{file: study.csv, target: status, drop: site}"
    Path("suite.yaml").write_text(f"folds: 3\nmethods: [dummy]\ndatasets: [{entry}]", encoding="utf-8")
    from_file, options = hetbench.run(suite="suite.yaml"), {"drop": "site", "folds": 3}
    merged = from_file.merge(run("study.csv", **options))
    assert merged.trials["rep"].tolist() == [*range(1, 7)] * 2 and merged.verdict()["signal_p"][0] == 0.005
    assert "mean ± sd of 6 folds" in str(merged)
    with refused("different-splits"):
        from_file.merge(run("study.csv", **options, reps=1))


def test_few_groups_name_hold_out():
    with pytest.warns(UserWarning, match="different test sets.*`folds`.*`hold_out`"):
        hetbench.run(study(), target="status", group="site", methods="dummy")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 3, "hold_out": "site"}, "`folds` and `hold_out` each decide the splits"),
        ({"folds": 3, "train_fraction": 0.5}, "decide how many rows train"),
        ({"folds": 5, "group": "site"}, "4 groups cannot fill 5 folds"),
        ({"hold_out": "site", "reps": 10}, "Leave out `reps`"),
        ({"hold_out": "noise"}, "160 values in 160 rows"),
        ({"hold_out": "site", "batch": "drift"}, "also the batch"),
        ({"batch": "status"}, "names the target"),
        ({"time": "site"}, "'Aarau' is neither a date nor a number"),
        ({"time": "unclear"}, "day first or the month first"),
        ({"time": "gaps"}, "the time is missing"),
        ({"covariates": "site", "batch": "site"}, "which has another role"),
        ({"covariates": "marker,drift,noise,site,gaps"}, "none is left"),
        ({"covariates": "unclear"}, "holds dates"),
    ],
)
def test_what_cannot_work_is_refused(options, message):
    table = study().assign(unclear=["01/02/2024", "02/01/2024"] * 80, gaps=[np.nan, *range(159)])
    with pytest.raises(hetbench.InputError, match=message):
        run(table, "dummy", **options)


def test_six_groups_are_too_few_for_any_claim_even_with_a_mislabelled_row():
    groups = np.arange(120) // 20
    ill = (groups % 2 == 1) | (np.arange(120) == 0)
    table = pd.DataFrame({"marker": np.random.default_rng(0).normal(4 * (groups % 2)), "mouse": groups, "status": ill})
    with pytest.raises(hetbench.InputError, match="`folds`"):
        run(table, group="mouse").verdict()
    assert "even a strong signal may not show" in words(run(table, group="mouse", folds=3))
