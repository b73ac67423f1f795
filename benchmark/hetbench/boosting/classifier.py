"""The paper's booster as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from hetbench.boosting.booster import PaperBooster, check_choice, check_not_negative
from hetbench.boosting.draws import Sizes
from hetbench.boosting.recipe import BINARY_LOSSES
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.core.seeds import generator
from hetbench.fitting.classifiers import ClassifierBase, probabilities, unfitted_on_failure
from hetbench.kernels.layout import padded


class PaperClassifier(ClassifierBase, PaperBooster):
    """The base class of Algorithm 1 for classes or labels. Subclasses decide how the penalty η is chosen."""

    loss: str

    def _set_loss(self, truth: Array) -> None:
        check_choice(self.loss, "loss", ("auto", *BINARY_LOSSES, "pick_all_labels"))
        is_binary = not self._is_multilabel and len(self.classes_) == 2
        if self.loss in BINARY_LOSSES and not is_binary:
            found = f"{len(self.classes_)} {'labels' if self._is_multilabel else 'classes'}"
            raise ValueError(
                f"Only binary classification is supported. The {self.loss} loss needs two classes, and y has {found}: "
                "use loss='pick_all_labels' or 'auto'."
            )
        self.loss_ = self.loss if self.loss != "auto" else "logistic" if is_binary else "pick_all_labels"

    def _targets(self, truth: Array) -> Floats:
        return padded(np.where(truth[:, 1:], 1, -1).T if self.loss_ in BINARY_LOSSES else truth.T)

    def _decision(self, scores: Doubles) -> Doubles:
        """Return the scores in scikit-learn's shape, which is a vector for two classes."""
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
            A vector for two classes, positive for the second; otherwise one column for each class or label.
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
            One array for each round, in the shape that `decision_function` gives.
        """
        return map(self._decision, self._staged_scores(X))

    def predict_proba(self, X: ArrayLike) -> Doubles:
        """Compute the probabilities that the loss implies.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class or label. Rows sum to 1, for multi-label targets too: they are the softmax of F.
        """
        return probabilities(self._scores(X), self.loss_)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict classes or labels.

        The pick-all-labels loss only ranks the labels, so a row that has no label is still given the most likely ones.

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.classifier_tags.multi_label = self.loss not in BINARY_LOSSES
        return tags


class HetBoostClassifier(PaperClassifier):
    """Gradient boosting of learners a·tanh(x̃ᵀw + v) + b, each on its own random compression x̃ of the features.

    This is Algorithm 1 of Reeve, Kabán and Bootkrajang (2022). Features are standardised internally, and constant ones
    are left out. y may be binary, multi-class, or a 0/1 matrix of labels.

    Parameters
    ----------
    projection : {"subspace", "gaussian", "none"}, default="subspace"
        What a learner sees: k distinct features, a Gaussian projection to k dimensions, or all features (the paper's
        HD). By default k is drawn anew each round, between 1 and half the rank of the data.
    loss : {"auto", "logistic", "exponential", "pick_all_labels"}, default="auto"
        "auto" is logistic for two classes and pick-all-labels otherwise. Logistic and exponential need two classes.
    eta : float, default=1e-5
        The strength η of the penalty. On n rows, a learner's penalty is eta·√(k/n)·(a² + b²).
    learning_rate : float, default=0.1
        The shrinkage ε, by which each learner is multiplied.
    n_estimators : int, default=1000
        The number of rounds, each of which adds one learner.
    max_iter : int, default=10
        The most L-BFGS iterations in a round. Stopping early is part of the method.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.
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
        *,
        sizes: Sizes = "exponential",
        size_exponent: float = 0.5,
        sampling: str = "uniform",
        base_learner: Any = None,
    ) -> None:
        self.projection = projection
        self.loss = loss
        self.eta = eta
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.random_state = random_state
        self.sizes = sizes
        self.size_exponent = size_exponent
        self.sampling = sampling
        self.base_learner = base_learner

    @unfitted_on_failure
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
        eta = check_not_negative(self.eta, "eta")
        return self._boost(*self._prepare(X, y), eta, generator(self.random_state))
