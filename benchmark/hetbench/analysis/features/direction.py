"""Whether each feature goes up or down with the target, beyond the batch and the covariates."""

import numpy as np

from hetbench.analysis.features.association import Background
from hetbench.analysis.features.names import category_name
from hetbench.analysis.statistics import centred_ranks
from hetbench.data.dataset import Dataset
from hetbench.data.schema import Schema

_NO_CORRELATION = 1e-6


def directions(dataset: Dataset, schema: Schema | None) -> list[str]:
    """Return "up" or "down" for each feature by the sign of its rank correlation, or nothing if there is none.

    With several classes or labels, the one with the strongest correlation is named, as in "down in B". A categorical
    feature has no order, so its category with the strongest positive correlation is named, as in "up with north".
    """
    task, rows = dataset.task, np.arange(len(dataset.y))
    background = Background.of(dataset, rows)
    targets = background.residuals(dataset.design.innovations(dataset, task.ranked(dataset.y).astype(float), rows))
    endings = [f" in {name}" for name in task.names]
    if task.n_scores == 1:
        targets, endings = targets[:, [task.positive or 0]], [""]
    targets = targets / np.maximum(np.linalg.norm(targets, axis=0), _NO_CORRELATION)

    is_ticked = np.fmin.reduce(dataset.X) == np.fmax.reduce(dataset.X)  # such a column has one value, or else none
    values = np.where(is_ticked, ~np.isnan(dataset.X), dataset.X)
    ranks = dataset.design.innovations(dataset, centred_ranks(values), rows)
    correlations = ranks.T @ targets / np.maximum(np.linalg.norm(ranks, axis=0), _NO_CORRELATION)[:, None]
    found = [
        ("up" if own[output] > 0 else "down") + endings[output] if abs(own[output]) > _NO_CORRELATION else ""
        for own, output in zip(correlations, np.abs(correlations).argmax(axis=1), strict=True)
    ]
    for column in dataset.categorical:
        codes, level, sizes = np.unique(dataset.X[:, column], return_inverse=True, return_counts=True)
        excess = np.array([np.bincount(level, target) for target in targets.T]) / np.sqrt(sizes) * ~np.isnan(codes)
        output, at = np.unravel_index(excess.argmax(), excess.shape)
        has_one = excess.max() > _NO_CORRELATION
        found[column] = f"up with {category_name(schema, column, float(codes[at]))}{endings[output]}" if has_one else ""
    return found
