"""`--vectors blend`: the network's vectors, mixed with count-based ones to make them stabler.

On a small corpus a network's neighbours depend on the seed, and rare words crowd them. The main
singular vectors of the co-occurrence matrix have neither fault. Both kinds are put side by side,
and reduced to the model's dimensions again. The network's own vectors are a weighted mean of its
input and output rows.
"""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from w2vcli.arrays import Doubles, Floats, lengths, row_blocks, unit_floats
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.vocabulary import Counts
from w2vcli.corpus.windows import keep_chances
from w2vcli.kernels.cooccurrence import WIDTH, Concordance, add_totals, index_places, multiply
from w2vcli.kernels.rows import zeros
from w2vcli.kernels.windows import BREAK
from w2vcli.model.pooling import word_weights
from w2vcli.progress import Progress, Report
from w2vcli.training.options import Settings
from w2vcli.training.weights import Weights

_WINDOW, _SAMPLE, _SMOOTHING = 15, 1e-4, 0.75
_DIMENSIONS, _SINGULAR_POWER = 50, 0.3
_MOST_ITERATIONS, _TOKENS_TO_READ = 4, 3_000_000
_CBOW_BALANCE, _CBOW_COUNTED = 0.75, 1.35
_PARTS = 32  # of the work. Their number is fixed, so that sums do not depend on the threads.


class BlendWeights(NamedTuple):
    """The counted vectors' share of a cosine, and the weight of output beside input rows."""

    counted: float
    output: float

    @classmethod
    def of(cls, tokens: int, words: int, settings: Settings | None = None) -> Self:
        """Both change smoothly with the size of the corpus. Without `settings`, for skip-gram."""
        # The more often the network sees each word, the less the counted vectors add.
        counted = 0.6 * _ramp(tokens / words, 400, 50) * _ramp(tokens, 10_000_000, 3_000_000)
        if settings and settings["subwords"]:
            counted /= 2  # N-grams stabilise the vectors too, and help rare words more.
        # Output rows favour words that occur together over those that can replace each other.
        # In a small vocabulary, such words would fill every list of neighbours.
        output = _ramp(words, 400, 4_000)
        if settings and settings["model"] == "cbow" and not settings["subwords"]:
            counted *= _CBOW_COUNTED  # CBOW's seeds differ more than skip-gram's.
            # Each of a window's n inputs gets the whole gradient, so input rows grow √n times as
            # long as output rows, and would drown those in a plain mean.
            output *= _CBOW_BALANCE * math.sqrt(settings["window"] + 1)
        return cls(round(counted, 3), round(output, 3))

    @property
    def is_plain_mean(self) -> bool:
        return self == (0, 1)


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(1, max(0, math.log(value / zero_at) / math.log(one_at / zero_at)))


def blend(
    weights: Weights,
    counted: Floats | None,
    shares: BlendWeights,
    counts: Counts,
    pool: Executor,
    will_be_centred: bool,
) -> Weights:
    """Turn `weights.inputs` into the blended vectors, in place, and record their shift and scale.

    They are turned and scaled to lie as near as they can to the network's own, so that `--from`
    can go on from them. Vectors that `will_be_centred` keep their lengths, since a model can undo
    only a shift that came before its scale.
    """
    assert weights.outputs is not None
    vectors, outputs = weights.inputs, weights.outputs
    favours_output = shares.output > 1

    def weighted_mean(rows: slice) -> Floats:
        return np.asarray((vectors[rows] + shares.output * outputs[rows]) / (1 + shares.output))

    if favours_output:
        _rewrite(vectors, weighted_mean, pool)
        # Output rows that are weighed up outweigh the input rows' mean, so centre the vectors.
        # The roots of the counts keep the many rare words from deciding the centre.
        roots = np.sqrt(counts)
        shift: Floats = -np.einsum("i,ij->j", roots / roots.sum(), vectors).astype(np.float32)
    else:
        # Input and output rows have opposite means. Remove what a partial sum leaves uncancelled.
        shift = (shares.output - 1) / (1 + shares.output) * vectors.mean(axis=0)
        _rewrite(vectors, weighted_mean, pool)
    vectors += shift
    if counted is not None:
        _mix_in(counted, shares.counted, vectors, pool)
    if favours_output and not will_be_centred:
        return replace(weights, shift=shift, scale=_lengthen_rare_words(vectors, counts))
    return replace(weights, shift=shift)


def _mix_in(counted: Floats, share: float, vectors: Floats, pool: Executor) -> None:
    """Give the counted vectors this share of a cosine between `vectors`, and keep the lengths."""

    def side_by_side(rows: slice) -> Floats:
        parts = (vectors[rows], 1 - share), (counted[rows], share)
        return np.hstack([unit_floats(part) * math.sqrt(weight) for part, weight in parts])

    def reduced(rows: slice) -> Floats:
        length = lengths(vectors[rows]).astype(np.float32)[:, None]
        return unit_floats(side_by_side(rows) @ projection) * length

    products = _gram(side_by_side, vectors, pool)
    projection = reduction(products, vectors.shape[1]).astype(np.float32)
    _rewrite(vectors, reduced, pool)


def _lengthen_rare_words(vectors: Floats, counts: Counts) -> Floats:
    """Make the vectors' lengths follow the words' weights, in place, and return the factors.

    CBOW leaves rare words short, so a plain mean of a text's vectors would overlook them. No cosine
    between words changes, and neither does the median length.
    """
    before, wanted = np.maximum(lengths(vectors), 1e-20), word_weights(counts)
    scale: Floats = (np.median(before) / np.median(wanted) * wanted / before).astype(np.float32)
    vectors *= scale[:, None]
    return scale


def reduction(products: Doubles, dim: int) -> Doubles:
    """What reduces pairs of vectors with this Gram matrix to the space of their first halves."""
    axes = np.linalg.eigh(products)[1][:, -dim:]
    # Orthogonal Procrustes, from the reduced vectors to the first half.
    left, _, right = np.linalg.svd(axes.T @ products[:, :dim])
    return np.asarray(axes @ left @ right)


def counted_vectors(
    corpus: EncodedCorpus, network: Weights, pool: Executor, report: Report
) -> Floats:
    """A vector for each word, from the SVD of log(1 + e^PMI / 2) by subspace iteration.

    The network has factorised much the same matrix, so the iteration starts from its vectors.
    The larger the corpus, the better that start, and the fewer iterations it gets.
    """
    assert network.outputs is not None
    words = len(corpus.vocabulary)
    right, left = zeros(words, WIDTH), zeros(words, WIDTH)
    known = min(WIDTH, network.inputs.shape[1])
    if known < WIDTH:
        np.random.default_rng(0).standard_normal(dtype=np.float32, out=left)
    np.add(network.inputs[:, :known], network.outputs[:, :known], out=left[:, :known])
    matrix = _PmiMatrix(corpus, pool)
    passes = 2 * min(_MOST_ITERATIONS, max(1, round(_TOKENS_TO_READ / corpus.tokens)))
    _orthonormalize(left, pool)
    for done in range(passes):
        report(Progress("Counting contexts", done * corpus.length, passes * corpus.length, "words"))
        if done % 2:
            matrix.multiply(right, left, transposed=False)
        else:
            matrix.multiply(left, right, transposed=True)
            _orthonormalize(right, pool)
    singular_values = _orthonormalize(left, pool)[:_DIMENSIONS]
    vectors = left[:, :_DIMENSIONS]
    vectors *= singular_values**_SINGULAR_POWER
    vectors /= np.maximum(lengths(vectors), 1e-20)[:, None]
    vectors -= vectors[matrix.has_contexts].mean(axis=0)
    return vectors


class _PmiMatrix:
    """The words × contexts matrix of log(1 + e^PMI / 2), whose rows are counted when needed."""

    def __init__(self, corpus: EncodedCorpus, pool: Executor) -> None:
        counts, self._pool = corpus.vocabulary.counts, pool
        ids = np.full(1 + corpus.length, BREAK, np.int32)
        for start, piece in corpus.pieces(range(corpus.length)):
            ids[1 + start :][: len(piece)] = piece
        starts = np.append(0, counts.cumsum())
        by_distance = (1 - np.arange(_WINDOW) / _WINDOW).astype(np.float32)
        self._concordance = Concordance(ids, starts, np.empty(starts[-1], np.int32), by_distance)
        indexing = pool.submit(index_places, self._concordance, starts.copy())
        by_word = keep_chances(counts, _SAMPLE).astype(np.float32)

        def totals_of(part: int) -> Doubles:
            start, stop = (len(ids) * each // _PARTS for each in (part, part + 1))
            add_totals(self._concordance, start, stop, by_word, sums := np.zeros(len(counts)))
            return sums

        totals = np.asarray(sum(pool.map(totals_of, range(_PARTS))))
        self.has_contexts = totals > 0
        # e^PMI = (the share of c among the contexts of w) / (its smoothed share among all contexts)
        smoothed = (counts * by_word) ** _SMOOTHING
        self._by_row = (0.5 / np.maximum(totals, 1e-9)).astype(np.float32)
        self._by_column = (by_word * smoothed.sum() / smoothed).astype(np.float32)
        indexing.result()

    def multiply(self, matrix: Floats, product: Floats, transposed: bool) -> None:
        rows, columns = (self._by_row, self._by_column)[:: -1 if transposed else 1]

        def multiply_part(part: int) -> None:
            words = np.arange(part, len(rows), _PARTS, dtype=np.int32)
            scratch = np.zeros(len(rows), np.float32), np.empty(len(rows) + 1, np.int32)
            multiply(self._concordance, rows, columns, words, matrix, product, *scratch)

        list(self._pool.map(multiply_part, range(_PARTS)))


def _orthonormalize(matrix: Floats, pool: Executor) -> Doubles:
    """Replace a matrix by its left singular vectors, largest first, and return their values."""
    squares, axes = np.linalg.eigh(_gram(matrix.__getitem__, matrix, pool))
    # With fewer words than columns, the last values are only rounding errors.
    values = np.sqrt(np.where(squares > 1e-12 * squares[-1], squares, 0))[::-1]
    scaled = (axes[:, ::-1] / np.where(values > 0, values, np.inf)).astype(np.float32)
    _rewrite(matrix, lambda rows: matrix[rows] @ scaled, pool)
    return values


def _gram(block_at: Callable[[slice], Floats], like: Floats, pool: Executor) -> Doubles:
    """Mᵀ M, where M has as many rows as `like`, and `block_at` gives some of them."""

    def products(rows: slice) -> Doubles:
        precise = block_at(rows).astype(np.float64)
        return precise.T @ precise

    return np.asarray(sum(pool.map(products, row_blocks(like))))


def _rewrite(matrix: Floats, block_at: Callable[[slice], Floats], pool: Executor) -> None:
    """Replace each block of a matrix's rows."""
    list(pool.map(lambda rows: np.copyto(matrix[rows], block_at(rows)), row_blocks(matrix)))
