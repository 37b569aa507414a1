"""w2v's defaults beside gensim and fastText, on the same tokens, for each language.

DATA holds corpora/ and eval/ with the files named below. A score is taken over the items that
every trainer has in its vocabulary; in brackets, over all that subwords let it answer.
"""

import argparse
import itertools
import statistics
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks import trainers
from benchmarks.measure import W2V, measure

ANALOGIES = trainers.gensim_file("questions-words.txt")
LANGUAGES = {
    "th": (
        ["th-government-news.txt.xz", "th-social.txt.xz", "th-wikipedia.txt.xz"],
        ["th-wordsim-353.csv", "th-tws-65.csv"],
    ),
    "zh": (["zh-simplified.txt.xz", "zh-traditional.txt.xz"], ["zh-wordsim-240.txt"]),
    "ko": (["ko-wikipedia.txt.xz"], ["ko-wordsim-353.csv"]),
    "bn": (["bn-literature.txt.xz"], ["bn-analogy-gender.txt"]),
    "en": (
        ["en-wikipedia.tok.xz"],
        [ANALOGIES, "en-wordsim-353.csv", "en-mturk-771.txt", "en-simlex-999.txt"],
    ),
}


def train_all(corpus, folder, seeds, workers):
    """The two slowest peers get one seed."""

    def gensim(name, seeds, **arguments):
        return [
            trainers.run_gensim(corpus, folder, name, s, workers=workers, **arguments)
            for s in seeds
        ]

    def w2v(name, *options):
        return [
            trainers.run_w2v(corpus, folder, name, s, "--workers", workers, *options) for s in seeds
        ]

    return {
        "w2v": w2v("default"),
        "w2v --subwords": w2v("subwords", "--subwords"),
        "gensim": gensim("gensim-cbow", seeds),
        "gensim, skip-gram": gensim("gensim-skipgram", seeds, sg=1),
        "gensim, tuned": gensim("gensim-tuned", [1], sg=1, alpha=0.05, sample=1e-4),
        "fastText": [trainers.run_fasttext(corpus, folder, "fasttext", 1, workers)],
    }


def fasttext_with_unseen(vectors, words):
    """A model of just these words, as fastText composes them."""
    import numpy as np

    from w2vcli import Embeddings

    command = ["fasttext", "print-word-vectors", vectors.with_suffix(".bin")]
    words = sorted(word for word in words if " " not in word)
    rows = subprocess.check_output(command, input="\n".join(words), text=True).splitlines()
    return Embeddings(words, np.array([row.split()[1:] for row in rows], np.float32))


def column(runs, path):
    """The number of items that all cover, and each trainer's cell."""
    import numpy as np

    from w2vcli import load
    from w2vcli.evaluation.scores import Scorer
    from w2vcli.evaluation.sets import read_evaluation_set

    test = read_evaluation_set(path)
    items, top = test.pairs or test.questions, 30_000 if test.questions else None
    models = {name: [load(output) for output, _ in each] for name, each in runs.items()}
    known = {name: [Scorer(m, top, compose=False) for m in each] for name, each in models.items()}
    answered = {name: ~np.isnan(each[0].score_each(test).values) for name, each in known.items()}
    common = list(itertools.compress(items, np.all(list(answered.values()), axis=0)))

    def mean(scorers, items):
        chosen = replace(test, **{"questions" if test.questions else "pairs": tuple(items)})
        results = [scorer.score(chosen) for scorer in scorers]
        return f"{statistics.mean(result.score or 0 for result in results):.3f}", results[0].covered

    cells = {}
    for name, scorers in known.items():
        cells[name], covered = mean(scorers, common)[0], answered[name].sum()
        if test.pairs and covered < 0.98 * len(items) and name in ("w2v --subwords", "fastText"):
            words = {word for pair in items for word in pair.words}
            whole = (
                [fasttext_with_unseen(runs[name][0][0], words)]
                if name == "fastText"
                else models[name]
            )
            score, covered = mean([Scorer(model) for model in whole], items)
            cells[name] += f" ({score})"
        cells[name] += f", {covered / len(items):.0%}"
    return f"{path.stem} ({len(common)})", cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder in which peers' runs are kept")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for language in options.languages:
            corpora, tests = LANGUAGES[language]
            folder = (options.keep or Path(temporary)) / language
            folder.mkdir(parents=True, exist_ok=True)
            trainers.warm_up(folder)
            inputs = [options.data / "corpora" / name for name in corpora]
            if not (corpus := folder / "corpus.tok").exists():
                measure([*W2V, "tokenize", *inputs, "-o", corpus])
            runs = train_all(corpus, folder, range(1, options.seeds + 1), options.workers)
            titles, columns = zip(
                *(column(runs, options.data / "eval" / t) for t in tests), strict=True
            )
            trainers.print_header(language, "Seconds", *titles)
            for name, each in runs.items():
                seconds = trainers.median_cost(cost for _, cost in each).seconds
                trainers.print_row(name, f"{seconds:.1f}", *(cells[name] for cells in columns))
            print()


if __name__ == "__main__":
    main()
