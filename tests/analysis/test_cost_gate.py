"""Time and memory are gated only when they are named, and by a rule that suits their noise."""

from dataclasses import replace

import pytest

from hetbench.analysis.gating import gate
from hetbench.views.compare import against_baseline
from support import made_up_run, refused


def costing(values, cost="seconds", processor="any"):
    run = made_up_run({"svm": values}, metric=cost)
    rows = [replace(row, values=row.values | {"error": 10.0}) for row in run.rows]
    return replace(run, rows=rows, description=run.description.model_copy(update={"processor": processor}))


def verdicts(run, baseline, *metrics, **options):
    return [change.verdict for change in gate.changes(run, baseline, metrics, **options)]


@pytest.mark.parametrize(
    ("cost", "now", "before", "verdict"),
    [
        ("seconds", [2, 2, 2], [1, 1, 1], "worse"),
        ("seconds", [2], [1], "worse"),
        ("seconds", [1.3, 1.3, 1.3], [1, 1, 1], "same"),  # a busy machine
        ("seconds", [1, 9, 1], [1, 1, 1], "same"),  # one stall
        ("seconds", [0.05], [0], "same"),
        ("seconds", [0.3], [1], "better"),
        ("predict_seconds", [0.05], [0.01], "worse"),
        ("peak_mb", [130], [100], "worse"),
        ("peak_mb", [9], [1], "same"),
    ],
)
def test_a_cost_must_move_by_a_share_and_by_an_amount(cost, now, before, verdict):
    assert verdicts(costing(now, cost), costing(before, cost), cost) == [verdict]


def test_a_tolerance_is_in_the_unit_of_the_cost():
    assert verdicts(costing([1.3]), costing([1]), "seconds", tolerance=0.2) == ["worse"]


def test_only_memory_is_compared_across_processors():
    judgement = against_baseline(costing([9], processor="other"), costing([1]), ["seconds"], None, False)
    assert (judgement.outcome, judgement.records[0]["verdict"]) == ("Cannot judge", "other processor")
    assert verdicts(costing([90], "peak_mb", "other"), costing([10], "peak_mb"), "peak_mb") == ["worse"]


def test_a_baseline_without_the_cost_cannot_be_judged():
    assert verdicts(costing([90], "peak_mb"), costing([1]), "peak_mb") == ["not recorded"]


def test_a_cost_is_not_judged_unless_it_is_named_even_if_the_suite_shows_it():
    slow, quick = costing([9, 9, 9]), costing([1, 1, 1])
    assert verdicts(slow, quick) == ["same"]
    assert gate.outcome(gate.exact_changes(slow, quick)) == "Passed"
    with refused("unsuitable-metric"):
        gate.exact_changes(slow, quick, ["seconds"])
