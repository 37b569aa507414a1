"""From a raw file to a model: `w2v train` beside a loop over a segmenter and gensim's skip-gram.

DATA holds corpora/ and eval/. Similarity is over all pairs, where a pair that a model cannot
answer counts at the mean cosine. The script needs `pip install jieba`.
"""

import argparse
import statistics
import sys
from pathlib import Path

from benchmarks import trainers
from benchmarks.quality import over_all_pairs

JOBS = {
    "th": ("th-government-news-2024.txt.xz", "th-wordsim-353.csv"),
    "zh": ("zh-talks.txt.xz", "zh-wordsim-240.txt"),
    "ko": ("ko-wikipedia.txt.xz", "ko-wordsim-353.csv"),
    "bn": ("bn-blogs.txt.xz", None),
    "en": ("en-wikipedia.tok.xz", "en-wordsim-353.csv"),
}


def raw_file(data, language, folder):
    """Under this name, w2v cleans and cuts even the English, which has no punctuation left."""
    unpacked = trainers.unpacked(data / "corpora" / JOBS[language][0], folder)
    return unpacked.replace(folder / f"{language}.txt")


def run_both(language, text, folder, options):
    script, output = Path(__file__).with_name("run_script.py"), folder / f"script-{language}.bin"
    command = [sys.executable, script, language, text, output, options.workers, 1]
    theirs, ours = [], []
    for seed in range(1, options.seeds + 1):
        ours.append(trainers.run_w2v(text, folder, language, seed, "--workers", options.workers))
        theirs = theirs or [trainers.run_peer(output, command)]  # It runs among w2v's runs.
    return theirs, ours


def similarity(runs, test):
    from w2vcli import load

    return f"{statistics.mean(over_all_pairs(load(model), test) for model, _ in runs):.3f}"


def print_steps(costs):
    """Twice the wall time less the CPU time is what more than two cores could not shorten."""
    steps = list(next(iter(costs.values())).steps)
    trainers.print_header("Wall / CPU seconds", *steps, "On one core")
    for language, cost in costs.items():
        cells = ("{:.1f} / {:.1f}".format(*cost.steps[step]) for step in steps)
        trainers.print_row(language, *cells, f"{2 * cost.seconds / cost.cpu_seconds - 1:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder in which the script's runs are kept")
    options = parser.parse_args()
    with trainers.warmed_folder(options.keep) as folder:
        texts = {name: raw_file(options.data, name, folder) for name in options.languages}
        # Models are loaded only after all the runs, so that this process is small during them.
        results = {name: run_both(name, text, folder, options) for name, text in texts.items()}
        trainers.print_header("Script / w2v", "MB", "Seconds", "Speed", "Peak MB", "Similarity")
        for language, both in results.items():
            theirs, ours = (trainers.median_cost(cost for _, cost in runs) for runs in both)
            test = JOBS[language][1]
            scores = [similarity(runs, options.data / "eval" / test) for runs in both if test]
            trainers.print_row(
                language,
                round(texts[language].stat().st_size / 1e6),
                f"{theirs.seconds:.1f} / {ours.seconds:.1f}",
                f"{theirs.seconds / ours.seconds:.1f}×",
                f"{theirs.peak_mb:.0f} / {ours.peak_mb:.0f}",
                " / ".join(scores),
            )
        print()
        print_steps(
            {name: trainers.median_cost(c for _, c in ours) for name, (_, ours) in results.items()}
        )


if __name__ == "__main__":
    main()
