"""Unusual rows and columns get a warning, and ordinary ones do not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hetbench
from hetbench.data.new_rows import judged
from hetbench.data.new_rows.row_warnings import TrainingRange
from support import patients, refused


def test_an_empty_column_gives_one_warning(command, trained, answer):
    result = command("plain.csv --target y")("empty-column-new.csv")
    assert (result.stderr.count("Warning"), result.table["warning"].tolist()) == (1, ["", ""])
    _, (said,) = answer(trained("plain.csv", target="y"), pd.read_csv("empty-column-new.csv"))
    assert said.startswith("Empty in every new row: 'a'.")


def test_each_row_says_what_is_wrong_with_it(trained, answer):
    new = patients(5, seed=1)
    new.loc[1, "marker"], new.loc[2, "site"], new.loc[3, ["marker", "noise"]] = 500, "east", np.nan
    table, said = answer(trained(patients(), target="status", id="name"), new)
    assert table["warning"].tolist() == [
        "",
        "far from the training rows, furthest in 'marker'",
        "unseen category 'east' in 'site'",
        "mostly missing: 2 of 3 values missing",
        "",
    ]
    assert len(said) == 3


@pytest.mark.parametrize(
    ("trained_as", "given_as", "is_wrong"),
    [("{}", "45.1%", True), ("{}%", "45.1", True), ("{}%", "0.5%", False), ("{}e-2", "45.1%", False)],
)
def test_a_percent_sign_in_one_file_alone(trained, answer, trained_as, given_as, is_wrong):
    train = pd.read_csv("plain.csv").assign(
        a=lambda d: [trained_as.format(n) for n in np.linspace(0, 90, len(d)).round(1)]
    )
    train.to_csv("train.csv", index=False)
    Path("new.csv").write_text(f"a,b\n{given_as},0\n")
    _, said = answer(trained("train.csv", target="y"), "new.csv")
    assert ["other units: 'a'" in text for text in said] == [True] * is_wrong


@pytest.mark.parametrize("factor", [1000, 2.54, 0.4, 0.001])
def test_a_column_in_other_units_gives_one_warning(trained, answer, factor):
    train, new = (patients(seed=seed).assign(noise=lambda d: 70 + 12 * d["noise"]) for seed in (0, 1))
    run = trained(train, target="status", id="name")
    _, (said,) = answer(run, new.assign(noise=factor * new["noise"]))
    assert "other units: 'noise'" in said
    assert answer(run, new[new["status"] == "ill"])[1] == []


@pytest.mark.parametrize("kind", ["normal", "skewed", "counts", "missing"])
def test_wide_rows_are_warned_of_only_if_they_are_faulty(kind):
    rng, shape = np.random.default_rng(0), (400, 1000)
    X = {
        "normal": rng.normal(size=shape),
        "skewed": rng.lognormal(5, 1.5, shape),
        "counts": rng.poisson(0.3, shape) * 1.0,
        "missing": np.where(rng.random(shape) < 0.6, np.nan, rng.normal(20, 2, shape)),
    }[kind]
    training_range, new = TrainingRange.of(X[:100], list(map(str, range(1000))), ()), X[100:]
    ordinary = judged(new, training_range)
    assert np.mean([bool(text) for text in ordinary.warnings]) < 0.02
    assert [found for found in ordinary.findings if found.columns] == []
    for faulty in new * 1000, new / 1000, new * np.nan:
        assert all(judged(faulty[:20], training_range).warnings)


def test_one_row_in_smaller_units_is_far():
    glucose = np.random.default_rng(0).uniform(70, 250, (100, 1))
    training_range = TrainingRange.of(glucose, ["glucose"], ())
    assert [bool(text) for text in judged(np.array([[5.5], [60.0]]), training_range).warnings] == [True, False]


def test_a_model_of_built_in_data_checks_its_rows_too():
    model = hetbench.run(suite="demo", datasets="wine", methods="dummy", reps=1).fit("dummy")
    with pytest.warns(UserWarning, match="Mostly missing values"):
        model.predict(np.full((1, 13), np.nan))
    with refused("wrong-columns", "14 columns"):
        model.predict(np.ones((1, 14)))
