"""What `--from` does to a model when the new text is of the same kind as the old."""

import argparse
import statistics
import tempfile
from pathlib import Path

import w2vcli
from benchmarks import trainers


def share_in(new_words, model, words):
    """The share of these words' ten neighbours that the new text has."""
    answers = model.answers(words)
    return statistics.mean(n.word in new_words for answer in answers for n in answer.neighbors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("base", "more"):
        parser.add_argument(name, type=Path)
    parser.add_argument("tests", nargs="+", type=Path)
    options = parser.parse_args()
    new_words, rows = set(options.more.read_text("utf-8").split()), {}
    with tempfile.TemporaryDirectory() as temporary:
        folder, vectors = Path(temporary, "base.w2v"), Path(temporary, "base.vec")
        for seed in (1, 2, 3):
            base = w2vcli.train(options.base, folder, seed=seed)
            w2vcli.write_vector_file(base, vectors)
            retrained = [word for word in base.words if word in new_words][::5]
            models = {"The base": base}
            for name, start in {"From the model": folder, "From its .vec": vectors}.items():
                models[name] = w2vcli.train(options.more, from_model=start, seed=seed)
            for name, model in models.items():
                scores = [w2vcli.evaluate(model, test).score for test in options.tests]
                rows.setdefault(name, []).append([*scores, share_in(new_words, model, retrained)])
    trainers.print_header("Model", *(test.stem for test in options.tests), "Neighbours in new text")
    for name, runs in rows.items():
        trainers.print_row(name, *(f"{statistics.mean(c):.3f}" for c in zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
