"""The words of a figure: reading their list, and finding them in a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import read_small_file
from w2vcli.inputs.formats.tables import split_rows
from w2vcli.model.embeddings import Embeddings, Entry
from w2vcli.model.lookup import UnknownWordError
from w2vcli.progress import Note, Report

_LARGEST_LIST = 1_000_000  # bytes
_HEADERS = [["word", "group"], ["words", "groups"], ["word", "category"], ["word", "label"]]


class ChosenWord(NamedTuple):
    """A word of the model, and the name of its group, which is empty if it has none."""

    entry: Entry
    group: str


def read_word_groups(path: Path) -> dict[str, str]:
    """Each word of a file of `word` or `word<TAB>group` lines, with its group or ""."""
    groups: dict[str, str] = {}
    for line, text in enumerate(read_small_file(path, _LARGEST_LIST, "a figure"), 1):
        cells = next(split_rows([text], "\t"))[1] if text.strip() else [""]
        word, others = cells[0].strip(), list(filter(None, map(str.strip, cells[1:])))
        group = others[0] if others else ""
        if [word.lower(), group.lower()] in _HEADERS or not (word or others):
            continue
        if not word or len(others) > 1:
            raise W2VError(f"{path}, line {line}: expected a word, or a word, a tab and its group.")
        if groups.setdefault(word, group) != group:
            raise W2VError(
                f'{path}, line {line}: "{word}" is listed earlier in another group. '
                "Give each word once, in the first column."
            )
    if not groups:
        raise W2VError(f"{path} has no words. Put one word on each line.")
    return groups


def find_words(model: Embeddings, groups: Mapping[str, str], report: Report) -> list[ChosenWord]:
    """The words that have a vector, each once. Notes name the others."""
    chosen: dict[str, ChosenWord] = {}
    missing = []
    for word, group in groups.items():
        entry = _entry(model, word)
        if entry is None:
            missing.append(word)
        elif chosen.setdefault(entry.word, ChosenWord(entry, group)).group != group:
            raise W2VError(f'The model\'s word "{entry.word}" is listed in two groups. Keep one.')
    if not chosen:
        raise W2VError(
            f'The model has none of these words, such as "{missing[0][:60]}". Put one word on '
            "each line, with a tab, not a comma or a space, before its group."
        )
    if missing:
        report(Note(f"Not in the model, so left out: {', '.join(missing)}"))
    if composed := [word for word, (entry, _) in chosen.items() if entry.composed]:
        report(Note(f"Not in the vocabulary, so composed from subwords: {', '.join(composed)}"))
    return list(chosen.values())


def _entry(model: Embeddings, word: str) -> Entry | None:
    phrase = "_".join(word.split())
    try:
        entry = model.lookup(phrase if word not in model and phrase in model else word)
    except UnknownWordError:
        return None
    # Subwords would give a vector even to a word that has its group stuck to it.
    return None if entry.composed and any(mark in word for mark in ",; ") else entry
