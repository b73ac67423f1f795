"""`make measure-gate`: how often the `make check` slice alarms on a mere change of seed, and on real damage.

It takes most of an hour on two cores. Finished slices are kept under `runs/gate`; remove them after a code change.
"""

from pathlib import Path

from hetbench.experiment import catalogue
from hetbench.experiment.folder import read_run
from hetbench.report import gate
from hetbench.report.formats import Table, render
from studies.check import SLICES, run_slice

FRESH_SEEDS = range(101, 121)  # the gate's constants were settled on seeds 0 to 4
DAMAGE_SEEDS = range(201, 204)
DAMAGED_SUITES = ("table3", "table4")


def _boosters(suite: str) -> list[str]:
    methods = map(catalogue.completed, catalogue.load_suite(suite)[0].methods)
    return [method.id for method in methods if method.estimator == "hetbench.HetBoostClassifierCV"]


def options(case: str, suite: str) -> list[str]:
    if case == "rounds":
        return ["--rounds", "30"]
    return [f"--set={id}.etas=[0.1]" for id in _boosters(suite)] if case == "eta" else []


def slice_folder(case: str, suite: str, seed: int) -> Path:
    folder = Path("runs/gate", f"{case}-{suite}-{seed}")
    if not folder.exists():
        run_slice(suite, folder, "--seed", str(seed), *options(case, suite))
    return folder


def summary(title: str, case: str, suites: tuple[str, ...], seeds: range) -> list[str]:
    reruns = [
        [
            change
            for suite in suites
            for change in gate.changes(read_run(slice_folder(case, suite, seed)), read_run(Path("results", suite)))
        ]
        for seed in seeds
    ]
    alarms = [sum(change.verdict not in ("same", "better") for change in changes) for changes in reruns]
    cells = f"{min(alarms)} to {max(alarms)}" if min(alarms) < max(alarms) else str(alarms[0])
    return [title, ", ".join(suites), f"{sum(map(bool, alarms))} of {len(seeds)}", f"{cells} of {len(reruns[0])}"]


if __name__ == "__main__":
    rows = [summary("Only the seed", "seed", tuple(SLICES), FRESH_SEEDS)]
    for title, case in ("30 rounds in place of 1000", "rounds"), ("η stuck at 0.1", "eta"):
        rows += [summary(title, case, (suite,), DAMAGE_SEEDS) for suite in DAMAGED_SUITES]
    header = ["Change", "Slices", "Reruns with an alarm", "Cells that alarm"]
    print(render("markdown", [Table("", header, [rows], label_columns=2)], []))
