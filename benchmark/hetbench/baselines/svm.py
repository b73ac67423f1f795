"""A support vector machine whose γ means the same on every data set."""

from typing import Any, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data


class RadialSVM(ClassifierMixin, BaseEstimator):
    """scikit-learn's SVC on d standardised features, with the kernel exp(−gamma·‖x − x′‖²/d)."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0) -> None:
        self.C = C
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, target = validate_data(self, X, y)
        svc = SVC(C=self.C, gamma=self.gamma / self.n_features_in_, break_ties=True)
        self._model = make_pipeline(StandardScaler(), svc).fit(features, target)
        self.classes_ = svc.classes_
        return self

    def _checked(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False)

    def decision_function(self, X: ArrayLike) -> NDArray[Any]:
        features = self._checked(X)
        return self._model.decision_function(features)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        features = self._checked(X)
        return self._model.predict(features)
