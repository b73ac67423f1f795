"""These tests check the stored runs, and the docs that quote them."""

import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from hetbench.core.findings import LEVEL_OF_CODE
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.data_entries import members_of
from hetbench.experiment.store.folder import read_run, stored_runs
from hetbench.views.formats import Table
from studies import agreement, check, claims, comparisons, conclusions, csv_tables, docs, evidence, findings
from support import hetbench


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", docs.pages(), ids=lambda page: page.relative_to(docs.ROOT).as_posix())
def test_docs_are_in_step_with_the_results_and_their_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert docs.refreshed(text) == text, "run `make docs`"
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", sorted(evidence.FOLDER.glob("*.md")), ids=lambda page: page.name)
def test_every_table_of_evidence_is_written_by_a_script(page):
    text = page.read_text(encoding="utf-8")
    block = re.compile(r"<!-- (results|measured): [^\n]* -->\n(.*?)<!-- end -->", re.DOTALL)
    assert re.findall(r"^ *\|.*|^[ :|-]*\|[ :|-]*$", block.sub("", text), re.MULTILINE) == []
    for kind, contents in block.findall(text):
        assert "\n|" in contents or "\n- Measured on " in contents
        assert kind == "results" or re.search(r"\nCommand: `python -m .+`\. Processor: .+\.\n\n$", contents)


@pytest.mark.parametrize("name", docs.FILES)
def test_a_csv_file_is_in_step_with_the_stored_runs(name):
    assert csv_tables.path(name).read_text(encoding="utf-8") == csv_tables.as_csv(docs.FILES[name]()), "run `make docs`"


def test_every_csv_file_is_linked_from_the_docs():
    text = "".join(page.read_text(encoding="utf-8") for page in docs.pages())
    assert [path.name for path in csv_tables.FOLDER.iterdir() if f"results/evidence/{path.name})" not in text] == []


def test_a_long_measurement_rewrites_its_csv_file_and_the_summary(tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text("<!-- results: intervals -->\nstale\n<!-- end -->\n", encoding="utf-8")
    monkeypatch.setattr(csv_tables, "FOLDER", tmp_path)
    monkeypatch.setattr(docs, "pages", lambda: [page])
    monkeypatch.setattr("sys.orig_argv", ["/bin/python3", "-m", "studies.intervals"])
    datasets, means = [["a, b", "81"], ["c", "95"]], [["Mean", "88.0"], ["Low", "87.0"], ["High", "89.0"]]
    evidence.store("intervals", Table("", ["Data set", "ridge"], [datasets, means]))
    origin = {"Command": "python -m studies.intervals", "Processor": evidence.processor()}
    assert csv_tables.read("intervals")[0] == {"Data set": "a, b", "ridge": "81", **origin}
    assert "|ridge|88.0|87.0|89.0|81|" in page.read_text(encoding="utf-8").replace(" ", "")


def test_the_folder_of_evidence_is_not_a_stored_run():
    assert csv_tables.FOLDER.is_dir() and csv_tables.FOLDER.name not in stored_runs()


def test_a_comparison_shows_a_lead_that_rests_on_one_data_set():
    differences = {"a": 0.5, "b": -0.5, "c": 0.0, "lucky": -12.0}
    found = comparisons.Comparison("ours", "theirs", "error", differences)
    interval = stats.ttest_1samp(list(differences.values()), 0).confidence_interval()
    assert found.estimate == pytest.approx((-3, *interval))
    assert (found.tally, found.without_the_most_influential()) == ((2, 1, 1), ("lucky", 0))
    assert replace(found, metric="auc").tally == (1, 1, 2)
    ratios = comparisons.Comparison("ours", "theirs", "rmse", {"a": np.log(0.25), "b": 0.0})
    assert ratios.estimate[0] == pytest.approx(-50)


@pytest.mark.parametrize(
    ("mean", "spread", "reading"),
    [
        (-3, 1, "better"),
        (3, 1, "worse"),
        (-0.5, 0.1, "slightly better"),
        (0, 0.2, "no difference"),
        (0, 1, "not enough data"),
        (0.7, 0.4, "not enough data"),
    ],
)
def test_a_reading_tells_no_difference_from_too_little_data(mean, spread, reading):
    found = comparisons.Comparison("ours", "theirs", "error", {str(at): mean + at * spread for at in range(-2, 3)})
    assert found.reading == reading
    assert replace(found, by_dataset={"a": mean, "b": mean + 0.001}).reading == "not enough data"


def test_two_training_sizes_are_one_data_set():
    cells = conclusions.advantages("table3", [("log-s", "log-hd")])
    on_mice = [advantage for (*_, scenario), (advantage, _, _) in cells.items() if scenario.dataset == "mice"]
    found = claims.by_dataset("", "table3", cells).by_dataset
    assert (len(cells), len(found), found["mice"]) == (4, 2, pytest.approx(-np.mean(on_mice)))


def test_a_booster_is_more_robust_if_it_loses_less_than_hd_without_shrinkage():
    run = findings.stored("table4")
    for (*_, scenario), (advantage, _, _) in conclusions.robustness("table4", "s").items():
        auc = {method.id: run.cell(method.id, scenario, "auc").mean for method in run.suite.methods}
        own_loss, hd_loss = auc["pal-s-0.1"] - auc["pal-s-1"], auc["pal-hd-0.1"] - auc["pal-hd-1"]
        assert advantage == pytest.approx(hd_loss - own_loss)


def test_every_warning_has_its_entry_in_the_docs():
    text = (docs.ROOT / "docs/reference/data-files.md").read_text(encoding="utf-8")
    assert [code for code, level in LEVEL_OF_CODE.items() if level == "warning" and f"`{code}`" not in text] == []


def test_a_measurement_replaces_its_own_table_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(evidence, "FOLDER", tmp_path)
    monkeypatch.setattr("sys.orig_argv", ["/bin/python3", "-m", "studies.some", "--sets", "2"])
    page, before = tmp_path / "page.md", "<!-- measured: a b -->\n| kept |\n<!-- end -->\n<!-- measured: a -->\n"
    page.write_text(f"{before}| stale |\n<!-- end -->\nAfter.\n", encoding="utf-8")
    evidence.record("a", Table("", ["η"], [[["fresh"]]]))
    text = page.read_text(encoding="utf-8")
    assert text.startswith(before) and "fresh" in text and "stale" not in text
    origin = f"Command: `python -m studies.some --sets 2`. Processor: {evidence.processor()}."
    assert text.endswith(f"{origin}\n\n<!-- end -->\nAfter.\n")

    with pytest.raises(SystemExit, match="measured: nowhere"):
        evidence.record("nowhere", Table("", ["η"], [[["not lost"]]]))
    assert "not lost" in capsys.readouterr().out


def test_ranks_tell_apart_rows_that_the_tolerance_cannot():
    column = sorted(agreement.columns("table3")["Mice n = 200"], key=lambda cell: cell.theirs.mean)

    def with_our_means(step):
        printed = [cell.theirs._replace(mean=5 + rank / 100) for rank, cell in enumerate(column)]
        return [
            replace(cell, ours=SimpleNamespace(mean=5 + step * rank), theirs=printed[rank])
            for rank, cell in enumerate(column)
        ]

    same_order, reversed_order, far_apart = with_our_means(0.01), with_our_means(-0.01), with_our_means(10)
    assert all(agreement.wrong_rows_that_pass(reversed_order))
    assert sum(agreement.wrong_rows_that_pass(far_apart)) == len(column) - 1  # Only the first row is near any.
    assert agreement.rank_agreement(same_order)[0] == pytest.approx(1)
    assert agreement.rank_agreement(reversed_order)[0] == pytest.approx(-1)


@pytest.mark.parametrize("name", sorted(catalogue.suite_files().keys() - {"demo"}))
def test_a_stored_run_is_its_suite_in_full(name):
    run, (suite, _) = read_run(stored_runs()[name]), catalogue.load_suite(name)
    assert (run.suite.seed, run.suite.repetitions) == (0, suite.repetitions)
    tasks = {info.task for info in run.description.data.values()}
    declared = [catalogue.completed(method).for_tasks(tasks) for method in suite.methods]
    assert [method.settings for method in run.suite.methods] == [method.settings for method in declared]
    assert list(run.description.data) == [member for spec in suite.datasets for member in members_of(spec.name)]
    assert {row.status for row in run.rows} == {"ok"}


@pytest.mark.parametrize(("name", "cells"), [("table3", 52), ("table4-published", 45)])
def test_every_published_cell_is_reproduced_or_explained(in_tmp, name, cells):
    assert f" of {cells} reproduced.\n" in hetbench(f"compare {name} --paper").stdout


def test_a_stored_name_points_to_its_namesake(in_tmp):
    Path("runs/table3").mkdir(parents=True)
    Path("runs/table3/run.json").touch()
    assert re.search(r"stored run table3.*give runs.table3", hetbench("show table3").stderr)


def test_the_check_slices_cover_every_method():
    assert {id for part in check.SLICES.values() for id in part.methods.split(",")} == set(catalogue.methods())


def test_the_check_notices_an_eta_that_is_stuck():
    baseline = read_run(stored_runs()["table4"])
    rows = [replace(row, values=row.values | {"eta": 0.1}) if "eta" in row.values else row for row in baseline.rows]
    stuck = replace(baseline, rows=rows)
    assert check.stuck_eta(stuck, baseline) == 0.1
    assert check.stuck_eta(baseline, baseline) is None
    assert check.stuck_eta(stuck, stuck) is None


def test_a_few_trials_may_all_choose_the_baselines_usual_eta():
    baseline = read_run(stored_runs()["table4"])
    rows = [row for row in baseline.rows if "eta" in row.values][:6]

    def choosing(*etas):
        return replace(baseline, rows=[replace(row, values={"eta": eta}) for row, eta in zip(rows, etas, strict=True)])

    assert check.stuck_eta(choosing(*[0.1] * 6), choosing(0.1, 0.1, 0.1, 0.1, 1e-3, 1e-5)) is None
