"""Parts of a run against their yardsticks: reading against gensim, arithmetic against the cores."""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
from gensim.models import Word2Vec

import w2vcli
from benchmarks import trainers
from w2vcli.corpus.counted import count_tokens
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.kernels.simd import LANES, TILE, address_of, fma, load, splat, total
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.training.cluster import Cluster
from w2vcli.training.defaults import PRESETS, resolve
from w2vcli.training.loop import Trainer

THREADS = 2


def seconds(work):
    """The median of three, after one run that may compile."""
    times = []
    for _ in range(4):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def encode(corpus, folder):
    text = w2vcli.TextSettings()
    sources = find_sources(corpus, text, stdin_format=InputFormat.TOKENS)
    blocks = Feed(sources, text, Tokenizer(Recipe().with_options(text)), THREADS).blocks()
    return count_tokens(blocks, folder / "corpus", corpus.name, THREADS).encode(min_count=5)


@numba.njit(nogil=True)
def multiply_and_add(memory, rounds):
    """Twelve independent chains, enough to keep both FMA units of a core hot."""
    at, x = address_of(memory), splat(1e-9)
    a, b, c, d, e, f = (
        load(at),
        load(at + 4),
        load(at + 8),
        load(at + 12),
        load(at + 16),
        load(at + 20),
    )
    g, h, i, j, k, m = a + b, b + c, c + d, d + e, e + f, f + a
    for _ in range(rounds):
        a, b, c, d = fma(x, x, a), fma(x, x, b), fma(x, x, c), fma(x, x, d)
        e, f, g, h = fma(x, x, e), fma(x, x, f), fma(x, x, g), fma(x, x, h)
        i, j, k, m = fma(x, x, i), fma(x, x, j), fma(x, x, k), fma(x, x, m)
    return total(a + b + c + d + e + f + g + h + i + j + k + m)


def peak_flops(rounds=200_000_000):
    memory = np.arange(2 * LANES, dtype=np.float32)
    with ThreadPoolExecutor(THREADS) as pool:
        taken = seconds(
            lambda: list(pool.map(multiply_and_add, [memory] * THREADS, [rounds] * THREADS))
        )
    return THREADS * rounds * 2 * TILE * LANES * 2 / taken


def training_flops(corpus, dim, negative):
    """Each pair and target needs three multiply-adds a dimension: one to score, two to update."""
    request = {
        **PRESETS["gensim"],
        "model": "skipgram",
        "dim": dim,
        "negative": negative,
        "epochs": 1,
        "workers": THREADS,
    }
    trainer = Trainer(corpus, resolve(request, corpus.tokens, corpus.vocabulary.counts), Cluster())
    trainer.learner.train(range(1), lambda: False)
    started = time.perf_counter()
    trainer.train(lambda: False)
    pairs = trainer.state()["tallies"][0, 1]
    return pairs * (1 + negative) * dim * 3 * 2 / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a token file, plain or .xz")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        corpus = trainers.unpacked(parser.parse_args().corpus, folder)
        ours = seconds(lambda: encode(corpus, folder))
        theirs = seconds(lambda: Word2Vec().scan_vocab(corpus_file=str(corpus)))
        print(f"Reading, counting, encoding: {ours:.2f} s, {ours / theirs:.2f} of gensim's scan")
        peak, encoded = peak_flops(), encode(corpus, folder)
        for dim, negative in ((100, 5), (300, 15)):
            flops = training_flops(encoded, dim, negative)
            share = f"{flops / peak:.0%} of the peak of {peak / 1e9:.0f}"
            print(f"Skip-gram, dim {dim}, {negative} negatives: {flops / 1e9:.0f} GFLOPS, {share}")


if __name__ == "__main__":
    main()
