"""Measures how often the intervals for sensitivity, specificity and the predictive values cover the truth."""

import json
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import hetbench
from hetbench.analysis.verdict import judge
from hetbench.analysis.verdict.diagnostic import MEASURES
from hetbench.analysis.verdict.predictions import by_split
from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.views.formats import Table
from studies.evidence import record
from studies.simulated import WIDE, Setting
from studies.verdict import FIRST_FRESH_SEED

_SEEDS = range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + 40)
_RATES = MEASURES[:2]
_RARE = Setting("weak", "1 to 8")
_SETTINGS = [
    replace(_RARE, n_features=WIDE),
    Setting("weak", groups="groups"),
    *(Setting("weak", layout=layout) for layout in ("5 folds", "sites held out", "steps in time")),
]


class Case(NamedTuple):
    """What one verdict stated, with the true sensitivity and specificity."""

    ends: Array  # measures × (low, high)
    prevalence: float
    truth: Array

    @property
    def is_covered(self) -> Array:
        (sensitivity, specificity), share = self.truth, self.prevalence
        right = np.array([sensitivity * share, specificity * (1 - share)])
        wrong = np.array([(1 - specificity) * (1 - share), (1 - sensitivity) * share])
        truths = np.concatenate([self.truth, right / (right + wrong).clip(1e-12)])
        return (self.ends[:, 0] <= truths) & (truths <= self.ends[:, 1])


def among_learners(setting: Setting) -> Iterator[Case]:
    """Yield a case for each data set. The truth is the chosen learner's mean on the other data sets."""
    verdicts, rates = [], []
    for seed in _SEEDS:
        run, held_out = setting.run(seed)
        (scenario,) = run.scenarios
        metrics = list(map(run.task(scenario).metric, _RATES))
        verdicts.append(judge(run, scenario, held_out))
        rates.append([[[m.of(p) for m in metrics] for p in by_split(held_out, id)] for id in setting.learners])
    for at, verdict in enumerate(verdicts):
        others = np.delete(rates, at, axis=0)[:, setting.learners.index(verdict.method)]
        for own in verdict.accuracies:
            yield Case(np.array(list(own.measures.values()))[:, 1:], own.prevalence, np.nanmean(others, axis=(0, 1)))


def _saved(data: Dataset, path: Path) -> str:
    pd.DataFrame(data.X).add_prefix("x").assign(y=data.y).to_csv(path, index=False)
    return path.name


def against_predict(has_test_file: bool) -> Iterator[Case]:
    """Yield a case for each data set of a real run. The truth is what its final model achieves on many new rows."""
    rng, entries = np.random.default_rng(FIRST_FRESH_SEED), []
    new = replace(_RARE, n_rows=9000).draw(rng)
    with TemporaryDirectory() as folder:
        for seed in _SEEDS:
            train, test = (replace(_RARE, n_rows=n_rows).draw(rng) for n_rows in (216, 108))
            entries.append({"file": _saved(train, Path(folder, f"{seed}.csv")), "target": "y", "no_safeguards": True})
            if has_test_file:
                entries[-1]["test"] = _saved(test, Path(folder, f"test-{seed}.csv"))
        suite = Path(folder, "suite.yaml")
        suite.write_text(json.dumps({"datasets": entries, "methods": "panel-5", "reps": 1 if has_test_file else 10}))
        result = hetbench.run(suite=suite, jobs=1, no_cache=True)
    for stated in result.verdict().to_dict("records"):
        model = result.fit("panel-5", dataset=stated["dataset"])
        is_right = model.predict(pd.DataFrame(new.X).add_prefix("x")).astype(int) == new.y
        ends = np.array([[stated[f"{name}_low"], stated[f"{name}_high"]] for name in MEASURES])
        yield Case(ends, stated["prevalence"], np.array([is_right[new.y == code].mean() for code in (1, 0)]))


def main() -> None:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        cases = {str(setting): list(among_learners(setting)) for setting in _SETTINGS}
        cases[f"{_RARE}, panel-5"] = list(against_predict(has_test_file=False))
        cases[f"{_RARE}, panel-5, test file"] = list(against_predict(has_test_file=True))
    rows = [
        [name, str(len(own)), *(f"{100 * share:.0f}" for share in np.mean([case.is_covered for case in own], axis=0))]
        for name, own in cases.items()
    ]
    header = ["Setting", "Data sets", "Sensitivity, %", "Specificity, %", "PPV, %", "NPV, %"]
    record("accuracy", Table("Coverage of the 95% intervals", header, [rows]))


if __name__ == "__main__":
    main()
