"""Logistic regression for every kind of target."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class StandardisedLogistic(ClassifierMixin, BaseEstimator):
    """L2-penalised, on standardised features; for a multi-label target, one model a label."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: NDArray[Any], y: NDArray[Any]) -> Self:
        model = LogisticRegression(C=self.C, max_iter=2000)
        self._model = make_pipeline(StandardScaler(), OneVsRestClassifier(model) if np.ndim(y) == 2 else model)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Label .* is present in all training examples")  # it scores a constant
            self.classes_ = self._model.fit(X, y).classes_
        return self

    def predict_proba(self, X: NDArray[Any]) -> NDArray[Any]:
        return self._model.predict_proba(X)

    def predict(self, X: NDArray[Any]) -> NDArray[Any]:
        return self._model.predict(X)
