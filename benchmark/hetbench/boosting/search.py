"""The choice of the penalty η by cross-validation, for any kind of target."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral
from threading import Event
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_consistent_length, check_scalar

from hetbench.boosting.booster import PaperBooster, check_not_negative
from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.wide import RowSpaceSum
from hetbench.boosting.recipe import Recipe
from hetbench.boosting.regressor_sum import RegressorSum
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.core.seeds import generator
from hetbench.fitting.classifiers import unfitted_on_failure, warns_of_misplaced_weights
from hetbench.fitting.folds import FoldRows, shuffled_folds
from hetbench.kernels.layout import blocks, zero_rows

_TIE = 1e-12  # Scores this close are tied. Equal error counts can differ by rounding when they are summed.


def _columns(X: Floats, samples: Indices) -> Floats:
    """Return a padded copy of the given samples of a features × samples matrix."""
    result = zero_rows(len(X), len(samples))
    for rows in blocks(*X.shape):
        result[rows, : len(samples)] = X[rows].take(samples, axis=1)
    return result


class EtaSearch(PaperBooster):
    """The base class of Algorithm 1 with η chosen by cross-validation. Subclasses decide the kind of target."""

    etas: Sequence[float]
    cv: Any
    cv_rounds: int | None
    scoring: Any
    n_jobs: int | None

    @abstractmethod
    def _values(self, truth: Array) -> Array:
        """Return y in the form that scikit-learn's splitters and scorers take."""

    @abstractmethod
    def _strata(self, values: Array) -> Array:
        """Return the values that the folds are stratified by."""

    @abstractmethod
    def _default_score(self, truth: Array, scores: Doubles) -> float:
        """Return the score of held-out rows that is used if no scorer is given. Higher is better."""

    @warns_of_misplaced_weights
    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose η by cross-validation, then boost on all the rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Numbers for a regressor. For a classifier, classes or a 0/1 matrix of labels.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value stay on one side of every fold. These are not sample weights.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        if np.ndim(self.etas) != 1 or len(self.etas) == 0:
            raise ValueError(f"etas must be a list of at least one number, not {self.etas!r}.")
        etas = [check_not_negative(eta, "Each of etas") for eta in self.etas]
        if self.cv_rounds is not None:
            check_scalar(self.cv_rounds, "cv_rounds", Integral, min_val=1)
        inputs, truth, recipe = self._prepare(X, y)
        values = self._values(truth)
        rng = generator(self.random_state)
        folds = self._folds(values, groups, rng)
        seeds = rng.integers(2**63, size=len(folds))
        n_rounds, cancelled = min(int(self.cv_rounds or recipe.n_rounds), recipe.n_rounds), Event()
        given_rows = None if self.scoring is None else check_array(X)

        def score_fold(shortened: Recipe, fold: tuple[Indices, Indices], seed: int) -> list[float]:
            train, validation = fold
            data = _columns(inputs, train), truth[train]
            ensembles = self._ensembles(*data, shortened, etas, np.random.default_rng(seed), cancelled)
            if given_rows is not None:
                return self._scores_by_scorer(ensembles, given_rows[validation], values[validation])
            held_out = _columns(inputs, validation)
            return [
                self._default_score(truth[validation], each.scores(held_out, len(validation))) for each in ensembles
            ]

        def fold_scores(candidate: Recipe) -> Doubles:
            return np.array(list(pool.map(partial(score_fold, replace(candidate, n_rounds=n_rounds)), folds, seeds)))

        with ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as pool:
            try:
                recipe, scores = self._search(recipe, fold_scores)
            finally:
                cancelled.set()  # After Ctrl-C, this stops the threads that are still fitting.
        self._choose(np.array(etas), scores)
        return self._boost(inputs, truth, recipe, self.eta_, rng)

    def _search(self, recipe: Recipe, fold_scores: Callable[[Recipe], Doubles]) -> tuple[Recipe, Doubles]:
        """Return the recipe to fit, and its scores as folds × etas. A subclass may compare several recipes."""
        return recipe, fold_scores(recipe)

    def _folds(self, values: Array, groups: ArrayLike | None, rng: np.random.Generator) -> FoldRows:
        check_consistent_length(values, groups)
        if len(values) == 1:
            raise ValueError("Cross-validation cannot split one sample. Give at least two rows.")
        seed = int(rng.integers(2**31))
        if isinstance(self.cv, Integral):
            check_scalar(self.cv, "cv", Integral, min_val=2)
            units = None if groups is None else np.asarray(groups)
            return shuffled_folds(int(self.cv), self._strata(values), units, seed)
        folds = check_cv(self.cv, values, classifier=is_classifier(self)).split(values, values, groups)
        every_row = np.arange(len(values))
        return [(every_row[train], every_row[validation]) for train, validation in folds]

    def _scores_by_scorer(self, ensembles: Sequence[TanhSum | RegressorSum], X: Array, y: Array) -> list[float]:
        """Score a fold's ensembles with the user's scorer, by wrapping each in a copy of this estimator."""
        standardised, results = self._scaling.apply(self._varying.apply(X)), []
        for ensemble in ensembles:
            model = copy(self)
            model._ensemble = ensemble
            if self._space and isinstance(ensemble, TanhSum):
                # Validation rows lie in the row space, so the weights outside it do not affect their scores.
                model._ensemble = RowSpaceSum.within(ensemble, self._space)
            model.__dict__.pop("feature_names_in_", None)  # The rows are a plain array by now.
            # On wide data, standardising the rows for each of a scorer's calls would take longer than the boosting.
            model._already_scored = X, model._ensemble.scores(standardised, len(X))
            results.append(float(check_scoring(model, self.scoring)(model, X, y)))
        return results

    def _choose(self, etas: Doubles, scores: Doubles) -> None:
        """Set `eta_` and `cv_results_` from the scores, which are folds × etas.

        A fold with no score, such as one in which no label has an AUC, is left out.
        """
        scored = np.ma.masked_invalid(scores)
        means = scored.mean(axis=0).filled(-np.inf)
        # The tolerance is relative for small scores, which may be in a target's tiny units.
        tie = _TIE * min(abs(means.max()), 1)
        self.eta_ = float(etas[means >= means.max() - tie].max())
        self.cv_results_ = {
            "param_eta": etas,
            "mean_test_score": scored.mean(axis=0).filled(np.nan),
            "std_test_score": scored.std(axis=0).filled(np.nan),
            **{f"split{i}_test_score": row for i, row in enumerate(scores)},
        }
