"""word2vec's update rule in plain numpy. Read this first: the fast kernels are tested against it.

Every word has an input row and an output row. An example is a word and the context around it.
The context's input rows are scored against some output rows, the targets. With negative sampling
these are the word's own, with sign +1, and a few random words', with sign -1. With hierarchical
softmax they are the forks on the word's path in a tree, signed by the turn that it takes. The
exact softmax, which a tiny corpus gets, scores every word: see `softmax_loss`.
"""

from collections.abc import Mapping, Sequence

import numpy as np


def loss(inputs: np.ndarray, targets: np.ndarray, signs: np.ndarray) -> float:
    """The sum of -log σ(sign × input·target) over every input and every target."""
    return float(np.logaddexp(0, -signs * (inputs @ targets.T)).sum())


def changes(
    inputs: np.ndarray, targets: np.ndarray, signs: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """One step down the gradient of `loss`, for the inputs and for the targets."""
    errors = rate * signs / (1 + np.exp(signs * (inputs @ targets.T)))
    return errors @ targets, errors.T @ inputs


def train_example(
    weights: np.ndarray,
    contexts: Sequence[Mapping[int, float]],
    target_rows: Sequence[int],
    signs: np.ndarray,
    rate: float,
    cbow: bool,
) -> float:
    """Train `weights` in place on one example, and return its loss from before the step.

    A context word is `{row: 1}`. With subwords it is the mean of several rows, its own and its
    n-grams', and each has a factor on its learning rate.
    """
    inputs = np.array([weights[list(context)].mean(axis=0) for context in contexts])
    if cbow:  # Skip-gram scores each context word, and CBOW their mean.
        inputs = inputs.mean(axis=0, keepdims=True)
    before = loss(inputs, weights[target_rows], signs)
    input_changes, target_changes = changes(inputs, weights[target_rows], signs, rate)
    np.add.at(weights, target_rows, target_changes)
    for index, context in enumerate(contexts):
        for row, factor in context.items():
            weights[row] += factor * input_changes[0 if cbow else index]
    return before


def softmax_loss(
    layers: Sequence[np.ndarray], contexts: Sequence[int], target: int, relu: bool
) -> float:
    """-log of the chance that the textbook network gives `target`. Training goes down its slope."""
    inputs, outputs, hidden_bias, output_bias = layers
    hidden = inputs[contexts].mean(axis=0) + hidden_bias
    scores = outputs @ (np.maximum(hidden, 0) if relu else hidden) + output_bias
    return float(np.logaddexp.reduce(scores) - scores[target])


def softmax_gradients(
    layers: Sequence[np.ndarray], inputs: np.ndarray, targets: np.ndarray, relu: bool
) -> tuple[float, list[np.ndarray]]:
    """The sum of `softmax_loss` over a batch, and its gradient for each layer.

    `inputs` and `targets` have a row for each context and a column for each word. They hold the
    word's share of the context, and how often it is the context's target.
    """
    input_rows, output_rows, hidden_bias, output_bias = layers
    hidden = inputs @ input_rows + hidden_bias
    gates = hidden > 0 if relu else True
    hidden *= gates
    scores = hidden @ output_rows.T + output_bias
    scores -= scores.max(axis=1, keepdims=True)
    odds = np.exp(np.maximum(scores, -40))  # Smaller numbers would be denormal, and very slow.
    normalisers, counts = odds.sum(axis=1), targets.sum(axis=1)
    loss = float(counts @ np.log(normalisers) - np.vdot(targets, scores))
    errors = odds * (counts / normalisers)[:, None] - targets
    back = errors @ output_rows * gates
    return loss, [inputs.T @ back, errors.T @ hidden, back.sum(axis=0), errors.sum(axis=0)]
