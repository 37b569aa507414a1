"""How training scales: with threads, and with the length of the corpus."""

import argparse
import shutil
import statistics
from pathlib import Path

from benchmarks import trainers
from w2vcli.machine import usable_cores

ENGLISH = [trainers.gensim_file(name) for name in ("questions-words.txt", "wordsim353.tsv")]


def workers(corpus, folder, runs, options):
    """One thread, then twice as many up to all the cores."""
    cores = usable_cores()
    counts = sorted({*(2**power for power in range(cores.bit_length())), cores})
    ways = {f"`--workers {count}`": ["--workers", count] for count in counts}
    ways[f"`--workers {cores} --repeatable`"] = ["--workers", cores, "--repeatable"]
    costs, scores = ({name: [] for name in ways} for _ in range(2))
    for seed in range(1, runs + 1):
        for name, own in ways.items():
            model, cost = trainers.run_w2v(corpus, folder, "m", seed, *options, *own)
            costs[name].append(cost)
            scores[name].append(trainers.scores(model, ENGLISH))
    trainers.print_header("Workers", "Seconds", "Speed", *(file.stem for file in ENGLISH))
    seconds = {name: trainers.median_cost(each).seconds for name, each in costs.items()}
    for name, time in seconds.items():
        means = [f"{statistics.mean(each):.3f}" for each in zip(*scores[name], strict=True)]
        trainers.print_row(name, f"{time:.1f}", f"{seconds['`--workers 1`'] / time:.2f}×", *means)


def length(corpus, folder, options):
    with (folder / "long.tok").open("wb") as long:
        for _ in range(10):
            with corpus.open("rb") as short:
                shutil.copyfileobj(short, long)
    options = [*options, "--max-vocab", 50_000, "--epochs", 1, "--workers", 2]
    trainers.print_header("Corpus", "Seconds", "Peak MB")
    for name, path in (("once", corpus), ("ten times over", folder / "long.tok")):
        _, cost = trainers.run_w2v(path, folder, "m", 1, *options)
        trainers.print_row(name, f"{cost.seconds:.1f}", round(cost.peak_mb))


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to w2v train.")
    parser.add_argument("corpus", type=Path, help="an English token file, plain or .xz")
    parser.add_argument("--runs", type=int, default=3)
    own, options = parser.parse_known_args()
    with trainers.warmed_folder() as folder:
        corpus = trainers.unpacked(own.corpus, folder)
        workers(corpus, folder, own.runs, options)
        print()
        length(corpus, folder, options)


if __name__ == "__main__":
    main()
