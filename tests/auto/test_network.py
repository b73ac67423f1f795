"""The networks' kernels and gradients, compared with plain NumPy, and their training."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from hetbench.auto import descent
from hetbench.auto.descent import adam_step, networks
from hetbench.auto.embedding import SIZE, SLOTS, Column, interpolate_vectors, positions, sum_by_slot
from hetbench.auto.network import Layers, Networks, silu
from hetbench.fitting.losses import Logistic, Softmax, Squared

N, D, NETS, WIDTH = 40, 3, 2, 8


def columns_of(X):
    return [Column.of(at, cells, is_categorical=False) for at, cells in enumerate(X.T)]


def test_a_number_lies_between_its_knots_and_a_category_has_its_own_slot():
    cells, new = np.array([1, 3, 3, 7, np.nan]), np.array([-5, 1, 2, 7, 99, np.nan])
    assert_array_equal(Column.of(0, cells, is_categorical=False).positions(new), [1, 1, 1.5, 3, 3, 0])
    assert_array_equal(Column.of(0, cells, is_categorical=True).positions(new), [0, 1, 0, 3, 0, 0])


def test_only_the_commonest_categories_get_a_slot():
    column = Column.of(0, np.repeat(np.arange(100.0), np.arange(1, 101)), is_categorical=True)
    assert_array_equal(column.positions(np.arange(100.0)), np.r_[np.zeros(70), 1:31])


def test_the_embedding_kernels_are_a_matrix_of_interpolation_and_its_transpose(rng):
    slots, vectors = rng.random((NETS, N, D), "f") * 30, rng.standard_normal((D, SLOTS, NETS, SIZE), "f")
    shares = (1 - np.abs(slots[..., None] - np.arange(SLOTS))).clip(0)
    embedded, sums = np.empty((NETS, N, D, SIZE), "f"), np.zeros_like(vectors)
    interpolate_vectors(slots, vectors, embedded)
    sum_by_slot(slots, embedded, sums)
    assert_allclose(embedded, np.einsum("nijs,jsnk->nijk", shares, vectors), atol=1e-5)
    assert_allclose(sums, np.einsum("nijs,nijk->jsnk", shares, embedded), atol=1e-4)


def test_the_activation_matches_numpy(rng):
    values, bias = 2 * rng.standard_normal((NETS, N, WIDTH), "f"), rng.random((NETS, 1, WIDTH), "f")
    kept, z, slopes = rng.integers(2, size=(N, WIDTH)).astype("f"), values + bias, np.empty_like(values)
    silu(values, bias, kept, slopes)
    assert_allclose(values, kept * z * expit(z), atol=1e-4)
    assert_allclose(slopes, kept * (expit(z) + z * expit(z) * expit(-z)), atol=1e-4)


def test_the_step_of_adam_matches_numpy(rng):
    state, (gradient, rates, decays) = rng.random((4, 50), "f"), rng.random((3, 50), "f")
    weights, first, second, mean = state.astype(float)
    first, second = 0.9 * first + 0.1 * gradient, 0.98 * second + 0.02 * gradient**2
    weights -= rates * (0.5 * first / np.sqrt(second) + 0.25 * decays * weights)
    adam_step(state, gradient, rates, decays, np.array([0.5, 0.25, 0.1], "f"))
    assert_allclose(state, [weights, first, second, 0.9 * mean + 0.1 * weights], atol=1e-5)


@pytest.mark.parametrize("n_outputs", [1, 3])
def test_both_passes_match_the_plain_network(n_outputs, rng):
    X, errors = rng.normal(size=(N, D)), rng.standard_normal((N, n_outputs), "f")
    columns = columns_of(X)
    layers = Layers(np.array([column.basis(X[:, column.at]) for column in columns], "f"), NETS, WIDTH, n_outputs)
    flat, gradient = 0.3 * rng.standard_normal(len(layers.zeros()), "f"), layers.zeros()

    def plain(flat):
        weights = layers.parts(flat)
        return NETS * Networks(columns, layers.vectors(weights), weights).predict((None,) * 4 + (X.T,), ())

    slots, weights = np.array([positions(columns, X.T)] * NETS), layers.parts(flat)
    values, slopes = layers.forward(weights, slots, np.ones((2, N, WIDTH), "f"))
    assert_allclose(values[-1].sum(axis=0), plain(flat), atol=1e-4)

    layers.backward(weights, slots, values, slopes, np.array([errors] * NETS), layers.parts(gradient))
    for step in 1e-6 * rng.normal(size=(5, len(flat))):
        change = np.sum(errors * (plain(flat + step) - plain(flat - step))) / 2
        assert gradient @ step == pytest.approx(change, abs=1e-9 * float(np.linalg.norm(gradient)))


@pytest.mark.parametrize("loss", [Squared(), Logistic(), Softmax()], ids=lambda loss: type(loss).__name__)
def test_an_interaction_is_learnt(loss, rows_of, rng):
    X, folds = rng.normal(size=(300, D)), np.split(np.arange(300), 3)
    rows = rows_of(X, np.eye(2)[1 * (X[:, 0] * X[:, 1] > 0)])
    fitted, held_out = networks(rows, columns_of(X), loss, folds, rng)
    for scores in held_out, fitted.predict(rows.views, rows.views):
        assert np.mean(scores.argmax(axis=1) == rows.truth[:, 1]) > 0.88


def test_a_folds_scores_owe_nothing_to_its_targets(rows_of, rng, monkeypatch):
    monkeypatch.setattr(descent, "EPOCHS", 1)  # The held-out scores do choose the number of stages.
    X, folds = rng.normal(size=(90, D)), np.array_split(rng.permutation(90), 4)
    rows = rows_of(X, X[:, :1])
    changed = rows._replace(truth=rows.truth + 100 * np.isin(np.arange(90), folds[0])[:, None])
    before, after = (
        networks(own, columns_of(X), Squared(), folds, np.random.default_rng(1))[1] for own in (rows, changed)
    )
    assert_array_equal((before == after).ravel(), np.arange(90) < len(folds[0]))
