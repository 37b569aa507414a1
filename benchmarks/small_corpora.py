"""The default blend beside `--vectors mean`: agreement of seeds, rare neighbours, scores and cost.

DATA holds corpora/ and eval/, as for the quality benchmark. With --compare, it instead swaps 20
words in one half of a corpus, and counts how many `w2v compare` finds.
"""

import argparse
import itertools
import random
import statistics
from collections import Counter
from pathlib import Path

from benchmarks import trainers
from benchmarks.measure import W2V, measure
from benchmarks.quality import LANGUAGES

CORPORA = {"en-250k": 250_000, "en-1m": 1_000_000, "th": None, "ko": None, "zh": None}
THAI_NEWS = "th-news"
SEEDS = (1, 2, 3)


def tokens_of(name, data, folder):
    corpus, whole = folder / f"{name}.tok", folder / "whole.tok"
    if not corpus.exists():
        inputs = [data / "corpora" / each for each in LANGUAGES[name[:2]][0]]
        inputs = inputs[:1] if name == THAI_NEWS else inputs
        measure([*W2V, "tokenize", *inputs, "-o", whole])
        with whole.open() as lines, corpus.open("w") as kept:
            seen = 0
            for line in lines:
                kept.write(line)
                seen += len(line.split())
                if seen >= (CORPORA.get(name) or seen + 1):
                    break
    return corpus


def judge(paths, tests):
    """Seeds are compared on the words of rank 100 to 2,100, and rarity on 100 to 1,100."""
    import w2vcli

    models = [w2vcli.load(path) for path in paths]
    lists = [[{n.word for n in a.neighbors} for a in m.answers(m.words[100:2100])] for m in models]
    pairs = itertools.combinations(lists, 2)
    shared = statistics.mean(len(a & b) for pair in pairs for a, b in zip(*pair, strict=True))
    counts = dict(zip(models[0].words, models[0].counts.tolist(), strict=True))
    rare = statistics.mean(counts[w] < 10 for each in lists for found in each[:1000] for w in found)
    scores = [statistics.mean(w2vcli.evaluate(m, test).score for m in models) for test in tests]
    return f"{shared:.1f}", f"{rare:.0%}", " / ".join(f"{score:.3f}" for score in scores)


def blend_beside_mean(names, data, folder):
    runs = {}
    for name in names:
        corpus = tokens_of(name, data, folder)
        for seed, kind in itertools.product(SEEDS, ("mean", "blend")):
            run = trainers.run_w2v(
                corpus,
                folder,
                f"{name}-{kind}",
                seed,
                "--vectors",
                kind,
                "--no-subwords",
                "--keep-variants",
            )
            runs.setdefault((name, kind), []).append(run)
    trainers.print_header("Corpus", "Vectors", "Shared", "Rare", "Similarity", "Seconds", "Peak MB")
    for (name, kind), each in runs.items():
        tests = [data / "eval" / t for t in LANGUAGES[name[:2]][1] if isinstance(t, str)]
        cost = trainers.median_cost(cost for _, cost in each)
        figures = judge([path for path, _ in each], tests)
        trainers.print_row(name, kind, *figures, f"{cost.seconds:.1f}", round(cost.peak_mb))


def planted_changes(name, data, folder):
    import w2vcli

    sentences = [line.split() for line in tokens_of(name, data, folder).open()]
    halves = sentences[: len(sentences) // 2], sentences[len(sentences) // 2 :]
    first, second = (Counter(itertools.chain(*half)) for half in halves)
    middling = sorted(
        word for word in first if 30 <= first[word] <= 300 and 30 <= second[word] <= 300
    )
    unchanged = [w2vcli.train(halves[0], seed=seed) for seed in SEEDS]
    found = []
    for seed, model in zip(SEEDS, unchanged, strict=True):
        words = random.Random(seed).sample(middling, 20)
        swaps = dict(zip(words, reversed(words), strict=True))
        swapped = w2vcli.train(([swaps.get(w, w) for w in line] for line in halves[1]), seed=seed)
        found.append(sum(change.word in swaps for change in w2vcli.compare(model, swapped, k=40)))
    trainers.print_row(name, found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--corpora", nargs="+", choices=[*CORPORA, THAI_NEWS], default=list(CORPORA)
    )
    parser.add_argument("--compare", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the token files and models")
    options = parser.parse_args()
    with trainers.warmed_folder(options.keep) as folder:
        if not options.compare:
            blend_beside_mean(options.corpora, options.data, folder)
            return
        trainers.print_header("Corpus", "Of 20, in the first 40")
        for name in options.corpora:
            planted_changes(name, options.data, folder)


if __name__ == "__main__":
    main()
