"""The paper's boosters with η chosen by cross-validation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hetbench.boosting.classifier import PaperClassifier
from hetbench.boosting.draws import Sizes
from hetbench.boosting.regressor import PaperRegressor
from hetbench.boosting.search import EtaSearch
from hetbench.core.arrays import Array, Doubles
from hetbench.core.metrics import accuracy, mean_auc
from hetbench.core.strata import quantile_strata
from hetbench.fitting.classifiers import probabilities


class HetBoostClassifierCV(PaperClassifier, EtaSearch):
    """`HetBoostClassifier` with the penalty η chosen by cross-validation on the training rows.

    A tie goes to the larger η, and the model is then refitted on all the rows. The folds share the standardisation and
    the rank of the whole training set.

    Parameters
    ----------
    etas : sequence of float, default=(1e-1, 1e-3, 1e-5, 1e-7, 0)
        The penalties η to choose from.
    cv : int, splitter or iterable of (train, validation), default=5
        A number gives shuffled folds, stratified unless y is multi-label, which keep the `groups` of `fit` whole.
    cv_rounds : int or None, default=None
        The rounds of the cross-validation fits, if fewer than `n_estimators`.
    scoring : str, callable or None, default=None
        A scikit-learn scorer. None means accuracy, or label-averaged AUC for a multi-label y.
    projection : {"subspace", "gaussian", "none"}, default="subspace"
        What a learner sees: k distinct features, a Gaussian projection to k dimensions, or all features (the paper's
        HD). By default k is drawn anew each round, between 1 and half the rank of the data.
    loss : {"auto", "logistic", "exponential", "pick_all_labels"}, default="auto"
        "auto" is logistic for two classes and pick-all-labels otherwise. Logistic and exponential need two classes.
    learning_rate : float, default=0.1
        The shrinkage ε, by which each learner is multiplied.
    n_estimators : int, default=1000
        The number of rounds, each of which adds one learner.
    max_iter : int, default=10
        The most L-BFGS iterations in a round. Stopping early is part of the method.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.
    n_jobs : int or None, default=None
        The number of folds fitted at once, in threads; -1 uses all cores. The result does not depend on it.
    sizes : {"exponential", "mean", "largest"}, int or callable, default="exponential"
        How k is chosen. "exponential" draws it at random in each round, as in the paper. "mean" and "largest" use the
        mean or the maximum of those draws in every round, and an int is used in every round. A function
        (rng, rounds, rank) returns the k of each round. k is never more than the number of features.
    size_exponent : float, default=0.5
        The penalty grows with k to this power. At 0, learners of every size have the same penalty.
    sampling : {"uniform", "guided"}, default="uniform"
        How a subspace's features are drawn. "guided" favours those that are related to y on the rows being fitted.
    base_learner : regressor, list of regressors or None, default=None
        None means the paper's tanh learner. A scikit-learn regressor g is fitted to the negative gradient, and the
        learner is a·g + b. From a list, one regressor is drawn each round. This runs in Python, and is far slower.

    Attributes
    ----------
    eta_ : float
        The chosen η.
    cv_results_ : dict of ndarray
        `param_eta`, `mean_test_score`, `std_test_score` and `split<i>_test_score`, each with one value for each η.
    feature_importances_ : ndarray of shape (n_features_in_,)
        The sum of the learners' |a|, each divided among its standardised features in proportion to |w|, scaled to 1.
    loss_ : str
        The loss that was used.
    n_iter_ : int
        The number of rounds that were run.
    classes_ : ndarray of shape (n_classes,)
        The classes or, for a matrix of labels, the numbers of its columns.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench import HetBoostClassifierCV
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = HetBoostClassifierCV(etas=[1000, 0.001], n_estimators=100, random_state=0).fit(X, y)
    >>> model.eta_
    0.001
    >>> model.score(X_test, y_test) > 0.9
    True
    """

    def __init__(
        self,
        etas: Sequence[float] = (1e-1, 1e-3, 1e-5, 1e-7, 0),
        cv: Any = 5,
        cv_rounds: int | None = None,
        scoring: Any = None,
        projection: str = "subspace",
        loss: str = "auto",
        learning_rate: float = 0.1,
        n_estimators: int = 1000,
        max_iter: int = 10,
        random_state: Any = None,
        n_jobs: int | None = None,
        *,
        sizes: Sizes = "exponential",
        size_exponent: float = 0.5,
        sampling: str = "uniform",
        base_learner: Any = None,
    ) -> None:
        self.etas = etas
        self.cv = cv
        self.cv_rounds = cv_rounds
        self.scoring = scoring
        self.projection = projection
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.sizes = sizes
        self.size_exponent = size_exponent
        self.sampling = sampling
        self.base_learner = base_learner

    def _values(self, truth: Array) -> Array:
        return truth.astype(int) if self._is_multilabel else self.classes_[truth.argmax(axis=1)]

    def _strata(self, values: Array) -> Array:
        return values

    def _default_score(self, truth: Array, scores: Doubles) -> float:
        metric = mean_auc if self._is_multilabel else accuracy
        return metric(truth, probabilities(scores, self.loss_))


class HetBoostRegressorCV(PaperRegressor, EtaSearch):
    """`HetBoostRegressor` with the penalty η chosen by cross-validation on the training rows.

    A tie goes to the larger η, and the model is then refitted on all the rows. The folds share the standardisation and
    the rank of the whole training set.

    Parameters
    ----------
    etas : sequence of float, default=(30, 3, 0.3, 1e-3, 1e-5)
        The penalties η to choose from. They reach higher than a classifier's, for targets that are mostly noise.
    cv : int, splitter or iterable of (train, validation), default=5
        A number gives shuffled folds, stratified by quantiles of y, which keep the `groups` of `fit` whole.
    cv_rounds : int or None, default=None
        The rounds of the cross-validation fits, if fewer than `n_estimators`. Fewer favour a smaller η.
    scoring : str, callable or None, default=None
        A scikit-learn scorer. None means R², against the variance of all the training rows.
    projection : {"subspace", "gaussian", "none"}, default="subspace"
        What a learner sees: k distinct features, a Gaussian projection to k dimensions, or all features (the paper's
        HD). By default k is drawn anew each round, between 1 and half the rank of the data.
    learning_rate : float, default=0.1
        The shrinkage ε, by which each learner is multiplied.
    n_estimators : int, default=1000
        The number of rounds, each of which adds one learner.
    max_iter : int, default=10
        The most L-BFGS iterations in a round. Stopping early is part of the method.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.
    n_jobs : int or None, default=None
        The number of folds fitted at once, in threads; -1 uses all cores. The result does not depend on it.
    sizes : {"exponential", "mean", "largest"}, int or callable, default="exponential"
        How k is chosen. "exponential" draws it at random in each round, as in the paper. "mean" and "largest" use the
        mean or the maximum of those draws in every round, and an int is used in every round. A function
        (rng, rounds, rank) returns the k of each round. k is never more than the number of features.
    size_exponent : float, default=0.5
        The penalty grows with k to this power. At 0, learners of every size have the same penalty.
    sampling : {"uniform", "guided"}, default="uniform"
        How a subspace's features are drawn. "guided" favours those that are related to y on the rows being fitted.
    base_learner : regressor, list of regressors or None, default=None
        None means the paper's tanh learner. A scikit-learn regressor g is fitted to the negative gradient, and the
        learner is a·g + b. From a list, one regressor is drawn each round. This runs in Python, and is far slower.

    Attributes
    ----------
    eta_ : float
        The chosen η.
    cv_results_ : dict of ndarray
        `param_eta`, `mean_test_score`, `std_test_score` and `split<i>_test_score`, each with one value for each η.
    feature_importances_ : ndarray of shape (n_features_in_,)
        The sum of the learners' |a|, each divided among its standardised features in proportion to |w|, scaled to 1.
    loss_ : str
        "squared".
    n_iter_ : int
        The number of rounds that were run.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench import HetBoostRegressorCV
    >>> X, X_test, y, y_test = train_test_split(*load_diabetes(return_X_y=True), random_state=0)
    >>> model = HetBoostRegressorCV(etas=[1000, 3], random_state=0).fit(X, y)
    >>> model.eta_
    3.0
    >>> model.score(X_test, y_test) > 0.25
    True
    """

    def __init__(
        self,
        etas: Sequence[float] = (30, 3, 0.3, 1e-3, 1e-5),
        cv: Any = 5,
        cv_rounds: int | None = None,
        scoring: Any = None,
        projection: str = "subspace",
        learning_rate: float = 0.1,
        n_estimators: int = 1000,
        max_iter: int = 10,
        random_state: Any = None,
        n_jobs: int | None = None,
        *,
        sizes: Sizes = "exponential",
        size_exponent: float = 0.5,
        sampling: str = "uniform",
        base_learner: Any = None,
    ) -> None:
        self.etas = etas
        self.cv = cv
        self.cv_rounds = cv_rounds
        self.scoring = scoring
        self.projection = projection
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.sizes = sizes
        self.size_exponent = size_exponent
        self.sampling = sampling
        self.base_learner = base_learner

    def _values(self, truth: Array) -> Array:
        return truth

    def _strata(self, values: Array) -> Array:
        return quantile_strata(values)

    def _default_score(self, truth: Array, scores: Doubles) -> float:
        return float(1 - np.mean((scores[:, 0] - self._target_scale.standardised(truth)) ** 2))
