"""w2v's defaults beside gensim and fastText, on the same tokens, for each language.

DATA holds corpora/ and eval/ with the files named below. A score is taken over the items that
every trainer has in its vocabulary; in brackets, over all pairs, where one that it cannot answer
counts at the mean cosine.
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


def train_all(corpus, folder, seeds, workers, only):
    """The peers are slow, and get one seed."""

    def gensim(name, seeds, **arguments):
        return [
            trainers.run_gensim(corpus, folder, name, s, workers=workers, **arguments)
            for s in seeds
        ]

    def w2v(name, *options):
        return [
            trainers.run_w2v(corpus, folder, name, s, "--workers", workers, *options) for s in seeds
        ]

    runs = {
        "w2v": lambda: w2v("default"),
        "w2v --no-subwords": lambda: w2v("plain", "--no-subwords"),
        "w2v --subwords": lambda: w2v("subwords", "--subwords"),
        "gensim": lambda: gensim("gensim-cbow", [1]),
        "gensim, skip-gram": lambda: gensim("gensim-skipgram", [1], sg=1),
        "gensim, tuned": lambda: gensim("gensim-tuned", [1], sg=1, alpha=0.05, sample=1e-4),
        "fastText": lambda: [trainers.run_fasttext(corpus, folder, "fasttext", 1, workers)],
    }
    return {name: run() for name, run in runs.items() if not only or name in only}


def fasttext_with_unseen(vectors, words):
    """A model of just these words, as fastText composes them."""
    import numpy as np

    from w2vcli import Embeddings

    command = ["fasttext", "print-word-vectors", vectors.with_suffix(".bin")]
    words = sorted(word for word in words if " " not in word)
    rows = subprocess.check_output(command, input="\n".join(words), text=True).splitlines()
    return Embeddings(words, np.array([row.split()[1:] for row in rows], np.float32))


def over_all_pairs(model, path):
    """Spearman's correlation, where a pair that the model cannot answer has the mean cosine."""
    import numpy as np

    from w2vcli.evaluation.scores import Scorer, spearman
    from w2vcli.evaluation.sets import read_evaluation_set

    test = read_evaluation_set(path)
    cosines = Scorer(model).score_each(test).values
    cosines[np.isnan(cosines)] = np.nanmean(cosines)
    return spearman(cosines, np.array([pair.score for pair in test.pairs]))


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

    chosen = replace(test, **{"questions" if test.questions else "pairs": tuple(common)})

    cells = {}
    for name, scorers in known.items():
        cells[name] = f"{statistics.mean(each.score(chosen).score or 0 for each in scorers):.3f}"
        if test.pairs and len(common) < 0.98 * len(items):
            words, whole = {word for pair in items for word in pair.words}, models[name]
            if name == "fastText":
                whole = [fasttext_with_unseen(runs[name][0][0], words)]
            cells[name] += f" ({statistics.mean(over_all_pairs(m, path) for m in whole):.3f})"
    return f"{path.stem} ({len(common)})", cells


def look_alikes(path):
    """The share of the neighbours of ranks 200 to 1,200 that share four letters with their word."""
    from w2vcli import load

    model = load(path)
    return statistics.mean(
        any(answer.query[at : at + 4] in word for at in range(len(answer.query) - 3))
        for answer in model.answers(model.words[200:1200])
        for word, _ in answer.neighbors
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder in which peers' runs are kept")
    parser.add_argument("--only", nargs="+", help="the rows to measure, by their names")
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
            runs = train_all(
                corpus, folder, range(1, options.seeds + 1), options.workers, options.only
            )
            titles, columns = zip(
                *(column(runs, options.data / "eval" / t) for t in tests), strict=True
            )
            trainers.print_header(language, "Seconds", *titles, "Look-alikes")
            for name, each in runs.items():
                seconds = trainers.median_cost(cost for _, cost in each).seconds
                alike = statistics.mean(look_alikes(output) for output, _ in each)
                scores = (cells[name] for cells in columns)
                trainers.print_row(name, f"{seconds:.1f}", *scores, f"{alike:.0%}")
            print()


if __name__ == "__main__":
    main()
