"""The table of features for a panel: the final equation, and how the members varied over the splits."""

import numpy as np
import pandas as pd

from hetbench.analysis.features.names import feature_names
from hetbench.analysis.statistics import centred_ranks
from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset

LEAST_CORRELATION = 0.5  # of a member with a feature that is said to have taken its place


def with_panel(ranking: pd.DataFrame, equation: pd.DataFrame, panels: Array, dataset: Dataset) -> pd.DataFrame:
    """Return the rows of the equation, and then those of the other features.

    `ranking` is indexed by the features' positions. `panels` is splits × features, and says which each split selected.
    """
    members = equation["column"][equation["role"] == "member"].unique()
    ranking = ranking.assign(selected=pd.Series(panels.mean(axis=0)))
    terms = equation.join(ranking.drop(columns="feature"), on="column").assign(
        reliable=lambda t: t["reliable"].eq(True)
    )
    others = ranking.drop(index=members).join(_replacements(members, panels, dataset))
    table = pd.concat([terms, others], ignore_index=True)
    first = [*ranking.columns.drop("selected"), "coefficient", "selected", "role", "replaces", "correlation"]
    table = table[[*first, *equation.columns.drop([*first, "column"], errors="ignore")]]
    texts = table.columns.intersection(["direction", "role", "replaces", "category", "class", "prepared"])
    return table.fillna(dict.fromkeys(texts, ""))


def ranking_of(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each feature, the most important first, from a table that may begin with a panel's equation."""
    ranked = table.dropna(subset="importance")
    if "role" in table:
        ranked = ranked.drop_duplicates("feature")
    return ranked.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def _replacements(members: Array, panels: Array, dataset: Dataset) -> pd.DataFrame:
    """Return the member that each other selected feature replaced: the most correlated of those its splits lacked."""
    unordered = [column for column in dataset.categorical if np.nanmax(dataset.X[:, column], initial=0) > 1]
    members = np.setdiff1d(members, unordered)
    others = np.setdiff1d(np.flatnonzero(panels.any(axis=0)), [*members, *unordered])
    ranks = centred_ranks(dataset.X[:, [*others, *members]])
    ranks /= np.linalg.norm(ranks, axis=0).clip(1e-9)
    took_place = panels[:, others].T @ ~panels[:, members]
    correlations = ranks[:, : len(others)].T @ ranks[:, len(others) :] * took_place
    names, found = feature_names(dataset), {}
    for other, own in zip(others.tolist(), correlations, strict=True):
        if np.abs(own).max(initial=0) >= LEAST_CORRELATION:
            at = np.abs(own).argmax()
            found[other] = names[members[at]], own[at]
    table = pd.DataFrame(list(found.values()), index=pd.Index(found, dtype=int), columns=["replaces", "correlation"])
    return table.astype({"correlation": float})
