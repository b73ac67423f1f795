import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

import hetbench as api
from hetbench.analysis import features
from hetbench.analysis.features.panel import _replacements
from hetbench.core.tasks import Binary
from hetbench.data.dataset import Dataset
from support import hetbench, refused


@pytest.fixture(autouse=True)
def few_splits(monkeypatch, in_tmp):
    monkeypatch.setattr(features, "N_SPLITS", 4)


def study(n_rows=120, seed=0):
    """Markers on very different scales, with a category, a covariate and missing values. Also returns the risk."""
    rng = np.random.default_rng(seed)
    z, site = rng.normal(size=(n_rows, 8)), rng.choice(["north", "south", "west"], n_rows)
    table = pd.DataFrame(np.exp(z / 3) * 10.0 ** np.arange(-3, 5), columns=list("abcdefgh"))
    table = table.assign(site=site, age=rng.uniform(20, 80, n_rows))
    table.loc[::11, "a"] = np.nan
    return table, 2 * z[:, 0] - 2 * z[:, 7] + 4 * (site == "south") + table["age"] / 30 + rng.normal(size=n_rows) / 2


def ran(table, method="panel-3", **options):
    return api.run(table, target="y", methods=[method], reps=2, jobs=1, no_safeguards=True, **options)


def spreadsheet_scores(equation, rows):
    scores = {}
    for term in equation.to_dict("records"):
        if term["role"] == "intercept":
            values = 1
        elif pd.notna(term["category"]):
            values = rows[term["feature"]] == term["category"]
        else:
            values = rows[term["feature"]]
            if pd.notna(term.get("prepared")):
                values = np.log2(np.maximum(values, term["floor"]))
            values = values.fillna(term["if_missing"])
        scores[term.get("class")] = scores.get(term.get("class"), 0) + term["coefficient"] * values
    return pd.DataFrame(scores).to_numpy()


@pytest.mark.parametrize(
    ("n_classes", "options"), [(2, {"positive": "c0", "optimise": "mcc"}), (2, {"prepare": "log"}), (3, {}), (0, {})]
)
def test_a_spreadsheet_repeats_predict_from_the_panels_columns_alone(n_classes, options):
    table, risk = study()
    y = pd.qcut(risk, n_classes, labels=[f"c{k}" for k in range(n_classes)]).astype(str) if n_classes else risk.clip(0)
    table.assign(y=y).to_csv("study.csv", index=False)
    ran("study.csv", covariates=["age"], **options).save("run")
    equation = pd.read_csv(io.StringIO(hetbench("features run --method panel-3 --top 1 --format csv").stdout))
    assert set(equation["feature"][equation["role"] == "member"]) == {"a", "h", "site"}
    new = study(30, seed=1)[0][["h", "age", "site", "a"]]
    new.loc[1, "h"], new.loc[2, "site"], new.loc[3, "a"] = np.nan, "east", 0
    new.to_csv("new.csv", index=False)
    predicted = pd.read_csv(io.StringIO(hetbench("predict run new.csv --method panel-3").stdout))
    assert predicted["warning"].notna().sum() < 5

    scores, constants = spreadsheet_scores(equation, new), equation[equation["role"] == "intercept"]
    lowest, highest = constants["lowest"].to_numpy(), constants["highest"].to_numpy()
    if n_classes:
        probabilities = lowest + (highest - lowest) * (expit(scores) if n_classes == 2 else softmax(scores, axis=1))
        assert_allclose(probabilities, predicted[[f"probability:{name}" for name in constants["class"]]], atol=1e-10)
        if "optimise" in options:
            assert ((probabilities[:, 0] > constants["threshold"].item()) == (predicted["predicted"] == "c0")).all()
    else:
        values, own = np.fmin(np.fmax(scores[:, 0], lowest), highest), constants.iloc[0]
        assert_allclose(values, predicted["predicted"], atol=1e-10)
        margin = np.maximum(own["margin"] + own["margin_slope"] * values, own["least_margin"])
        assert_allclose(values + margin, predicted["high"], atol=1e-10)
    text = hetbench("features run --method panel-3").stdout
    assert all(f"{coefficient:.7g}" in text for coefficient in equation["coefficient"])


def test_only_the_panels_columns_are_read_until_it_is_fitted_again():
    table, risk = study()
    result = ran(table.assign(y=risk > risk.median()))
    model, own = result.fit("panel-3"), table[["a", "h", "site"]]
    assert_allclose(model.predict_proba(own.assign(b="not measured")), model.predict_proba(table))
    with refused("absent-columns", "'h'"):
        result.predict(table.drop(columns="h"), "panel-3")
    with refused("wrong-columns"):  # Columns with no names could be in the order of selection, or in the run's.
        result.predict(own.to_numpy(), "panel-3")
    assert model.fit(table, table["b"] > table["b"].median()).score(table, table["b"] > table["b"].median()) > 0.8


def test_a_preparation_that_uses_the_whole_row_needs_every_measured_column():
    table = pd.DataFrame(np.random.default_rng(0).poisson(20, (40, 20))).add_prefix("taxon")
    result = ran(table.assign(y=table["taxon3"] > 20), "panel-1", prepare="counts")
    with refused("absent-columns"):
        result.predict(table[["taxon3"]], "panel-1")


def test_a_run_selects_within_its_batches():
    rng, batch = np.random.default_rng(0), np.arange(300) % 2
    real, copy, noise = rng.normal(size=(3, 300))
    table = pd.DataFrame({"plate": batch + copy / 10, "real": real, "batch": batch, "y": 3 * batch + real + noise})
    assert ran(table, "panel-1", batch="batch").features("panel-1")["feature"][0] == "real"


def test_the_feature_that_takes_a_members_place_is_named():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 100))
    dataset = Dataset(np.column_stack([a, b, -a, b, noise]), np.arange(100) % 2, Binary(("a", "b"), 1))
    panels = np.array([[0, 1, 1, 0, 0], [1, 1, 0, 1, 0], [0, 1, 0, 0, 1]], bool)
    found = _replacements(np.array([0, 1]), panels, dataset)
    assert found.to_dict("index") == {2: {"replaces": "X1", "correlation": pytest.approx(-1)}}


@pytest.mark.parametrize("method", ["panel-0", "panel-101", "panel-05", "panel", "panel-N"])
def test_a_size_out_of_range_is_refused(method):
    with refused("unknown-name", "panel-100"):
        ran(study()[0].assign(y=np.arange(120) % 2), method)


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"positive": "ill"}, ["up", "down", "up with south"]), ({"positive": "well"}, ["down", "up"])],
)
def test_every_method_gives_directions_and_the_p_behind_reliable(options, expected):
    table, risk = study(200)
    found = ran(table.assign(y=np.where(risk > 3, "ill", "well")), "pls", **options).features("pls")
    assert found.set_index("feature")["direction"][["a", "h", "site"]].tolist()[: len(expected)] == expected
    assert found["reliable"].equals((found["p"] <= 0.01) & (found["stability"] >= 0.5))
    assert found["reliable"].any() and found["p"].between(0, 1).all()
