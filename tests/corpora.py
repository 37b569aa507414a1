"""Small made-up corpora, and the way from sentences to the trainer's parts."""

import random

import numpy as np

from w2vcli.corpus.counted import count_tokens
from w2vcli.tokenizing.token_reading import sentence_blocks
from w2vcli.training.defaults import resolve


def topics(lines=600, seed=0):
    """Sentences that each keep to one of eight topics. A word's first letter names its topic."""
    generator = random.Random(seed)
    words = {topic: [f"{topic}{n}" for n in range(12)] for topic in "abcdefgh"}
    return [generator.choices(words[generator.choice("abcdefgh")], k=12) for _ in range(lines)]


def purity(model):
    """The share of words whose nearest word is of their own topic."""
    return sum(model.neighbors(word, 1)[0].word[0] == word[0] for word in model) / len(model)


def write(path, sentences):
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    return path


def encoded(folder, sentences, min_count=1, max_vocab=None):
    counted = count_tokens(sentence_blocks(sentences), folder / "corpus", "The corpus")
    return counted.encode(min_count, max_vocab)


def settings(**options):
    chosen = {"min_count": 1, "sample": 0.0, "workers": 1, **options}
    return resolve(chosen, 10_000, np.full(100, 100))


def contents(model):
    """Every file of a model folder."""
    return {path.name: path.read_bytes() for path in model.iterdir()}
