"""`w2v info`: how a model was made."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import typer

from w2vcli.cli.curve import loss_curve
from w2vcli.cli.display import flattened, print_json, print_table, print_tsv
from w2vcli.cli.options import JsonOption
from w2vcli.cli.queries import ModelArgument, open_model

_TITLES = {
    "settings": "Training settings",
    "text": "Text settings",
    "corpus": "Corpus",
    "blend": "Weights of the blend",
}
_MOST_LISTED = 5


def info(model: ModelArgument, as_json: JsonOption = False) -> None:
    """Show a model's size, settings, corpus figures and loss curve.

    Example: w2v info poem.w2v
    """
    embeddings = open_model(model)
    facts: dict[str, Any] = {"words": len(embeddings), "dim": embeddings.dim}
    if embeddings.subwords:
        facts["subword_pieces"] = len(embeddings.subwords.vectors)
    facts.update(embeddings.info)
    if "text" in facts and not as_json:  # These lists are long, and say little to a reader.
        recipe = embeddings.recipe
        facts["text"] = {**recipe.to_json(), "phrases": sum(map(len, recipe.phrases))}
        digests = [digests for _, digests in recipe.stopwords.lists]
        facts["text"]["stopwords"] = sum(map(len, [*digests, recipe.stopwords.short_digests]))
        del facts["text"]["stopword_lists"], facts["text"]["short_stopword_digests"]
        del facts["text"]["version"]
    losses = embeddings.losses
    if as_json:
        print_json({**facts, "losses": losses})
    elif sys.stdout.isatty():
        sections = {name: part for name, part in facts.items() if isinstance(part, dict)}
        _show(str(model), {name: value for name, value in facts.items() if name not in sections})
        for name, section in sections.items():
            _show(_TITLES.get(name, name), section)
        _show_losses(losses)
    else:
        facts["loss"] = dict(enumerate(losses, 1))
        print_tsv((name, _plain(value)) for name, value in flattened(facts))


def _plain(value: Any) -> str:
    is_plain = isinstance(value, str) and value.isprintable()
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _readable(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        more = f" and {len(value) - _MOST_LISTED:,} more" if len(value) > _MOST_LISTED else ""
        return ", ".join(map(_readable, value[:_MOST_LISTED])) + more
    return f"{value:g}" if isinstance(value, float) else _plain(value)


def _show(title: str, facts: Mapping[str, Any]) -> None:
    rows = [
        (name.replace("_", " "), _readable(value))
        for name, value in facts.items()
        if value not in (None, [])
    ]
    if rows:
        print_table(title, ["", ""], rows, numbers=False)


def _show_losses(losses: Sequence[float]) -> None:
    if len(losses) == 1:
        typer.secho(f"Loss: {losses[0]:.4f} in its one epoch", bold=True)
    elif losses:
        typer.secho(
            f"Loss: {losses[0]:.4f} to {losses[-1]:.4f} in {len(losses):,} epochs", bold=True
        )
        typer.echo(loss_curve(losses, min(60, max(1, shutil.get_terminal_size().columns - 11)), 6))
