"""The `index` and `search` stages. A search of files or strings makes a temporary index."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from w2vcli.arrays import top_k, unit
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.formats.fields import is_field
from w2vcli.machine import one_blas_thread
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.lookup import QueryError, is_number
from w2vcli.model.matching import tokenizer_for
from w2vcli.model.pooling import Pooler
from w2vcli.options import PathLike, checked_count
from w2vcli.progress import Report, ignore
from w2vcli.searching.folding import as_typed, fold
from w2vcli.searching.index_file import IndexFile
from w2vcli.searching.indexing import check_is_current, index_texts, is_index_name, open_index
from w2vcli.searching.query import Query
from w2vcli.searching.ranking import NearWords, Ranking
from w2vcli.searching.terms import word_terms
from w2vcli.tokenizing.records import Inputs
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.stop_words import StopWords
from w2vcli.tokenizing.tokenize import Texts

Order = Literal["words", "meaning"]
_NEAR_WORDS, _NEAR_WORDS_SHOWN = 20, 4


@dataclass(frozen=True)
class Hit:
    """A record that fits a query."""

    score: float
    file: str | None
    """None for strings."""
    record: int
    """Counted from 1 in each file."""
    text: str
    occurrences: int
    """How many records have this very text."""
    words: list[str]
    """The words that were looked for: the query's, rarest first, and then the nearest ones."""
    columns: dict[str, str]
    """The record's values of the columns that `show` names."""


def search(
    model: Embeddings | PathLike,
    query: str,
    inputs: Inputs | None = None,
    text: TextSettings | None = None,
    *,
    texts: Texts | None = None,
    k: int = 10,
    by: Order = "words",
    all_words: bool = False,
    per_file: bool = False,
    show: str | Sequence[str] = (),
    workers: int | None = None,
    report: Report = ignore,
) -> list[Hit]:
    """Find the records that fit a query best, best first. Of equals, the earlier comes first.

    Args:
        model: The word vectors, or their path.
        query: A word, or a raw text.
        inputs: NAME.index, or a file or folder to search, or a list of files and folders.
        text: How files are read. They are cut as the model's corpus was, and by these options.
        texts: Raw strings to search, in place of `inputs`.
        k: The most records to return.
        by: "words" ranks by shared words and by meaning together, and "meaning" by that alone.
        all_words: Keep only the records that have every word of the query.
        per_file: Rank whole files, and give the best record of each.
        show: Further columns to give with each hit. An index has only those that it was made with.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    index = Index(model, inputs, text, texts=texts, show=show, workers=workers, report=report)
    return index.search(query, k, by=by, all_words=all_words, per_file=per_file)


class Index:
    """Texts that are ready for queries, from several threads at once if need be.

    The arguments are those of `w2vcli.search`. A new index is written to `output`, NAME.index.
    Without that, it lasts as long as this object.
    """

    def __init__(
        self,
        model: Embeddings | PathLike,
        inputs: Inputs | None = None,
        text: TextSettings | None = None,
        *,
        texts: Texts | None = None,
        output: PathLike | None = None,
        show: str | Sequence[str] = (),
        workers: int | None = None,
        report: Report = ignore,
    ) -> None:
        if (inputs is None) == (texts is None):
            raise UsageError("Give either the names of files, or strings as texts=.")
        self._model = model = as_model(model, report)
        self._columns = list(dict.fromkeys([show] if isinstance(show, str) else show))
        names = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs or ())
        text = replace(text or TextSettings(), dedupe=False)  # An index always does that.
        if not any(map(is_index_name, names)):
            file = index_texts(model, names, texts, text, self._columns, output, workers, report)
            self._name = str(output or "The temporary index")
        elif names[1:] or workers or text != TextSettings():
            raise UsageError("An index can only be searched: alone, and without input options.")
        else:
            self._name = str(names[0])
            with self._unless_damaged():
                file = open_index(model, Path(names[0]), output, report)
        with file, self._unless_damaged():
            self._file = index = IndexFile(file)
            check_is_current(index.header, model, self._name, report)
            self._directions = unit(model.vectors[index.word_rows]).astype(np.float32)
        self._stored_names = [self._stored_name(column) for column in self._columns]
        self._without_stop_words = tokenizer_for(model, index.recipe)
        self._with_stop_words = self._without_stop_words
        if index.recipe.stopwords:
            self._with_stop_words = tokenizer_for(
                model, replace(index.recipe, stopwords=StopWords())
            )
        self._near_words = lru_cache(10_000)(self._find_near_words)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._file.record_texts)

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        by: Order = "words",
        all_words: bool = False,
        per_file: bool = False,
    ) -> list[Hit]:
        """The hits of one query, as `w2vcli.search` gives them."""
        checked_count("k", k)
        if by not in get_args(Order):
            raise UsageError(f"--by is words or meaning, not {by!r}.")
        if per_file and None in self._file.header["files"]:
            raise UsageError("--per-file ranks files, but the texts are strings.")
        with self._lock:  # The tokenizers and the word space fill their caches as they are used.
            kept = self._without_stop_words.cut(query)
            parsed = Query(query, self._with_stop_words.cut(query), kept)
            pooler = Pooler(self._model.word_space, "weighted")
            [vector] = pooler.matrix([[" ".join(parsed.tokens).encode()]])
        if by == "meaning" and not vector.any():
            raise QueryError(f'The model knows no word of "{query[:40]}". Leave out --by meaning.')
        with self._unless_damaged(), one_blas_thread():
            tokens = sorted(set(parsed.tokens), key=self._rarest_first)
            near = [found for token in tokens if (found := self._near_words(token))]
            cosines = self._file.cosines(vector) if vector.any() else None
            known = [word for word in tokens if word in self._model.index and not is_number(word)]
            known_share = len(known) / max(len(tokens), 1)
            ranking = Ranking(self._file, parsed, cosines, near, known_share, per_file)
            rank = ranking.by_meaning if by == "meaning" else ranking.by_words_and_meaning
            nearest = (word for each in near for word in each.words[1 : 1 + _NEAR_WORDS_SHOWN])
            words = list(dict.fromkeys([*(tokens or parsed.words), *nearest]))
            return [self._hit(score, record, words) for score, record in rank(k, all_words)]

    def _rarest_first(self, token: str) -> tuple[int, str]:
        return -self._model.index.get(token, len(self._model)), token

    def _find_near_words(self, token: str) -> NearWords | None:
        """The token itself, and then the words of the texts that lie nearest to it."""
        model, rows = self._model, self._file.word_rows
        row = model.index.get(token)
        vector = model.compose_all([token])[1][0] if row is None else model.vectors[row]
        cosines = self._directions @ unit(vector).astype(np.float32)
        nearest = {
            model.words[rows[place]]: cosines[place] for place in top_k(cosines, _NEAR_WORDS)
        }
        if is_number(token):  # To a model, any number is near any other.
            nearest = {}
        found = {word: cosine for word, cosine in nearest.items() if cosine > 0 and word != token}
        words = [token, *found]
        # A phrase, or a word such as c++, is no single term of the index.
        terms = word_terms(fold(as_typed("\n".join(words))))
        single = np.flatnonzero(np.bincount(terms.lines)[terms.lines] == 1)
        lines = terms.lines[single]
        if not len(lines) or lines[0]:
            return None
        values = np.array([1, *found.values()], np.float32)
        return NearWords([words[line] for line in lines], terms.keys[single], values[lines])

    def _stored_name(self, column: str) -> str:
        stored: list[str] = self._file.header["columns"]
        for name in stored:
            if is_field(name, column):
                return name
        raise UsageError(
            f"{self._name} has no column '{column}', but {', '.join(stored) or 'only texts'}. "
            "Run w2v index again, with --show."
        )

    def _hit(self, score: float, record: int, words: list[str]) -> Hit:
        index, text = self._file, self._file.record_texts[record]
        file, cells = index.file_edges.searchsorted(record, "right") - 1, index.cells(record)
        return Hit(
            score,
            index.header["files"][file],
            record - int(index.file_edges[file]) + 1,
            index.text(text),
            int(np.count_nonzero(index.record_texts == text)),
            words,
            {
                column: cells[name]
                for column, name in zip(self._columns, self._stored_names, strict=True)
            },
        )

    @contextmanager
    def _unless_damaged(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, SyntaxError) as error:
            advice = "Delete it, and run w2v index again."
            raise W2VError(f"{self._name} is damaged, or of another version. {advice}") from error
