"""The base of RaSE and the random-projection ensembles.

Both draw many blocks of random subspaces or projections, and keep the best classifier of each block. Those winners
vote, and the share of their votes is compared with a fitted threshold.
"""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.core.arrays import Array
from hetbench.core.seeds import generator
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.kernels.layout import VaryingColumns


def vote_threshold(votes: Array, y: Array, n_voters: int) -> float:
    """Return the threshold on the share of votes that gives the fewest training errors.

    The candidates are (j + ½)/n_voters. Of several equally good ones, it takes the nearest to the middle of their
    range.
    """
    ones, zeros = (np.bincount(votes[y == label], minlength=n_voters + 1).cumsum()[:-1] for label in (1, 0))
    errors = ones - zeros  # This differs from the number of errors by a constant.
    tied = np.flatnonzero(errors == errors.min())
    return float(tied[np.abs(tied - (tied[0] + tied[-1]) / 2).argmin()] + 0.5) / n_voters


class BlockEnsemble(ClassifierMixin, BaseEstimator):
    """A vote among the winners of many blocks. Subclasses get the non-constant features, minus their medians."""

    n_blocks: int
    n_candidates: int
    random_state: Any

    def _select(self, X: Array, y: Array, rng: np.random.Generator) -> Array:
        """Store each block's winner, and return how many winners predict class 1 for each training row."""
        raise NotImplementedError

    def _count_votes(self, X: Array) -> Array:
        raise NotImplementedError

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose each block's winner, and the threshold of their vote.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers, in at least 4 rows.
        y : array-like of shape (n_samples,)
            Two classes.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        for name in "n_blocks", "n_candidates":
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        features, target = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise ValueError(f"Only binary classification is supported. y has {found}.")
        if len(features) < 4:
            raise ValueError(f"{type(self).__name__} needs at least 4 training rows, not {len(features)}.")
        self._varying = VaryingColumns.of(features)
        features = self._varying.apply(features)
        # Centring changes no distance, and avoids losing precision to a large offset in float32.
        self._centre = np.median(features, axis=0)
        votes = self._select(features - self._centre, codes, generator(self.random_state))
        self.threshold_ = vote_threshold(votes, codes, self.n_blocks)
        return self

    def _vote_share(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return self._count_votes(self._varying.apply(features) - self._centre) / self.n_blocks

    def decision_function(self, X: ArrayLike) -> Array:
        """Count the votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            The share of winners that vote for the second class, minus the threshold.
        """
        return self._vote_share(X) - self.threshold_

    def predict(self, X: ArrayLike) -> Array:
        """Predict classes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The second class where its share of the votes is above the threshold, and otherwise the first.
        """
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
