"""The paper's booster as a scikit-learn regressor."""

from collections.abc import Iterator
from typing import Any, Self

from numpy.typing import ArrayLike

from hetbench.boosting.booster import PaperBooster, check_not_negative
from hetbench.boosting.draws import Sizes
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.core.seeds import generator
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.fitting.regressors import RegressorBase, TargetScale
from hetbench.kernels.layout import padded


class PaperRegressor(RegressorBase, PaperBooster):
    """The base class of Algorithm 1 for regression. Subclasses decide how the penalty η is chosen."""

    def _set_loss(self, truth: Array) -> None:
        self.loss_, self._target_scale = "squared", TargetScale.of(truth)

    def _targets(self, truth: Array) -> Floats:
        return padded(self._target_scale.standardised(truth)[None])

    def _in_units(self, scores: Doubles) -> Doubles:
        return self._target_scale.restored(scores[:, 0])

    def predict(self, X: ArrayLike) -> Doubles:
        """Predict the target.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            F(x), the sum of the learners, in the target's own units.
        """
        return self._in_units(self._scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Doubles]:
        """Compute `predict` after each round.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : iterator of ndarray of shape (n_samples,)
            One array for each round.
        """
        return map(self._in_units, self._staged_scores(X))


class HetBoostRegressor(PaperRegressor):
    """The algorithm of `HetBoostClassifier` for regression, with the squared loss (F − y)² on a standardised y.

    Features are standardised internally too, and constant ones are left out.

    Parameters
    ----------
    projection : {"subspace", "gaussian", "none"}, default="subspace"
        What a learner sees: k distinct features, a Gaussian projection to k dimensions, or all features (the paper's
        HD). By default k is drawn anew each round, between 1 and half the rank of the data.
    eta : float, default=1e-5
        The strength η of the penalty. On n rows, a learner's penalty is eta·√(k/n)·(a² + b²).
        A noisier y needs a larger η.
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
        "squared".
    n_iter_ : int
        The number of rounds that were run.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    See Also
    --------
    HetBoostRegressorCV : The same, with η chosen by cross-validation.

    Notes
    -----
    With more than twice as many features as rows, "gaussian" and "none" are fitted in the space that the rows span.
    The model then contains its standardised training data.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench import HetBoostRegressor
    >>> X, X_test, y, y_test = train_test_split(*make_friedman1(400, noise=1, random_state=0), random_state=0)
    >>> model = HetBoostRegressor(random_state=0).fit(X, y)
    >>> model.score(X_test, y_test) > 0.7
    True
    """

    def __init__(
        self,
        projection: str = "subspace",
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
        y : array-like of shape (n_samples,)
            The target: finite numbers, in any units.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        eta = check_not_negative(self.eta, "eta")
        return self._boost(*self._prepare(X, y), eta, generator(self.random_state))
