"""Preparing the features within the splits: each step, and the ways to ask for one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hetbench as api
from hetbench.core.tasks import task_of_values
from hetbench.data.dataset import Dataset
from hetbench.data.preparing import suggested_preparation
from hetbench.fitting.preparation import Counts, Log, Spectra
from support import hetbench, refused

pytestmark = pytest.mark.usefixtures("in_tmp")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def peaks(rng):
    """Spectra with a peak whose place gives the class, hidden by each row's own offset and scale."""
    y, at = np.arange(60) % 2, np.arange(40)
    shapes = np.exp(-((at - 18 - 4 * y[:, None]) ** 2) / 50) + rng.normal(size=(60, 40)) / 100
    return pd.DataFrame(rng.lognormal(0, 2, (60, 1)) * (shapes + rng.normal(size=(60, 1)))).assign(y=y)


def test_very_wide_data_gets_a_suggestion_from_a_sample_of_its_columns(rng):
    noise, y = rng.normal(size=(40, 12_000)), np.arange(40) % 2
    for X, expected in (noise, None), (noise.cumsum(axis=1), "spectra"), (np.exp(2 * noise), "log"):
        assert suggested_preparation(Dataset(X, y, task_of_values(y))) == expected


def test_log_repeats_the_training_floor_and_leaves_other_columns():
    step = Log([0, 1]).fit(np.array([[8, 0, -1], [2, 4, 5]]))
    assert np.array_equal(step.transform([[0, np.nan, -7], [16, 1, 0]]), [[0, np.nan, -7], [4, 1, 0]], equal_nan=True)


def test_spectra_lose_their_offset_and_scale_and_keep_their_slope(rng):
    line, curve = np.arange(30.0), rng.normal(size=30).cumsum()
    X = np.array([line, np.where(line == 7, np.nan, line), curve, 5 * curve + 100])
    prepared = Spectra(range(30)).fit_transform(X)
    assert prepared[:2] == pytest.approx(1 / line.std())
    assert prepared[2] == pytest.approx(prepared[3])


@pytest.mark.parametrize("whole", [1, 100])
def test_shares_are_thinned_only_if_their_depth_goes_with_the_target(rng, whole):
    is_deep = np.arange(100) >= 50
    counts = rng.multinomial(np.where(is_deep, 20_000, 2000), rng.dirichlet(np.full(300, 0.2)))
    shares = whole * counts / counts.sum(axis=1, keepdims=True)

    def extra_zeros_if_shallow(y):
        zeros = (Counts(range(300)).fit_transform(shares, y) == 0).sum(axis=1)
        return zeros[~is_deep].mean() - zeros[is_deep].mean()

    assert abs(extra_zeros_if_shallow(is_deep)) < 4 < 20 < extra_zeros_if_shallow(np.arange(100) % 2)


def test_the_filter_on_prevalence_sees_only_the_training_rows(rng):
    counts = rng.poisson(20, (80, 30)).astype(float)
    counts[2:60, 0] = 0
    prepared = Counts(range(30)).fit(counts[:60]).transform(counts[60:])
    assert not prepared[:, 0].any() and prepared[:, 1:].all()


def test_relative_abundances_are_prepared_by_default_and_histograms_are_not(rng):
    counts = rng.multinomial(5000, rng.dirichlet(np.full(100, 0.2)), 60), rng.multinomial(100, [1 / 64] * 64, 60)
    said = []
    for own in counts:
        pd.DataFrame(own / own.sum(axis=1, keepdims=True)).assign(y=np.arange(60) % 2).to_csv("d.csv", index=False)
        said.append(hetbench("run --data d.csv --target y --methods dummy --dry-run").stderr)
    assert ["relative abundances" in text for text in said] == [True, False]


def test_a_suite_compares_preparations_and_the_advice_names_one_that_was_not_tried(rng):
    peaks(rng).to_csv("d.csv", index=False)
    assert "--prepare spectra" in hetbench("run --data d.csv --target y --methods dummy --reps 2").stderr
    near = "estimator: sklearn.neighbors.NearestCentroid"
    methods = f"[{{id: raw, {near}}}, {{id: prepared, prepare: spectra, {near}}}]"
    Path("s.yaml").write_text(f"datasets: [{{file: d.csv, target: y}}]\nreps: 4\nmethods: {methods}")
    done = hetbench("run --suite s.yaml --format json --out r")
    errors = {row["method"]: row["mean"] for row in json.loads(done.stdout)}
    assert errors["prepared"] == 0 < 10 < errors["raw"] and "look like spectra" not in done.stderr
    assert (api.load_run("r").predict("d.csv", method="prepared")["predicted"].astype(int) == np.arange(60) % 2).all()


def test_intensities_are_noticed_and_a_covariate_is_not_prepared(rng):
    table = pd.DataFrame(rng.lognormal(10, 1, (60, 30))).assign(change=rng.normal(size=60), y=np.arange(60) % 2)
    table.to_csv("d.csv", index=False)
    assert "--prepare log" in hetbench("run --data d.csv --target y --drop change --methods dummy --reps 2").stderr
    with refused("unsuitable-preparation", "negative", "covariates"):
        api.run(table, target="y", prepare="log", methods="dummy")
    model = api.run(table, target="y", prepare="log", covariates="change", methods="dummy", reps=1).fit("dummy")
    assert model[:2].transform(table) == pytest.approx(np.column_stack([np.log2(table.iloc[:, :30]), table["change"]]))


def test_features_are_ranked_as_the_method_prepares_them(rng):
    table = pd.DataFrame(rng.lognormal(0, 1, (60, 5))).add_prefix("x").assign(y=np.arange(60) % 2)
    table.assign(x3=table["x3"] * 30 ** table["y"]).to_csv("d.csv", index=False)
    method = "id: mine, estimator: sklearn.naive_bayes.GaussianNB"
    tables = []
    for of_data, of_method in (", prepare: log", ""), ("", ", prepare: log"):
        data = f"file: d.csv, target: y, no_safeguards: true{of_data}"  # They would see different distances.
        suite = f"datasets: [{{{data}}}]\nreps: 2\nmethods: [{{{method}{of_method}}}]"
        Path("s.yaml").write_text(suite)
        tables.append(api.run(suite="s.yaml").features())
    pd.testing.assert_frame_equal(*tables)
    assert tables[0]["feature"][0] == "x3"


def test_built_in_data_can_be_prepared_and_its_table_says_so():
    done = hetbench("run --suite demo --datasets breast-cancer --methods dummy --reps 1 --prepare log")
    assert "were log-transformed" in done.stdout
