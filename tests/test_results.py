"""The stored runs, and the docs that quote them."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.folder import read_run, stored_runs
from studies import check, docs
from support import hetbench


@pytest.mark.parametrize("page", docs.pages(), ids=lambda page: page.name)
def test_docs_are_in_step_with_the_results_and_their_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert docs.refreshed(text) == text, "run `make docs`"
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", sorted(catalogue.suite_files().keys() - {"demo"}))
def test_a_stored_run_is_its_suite_in_full(name):
    run, (suite, _) = read_run(stored_runs()[name]), catalogue.load_suite(name)
    assert (run.suite.seed, run.suite.repetitions) == (0, range(1, 11))
    assert [m.settings for m in run.suite.methods] == [catalogue.completed(m).settings for m in suite.methods]
    assert list(run.description.data) == [spec.name for spec in suite.datasets]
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
