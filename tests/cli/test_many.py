"""Several files, collections and sweeps in one run."""

from dataclasses import replace
from pathlib import Path

import pytest

from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.experiment.plan.data_entries import expanded
from hetbench.experiment.plan.suite import DataSpec
from hetbench.experiment.store.folder import read_run
from hetbench.views.page.curves import learning_curve_sections, sweep_sections
from support import ROOT, hetbench, patients, trials

QUICK = "--target status --drop name --methods dummy --reps 1 --out out"
WINE = "run --suite held-out --datasets wine --reps 2"
THIRTY = ",".join(map(str, range(1, 31)))


@pytest.fixture
def files(in_tmp):
    for seed, name in enumerate(["a/one.csv", "a/two.csv", "b/one.csv", "b/x[1].csv"]):
        Path(name).parent.mkdir(exist_ok=True)
        patients(seed=seed).to_csv(name, index=False)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("--data a/one.csv --data a/two.csv", ["one", "two"]),
        ("--data a/*.csv", ["one", "two"]),
        ("--data a/one.csv a/two.csv", ["one", "two"]),  # as a shell expands a pattern
        ("--data a/*.csv --data a/one.csv", ["one", "two"]),
        ("--data */one.csv", ["a/one.csv", "b/one.csv"]),
        ("--data b/x[1].csv", ["x[1]"]),
    ],
)
def test_every_file_that_is_given_is_run(files, given, names):
    hetbench(f"run {given} {QUICK}")
    run = read_run(Path("out"))
    assert [row.dataset for row in run.rows] == names
    assert sorted(run.predictions) == names


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("--data a/*.tsv", "No file matches a/*.tsv"),
        ("--data a/*.csv --test b/one.csv", "cannot share one test file"),
        ("--data a/one.csv stray", "extra argument (stray)"),
    ],
)
def test_files_that_make_no_sense_are_refused(files, given, said):
    assert said in hetbench(f"run {given} {QUICK}", code=2).stderr


def test_a_collection_stands_for_its_sets():
    specs = expanded([DataSpec(name="wide", train_fraction=0.5), DataSpec(name="wine")], Path())
    assert [spec.train_fraction for spec in specs] == [0.5] * 14 + [None]


def test_a_row_of_a_sweep_is_the_run_with_that_setting(in_tmp):
    hetbench(f"{WINE} --methods extra-trees --sweep extra-trees.n_estimators=1,3,3 --out swept")
    hetbench(f"{WINE} --methods extra-trees --set extra-trees.n_estimators=3 --out set")
    swept = trials("swept")
    assert [row["method"] for row in swept[::2]] == ["extra-trees:n_estimators=1", "extra-trees:n_estimators=3"]
    assert [row | {"method": "extra-trees"} for row in swept[2:]] == trials("set")


def test_two_parameters_are_swept_together(in_tmp):
    trees = f"{WINE} --methods extra-trees"
    hetbench(f"{trees} --sweep extra-trees.n_estimators=1,3 --sweep extra-trees.max_depth=1,2,None --out swept")
    hetbench(f"{trees} --set extra-trees.n_estimators=3 --set extra-trees.max_depth=2 --out set")
    row = [row for row in trials("swept") if row["method"] == "extra-trees:n_estimators=3:max_depth=2"]
    assert [trial | {"method": "extra-trees"} for trial in row] == trials("set")
    assert "Extra Trees, n\\_estimators = 3, max\\_depth = 2 &" in hetbench("show swept --format latex").stdout

    (board,) = scoreboards(read_run(Path("swept")))
    (section,) = sweep_sections(board)
    (axes,) = section.chart.draw(False).axes
    means = [board.mean(method, board.scenarios) for method in board.methods]
    assert [list(line.get_ydata()) for line in axes.lines] == [means[0::3], means[1::3], means[2::3]]


def test_a_sweep_and_several_sizes_are_drawn(in_tmp):
    said = hetbench(f"{WINE} --methods extra-trees --sweep extra-trees.n_estimators=1,3 --train-sizes 30,60 --out out")
    assert "To draw the sweep and the learning curve: hetbench report out" in said.stderr
    hetbench("report out")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "Sweep of" in page
    assert "Learning curve" in page


@pytest.mark.parametrize(("sizes", "is_drawn"), [((200, 800), False), ((100, 200), True)])
def test_a_table_of_the_paper_gets_a_learning_curve_at_other_sizes(sizes, is_drawn):
    run = read_run(ROOT / "results/table3")
    renamed = dict(zip((200, 800), sizes, strict=True))
    rows = [replace(row, n_train=renamed[row.n_train]) for row in run.rows if row.dataset == "mice"]
    suite = run.suite.model_copy(update={"datasets": [DataSpec(name="mice", train_sizes=list(sizes))]})
    (view,) = scoreboards(replace(run, description=run.description.model_copy(update={"suite": suite}), rows=rows))
    assert bool(learning_curve_sections(view)) == is_drawn


@pytest.mark.parametrize(
    ("sweeps", "said"),
    [
        ("--sweep svm.C", "such as svm.C=1,10,100"),
        ("--sweep svm.c=1,2", "'c'"),
        ("--sweep log-s.eta=1,2", "log-s is not in this run"),
        (f"--sweep svm.C={THIRTY} --sweep svm.gamma={THIRTY}", "900 combinations"),
        ("--sweep svm.C=1,2 --sweep svm.C=3", "given twice"),
        ("--sweep svm.C=1,2 --set svm.C=3", "both --set and --sweep"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_fit(in_tmp, sweeps, said):
    assert said in hetbench(f"{WINE} --methods svm {sweeps}", code=2).stderr


def test_a_suites_sweep_takes_none_and_gives_way_to_set(in_tmp):
    suite = "datasets: [wine]\nmethods: [{id: t, estimator: sklearn.tree.DecisionTreeClassifier}]\nreps: 1\n"
    Path("s.yaml").write_text(suite + "sweep: {t.max_depth: [1, 2]}", encoding="utf-8")
    for out, (options, depths) in enumerate(
        {"": [1, 2], "--set t.max_depth=3": [3], "--sweep t.max_depth=1,None": [1, None]}.items()
    ):
        hetbench(f"run --suite s.yaml {options} --out {out}")
        assert [method.params["max_depth"] for method in read_run(Path(str(out))).suite.methods] == depths
