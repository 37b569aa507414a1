"""Model-written labelled texts, and a model that knows their topics."""

import random

from tests.model.samples import INFO, model_of

TOPICS = {
    "food": ["rice", "fish", "soup", "curry", "ข้าว", "noodle"],
    "sky": ["rain", "wind", "cloud", "storm", "ฝน", "thunder"],
    "zoo": ["tiger", "zebra", "monkey", "lion", "ช้าง", "panda"],
}


def topical_model():
    """The last word of each topic is in no text, so only its vector can tell its label."""
    table = {
        word: [*(float(topic == other) for other in TOPICS), place / 20]
        for topic, words in TOPICS.items()
        for place, word in enumerate(words)
    }
    return model_of({**table, "the": [0.1, 0.1, 0.1, 1]}, info=INFO)


def labelled(rows=60, seed=0, topics=tuple(TOPICS)):
    """Texts and their labels."""
    generator, labels = random.Random(seed), [topics[n % len(topics)] for n in range(rows)]
    return [" ".join(generator.choices(TOPICS[label][:-1], k=4)) for label in labels], labels
