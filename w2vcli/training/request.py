"""Combines options with a preset, a model or a file of pairs, and refuses what cannot go together.

A request is a dict of the options that are settled so far. defaults.py fills in the rest.
"""

from collections.abc import Mapping
from typing import Any

from w2vcli.corpus.draft import PairShape
from w2vcli.errors import UsageError
from w2vcli.training.options import NEGATIVE_OPTIONS, SOFTMAX_OPTIONS, Options, checked, flag

Request = dict[str, Any]

PRESETS: dict[str, Options] = {
    "encoder-decoder": {
        "model": "skipgram",
        "loss": "softmax",
        "dim": 16,
        "window": 2,
        "skip_same_word": True,
        "epochs": 1000,
        "lr": 0.001,
        "min_count": 1,
        "vectors": "input+bias",
        "center": False,
        "bias": True,
        "activation": "relu",
        "dropout": 0.25,
        "optimizer": "adam",
        "batch_size": 1,
        "weight_decay": 0.0,
        "init": "glorot",
        "keep_best": True,
    },
    "gensim": {
        "model": "cbow",
        "loss": "negative",
        "dim": 100,
        "window": 5,
        "epochs": 5,
        "lr": 0.025,
        "negative": 5,
        "noise_power": 0.75,
        "sample": 1e-3,
        "min_count": 5,
        "subwords": False,
        "vectors": "input",
        "center": False,
    },
}
_WINDOW_OPTIONS = ("model", "window", "skip_same_word", "full_windows_only")


def own_request(options: Options) -> Request:
    """The user's options, with the loss that they imply."""
    request = checked(options)
    needs = _loss_needs(request)
    for option, losses in needs.items():
        for other, others in needs.items():
            if not set(losses) & set(others):
                raise UsageError(
                    f"{option} cannot go with {other}: it needs --loss {' or '.join(losses)}."
                )
    if request.get("vectors") == "input+bias" and not request.setdefault("bias", True):
        raise UsageError("--vectors input+bias cannot go with --no-bias.")
    return request


def possible_losses(request: Mapping[str, Any]) -> list[str]:
    """The losses that every option of the request works with."""
    needs = _loss_needs(request).values()
    return [
        loss for loss in ("negative", "softmax", "hierarchical") if all(loss in n for n in needs)
    ]


def _loss_needs(request: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """For each option that works with only some losses, those losses."""
    needs: dict[str, tuple[str, ...]] = {}
    for name, value in request.items():
        if name in SOFTMAX_OPTIONS or value == "input+bias":
            needs[flag(name, value)] = ("softmax",)
        elif name in NEGATIVE_OPTIONS:
            needs[flag(name, value)] = ("negative",)
        elif name == "subwords" and value:
            needs[flag(name)] = ("negative", "hierarchical")
        elif name == "vectors" and value != "input":  # A tree's output rows are not words.
            needs[flag(name, value)] = ("negative", "softmax")
    if "loss" in request:
        needs[flag("loss", request["loss"])] = (request["loss"],)
    return needs


def filled(request: Request, suggested: Mapping[str, Any]) -> Request:
    """Add what a preset or an earlier model suggests, wherever the request leaves room for it."""
    result = dict(request)
    for name in sorted(suggested, key=lambda name: name != "loss"):
        if name not in result and possible_losses({**result, name: suggested[name]}):
            result[name] = suggested[name]
    if "lr" not in request and result.get("loss") != suggested.get("loss"):
        result.pop("lr", None)  # A rate that suits one loss does not suit another.
    if result.get("vectors") == "input+bias" and not result.get("bias"):
        result["vectors"] = "input"
    return result


def fixed_by_pairs(request: Request, shape: PairShape, name: str) -> Request:
    """Add the window options that a file of pairs has settled."""
    settled = {"window": None, "full_windows_only": False, **shape.options}
    for option in _WINDOW_OPTIONS:
        if option not in request or settled.get(option, request[option]) == request[option]:
            continue
        if option == "skip_same_word" and request[option]:
            del settled[option]  # Such pairs can still be left out.
            continue
        made = f"with {flag(option, settled[option])}" if option in shape.options else "already"
        raise UsageError(
            f"{flag(option, request[option])} cannot apply: the pairs in {name} were formed "
            f"{made}. Leave it out, or train on the text."
        )
    return {"model": "skipgram", **request, **settled}
