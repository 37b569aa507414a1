"""`--from` vectors without a network: published ones, a transformer's, and a huge file.

    python -m benchmarks.adapting published MODEL TABLES TEST...
    python -m benchmarks.adapting transformer CORPUS TABLES [TEST...] [--tokens N]
    python -m benchmarks.adapting size CORPUS

TABLES is the start of two names, as for the benchmark of `classify`. `transformer` needs
sentence-transformers.
"""

import argparse
import random
import sys
import tempfile
import warnings
from collections import defaultdict
from itertools import accumulate, takewhile
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.linear_model import RidgeClassifier

import w2vcli
from benchmarks.classifying import read
from benchmarks.measure import W2V, measure

TEACHER, TAUGHT_WORDS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 15_000


def five_a_label(model, tables):
    """The accuracy of ridge regression on `embed`, which sees nothing but the vectors."""
    (texts, labels), (test_texts, test_labels) = read(tables, "train"), read(tables, "test")
    rows_of, tested, scores = defaultdict(list), model.embed(test_texts, workers=1), []
    for row, label in enumerate(labels):
        rows_of[label].append(row)
    for generator in map(random.Random, range(10, 15)):
        rows = [row for own in rows_of.values() for row in generator.sample(own, min(5, len(own)))]
        learnt = model.embed([texts[row] for row in rows], workers=1), [labels[row] for row in rows]
        scores.append(RidgeClassifier().fit(*learnt).score(tested, test_labels))
    return fmean(scores)


def report(models, tables, tests):
    for name, model in models.items():
        known = w2vcli.Embeddings(model.words, model.vectors, info=model.info)  # It composes none.
        results = [w2vcli.evaluate(known, test) for test in tests]
        scores = [f"{result.score:.3f} ({result.covered})" for result in results]
        print(name, *scores, f"{five_a_label(model, tables):.3f}", sep="\t", flush=True)


def published(source, tables, tests, _):
    model, texts = w2vcli.load(source), read(tables, "train")[0]
    base = w2vcli.Embeddings(model.words, model.vectors)
    both = w2vcli.train(texts=texts, from_model=base)
    report({"The base": base, "The text": w2vcli.train(texts=texts), "Both": both}, tables, tests)


def transformer(source, tables, tests, tokens):
    from sentence_transformers import SentenceTransformer

    texts = source.read_text("utf-8").splitlines()
    if tokens:
        sizes = accumulate(map(len, w2vcli.tokenize(texts[: tokens // 2])))
        texts = texts[: len(list(takewhile(tokens.__ge__, sizes)))]
    alone = w2vcli.train(texts=texts)
    words = alone.words[:TAUGHT_WORDS]
    base = w2vcli.Embeddings(words, SentenceTransformer(TEACHER).encode(words, batch_size=256))
    report({"The text": alone, "Both": w2vcli.train(texts=texts, from_model=base)}, tables, tests)


def size(source, *_):
    """A million words by 300, whose first are those of the corpus."""
    with tempfile.TemporaryDirectory() as folder:
        base, output = Path(folder, "base.bin"), Path(folder, "out.w2v")
        words = w2vcli.train(source).words
        words += [f"filler{number}" for number in range(1_000_000 - len(words))]
        vectors = np.random.default_rng(0).standard_normal((len(words), 300), np.float32)
        w2vcli.write_vector_file(w2vcli.Embeddings(words, vectors), base)
        del vectors
        for name, command in {
            "Loading": [sys.executable, "-c", f"import w2vcli; w2vcli.load({str(base)!r})"],
            "The text": [*W2V, "train", source, "-o", output],
            "Both": [*W2V, "train", source, "-o", output, "--from", base],
        }.items():
            print(name, measure(command), flush=True)


def main():
    warnings.simplefilter("ignore")
    jobs = {job.__name__: job for job in (published, transformer, size)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("source", type=Path)
    parser.add_argument("tables", nargs="?")
    parser.add_argument("tests", nargs="*", type=Path)
    parser.add_argument("--tokens", type=int, help="Use only the start of the corpus.")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.source, arguments.tables, arguments.tests, arguments.tokens)


if __name__ == "__main__":
    main()
