"""`make measure-gate` measures how often `make check` fails after only a change of seed, and after real damage.

Each new seed costs one `make check`. Finished slices are kept under `runs/gate`, so remove them after a code change.
"""

from pathlib import Path

import click

from hetbench.analysis.gating import gate
from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.folder import read_run
from hetbench.views.formats import Table
from studies.check import SLICES, Slice, run_slice, stuck_eta
from studies.evidence import record

FIRST_FRESH_SEED = 321  # The gate's constants and slices were chosen with lower seeds.
DAMAGE_SEEDS = range(401, 404)
DAMAGED_SLICES = ("binary-boosters", "multi-label")
DAMAGE = {"rounds": "30 rounds in place of 1000", "eta": "η stuck at 0.1"}


def damage_options(case: str, part: Slice) -> list[str]:
    """Return the options of `hetbench run` that cause this kind of damage, or none for a change of seed."""
    if case == "rounds":
        return ["--rounds", "30"]
    methods = [catalogue.methods()[id] for id in part.methods.split(",")]
    tuned = [method.id for method in methods if method.estimator == "hetbench.HetBoostClassifierCV"]
    return [f"--set={id}.etas=[0.1]" for id in tuned] if case == "eta" else []


def _rerun(case: str, names: tuple[str, ...], seed: int) -> tuple[list[gate.Change], bool]:
    """Rerun the slices with this seed, and return the gate's result for each cell, and whether η is stuck."""
    changes, is_stuck = [], False
    for name in names:
        part, folder = SLICES[name], Path("runs/gate", f"{case}-{name}-{seed}")
        if not folder.exists():
            run_slice(part, folder, "--seed", str(seed), *damage_options(case, part))
        run, baseline = read_run(folder), read_run(Path("results", part.suite))
        changes += gate.changes(run, baseline, partial=True)
        is_stuck |= stuck_eta(run, baseline) is not None
    return changes, is_stuck


def _summary(case: str, names: tuple[str, ...], seeds: range) -> list[str]:
    reruns, stuck = zip(*(_rerun(case, names, seed) for seed in seeds), strict=True)
    alarms = [sum(change.verdict not in ("same", "better") for change in changes) for changes in reruns]
    n_failing = sum(n_alarms > 0 or is_stuck for n_alarms, is_stuck in zip(alarms, stuck, strict=True))
    cells = f"{min(alarms)} to {max(alarms)}" if min(alarms) < max(alarms) else str(alarms[0])
    widest = max(c.threshold / c.tolerance for changes in reruns for c in changes if c.can_be_judged)
    return [
        DAMAGE.get(case, "Only the seed"),
        "all" if len(names) == len(SLICES) else ", ".join(names),
        f"{n_failing} of {len(seeds)}",
        f"{cells} of {len(reruns[0])}",
        f"{sum(stuck)} of {len(seeds)}",
        f"{widest:.1f}",
    ]


@click.command()
@click.option("--seeds", type=click.IntRange(1, 100), default=6, show_default=True, help="How many fresh seeds.")
def main(seeds: int) -> None:
    damaged = [_summary(case, (name,), DAMAGE_SEEDS) for case in DAMAGE for name in DAMAGED_SLICES]
    undamaged = _summary("seed", tuple(SLICES), range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + seeds))
    header = ["Change", "Slices", "Reruns that fail", "Cells that alarm", "η found stuck", "Widest threshold"]
    record("gate", Table("", header, [[undamaged, *damaged]], label_columns=2))


if __name__ == "__main__":
    main()
