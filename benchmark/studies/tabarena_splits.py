"""Checks the rebuilt splits of the tabarena collection, by scoring linear models beside TabArena's published one."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler

import hetbench
from hetbench.baselines import linear
from hetbench.baselines.logistic import StandardisedLogistic
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.data import builtin
from hetbench.data.builtin.declarations import registry
from hetbench.data.dataset import Dataset
from hetbench.data.designs import Design
from hetbench.data.designs.splits import Rows, Split
from hetbench.experiment.model.outputs import scores_of
from hetbench.experiment.store import tabarena
from hetbench.views.formats import Table
from studies import evidence

PUBLISHED = "LR (default)"
_SKEWED = 0.99  # TabArena's linear model makes a column normal if its skewness is larger
_BAG = 8


def _fitted(dataset: Dataset, estimator: Any, rows: Rows) -> Pipeline:
    X, numeric = dataset.X[rows], dataset.measured_columns
    skewed = [at for at in numeric if abs(pd.Series(X[:, at]).skew()) > _SKEWED]
    normal = QuantileTransformer(n_quantiles=min(len(X), 1000), output_distribution="normal", random_state=0)
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(dataset.categorical)),
        (make_pipeline(SimpleImputer(strategy="median"), normal), skewed),
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), sorted({*numeric} - {*skewed})),
    )
    return make_pipeline(columns, estimator).fit(X, dataset.y[rows])


def loss_as_in_tabarena(dataset: Dataset, split: Split, ours: bool = False) -> float:
    """Return the loss of scikit-learn's linear model or ours, prepared and bagged as TabArena's is."""
    task, (train, test, _) = dataset.task, split
    if task.needs_regressor:
        estimator, source = linear.Ridge(alpha=1) if ours else Ridge(), "predict"
    else:
        estimator, source = StandardisedLogistic(C=1) if ours else LogisticRegression(max_iter=1000), "predict_proba"
    models = (_fitted(dataset, estimator, train[part]) for part, _ in KFold(_BAG).split(train))
    means = np.mean([scores_of(model, dataset.X[test], task, source) for model in models], axis=0)
    return task.metric(TABARENA_LOSS).of(task.guessed(dataset.targets[test], means))


def published_losses() -> dict[str, float]:
    """Return the loss of TabArena's linear model, by the name of the data set."""
    table = pd.read_csv(Path(tabarena.__file__).with_name("losses.csv")).set_index(["method", "task"])
    return {name: table.loss[PUBLISHED, entry.tabarena.task] for name, entry in registry().items() if entry.tabarena}


def main() -> None:
    published, rows = published_losses(), []
    tuned = hetbench.run(suite="tabarena", methods="linear", jobs=1).trials.set_index("dataset")[TABARENA_LOSS]
    for name in tuned.index:
        dataset = builtin.load(name)
        split, other = dataset.split(dataset.n_pool, 1), Design().split(dataset, dataset.n_pool, 1)
        losses = [loss_as_in_tabarena(dataset, *case) for case in [(split, False), (other, False), (split, True)]]
        differences = (f"{100 * (loss / published[name] - 1):+z.2f}" for loss in [*losses, tuned[name]])
        rows.append([name.removeprefix("tabarena-"), f"{published[name]:.4g}", *differences])
    header = ["Task", "Published", "scikit-learn, %", "On a random split, %", "Ours, %", "Ours as in the suite, %"]
    evidence.record("tabarena-splits", Table("", header, [rows]))


if __name__ == "__main__":
    main()
