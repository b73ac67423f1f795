import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import numpy as np
import pytest

from hetbench import __version__
from hetbench.cli.main import main
from hetbench.core.paths import cached_trials
from hetbench.core.tasks import Binary
from hetbench.data import builtin
from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.folder import read_run, write_run
from support import ROOT, hetbench, trials

pytestmark = pytest.mark.usefixtures("in_tmp")

SMALL = "run --suite demo --rounds 15 --reps 2"
TINY = "run --suite demo --datasets wine --methods dummy --jobs 1"


def test_help_loads_no_numeric_library():
    script = (
        "import sys, hetbench.cli.main; print(*{'numpy', 'numba', 'pandas', 'pydantic', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
    assert hetbench("--version").stdout == f"hetbench {__version__}\n"


@pytest.mark.parametrize("group", [main, main.commands["theory"], main.commands["cache"]], ids=lambda group: group.name)
def test_every_summary_fits_its_line_of_the_help(group):
    lines = group.get_help(click.Context(group, terminal_width=78)).partition("Commands:\n")[2].splitlines()
    assert len(lines) == len(group.commands)
    assert [line for line in lines if line.endswith("...")] == []


@pytest.mark.parametrize(
    ("kind", "names"),
    [("methods", catalogue.methods()), ("suites", catalogue.suite_files()), ("datasets", builtin.names())],
)
def test_list_has_a_line_for_each(kind, names):
    assert [line.split()[0] for line in hetbench(f"list {kind}").stdout.splitlines()[2:]] == list(names)


@pytest.mark.parametrize("where", ["here", pytest.param("on workers", marks=[pytest.mark.workers, pytest.mark.slow])])
def test_a_run_is_printed_stored_cached_and_the_same_in_any_company(in_tmp, where):
    first = hetbench(f"{SMALL} --jobs 2")
    assert first.stdout.count("Demo, not the paper's data") == 2
    next_step = "To draw the learning curve: hetbench report runs/demo"
    assert first.stderr.endswith(f"Saved: {Path('runs/demo')}\n{next_step}\n")
    assert "\x1b" not in first.output
    assert hetbench("show runs/demo").stdout == first.stdout
    assert "nDCG@3" in hetbench("show runs/demo --metric ndcg@3").stdout
    stored = Path("runs/demo/run.json").read_text(encoding="utf-8")
    assert str(in_tmp) not in stored
    assert str(ROOT) not in stored
    assert "0 trials to run, 24 cached" in hetbench(*shlex.split(json.loads(stored)["command"])[1:]).stderr

    hetbench(f"{SMALL} --methods ecc,log-g,pal-hd-0.1 --first-rep 2 --reps 1 --jobs 1 --no-cache --out part")
    whole = trials("runs/demo")
    assert trials("part") == [r for r in whole if r["method"] in ("log-g", "pal-hd-0.1", "ecc") and r["rep"] == "2"]
    assert all(row["eta"] for row in whole if row["method"] == "log-s" and row["status"] == "ok")


def test_a_changed_trial_is_not_taken_from_the_cache():
    hetbench(f"{TINY} --reps 1")
    for change in "--seed 1", "--set dummy.strategy=uniform", "--train-sizes 50", "--first-rep 2":
        assert "1 trial to run" in hetbench(f"{TINY} --reps 1 --dry-run {change}").stderr


def test_a_different_run_is_never_replaced():
    hetbench(TINY)
    full = trials("runs/demo")
    assert hetbench(f"{TINY} --reps 1").stderr.endswith("demo-2\n")
    assert "holds a different run" in hetbench(f"{TINY} --reps 1 --out runs/demo", code=2).stderr
    assert "in place of an earlier run" in hetbench(TINY).stderr
    assert "is not a run" in hetbench(f"{TINY} --out runs", code=2).stderr
    assert trials("runs/demo") == full


def test_a_dry_run_writes_nothing(in_tmp):
    rows = json.loads(hetbench(f"{SMALL} --dry-run --format json").stdout)
    assert sum(row["to_run"] for row in rows) == 24
    assert not list(in_tmp.iterdir())
    assert not cached_trials().exists()


def test_every_built_in_classifier_runs_on_every_task_that_it_claims():
    methods = [id for id in catalogue.methods() if id != "catboost" or sys.version_info < (3, 15)]  # as the extra does
    methods = [id for id in methods if catalogue.methods()[id].tasks != ("regression",)]
    shrink = [f"--set={id}.n_blocks=3" for id in ("rase-lda", "rase-knn", "rp-lda", "rp-knn")]
    shrink += [f"--set={id}.n_estimators=9" for id in ("random-forest", "extra-trees", "stack")]
    shrink += [f"--set={id}.n_estimators=20" for id in ("lightgbm", "xgboost", "catboost") if id in methods]
    data = "--datasets breast-cancer,wine,digit-traits --train-sizes 90"
    hetbench(f"run --suite demo {data} --reps 1 --rounds 30 --methods", ",".join(methods), *shrink)
    aucs = [(row["method"], float(row["auc"])) for row in trials("runs/demo") if row["status"] == "ok"]
    assert {method for method, _ in aucs} == set(methods)
    assert all(auc == 0.5 if method == "dummy" else auc > 0.7 for method, auc in aucs)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run", "one of --table, --suite and --data"),
        ("run --suite tabel3", "Did you mean 'table3'?"),
        ("run --table 3 --methods logs", "Did you mean 'log-s'?"),
        ("run --table 3 --datasets mouse", "Did you mean 'm"),
        ("fetch yest", "Did you mean 'yeast'?"),
        ("run --suite demo --set log-s.learning_rat=1", "Did you mean 'learning_rate'?"),
        ("run --suite demo --set log-s.learning_rate=-1", "log-s: learning_rate must be"),
        ("run --suite demo --methods extra-trees --set extra-trees.max_depth=deep", "'max_depth' parameter"),
        ("run --suite demo --set log-s", "METHOD.PARAMETER=VALUE"),
        ("run --suite demo --set svm.C=1", "not in this run"),
        ("run --suite demo --metric eror", "Did you mean 'error'?"),
        ("run --suite demo --train-sizes 9999", "breast-cancer: a training size of 9999"),
        ("run --suite demo --datasets wine --methods ecc", "None of these methods applies"),
        ("run --suite demo --reps 99999", "reps"),
        ("run --suite demo --target x", "go with --data"),
        ("run --suite absent.yaml", "no suite file absent.yaml"),
        ("show tabel3", "Unknown run 'tabel3'"),
        ("show .", "not a run folder"),
    ],
)
def test_bad_usage_gets_one_message(command, message):
    result = hetbench(command, code=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: [wine]\nmethod: [svm]", "s.yaml: Unknown key 'method'. Did you mean 'methods'?"),
        ("datasets: [{name: wine, train_size: 9}]", "datasets entry 1: Unknown key 'train_size'"),
        ("datasets: [wine\nreps: 2", "s.yaml, line 2: not valid YAML"),
        ("datasets: [wine]\nreps: 2\nreps: 3", "line 3: not valid YAML: the key 'reps' is given twice"),
        ("datasets: [wine]\nmethods: [svm, svm]", "'svm' twice"),
        ("datasets: [wine]\nmethods: [{id: a, estimator: absent.Thing}]", "cannot import absent.Thing"),
        ("datasets: [wine]\nmethods: [{id: a, estimator: sklearn.svm.SVR}]", "not a classifier"),
        ("", "key: value"),
    ],
)
def test_a_bad_suite_file_is_named(text, message):
    Path("s.yaml").write_text(text)
    assert message in hetbench("run --suite s.yaml", code=2).stderr


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("run.json", lambda text: text[:50], "damaged"),
        ("run.json", lambda text: text.replace('"format_version": 1', '"format_version": 9'), "Upgrade"),
        ("trials.csv", lambda text: text.replace(",ok,", ",ok,x"), "line 4"),
        ("trials.csv", lambda text: "".join(text.splitlines(True)[:-1]), "does not hold the"),
    ],
)
def test_a_damaged_run_is_refused(file, damage, message):
    Path("copy").mkdir()
    for name in "run.json", "trials.csv":
        text = (ROOT / "tests/format-1" / name).read_text(encoding="utf-8")
        Path("copy", name).write_text(damage(text) if name == file else text, encoding="utf-8")
    assert message in hetbench("show copy", code=2).stderr


def test_a_run_and_a_suite_of_format_1_still_open():
    folder = ROOT / "tests/format-1"
    assert hetbench("show --format csv", folder).stdout == (folder / "table.csv").read_text(encoding="utf-8")
    assert "12 trials to run" in hetbench("run --dry-run --suite", folder / "suite.yaml").stderr


def write_table(name, X, y, subjects=None):
    with Path(name).open("w", newline="") as file:
        rows = zip(*X.T, y, np.zeros(len(y), int) if subjects is None else subjects, strict=True)
        csv.writer(file).writerows([[*(f"x{j}" for j in range(X.shape[1])), "kind", "subject"], *rows])


def test_own_data_runs_the_default_methods_and_saves_predictions():
    X = np.random.default_rng(0).normal(size=(80, 3))
    kinds = np.where(X[:, 0] > 0, "=high", "low")
    write_table("my data.csv", np.where(X > 2, "NA", X.astype(str)), kinds)
    result = hetbench("run --target kind --drop subject --reps 1 --rounds 9 --save-predictions --data", "my data.csv")
    rows = trials("runs/my-data")
    assert [row["method"] for row in rows] == list(Binary.default_methods)
    assert "80 rows" in result.stderr
    with Path("runs/my-data/predictions/my-data.csv").open() as file:
        saved = [row for row in csv.DictReader(file) if row["method"] == "svm"]
    assert [row["true"].lstrip("'") for row in saved] == [kinds[int(row["row"]) - 1] for row in saved]
    assert {row["true"] for row in saved} == {"'=high", "low"}
    error = 100 * np.mean([row["true"] != row["predicted"] for row in saved])
    assert error == pytest.approx(float(rows[2]["error"]))
    assert {row["score_kind"] for row in saved} == {"decision value"}


def test_test_rows_have_no_influence_on_a_fit():
    X = np.random.default_rng(0).normal(size=(70, 3))
    X[::7, 1] = np.nan
    write_table("train.csv", X[:60], X[:60, 0] > 0)
    saved = []
    for name, scale in ("plain", 1), ("wild", 1000):
        write_table("test.csv", np.r_[X[60:65], scale * X[65:]], X[60:, 0] > 0)
        options = "--target kind --drop subject --reps 1 --rounds 9 --methods log-s,svm --save-predictions --jobs 1"
        hetbench(f"run --data train.csv --test test.csv {options} --out {name}")
        saved.append(Path(name, "predictions/train.csv").read_text().splitlines())
    assert saved[0][:6] == saved[1][:6]
    assert saved[0][11:16] == saved[1][11:16]
    assert saved[0][6:11] != saved[1][6:11]


def test_grouping_takes_away_the_credit_for_recognising_subjects():
    subjects = np.repeat(np.arange(80), 5)
    write_table("d.csv", np.random.default_rng(0).normal(size=(80, 6))[subjects], subjects % 2, subjects)
    command = "run --data d.csv --target kind --methods extra-trees --set extra-trees.n_estimators=9 --format json"
    ways = "--drop subject --no-safeguards", "--drop subject", "--group subject"
    leaky, guarded, grouped = (json.loads(hetbench(f"{command} {how}").stdout)[0]["mean"] for how in ways)
    assert leaky < 5 < 25 < min(guarded, grouped)


def test_a_pattern_of_columns_is_not_matched_against_file_names_on_windows(monkeypatch):
    Path("wine_notes").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["hetbench", "list", "wine_*"])
    with pytest.raises(click.BadParameter, match=r"wine_\*"):
        main(standalone_mode=False)


def test_a_run_and_a_suite_of_format_2_still_open():
    folder = ROOT / "tests/format-2"
    assert hetbench("show --format csv --metric mcc", folder).stdout == (folder / "table.csv").read_text("utf-8")
    assert json.loads(hetbench("verdict --format json", folder).stdout)[0]["method"] == "bayes"
    assert "6 trials to run" in hetbench("run --dry-run --suite", folder / "suite.yaml").stderr


def test_a_run_and_a_suite_of_format_3_still_open():
    folder = ROOT / "tests/format-3"
    assert hetbench("show --format csv --metric auc", folder).stdout == (folder / "table.csv").read_text("utf-8")
    sites, *others = json.loads(hetbench("verdict --format json", folder).stdout)
    assert sites["gain_low"] < sites["gain"] < sites["gain_high"]
    assert [verdict["signal_p"] for verdict in (sites, *others)] == [0.001] * 3
    assert "to run" in hetbench("run --dry-run --suite", folder / "suite.yaml").stderr


def test_a_run_and_a_suite_of_format_4_still_open():
    folder = ROOT / "tests/format-4"
    assert hetbench("show --format csv --metric auc", folder).stdout == (folder / "table.csv").read_text("utf-8")
    verdicts = json.loads(hetbench("verdict --format json", folder).stdout)
    assert [verdict["safeguards"] for verdict in verdicts] == [["subjects"], ["subjects"], ["off"]]
    assert verdicts[1]["estimate"] == 0.96875
    assert "to run" in hetbench("run --dry-run --suite", folder / "suite.yaml").stderr


def test_the_gate_pairs_every_trial_of_a_validation_and_of_pooled_folds():
    folder = ROOT / "tests/format-4"
    changes = json.loads(hetbench("compare --metric error --format json", folder, folder).stdout)
    assert {change["dataset"]: change["pairs"] for change in changes} == {"guarded": 6, "validated": 3, "pooled": 16}


def test_an_old_run_is_saved_in_todays_format_and_still_says_what_it_lacks(in_tmp):
    stamped = shutil.copytree(ROOT / "tests/format-1", "stamped")  # as formats 2 and 3 saved such a run
    described = Path(stamped, "run.json")
    described.write_text(described.read_text("utf-8").replace('"format_version": 1', '"format_version": 3'), "utf-8")
    for number, folder in enumerate([stamped, *(ROOT / f"tests/format-{n}" for n in (1, 2, 3, 4))]):
        old = read_run(Path(folder))
        write_run(Path(f"saved-{number}"), old)
        assert read_run(Path(f"saved-{number}")) == old
        assert all(info.supports_verdict == (number > 1) for info in old.description.data.values())
