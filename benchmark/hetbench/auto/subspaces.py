"""Which features a learner sees."""

import math

import numpy as np

from hetbench.boosting.layout import Doubles, Indices

_LARGEST = 512  # bounds the cost of a round on very wide data


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * math.pow(high / low, rng.random())


def draw_subspace(rng: np.random.Generator, relevance: Doubles, shares: tuple[float, float]) -> Indices:
    """Distinct features, drawn in proportion to their relevance.

    Their number is a log-uniform share of (Σ relevance)² / Σ relevance², which counts the features that matter.
    """
    effective = relevance.sum() ** 2 / (relevance @ relevance)
    # A handful of features has no redundancy to compress, so the size is rounded up generously.
    size = min(int(log_uniform(rng, *shares) * effective + 2), int(np.count_nonzero(relevance)), _LARGEST)
    priorities = relevance / rng.standard_exponential(len(relevance))
    return np.sort(np.argpartition(-priorities, size - 1)[:size]).astype(np.int32)
