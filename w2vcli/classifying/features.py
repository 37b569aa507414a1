"""What a classifier sees of a text: TF-IDF of its hashed n-grams, and its pooled vectors."""

import itertools
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction import FeatureHasher
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from w2vcli.arrays import Flags, Floats, Rows, span_sums, unit
from w2vcli.errors import UsageError
from w2vcli.inputs.dropping import dropper
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.pooling import Pooler
from w2vcli.model.token_index import Tokens
from w2vcli.tokenizing.cleaning.normalize import normalize_word
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts, as_texts, cut_texts
from w2vcli.tokenizing.tokenizer import Tokenizer

LONGEST_TEXT = 4_000_000
"""Hashing a text's n-grams takes about 100 bytes for each of its letters."""
_HASHES = 1 << 24
_HASHER = FeatureHasher(_HASHES, input_type="string", alternate_sign=False, dtype=np.float32)
_LONGEST_NGRAM = 4
_WORDY = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}\p{RI}]")


class CutTexts(NamedTuple):
    """Texts after `--drop`: their letters with any emoji, their tokens, and their n-grams."""

    letters: list[str]
    lines: list[bytes]
    counts: csr_matrix

    @classmethod
    def of(cls, texts: Texts, tokenizer: Tokenizer, drop: Sequence[str]) -> Self:
        if not (raw := list(as_texts(texts))):
            raise UsageError("Give at least one text.")
        groups = cut_texts(raw, TextSettings(drop=tuple(drop)), tokenizer, 1, LONGEST_TEXT)
        lines = [line for group in groups for line in group.lines]
        plain = map(normalize_word, map(dropper(drop), raw))
        letters = [re.sub(r"\s\s+", " ", f" {text} ") for text in plain]
        ngrams = (
            itertools.chain(_word_ngrams(line.decode().split()), _letter_ngrams(text))
            for line, text in zip(lines, letters, strict=True)
        )
        return cls(letters, lines, _HASHER.transform(ngrams))

    def copies(self) -> Rows:
        """For each text, the first that has the same tokens or, if it has none, the same signs."""
        firsts: dict[bytes | str, int] = {}
        keys = (line or letters for line, letters in zip(self.lines, self.letters, strict=True))
        return np.array([firsts.setdefault(key, row) for row, key in enumerate(keys)])

    def are_blank(self) -> Flags:
        return np.array([is_blank(text) for text in self.letters])


def is_blank(text: str) -> bool:
    """Whether a text has no letter, digit or emoji, as an empty cell or a dash has not."""
    return not _WORDY.search(text)


def _word_ngrams(words: list[str]) -> Iterator[str]:
    return itertools.chain(words, map(" ".join, itertools.pairwise(words)))


def _letter_ngrams(text: str, longest: int = _LONGEST_NGRAM) -> Iterator[str]:
    shifted = [text[start:] for start in range(longest)]
    longer = (map("".join, zip(*shifted[:size], strict=False)) for size in range(2, longest + 1))
    return itertools.chain(text, *longer)


class NgramWeights(NamedTuple):
    """The sorted hashes of the n-grams that have a column, and their IDF.

    One more column at the end stands for all other n-grams.
    """

    hashes: NDArray[np.uint32]
    idf: Floats

    @classmethod
    def of_all(cls, texts: CutTexts) -> Self:
        return cls._of(texts, np.unique(texts.counts.indices))

    @classmethod
    def safe_to_share(cls, texts: CutTexts, known_words: Container[str]) -> Self:
        """Without what only one text holds, from which that text could be pieced together again.

        Words that the model has anyway stay, and so do one or two letters without a digit.
        """
        distinct = texts.counts[np.unique(texts.copies())]
        hashes, holders = np.unique(distinct.indices, return_counts=True)
        short = {ngram for text in texts.letters for ngram in _letter_ngrams(text, 2)}
        harmless = [ngram for ngram in short if not any(map(str.isnumeric, ngram))]
        words = b" ".join(texts.lines).decode().split()
        harmless += filter(known_words.__contains__, set(words))
        return cls._of(
            texts, np.union1d(hashes[holders > 1], _HASHER.transform([harmless]).indices)
        )

    @classmethod
    def _of(cls, texts: CutTexts, hashes: np.ndarray) -> Self:
        found, holders = np.unique(texts.counts.indices, return_counts=True)
        holders = np.append(holders[found.searchsorted(hashes)], 0)
        idf = 1 + np.log((1 + len(texts.lines)) / (1 + holders))
        return cls(np.append(hashes, _HASHES).astype(np.uint32), idf.astype(np.float32))

    def tf_idf(self, counts: csr_matrix) -> csr_matrix:
        """Rows of length 1. Other n-grams count in the length, so a strange text scores weakly."""
        columns = self.hashes.searchsorted(counts.indices.astype(np.uint32))
        columns[self.hashes[columns] != counts.indices] = len(self.hashes) - 1
        values = (1 + np.log(counts.data)) * self.idf[columns]
        rows = csr_matrix((values, columns, counts.indptr.copy()), (counts.shape[0], len(self.idf)))
        inplace_csr_row_normalize_l2(rows)
        rows.data[columns == len(self.hashes) - 1] = 0
        rows.eliminate_zeros()
        return rows


def features(texts: CutTexts, ngrams: NgramWeights, model: Embeddings | None) -> csr_matrix:
    """TF-IDF, then any model's weighted and plain vector of length 1, and a 1 for the bias."""
    dense: list[np.ndarray] = [np.ones((len(texts.lines), 1))]
    if model is not None:
        weighted = Pooler(model.word_space, "weighted").matrix([texts.lines])
        # The plain sum leaves out unknown words, as composing them again would slow each answer.
        tokens, edges = Tokens.of_lines(texts.lines)
        rows = model.token_index.rows(tokens)
        plain = unit(span_sums(rows >= 0, rows.clip(0), edges, model.vectors))
        dense = [weighted, plain, *dense]
    return hstack(
        [ngrams.tf_idf(texts.counts), csr_matrix(np.hstack(dense, dtype=np.float32))], "csr"
    )
