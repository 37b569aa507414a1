"""Raw text to tokens: normalise, lower, cut by script, then sift punctuation and stop words."""

import re
from collections.abc import Collection

from w2vcli.text import segmenters, words
from w2vcli.text.dropping import dropper
from w2vcli.text.memo import Memo
from w2vcli.text.normalize import lower, normalize
from w2vcli.text.pieces import Piece
from w2vcli.text.routing import Router
from w2vcli.text.settings import Script, TextSettings
from w2vcli.text.whole_words import MARK, unmark
from w2vcli.text.word_lists import read_word_list


class Tokenizer:
    """Cuts text as `settings` say. It is quick to make, since engines load on first use."""

    def __init__(self, settings: TextSettings) -> None:
        for engine in settings.engines:
            segmenters.check_installed(engine)
        self._settings = settings
        self._drop = dropper(settings.drop)
        dictionary = read_word_list(settings.dictionary, settings.keep_case)
        self._stopwords = frozenset(read_word_list(settings.stopwords, settings.keep_case))
        self._router = Router(settings.engine_by_script, dictionary)
        self._token = words.WORD_OR_SIGN if settings.keep_punctuation else words.WORD
        self._sifted = Memo(self._sift)

    def cut(self, text: str) -> list[str]:
        """The tokens of one record."""
        return self._cut_lines(self._drop(text), ()).split()

    def cut_piece(self, piece: Piece) -> bytes:
        """One block in .tok form. `--drop` has been applied to its records already."""
        if isinstance(piece.content, bytes):
            return piece.content
        lines = self._cut_lines(piece.content, piece.already_cut)
        if self._settings.split_sentences:
            lines = re.sub("\n\n+", "\n", lines.lstrip("\n") if piece.starts_line else lines)
        return (lines + " " if lines and not lines.endswith("\n") else lines).encode()

    def _cut_lines(self, text: str, already_cut: Collection[Script]) -> str:
        text = normalize(text)
        if self._settings.split_sentences:
            text = words.break_sentences(text)
        if not self._settings.keep_case:
            text = lower(text)
        text = self._router.space(text, already_cut)
        sifted = self._sifted.__getitem__
        return "\n".join(
            [" ".join(filter(None, map(sifted, line.split()))) for line in text.split("\n")]
        )

    def _sift(self, chunk: str) -> str:
        """The wanted tokens in what stands between two spaces."""
        tokens = [unmark(chunk)] if chunk.startswith(MARK) else self._token.findall(chunk)
        return " ".join([token for token in tokens if token not in self._stopwords])
