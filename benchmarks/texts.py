"""Vectors for texts, beside TF-IDF and gensim: python -m benchmarks.texts --help"""

import argparse
import tempfile
import time
from pathlib import Path

import w2vcli
from benchmarks.measure import W2V, measure


def tf_idf(model):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer=model.tokenize, sublinear_tf=True)


def similarity(model_path, sts_path):
    """Spearman's correlation over all pairs, and how often a close pair's partner comes first."""
    import numpy as np

    from w2vcli.arrays import unit
    from w2vcli.evaluation.scores import spearman
    from w2vcli.evaluation.sets import read_evaluation_set

    model = w2vcli.load(model_path)
    first, second, judged = zip(*read_evaluation_set(sts_path).pairs, strict=True)
    judged = np.array(judged)
    for pooling in ("mean", "weighted"):
        a, b = (unit(model.embed(side, pooling)) for side in (first, second))
        print(f"{pooling:24}{spearman((a * b).sum(axis=1), judged):.3f}")
    counted = tf_idf(model).fit(first + second)
    cosines = (counted.transform(first) @ counted.transform(second).T).toarray()
    print(f"{'TF-IDF':24}{spearman(cosines.diagonal(), judged):.3f}")

    close = np.flatnonzero(judged >= 4)
    lines = [" ".join(model.tokenize(text)).encode() for text in second]
    index = w2vcli.Index(model, texts=second)
    ours = [index.search(first[n], 1)[0].record - 1 for n in close]
    for name, picks in {"search": ours, "TF-IDF": cosines[close].argmax(axis=1)}.items():
        right = [lines[pick] == lines[n] for pick, n in zip(picks, close, strict=True)]
        print(f"{name + ', partner first':24}{np.mean(right):.3f} of {len(close)}")


def speed(model_path, tokens_path):
    """Peak memory on a tenth of the lines and on all, then CPU time from loaded vectors."""
    with tempfile.TemporaryDirectory() as folder:
        tenth, output = Path(folder, "tenth.tok"), Path(folder, "rows.npy")
        with tokens_path.open("rb") as lines, tenth.open("wb") as part:
            part.writelines(line for number, line in enumerate(lines) if number % 10 == 0)
        for name, call in {"embed": ["-o", output], "search": []}.items():
            query = [] if call else ["water"]
            peaks = [
                measure([*W2V, name, model_path, *query, path, *call]).peak_mb
                for path in (tenth, tokens_path)
            ]
            print(f"{name}: {peaks[0]:.0f} MB for a tenth of the lines, {peaks[1]:.0f} MB for all")

        import numpy as np

        from tests.model.samples import as_gensim

        model = w2vcli.load(model_path)
        peer = as_gensim(model)
        started = time.process_time()
        w2vcli.write_text_vectors(model, tokens_path, output)
        ours, started = time.process_time() - started, time.process_time()
        with tokens_path.open(encoding="utf-8") as lines:
            np.save(output, [peer.get_mean_vector(line.split() or [""]) for line in lines])
        theirs = time.process_time() - started
    print(f"CPU time: w2v {ours:.1f} s, gensim {theirs:.1f} s: {theirs / ours:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for function, names in [
        (similarity, ["model_path", "sts_path"]),
        (speed, ["model_path", "tokens_path"]),
    ]:
        command = commands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(function=function)
        for name in names:
            command.add_argument(name, type=Path)
    arguments = vars(parser.parse_args())
    arguments.pop("function")(**arguments)


if __name__ == "__main__":
    main()
