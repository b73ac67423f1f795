"""Cross-coupling aggregation (Zhang, Li and Liu 2015)."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_scalar

from hetbench.baselines._multilabel import Array, MultiLabelEnsemble, ridge

_RIDGE_PENALTY = 10
_NEITHER, _ONLY_PARTNER, _LABEL = range(3)


class COCOA(MultiLabelEnsemble):
    """Half a ridge score, and half the mean probability of the label when it is coupled with `n_partners` others.

    A coupling is a logistic regression, with inverse penalty `C`, on "the label", "only the partner" and "neither".
    There is no undersampling, as in the toolbox that the paper used.
    """

    def __init__(self, n_partners: int = 3, C: float = 0.1, random_state: Any = None) -> None:
        self.n_partners = n_partners
        self.C = C
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, rng: np.random.Generator) -> None:
        check_scalar(self.n_partners, "n_partners", Integral, min_val=1)
        self._ridge = ridge(X, Y, _RIDGE_PENALTY)
        features, self._couplings = _without_intercept(X), []
        for label in self.classes_:
            partners = rng.permutation(np.delete(self.classes_, label))[: self.n_partners]
            cases = [np.where(Y[:, label], _LABEL, np.where(Y[:, k], _ONLY_PARTNER, _NEITHER)) for k in partners]
            self._couplings.append([self._couple(features, case) for case in cases])

    def _couple(self, X: Array, case: Array) -> Any:
        return (LogisticRegression(C=self.C, max_iter=1000) if np.ptp(case) else DummyClassifier()).fit(X, case)

    def _scores(self, X: Array) -> Array:
        features = _without_intercept(X)
        coupled = [
            np.mean([model.predict_proba(features) @ (model.classes_ == _LABEL) for model in models], axis=0)
            for models in self._couplings
        ]
        return (X @ self._ridge + np.column_stack(coupled)) / 2


def _without_intercept(X: Array) -> Array:
    return np.ascontiguousarray(X[:, :-1])
