"""A plain version of windows, and gradients by finite differences."""

import numpy as np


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
