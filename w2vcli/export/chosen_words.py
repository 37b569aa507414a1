"""The words of a figure: reading their list, and finding them in a model."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from w2vcli.errors import W2VError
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
    for line, cells in _rows(path):
        word, others = cells[0], [cell for cell in cells[1:] if cell]
        group = others[0] if others else ""
        if [word.lower(), group.lower()] in _HEADERS:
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


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that has any, with the line's number."""
    with path.open("rb") as file:
        content = file.read(_LARGEST_LIST + 1)
    if len(content) > _LARGEST_LIST:
        raise W2VError(f"{path} is over {_LARGEST_LIST:,} bytes, which is too long for a figure.")
    text = content.decode("utf-8-sig", errors="replace")
    if "\ufffd" in text or "\0" in text:
        raise W2VError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    for number, line in enumerate(text.splitlines(), 1):
        try:
            cells = next(csv.reader([line], delimiter="\t", strict=True))
        except csv.Error:  # A quotation mark that a spreadsheet did not put there is text.
            cells = line.split("\t")
        if line.strip():
            yield number, [cell.strip() for cell in cells]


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
