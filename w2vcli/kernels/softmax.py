"""The exact network of the textbooks, with its backward pass and optimisers.

hidden = dropout(activation(mean of the input rows + hidden bias))
scores = output rows × hidden + output bias
loss   = -log softmax(scores)[target]

reference.py has the same loss and gradients in plain numpy, for a whole batch at once.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.random import draw
from w2vcli.kernels.rows import Matrix, Row, add_scaled, dot
from w2vcli.kernels.simd import address_of
from w2vcli.kernels.windows import Ids

# Adam's constants, as in Keras.
_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = np.float32(0.9), np.float32(0.999), np.float32(1e-7)
_NEGLIGIBLE, _ONE = np.float32(1e-30), np.float32(1)


class Layers(NamedTuple):
    """The network's weights, or their gradients, as views of one flat array."""

    inputs: Matrix
    outputs: Matrix
    hidden_bias: Row
    output_bias: Row
    flat: Row


class Hyperparameters(NamedTuple):
    bias: bool
    relu: bool
    dropout: float
    adam: bool
    batch_size: int
    weight_decay: float


class Optimizer(NamedTuple):
    """Adam's running means, and two counters: predictions in the open batch, and steps taken."""

    means: Row
    squares: Row
    counters: NDArray[np.int64]


class Examples(NamedTuple):
    """Row i of `spans` is (a, b, c, d): the words inputs[a:b] predict each of targets[c:d]."""

    inputs: Ids
    targets: Ids
    spans: NDArray[np.int64]


@kernel
def train_examples(
    layers: Layers,
    gradients: Layers,
    examples: Examples,
    hyper: Hyperparameters,
    optimizer: Optimizer,
    rate: float,
    state: np.uint64,
    units: Matrix,
    scores: Row,
) -> float:
    """Add up gradients and step after each full batch. Returns the summed loss.

    The targets of one example share its softmax, as far as they are in one batch.
    """
    loss, counters = 0.0, optimizer.counters
    for index in range(len(examples.spans)):
        span = examples.spans[index]
        inputs, start = examples.inputs[span[0] : span[1]], span[2]
        while start < span[3]:
            room = hyper.batch_size - counters[0] if hyper.batch_size else span[3]
            targets = examples.targets[start : min(span[3], start + room)]
            state = _forward(layers, inputs, hyper, state, units)
            loss += _predict(layers, targets, units[0], scores)
            _backward(layers, gradients, inputs, hyper, units, scores)
            start += len(targets)
            counters[0] += len(targets)
            if counters[0] == hyper.batch_size:
                _step(layers.flat, gradients.flat, optimizer, hyper, rate)
    return loss


@inlined
def _forward(
    layers: Layers, inputs: Ids, hyper: Hyperparameters, state: np.uint64, units: Matrix
) -> np.uint64:
    """Fill units[0] with the hidden layer, and units[1] with its slope: 0 where a unit is off."""
    hidden, gates = units[0], units[1]
    for j in range(len(hidden)):
        hidden[j], gates[j] = layers.hidden_bias[j], 1
    for word in inputs:
        add_scaled(
            address_of(hidden), 1 / len(inputs), address_of(layers.inputs[word]), hidden.nbytes
        )
    if hyper.relu or hyper.dropout:
        for j in range(len(hidden)):
            state, _, coin = draw(state, 1)
            off = (hyper.relu and hidden[j] <= 0) or coin < hyper.dropout * 2.0**32
            gates[j] = 0 if off else 1 / (1 - hyper.dropout)
            hidden[j] *= gates[j]
    return state


@inlined
def _predict(layers: Layers, targets: Ids, hidden: Row, scores: Row) -> float:
    """Return the summed loss. `scores` gets its gradient: for each target, softmax less one-hot."""
    highest, normaliser = -np.inf, 0.0
    for word in range(len(scores)):
        product = dot(address_of(layers.outputs[word]), address_of(hidden), hidden.nbytes)
        scores[word] = product + layers.output_bias[word]
        highest = max(highest, scores[word])
    loss = 0.0
    for target in targets:
        loss += highest - scores[target]
    for word in range(len(scores)):
        scores[word] = np.exp(np.float32(max(scores[word] - highest, -40)))
        normaliser += scores[word]
    for word in range(len(scores)):
        scores[word] *= len(targets) / normaliser
    for target in targets:
        scores[target] -= 1
    return float(loss + len(targets) * np.log(normaliser))


@inlined
def _backward(
    layers: Layers,
    gradients: Layers,
    inputs: Ids,
    hyper: Hyperparameters,
    units: Matrix,
    errors: Row,
) -> None:
    """Add one example to `gradients`. units[2] gets the gradient of the hidden layer."""
    hidden, gates, back = units[0], units[1], units[2]
    for j in range(len(back)):
        back[j] = 0
    for word in range(len(errors)):
        add_scaled(address_of(back), errors[word], address_of(layers.outputs[word]), back.nbytes)
        add_scaled(
            address_of(gradients.outputs[word]), errors[word], address_of(hidden), back.nbytes
        )
        gradients.output_bias[word] += errors[word] * hyper.bias
    for j in range(len(back)):
        back[j] *= gates[j]
        gradients.hidden_bias[j] += back[j] * hyper.bias
    for word in inputs:
        add_scaled(
            address_of(gradients.inputs[word]), 1 / len(inputs), address_of(back), back.nbytes
        )


@inlined
def _step(
    weights: Row, gradients: Row, optimizer: Optimizer, hyper: Hyperparameters, rate: float
) -> None:
    """Move against the batch's mean gradient, and open a new batch."""
    means, squares, counters = optimizer
    share, decay, size = close_batch(counters, hyper, rate)
    for i in range(len(weights)):
        gradient = share * gradients[i] + decay * weights[i]
        move, means[i], squares[i] = descend(gradient, means[i], squares[i], size, hyper.adam)
        weights[i] -= move
        gradients[i] = 0


@inlined
def close_batch(
    counters: NDArray[np.int64], hyper: Hyperparameters, rate: float
) -> tuple[np.float32, np.float32, np.float32]:
    """Count a step. Returns the factors on the summed gradient and on the weights, and its size."""
    share, steps = np.float32(1 / counters[0]), float(counters[1] + 1)
    counters[0], counters[1] = 0, counters[1] + 1
    if hyper.adam:
        rate = rate * np.sqrt(1 - float(_SQUARE_DECAY) ** steps) / (1 - float(_MEAN_DECAY) ** steps)
    return share, np.float32(hyper.weight_decay), np.float32(rate)


@inlined
def descend(gradient: Any, mean: Any, square: Any, size: np.float32, adam: bool) -> Any:
    """How far to move, and Adam's new running means. Python may call this with whole arrays."""
    if not adam:
        return size * gradient, mean, square
    mean = _MEAN_DECAY * mean + (_ONE - _MEAN_DECAY) * gradient
    square = _SQUARE_DECAY * square + (_ONE - _SQUARE_DECAY) * gradient * gradient
    move = size * mean / (np.sqrt(square) + _EPSILON)
    # The running means of a dead unit would decay into denormal numbers, which are very slow.
    return move, mean * np.float32(abs(mean) > _NEGLIGIBLE), np.maximum(square, _NEGLIGIBLE)
