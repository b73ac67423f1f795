import json
import shutil
from pathlib import Path

import pytest
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB

from hetbench.core.specs import parse_yaml
from hetbench.experiment.plan.catalogue import completed
from hetbench.experiment.plan.lineup import asked_for, lineup
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.request import Request
from hetbench.experiment.plan.suite import MethodSpec
from support import ROOT, hetbench, patients, trials

pytestmark = pytest.mark.usefixtures("in_tmp")


def test_the_worked_example_runs_and_an_edit_reruns_only_its_method():
    shutil.copytree(ROOT / "docs/example", "example")
    command = "run --suite example/suite.yaml --reps 1 --rounds 9"
    assert "n/a for this kind of data: shrunken-centroids" in hetbench(command).stdout
    own = [row for row in trials("runs/example") if row["method"] == "shrunken-centroids"]
    assert [row["status"] for row in own] == ["ok", "ok", "n/a"]
    assert all(float(row["error"]) < 15 and "threshold" in json.loads(row["chosen"]) for row in own[:2])

    assert "0 trials to run" in hetbench(f"{command} --reuse --dry-run").stderr
    with Path("example/centroids.py").open("a") as file:
        file.write("# edited\n")
    assert "2 trials to run" in hetbench(f"{command} --reuse --dry-run").stderr


@pytest.mark.workers
@pytest.mark.slow
def test_an_edit_to_a_module_that_the_method_imports_is_used():
    Path("answer.py").write_text("CLASS = 0")
    Path("constant_method.py").write_text(
        "import answer\n"
        "class Constant:\n"
        "    def fit(self, X, y): print('chatter')\n"
        "    def predict(self, X): return [answer.CLASS] * len(X)\n"
    )
    Path("s.yaml").write_text("reps: 1\ndatasets: breast-cancer\nmethods: {id: c, estimator: constant_method.Constant}")
    before = json.loads(hetbench("run --suite s.yaml --format json").stdout)[0]["mean"]
    Path("answer.py").write_text("CLASS = 1")
    assert json.loads(hetbench("run --suite s.yaml --format json").stdout)[0]["mean"] == pytest.approx(100 - before)
    assert trials("runs/s") != trials("runs/s-2")  # the earlier run is kept


def test_class_weights_keep_their_integer_keys():
    method = MethodSpec(id="m", estimator="sklearn.svm.SVC", params=parse_yaml("class_weight: {0: 1, 1: 5}", ""))
    assert Method(method).build(0).class_weight == {0: 1, 1: 5}


def test_a_variant_keeps_what_it_does_not_change():
    variant = completed(MethodSpec(id="fixed", base="svm", params={"C": 3}))
    assert (variant.label, variant.params, list(variant.grid)) == ("fixed", {"C": 3}, ["gamma"])


def resolved(*specs, **options):
    request = Request(suite="demo", **options)
    return [method.spec for method in lineup(asked_for(specs, request, Path()), {}, request, ["binary"])]


def test_rounds_and_set_reach_the_right_methods():
    booster, forest = resolved(methods="pal-s-0.1,random-forest", rounds=30, set=["pal-s-0.1.etas=[1e-3, 0]"])
    assert (booster.params["n_estimators"], booster.params["etas"]) == (30, [0.001, 0])
    assert forest.params == {"n_estimators": 500}
    assert parse_yaml("[1e3, 1e, e3]", "") == [1000.0, "1e", "e3"]


@pytest.mark.parametrize(
    "path",
    [
        "hetbench:HetBoostClassifier",
        "hetbench.boosting.classifier.HetBoostClassifier",
        "sklearn.ensemble:AdaBoostClassifier",
    ],
)
def test_rounds_reach_a_booster_however_it_is_named(path):
    assert resolved(MethodSpec(id="m", estimator=path), rounds=7)[0].params == {"n_estimators": 7}


def test_an_estimator_for_several_outputs_does_not_apply_to_one():
    (spec,) = resolved(methods=[MultiOutputClassifier(GaussianNB())])
    assert spec.tasks == ("multi-label",)


def test_a_run_that_comes_back_edited_does_not_import_the_edited_estimator(in_tmp):
    patients().to_csv("p.csv", index=False)
    Path("sent.py").write_text("from sklearn.naive_bayes import GaussianNB as Mine", encoding="utf-8")
    Path("edited.py").write_text("open('imported', 'w').close()\nfrom sent import Mine", encoding="utf-8")
    suite = "datasets: [{file: p.csv, target: status, id: name}]\nmethods: [{id: own, estimator: sent.Mine}]"
    Path("s.yaml").write_text(suite, encoding="utf-8")
    hetbench("run --suite s.yaml --reps 2 --out mine")
    before, file = hetbench("predict mine p.csv").stdout, Path("mine/run.json")
    file.write_text(file.read_text(encoding="utf-8").replace('"sent.Mine"', '"edited.Mine"'), encoding="utf-8")
    hetbench("merge mine mine --out merged")
    assert hetbench("predict mine p.csv").stdout == hetbench("predict merged p.csv --method own").stdout == before
    assert "marker" in hetbench("features mine").stdout
    assert not Path("imported").exists()
