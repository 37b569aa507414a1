"""w2v and gensim (`corpus_file`) side by side at equal settings: time, memory and scores.

gensim is slow, and gets one seed.
"""

import argparse
import statistics
from pathlib import Path

from benchmarks import trainers


def compare(corpus, folder, model, options):
    shared = {"window": 5, "epochs": options.epochs, "workers": options.workers}
    tree = options.loss == "hierarchical"
    ours = ["--preset", "gensim", "--model", model, "--dim", options.dim, "--loss", options.loss]
    ours += [] if tree else ["--negative", options.negative]
    ours += [f"--{name}={value}" for name, value in {**shared, "lr": 0.025}.items()]
    theirs = {"sg": int(model == "skipgram"), "vector_size": options.dim, "hs": int(tree)}
    theirs |= {**shared, "negative": 0 if tree else options.negative}
    runs = {
        "gensim": [trainers.run_gensim(corpus, folder, f"gensim-{model}", 1, **theirs)],
        "w2v": [
            trainers.run_w2v(corpus, folder, f"w2v-{model}", seed, *ours)
            for seed in range(1, options.runs + 1)
        ],
    }
    costs = {name: trainers.median_cost(cost for _, cost in each) for name, each in runs.items()}
    for name, cost in costs.items():
        scores = [trainers.scores(output, options.evaluate) for output, _ in runs[name]]
        means = [f"{statistics.mean(column):.3f}" for column in zip(*scores, strict=True)]
        ratio = f"{costs['gensim'].seconds / cost.seconds:.1f}×"
        trainers.print_row(model, name, f"{cost.seconds:.1f}", ratio, round(cost.peak_mb), *means)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a token file, plain or .xz")
    parser.add_argument("--models", nargs="+", default=["skipgram", "cbow"])
    parser.add_argument("--loss", choices=["negative", "hierarchical"], default="negative")
    for name, default in {"dim": 100, "negative": 5, "epochs": 5, "workers": 2, "runs": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    english = [trainers.gensim_file(name) for name in ("questions-words.txt", "wordsim353.tsv")]
    parser.add_argument("--evaluate", nargs="+", type=Path, default=english)
    parser.add_argument("--keep", type=Path, help="a folder for the models of this one comparison")
    options = parser.parse_args()
    with trainers.warmed_folder(options.keep) as folder:
        corpus = trainers.unpacked(options.corpus, folder)
        names = [file.stem for file in options.evaluate]
        trainers.print_header("Model", "Trainer", "Seconds", "Speed", "Peak MB", *names)
        for model in options.models:
            compare(corpus, folder, model, options)


if __name__ == "__main__":
    main()
