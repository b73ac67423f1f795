"""`make measure-safeguards` measures how often a run with no options claims signal in a study that has a leak."""

import time
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import median

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from hetbench.analysis.verdict import Verdict, verdict_on
from hetbench.core.errors import InputError
from hetbench.core.specs import validated_options
from hetbench.data.loading import Reading, read_dataset
from hetbench.data.options import DataOptions
from hetbench.data.safeguards import guarded
from hetbench.experiment.execute.expansion import datasets_of, trials_of
from hetbench.experiment.execute.record import describe, finished_run
from hetbench.experiment.model.trial import run_trial
from hetbench.experiment.plan.planning import make_plan
from hetbench.experiment.plan.request import Request
from hetbench.views.formats import Table
from studies.evidence import record
from studies.leaky_studies import KINDS, Draw, Kind

FIRST_FRESH_SEED = 50_000  # The safeguards were designed on lower seeds.
SHAPES = (150, 20_000), (5000, 50), (20_000, 50), (80_000, 50)


def answer(kind: Kind, seed: int, has_signal: bool, **options: bool) -> str:
    """Run one study in this process, and return "signal", "no signal" or "refused"."""
    study = kind(Draw(np.random.default_rng([seed, KINDS.index(kind)]), has_signal))
    # A linear method finds a real signal, and nearest neighbours are the best at finding a leak.
    if study["samples" if "samples" in study else "data"]["y"].dtype.kind == "f":
        methods = [Ridge(10), KNeighborsRegressor(3)]
    else:
        methods = [RidgeClassifier(10), KNeighborsClassifier(3)]
    request = validated_options(Request, study | options | {"target": "y", "methods": methods})
    with warnings.catch_warnings(action="ignore"):
        try:
            plan = make_plan(request, lambda _: None)
            datasets = datasets_of(plan)
            trials = list(trials_of(plan, datasets))
        except InputError:
            return "refused"
        outcomes = {trial: run_trial(trial, datasets[trial.data_key]) for trial in trials}
        run = finished_run(describe(request, plan, trials), plan, outcomes, {})
        verdict, _ = verdict_on(run, run.scenarios[0])
    return "signal" if isinstance(verdict, Verdict) and verdict.beats_chance else "no signal"


def _answers(parallel: Parallel, kind: Kind, first_seed: int, n_studies: int, **options: bool) -> Counter[str]:
    seeds = range(first_seed, first_seed + n_studies)
    return Counter(parallel(delayed(answer)(kind, seed, **options) for seed in seeds))


def claims_table(first_seed: int, n_null: int, n_other: int, only: str) -> Table:
    rows = []
    with Parallel(n_jobs=-1) as parallel:
        for kind in (kind for kind in KINDS if only in kind.__name__):
            answers = partial(_answers, parallel, kind, first_seed)
            unguarded = answers(n_other // 2, has_signal=False, no_safeguards=True)
            null, real = answers(n_null, has_signal=False), answers(n_other, has_signal=True)
            p = binomtest(null["signal"], n_null, 0.05, alternative="greater").pvalue
            claims = [f"{found['signal']} of {found.total()}" for found in (unguarded, null, real)]
            refused = f"{null['refused'] + real['refused']} of {n_null + n_other}"
            rows.append([kind.__name__.replace("_", " ").capitalize(), *claims[:2], f"{p:.2f}", claims[2], refused])
            print(*rows[-1], sep=" | ", flush=True)
    header = ["Kind of study", "False claims without safeguards", "False claims", "p", "Real signal found", "Refused"]
    return Table("Claims of signal", header, [rows])


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return median(times)


def _inspect(reading: Reading, options: DataOptions) -> None:
    guarded(lambda _: reading, options)


def time_table() -> Table:
    rows, rng, options = [], np.random.default_rng(0), DataOptions(target=("y",))
    for n_rows, n_features in SHAPES:
        table = pd.DataFrame(rng.normal(size=(n_rows, n_features))).assign(y=np.arange(n_rows) % 2)
        read = partial(read_dataset, table, options)
        inspect = partial(_inspect, read(), options)
        rows.append([f"{n_rows:,} × {n_features:,}", f"{_seconds(read):.2f}", f"{_seconds(inspect):.2f}"])
    return Table("Processor time", ["Rows × features", "Reading a DataFrame, s", "All safeguards, s"], [rows])


@click.command()
@click.option("--first-seed", default=FIRST_FRESH_SEED, help="Only results of the default seeds are recorded.")
@click.option("--null", default=60, help="The number of studies of each kind that have nothing to find.")
@click.option("--real", default=20, help="The number that have a real signal.")
@click.option("--only", default="", help="Only the kinds with this in their name.")
@click.option("--time", "only_time", is_flag=True, help="Measure the time that the safeguards take, and nothing else.")
def main(first_seed: int, null: int, real: int, only: str, only_time: bool) -> None:
    if only_time:
        record("safeguard-time", time_table())
        return
    table = claims_table(first_seed, null, real, only)
    if first_seed == FIRST_FRESH_SEED and not only:
        record("safeguard-claims", table)


if __name__ == "__main__":
    main()
