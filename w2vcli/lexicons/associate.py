"""The `associate` stage: words between two poles, and whether two groups of them lie apart."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from w2vcli.arrays import Doubles, unit
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import working_folder
from w2vcli.inputs.options import InputFormat
from w2vcli.lexicons.measures import Weat, positions, weat
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model, names_model
from w2vcli.model.word_groups import ChosenWord, WordGroups, as_groups, find_words, without_rejected
from w2vcli.options import PathLike, declared
from w2vcli.plotting.axis_figure import write_axis_figure
from w2vcli.plotting.svg import check_figure
from w2vcli.progress import Report, ignore
from w2vcli.tokenizing.settings import TextSettings


class Position(NamedTuple):
    """A word's mean cosine with pole A less that with pole B, and its 95% interval."""

    word: str
    group: str
    position: float
    low: float
    high: float


@dataclass(frozen=True)
class Association:
    """The `positions`, highest first, and with targets their `weat`.

    `words` has the number of each group's words that were measured, and `median_counts` how often
    the text has them. `resamples` is the number of models of half the corpus, if one was given.
    """

    positions: list[Position]
    weat: Weat | None
    words: dict[str, int]
    median_counts: dict[str, float]
    resamples: int


def associate(
    model: Embeddings | PathLike | Sequence[PathLike],
    words: WordGroups,
    axis: Sequence[str],
    targets: Sequence[str] | None = None,
    output: PathLike | None = None,
    *,
    text: TextSettings | None = None,
    seed: int | None = None,
    workers: int | None = None,
    report: Report = ignore,
) -> Association:
    """Place words between two groups of a word list, with intervals.

    Args:
        model: A model, or a corpus, whose text is then resampled too.
        words: A word list's file, or a mapping from words to their groups.
        axis: The two groups that are the poles. The first is the positive one.
        targets: Two other groups, for WEAT. Without them, all other words are placed.
        output: An SVG figure to draw.
        text: How a corpus is read and cut into words.
        seed: That of the models which are trained on a corpus.
        workers: The cores to train on; by default all.
        report: Is called with a note for each word that was left out or answered by a stand-in.
    """
    groups = _groups_in_use(without_rejected(as_groups(words), report), axis, targets)
    if output:
        check_figure(Path(output), (group for group in groups.values() if group not in axis))
    text = text or TextSettings()
    training = {name: n for name, n in {"seed": seed, "workers": workers}.items() if n is not None}
    with ExitStack() as stack:
        if names_model(model):
            for option in [*text.given(declared(TextSettings)), *(f"--{n}" for n in training)]:
                raise UsageError(f"{option} is for a corpus, but a model was named.")
            vectors, corpus = as_model(model, report), None
        else:
            from w2vcli.inputs.sources import find_sources  # A model needs neither these nor numba.
            from w2vcli.lexicons.resampling import ResampledCorpus

            paths = [model] if isinstance(model, str | os.PathLike) else model
            sources = find_sources(list(map(str, paths)), text, stdin_format=InputFormat.TOKENS)
            folder = stack.enter_context(working_folder(None))
            corpus = ResampledCorpus(sources, text, folder, training, report)
            vectors = corpus.model
        chosen = find_words(vectors, groups, report, may_compose=False)
        a, b, *measured = (_members(chosen, name) for name in (*axis, *(targets or ())))
        placed = [*measured[0], *measured[1]] if targets else _others(chosen, axis)
        cosines = _cosines(vectors, placed, [*a, *b])
        halves = corpus.halves(report) if corpus else ()
        resampled = [_cosines(half, placed, [*a, *b]) for half in halves]

    spans = positions(cosines, len(a), resampled)
    order = np.argsort(-spans[:, 0], kind="stable").tolist()
    if output:
        method = f"95% intervals over the poles' words{' and the text' * bool(corpus)}"
        drawn = [(low, middle, high) for middle, low, high in spans[order].tolist()]
        write_axis_figure(
            Path(output), [placed[n] for n in order], drawn, (axis[0], axis[1]), method
        )
    return Association(
        [Position(placed[n].label, placed[n].group, *spans[n].tolist()) for n in order],
        weat(cosines, len(measured[0]), len(a), resampled) if targets else None,
        dict(Counter(word.group for word in chosen)),
        _median_counts(vectors, chosen),
        len(resampled),
    )


def _median_counts(model: Embeddings, chosen: list[ChosenWord]) -> dict[str, float]:
    if model.counts is None:
        return {}
    counts: dict[str, list[int]] = {}
    for word in chosen:
        counts.setdefault(word.group, []).append(int(model.counts[model.index[word.entry.word]]))
    return {group: float(np.median(own)) for group, own in counts.items()}


def _groups_in_use(
    groups: dict[str, str], axis: Sequence[str], targets: Sequence[str] | None
) -> dict[str, str]:
    named = [*axis, *(targets or ())]
    if len(axis) != 2 or (targets and len(targets) != 2) or len(set(named)) < len(named):
        raise UsageError("--axis and --targets each name two groups, and no group twice.")
    known = dict.fromkeys(filter(None, groups.values()))
    for name in named:
        if name not in known:
            has = f"It has: {', '.join(list(known)[:20])}." if known else "Put one after a tab."
            raise W2VError(f"The list has no group '{name}'. {has}")
    return {word: group for word, group in groups.items() if not targets or group in named}


def _members(chosen: list[ChosenWord], group: str) -> list[ChosenWord]:
    members = [word for word in chosen if word.group == group and word.entry.vector.any()]
    if len(members) < 2:
        raise W2VError(
            f"The model has {len(members)} of the words in the group '{group}', and an interval "
            "needs two. Add more: eight or more make it useful."
        )
    return members


def _others(chosen: list[ChosenWord], axis: Sequence[str]) -> list[ChosenWord]:
    if not (others := [word for word in chosen if word.group not in axis]):
        raise W2VError("The model has no word of the list but the poles'. Add the words to place.")
    return others


def _cosines(model: Embeddings, rows: list[ChosenWord], columns: list[ChosenWord]) -> Doubles:
    """NaN stands for a word that this model lacks."""

    def directions(words: list[ChosenWord]) -> Doubles:
        found = [model.spellings.variants(word.entry.word) for word in words]
        vectors = unit(model.vectors[[each[0] if each else 0 for each in found]])
        vectors[[not each for each in found]] = np.nan
        return vectors

    return directions(rows) @ directions(columns).T
