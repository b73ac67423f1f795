import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench.baselines import RaSEKNN, RaSELDA, RPEnsembleKNN, RPEnsembleLDA
from hetbench.baselines.rp_ensemble import haar_projections
from hetbench.baselines.svm import RadialSVM
from hetbench.core.seeds import generator

ENSEMBLES = [RaSELDA, RaSEKNN, RPEnsembleLDA, RPEnsembleKNN]

rng = np.random.default_rng(0)
y = (np.arange(300) % 3 == 0).astype(int)
X = rng.normal(size=(300, 20))
X[:, [3, 7]] += 2 * y[:, None]
X_train, y_train, X_test = X[:120], y[:120], X[120:]


@parametrize_with_checks([*(ensemble(n_blocks=9, n_candidates=8) for ensemble in ENSEMBLES), RadialSVM()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_defaults_are_the_published_sizes():
    assert [(cls().n_blocks, cls().n_candidates) for cls in ENSEMBLES] == [(200, 500)] * 2 + [(500, 50)] * 2


@pytest.mark.parametrize("cls", [RaSELDA, RaSEKNN])
def test_rase_concentrates_on_the_informative_features(cls):
    model = cls(60, 100, random_state=0).fit(X_train, y_train)
    assert set(np.bincount(np.concatenate(model.subspaces_)).argsort()[-2:]) == {3, 7}
    assert max(map(len, model.subspaces_)) <= 10
    assert model.score(X_test, y[120:]) > 0.8  # always saying 0 scores 0.67


def test_rase_lda_never_draws_constants_or_later_copies():
    padded = np.c_[np.ones(120), X_train[:, [3, 7]], -2 * X_train[:, 3]]
    assert set(np.concatenate(RaSELDA(30, 2, random_state=0).fit(padded, y_train).subspaces_)) == {1, 2}


@pytest.mark.parametrize("cls", ENSEMBLES)
def test_the_vote_is_that_of_scikit_learns_own_classifiers(cls):
    model = cls(7, 5, random_state=0).fit(X_train, y_train)
    maps = model.projections_ if hasattr(model, "projections_") else [np.eye(20)[used] for used in model.subspaces_]
    votes = []
    for i, A in enumerate(maps):
        voter = KNeighborsClassifier(model.n_neighbors_[i]) if "KNN" in cls.__name__ else LinearDiscriminantAnalysis()
        votes.append(voter.fit(X_train @ A.T, y_train).predict(X_test @ A.T))
    agree = np.isclose(model.decision_function(X_test) + model.threshold_, np.mean(votes, axis=0))
    assert agree.mean() > 0.9  # scikit-learn's LDA may divide the scatter by n and not n − 2


def test_rp_lda_keeps_the_first_projection_with_the_least_training_error():
    model, draws = RPEnsembleLDA(6, 25, random_state=0).fit(X_train, y_train), generator(0)

    def training_errors(A):
        Z = X_train @ A.T.astype(float)
        zero, one = Z[y_train == 0], Z[y_train == 1]
        pooled = (np.cov(zero.T) * (len(zero) - 1) + np.cov(one.T) * (len(one) - 1)) / (len(Z) - 2)
        scores = (Z - (zero.mean(0) + one.mean(0)) / 2) @ np.linalg.solve(pooled, one.mean(0) - zero.mean(0))
        return ((scores + np.log(len(one) / len(zero)) > 0) != y_train).sum()

    for kept in model.projections_:
        np.testing.assert_array_equal(kept, min(haar_projections(draws, 25, 5, 20), key=training_errors))
