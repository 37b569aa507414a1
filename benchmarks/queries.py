"""Start-up and scoring beside gensim: python -m benchmarks.queries MODEL"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.measure import W2V, measure
from benchmarks.trainers import gensim_file


def start_up(runs):
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "small.w2v"
        measure([*W2V, "train", Path(__file__).parents[1] / "sample_corpora/poem.txt", "-o", model])
        word = (model / "vocab.tsv").read_text(encoding="utf-8").split("\t")[0]
        commands = {
            "import gensim.models": [sys.executable, "-c", "import gensim.models"],
            "w2v --help": [*W2V, "--help"],
            "w2v neighbors": [*W2V, "neighbors", model, word],
        }
        rounds = [[measure(command).seconds for command in commands.values()] for _ in range(runs)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(commands, medians, strict=True):
        print(f"{name:24}{seconds:7.3f} s  {seconds / medians[0]:.2f} of gensim's import")


def timed(work, runs):
    times = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return result, [median(column) for column in zip(*times, strict=True)]


def scoring(path, runs):
    """Both sides start from loaded vectors, and read the test file themselves."""
    from tests.model.samples import as_gensim
    from w2vcli.evaluation.scores import evaluate
    from w2vcli.model.embeddings import Embeddings
    from w2vcli.model.formats.loading import load

    loaded = load(path)
    model = Embeddings(loaded.words, loaded.vectors)
    peer = as_gensim(model)
    print(model)
    for name in ("wordsim353.tsv", "simlex999.txt"):
        ours, theirs = (
            evaluate(model, gensim_file(name)),
            peer.evaluate_word_pairs(gensim_file(name)),
        )
        print(f"{name:24}w2v {ours.score:.5f}, gensim {theirs[1].statistic:.5f}")

    answers = model.answers(model.words[:: max(1, len(model) // 500)][:500])
    same = sum(
        [word for word, _ in answer.neighbors]
        == [word for word, _ in peer.most_similar(answer.query)]
        for answer in answers
    )
    print(f"{'ten neighbours':24}the same, in order, for {same} of {len(answers)} words")

    questions = gensim_file("questions-words.txt")
    ours, our_times = timed(lambda: evaluate(model, questions), runs)
    theirs, their_times = timed(lambda: peer.evaluate_word_analogies(questions), runs)
    print(
        f"{questions.name:24}w2v {ours.score:.5f}, gensim {theirs[0]:.5f}, {ours.covered} covered"
    )
    for clock, w2v, gensim in zip(("wall", "CPU"), our_times, their_times, strict=True):
        print(f"  {clock + ' time':22}w2v {w2v:.2f} s, gensim {gensim:.2f} s: {gensim / w2v:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="English vectors; without them, start-up only")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    start_up(3 * options.runs)
    if options.model:
        scoring(options.model, options.runs)


if __name__ == "__main__":
    main()
