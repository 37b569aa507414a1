"""The settings that a request leaves open, chosen from the size of the corpus.

docs/training.md gives these rules, and docs/benchmarks.md the scores that they reach.
"""

from typing import Any

from w2vcli.training.options import Settings
from w2vcli.training.request import Request, possible_losses

SEED = 1
TINY_TOKENS, TINY_WORDS = 2_000, 400
"""Up to this size the exact softmax is quick, and sampling would only add noise."""

FOR_OWN_PAIRS = {"min_count": 1, "vectors": "input", "subwords": False}
"""Such pairs may be of any two kinds of thing, such as users and songs, with ids for names."""


def default_min_count(tokens: int) -> int:
    """1 for a poem, and one more for each tenfold from 10,000 tokens, up to 5."""
    return min(5, max(1, len(str(tokens)) - 3))


def complete(
    request: Request, tokens: int, words: int, workers: int, tokens_before: int = 0
) -> Settings:
    """Fill in a request for a corpus of so many tokens and kept words."""
    losses = possible_losses(request)
    tiny = tokens + tokens_before <= TINY_TOKENS and words <= TINY_WORDS
    loss = "softmax" if tiny and "softmax" in losses else losses[0]
    chosen: dict[str, Any] = {"model": "skipgram", "dim": 100, "window": 5, "seed": SEED}
    chosen |= {"loss": loss, "workers": workers, **request}
    by_loss = (
        _for_softmax(chosen, tokens, tiny) if loss == "softmax" else _for_sampling(chosen, tokens)
    )
    return Settings(**by_loss | chosen)


def _for_softmax(chosen: Request, tokens: int, tiny: bool) -> Request:
    batch_size = chosen.get("batch_size", 0 if tiny else 256)
    if chosen.get("optimizer", "adam") == "adam":
        lr = 0.02 if batch_size == 0 else 0.003
    else:
        lr = 1.0 if batch_size == 0 else min(1.0, 0.02 * batch_size)
    return {
        "batch_size": batch_size,
        "lr": lr,
        "epochs": 300 if batch_size == 0 else _clamp(round(200_000 / tokens), 5, 300),
        "weight_decay": float(f"{0.01 / tokens:.2g}") if tiny else 0.0,
        "sample": 0.0,
        "subwords": False,
        "vectors": "input",
        "center": False,
    }


def _for_sampling(chosen: Request, tokens: int) -> Request:
    negative = chosen["loss"] == "negative"
    return {
        "negative": 5 if negative else 0,
        "lr": 0.05,
        "epochs": _clamp(round(5 * (2e7 / tokens) ** 0.5), 5, 200),
        "sample": 1e-4,
        "subwords": False,
        "vectors": "input",
        "center": True,
    }


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(high, value))
