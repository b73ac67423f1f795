"""The training of the networks, by stochastic gradient descent with AdamW.

One network is trained without each fold. The penalty is weight decay, which starts strong and is relaxed for as long as
the held-out loss falls.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from hetbench.auto.embedding import SIZE, TREND, Column, positions
from hetbench.auto.feature_views import TABLE
from hetbench.auto.network import Layers, Networks, Weights
from hetbench.auto.rows import TrainingRows
from hetbench.auto.stopping import best_stage
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.fitting.losses import NewtonLoss
from hetbench.kernels.jit import kernel

EPOCHS = 100
WIDTH = 64  # the units of a hidden layer
_MOST_SAMPLES, _FEWEST_EPOCHS = 800_000, 10  # These bound the epochs on long data.
_FEWEST_STEPS = 24  # between two checks of the held-out loss
_DROPOUT = 0.05
_RELAXATION = 0.03  # The last weight decay is this share of the first.
_AVERAGED = 8  # The weights that predict are a running mean over about the last eighth of the steps.
_MOMENTUM, _MEMORY = 0.9, 0.98  # Adam's β₁ and β₂
_WARM_UP = 20  # steps
_SMALLEST_GRADIENT = np.float32(1e-9)  # This keeps Adam's moments clear of zero and of the slow subnormal numbers.
_SCORED_AT_ONCE = 512  # rows


@kernel
def adam_step(state: Floats, gradient: Floats, rates: Floats, decays: Floats, factors: Floats) -> None:
    """Take a step of AdamW. The rows of `state` are the weights, the two moments, and the weights' running mean.

    `factors` scales the gradient step, scales the decay, and gives the share of the new weights in the running mean.
    """
    weights, first, second, mean = state[0], state[1], state[2], state[3]
    step, decay, share = factors[0], factors[1], factors[2]
    for k in range(len(gradient)):
        size = abs(gradient[k]) + _SMALLEST_GRADIENT
        first[k] += np.float32(1 - _MOMENTUM) * (gradient[k] + _SMALLEST_GRADIENT * np.float32(1e-4) - first[k])
        second[k] += np.float32(1 - _MEMORY) * (size * size - second[k])
        weights[k] -= rates[k] * (step * first[k] / np.sqrt(second[k]) + decay * decays[k] * weights[k])
        mean[k] += share * (weights[k] - mean[k])


def _first_weights(layers: Layers, columns: list[Column], rng: np.random.Generator) -> Floats:
    """Return random weights, with which a network's scores are zero and it sees each number's trend."""
    flat = layers.zeros()
    weights = layers.parts(flat)
    sds = 0.05, (2 * len(columns)) ** -0.5, layers.width**-0.5, 0, 0.3, 0, 0
    for part, sd in zip(weights, sds, strict=True):
        part[:] = sd * rng.standard_normal(part.shape, np.float32)
    is_numeric = [not column.is_categorical for column in columns]
    weights.embedding[is_numeric, TREND] = np.arange(layers.n_networks * SIZE) % SIZE == 0
    return flat


def _rates_and_decays(layers: Layers, n_rows: int) -> tuple[Floats, Floats]:
    """Return each weight's learning rate and its first weight decay. More rows need less of both."""
    scale = min(1, (600 / n_rows) ** 0.3)
    rates, decays = layers.zeros() + np.float32(0.02 * scale), layers.zeros()
    layers.parts(rates).embedding[:] = 0.2 * scale**1.5
    for part, decay in zip(layers.parts(decays), (1.5 * scale**0.5, 0.1, 0.1, 0.1), strict=False):
        part[:] = decay
    return rates, decays


def _batches(row_weights: Doubles, count: int, size: int, rng: np.random.Generator) -> Indices:
    """Return `count` batches of rows, in which each row occurs in proportion to its weight."""
    shares = np.cumsum(row_weights) / row_weights.sum()
    rows = np.searchsorted(shares[:-1], (np.arange(count * size) + rng.random()) / (count * size), "right")
    return rng.permutation(rows).reshape(count, size)


def _descent(
    layers: Layers,
    start: Floats,
    slots: Floats,
    training: Sequence[TrainingRows],
    loss: NewtonLoss,
    rng: np.random.Generator,
) -> Iterator[Weights]:
    """Train, and yield the running mean of the weights after each stage of one or more epochs."""
    n = len(slots)
    size = int(np.clip(2 ** round(math.log2(2 * math.sqrt(n))), 16, 256))
    n_fitted = int(np.count_nonzero(training[0].weights))
    per_stage = max(_FEWEST_STEPS, n_fitted // size)
    epochs = min(EPOCHS, max(_MOST_SAMPLES / n, _FEWEST_EPOCHS))
    n_stages = max(round(epochs * n_fitted / (per_stage * size)), 1)

    state, gradient = np.array([start, 0 * start, 0 * start, start]), layers.zeros()
    weights, into, (rates, decays) = layers.parts(state[0]), layers.parts(gradient), _rates_and_decays(layers, n)
    truth = training[0].truth.astype(np.float32)
    constants = np.array([[loss.constant(own.truth, own.weights)] for own in training], np.float32)
    # Each step takes its dropout from a random window of these rows, which is faster than drawing new ones.
    kept = ((rng.random((5 * size, layers.width)) >= _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    for stage in range(n_stages):
        progress, steps = (stage + 1) / n_stages, stage * per_stage + np.arange(1, per_stage + 1)
        pace = min(1, 2.02 - 2 * progress)  # The learning rate falls to almost nothing in the second half.
        unbiased = np.minimum(steps / _WARM_UP, 1) * np.sqrt(1 - _MEMORY**steps) / (1 - _MOMENTUM**steps)
        decay, share = np.full(per_stage, pace * _RELAXATION**progress), np.minimum(_AVERAGED / steps, 1)
        factors = np.column_stack([pace * unbiased, decay, share]).astype(np.float32)
        batches = np.stack([_batches(own.weights, per_stage, size, rng) for own in training], axis=1)
        offsets = rng.integers(4 * size, size=(per_stage, 2)).tolist()
        for batch, its_factors, its_offsets in zip(batches, factors, offsets, strict=True):
            its_slots = slots.take(batch, axis=0)
            values, slopes = layers.forward(weights, its_slots, [kept[at : at + size] for at in its_offsets])
            errors = (loss.expected(values[-1] + constants) - truth.take(batch, axis=0)) / np.float32(size)
            layers.backward(weights, its_slots, values, slopes, errors, into)
            adam_step(state, gradient, rates, decays, its_factors)
        yield layers.parts(state[3].copy())


def _held_out(layers: Layers, weights: Weights, slots: Floats, folds: Sequence[Indices]) -> Floats:
    """Return each network's scores on its own fold, in the order of the concatenated folds."""
    longest, all_kept = max(map(len, folds)), [np.ones((_SCORED_AT_ONCE, layers.width), np.float32)] * 2
    rows = np.array([np.resize(fold, longest) for fold in folds])
    parts = (slots[rows[:, at : at + _SCORED_AT_ONCE]] for at in range(0, longest, _SCORED_AT_ONCE))
    scores = np.concatenate([layers.forward(weights, part, all_kept)[0][-1] for part in parts], axis=1)
    return np.vstack([own[: len(fold)] for own, fold in zip(scores, folds, strict=True)])


def networks(
    rows: TrainingRows,
    columns: list[Column],
    loss: NewtonLoss,
    folds: Sequence[Indices],
    rng: np.random.Generator,
) -> tuple[Networks, Doubles]:
    """Train one network without each fold, and return their mean and their held-out scores.

    All are stopped at the stage with the lowest held-out loss. Neither result includes the constant score.
    """
    table, training = rows.views[TABLE], [rows.without(fold) for fold in folds]
    basis = np.array([column.basis(table[column.at]) for column in columns], np.float32)
    layers, slots = Layers(basis, len(folds), WIDTH, rows.truth.shape[1]), positions(columns, table)
    descent = _descent(layers, _first_weights(layers, columns, rng), slots, training, loss, rng)
    stages = ((weights, _held_out(layers, weights, slots, folds)) for weights in descent)
    best, held_out = best_stage(stages, rows, loss, folds)
    return Networks(columns, layers.vectors(best), best), held_out
