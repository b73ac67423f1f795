import json
from dataclasses import replace

import pytest

from hetbench.analysis.verdict import verdicts, winner
from hetbench.analysis.verdict.preference import RANKS_FILE
from hetbench.views.page.chapters import chapters
from hetbench.views.verdict import render_verdicts
from studies import ranks

BALANCED = [0, 1] * 58
AUTO = "hetboost-auto"


def with_lead(run, leader, lead):
    """Give the leader, on every split, the AUC of the best other method plus `lead`."""
    for row in run.rows:
        if row.method == leader:
            others = (other for other in run.rows if other.rep == row.rep and other.method != leader)
            row.values["auc"] = max(other.values["auc"] for other in others) + lead
    return run


def test_the_shipped_ranks_are_those_of_the_stored_runs():
    assert json.loads(RANKS_FILE.read_bytes()) == ranks.mean_ranks(), "run `make docs`"


@pytest.mark.parametrize("leader", ["svm", "mine"])
def test_a_small_lead_does_not_outweigh_the_stored_ranks(own_run, leader):
    run = with_lead(own_run({leader: 1.5, AUTO: 1.5}, BALANCED, reps=4), leader, 0.01)
    (verdict,) = verdicts(run)
    assert (verdict.method, verdict.best, verdict.as_good) == (AUTO, leader, [leader])
    assert winner(run, verdict.scenario) == AUTO
    assert verdict.score.value == pytest.approx(verdict.observed[AUTO], abs=0.005)
    assert verdict.behind[leader].value == pytest.approx(-0.01)
    assert "ranks best on hetbench's stored collections" in " ".join(render_verdicts(run, [verdict], "text").split())
    sections = {section.title: section for section in chapters([run], None)[0].families[0].sections}
    assert sections["Against the recommended method"].tables[0].title.endswith(f"against {AUTO}")
    assert "we chose" in sections["Methods, for a paper"].paragraphs[0]


def test_a_much_better_method_of_the_users_is_recommended(own_run):
    (verdict,) = verdicts(own_run({"mine": 3, AUTO: 0.7, "svm": 0.7}, BALANCED, reps=4))
    assert verdict.method == verdict.best == "mine"


def test_a_method_with_changed_settings_has_no_stored_rank(own_run):
    run = with_lead(own_run({"mine": 1.5, "svm": 1.5}, BALANCED, reps=4), "mine", 0.01)
    assert winner(run, run.scenarios[0]) == "svm"
    mine, svm = run.suite.methods
    suite = run.suite.model_copy(update={"methods": (mine, svm.with_settings({"C": 3}, {}))})
    changed = replace(run, description=run.description.model_copy(update={"suite": suite}))
    assert winner(changed, run.scenarios[0]) == "mine"
