"""The paper's booster as a scikit-learn classifier."""

import math
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from hetbench.boosting.driver import PROJECTIONS, Recipe, boost
from hetbench.boosting.ensemble import TanhSum
from hetbench.boosting.learner import UNROTATED
from hetbench.boosting.objective import LOSSES
from hetbench.boosting.wide import RowSpaceSum, norm_ratios
from hetbench.core.arrays import Doubles, Floats
from hetbench.core.seeds import generator
from hetbench.kernels.classifiers import BoosterBase, all_or_nothing, probabilities
from hetbench.kernels.layout import Scaling, padded
from hetbench.kernels.row_space import RowSpace, is_wide, rank

_BINARY_LOSSES = ("logistic", "exponential")


def check_eta(eta: Any, name: str) -> float:
    if not (isinstance(eta, Real) and 0 <= float(eta) < math.inf):
        raise ValueError(f"{name} must be a finite number of at least 0, not {eta!r}.")
    return float(eta)


class PaperBooster(BoosterBase):
    """Algorithm 1 with the choice of η left open."""

    projection: str
    loss: str
    learning_rate: float
    n_estimators: int
    max_iter: int
    loss_: str
    _scaling: Scaling
    _space: RowSpace | None
    _ensemble: TanhSum | RowSpaceSum

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[np.bool_], Recipe]:
        """The inputs × samples to boost on, samples × classes indicators, and the checked settings.

        The inputs are the standardised features or, if `_space` is set, their coordinates in it.
        """
        for name, choices in ("projection", PROJECTIONS), ("loss", ("auto", *LOSSES)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate < math.inf):
            raise ValueError(f"learning_rate must be a finite number above 0, not {self.learning_rate!r}.")
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)

        features, indicators = self._training_data(X, y)
        is_binary = not self._is_multilabel and len(self.classes_) == 2
        if self.loss in _BINARY_LOSSES and not is_binary:
            found = f"{len(self.classes_)} {'labels' if self._is_multilabel else 'classes'}"
            raise ValueError(
                f"Only binary classification is supported. The {self.loss} loss needs two classes, and y has {found}: "
                "use loss='pick_all_labels' or 'auto'."
            )
        self.loss_ = self.loss if self.loss != "auto" else "logistic" if is_binary else "pick_all_labels"
        self._scaling = Scaling.of(features)
        standardised = self._scaling.apply(features)
        inputs, (n, d) = standardised, features.shape
        self._space = None
        if self.projection != "subspace" and is_wide(n, d):  # subspaces are tied to the features' own axes
            self._space = RowSpace.of(standardised[:, :n])
            inputs = padded(self._space.coordinates)
        recipe = Recipe(
            projection=self.projection,
            loss=self.loss_,
            n_features=d,
            rank=len(inputs) if self._space or self.projection == "none" else rank(inputs),
            n_rounds=int(self.n_estimators),
            shrinkage=float(self.learning_rate),
            max_iter=int(self.max_iter),
            in_row_space=self._space is not None,
            norm_ratios=norm_ratios(standardised[:, :n]) if self._space and self.projection == "none" else UNROTATED,
        )
        return inputs, indicators, recipe

    def _targets(self, indicators: NDArray[np.bool_]) -> Floats:
        return padded(np.where(indicators[:, 1:], 1, -1).T if self.loss_ in _BINARY_LOSSES else indicators.T)

    def _boost(
        self, X: Floats, indicators: NDArray[np.bool_], recipe: Recipe, eta: float, rng: np.random.Generator
    ) -> Self:
        (learners,) = boost(X, self._targets(indicators), len(indicators), recipe, [eta], rng)
        self._ensemble = RowSpaceSum.of(learners, self._space, rng) if self._space else learners
        self.n_iter_ = recipe.n_rounds
        return self

    def _scores(self, X: ArrayLike) -> Doubles:
        features = self._test_data(X)
        return self._ensemble.scores(self._scaling.apply(features), len(features))

    def _decision(self, scores: Doubles) -> Doubles:
        if self._is_multilabel or len(self.classes_) > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    def decision_function(self, X: ArrayLike) -> Doubles:
        """Compute F(x), the sum of the learners.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            A vector for two classes, positive for the second; otherwise one column a class or label.
        """
        return self._decision(self._scores(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Doubles]:
        """Compute `decision_function` after each round.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : iterator of ndarray
            One array a round, in the shape that `decision_function` gives.
        """
        features = self._test_data(X)
        return map(self._decision, self._ensemble.staged_scores(self._scaling.apply(features), len(features)))

    def predict_proba(self, X: ArrayLike) -> Doubles:
        """Compute the probabilities that the loss implies.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column a class or label. Rows sum to 1, for multi-label targets too: they are the softmax of F.
        """
        return probabilities(self._scores(X), self.loss_)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict classes or labels.

        Pick-all-labels ranks labels and cannot say "no label": a row that has none still gets its likeliest ones.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_labels)
            The most probable class or, of Q labels, those whose softmax score exceeds 1/Q.
        """
        return self._labels(self.predict_proba(X), threshold=1 / len(self.classes_))

    @property
    def feature_importances_(self) -> Doubles:
        """Each learner's |a|, shared among its standardised features in proportion to |w|. Sums to 1."""
        check_is_fitted(self)
        varies = self._scaling.inverse_sd > 0
        totals = self._ensemble.importances(len(varies)) * varies
        return self._varying.restore(totals / totals.sum() if totals.any() else totals)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.classifier_tags.multi_label = self.loss not in _BINARY_LOSSES
        return tags


class HetBoostClassifier(PaperBooster):
    """Gradient boosting of learners a·tanh(x̃ᵀw + v) + b, each on its own random compression x̃ of the features.

    This is Algorithm 1 of Reeve, Kabán and Bootkrajang (2022). Features are standardised internally, and constant ones
    are left out. y may be binary, multi-class, or a 0/1 matrix of labels.

    Parameters
    ----------
    projection : {"subspace", "gaussian", "none"}, default="subspace"
        What a learner sees: k distinct features, a Gaussian projection to k dimensions, or all features (the paper's
        HD). k is drawn anew each round, between 1 and half the rank of the data.
    loss : {"auto", "logistic", "exponential", "pick_all_labels"}, default="auto"
        "auto" is logistic for two classes and pick-all-labels otherwise. Logistic and exponential need two classes.
    eta : float, default=1e-5
        The penalty η: on n rows, a learner pays eta·√(k/n)·(a² + b²).
    learning_rate : float, default=0.1
        The shrinkage ε, by which each learner is multiplied.
    n_estimators : int, default=1000
        The number of rounds, each of which adds one learner.
    max_iter : int, default=10
        L-BFGS iterations a round. Stopping early is part of the method.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each learner's |a|, shared among its standardised features in proportion to |w|. They sum to 1.
    loss_ : str
        The loss that was used.
    n_iter_ : int
        The rounds that were run.
    classes_ : ndarray of shape (n_classes,)
        The classes or, for a matrix of labels, the numbers of its columns.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    See Also
    --------
    HetBoostClassifierCV : The same, with η chosen by cross-validation.

    Notes
    -----
    With more than twice as many features as rows, "gaussian" and "none" are fitted in the space that the rows span.
    The model then contains its standardised training data.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench import HetBoostClassifier
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = HetBoostClassifier(n_estimators=200, random_state=0).fit(X, y)
    >>> model.loss_
    'logistic'
    >>> model.score(X_test, y_test) > 0.9
    True
    """

    def __init__(
        self,
        projection: str = "subspace",
        loss: str = "auto",
        eta: float = 1e-5,
        learning_rate: float = 0.1,
        n_estimators: int = 1000,
        max_iter: int = 10,
        random_state: Any = None,
    ) -> None:
        self.projection = projection
        self.loss = loss
        self.eta = eta
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Boost `n_estimators` learners.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a 0/1 matrix of labels.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        eta = check_eta(self.eta, "eta")
        return self._boost(*self._prepare(X, y), eta, generator(self.random_state))
