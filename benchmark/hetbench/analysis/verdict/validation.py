"""The permutation test of a model on a test file. The model is fixed beforehand, so nothing is fitted again."""

import numpy as np

from hetbench.analysis.statistics import quantile_ranks
from hetbench.data.designs.permutations import PermutationScheme, centred, codes
from hetbench.experiment.model.signal import N_SHUFFLES
from hetbench.experiment.store.predictions import HeldOutSplit

MOST_TEST_ROWS = 3000


def validation_p(tested: HeldOutSplit, method: str) -> float:
    """Return the p-value of the method's scores against the test targets, within batches and between whole groups.

    The statistic is the rank correlation of score and target, summed over the classes or labels. For two classes, it
    orders the permutations as the AUC does.
    """
    rng, rows = np.random.default_rng(0), np.arange(len(tested.rows))
    if len(rows) > MOST_TEST_ROWS:  # The sample favours rare classes.
        kinds = codes(tested.truth)
        chances = 1 / np.bincount(kinds)[kinds]
        rows = rng.choice(rows, MOST_TEST_ROWS, replace=False, p=chances / chances.sum())
    strata = np.zeros(len(rows), int) if tested.batches is None else codes(tested.batches[rows])
    own = tested.by_method[method].of_rows(rows)
    scores, targets = (centred(quantile_ranks(values.astype(float)), strata) for values in (own.scores, own.truth))
    scores, targets = (ranks / ranks.std(axis=0).clip(1e-6) for ranks in (scores, targets))

    sources = PermutationScheme(codes(tested.units[rows]), strata).sources(N_SHUFFLES, rng)
    agreements = np.array([np.mean(scores * targets[source]) for source in (np.arange(len(rows)), *sources)])
    return float(np.mean(agreements >= agreements[0] - 1e-9))
