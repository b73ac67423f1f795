"""The base class of the boosting classifiers, and helpers for the `fit` methods of all estimators."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from numbers import Real
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data
from threadpoolctl import threadpool_limits

from hetbench.core.arrays import Array, Doubles
from hetbench.kernels.layout import VaryingColumns

Fit = TypeVar("Fit", bound=Callable[..., Any])

_DTYPES = [np.float64, np.float32]
_FEW_GROUPS = 5
_BLAS_IS_LIMITED = Lock()


def unfitted_on_failure(fit: Fit) -> Fit:
    """Decorate `fit`, so that an error or an interruption leaves the estimator unfitted.

    Otherwise a failed refit could leave parts of the old model mixed with parts of the new one.
    """

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            for name in [name for name in vars(self) if name.endswith("_")]:  # `check_is_fitted` looks for these.
                delattr(self, name)
            raise

    return cast(Fit, guarded)


def warns_of_misplaced_weights(fit: Fit) -> Fit:
    """Decorate `fit(X, y, groups)`, so that it warns if its third argument looks like sample weights.

    Most of scikit-learn's estimators take the sample weights in that position.
    """

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 3 and _look_like_weights(
            np.asarray(args[2]), np.asarray(args[1]) if is_classifier(self) else None
        ):
            remedy = "Write sample_weight=…" if has_fit_parameter(self, "sample_weight") else "It takes none: omit them"
            warnings.warn(
                f"The third argument of {type(self).__name__}.fit is groups, but these values look like sample "
                f"weights. {remedy} or, if they do name groups, write groups=….",
                stacklevel=2,
            )
        return fit(self, *args, **kwargs)

    return cast(Fit, guarded)


def _look_like_weights(values: Array, classes: Array | None) -> bool:
    """Return whether the values are more likely to be sample weights than the names of groups.

    They are if they have fractions, are floats with very few distinct values, or are constant within each class.
    """
    if values.ndim != 1 or values.dtype.kind not in "iuf" or not (values >= 0).all():
        return False
    if values.dtype.kind == "f" and ((values != values.round()).any() or len(np.unique(values)) < _FEW_GROUPS):
        return True
    if classes is None or classes.shape != values.shape:
        return False
    return len(set(zip(classes.tolist(), values.tolist(), strict=True))) == len(set(classes.tolist()))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread inside the block.

    The limit applies to the whole process, so if fits overlap in threads, only the first one sets it. A later one would
    take the limit for the original thread count, and restore that when it ended.
    """
    if not _BLAS_IS_LIMITED.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        _BLAS_IS_LIMITED.release()


def l2_logistic(C: float, max_iter: int) -> LogisticRegression:
    """Return an unfitted L2-penalised logistic regression, in any supported version of scikit-learn.

    Version 1.10 deprecates `C` in favour of its inverse, `alpha`, which earlier versions do not have.
    """
    if not (isinstance(C, Real) and C > 0):
        raise ValueError(f"C must be a number above 0, not {C!r}.")
    model = LogisticRegression(max_iter=max_iter)
    return model.set_params(alpha=1 / C) if hasattr(model, "alpha") else model.set_params(C=C)


def probabilities(scores: Doubles, loss: str) -> Doubles:
    """Convert samples × outputs scores to the probabilities that the loss implies, one for each class or label."""
    if loss == "pick_all_labels":
        return softmax(scores, axis=1)
    log_odds = 2 * scores if loss == "exponential" else scores
    return expit(np.hstack([-log_odds, log_odds]))


class ClassifierBase(ClassifierMixin, BaseEstimator):
    """A base classifier that validates the input, drops constant features, and encodes and decodes the labels."""

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, NDArray[np.bool_]]:
        """Validate the training data, and return its non-constant features and the indicator matrix of y."""
        features, target = validate_data(self, X, y, dtype=_DTYPES, multi_output=True)
        self._varying = VaryingColumns.of(features)
        return self._varying.apply(features), self._indicators(target)

    def _indicators(self, target: Any) -> NDArray[np.bool_]:
        """Return y as a boolean matrix with a column for each class or label, and set `classes_`."""
        target = target.toarray() if issparse(target) else target
        self._label_dtype = None
        if target.ndim == 2 and target.shape[1] > 1:
            if not np.isin(target, (0, 1)).all():
                raise ValueError("y has several columns, so it is multi-label and must hold only 0 and 1.")
            if not target.any():
                raise ValueError("y has no positive label at all, so there is nothing to learn.")
            self._label_dtype, self.classes_ = target.dtype, np.arange(target.shape[1])
            return target.astype(bool)
        target = column_or_1d(target, warn=True)
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        return codes[:, None] == np.arange(len(self.classes_))

    def _test_data(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._varying.apply(validate_data(self, X, dtype=_DTYPES, reset=False))

    @property
    def _is_multilabel(self) -> bool:
        return self._label_dtype is not None

    def _labels(self, probability: Doubles, threshold: float) -> Array:
        """Return the most probable class or, for a multi-label target, the labels above the threshold."""
        if self._is_multilabel:
            return (probability > threshold).astype(self._label_dtype)
        return self.classes_[probability.argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
