"""A method that asks for the gaps and the categories as they are."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import hetbench
from hetbench.experiment.model.framing import Framer
from support import hetbench as command
from support import trials


@pytest.fixture
def table():
    """The class is whether the dose is missing, and the median that would fill the gap is the usual dose."""
    rng = np.random.default_rng(0)
    is_ill = rng.random(150) < 0.4
    dose = np.where(is_ill, np.nan, rng.choice([1, 2, 2, 2, 2, 2, 3.5], 150))
    columns = {"dose": dose, "ward": rng.choice(["a", "b", "c"], 150), "age": rng.normal(size=150)}
    return pd.DataFrame(columns | {"outcome": np.where(is_ill, "ill", "well")})


def test_the_frame_keeps_names_order_and_gaps_and_an_unseen_category_is_a_gap():
    framer = Framer([0], ["ward", "dose"]).fit(np.array([[2, 1], [0, np.nan], [np.nan, 3]]))
    frame = framer.transform(np.array([[2, np.nan], [1, 5], [-1, 6]]))
    expected = pd.DataFrame({"ward": pd.Categorical([2, None, None], [0, 2]), "dose": [np.nan, 5, 6]})
    pd.testing.assert_frame_equal(frame, expected)


def test_a_suite_asks_for_them(in_tmp, table):
    table.to_csv("t.csv", index=False)
    trees = "base: hist-gradient-boosting, params: {max_iter: 10}"
    methods = f"[{{id: filled, {trees}}}, {{id: raw, raw_columns: true, grid: {{max_depth: [1, 2]}}, {trees}}}]"
    Path("s.yaml").write_text(f"datasets: [{{file: t.csv, target: outcome, keep: dose}}]\nreps: 2\nmethods: {methods}")
    command("run --suite s.yaml --jobs 1 --out r")
    errors = pd.DataFrame(trials("r")).astype({"error": float}).groupby("method").error.mean()
    assert errors["raw"] == 0 and errors["filled"] > 10


class Raw(HistGradientBoostingClassifier):
    raw_columns = True


@pytest.mark.parametrize("method", [("raw", Raw(max_iter=20)), "hetboost-auto"], ids=["own", "hetboost-auto"])
def test_an_estimator_asks_for_them_in_trials_and_in_the_final_model(in_tmp, table, method):
    run = hetbench.run(table, target="outcome", keep="dose", methods=[method], reps=2, jobs=1)
    model = run.fit()
    assert list(model[-1].estimator_.feature_names_in_) == ["dose", "ward", "age"]
    assert model.score(table.drop(columns="outcome"), table.outcome) == 1
