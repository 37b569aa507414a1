"""Word lists, whose words may have groups: reading one, and finding its words in a model."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.decoding import read_small_file
from w2vcli.inputs.formats.tables import split_rows
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.lookup import normalized
from w2vcli.model.stand_ins import Entry
from w2vcli.options import PathLike
from w2vcli.progress import Note, Report

WordGroups = Mapping[str, str] | Iterable[str] | PathLike
"""Each word with the name of its group, or words without groups, or the file of a word list."""

REJECTED = "-"
"""The group of the words that a user has struck out."""

_LARGEST_LIST = 1_000_000  # bytes
_HEADERS = [["word", "group"], ["words", "groups"], ["word", "category"], ["word", "label"]]
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


class ChosenWord(NamedTuple):
    """A word as it was listed, its entry in the model, and its group, which may be empty."""

    label: str
    entry: Entry
    group: str


def as_groups(words: WordGroups) -> dict[str, str]:
    if isinstance(words, str | os.PathLike):
        return read_word_groups(Path(words))
    pairs = words.items() if isinstance(words, Mapping) else ((word, "") for word in words)
    if not (groups := {word: str(group) for word, group in pairs}):
        raise UsageError("Give at least one word.")
    return groups


def without_rejected(groups: Mapping[str, str], report: Report) -> dict[str, str]:
    kept = {word: group for word, group in groups.items() if group != REJECTED}
    if len(kept) < len(groups):
        report(Note(f"Left out {len(groups) - len(kept):,} words of the group {REJECTED}."))
    return kept


def read_word_groups(path: Path) -> dict[str, str]:
    """Each word of a file of `word` or `word<TAB>group` lines, with its group or "".

    Further cells of numbers are ignored, so that one command's list feeds the next. Groups that
    differ only by case, Unicode form or a final full stop are one.
    """
    groups: dict[str, str] = {}
    first_spellings: dict[str, str] = {}
    for line, text in enumerate(read_small_file(path, _LARGEST_LIST, "a word list"), 1):
        cells = next(split_rows([text], "\t"))[1] if text.strip() else [""]
        word, *others = map(str.strip, cells)
        if others and not others[0]:  # Tabs may only line the groups up.
            others = [cell for cell in others if cell and not _NUMBER.fullmatch(cell)]
        group, further = others[0] if others else "", list(filter(None, others[1:]))
        if [word.lower(), group.lower()] in _HEADERS or not (word or group):
            continue
        if not word or not all(map(_NUMBER.fullmatch, further)):
            raise W2VError(f"{path}, line {line}: expected a word, or a word, a tab and its group.")
        group = first_spellings.setdefault(normalized(group).removesuffix("."), group)
        if groups.setdefault(word, group) != group:
            raise W2VError(
                f'{path}, line {line}: "{word}" is listed earlier in another group. '
                "Give each word once, in the first column."
            )
    if not groups:
        raise W2VError(f"{path} has no words. Put one word on each line.")
    return groups


def find_words(
    model: Embeddings, groups: Mapping[str, str], report: Report, may_compose: bool = True
) -> list[ChosenWord]:
    """The words that have a vector, each once. Notes name the others, and every stand-in."""
    chosen: dict[str, ChosenWord] = {}
    missing, composed, merged = [], [], []
    for word, group in groups.items():
        if (entry := _entry(model, word)) is None:
            missing.append(word)
            continue
        if entry.composed:
            composed.append(word)
            if not may_compose:
                continue
        first = chosen.setdefault(entry.word, ChosenWord(word, entry, group))
        if first.group != group:
            raise W2VError(
                f'"{first.label}" and "{word}" are one word in the model, "{entry.word}", but are '
                "listed in two groups. Keep one."
            )
        if first.label != word:
            merged.append(f"{word} (like {first.label})")
    if not chosen:
        raise W2VError(
            f'The model has none of these words, such as "{(missing + composed)[0][:60]}". Put one '
            "word on each line, with a tab, not a comma or a space, before its group."
        )
    outcome = (
        "composed from subwords" if may_compose else "left out, since they could only be composed"
    )
    notes = {
        "Not in the model, so left out": missing,
        f"Not in the vocabulary, so {outcome}": composed,
        "Answered by a stand-in": stand_ins(chosen.values()),
        "The same word in the model as an earlier one, so left out": merged,
    }
    for what, words in notes.items():
        if words:
            report(Note(f"{what}: {', '.join(words)}"))
    return list(chosen.values())


def stand_ins(chosen: Iterable[ChosenWord]) -> list[str]:
    """Each word for which a stem or another spelling answered, with that one."""
    return [
        f"{label} as {entry.word}"
        for label, entry, _ in chosen
        if entry.stand_in and not entry.composed
    ]


def _entry(model: Embeddings, word: str) -> Entry | None:
    phrase = "_".join(word.split())
    entry = model.find(phrase if word not in model and phrase in model else word)
    # Subwords would give a vector even to a word that has its group stuck to it.
    return None if entry and entry.composed and any(mark in word for mark in ",; ") else entry
