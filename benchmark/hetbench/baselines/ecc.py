"""Ensembles of classifier chains (Read et al. 2011)."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from hetbench.baselines._multilabel import Array, Chain, MultiLabelEnsemble


class ECC(MultiLabelEnsemble):
    """The mean score of `n_chains` ridge chains, each in its own random order and on all training rows."""

    def __init__(self, n_chains: int = 10, random_state: Any = None) -> None:
        self.n_chains = n_chains
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, rng: np.random.Generator) -> None:
        check_scalar(self.n_chains, "n_chains", Integral, min_val=1)
        self._chains = [Chain.fit(X, Y, rng.permutation(Y.shape[1])) for _ in range(self.n_chains)]

    def _scores(self, X: Array) -> Array:
        return np.mean([chain.scores(X)[:, np.argsort(chain.order)] for chain in self._chains], axis=0)
