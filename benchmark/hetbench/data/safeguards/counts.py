"""Sequencing counts, whose row totals show how deeply each sample was sequenced, and nothing of its biology.

Relative abundances hide the totals, but their zeros still show the depth.
"""

import numpy as np

from hetbench.core.arrays import Array
from hetbench.data.decisions import Decision
from hetbench.data.safeguards.inspection import Inspection
from hetbench.fitting.preparation import MOST_READS, abundance_columns, are_shares

_FEWEST_COLUMNS = 25
_FEWEST_READS = 300  # in a typical sample; the words of a short text are fewer
_MOST_ROWS = 500


def sequencing_counts(inspection: Inspection) -> Decision | None:
    if inspection.options.prepare is not None:
        return None
    measured, X = inspection.dataset.measured_columns, inspection.X[:: inspection.n_rows // _MOST_ROWS + 1]
    columns = abundance_columns(X, measured)
    if len(columns) < max(_FEWEST_COLUMNS, 0.8 * len(measured)):
        return None
    values = np.nan_to_num(X[:, columns])
    totals = values.sum(axis=1)
    if are_shares(values) and _look_like_abundances(values):
        evidence = f"The features look like relative abundances, and {np.mean(values == 0):.0%} of them are zero."
        action = "Each row was brought to one depth of sequencing, set by the training rows"
    elif np.median(totals) >= _FEWEST_READS and totals.max() < MOST_READS and _look_sequenced(values, totals):
        evidence = (
            f"The features look like sequencing counts, whose totals, from {totals.min():,.0f} to "
            f"{totals.max():,.0f} a row, show the depth of sequencing."
        )
        action = "Each row was thinned to one depth, set by the training rows"
    else:
        return None
    return Decision(
        code="counts",
        evidence=evidence,
        action=f"{action}, and put on a log scale, without the rarest features.",
        changes={"prepare": "counts"},
        undo=("prepare", "none"),
    )


def _look_like_abundances(shares: Array) -> bool:
    """Return whether many are zero and the rest span several powers of ten, unlike the bins of a histogram."""
    low, high = np.quantile(shares[shares > 0], [0.05, 0.99])
    return bool(np.mean(shares == 0) > 0.1 and high > 100 * low)


def _look_sequenced(counts: Array, totals: Array) -> bool:
    """Return whether they are unbounded counts that all scale with the total, unlike pixels or answers to questions."""
    # Counts that were estimated from ambiguous reads have fractions. Intensities are all whole, or hardly any are.
    highest, means, small = counts.max(axis=0), counts.mean(axis=0), counts[(counts > 0) & (counts < _FEWEST_READS)]
    are_whole = (np.round(counts) == counts).all() or (len(small) > 0 and np.mean(np.round(small) == small) > 0.3)
    has_a_ceiling = np.mean(highest >= 0.98 * highest.max()) > 0.1
    if not are_whole or has_a_ceiling or np.ptp(totals) < 0.1 * np.median(totals):
        return False
    common = counts[:, means >= np.quantile(means[means > 0], 0.75)]
    centred, depths = np.log1p(common) - np.log1p(common).mean(axis=0), np.log1p(totals) - np.log1p(totals).mean()
    correlations = depths @ centred / (np.linalg.norm(depths) * np.linalg.norm(centred, axis=0)).clip(1e-12)
    rise_with_depth = np.mean(correlations > 0) >= 0.7 and np.median(correlations) > 0.1
    low, high = np.quantile(means[means > 0], [0.1, 0.9])
    return bool(rise_with_depth and (high > 3 * low or counts.shape[1] >= 4 * _FEWEST_COLUMNS))
