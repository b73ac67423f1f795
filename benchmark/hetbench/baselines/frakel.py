"""Fast random k-labelsets (Kimura et al. 2016)."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from hetbench.baselines._multilabel import Array, Chain, MultiLabelEnsemble, ridge

_GATE_PENALTY = 20


class FRAkEL(MultiLabelEnsemble):
    """`sets_per_label` × Q random sets of `set_size` labels, each a ridge chain behind a gate.

    The gate predicts whether a row has any label of the set; at or below `gate_threshold` the set scores zero. A
    label's score is the mean over the sets that hold it, and its training frequency if none does.
    """

    def __init__(
        self, sets_per_label: int = 2, set_size: int = 3, gate_threshold: float = 0.3, random_state: Any = None
    ) -> None:
        self.sets_per_label = sets_per_label
        self.set_size = set_size
        self.gate_threshold = gate_threshold
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, rng: np.random.Generator) -> None:
        for name in "sets_per_label", "set_size":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        Q = Y.shape[1]
        sets = [rng.permutation(Q)[: self.set_size] for _ in range(self.sets_per_label * Q)]
        has_any = np.column_stack([Y[:, labels].any(axis=1) for labels in sets])
        self._gates = ridge(X, has_any.astype(float), _GATE_PENALTY)
        self._chains = [Chain.fit(X[rows], Y[rows], labels) for rows, labels in zip(has_any.T, sets, strict=True)]
        self._frequencies = Y.mean(axis=0)

    def _scores(self, X: Array) -> Array:
        totals, counts = np.zeros((len(X), len(self.classes_))), np.zeros(len(self.classes_))
        for is_open, chain in zip((X @ self._gates > self.gate_threshold).T, self._chains, strict=True):
            totals[:, chain.order] += is_open[:, None] * chain.scores(X)
            counts[chain.order] += 1
        return np.where(counts > 0, totals / np.maximum(counts, 1), self._frequencies)
