"""From the options that were asked for to the settings of a run.

docs/training.md outlines these rules, and docs/benchmarks.md the scores that they reach.
"""

from collections.abc import Mapping

from w2vcli.corpus.encoded import PairLayout
from w2vcli.corpus.vocabulary import Counts
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import UsageError, W2VError
from w2vcli.model.embeddings import Embeddings
from w2vcli.options import checked, declared, declared_defaults, flag
from w2vcli.training.blend import BlendWeights
from w2vcli.training.options import (
    LOSSES,
    SOFTMAX,
    Loss,
    Settings,
    TrainOptions,
    check_options,
    default_min_count,
    possible_losses,
)
from w2vcli.training.weights import Weights

TINY_TOKENS, TINY_WORDS = 2_000, 400
"""Up to this size the exact softmax is quick, and sampling would only add noise."""
_CBOW_TOKENS, _BLENDED_CBOW_TOKENS = 5_000_000, 2_000_000
"""From here on CBOW scores higher than skip-gram in the same time."""
_TOKENS_TO_TRAIN, _FEWEST_BLENDED_EPOCHS = 21_000_000, 9
"""A blended skip-gram makes about as many passes as add up to so many tokens."""

PRESETS: dict[str, Settings] = {
    "encoder-decoder": Settings(
        model="skipgram", loss="softmax", dim=16, window=2, skip_same_word=True, epochs=1000,
        lr=0.001, min_count=1, vectors="input+bias", center=False, bias=True, activation="relu",
        dropout=0.25, optimizer="adam", batch_size=1, weight_decay=0.0, init="glorot",
        keep_best=True,
    ),
    "gensim": Settings(
        model="cbow", loss="negative", dim=100, window=5, epochs=5, lr=0.025, negative=5,
        noise_power=0.75, sample=1e-3, min_count=5, subwords=False, vectors="input", center=False,
        keep_variants=True,
    ),
}  # fmt: skip


def resolve(
    asked: TrainOptions,
    tokens: int,
    counts: Counts,
    pairs: PairLayout | None = None,
    base: Embeddings | None = None,
) -> Settings:
    """Settle every option, for a corpus of so many tokens whose words have these counts.

    Each step fills only what the steps before it left open.
    """
    own_pairs = pairs is not None and "window" not in pairs.options
    settings = _only_settings(asked)  # 1. What the user asked for.
    if pairs:  # 2. What a file of pairs has fixed.
        settings = _fixed_by_pairs(settings, pairs.options)
    if "preset" in asked:  # 3. The preset.
        settings = filled(settings, PRESETS[asked["preset"]])
    if base:  # 4. The model that training goes on from.
        settings = filled(settings | {"dim": base.dim}, _inherited(base))
    if own_pairs:  # 5. Own pairs may join two kinds of thing, such as users and songs.
        settings = filled(settings, {"min_count": 1, "vectors": "input"})
    # 6. The size of the corpus, and 7. the declared defaults.
    can_blend = not (pairs or base)  # Counting needs all the sentences that a model has seen.
    goes_on_from_blend = base is not None and "blend" in base.info
    if settings.get("vectors") == "blend" and not (can_blend or goes_on_from_blend):
        raise UsageError("--vectors blend needs text or tokens, or with --from a blended model.")
    settings = _by_size(
        settings, tokens, counts, int(base.estimated_counts().sum()) if base else 0, can_blend
    )
    settings = filled(settings, declared_defaults(Settings))
    if own_pairs:
        del settings["window"]
    return check_options(settings)


def chosen_settings(asked: TrainOptions) -> Settings:
    """The settings that the user chose, by name or through a preset."""
    return filled(_only_settings(asked), PRESETS.get(asked.get("preset", ""), {}))


def check_base(base: Embeddings, name: str, asked: TrainOptions) -> None:
    """Refuse a model that training cannot go on from, before the corpus is read."""
    if asked.get("dim", base.dim) != base.dim:
        raise UsageError(f"--dim {asked['dim']} does not fit {name}, with {base.dim}.")
    if len(base.index) < len(base):
        raise W2VError(f"A word is in {name} twice. Give each word one vector.")
    try:
        if base.has_network:
            _inherited(base)
        Weights.check_model(base)
    except W2VError as error:
        raise W2VError(f"{name} is damaged: {error}") from None


def filled(settings: Settings, suggested: Settings) -> Settings:
    """Add each suggestion that is still open and that can go with the rest."""
    result, values = dict(settings), dict(suggested)
    for name in sorted(values, key=lambda name: name != "loss"):
        if name not in result and possible_losses({**result, name: values[name]}):
            result[name] = values[name]
    if "lr" not in settings and result.get("loss") != suggested.get("loss"):
        result.pop("lr", None)  # A rate that suits one loss does not suit another.
    if result.get("vectors") == "input+bias" and not result.get("bias"):
        result["vectors"] = "input"
    return _only_settings(result)


def _only_settings(values: Mapping[str, object]) -> Settings:
    settings: Settings = checked(Settings, {name: values.get(name) for name in declared(Settings)})
    return settings


def _fixed_by_pairs(settings: Settings, formed_with: WindowOptions) -> Settings:
    fixed: dict[str, object] = {"window": None, "full_windows_only": False, **formed_with}
    if settings.get("skip_same_word"):
        fixed.pop("skip_same_word", None)  # Such pairs can still be left out.
    for name, value in settings.items():
        if fixed.get(name, value) != value:
            made = f"with {flag(name, fixed[name])}" if name in formed_with else "already"
            raise UsageError(
                f"{flag(name, value)} cannot apply: these pairs were formed {made}. "
                "Leave it out, or train on the text."
            )
    return _only_settings({"model": "skipgram", **settings, **fixed})


def _inherited(base: Embeddings) -> Settings:
    """The settings that carry over, so that old and new vectors stay comparable."""
    names = [name for name, option in declared(Settings).items() if option.inherited]
    kept: Settings = check_options({name: base.info["settings"].get(name) for name in names})
    if kept.get("bias") is False and kept.get("activation") == "linear":
        # A tiny corpus got the plain softmax unasked, and the new text may be too large for it.
        kept = _only_settings({**kept, "loss": None, "bias": None, "activation": None})
    return kept


def _by_size(
    settings: Settings, tokens: int, counts: Counts, tokens_before: int, can_blend: bool
) -> Settings:
    min_count = settings.get("min_count", default_min_count(tokens))
    words = min(int((counts >= min_count).sum()), settings.get("max_vocab", len(counts)))
    is_tiny = tokens + tokens_before <= TINY_TOKENS and words <= TINY_WORDS
    losses = possible_losses(settings)
    loss = SOFTMAX if is_tiny and SOFTMAX in losses else losses[0]
    can_blend = can_blend and loss.allows("vectors", "blend")
    blended_cbow = (
        can_blend
        and tokens >= _BLENDED_CBOW_TOKENS
        and settings.get("model", "cbow") == "cbow"
        and settings.get("vectors", "blend") == "blend"
        and not settings.get("subwords")
    )
    blends = blended_cbow or (
        can_blend and not BlendWeights.of(tokens, max(words, 1)).is_plain_mean
    )
    model = "cbow" if blended_cbow or tokens >= _CBOW_TOKENS else "skipgram"
    settings = _only_settings(
        {
            "model": model,
            "loss": loss.name,
            "min_count": min_count,
            "vectors": "blend" if blends else loss.vectors[0],
        }
        | dict(settings)
    )
    if LOSSES[settings["loss"]].is_exact:
        return filled(settings, _for_exact_loss(settings, tokens, is_tiny))
    if blended_cbow:
        settings = filled(settings, _for_blended_cbow(settings, tokens))
    return filled(settings, _for_sampled_loss(settings, loss, tokens, tokens_before))


def _for_exact_loss(settings: Settings, tokens: int, is_tiny: bool) -> Settings:
    batch_size = settings.get("batch_size", 0 if is_tiny else 256)
    if settings.get("optimizer") == "sgd":
        lr = min(1.0, 0.02 * batch_size) if batch_size else 1.0
    else:
        lr = 0.003 if batch_size else 0.02
    return Settings(
        loss=settings["loss"],
        batch_size=batch_size,
        lr=lr,
        epochs=_clamp(round(200_000 / tokens), 5, 300) if batch_size else 300,
        # A few sentences leave many weights undetermined, and without decay the seed sets them.
        weight_decay=_rounded(0.01 / tokens) if is_tiny else 0.0,
        sample=0.0,
        center=False,
    )


def _for_blended_cbow(settings: Settings, tokens: int) -> Settings:
    """The blend balances CBOW's rows, which makes up for fewer negatives and passes."""
    quick = Settings(
        loss=settings["loss"], negative=5, epochs=max(5, round(0.75 * _passes(tokens)))
    )
    if tokens >= _CBOW_TOKENS or "window" in settings or "sample" in settings:
        return quick
    # The counted vectors weigh most here, and have seen the wide window, so the network can do with
    # a narrower one.
    return quick | Settings(window=8, lr=0.11, sample=3e-5, epochs=11)


def _passes(tokens: int) -> float:
    """More than 15 passes overfit, and a long corpus needs fewer."""
    return float(min(15, 12 * (2e7 / tokens) ** 0.15))


def _for_sampled_loss(settings: Settings, loss: Loss, tokens: int, tokens_before: int) -> Settings:
    cbow, in_all = settings["model"] == "cbow", tokens + tokens_before
    epochs = _passes(in_all)
    if settings.get("subwords"):
        epochs *= 0.6  # N-grams are trained by many words, and settle sooner.
    lr, blends = loss.rates[cbow], settings["vectors"] == "blend"
    if blends and not (cbow or tokens_before or "epochs" in settings):
        # The counted vectors make up for fewer passes, which go at a slightly higher rate.
        fewer = min(epochs, max(_FEWEST_BLENDED_EPOCHS, _TOKENS_TO_TRAIN / tokens))
        epochs, lr = fewer, _rounded(lr * (epochs / fewer) ** 0.25)
    return Settings(
        loss=settings["loss"],
        window=15 if cbow else 5,
        lr=lr,
        negative=11 if cbow else 5,
        # A short corpus gives too few updates in 15 passes.
        epochs=_clamp(round(max(epochs, 100_000 / in_all)), 5, 500),
        sample=_rounded(min(0.01, max(1e-4, 30 / tokens))),
        # Input and output rows have opposite means, so their average is nearly centred already.
        center=settings["vectors"] not in ("mean", "blend"),
    )


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(high, value))


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
