"""`make measure-features` counts how often `hetbench features` finds real features, and how often it trusts noise."""

from statistics import fmean

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hetbench.analysis.features import feature_table
from hetbench.core.tasks import Binary
from hetbench.data.dataset import Dataset
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from hetbench.views.formats import Table
from studies.evidence import record

N_ROWS, N_REAL, TOP = 130, 10, 15
BLOCK = 20  # Features have a correlation of 0.5 within blocks of this size.

# A case gives the number of features, the shift of the real ones in standard deviations, the share of the rarer class,
# the size of a group, and the number of data sets.
CASES = (
    (2000, 1.0, 0.5, 1, 20),
    (2000, 0.7, 0.5, 1, 20),
    (2000, 0, 0.5, 1, 30),
    (20, 0, 0.5, 1, 100),
    (20, 0, 1 / 9, 1, 100),
    (20, 0, 0.5, 5, 100),
)


def ranking(n_features: int, shift: float, share: float, group_size: int, seed: int) -> pd.DataFrame:
    rng, groups = np.random.default_rng(seed), np.arange(N_ROWS) // group_size
    y = (groups < share * (groups.max() + 1)).astype(np.int64)
    X = rng.normal(size=(N_ROWS, n_features // BLOCK)).repeat(BLOCK, axis=1) + rng.normal(size=(N_ROWS, n_features))
    X = X / 2**0.5 if group_size == 1 else X[groups] / 2 + rng.normal(size=X.shape) / 2**0.5
    is_real = rng.permutation(n_features) < (N_REAL if shift else 0)
    X[:, is_real] += shift * y[:, None]
    names = tuple("real" if real else "noise" for real in is_real)
    dataset = Dataset(X, y, Binary(("a", "b"), 1), groups=groups if group_size > 1 else None, feature_names=names)
    method = Method(catalogue.methods()["logistic-regression"].model_copy(update={"grid": {}}))
    return feature_table(dataset, int(0.8 * N_ROWS), method, None, seed, lambda _: None)


def summary(n_features: int, shift: float, share: float, group_size: int, n_sets: int) -> list[str]:
    tables = [ranking(n_features, shift, share, group_size, seed) for seed in range(1, n_sets + 1)]
    in_top = [(table["feature"][:TOP] == "real").sum() for table in tables]
    real, noise = ([t["reliable"][t["feature"] == kind].sum() for t in tables] for kind in ("real", "noise"))
    what = [f"{n_features:,} features", f"{N_REAL} shifted by {shift:g} sd" if shift else "noise"]
    what += ["classes 1 to 8"] * (share < 0.5) + [f"groups of {group_size}"] * (group_size > 1)
    found = [f"{fmean(in_top):.1f} (least {min(in_top)})", f"{fmean(real):.1f}"] if shift else ["", ""]
    return [", ".join(what), *found, f"{np.count_nonzero(noise)} of {n_sets}"]


if __name__ == "__main__":
    header = ["Data", f"Real features in the top {TOP}", "Called reliable", "Data sets with a false discovery"]
    with threadpool_limits(1):
        record("features", Table("", header, [[summary(*case) for case in CASES]]))
