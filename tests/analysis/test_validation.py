import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import hetbench
import support
from hetbench.analysis.verdict import judge, verdicts
from hetbench.analysis.verdict.validation import validation_p
from hetbench.core.metrics import Predictions
from hetbench.core.tasks import task_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs import Validation
from hetbench.experiment.store.folder import read_run, write_run
from hetbench.experiment.store.predictions import HeldOutSplit, held_out
from hetbench.views.page.chapters import chapters


def table(seed, n_rows, is_numeric=False):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    y = X[:, 0] + rng.normal(size=n_rows) / 2
    return pd.DataFrame(X, columns=list("abc")).assign(y=y if is_numeric else np.where(y > 0, "yes", "no"))


def test_the_splits_that_choose_never_touch_the_test_rows():
    y, groups = np.arange(60) // 2 % 2, np.arange(60) // 2
    data = Dataset(np.zeros((60, 1)), y, task_of(y), groups=groups, design=Validation(n_test=20, has_groups=True))
    for n_train in 40, 20:
        validated, *choosing = (data.split(n_train, rep) for rep in data.design.splits(1, 3))
        assert (len(validated.train), list(validated.test), len(choosing)) == (n_train, list(range(40, 60)), 3)
        for train, test, _ in choosing:
            assert sorted([*train, *test]) == sorted(validated.train) and not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize("is_numeric", [False, True])
def test_predicting_the_test_file_gives_the_verdicts_score(in_tmp, is_numeric):
    table(0, 50, is_numeric).to_csv("train.csv", index=False)
    (test := table(1, 40, is_numeric)).to_csv("test.csv", index=False)
    options = "--target y --methods extra-trees --set extra-trees.n_estimators=5 --reps 3 --permutations 19 --jobs 1"
    # Without the bootstrap, the trees fit their training rows exactly, which shows what they were fitted on.
    support.hetbench(f"run --data train.csv --test test.csv {options} --set extra-trees.bootstrap=false --out run")
    result = hetbench.load_run("run")

    def score(predicted):
        if is_numeric:
            return r2_score(test["y"], predicted["predicted"])
        return roc_auc_score(test["y"] == "yes", predicted["probability:yes"])

    verdict = result.verdict().iloc[0]
    assert verdict["beats_chance"] and score(result.predict(test)) == pytest.approx(verdict["estimate"])
    assert result.summary(verdict["metric"])["mean"].tolist() == [pytest.approx(verdict["estimate"])]
    assert result.fit().predict(test).tolist() == result.predict(test)["predicted"].tolist()
    assert sorted(result.trials["rep"]) == [0, 1, 2, 3]
    support.hetbench("predict run test.csv --refit-on-all --out all.csv")
    assert score(pd.read_csv("all.csv")) > max(verdict["estimate"], 0.99)


def test_the_test_rows_have_no_say_in_the_choice_and_alone_decide_on_signal(own_run):
    run = own_run({"a": 3, "b": 0}, [0, 1] * 80, sizes=[100], n_fixed_test=60, reps=3)
    (scenario,), predictions = run.scenarios, held_out(run, run.scenarios[0])
    assert judge(run, scenario, predictions).beats_chance
    by_method, (a, b) = predictions.splits[0].by_method, (row.values for row in run.rows if row.rep == 0)
    by_method["b"], by_method["a"] = by_method["a"], by_method["a"]._replace(scores=np.ones((60, 2)))
    b["auc"], a["auc"] = a["auc"], 0.5
    verdict = judge(run, scenario, predictions)
    assert (verdict.method, verdict.score.value, verdict.beats_chance) == ("a", 0.5, False)


@pytest.mark.parametrize("structure", ["rows", "groups", "batches"])
def test_noise_in_the_test_file_seldom_passes_for_signal(structure, monkeypatch):
    monkeypatch.setattr("hetbench.analysis.verdict.validation.N_SHUFFLES", 39)
    rng, rows, claims = np.random.default_rng(0), np.arange(60), 0
    groups, batches = rows // 5 if structure == "groups" else None, rows // 30 if structure == "batches" else None
    for _ in range(60):
        y, scores = (
            rng.normal(size=(2, 60))[:, rows if groups is None else groups] + (batches is not None) * (rows // 30) * 2
        )
        truth = np.c_[y < np.median(y), y >= np.median(y)]
        predictions = Predictions(truth, np.c_[-scores, scores], truth)
        claims += validation_p(HeldOutSplit(rows, None, groups, {"m": predictions}, batches), "m") <= 0.05
    assert claims <= 8


@pytest.mark.parametrize("is_validation", [True, False], ids=["validation", "earlier release"])
def test_a_stored_run_keeps_its_protocol_and_counts_each_test_row_once(own_run, in_tmp, is_validation):
    run = own_run({"a": 9, "b": 1}, [0, 1] * 50, sizes=[60], n_fixed_test=40, reps=3, is_validation=is_validation)
    write_run(in_tmp / "run", run)
    if not is_validation:
        stored = json.loads((in_tmp / "run/run.json").read_bytes())
        del stored["data"]["cells"]["is_validation"]
        (in_tmp / "run/run.json").write_text(json.dumps(stored))
    run = read_run(in_tmp / "run")
    assert list(run.cell("a", run.scenarios[0], "auc").by_rep) == ([0] if is_validation else [1, 2, 3])
    assert verdicts(run)[0].beats_chance
    sections = {section.title: section for section in chapters([run], None)[0].families[0].sections}
    assert "'a' 20 of 20" in sections["Confusion matrix"].chart.alt


def test_validations_merge_with_each_other_only(own_run):
    first, second, older = (
        hetbench.RunResult(own_run({id: 3}, [0, 1] * 50, sizes=[60], n_fixed_test=40, reps=reps, is_validation=is_new))
        for id, reps, is_new in [("a", 3, True), ("b", 3, True), ("c", 3, False)]
    )
    both = first.merge(second)
    assert sorted(both.trials["rep"]) == [0, 0, 1, 1, 2, 2, 3, 3] and both.verdict()["beats_chance"].all()
    with support.refused("different-splits"):
        first.merge(older)
