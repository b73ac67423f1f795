"""The paper's booster with η chosen by cross-validation."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from numbers import Integral
from threading import Event
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_consistent_length, check_scalar

from hetbench.boosting.classifier import PaperBooster, check_eta
from hetbench.boosting.driver import boost
from hetbench.boosting.ensemble import TanhSum
from hetbench.boosting.wide import RowSpaceSum
from hetbench.core.arrays import Floats, Indices
from hetbench.core.metrics import accuracy, mean_auc
from hetbench.core.seeds import generator
from hetbench.kernels.classifiers import all_or_nothing, probabilities, warns_of_weights
from hetbench.kernels.folds import Folds, shuffled_folds
from hetbench.kernels.layout import blocks, zero_rows

_TIE = 1e-12  # equal error counts, summed over folds in another order


def _columns(X: Floats, samples: Indices) -> Floats:
    result = zero_rows(len(X), len(samples))
    for rows in blocks(*X.shape):
        result[rows, : len(samples)] = X[rows].take(samples, axis=1)
    return result


class HetBoostClassifierCV(PaperBooster):
    """`HetBoostClassifier` with η chosen on the training rows, a tie going to the larger, then refitted on all of them.

    Folds share the standardisation and the rank of the whole training set.

    Parameters
    ----------
    etas : sequence of float, default=(1e-1, 1e-3, 1e-5, 1e-7, 0)
        The penalties η to choose from.
    cv : int, splitter or iterable of (train, validation), default=5
        A number gives shuffled folds, stratified unless y is multi-label, which keep the `groups` of `fit` whole.
    cv_rounds : int or None, default=None
        Rounds of the cross-validation fits, if fewer than `n_estimators`.
    scoring : str, callable or None, default=None
        A scikit-learn scorer. None is accuracy, or label-averaged AUC for a multi-label y.
    projection : {"subspace", "gaussian", "none"}, default="subspace"
        What a learner sees: k distinct features, a Gaussian projection to k dimensions, or all features (the paper's
        HD). k is drawn anew each round, between 1 and half the rank of the data.
    loss : {"auto", "logistic", "exponential", "pick_all_labels"}, default="auto"
        "auto" is logistic for two classes and pick-all-labels otherwise. Logistic and exponential need two classes.
    learning_rate : float, default=0.1
        The shrinkage ε, by which each learner is multiplied.
    n_estimators : int, default=1000
        The number of rounds, each of which adds one learner.
    max_iter : int, default=10
        L-BFGS iterations a round. Stopping early is part of the method.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.
    n_jobs : int or None, default=None
        Folds fitted at once, in threads. None is one, and -1 is all cores. The result does not depend on it.

    Attributes
    ----------
    eta_ : float
        The chosen η.
    cv_results_ : dict of ndarray
        `param_eta`, `mean_test_score`, `std_test_score` and `split<i>_test_score`, each with one value an η.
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

    @warns_of_weights
    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose η by cross-validation, then boost on all the rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a 0/1 matrix of labels.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value stay on one side of every fold. These are not sample weights.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        if np.ndim(self.etas) != 1 or len(self.etas) == 0:
            raise ValueError(f"etas must be a list of at least one number, not {self.etas!r}.")
        etas = [check_eta(eta, "Each of etas") for eta in self.etas]
        if self.cv_rounds is not None:
            check_scalar(self.cv_rounds, "cv_rounds", Integral, min_val=1)
        inputs, indicators, recipe = self._prepare(X, y)
        labels = indicators.astype(int) if self._is_multilabel else self.classes_[indicators.argmax(axis=1)]
        rng = generator(self.random_state)
        folds = self._folds(labels, groups, rng)
        shortened = replace(recipe, n_rounds=min(int(self.cv_rounds or recipe.n_rounds), recipe.n_rounds))
        cancelled = Event()

        def score_fold(fold: tuple[Indices, Indices], seed: int) -> list[float]:
            train, validation = fold
            data = _columns(inputs, train), self._targets(indicators[train]), len(train)
            ensembles = boost(*data, shortened, etas, np.random.default_rng(seed), cancelled)
            if self.scoring is not None:
                rows = check_array(X)[validation]
                return [self._score_with_scorer(ensemble, rows, labels[validation]) for ensemble in ensembles]
            held_out, metric = _columns(inputs, validation), mean_auc if self._is_multilabel else accuracy
            scores = (ensemble.scores(held_out, len(validation)) for ensemble in ensembles)
            return [metric(indicators[validation], probabilities(F, recipe.loss)) for F in scores]

        with ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as pool:
            try:
                scores = np.array(list(pool.map(score_fold, folds, rng.integers(2**63, size=len(folds)))))
            finally:
                cancelled.set()  # on Ctrl-C, the threads must not run to their end
        self._choose(np.array(etas), scores)
        return self._boost(inputs, indicators, recipe, self.eta_, rng)

    def _folds(self, labels: NDArray[Any], groups: ArrayLike | None, rng: np.random.Generator) -> Folds:
        check_consistent_length(labels, groups)
        seed = int(rng.integers(2**31))
        if isinstance(self.cv, Integral):
            check_scalar(self.cv, "cv", Integral, min_val=2)
            return shuffled_folds(int(self.cv), labels, None if groups is None else np.asarray(groups), seed)
        folds = check_cv(self.cv, labels, classifier=True).split(labels, labels, groups)
        every_row = np.arange(len(labels))
        return [(every_row[train], every_row[validation]) for train, validation in folds]

    def _score_with_scorer(self, ensemble: TanhSum, X: NDArray[Any], y: NDArray[Any]) -> float:
        model = copy(self)
        # Validation rows lie in the row space, so the weights outside it do not touch them.
        model._ensemble = RowSpaceSum.within(ensemble, self._space) if self._space else ensemble
        model.__dict__.pop("feature_names_in_", None)  # the rows are a plain array by now
        return float(check_scoring(model, self.scoring)(model, X, y))

    def _choose(self, etas: NDArray[np.float64], scores: NDArray[np.float64]) -> None:
        """`scores` is folds × etas. A fold with no score, such as one where no label has an AUC, is left out."""
        scored = np.ma.masked_invalid(scores)
        means = scored.mean(axis=0).filled(-np.inf)
        self.eta_ = float(etas[means >= means.max() - _TIE].max())
        self.cv_results_ = {
            "param_eta": etas,
            "mean_test_score": scored.mean(axis=0).filled(np.nan),
            "std_test_score": scored.std(axis=0).filled(np.nan),
            **{f"split{i}_test_score": row for i, row in enumerate(scores)},
        }
