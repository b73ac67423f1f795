"""Which trials come from the cache, and what a run finds out about its methods."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from hetbench import api
from hetbench.experiment.store.folder import read_run
from support import hetbench, patients, trials

pytestmark = pytest.mark.usefixtures("in_tmp")

ESTIMATOR = """
import json, pathlib
from sklearn.naive_bayes import GaussianNB

class Mine(GaussianNB):
    def fit(self, X, y):
        self.columns_ = json.loads(pathlib.Path("settings.json").read_text())
        return super().fit(X[:, : self.columns_], y)
    def predict(self, X):
        return super().predict(X[:, : self.columns_])
    def predict_proba(self, X):
        return super().predict_proba(X[:, : self.columns_])
"""
RUN = "run --suite gate.yaml"


@pytest.fixture
def set_columns():
    """Writes a suite whose estimator reads a file that hetbench cannot know of."""
    Path("reads_settings.py").write_text(ESTIMATOR)
    Path("gate.yaml").write_text(
        "{datasets: wine, reps: 4, methods: [dummy, {id: mine, estimator: reads_settings.Mine}]}"
    )
    Path("settings.json").write_text("13")
    return lambda columns: Path("settings.json").write_text(str(columns))


def test_a_users_estimator_is_fitted_again_unless_its_trials_are_reused(set_columns):
    hetbench(RUN)
    assert "0 trials to run, 8 cached" in hetbench(f"{RUN} --reuse --dry-run").stderr
    assert "Saved, in place of an earlier run" in hetbench(RUN).stderr
    set_columns(1)
    assert "4 trials to run, 4 cached" in hetbench(RUN).stderr
    hetbench("compare runs/gate-2 runs/gate", code=1)
    hetbench("compare runs/gate runs/gate-2", code=0)


def test_a_resumed_run_takes_only_what_the_interrupted_one_computed(set_columns):
    def interrupt(progress):
        if progress.kind == "trials" and progress.done == 1:
            raise KeyboardInterrupt

    hetbench(RUN)
    set_columns(1)
    with pytest.raises(KeyboardInterrupt):
        api.run(suite="gate.yaml", progress=interrupt)
    assert "3 trials to run, 5 cached" in hetbench(f"{RUN} --out resumed").stderr
    assert "4 trials to run" in hetbench(f"{RUN} --out whole").stderr
    assert trials("resumed") == trials("whole")


def test_a_run_records_which_methods_are_deterministic():
    methods = [
        ("bayes", GaussianNB()),
        ("tree", ExtraTreeClassifier()),
        ("seeded", ExtraTreeClassifier(random_state=1)),
    ]
    result = api.run(suite="demo", datasets="wine", methods=[*methods, "dummy", "pls"], reps=3)
    found = json.loads((result.save("run") / "run.json").read_bytes())["deterministic"]
    assert found == {"bayes": True, "tree": False, "seeded": True, "dummy": True, "pls": False}
    assert len(result.trials) == 15


@pytest.mark.filterwarnings("ignore:.*failed")
def test_the_scores_recorded_for_a_failed_split_are_the_dummys():
    broken = ("broken", DummyClassifier(strategy="constant"))
    run = read_run(api.run(suite="demo", datasets="wine", methods=["dummy", broken], reps=2).save("run"))
    (scenario,) = run.scenarios
    for row in (row for row in run.rows if row.method == "dummy"):
        recorded = run.info(scenario).dummy_scores[scenario.n_train][row.rep]
        assert recorded == pytest.approx({name: row.values[name] for name in recorded})
        assert {"error", "auc", "log-loss"} <= recorded.keys()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_leaves_out_the_predictions():
    api.run(patients(), target="status", id="name", methods="dummy", reps=1).save("baseline")
    subprocess.run(["git", "init", "--quiet"], check=True)
    listed = subprocess.run(["git", "ls-files", "--others", "--exclude-standard"], capture_output=True, text=True)
    assert listed.stdout.split() == ["baseline/run.json", "baseline/trials.csv"]
    assert Path("baseline/predictions/data.csv").exists()


def test_predictions_of_a_number_replace_earlier_ones():
    patients().drop(columns="name").to_csv("table.csv", index=False)
    hetbench("run --data table.csv --target marker --methods ridge --reps 2")
    for _ in range(2):
        hetbench("predict runs/table table.csv --out p.csv")
