"""Neural networks: an embedding of each column, and then two hidden layers.

Several networks are computed side by side, so most arrays have the networks as their first axis.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hetbench.auto.embedding import SIZE, SLOTS, Column, interpolate_vectors, positions, sum_by_slot
from hetbench.auto.feature_views import TABLE, Views
from hetbench.core.arrays import Doubles, Floats
from hetbench.kernels.elementary import ONE, exp
from hetbench.kernels.jit import kernel

_LOWEST_INPUT = np.float32(-12)  # This keeps the values of unused units clear of the slow subnormal numbers.


class Weights(NamedTuple):
    """The parameters of all the networks, as parts of one flat array."""

    embedding: Floats  # columns × basis functions × (networks · `SIZE`)
    first: Floats  # Each layer is networks × inputs × outputs.
    second: Floats
    last: Floats
    first_bias: Floats  # Each bias is networks × 1 × outputs.
    second_bias: Floats
    last_bias: Floats


@kernel
def silu(values: Floats, bias: Floats, kept: Floats, slopes: Floats) -> None:
    """Replace each value by kept·z·sigmoid(z), where z is the value plus the bias, and store the derivative."""
    for net in range(values.shape[0]):
        for i in range(values.shape[1]):
            for k in range(values.shape[2]):
                z = max(values[net, i, k] + bias[net, 0, k], _LOWEST_INPUT)
                sigmoid = ONE / (ONE + exp(-z))
                values[net, i, k] = kept[i, k] * sigmoid * z
                slopes[net, i, k] = kept[i, k] * sigmoid * (ONE + z * (ONE - sigmoid))


class Layers(NamedTuple):
    """The shape of the networks, and their forward and backward passes."""

    basis: Floats  # columns × slots × basis functions
    n_networks: int
    width: int
    n_outputs: int

    @property
    def shapes(self) -> list[tuple[int, int, int]]:
        n, widths = self.n_networks, (self.width, self.width, self.n_outputs)
        inputs = len(self.basis) * SIZE, self.width, self.width
        layers = [(n, before, after) for before, after in zip(inputs, widths, strict=True)]
        return [(len(self.basis), SLOTS, n * SIZE), *layers, *((n, 1, after) for after in widths)]

    def zeros(self) -> Floats:
        return np.zeros(sum(map(math.prod, self.shapes)), np.float32)

    def parts(self, flat: Floats) -> Weights:
        """Return the weights as views of the flat array."""
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in self.shapes])[:-1])
        return Weights(*(part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)))

    def vectors(self, weights: Weights) -> Floats:
        return (self.basis @ weights.embedding).reshape(-1, SLOTS, self.n_networks, SIZE)

    def forward(self, weights: Weights, slots: Floats, kept: Sequence[Floats]) -> tuple[list[Floats], list[Floats]]:
        """Return the values of every layer, ending with the scores, and the derivatives of the hidden layers."""
        embedded = np.empty((*slots.shape, SIZE), np.float32)
        interpolate_vectors(slots, self.vectors(weights), embedded)
        values, slopes = [embedded.reshape(*slots.shape[:2], -1)], []
        hidden = (weights.first, weights.first_bias, kept[0]), (weights.second, weights.second_bias, kept[1])
        for layer, bias, its_kept in hidden:
            values.append(values[-1] @ layer)
            slopes.append(np.empty_like(values[-1]))
            silu(values[-1], bias, its_kept, slopes[-1])
        return [*values, values[-1] @ weights.last + weights.last_bias], slopes

    def backward(
        self, weights: Weights, slots: Floats, values: list[Floats], slopes: list[Floats], errors: Floats, into: Weights
    ) -> None:
        """Fill `into` with the gradient of the loss, given `errors`, its gradient with respect to the scores."""
        ones = np.ones((1, slots.shape[1]), np.float32)
        for at in 2, 1, 0:
            np.matmul(values[at].swapaxes(1, 2), errors, out=into[1 + at])
            np.matmul(ones, errors, out=into[4 + at])
            layer = weights[1 + at].swapaxes(1, 2)
            errors = errors * layer if layer.shape[1] == 1 else errors @ layer  # NumPy's matmul is slow on one column.
            if at:
                errors *= slopes[at - 1]
        sums = np.zeros((len(self.basis), SLOTS, self.n_networks, SIZE), np.float32)
        sum_by_slot(slots, errors.reshape(*slots.shape, SIZE), sums)
        np.matmul(self.basis.swapaxes(1, 2), sums.reshape(into.embedding.shape), out=into.embedding)


class Networks(NamedTuple):
    """The mean of several fitted networks."""

    columns: list[Column]
    vectors: Floats  # columns × slots × networks × `SIZE`
    weights: Weights

    def predict(self, views: Views, training: Views) -> Doubles:
        """Return the rows' scores. They are computed in float64, so that they do not depend on the batch."""
        fractions, slots = np.modf(positions(self.columns, views[TABLE]).astype(float)[..., None])
        columns, slots, total = np.arange(len(self.columns)), slots[..., 0].astype(int), np.zeros(1)
        for vectors, *layers in zip(np.moveaxis(self.vectors, 2, 0), *self.weights[1:], strict=True):
            embedded = (1 - fractions) * vectors[columns, slots] + fractions * vectors[columns, slots + 1]
            values = embedded.reshape(len(slots), -1)
            for layer, bias in zip(layers[:2], layers[3:], strict=False):
                inputs = np.maximum(values @ layer + bias, _LOWEST_INPUT)
                values = inputs * expit(inputs)
            total = total + values @ layers[2] + layers[5]
        return total / self.vectors.shape[2]
