"""A trained or imported model: look words up, ask for their neighbours, and embed texts."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Never

import numpy as np
from numpy.typing import ArrayLike

from w2vcli import upgrading
from w2vcli.arrays import Floats, unit
from w2vcli.errors import UsageError, W2VError
from w2vcli.gensim_names import our_name_for
from w2vcli.model.folder import save_model
from w2vcli.model.lookup import QueryError, Spellings, normalized, parse
from w2vcli.model.neighbors import Answer, Metric, Neighbors, Pooling, Target, find_neighbors
from w2vcli.model.parts import ModelParts
from w2vcli.model.stand_ins import Entry, StandIn, warning_of_stand_ins
from w2vcli.notebook import html_table
from w2vcli.options import PathLike
from w2vcli.tokenizing.settings import CUTTING_OPTIONS, TextSettings

if TYPE_CHECKING:
    from w2vcli.model.pooling import WordSpace
    from w2vcli.tokenizing.tokenize import Texts
    from w2vcli.tokenizing.tokenizer import Tokenizer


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
            return warning_of_stand_ins([self.lookup(words)])[0].vector
        entries = warning_of_stand_ins([self.lookup(word) for word in words])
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
        one, other = warning_of_stand_ins([self.lookup(first), self.lookup(second)])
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
            target = self._target(query, metric)
            warning_of_stand_ins(target.entries)
        else:
            target = Target.of_vector(query, self.dim, metric)
        (found,) = find_neighbors(self, [target], k, metric, min_count)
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
        lists = find_neighbors(self, list(targets.values()), k, metric, min_count)
        for (query, target), found in zip(targets.items(), lists, strict=True):
            stand_ins = tuple(entry.stand_in for entry in target.entries if entry.stand_in)
            composed = tuple(each.word for each in stand_ins if each.kind == "composed")
            answers[query] = Answer(query, found, composed, stand_ins=stand_ins)
        return [answers[query] for query in queries]

    def _target(self, query: str, metric: Metric) -> Target:
        terms = parse(query, lambda word: bool(self.spellings.variants(word)))
        return Target.of_sum(query, [(sign, self.lookup(word)) for sign, word in terms], metric)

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
