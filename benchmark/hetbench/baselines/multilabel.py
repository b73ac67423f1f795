"""The paper's multi-label competitors, ECC, fRAkEL and COCOA, and the ridge regressions that they are built on."""

from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.core.arrays import Array
from hetbench.core.seeds import generator
from hetbench.fitting.classifiers import l2_logistic, unfitted_on_failure

CHAIN_PENALTY = 0.01


def ridge(X: Array, Y: Array, penalty: float) -> Array:
    """Return the ridge coefficients (XᵀX + λI)⁻¹XᵀY, computed from the smaller of the two Gram matrices."""
    if X.shape[1] <= len(X):
        return cho_solve(cho_factor(X.T @ X + penalty * np.eye(X.shape[1])), X.T @ Y)
    return X.T @ cho_solve(cho_factor(X @ X.T + penalty * np.eye(len(X))), Y)


class RidgeChain(NamedTuple):
    """A classifier chain, in which label `order[i]` is a ridge regression on the features and the earlier labels."""

    order: Array
    weights: list[Array]

    @classmethod
    def fit(cls, X: Array, Y: Array, order: Array) -> "RidgeChain":
        inputs, d = np.hstack([X, Y[:, order]]), X.shape[1]
        if inputs.shape[1] > len(X):
            return cls(order, [ridge(inputs[:, :i], inputs[:, i], CHAIN_PENALTY) for i in range(d, inputs.shape[1])])
        # Each label's normal equations are a leading block of the next label's, so one factorisation serves all.
        gram = inputs.T @ inputs
        factor = np.linalg.cholesky(gram + CHAIN_PENALTY * np.eye(len(gram)))
        return cls(order, [cho_solve((factor[:i, :i], True), gram[:i, i]) for i in range(d, len(gram))])

    def scores(self, X: Array) -> Array:
        """Return a column of scores for each label of `order`. Later regressions read the earlier ones' scores."""
        scores, d = np.empty((len(X), len(self.order))), X.shape[1]
        for i, weights in enumerate(self.weights):
            scores[:, i] = X @ weights[:d] + scores[:, :i] @ weights[d:]
        return scores


class MultiLabelEnsemble(ClassifierMixin, BaseEstimator):
    """The base of the multi-label methods. Subclasses get standardised features with a last column of ones."""

    random_state: Any

    def _fit(self, X: Array, Y: Array, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _scores(self, X: Array) -> Array:
        raise NotImplementedError

    def _design(self, X: Array) -> Array:
        return np.column_stack([self._scaler.transform(X), np.ones(len(X))])

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Standardise the features and fit the ensemble.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples, n_labels)
            A 0/1 matrix of two or more labels.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        features, labels = validate_data(self, X, y, dtype=np.float64, multi_output=True)
        if labels.ndim != 2 or labels.shape[1] < 2 or not np.isin(labels, (0, 1)).all():
            raise ValueError(f"{type(self).__name__} is multi-label: y must be a 0/1 matrix of two or more columns.")
        self.classes_ = np.arange(labels.shape[1])
        self._scaler = StandardScaler().fit(features)
        self._fit(self._design(features), labels.astype(float), generator(self.random_state))
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Score each label.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_labels)
            Higher for a likelier label, and roughly between 0 and 1.
        """
        check_is_fitted(self)
        return self._scores(self._design(validate_data(self, X, dtype=np.float64, reset=False)))

    def predict(self, X: ArrayLike) -> Array:
        """Predict labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples, n_labels)
            1 where the score is at least 0.5, and otherwise 0.
        """
        return (self.decision_function(X) >= 0.5).astype(int)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        tags.classifier_tags.multi_class = tags.target_tags.single_output = False
        return tags


class ECC(MultiLabelEnsemble):
    """An ensemble of classifier chains (Read et al. 2011), for multi-label data.

    A chain takes the labels in a random order, and fits each by ridge regression on the standardised features and the
    labels before it. Every chain uses all the training rows, and their scores are averaged.

    Parameters
    ----------
    n_chains : int, default=10
        The number of chains.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The numbers of the columns of y.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from hetbench.baselines import ECC
    >>> X, Y = make_multilabel_classification(n_samples=300, n_classes=4, random_state=0)
    >>> model = ECC(random_state=0).fit(X[:200], Y[:200])
    >>> model.decision_function(X[200:]).shape
    (100, 4)
    >>> print((model.predict(X[200:]) == Y[200:]).mean() > 0.7)
    True
    """

    def __init__(self, n_chains: int = 10, random_state: Any = None) -> None:
        self.n_chains = n_chains
        self.random_state = random_state

    def _fit(self, X: Array, Y: Array, rng: np.random.Generator) -> None:
        check_scalar(self.n_chains, "n_chains", Integral, min_val=1)
        self._chains = [RidgeChain.fit(X, Y, rng.permutation(Y.shape[1])) for _ in range(self.n_chains)]

    def _scores(self, X: Array) -> Array:
        return np.mean([chain.scores(X)[:, np.argsort(chain.order)] for chain in self._chains], axis=0)


_GATE_PENALTY = 20


class FRAkEL(MultiLabelEnsemble):
    """Fast random k-labelsets (Kimura et al. 2016), for multi-label data.

    For each random set of labels, one ridge regression (the gate) predicts whether a row has any label of the set, and
    a ridge chain predicts which. A label's score is the mean over the sets that contain it, or its training frequency
    if none does.

    Parameters
    ----------
    sets_per_label : int, default=2
        With Q labels, there are Q times this many sets.
    set_size : int, default=3
        The labels in each set.
    gate_threshold : float, default=0.3
        A set scores zero for a row whose gate is at or below this.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The numbers of the columns of y.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from hetbench.baselines import FRAkEL
    >>> X, Y = make_multilabel_classification(n_samples=300, n_classes=4, random_state=0)
    >>> model = FRAkEL(random_state=0).fit(X[:200], Y[:200])
    >>> model.decision_function(X[200:]).shape
    (100, 4)
    >>> print((model.predict(X[200:]) == Y[200:]).mean() > 0.7)
    True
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
        self._chains = [RidgeChain.fit(X[rows], Y[rows], labels) for rows, labels in zip(has_any.T, sets, strict=True)]
        self._frequencies = Y.mean(axis=0)

    def _scores(self, X: Array) -> Array:
        totals, counts = np.zeros((len(X), len(self.classes_))), np.zeros(len(self.classes_))
        for is_open, chain in zip((X @ self._gates > self.gate_threshold).T, self._chains, strict=True):
            totals[:, chain.order] += is_open[:, None] * chain.scores(X)
            counts[chain.order] += 1
        return np.where(counts > 0, totals / np.maximum(counts, 1), self._frequencies)


_RIDGE_PENALTY = 10
_NEITHER, _ONLY_PARTNER, _LABEL = range(3)


class COCOA(MultiLabelEnsemble):
    """Cross-coupling aggregation (Zhang, Li and Liu 2015), for multi-label data.

    A label's score is half a ridge score, and half its mean probability when it is coupled with other labels. A
    coupling is a logistic regression on "the label", "only the partner" and "neither". There is no undersampling, as in
    the toolbox that the paper used.

    Parameters
    ----------
    n_partners : int, default=3
        The other labels, drawn at random, with which each label is coupled.
    C : float, default=0.1
        The inverse of the couplings' L2 penalty.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The numbers of the columns of y.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from hetbench.baselines import COCOA
    >>> X, Y = make_multilabel_classification(n_samples=300, n_classes=4, random_state=0)
    >>> model = COCOA(random_state=0).fit(X[:200], Y[:200])
    >>> model.decision_function(X[200:]).shape
    (100, 4)
    >>> print((model.predict(X[200:]) == Y[200:]).mean() > 0.7)
    True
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
        """Fit one three-class coupling, or a constant model if only one of its classes occurs."""
        return (l2_logistic(self.C, max_iter=1000) if np.ptp(case) else DummyClassifier()).fit(X, case)

    def _scores(self, X: Array) -> Array:
        features = _without_intercept(X)
        coupled = [
            np.mean([model.predict_proba(features) @ (model.classes_ == _LABEL) for model in models], axis=0)
            for models in self._couplings
        ]
        return (X @ self._ridge + np.column_stack(coupled)) / 2


def _without_intercept(X: Array) -> Array:
    return np.ascontiguousarray(X[:, :-1])
