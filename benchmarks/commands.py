"""The seconds of every command and of three Python calls, on a small and a large input.

DATA holds corpora/, documents/, eval/ and labels/. The inputs are the first 50 kB and 20 MB of each
language's corpus, and a Wikipedia dump. `classify` gets 100 and 10,000 labelled rows.
"""

import argparse
import itertools
import sys
from pathlib import Path

from benchmarks import trainers
from benchmarks.measure import W2V, measure
from benchmarks.whole_job import JOBS, raw_file

SIZES = {"small": (50_000, 100), "large": (20_000_000, 10_000)}
LABELS = {language: f"{language}-massive" for language in JOBS} | {"en": "en-banking77"}
READING = "import sys, w2vcli; texts = open(sys.argv[1], encoding='utf-8').readlines(); "
CALLS = {
    "tokenize()": "w2vcli.tokenize(texts)",
    "train(texts=)": "w2vcli.train(texts=texts)",
    "embed()": "w2vcli.load(sys.argv[2]).embed(texts)",
}


def write_start(source, path, size):
    with source.open("rb") as lines, path.open("wb") as file:
        file.writelines(itertools.takewhile(lambda _: file.tell() < size, lines))
    return path


def write_rows(source, path, rows):
    """Rows from all over the file, since some are sorted by label."""
    header, *lines = source.read_bytes().splitlines(keepends=True)
    whole = [line for line in lines if b'"' not in line and b"," in line]
    path.write_bytes(b"".join([header, *whole[:: max(1, len(whole) // rows)][:rows]]))
    return path


def write_halves(tokens):
    halves = [tokens.with_stem(name) for name in ("first", "second")]
    half = tokens.stat().st_size / 2
    with tokens.open("rb") as lines, halves[0].open("wb") as first, halves[1].open("wb") as second:
        for line in lines:
            (first if first.tell() < half else second).write(line)
    return halves


def seconds_of_each(text, rows, folder):
    """Each command runs once, on what those before it have made."""
    model, other, tokens = folder / "a.w2v", folder / "b.w2v", folder / "a.tok"
    seconds = {}

    def run(name, *arguments):
        seconds[name] = measure([*W2V, name, *arguments]).seconds

    run("inspect", text)
    run("tokenize", text, "-o", tokens)
    run("phrases", tokens, "-o", folder / "phrases.tok")
    run("pairs", tokens, "-o", folder / "a.npz")
    measure([*W2V, "train", tokens, "-o", other, "--seed", 2, "--epochs", 1])
    run("train", text, "-o", model)
    words = [line.split("\t")[0] for line in (model / "vocab.tsv").read_text("utf-8").split("\n")]
    pairs = folder / "pairs.tsv"
    pairs.write_text("".join(f"{words[n]}\t{words[n + 1]}\t{n % 7}\n" for n in range(200)), "utf-8")
    run("info", model)
    run("neighbors", model, words[100])
    run("vectors", model, words[100])
    run("evaluate", model, pairs)
    run("compare", model, other)
    if tokens.stat().st_size > 1_000_000:  # A corpus of 50 kB is too small to test.
        seconds["compare A B"] = measure([*W2V, "compare", *write_halves(tokens)]).seconds
    groups = folder / "groups.tsv"
    groups.write_text("".join(f"{words[100 + n]}\t{'abc'[n % 3]}\n" for n in range(30)), "utf-8")
    run("lexicon", model, groups)
    run("associate", model, groups, "--axis", "a", "b")
    run("embed", model, text, "-o", folder / "a.npy")
    run("index", model, text, "-o", folder / "a.index")
    run("search", model, words[100], folder / "a.index")
    if rows:
        run("classify", model, rows, "--field", "text", "--label", "label", "-o", folder / "a.clf")
        run("predict", folder / "a.clf", rows, "--field", "text")
    run("plot", model, "-o", folder / "a.html")
    run("export", model, "-o", folder / "a.vec")
    run("export-tsv", model, "-o", folder / "projector")
    for name, call in CALLS.items() if rows else ():
        seconds[name] = measure([sys.executable, "-c", READING + call, text, model]).seconds
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="*", choices=JOBS, default=list(JOBS))
    options = parser.parse_args()
    columns = {}
    with trainers.warmed_folder() as root:
        for language in options.languages:
            corpus = raw_file(options.data, language, root)
            labelled = options.data / "labels" / f"{LABELS[language]}-train.csv.xz"
            for size, (length, count) in SIZES.items():
                (folder := root / f"{language}-{size}").mkdir()
                text = write_start(corpus, folder / "text.txt", length)
                rows = write_rows(trainers.unpacked(labelled, root), folder / "rows.csv", count)
                columns.setdefault(language, []).append(seconds_of_each(text, rows, folder))
        dump = trainers.unpacked(options.data / "documents/bn-wikipedia-dump.xml.xz", root)
        columns["Dump"] = [seconds_of_each(dump, None, root)]
    trainers.print_header("Seconds", *columns)
    for name in next(iter(columns.values()))[-1]:
        cells = (
            "/".join(f"{run[name]:.1f}" for run in runs if name in run) for runs in columns.values()
        )
        trainers.print_row(f"`{name}`", *cells)


if __name__ == "__main__":
    main()
