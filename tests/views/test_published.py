"""TabArena's published rows, beside a run's own."""

import csv
import io

import pytest

from hetbench import RunResult, load_run
from hetbench.analysis.scores.coverage import AUTO_DEVELOPMENT_DATA, AUTO_DEVELOPMENT_TASKS
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.data import builtin
from hetbench.data.builtin.declarations import registry
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, Suite
from hetbench.experiment.store.run import DataInfo, Description, Row, Run
from hetbench.experiment.store.tabarena import published_methods
from support import hetbench, refused

FEW = ["tabarena-diabetes", "tabarena-churn", "tabarena-concrete"]
CATBOOST = "CAT (default)"


def run_on(names, first_rep=1, fewer_rows=0, tasks=("binary", "multi-class", "regression"), file=None, id="mine"):
    """A run of one method, whose loss is 0.2 on each of these tasks."""
    specs, data, rows = [], {}, []
    for name in names:
        declared, (n_train,) = registry()[name], builtin.usual_train_sizes(name)
        specs.append(DataSpec(name=name, file=file, train_sizes=n_train - fewer_rows))
        facts = {"rows": declared.rows, "features": 9, "outputs": 2, "fixed_test_rows": declared.rows - n_train}
        data[name] = DataInfo(checksum=name, task=declared.task, **facts)
        result = ("ok", {TABARENA_LOSS: 0.2, "auc": 0.8, "seconds": 1}) if declared.task in tasks else ("n/a", {})
        rows.append(Row(id, name, n_train - fewer_rows, first_rep, 0, *result, "split"))
    methods = [MethodSpec(id=id, label="My method", tasks=tasks)]
    suite = Suite(name="mine", reps=1, first_rep=first_rep, datasets=specs, methods=methods)
    return Run(Description(command="hetbench run", suite=suite, data=data, versions={}, processor="any"), rows)


def test_every_task_has_all_72_published_losses():
    run = run_on([name for name, declared in registry().items() if declared.tabarena])
    methods = {method.id: method for method in published_methods(run, run.scenarios)}
    assert [len(method.losses) for method in methods.values()] == [len(run.scenarios)] * 72
    imputed = [(method, name) for method in methods.values() for name in method.imputed]
    assert imputed and all(m.losses[name] == methods["RF (default)"].losses[name] for m, name in imputed)
    assert registry().keys() >= AUTO_DEVELOPMENT_DATA | AUTO_DEVELOPMENT_TASKS


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_a_table_marks_them_and_gives_their_source(format):
    text = RunResult(run_on(FEW)).table(format, focus="mine")
    rows = [line for line in text.splitlines() if CATBOOST in line]
    assert len(rows) == 2 and all("published" in row for row in rows)
    assert "3 of its 51 tasks" in " ".join(text.split()) and "autogluon/tabarena" in text
    assert "Mean ratio" not in text


def test_csv_has_them_all_after_the_columns_that_it_had(in_tmp):
    RunResult(run_on(FEW)).save("run")
    rows = list(csv.DictReader(io.StringIO(hetbench("show run --format csv").stdout)))
    assert list(rows[0])[:9] == ["method", "dataset", "n_train", "metric", "mean", "std", "reps", "status", "mean_rank"]
    assert sum(row["source"].startswith("published by TabArena") for row in rows) == 72 * 3
    assert {float(row["elo"]) for row in rows if row["method"] == "RF (default)"} == {1000}
    assert {row["dataset"] for row in rows if row["method"] == "TABICL_GPU (default)" and row["imputed"] == "1"} == {
        "tabarena-concrete"
    }
    assert set(load_run("run").trials["method"]) == {"mine"}


def test_the_figure_has_the_focus_its_neighbours_and_the_labels_of_latex():
    run = RunResult(run_on(FEW))
    order = run.ranking()["method"].tolist()
    axes = run.figures(focus="mine")["leaderboard"].axes[0]
    labels = axes.get_yticklabels()
    texts = [label.get_text() for label in labels]
    at = texts.index("My method")
    assert len(texts) < 20 and [label.get_fontweight() == "bold" for label in labels].index(True) == at
    assert texts[at + 1].startswith(f"{order[order.index('mine') + 1]} [published")
    assert axes.child_axes[0].get_yticklabels()[at].get_text().endswith(f"(no. {order.index('mine') + 1})")


def test_the_page_and_a_notebook_mark_them(tmp_path):
    run = RunResult(run_on(FEW[:1]))
    for html in run.report(tmp_path / "r.html", focus="mine").read_text(encoding="utf-8"), run._repr_html_():
        assert f"{CATBOOST} [published]" in html and "1 of its 51 tasks" in html


@pytest.mark.parametrize("changes", [{"first_rep": 2}, {"fewer_rows": 50}, {"file": "own.csv"}])
def test_they_are_absent_from_other_splits_and_data(changes):
    assert set(RunResult(run_on(FEW, **changes)).summary(TABARENA_LOSS)["method"]) == {"mine"}


def test_they_are_absent_from_other_metrics_and_from_what_the_gate_sees():
    run = run_on(FEW[:2])
    for metric in "auc", "seconds":
        assert set(RunResult(run).summary(metric)["method"]) == {"mine"}
    assert [method.id for method in scoreboards(run)[0].methods] == ["mine"]
    with refused("unknown-name"):
        RunResult(run).fit(CATBOOST, dataset=FEW[0])


def test_they_can_be_selected_and_be_the_focus():
    run, names = RunResult(run_on(FEW)), ["AutoGluon 1.4 (best, 4h)", "mine", CATBOOST]
    part = run.select(",".join(names)).select(datasets=FEW[:2])
    assert set(part.ranking()["method"]) == set(names)
    assert set(part.focus(CATBOOST)["against"]) == set(names[:2])
    assert len(run.select(["mine", "published"]).ranking()) == 73
    assert set(run.select("mine").summary()["method"]) == {"mine"}
    with refused("empty-selection"):
        run.select(CATBOOST)


def test_a_classifier_is_ranked_on_the_tasks_that_it_applies_to():
    ranked = RunResult(run_on(FEW, tasks=("binary",))).ranking().set_index("method")
    assert ranked.loc["mine", "datasets"] == 2
    assert ranked["imputed"].sum() == 0


def test_a_method_that_takes_a_published_name_stays_apart():
    sources = RunResult(run_on(FEW, id=CATBOOST)).ranking().set_index("method")["source"]
    assert len(sources) == 73 and sources[CATBOOST] == "this run"


def test_a_merge_with_another_collection_keeps_its_splits_and_its_own_ranking():
    wide = load_run("wide").select(["svm", "pls"], ["colon", "lung"])
    merged = RunResult(run_on(FEW)).merge(wide)
    assert len(merged.trials) == 3 + len(wide.trials)
    assert merged.ranking().groupby("metric").size().to_dict() == {TABARENA_LOSS: 73, "error": 2}
    with refused("different-splits"):
        RunResult(run_on(FEW[:1])).merge(RunResult(run_on(FEW[1:], first_rep=2)))


def test_the_notes_say_how_hetboost_auto_was_developed_on_the_tasks():
    text = " ".join(load_run("tabarena").select(["hetboost-auto", "linear"], FEW).table().split())
    assert "resplits of the training rows of 3 of 3 data sets" in text and "copies of 2 of 3 data sets" in text
