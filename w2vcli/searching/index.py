"""The `index` and `search` stages. A search of files or strings makes a temporary index."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple

import numpy as np

from w2vcli.arrays import unit
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import atomic_file, writing
from w2vcli.files.replacing import check_marked_output
from w2vcli.inputs.folders import walk
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.lookup import QueryError
from w2vcli.model.matching import tokenizer_for
from w2vcli.options import PathLike
from w2vcli.progress import Note, Report, ignore
from w2vcli.searching.index_file import IndexFile, write_index
from w2vcli.searching.ranking import best, rank
from w2vcli.searching.terms import folded, terms
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import Inputs, check_aligned, cut_records, record_feed
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.stop_words import StopWords
from w2vcli.tokenizing.token_stamps import note_other_cuts
from w2vcli.tokenizing.tokenize import Texts, cut_texts
from w2vcli.tokenizing.tokenizer import Tokenizer

MOST_QUERY_WORDS = 1000
_NEAR_WORDS, _LEAST_SHARE_OF_A_STOP_WORD = 4, 0.01


class _Columns(NamedTuple):
    score: float
    file: str | None
    record: int
    text: str


class Hit(_Columns):
    """A record that fits. `record` counts from 1 in each file; strings have no file."""

    occurrences: int  # of this very text among all records
    words: list[str]  # that were looked for: the query's, rarest first, and then the near ones


def search(
    model: Embeddings,
    query: str,
    inputs: Inputs | None = None,
    text: TextSettings | None = None,
    *,
    texts: Texts | None = None,
    k: int = 10,
    all_words: bool = False,
    per_file: bool = False,
    workers: int | None = None,
    report: Report = ignore,
) -> list[Hit]:
    """Find the records that fit a query best, best first. Of equals, the earlier comes first.

    Args:
        model: The word vectors.
        query: A word, or a raw text.
        inputs: NAME.index, or a file or folder to search, or a list of files and folders.
        text: How files are read. They are cut as the model's corpus was, and by these options.
        texts: Raw strings to search, in place of `inputs`.
        k: The most records to return.
        all_words: Keep only the records that have every word of the query as a token.
        per_file: Rank whole files, and give the best record of each.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    index = Index(model, inputs, text, texts=texts, workers=workers, report=report)
    return index.search(query, k, all_words=all_words, per_file=per_file)


class Index:
    """Texts that are ready for queries, from several threads at once if need be.

    The arguments are those of `w2vcli.search`. A new index is written to `output`, NAME.index.
    Without that, it lasts as long as this object.
    """

    def __init__(
        self,
        model: Embeddings,
        inputs: Inputs | None = None,
        text: TextSettings | None = None,
        *,
        texts: Texts | None = None,
        output: PathLike | None = None,
        workers: int | None = None,
        report: Report = ignore,
    ) -> None:
        if (inputs is None) == (texts is None):
            raise UsageError("Give either the names of files, or strings as texts=.")
        names = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs or ())
        text = replace(text or TextSettings(), dedupe=False)  # An index always does that.
        if not any(map(_is_index, names)):
            file = _write(model, names, texts, text, output, workers, report)
        elif names[1:] or output or workers or text != TextSettings():
            raise UsageError("An index can only be searched: alone, and without input options.")
        else:
            file = Path(names[0]).open("rb")  # noqa: SIM115
        self._model, self._name, self._lock = model, file.name, threading.Lock()
        self._near_words = lru_cache(10_000)(self._find_near_words)
        with file, self._unless_damaged():
            self._file = index = IndexFile(file)
            if index.facts["digest"] != _model_digest(model):
                raise W2VError(f"Another model made {file.name}. Name that one, or index again.")
            self._tokenizer = _tokenizer(model, index.recipe)
            self._directions = unit(model.vectors[index.arrays["word_rows"]]).astype(np.float32)
            for name, state in index.facts["inputs"].items():
                if _state(Path(name)) != state:
                    report(Note(f"{file.name} is out of date: {name} has changed. Index it again."))

    def __len__(self) -> int:
        return len(self._file.arrays["record_texts"])

    def search(
        self, query: str, k: int = 10, *, all_words: bool = False, per_file: bool = False
    ) -> list[Hit]:
        """The hits of one query, as `w2vcli.search` gives them."""
        if k < 1:
            raise UsageError("k must be at least 1.")
        if per_file and None in self._file.facts["files"]:
            raise UsageError("--per-file ranks files, but the texts are strings.")
        with self._lock:  # A tokenizer remembers its cuts.
            words = self._tokenizer.cut(query)
        if not 0 < len(set(words)) <= MOST_QUERY_WORDS:
            limit = f"over {MOST_QUERY_WORDS:,} different" if words else "no"
            raise QueryError(f'The query "{query[:40]}" has {limit} words.')
        with self._unless_damaged():
            words = [word for word in words if not self._is_stop_word(word)] or words
            near = {w: c for word in words for w, c in self._near_words(word) if w not in words}
            ranked = rank(self._file, " ".join(words), near, k, all_words, per_file)
            words.sort(key=lambda word: -self._model.index.get(word, len(self._model)))
            return [self._hit(score, record, [*words, *near]) for score, record in ranked]

    def _is_stop_word(self, word: str) -> bool:
        """A model's digests also match some names, which are told by being rare in the texts."""
        index = self._file
        is_listed = word in index.facts["stop_words"] or word in index.recipe.stopwords
        if (
            is_listed
            or word in self._model.index
            or not index.recipe.stopwords.matches_short_digest(word)
        ):
            return is_listed
        counts = index.counts(next(terms(folded([word], index.recipe)))[0])
        least = _LEAST_SHARE_OF_A_STOP_WORD * len(index.arrays["lengths"])
        return all(len(texts) >= least for texts, _ in counts)

    def _find_near_words(self, word: str) -> list[tuple[str, float]]:
        """The known words of the texts that lie nearest to this one, and their cosines."""
        model, rows = self._model, self._file.arrays["word_rows"]
        row = model.index.get(word)
        vector = model.compose_all([word])[1][0] if row is None else model.vectors[row]
        cosines = self._directions @ unit(vector).astype(np.float32)
        places = best(cosines, _NEAR_WORDS)
        return [(model.words[rows[place]], float(cosines[place])) for place in places]

    def _hit(self, score: float, record: int, words: list[str]) -> Hit:
        index = self._file
        texts, edges = index.arrays["record_texts"], index.arrays["file_edges"]
        file = edges.searchsorted(record, "right") - 1
        number = record - int(edges[file]) + 1
        hit = Hit(score, index.facts["files"][file], number, index.text(record))
        hit.occurrences, hit.words = int(np.count_nonzero(texts == texts[record])), words
        return hit

    @contextmanager
    def _unless_damaged(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError) as error:
            advice = "Delete it, and run w2v index again."
            raise W2VError(f"{self._name} is damaged, or of another version. {advice}") from error


def _write(
    model: Embeddings,
    names: list[PathLike],
    texts: Texts | None,
    text: TextSettings,
    output: PathLike | None,
    workers: int | None,
    report: Report,
) -> IO[bytes]:
    """Index the named files or the `texts`, and open the result."""
    recipe = replace(model.recipe.with_options(text), split_sentences=False)
    tokenizer = _tokenizer(model, recipe)
    if texts is None:
        note_other_cuts(feed := record_feed(names, text, tokenizer, workers, report))
        groups = cut_records(feed)
    else:
        check_aligned(text)
        groups = cut_texts(texts, text, tokenizer, workers)
    if output:
        if not _is_index(output):
            raise UsageError(f"An index is known by its suffix. Name it {Path(output).stem}.index.")
        check_marked_output(Path(output), rb"\Aw2v index \d+\n\0", text.files)
    paths = [Path(name).resolve() for name in names if output and name != "-"]
    states = {str(path): state for path in paths if (state := _state(path))}
    place = atomic_file(Path(output)) if output else nullcontext(TemporaryFile())  # noqa: SIM115
    with writing(Path(gettempdir())), closing(groups), place as file:
        write_index(file, groups, model, recipe, digest=_model_digest(model), inputs=states)
    return Path(output).open("rb") if output else file


def _tokenizer(model: Embeddings, recipe: Recipe) -> Tokenizer:
    """It keeps stop words. They leave only the query, where they can be told from names."""
    recipe = replace(recipe, stopwords=StopWords())
    return tokenizer_for(model, recipe)


def _model_digest(model: Embeddings) -> str:
    model.check_finite()
    sample = model.vectors[:: len(model) // 1000 + 1].astype("<f4").tobytes()
    return hashlib.sha256("\n".join(model.words).encode(errors="replace") + sample).hexdigest()


def _state(path: Path) -> str | None:
    """A digest of the names, sizes and times of a file, or of the files in a folder."""
    files = filter(Path.is_file, walk(path, set()) if path.is_dir() else [path])
    states = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if not _is_index(f)]
    return hashlib.sha256(ascii(states).encode()).hexdigest() if states else None


def _is_index(name: PathLike) -> bool:
    return Path(name).suffix.lower() == ".index"
