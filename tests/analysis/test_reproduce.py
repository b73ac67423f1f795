"""The rule of `make reproduce`, with scores that are made up."""

from dataclasses import replace

import numpy as np
import pytest

from hetbench.experiment.store.run import Scenario
from studies import reproduce
from studies.findings import stored

MICE = Scenario("mice", 200)


def judged(method, shift, shift_of_other_seeds, sd=0.3, **changes):
    """Table 3 with one cell moved. Returns the exit code, and how many fits the second look took."""
    run, seeds = stored("table3"), []

    def moved(row):
        is_moved = (row.method, row.scenario) == (method, MICE)
        return replace(row, values=row.values | {"error": row.values["error"] + shift}, **changes) if is_moved else row

    def refit(doubt, seed):
        seeds.append(seed)
        scores = np.array(list(run.cell(doubt.method, doubt.scenario, "error").by_rep.values()))
        return list(scores + shift_of_other_seeds + sd * (-1) ** seed)

    return reproduce.judge({"table3": replace(run, rows=list(map(moved, run.rows)))}, refit), len(seeds)


def test_a_run_with_no_doubt_passes_with_no_more_fits():
    assert judged("log-s", 0.2, 0) == (0, 0)


@pytest.mark.parametrize(("shift_of_other_seeds", "code"), [(0, 0), (0.7, 0), (1, 1), (np.nan, 1)])
def test_a_worse_cell_fails_only_if_other_seeds_are_off_by_more_than_luck(shift_of_other_seeds, code):
    assert judged("log-s", 0.9, shift_of_other_seeds) == (code, 4)


@pytest.mark.parametrize(("shift_of_other_seeds", "code"), [(0, 0), (-2, 1)])
def test_a_score_too_good_for_the_paper_gets_a_second_look(shift_of_other_seeds, code):
    assert judged("log-s", -2, shift_of_other_seeds) == (code, 4)


def test_erratic_damage_does_not_excuse_itself():
    assert judged("log-s", 8, 8, sd=20)[0] == 1


def test_other_splits_fail_at_once(capsys):
    assert judged("log-s", 0, 0, split="other") == (1, 0)
    assert "Failed: table3 has cells that are not comparable" in capsys.readouterr().out
