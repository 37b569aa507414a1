"""`--vectors blend`: the network's vectors, mixed with count-based ones to make them stabler.

On a small corpus a network's neighbours depend on the seed, and rare words crowd them. The main
singular vectors of the co-occurrence matrix have neither fault. Both kinds are put side by side,
and reduced to the model's dimensions again. The network's own vectors are a weighted mean of its
input and output rows.
"""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from w2vcli.arrays import Doubles, Floats, lengths
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.windows import keep_chances
from w2vcli.kernels.cooccurrence import WIDTH, Concordance, index_places, multiply
from w2vcli.kernels.rows import zeros
from w2vcli.kernels.windows import BREAK
from w2vcli.progress import Progress, Report
from w2vcli.training.options import Settings
from w2vcli.training.weights import Weights

_WINDOW, _SAMPLE, _SMOOTHING = 15, 1e-4, 0.75
_DIMENSIONS, _SINGULAR_POWER = 50, 0.3
_MOST_ITERATIONS, _TOKENS_TO_READ = 4, 3_000_000
_CBOW_BALANCE = 0.75
_ROWS_AT_ONCE = 4096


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
        if settings and settings["model"] == "cbow":
            # Each of a window's n inputs gets the whole gradient, so input rows grow √n times as
            # long as output rows, and would drown those in a plain mean.
            output *= _CBOW_BALANCE * math.sqrt(settings["window"] + 1)
        return cls(round(counted, 3), round(output, 3))

    @property
    def is_plain_mean(self) -> bool:
        return self == (0, 1)


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(1, max(0, math.log(value / zero_at) / math.log(one_at / zero_at)))


def blend(weights: Weights, counted: Floats | None, shares: BlendWeights, center: bool) -> Floats:
    """Turn `weights.inputs` into the blended vectors, in place, and return the shift in them.

    They are turned and scaled to lie as near as they can to the network's own, so that `--from`
    can go on from them.
    """
    assert weights.outputs is not None
    vectors, dim = weights.inputs, weights.inputs.shape[1]
    # Input and output rows have opposite means. Remove what a partial sum leaves uncancelled.
    shift: Floats = (shares.output - 1) / (1 + shares.output) * vectors.mean(axis=0)
    for rows in _blocks(vectors):
        vectors[rows] += shares.output * weights.outputs[rows]
    vectors /= 1 + shares.output
    if center:
        shift = -vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    vectors += shift
    if counted is None:
        return shift

    def side_by_side(rows: slice) -> Floats:
        parts = (vectors[rows], 1 - shares.counted), (counted[rows], shares.counted)
        return np.hstack([_unit(part) * math.sqrt(share) for part, share in parts])

    projection = reduction(_gram(map(side_by_side, _blocks(vectors))), dim).astype(np.float32)
    for rows in _blocks(vectors):
        vectors[rows] = _unit(side_by_side(rows) @ projection) * lengths(vectors[rows])[:, None]
    return shift


def reduction(products: Doubles, dim: int) -> Doubles:
    """What reduces pairs of vectors with this Gram matrix to the space of their first halves."""
    axes = np.linalg.eigh(products)[1][:, -dim:]
    # Orthogonal Procrustes, from the reduced vectors to the first half.
    left, _, right = np.linalg.svd(axes.T @ products[:, :dim])
    return np.asarray(axes @ left @ right)


def counted_vectors(
    corpus: EncodedCorpus, network: Weights, threads: int, report: Report
) -> Floats:
    """A vector for each word, from the SVD of log(1 + e^PMI / 2) by subspace iteration.

    The network has factorised much the same matrix, so the iteration starts from its vectors.
    The larger the corpus, the better that start, and the fewer iterations it gets.
    """
    assert network.outputs is not None
    counts = corpus.vocabulary.counts
    ids, starts = (
        np.append(np.int32(BREAK), corpus.read(0, corpus.length)),
        np.append(0, counts.cumsum()),
    )
    by_distance = (1 - np.arange(_WINDOW) / _WINDOW).astype(np.float32)
    concordance = Concordance(ids, starts, np.empty(starts[-1], np.int32), by_distance)
    by_word, totals = keep_chances(counts, _SAMPLE).astype(np.float32), np.zeros(len(counts))
    index_places(concordance, by_word, starts.copy(), totals)
    # e^PMI = (the share of c among the contexts of w) / (its smoothed share among all contexts)
    smoothed = (counts * by_word) ** _SMOOTHING
    row_factors = (0.5 / np.maximum(totals, 1e-9)).astype(np.float32)
    column_factors = (by_word * smoothed.sum() / smoothed).astype(np.float32)

    def multiply_share(factors: list[Floats], matrix: Floats, product: Floats, thread: int) -> None:
        words = np.arange(thread, len(counts), threads, dtype=np.int32)
        scratch = np.zeros(len(counts), np.float32), np.empty(len(counts) + 1, np.int32)
        multiply(concordance, factors[0], factors[1], words, matrix, product, *scratch)

    right, left = zeros(len(counts), WIDTH), zeros(len(counts), WIDTH)
    np.random.default_rng(0).standard_normal(dtype=np.float32, out=left)
    known = min(WIDTH, network.inputs.shape[1])
    np.add(network.inputs[:, :known], network.outputs[:, :known], out=left[:, :known])
    _orthonormalize(left)
    passes = 2 * min(_MOST_ITERATIONS, max(1, round(_TOKENS_TO_READ / corpus.tokens)))
    with ThreadPoolExecutor(threads) as pool:
        for done in range(passes):
            report(Progress("Counting contexts", done * len(ids), passes * len(ids), "words"))
            if done % 2:
                work = partial(multiply_share, [row_factors, column_factors], right, left)
            else:
                work = partial(multiply_share, [column_factors, row_factors], left, right)
            list(pool.map(work, range(threads)))
            if done % 2 == 0:
                _orthonormalize(right)
    singular_values = _orthonormalize(left)[:_DIMENSIONS]
    vectors = left[:, :_DIMENSIONS]
    vectors *= singular_values**_SINGULAR_POWER
    vectors /= np.maximum(lengths(vectors), 1e-20)[:, None]
    vectors -= vectors[totals > 0].mean(axis=0)
    return vectors


def _orthonormalize(matrix: Floats) -> Doubles:
    """Replace a matrix by its left singular vectors, largest first, and return their values."""
    squares, axes = np.linalg.eigh(_gram(matrix[rows] for rows in _blocks(matrix)))
    # With fewer words than columns, the last values are only rounding errors.
    values = np.sqrt(np.where(squares > 1e-12 * squares[-1], squares, 0))[::-1]
    scaled = (axes[:, ::-1] / np.where(values > 0, values, np.inf)).astype(np.float32)
    for rows in _blocks(matrix):
        matrix[rows] = matrix[rows] @ scaled
    return values


def _gram(blocks: Iterable[Floats]) -> Doubles:
    """Mᵀ M, from the blocks of M's rows."""
    return np.asarray(sum((precise := block.astype(np.float64)).T @ precise for block in blocks))


def _unit(block: Floats) -> Floats:
    return block / np.maximum(lengths(block), 1e-20).astype(np.float32)[:, None]


def _blocks(matrix: Floats) -> Iterator[slice]:
    """Working on a few rows at a time saves a copy of the whole matrix."""
    return (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(matrix), _ROWS_AT_ONCE))
