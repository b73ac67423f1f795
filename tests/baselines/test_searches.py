"""Each fast search must find the same winner as a brute-force search, even when there are ties."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hetbench.baselines import discriminants, neighbours
from hetbench.baselines.rase import draw_candidates, reweigh
from hetbench.baselines.rp_ensemble import haar_projections
from hetbench.baselines.voting import vote_threshold


def plain_votes(X, y, k, queries=None):
    distances = (((X if queries is None else queries)[:, None] - X) ** 2).sum(axis=2).astype(float)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    nearest = np.lexsort((np.broadcast_to(y, distances.shape), distances))[:, :k]  # a tie goes to class 0
    return y[nearest].sum(axis=1) > k / 2


def grid_data(seed, n, levels):
    """Return data of small whole numbers, so that distances are exact and often tied."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, levels, (n, 10))
    y = (X[:, 0] + X[:, 1] + rng.integers(0, levels, n) > 1.7 * (levels - 1)).astype(int)
    y[:2] = 0, 1
    return rng, X, y


@given(st.integers(0, 999), st.sampled_from([13, 16, 41, 90]), st.sampled_from([2, 4, 50]))
def test_neighbour_search_finds_the_brute_force_winner(seed, n, levels):
    rng, X, y = grid_data(seed, n, levels)
    search = neighbours.LeaveOneOutSearch(y)
    for _ in range(2):  # the second block visits the rows in another order
        candidates, sizes = draw_candidates(rng, np.ones(10), 15, 9)
        errors = [
            [(plain_votes(X[:, features[:size]], y, k) != y).sum() for k in neighbours.NEIGHBOURS]
            for features, size in zip(candidates, sizes, strict=True)
        ]
        winner, which = np.unravel_index(np.argmin(errors), np.shape(errors))
        assert search.best(X.T, candidates, sizes) == (winner, neighbours.NEIGHBOURS[which])


@pytest.mark.parametrize("k", neighbours.NEIGHBOURS)
def test_neighbour_votes_match_brute_force(k):
    rng, X, y = grid_data(k, 650, 5)
    queries = rng.integers(0, 5, (37, 10))
    np.testing.assert_array_equal(neighbours.predicts_one(X.T, y, k, queries.T), plain_votes(X, y, k, queries))
    np.testing.assert_array_equal(neighbours.predicts_one(X.T, y, k), plain_votes(X, y, k))


@given(st.integers(0, 999), st.sampled_from([2, 5]))
def test_lda_search_finds_the_brute_force_winner(seed, max_size):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(40, 6)), np.arange(40) % 2
    X[:, :2] += y[:, None]
    X[:, 5] = X[:, 0] - X[:, 1]
    moments, cost = discriminants.Moments.of(X, y), 0.2
    candidates, sizes = draw_candidates(rng, np.ones(6), 60, max_size)

    def independent(features):
        kept = []
        for feature in features:
            kept += [feature] * int(np.linalg.matrix_rank(X[:, [*kept, feature]]) > len(kept))
        return kept

    def score(kept):
        within = np.vstack([X[y == label] - X[y == label].mean(0) for label in (0, 1)])[:, kept]
        delta = (X[y == 1].mean(0) - X[y == 0].mean(0))[kept]
        return cost * (len(kept) + 1) - delta @ np.linalg.solve(within.T @ within / len(X), delta)

    subspaces = [independent(features[:size]) for features, size in zip(candidates, sizes, strict=True)]
    scores = np.array([score(kept) for kept in subspaces])
    first = np.flatnonzero(scores < scores.min() + 1e-9)[0]
    winner, kept = discriminants.best_subspace(moments, candidates, sizes, cost)
    assert (winner, list(kept)) == (first, subspaces[first])


def test_small_systems_match_numpy():
    rng = np.random.default_rng(0)
    factors, right = rng.normal(size=(9, 5, 20)), rng.normal(size=(9, 5))
    expected = np.linalg.solve(factors @ factors.mT, right[..., None])[..., 0]
    np.testing.assert_allclose(discriminants.solve_each(factors @ factors.mT, right), expected)


def test_candidates_follow_successive_weighted_sampling():
    weights = np.array([5.0, 0, 1, 2, 0.5])
    candidates, sizes = draw_candidates(np.random.default_rng(0), weights, 90_000, 3)
    assert stats.chisquare(np.bincount(sizes)[1:]).pvalue > 1e-6
    counts, orders = Counter(map(tuple, candidates[sizes == 3])), list(permutations([0, 2, 3, 4], 3))
    assert set(counts) == set(orders)
    probabilities = [
        np.prod([weights[f] / (8.5 - weights[list(o[:i])].sum()) for i, f in enumerate(o)]) for o in orders
    ]
    assert (
        stats.chisquare([counts[order] for order in orders], np.multiply(probabilities, counts.total())).pvalue > 1e-6
    )


def test_rarely_chosen_features_keep_a_small_weight():
    winners = [np.array([0])] * 97 + [np.array([0, 1])] * 2 + [np.array([1, 2])]
    np.testing.assert_allclose(reweigh(winners, 50)[:4], [0.99, 0.03, 0.002, 0.002])  # 0.1 / ln 50 is 0.026


def test_haar_projections_are_the_orthonormal_factor_of_a_gaussian_matrix():
    gaussian = np.random.default_rng(0).standard_normal((20, 5, 30), np.float32)
    q, r = np.linalg.qr(gaussian.mT)
    expected = (q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]).mT
    np.testing.assert_allclose(haar_projections(np.random.default_rng(0), 20, 5, 30), expected, atol=1e-5)


@given(st.integers(0, 999))
def test_threshold_is_the_middle_minimiser(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 12)
    votes = rng.binomial(20, 0.3 + 0.4 * y)
    levels = np.arange(20) + 0.5
    errors = np.array([((votes > level) != y).sum() for level in levels])
    tied = levels[errors == errors.min()]
    assert vote_threshold(votes, y, 20) == min(tied, key=lambda level: abs(level - (tied[0] + tied[-1]) / 2)) / 20
