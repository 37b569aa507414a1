"""The word vectors that a classifier carries: trained for it if need be, and few enough to send."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from w2vcli.arrays import Floats, from_16_bits, to_16_bits
from w2vcli.errors import TooLittleTextError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.subwords import Subwords
from w2vcli.model.token_index import Tokens
from w2vcli.progress import Event, Note, Progress, Report
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import cut_texts
from w2vcli.tokenizing.tokenizer import Tokenizer

_MOST_VALUES = 10_000_000
"""Of the words' vectors, and again of the n-grams'. Each takes two bytes in the file."""
_MOST_RARE_WORDS = 20_000


def train_on(texts: Iterable[str], text: TextSettings, report: Report) -> Embeddings | None:
    """A model of these texts, or None if they have next to no words.

    Its vocabulary will be passed on, so it has no word that is seen only once, and none with a
    digit.
    """
    from w2vcli.training.train import train

    def progress(event: Event) -> None:
        if isinstance(event, Progress):
            report(event)

    try:
        model = train(
            texts=texts, text=replace(text.for_strings(), dedupe=True), min_count=2, report=progress
        )
    except TooLittleTextError:
        return None
    rows = [row for row, word in enumerate(model.words) if not any(map(str.isnumeric, word))]
    if len(rows) < 2:
        return None
    report(
        Note(
            f"Learnt vectors for {len(rows):,} words from "
            f"{model.info['corpus']['tokens']:,} tokens."
        )
    )
    return _with_rows(model, rows, model.recipe, model.subwords)


def portable(model: Embeddings, recipe: Recipe, texts: list[str]) -> Embeddings:
    """The commonest words, and then those of the `texts`. Any other word will be composed."""
    most = _MOST_VALUES // model.dim
    rows = list(range(min(most, len(model))))
    if len(model) > most:
        groups = cut_texts(texts, TextSettings(), Tokenizer(recipe), 1)
        lines = [line for group in groups for line in group.lines]
        used = np.unique(model.token_index.rows(Tokens.of_lines(lines)[0]))
        rows += used[used >= most][: min(_MOST_RARE_WORDS, most // 4)].tolist()
    subwords = model.subwords
    if subwords and subwords.is_hashed and len(subwords.vectors) > most:
        subwords = None  # fastText's buckets work only as a whole.
    elif subwords:  # The n-grams that most words share come first.
        vectors = _as_stored(subwords.vectors[:most])
        subwords = Subwords(subwords.scheme, subwords.ngrams[:most], vectors, subwords.projection)
    rows = [row for row in rows if model.words[row] not in recipe.stopwords]
    return _with_rows(model, rows, recipe, subwords)


def _with_rows(
    model: Embeddings, rows: list[int], recipe: Recipe, subwords: Subwords | None
) -> Embeddings:
    counts = np.rint(model.estimated_counts()[rows]).astype(np.int64)
    words, vectors = [model.words[row] for row in rows], _as_stored(model.vectors[rows])
    return Embeddings(words, vectors, counts, {"text": recipe.to_json()}, subwords=subwords)


def _as_stored(values: Floats) -> Floats:
    """Rounded as the file will round them, so that a saved classifier answers alike."""
    return from_16_bits(to_16_bits(values))
