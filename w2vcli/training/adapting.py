"""`--from` vectors that have no network to go on training: another tool's, or any matrix.

Retraining such vectors spoils what they knew. So the new text is trained alone, and each word's two
centred unit vectors are put side by side, as in `blend.py`. Where a word lacks one half, or its
half from the text rests on few uses, ridge regression predicts that from the other. The pairs are
then reduced to the base's dimensions, and turned back into its space.
"""

from typing import NamedTuple

import numpy as np

from w2vcli.arrays import Doubles, Floats, Rows, lengths, top_k, unit
from w2vcli.model.embeddings import Embeddings
from w2vcli.tokenizing.chinese import Variants
from w2vcli.training.blend import reduction

_HALF_TRUSTED_COUNT = 20
_RIDGE = 1.0
_TYPICAL_WORDS = 20_000
"""The base's first so many words stand for all, in its mean and in the axes that are kept."""
_ROWS_AT_ONCE = 8192
_COMPARED_WORDS, _RIVALS, _NEAR_SHARE = 1000, 3000, 0.05
_GOOD_AGREEMENT = 0.35
"""What a base that knows the language reaches, at the least, with a large text."""
_BENEFIT_OF_THE_DOUBT = 0.02
_MOST_TEXT_SHARE = 0.999


class Adaptation(NamedTuple):
    """What became of a base.

    It had the shares `tokens_covered` and `words_covered` of the text. `agreement` is how alike the
    two found the common words, and `text_share` how much the text then counted. `median_cosine` is
    between the old and the new vector of a word that both have, and `moved_most` lists some.
    """

    tokens_covered: float
    words_covered: float
    agreement: float
    text_share: float
    median_cosine: float
    moved_most: list[str]

    def __str__(self) -> str:
        moved = f" These moved most: {', '.join(self.moved_most)}" if self.moved_most else ""
        return (
            f"The base has {self.words_covered:.0%} of the text's words, and "
            f"{self.tokens_covered:.0%} of its tokens. The text counts for {self.text_share:.0%} "
            "of a common word's vector, and a word keeps a median cosine of "
            f"{self.median_cosine:.2f} with its old one.{moved}"
        )


def adapt(
    base: Embeddings, own: Embeddings, base_weight: float, merges_variants: bool
) -> tuple[Embeddings, Adaptation]:
    """The words of the base and of `own`, the text's model, with vectors of length 1."""
    assert own.counts is not None
    centre = unit(base.vectors[:_TYPICAL_WORDS]).mean(axis=0)
    spellings = own.words
    if merges_variants:
        find = Variants(base.words).find
        spellings = [word if word in base.index else find(word) or word for word in own.words]
    rows = np.array([base.index.get(word, -1) for word in spellings])
    of_base = _centred(base.vectors[rows], centre) * (rows >= 0)[:, None]
    of_text = _centred(own.vectors, unit(own.vectors).mean(axis=0))
    shared, new = np.flatnonzero(of_base.any(axis=1)), np.flatnonzero(~of_base.any(axis=1))
    trust = (own.counts / (own.counts + _HALF_TRUSTED_COUNT))[:, None]
    to_text = _ridge(of_base[shared], of_text[shared], trust[shared])
    to_base = _ridge(of_text[shared], of_base[shared], trust[shared])
    agreement = _agreement(of_base[shared[:_RIVALS]], of_text[shared[:_RIVALS]])
    # A base that disagrees with the text counts for less, as far as the text is large enough to
    # judge.
    evidence = trust[shared[:_COMPARED_WORDS]].sum() / _COMPARED_WORDS
    credit = min(1, (agreement + _BENEFIT_OF_THE_DOUBT) / (_GOOD_AGREEMENT * evidence + 1e-9)) ** 2
    share = min(_MOST_TEXT_SHARE, float(1 / (1 + base_weight * credit)))

    # A fastText base can compose what it lacks.
    is_composed, composed = base.compose_all([own.words[place] for place in new.tolist()])
    of_base[new] = unit(of_text[new] @ to_base + _centred(composed, centre) * is_composed[:, None])
    of_text[shared] += (1 - trust[shared]) * (of_base[shared] @ to_text - of_text[shared])
    weights = np.sqrt(1 - share), np.sqrt(share)
    of_both = np.hstack([weights[0] * of_base, weights[1] * of_text])
    # For a word that only the base has, both halves are a linear map of its vector.
    widening = np.hstack([weights[0] * np.eye(base.dim), weights[1] * to_text])
    typical = _centred(base.vectors[:_TYPICAL_WORDS], centre)
    products = widening.T @ (typical.T @ typical / len(typical)) @ widening
    projection = reduction(products + of_both.T @ (trust * of_both) / trust.sum(), base.dim)

    words, counts, base_places, own_places = _joint_vocabulary(base, own, rows)
    vectors = np.empty((len(words), base.dim), np.float32)
    mapping = (widening @ projection).astype(np.float32)
    for start in range(0, len(base), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        vectors[base_places[part]] = _mapped(base.vectors[part], centre.astype(np.float32), mapping)
    vectors[own_places] = adapted = unit(of_both @ projection)

    cosines = (adapted[shared] * of_base[shared]).sum(axis=1)
    furthest = shared[top_k(-cosines, 5)]
    adaptation = Adaptation(
        tokens_covered=round(float(own.counts[shared].sum() / own.counts.sum()), 4),
        words_covered=round(len(shared) / len(own), 4),
        agreement=round(agreement, 4),
        text_share=round(share, 4),
        median_cosine=round(float(np.median(cosines)), 4) if len(shared) else 0.0,
        moved_most=[own.words[place] for place in furthest.tolist()],
    )
    return Embeddings(words, vectors, counts, own.info, own.losses), adaptation


def _centred(vectors: Floats, centre: Doubles) -> Doubles:
    """A zero vector, which stands for a missing word in some files, stays zero."""
    return np.asarray(unit(unit(vectors) - centre) * np.any(vectors, axis=1, keepdims=True))


def _mapped(vectors: Floats, centre: Floats, mapping: Floats) -> Floats:
    """`_centred`, then mapped and scaled to length 1, all in float32 since a base may be huge."""
    sizes = lengths(vectors).astype(np.float32)[:, None]
    mapped = (vectors - sizes * centre) @ mapping
    mapped /= np.maximum(lengths(mapped), 1e-30).astype(np.float32)[:, None]
    return np.asarray(mapped)


def _ridge(given: Doubles, wanted: Doubles, weights: Doubles) -> Doubles:
    gram = given.T @ (weights * given) + _RIDGE * np.eye(given.shape[1])
    return np.asarray(np.linalg.solve(gram, given.T @ (weights * wanted)))


def _agreement(of_base: Doubles, of_text: Doubles) -> float:
    """How much oftener than by chance a common word's nearest in the base is near in the text."""
    if not len(of_base):
        return 0.0
    in_base, in_text = (
        vectors[:_COMPARED_WORDS].astype(np.float32) @ vectors.T.astype(np.float32)
        for vectors in (of_base, of_text)
    )
    np.fill_diagonal(in_base, -1)
    np.fill_diagonal(in_text, -1)
    of_nearest = np.take_along_axis(in_text, in_base.argmax(axis=1)[:, None], axis=1)
    is_near = (in_text > of_nearest).mean(axis=1) < _NEAR_SHARE
    return max(0.0, float(is_near.mean()) - _NEAR_SHARE)


def _joint_vocabulary(
    base: Embeddings, own: Embeddings, rows: Rows
) -> tuple[list[str], Rows, Rows, Rows]:
    """All words with their summed counts, commonest first, and the places of each model's words."""
    assert own.counts is not None
    new, rows = np.flatnonzero(rows < 0), rows.copy()
    rows[new] = len(base) + np.arange(len(new))
    words = [*base.words, *(own.words[place] for place in new.tolist())]
    counts = np.append(np.rint(base.estimated_counts()).astype(np.intp), np.zeros_like(new))
    counts[rows] += own.counts
    order = np.argsort(-counts, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return [words[at] for at in order.tolist()], counts[order], places[: len(base)], places[rows]
