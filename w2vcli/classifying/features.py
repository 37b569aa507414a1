"""What a classifier sees of a text: TF-IDF of its hashed n-grams, and its pooled vectors."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from w2vcli.arrays import Floats, unit
from w2vcli.errors import UsageError
from w2vcli.inputs.dropping import dropper
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.pooling import Pooler
from w2vcli.tokenizing.cleaning.normalize import normalize_word
from w2vcli.tokenizing.feed import STRINGS, Feed
from w2vcli.tokenizing.records import cut_records
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts, as_texts
from w2vcli.tokenizing.tokenizer import Tokenizer

_HASHES = 1 << 24  # A model's matrices are float32, which holds whole numbers up to here.
_HASHER = FeatureHasher(_HASHES, input_type="string", alternate_sign=False, dtype=np.float32)
_words = CountVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), lowercase=False).build_analyzer()
_letters = CountVectorizer(analyzer="char", ngram_range=(1, 4)).build_analyzer()


def count_ngrams(texts: Texts, tokenizer: Tokenizer, text: TextSettings) -> tuple[Any, list[bytes]]:
    """The counts, and each text's tokens. Letters are those of the raw text, with its emoji."""
    if not (raw := list(as_texts(texts))):
        raise UsageError("Give at least one text.")
    groups = cut_records(Feed([STRINGS], text, tokenizer, workers=1, texts=raw))
    lines = [line for group in groups for line in group.lines]
    pairs = zip(lines, map(normalize_word, map(dropper(text.drop), raw)), strict=True)
    return _HASHER.transform(_words(line) + _letters(f" {whole} ") for line, whole in pairs), lines


def fit_idf(counts: csr_matrix) -> Floats:
    """Two rows: the hashes that occur and their IDF. A last column stands for all others."""
    hashes, holders = np.unique(counts.indices, return_counts=True)
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + np.append(holders, 0)))
    return np.array([np.append(hashes, _HASHES), idf], np.float32)


def tf_idf(counts: csr_matrix, table: Floats) -> csr_matrix:
    """Rows of length 1. Unseen n-grams count in the length, so a strange text gets weak scores."""
    hashes, idf = table
    columns = hashes.searchsorted(counts.indices.astype(np.float32))
    columns[hashes[columns] != counts.indices] = len(hashes) - 1
    values = (1 + np.log(counts.data)) * idf[columns]
    rows = csr_matrix((values, columns, counts.indptr), (counts.shape[0], len(idf)))
    inplace_csr_row_normalize_l2(rows)
    return rows


def all_features(model: Embeddings, counts: csr_matrix, lines: list[bytes]) -> csr_matrix:
    """TF-IDF by the model's table, a weighted and a plain vector of length 1, and a constant 1."""
    weighted = Pooler(model.word_space, "weighted").matrix([lines])
    # The plain sum leaves out unknown words, as composing them again would slow each answer.
    known = ([model.index[w] for w in line.decode().split() if w in model.index] for line in lines)
    plain = unit(np.array([model.vectors[rows].sum(axis=0) for rows in known]))
    vectors = csr_matrix(np.hstack([weighted, plain, np.ones((len(lines), 1))], dtype=np.float32))
    return hstack([tf_idf(counts, model.weights["idf"]), vectors], "csr")
