"""Default training on several ranks of one thread, each on a host of `hosts.py`.

It reports time, bytes and scores, beside what `estimate.py` predicts, and then estimates for larger
jobs. With more ranks than cores, only the bytes and the scores mean anything.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np

import w2vcli
from benchmarks import trainers
from benchmarks.estimate import Machine, Traffic, grown_counts
from benchmarks.hosts import hosts
from w2vcli.machine import usable_cores

CORES = 16
# Ranks, gigabits a second, and whether every seed is run. The slowest link is to one core what a
# gigabit is to sixteen.
LAYOUTS = [(1, 0, True), (2, 1, True), (2, 10, False), (2, 1 / CORES, False), (8, 1, True)]
LAYOUTS += [(4, 1, False), (16, 1, False)]


def run(corpus, folder, seed, ranks, gigabits):
    """The model, its cost, and the bytes that all ranks sent."""
    arguments = corpus, folder, "ranks", seed, "--workers", 1
    if ranks == 1:
        return *trainers.run_w2v(*arguments), 0
    with hosts(ranks, gigabits) as network:
        return *trainers.run_w2v(*arguments, launch=network.launch), sum(network.bytes_sent())


def measured(corpus, folder, tests, seeds):
    """For each layout: its median cost, its bytes, and its mean scores."""
    runs = {}
    for seed in range(1, seeds + 1):
        for ranks, gigabits, has_all_seeds in LAYOUTS:
            if has_all_seeds or seed == 1:
                model, cost, sent = run(corpus, folder, seed, ranks, gigabits)
                result = cost, sent, trainers.scores(model, tests)
                runs.setdefault((ranks, gigabits), []).append(result)
    columns = {layout: list(zip(*each, strict=True)) for layout, each in runs.items()}
    return {
        layout: (trainers.median_cost(costs), statistics.mean(sent), np.mean(scores, axis=0))
        for layout, (costs, sent, scores) in columns.items()
    }


def print_measured(results, machine, counts, tests):
    names = (test.stem for test in tests)
    trainers.print_header("Ranks", "Gbit/s", "Seconds (estimate)", "GB sent (estimate)", *names)
    for (ranks, gigabits), (cost, sent, scores) in sorted(results.items()):
        traffic = Traffic.of(counts, machine.tokens, ranks, cores=1)
        seconds = f"{cost.seconds:.1f} ({machine.seconds(traffic, 1, gigabits):.1f})"
        trainers.print_row(
            ranks,
            f"{gigabits:.2g}" if gigabits else "",
            seconds if ranks <= usable_cores() else "",
            f"{sent / 1e9:.2f} ({traffic.all_bytes() / 1e9:.2f})" if sent else "",
            *(f"{score:.3f}" for score in scores),
        )


def print_estimates(machine, counts):
    """How many times as fast as one machine: the whole job, and in brackets its training."""
    sizes = 4, 8, 16
    trainers.print_header("Tokens", "Words", "One machine", "Gbit/s", *sizes)
    for tokens in (10**8, 10**9, 10**10):
        grown = grown_counts(counts, tokens / machine.tokens)
        alone, *several = (Traffic.of(grown, tokens, ranks, CORES) for ranks in (1, *sizes))
        for gigabits in (1, 10):
            whole, training = (
                [seconds(traffic, CORES, gigabits) for traffic in (alone, *several)]
                for seconds in (machine.seconds, machine.training_seconds)
            )
            gains = (
                f"{whole[0] / whole[n]:.1f}× ({training[0] / training[n]:.1f}×)" for n in (1, 2, 3)
            )
            one = f"{whole[0]:,.0f} s ({training[0]:,.0f} s)"
            trainers.print_row(f"{tokens:,}", f"{len(grown):,}", one, gigabits, *gains)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an English token file, plain or .xz")
    parser.add_argument("tests", type=Path, nargs="*", help="tests of similarity")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    tests = [trainers.gensim_file("questions-words.txt"), *options.tests]
    with trainers.warmed_folder() as folder:
        corpus = trainers.unpacked(options.corpus, folder)
        run(folder / "warm.tok", folder, 1, ranks=2, gigabits=1)
        path, on_two = trainers.run_w2v(corpus, folder, "two", 1, "--workers", 2, "--epochs", 1)
        results = measured(corpus, folder, tests, options.seeds)
        model = w2vcli.load(path)
    counts, tokens = np.array(model.counts), model.info["corpus"]["tokens"]
    trained_tokens = tokens * Traffic.of(counts, tokens, 1, 1).epochs
    network_seconds = results[1, 0][0].steps["Network"][0]
    machine = Machine(on_two.steps, tokens, len(counts), network_seconds / trained_tokens)
    print_measured(results, machine, counts, tests)
    print()
    print_estimates(machine, counts)


if __name__ == "__main__":
    main()
