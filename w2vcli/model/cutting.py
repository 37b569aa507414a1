"""Cutting new text into the words of a model, as its corpus was cut."""

import os
import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.model.neighbors import Floats, Pooling
from w2vcli.options import PathLike, flag
from w2vcli.progress import Note, Report
from w2vcli.text.aligned import CutRecords, cut_records, cut_texts
from w2vcli.text.batches import Batch
from w2vcli.text.by_script import Memo
from w2vcli.text.normalize import lower
from w2vcli.text.record import inherit, shareable
from w2vcli.text.scripts import HAN, KANA, THAI
from w2vcli.text.settings import Script, TextSettings
from w2vcli.text.strings import check_aligned
from w2vcli.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from w2vcli.model.embeddings import Embeddings
    from w2vcli.model.pooling import Pooler

Inputs = PathLike | Sequence[PathLike]

_FEW_TEXTS = 500
# What stands between spaces or bars, and starts with a letter of a script that needs cutting.
_UNSPACED_RUN = re.compile(rf"(?<![^\s|])[{THAI}{HAN}{KANA}][^\s|]*")
_FEWEST_CUT_RUNS, _KNOWN_SHARE_WHEN_CUT = 3, 0.8


def record_sources(inputs: Inputs, text: TextSettings) -> list[Source]:
    """The checked files of a command that gives one result for each record."""
    check_aligned(text, has_files=True)
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return find_sources([os.fspath(name) for name in names], text, stdin_format=InputFormat.TEXT)


class ModelCutter:
    """Cuts by the settings that the model recorded, together with those in `text`.

    A model that was trained on tokens, or imported, did not see its text being cut. Its vocabulary
    is the guide then: a word takes the model's spelling, and phrases such as new_york are joined.
    """

    def __init__(self, model: "Embeddings", text: TextSettings | None = None) -> None:
        text = text or TextSettings()
        self._model = model
        self._follows_vocabulary = model.info.get("corpus", {}).get("input") != "text"
        record = shareable(model.info.get("text") or {})
        self.lacking = [
            name
            for name in ("stopwords", "drop", "dictionary")
            if record[name] and not getattr(text, name)
            if name != "dictionary" or record["dictionary_words"] is None
        ]
        """The options that the corpus was cut with, but which the model does not hold."""
        self.settings = inherit(text, record | dict.fromkeys(self.lacking, False), "The model")
        if self._follows_vocabulary and model.is_cased:
            self.settings = replace(self.settings, keep_case=True)
        named = {script for engine in self.settings.engines for script in engine.scripts}
        self._may_be_cut = frozenset(Script) - named
        self._drop = dropper(self.settings.drop)
        self._respelt = Memo(self._respell)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(replace(self.settings, split_sentences=False))

    def pooler(self, pooling: Pooling) -> "Pooler":
        """The pooler that suits these tokens."""
        from w2vcli.model.pooling import Pooler  # Cutting alone needs no scipy.

        return Pooler(self._model.word_space, pooling, known_only="stopwords" in self.lacking)

    def vectors(self, groups: Iterable[list[bytes]], pooling: Pooling) -> Floats:
        """One matrix with a row for every line of tokens in `groups`."""
        pooler = self.pooler(pooling)
        blocks = [block for lines in groups for block in pooler.blocks(lines)]
        return np.concatenate([np.zeros((0, self._model.dim), np.float32), *blocks])

    def cut(self, text: str) -> list[str]:
        """The tokens of one text."""
        return self._fit(text, " ".join(self._tokenizer.cut(text)).encode()).decode().split()

    def lines(
        self, texts: Iterable[str], workers: int | None
    ) -> Generator[list[bytes], None, None]:
        """The tokens of strings, a line for each, in groups."""
        remaining = iter(texts)
        head = list(islice(remaining, _FEW_TEXTS))
        # A tokenizer that is already loaded answers a few texts sooner than a new one would.
        if len(head) < _FEW_TEXTS:
            yield [" ".join(self.cut(text)).encode() for text in head]
            return
        with closing(cut_texts(chain(head, remaining), self.settings, workers)) as groups:
            for group in groups:
                yield list(map(self._fit, group.records, group.lines))

    def records(
        self,
        sources: Sequence[Source],
        workers: int | None,
        report: Report,
        label: str | None = None,
    ) -> Generator[CutRecords, None, None]:
        """The records of files with their tokens. A token file is taken as it is."""
        if self.lacking and any(source.format is not InputFormat.TOKENS for source in sources):
            report(
                Note(
                    f"The model was trained with {' and '.join(map(flag, self.lacking))}, which it "
                    "does not hold. Give the same again to read these texts exactly as its corpus."
                )
            )
        # Whether text is already cut is judged for each record, so that none depends on others.
        cut = cut_records(sources, self.settings, workers, report, label, keep_cuts=False)
        with closing(cut) as groups:
            for group in groups:
                if group.source.format is not InputFormat.TOKENS:
                    group.lines = list(map(self._fit, group.records, group.lines))
                yield group

    def _fit(self, record: str, line: bytes) -> bytes:
        """Mend a record's `line` of tokens where the vocabulary knows better than the segmenter."""
        if self._lost_own_cuts(record, line):
            line = self._tokenizer.cut_batch(Batch(self._drop(record), "", self._may_be_cut))
            line = b" ".join(line.split())
        if not self._follows_vocabulary:
            return line
        tokens = line.decode().split()
        if self._phrase_starts:
            tokens = self._join_phrases(tokens)
        return " ".join(map(self._respelt.__getitem__, tokens)).encode()

    def _lost_own_cuts(self, record: str, line: bytes) -> bool:
        """Whether the record was already cut into the model's words, and some were cut further."""
        runs = [] if record.isascii() else _UNSPACED_RUN.findall(record)
        known = list(filter(self._model.index.__contains__, runs))
        if len(known) < max(_FEWEST_CUT_RUNS, _KNOWN_SHARE_WHEN_CUT * len(runs)):
            return False
        return any(word.encode() not in line for word in known)

    def _respell(self, token: str) -> str:
        rows = self._model.spellings.variants(token)
        # An imported word may hold a space, which a token cannot.
        words = (self._model.words[row] for row in rows)
        return next((word for word in words if word.split() == [word]), token)

    @cached_property
    def _phrase_starts(self) -> set[str]:
        """What a longer phrase of the vocabulary starts with, in lower case."""
        phrases = (lower(word).split("_") for word in self._model.words if "_" in word)
        return {"_".join(parts[:end]) for parts in phrases for end in range(1, len(parts))}

    def _join_phrases(self, tokens: list[str]) -> list[str]:
        """Join the longest known phrase at each place, from the left."""
        joined, start, known = [], 0, self._model.spellings.exact
        while start < len(tokens):
            best = phrase = tokens[start]
            end = start = start + 1
            while end < len(tokens) and phrase.lower() in self._phrase_starts:
                phrase, end = f"{phrase}_{tokens[end]}", end + 1
                if phrase in known or phrase.lower() in known:
                    best, start = phrase, end
            joined.append(best)
        return joined
