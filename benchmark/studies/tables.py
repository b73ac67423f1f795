"""`make measure-tables TABLES=…`: `hetboost-auto` against default CatBoost, on a folder's tables of 1,000 rows or more.

CatBoost gets the categories and the gaps as they are. Its scores are kept, as they take most of the time.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from typing import Any

import catboost
import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from hetbench import AutoHetBoostClassifier
from hetbench.core.arrays import Array
from hetbench.core.paths import cached_trials
from hetbench.data.dataset import Dataset
from hetbench.views.formats import Table
from hetbench.views.words import signed
from studies.evidence import record
from studies.new_rows import read_table

LEAST_ROWS = 1000
THIRDS = StratifiedKFold(3, shuffle=True, random_state=0)  # only the first is tested, as CatBoost can take minutes
SET_ASIDE = (  # until the design was fixed
    "abalone-3class",
    "cardiotocography-10class",
    "credit_data",
    "flare",
    "ringnorm",
    "steel-plates-faults",
    "taxi",
    "turkiye-student",
    "wine-quality-white-5class",
)

Fitted = tuple[Array, float]  # the test rows' probabilities, and the fit's seconds of processor time


def as_frame(dataset: Dataset) -> pd.DataFrame:
    frame = pd.DataFrame(dataset.X).rename(columns=str)
    for at in dataset.categorical:
        frame.isetitem(at, [f"level {code:g}" for code in dataset.X[:, at].tolist()])  # a gap is a level too
    return frame


def fitted(model: Any, X: pd.DataFrame, y: Array, new: pd.DataFrame) -> Fitted:
    started = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - started
    return model.predict_proba(new), seconds


def by_catboost(X: pd.DataFrame, y: Array, new: pd.DataFrame, version: str) -> Fitted:
    categories = [name for name in X if X[name].dtype != float]
    model = catboost.CatBoostClassifier(cat_features=categories, thread_count=1, silent=True, allow_writing_files=False)
    return fitted(model, X, y, new)


def loss(y: Array, probabilities: Array) -> float:
    if probabilities.shape[1] == 2:
        return 1 - roc_auc_score(y, probabilities[:, 1])
    return log_loss(y, probabilities, labels=range(probabilities.shape[1]))


def change(y: Array, ours: Array, theirs: Array) -> float:
    """In percent of CatBoost's loss."""
    return 100 * ((loss(y, ours) + 1e-9) / (loss(y, theirs) + 1e-9) - 1)


def measured(dataset: Dataset) -> tuple[list[str], float]:
    """A row's figures, and its change."""
    X, y = as_frame(dataset), dataset.y
    kept = Memory(cached_trials() / "catboost", verbose=0).cache(by_catboost)
    train, test = next(THIRDS.split(X, y))
    data, truth = (X.iloc[train], y[train], X.iloc[test]), y[test]
    (ours, our_time), (theirs, their_time) = fitted(AutoHetBoostClassifier(0), *data), kept(*data, catboost.__version__)

    contents = pd.util.hash_pandas_object(X, index=False).to_numpy()
    is_new = ~np.isin(contents[test], contents[train])
    overall, on_new_rows = change(truth, ours, theirs), "n/a"
    if len(np.unique(truth[is_new])) > 1:  # in a table of a few categories, every row may be a copy
        on_new_rows = signed(change(truth[is_new], ours[is_new], theirs[is_new]), 1)
    losses = f"{loss(truth, ours):.4f}", f"{loss(truth, theirs):.4f}", signed(overall, 1)
    copies = f"{100 * np.mean(~is_new):.0f}", on_new_rows
    return [*losses, *copies, f"{our_time:.1f}", f"{their_time:.1f}"], overall


def read_tables(folder: Path) -> dict[str, Dataset]:
    return {path.name.split(".")[0]: read_table(path) for path in sorted(folder.iterdir())}


def table(datasets: dict[str, Dataset]) -> Table:
    AutoHetBoostClassifier(0).fit(np.eye(20), np.arange(20) % 2)  # compiles
    groups = []
    for title, is_set_aside in ("developed on", False), ("set aside", True):
        rows, changes = [], []
        for name, dataset in datasets.items():
            if len(dataset.y) >= LEAST_ROWS and (name in SET_ASIDE) == is_set_aside:
                figures, overall = measured(dataset)
                changes.append(overall)
                rows.append([name, str(len(dataset.y)), str(len(dataset.task.names)), *figures])
        if rows:
            groups.append([*rows, [f"Median, {title}", "", "", "", "", signed(median(changes), 1), "", "", "", ""]])
    header = ["Table", "Rows", "Classes", "Loss", "CatBoost's", "Change, %"]
    header += ["Copies, %", "Change without them", "Fit, s", "CatBoost's"]
    return Table(
        "1 − AUC for two classes, log loss for more (one split, a third tested; lower is better)", header, groups
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of tables; a CSV file's target is `target`")
    with threadpool_limits(1):
        record("tables", table(read_tables(parser.parse_args().folder)), f"CatBoost {catboost.__version__}")
