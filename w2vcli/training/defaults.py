"""The settings that a request leaves open, chosen from the size of the corpus.

docs/training.md gives these rules, and docs/benchmarks.md the scores that they reach.
"""

from w2vcli.training.options import Settings
from w2vcli.training.request import Request, possible_losses

TINY_TOKENS, TINY_WORDS = 2_000, 400
"""Up to this size the exact softmax is quick, and sampling would only add noise."""
LARGE_TOKENS = 5_000_000
"""From here on CBOW scores higher than skip-gram in the same time."""

FOR_OWN_PAIRS = {"min_count": 1, "vectors": "input"}
"""Such pairs may join two kinds of thing, such as users and songs."""


def default_min_count(tokens: int) -> int:
    """1 below 10,000 tokens, and one more for each tenfold, up to 5."""
    return _clamp(len(str(tokens)) - 3, 1, 5)


def complete(
    request: Request, tokens: int, words: int, workers: int, tokens_before: int = 0
) -> Settings:
    """Fill in a request for a corpus of so many tokens and kept words.

    `tokens_before` were seen by the model that training starts from.
    """
    losses = possible_losses(request)
    tiny = tokens + tokens_before <= TINY_TOKENS and words <= TINY_WORDS
    chosen: Request = {
        "model": "cbow" if tokens >= LARGE_TOKENS else "skipgram",
        "loss": "softmax" if tiny and "softmax" in losses else losses[0],
        "dim": 100,
        "window": 5,
        "subwords": False,
        "seed": 1,
        "workers": workers,
    } | request
    if chosen["loss"] == "softmax":
        chosen |= _for_softmax(chosen, tokens, tiny)
    else:
        chosen |= _for_large_vocabularies(chosen, tokens, tokens_before)
    return Settings(**chosen | request)


def _for_softmax(chosen: Request, tokens: int, tiny: bool) -> Request:
    batch_size = chosen.get("batch_size", 0 if tiny else 256)
    if chosen.get("optimizer", "adam") == "adam":
        lr = 0.003 if batch_size else 0.02
    else:
        lr = min(1.0, 0.02 * batch_size) if batch_size else 1.0
    return {
        "batch_size": batch_size,
        "lr": lr,
        "epochs": _clamp(round(200_000 / tokens), 5, 300) if batch_size else 300,
        # Without it, what a few sentences leave undecided would be settled by the seed.
        "weight_decay": _rounded(0.01 / tokens) if tiny else 0.0,
        "sample": 0.0,
        "vectors": "input",
        "center": False,
    }


def _for_large_vocabularies(chosen: Request, tokens: int, tokens_before: int) -> Request:
    cbow, tree = chosen["model"] == "cbow", chosen["loss"] == "hierarchical"
    in_all = tokens + tokens_before
    # More than 15 passes overfit, unless the corpus is so short that it gives too few updates.
    epochs = min(15, 12 * (2e7 / in_all) ** 0.15)
    if chosen["subwords"]:
        epochs *= 0.6  # Pieces are trained by many words, and settle sooner.
    by_model = {"window": 15, "lr": 0.075} if cbow else {"lr": 0.05}
    by_loss = (
        {"vectors": "input", "lr": 0.05 if cbow else 0.025}
        if tree
        else {"vectors": "mean", "negative": 11 if cbow else 5, "noise_power": 0.5}
    )
    return {
        **by_model,
        **by_loss,
        "epochs": _clamp(round(max(epochs, 100_000 / in_all)), 5, 500),
        "sample": _rounded(min(0.01, max(1e-4, 30 / tokens))),
        # Input and output rows lean opposite ways, so their mean is near the centre already.
        "center": chosen.get("vectors", by_loss["vectors"]) != "mean",
    }


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(high, value))


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
