"""word2vec's update rule in plain numpy. The kernels are tested against it."""

import numpy as np


def loss(inputs, targets, signs):
    """Every input row against every target row: +1 for a true target, and -1 for noise."""
    return np.logaddexp(0, -signs * (inputs @ targets.T)).sum()


def changes(inputs, targets, signs, rate):
    """One step down the gradient of `loss`, for the inputs and for the targets."""
    errors = rate * signs / (1 + np.exp(signs * (inputs @ targets.T)))
    return errors @ targets, errors.T @ inputs


def train_example(weights, contexts, target_rows, signs, rate, cbow):
    """Train in place and return the loss. A context is a dict of its rows and their gains."""
    inputs = np.array([weights[list(context)].mean(axis=0) for context in contexts])
    if cbow:
        inputs = inputs.mean(axis=0, keepdims=True)
    before = loss(inputs, weights[target_rows], signs)
    input_changes, target_changes = changes(inputs, weights[target_rows], signs, rate)
    np.add.at(weights, target_rows, target_changes)
    for index, context in enumerate(contexts):
        for row, gain in context.items():
            weights[row] += gain * input_changes[0 if cbow else index]
    return before


def softmax_loss(layers, contexts, target, relu):
    """The textbook network's loss on one example."""
    inputs, outputs, hidden_bias, output_bias = layers
    hidden = inputs[contexts].mean(axis=0) + hidden_bias
    scores = outputs @ (np.maximum(hidden, 0) if relu else hidden) + output_bias
    return np.logaddexp.reduce(scores) - scores[target]


def gradient(function, array, step=1e-6):
    """The gradient of `function()` with respect to `array`, by finite differences."""
    result = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        value = array[index]
        array[index] = value + step
        above = function()
        array[index] = value - step
        result[index] = (above - function()) / (2 * step)
        array[index] = value
    return result


def windows(sentences, size, full_only=False, skip_same=False):
    """Each word with its context words, in corpus order."""
    for words in sentences:
        for at, word in enumerate(words):
            context = words[max(0, at - size) : at] + words[at + 1 : at + size + 1]
            if full_only and len(context) < 2 * size:
                continue
            if context := [other for other in context if not (skip_same and other == word)]:
                yield word, context
