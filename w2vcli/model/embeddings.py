"""A trained or imported model: look words up, ask for their neighbours, and embed texts."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Never, get_args

import numpy as np
from numpy.typing import ArrayLike

from w2vcli import upgrading
from w2vcli.arrays import Doubles, Floats, Rows, lengths, unit
from w2vcli.errors import UsageError, W2VError
from w2vcli.gensim_names import our_name_for
from w2vcli.model.folder import save_model
from w2vcli.model.lookup import QueryError, Spellings, is_number, normalized, parse
from w2vcli.model.neighbors import Metric, Pooling, nearest
from w2vcli.model.parts import ModelParts
from w2vcli.model.stand_ins import StandIn, StandInWarning
from w2vcli.notebook import html_table
from w2vcli.options import PathLike, checked_count
from w2vcli.tokenizing.settings import CUTTING_OPTIONS, TextSettings

if TYPE_CHECKING:
    from w2vcli.model.pooling import WordSpace
    from w2vcli.tokenizing.tokenize import Texts
    from w2vcli.tokenizing.tokenizer import Tokenizer

_SPARE_NEIGHBORS = 4


class Neighbor(NamedTuple):
    """A word and its cosine similarity to the query, or its Euclidean distance from it."""

    word: str
    score: float


class Neighbors(list[Neighbor]):
    """A list of neighbours, nearest first, that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return html_table(["word", "score"], ((word, f"{score:.3f}") for word, score in self))


@dataclass(frozen=True, eq=False)
class Entry:
    """A word as the model spells it, with its vector. An unseen word has no row."""

    word: str
    vector: Floats
    row: int | None
    stand_in: StandIn | None = None
    """What answers for the word that was asked, unless they differ only in case or Unicode form."""

    @property
    def composed(self) -> bool:
        """Whether the vector was put together from subwords."""
        return self.row is None


@dataclass(frozen=True)
class Answer:
    """The neighbours of one query, or the reason why it has none."""

    query: str
    neighbors: list[Neighbor]
    composed: tuple[str, ...] = ()
    error: QueryError | None = None
    stand_ins: tuple[StandIn, ...] = ()


_Target = tuple[Doubles, list[Entry]]
"""A vector to search near, and the words that it was made of."""


def _warning_of_stand_ins(entries: list[Entry]) -> list[Entry]:
    """For the methods whose result has no place to name one."""
    for entry in entries:
        if entry.stand_in:
            warnings.warn(str(entry.stand_in), StandInWarning, stacklevel=3)
    return entries


@dataclass(eq=False, repr=False)
class Embeddings(ModelParts):
    """Words, most frequent first, and one row of `vectors` for each.

    `Embeddings(words, vectors)` makes a model of any matrix, with each word once.

    `model[word]` is a vector, which a model with subwords composes for an unseen word, and
    `model[list_of_words]` is a matrix. `word in model`, `len(model)` and iteration concern
    the vocabulary alone. Where a stem, another spelling or a composed vector answers for a word,
    `lookup` and `answers` say so in their results, and the other methods give a `StandInWarning`.

    `info` holds the settings and corpus figures, `losses` the mean loss of each epoch, and
    `weights` the matrices that further training needs.
    """

    def __post_init__(self) -> None:
        self.words = self.words if isinstance(self.words, list) else list(map(str, self.words))
        self.vectors = np.asanyarray(self.vectors, dtype=np.float32)
        self.info = upgrading.model_info(self.info or {})
        self.losses, self.weights = list(map(float, self.losses)), dict(self.weights or {})
        words, shape = len(self.words), self.vectors.shape
        if len(shape) != 2 or shape[0] != words or not self.vectors.size:
            raise W2VError(f"{words} words do not fit vectors of shape {shape}.")
        if self.counts is not None and len(self.counts) != words:
            raise W2VError(f"{words} words do not fit {len(self.counts)} counts.")
        self.spellings = Spellings(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy holds the parts, without the indexes and tokenizers made since."""
        parts = self.words, self.vectors, self.counts, self.info, self.losses
        return Embeddings, (*parts, self.subwords, self.weights)

    if not TYPE_CHECKING:  # A type checker would take this for leave to read any attribute.

        def __getattr__(self, name: str) -> Never:
            raise AttributeError(f"A model has no {name!r}. {our_name_for(name)}".strip())

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and len(self.spellings.variants(word)) == 1

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        if isinstance(words, str):
            return _warning_of_stand_ins([self.lookup(words)])[0].vector
        entries = _warning_of_stand_ins([self.lookup(word) for word in words])
        return np.array([entry.vector for entry in entries], np.float32).reshape(-1, self.dim)

    def __repr__(self) -> str:
        subwords = ", with subwords" if self.subwords else ""
        return f"<Embeddings: {len(self):,} words, {self.dim} dimensions{subwords}>"

    def _repr_html_(self) -> str:
        corpus, settings = self.info.get("corpus", {}), self.info.get("settings", {})
        facts = {
            "Words": f"{len(self):,}",
            "Dimensions": self.dim,
            "First words": " ".join(self.words[:10]),
            "Subwords": "yes" if self.subwords else "no",
            "Corpus": ", ".join(corpus.get("sources", [])[:5]),
            "Training": ", ".join(
                f"{name} {settings[name]}"
                for name in ("model", "loss", "window", "min_count", "epochs")
                if settings.get(name) is not None
            ),
            "Last loss": f"{self.losses[-1]:.4f}" if self.losses else "",
        }
        return html_table([], (fact for fact in facts.items() if fact[1]))

    def lookup(self, word: str) -> Entry:
        """Find a word by its exact spelling, then another, then its stem, then by its subwords."""
        if (entry := self.find(word)) is None:
            raise self.spellings.error(word)
        return entry

    def find(self, word: str) -> Entry | None:
        """`lookup`, without the cost of explaining why a word is missing."""
        # fastText composes every spelling that it has not seen, so its models do so here too.
        is_fasttext = self.subwords is not None and self.subwords.is_hashed
        if is_fasttext and word not in self.index and (entry := self.compose(word)):
            return entry
        spellings = self.spellings.variants(word)
        if len(rows := spellings or self.spellings.stem(word)) == 1:
            found = self.words[rows[0]]
            stand_in = StandIn.of(word, found, is_cut=not spellings)
            return Entry(found, np.array(self.vectors[rows[0]]), rows[0], stand_in)
        return None if rows else self.compose(word)

    def compose(self, word: str) -> Entry | None:
        """Build a word's vector from subwords alone, if the model has any n-gram of it."""
        if self.subwords is None or not word:
            return None
        # fastText takes a word as it is typed.
        spelling = word if self.subwords.is_hashed else normalized(word, self.recipe.keep_case)
        (is_found,), (vector,) = self.compose_all([spelling])
        stand_in = StandIn(word, spelling, "composed")
        return Entry(spelling, vector, None, stand_in) if is_found else None

    def near_spellings(self, word: str) -> list[str]:
        """The few words of the vocabulary that a mistyped one may have meant."""
        return self.spellings.near_spellings(word)

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words' vectors."""
        one, other = _warning_of_stand_ins([self.lookup(first), self.lookup(second)])
        return float(np.clip(unit(one.vector) @ unit(other.vector), -1, 1))

    def neighbors(
        self,
        query: str | ArrayLike,
        k: int = 10,
        metric: Metric = "cosine",
        *,
        min_count: int | None = None,
        **unknown: Never,
    ) -> Neighbors:
        """The words nearest to a query, nearest first.

        Args:
            query: A word, a sum such as "king - man + woman", or a vector. The words that a
                query names are left out of its neighbours.
            k: How many words to return.
            metric: "cosine" or "euclidean".
            min_count: Return only words that the corpus has at least so many times.
        """
        for name in unknown:
            raise TypeError(f"neighbors has no argument {name!r}. {our_name_for(name)}".strip())
        if isinstance(query, str):
            target, entries = self._target(query, metric)
            _warning_of_stand_ins(entries)
        else:
            target, entries = self._as_target(query, metric), []
        (found,) = self._nearest({"the query": (target, entries)}, k, metric, min_count).values()
        return Neighbors(found)

    def answers(
        self,
        queries: Iterable[str],
        k: int = 10,
        metric: Metric = "cosine",
        *,
        min_count: int | None = None,
    ) -> list[Answer]:
        """`neighbors` for many queries at once. One that fails does not stop the others."""
        queries = [queries] if isinstance(queries, str) else list(queries)
        answers, targets = {}, {}
        for query in queries:
            try:
                targets[query] = self._target(query, metric)
            except QueryError as error:
                answers[query] = Answer(query, [], error=error)
        for query, found in self._nearest(targets, k, metric, min_count).items():
            stand_ins = tuple(entry.stand_in for entry in targets[query][1] if entry.stand_in)
            composed = tuple(each.word for each in stand_ins if each.kind == "composed")
            answers[query] = Answer(query, found, composed, stand_ins=stand_ins)
        return [answers[query] for query in queries]

    def _nearest(
        self, targets: dict[str, _Target], k: int, metric: Metric, min_count: int | None
    ) -> dict[str, list[Neighbor]]:
        """The neighbours of each target. If filtering leaves too few, the search widens."""
        checked_count("k", k)
        if metric not in get_args(Metric):
            raise UsageError(f"The metric is cosine or euclidean, not {metric!r}.")
        allowed = self._rows_seen(min_count)
        # In the usual order of falling counts, the rows are a slice, and nothing is copied.
        kept = slice(len(allowed)) if allowed[-1] == len(allowed) - 1 else allowed
        found, pending, wanted = {}, list(targets), k + _SPARE_NEIGHBORS
        while pending:
            points = np.array([targets[query][0] for query in pending])
            rows, scores = nearest(self.vectors[kept], self.norms[kept], points, wanted, metric)
            for query, own_rows, own_scores in zip(pending, allowed[rows], scores, strict=True):
                own = {entry.word for entry in targets[query][1]}
                shuns_numbers = self.sets_numbers_apart and not any(map(is_number, own))
                words = (self.words[row] for row in own_rows)
                found[query] = [
                    Neighbor(word, score)
                    for word, score in zip(words, own_scores.tolist(), strict=True)
                    if word not in own and not (shuns_numbers and is_number(word))
                ][:k]
            pending = [
                query for query in pending if len(found[query]) < k and wanted < len(allowed)
            ]
            wanted *= 8
        return found

    @property
    def sets_numbers_apart(self) -> bool:
        """In raw text, numbers are prices and years. In a user's own tokens, they may be ids."""
        is_raw = self.info.get("corpus", {}).get("input") == "text"
        return is_raw or self.info.get("text", {}).get("origin") == "recorded"

    def _rows_seen(self, min_count: int | None) -> Rows:
        if min_count is None:
            return np.arange(len(self))
        if self.counts is None:
            raise UsageError("--min-count needs the words' counts, and a vector file has none.")
        if min_count > (most := self.counts.max()):
            raise UsageError(f"No word reaches --min-count {min_count}. The most is {most:,}.")
        return np.flatnonzero(self.counts >= min_count)

    def _as_target(self, vector: ArrayLike, metric: Metric) -> Doubles:
        target = np.asarray(vector)
        is_vector = target.dtype.kind in "fiu" and target.shape == (self.dim,)
        if not is_vector or not np.isfinite(target).all():
            raise UsageError(
                f"A query is a string, or a vector of {self.dim} finite numbers. "
                "For several queries, use answers."
            )
        if metric == "cosine" and not target.any():
            raise QueryError("A zero vector has no cosine with any word.")
        return target.astype(np.float64)

    def _target(self, query: str, metric: Metric) -> _Target:
        terms = parse(query, lambda word: bool(self.spellings.variants(word)))
        entries = [self.lookup(word) for _, word in terms]
        signs = np.array([sign for sign, _ in terms], dtype=np.float64)
        vectors = np.array([entry.vector for entry in entries])
        if metric == "euclidean":
            return signs @ vectors, entries
        # Each word counts alike, whatever its length, as in word2vec and gensim.
        target = signs @ unit(vectors)
        if lengths(target) < 1e-9:
            raise QueryError(f'"{query}" is a zero vector, which has no cosine with any word.')
        return target, entries

    def tokenize(self, text: str) -> list[str]:
        """The tokens of one raw text, cut as the model's corpus was."""
        from w2vcli.tokenizing.tokenize import as_texts

        if isinstance(text, Iterable) and not isinstance(text, str):
            raise UsageError("tokenize takes one text. Call it for each of several.")
        return self._own_tokenizer.cut(next(as_texts([text])))

    def tokenizer(self, text: TextSettings | None = None) -> "Tokenizer":
        """What cuts text by the model's recipe, with any options for cutting that `text` adds."""
        from w2vcli.model.matching import tokenizer_for

        recipe = self.recipe.with_options(text or TextSettings())
        return tokenizer_for(self, replace(recipe, split_sentences=False))

    @cached_property
    def _own_tokenizer(self) -> "Tokenizer":
        return self.tokenizer()

    def embed(
        self,
        texts: "Texts",
        pooling: Pooling = "weighted",
        text: TextSettings | None = None,
        workers: int | None = None,
    ) -> Floats:
        """One row for each raw text, in order. A text with no known word gets zeros.

        Args:
            texts: A list, a table's column or any other iterable. A missing value is an empty text.
            pooling: "weighted", or "mean" for the plain average of the words' vectors.
            text: Options for cutting, beside those of the model's recipe.
            workers: The processes that cut many texts; by default one for each core.
        """
        from w2vcli.tokenizing.records import check_aligned

        check_aligned(text := text or TextSettings())
        tokenizer = self.tokenizer(text) if text.given(CUTTING_OPTIONS) else self._own_tokenizer
        return self.embed_with(tokenizer, texts, pooling, text, workers)

    def embed_with(
        self,
        tokenizer: "Tokenizer",
        texts: "Texts",
        pooling: Pooling,
        text: TextSettings,
        workers: int | None,
    ) -> Floats:
        """`embed` for a caller who keeps the tokenizer. Of `text`, only `drop` still applies."""
        from w2vcli.model.pooling import Pooler
        from w2vcli.tokenizing.tokenize import cut_texts

        with closing(cut_texts(texts, text, tokenizer, workers)) as groups:
            return Pooler(self.word_space, pooling).matrix(group.lines for group in groups)

    @cached_property
    def word_space(self) -> "WordSpace":
        """The weights and whitened directions that texts are pooled and searched with."""
        from w2vcli.model.pooling import WordSpace

        self.check_finite()
        return WordSpace(self)

    @cached_property
    def norms(self) -> Doubles:
        """The length of each word's vector."""
        self.check_finite()
        return lengths(self.vectors)

    def check_finite(self) -> None:
        """Refuse a damaged matrix. Loading does not, as that would read all of a mapped file."""
        if not np.isfinite([self.vectors.min(), self.vectors.max()]).all():
            word = self.words[int(np.isfinite(lengths(self.vectors)).argmin())]
            raise W2VError(f'The model is damaged: the vector of "{word}" is not finite.')

    def to_gensim(self) -> Any:
        """A copy of the words, vectors and counts as gensim's `KeyedVectors`, without subwords."""
        try:
            from gensim.models import KeyedVectors
        except ImportError:
            raise W2VError("to_gensim needs gensim. Run: pip install gensim") from None
        keyed = KeyedVectors(self.dim)
        keyed.add_vectors(self.words, np.array(self.vectors))
        if self.counts is not None:
            keyed.expandos["count"] = np.array(self.counts)
        return keyed

    def save(self, path: PathLike) -> None:
        """Write a model folder. An earlier model there stays whole until the new one is."""
        save_model(self, Path(path))
