"""The option `panel`, and the panel that the verdict recommends."""

import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hetbench.analysis.verdict import verdicts
from hetbench.core.specs import validated_options
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.planning import make_plan
from hetbench.experiment.plan.request import Request
from hetbench.views.page.chapters import chapters
from hetbench.views.verdict import records, render_verdicts
from support import ROOT, hetbench, patients, refused

pytestmark = pytest.mark.usefixtures("in_tmp")


def planned(**options):
    return make_plan(validated_options(Request, options), lambda _: None)


def test_panels_join_the_default_the_chosen_and_a_suites_methods():
    patients().to_csv("d.csv", index=False)
    data = {"data": "d.csv", "target": "status"}
    *defaults, dummy = planned(**data).methods
    assert list(planned(**data, panel="5, 3,5").methods) == [*defaults, "panel-3", "panel-5", dummy]
    plan = planned(**data, methods="panel-2,pls", panel=np.array([1, 2]), set={"panel-1.alpha": 9})
    assert list(plan.methods) == ["panel-2", "pls", "panel-1"] and plan.methods["panel-1"].spec.params["alpha"] == 9
    Path("s.yaml").write_text("datasets: [{file: d.csv, target: status}]\nmethods: [pls]\npanel: [3, 5]")
    assert list(planned(suite="s.yaml").methods) == ["pls", "panel-3", "panel-5"]
    assert list(planned(suite="s.yaml", panel=7).methods) == ["pls", "panel-7"]


def test_a_panel_that_cannot_be_fitted_is_refused():
    X, labels = np.random.default_rng(0).normal(size=(60, 4)), np.random.default_rng(1).integers(2, size=(60, 3))
    with refused("too-large", "1 to 100"):
        planned(data=(X, labels[:, 0]), panel=[3, 101])
    with refused("unsuitable-option", "multi-label"):
        planned(data=(X, labels), panel=3)
    assert "--panel" in hetbench("run --suite demo --panel 0", code=2).stderr


@pytest.fixture
def panel_run(own_run):
    def make(skills, **options):
        run = own_run(skills, [0, 1] * 100, sizes=[160], reps=4, **options)
        methods = tuple(catalogue.built_in(spec.id) or spec for spec in run.suite.methods)
        suite = run.suite.model_copy(update={"methods": methods})
        return replace(run, description=run.description.model_copy(update={"suite": suite}))

    return make


@pytest.mark.parametrize("metric", ["auc", "error"])
def test_the_smallest_panel_that_is_not_significantly_worse_is_named_in_every_format(panel_run, metric):
    run = panel_run({"mine": 9, "panel-20": 9, "panel-3": 9, "panel-1": 0.5}, optimise=metric)
    (record,) = records(run, found := verdicts(run))
    assert record["panel"] == "panel-3" and record["panel_loss"] == 0 < record["panel_loss_high"]
    assert [panel.size for panel in found[0].panels.by_size] == [1, 3, 20]
    for format in "text", "markdown", "latex":
        text = " ".join(render_verdicts(run, found, format).split())
        assert "is panel-3" in text and "worse by as much as" in text and "--method panel-3" in text


@pytest.mark.parametrize(
    ("skills", "words"),
    [
        ({"mine": 9, "panel-1": 0, "panel-3": 1}, "Every panel is significantly worse than mine"),
        ({"mine": -0.5, "panel-1": -0.5}, "No panel is recommended, because no signal"),
    ],
)
def test_no_panel_is_named_if_all_are_worse_or_there_is_no_signal(panel_run, skills, words):
    run = panel_run(skills, signal_p=0.5)
    text = " ".join(render_verdicts(run, found := verdicts(run), "text").split())
    assert records(run, found)[0]["panel"] is None and words in text and "hetbench features" not in text


def test_the_report_plots_the_score_against_the_size(panel_run):
    run = panel_run({"mine": 3, "panel-10": 2, "panel-2": 1})
    sections = {section.title: section for section in chapters([run], None)[0].families[0].sections}
    best, _, panels, *_ = sections["Size of the panel"].chart.draw(True).axes[0].lines
    means = {spec.id: run.cell(spec.id, run.scenarios[0], "auc").mean for spec in run.suite.methods}
    np.testing.assert_allclose(panels.get_xydata(), [[2, means["panel-2"]], [10, means["panel-10"]]])
    assert best.get_ydata()[0] == pytest.approx(means["mine"])
    assert "PPV" in sections["Verdict"].tables[1].header


def test_the_worked_example_goes_from_counts_to_a_validated_panel():
    page = (ROOT / "docs/panel-example.md").read_text(encoding="utf-8")
    runpy.run_path(str(ROOT / "docs/example/simulate_counts.py"))
    run, features, predict = re.findall(r"^\$ hetbench (.*)", page, re.MULTILINE)
    assert "sequencing counts" in hetbench(f"{run} --reps 2").stdout
    (verdict,) = json.loads(hetbench("verdict study --format json").stdout)
    assert verdict["panel"] and verdict["panel_estimate_low"] > 0.5

    terms = json.loads(hetbench(f"{features} --format json").stdout)
    shown = dict(re.findall(r"^(taxon\d+) +(-?\d+\.\d+) +\d+\.\d+$", page, re.MULTILINE))
    members = {term["feature"]: term["coefficient"] for term in terms if term["role"] == "member"}
    assert members == pytest.approx({name: float(value) for name, value in shown.items()}, abs=0.1)
    hetbench(f"{predict} --out new.csv")
    for sample, predicted in pd.read_csv("new.csv")[["sample", "predicted"]].to_numpy():
        assert f"\n{sample},{predicted}," in page
