"""`w2v tokenize` against a plain newmm loop, against another version, and on one long line.

    python -m benchmarks.tokenizing THAI.txt [--one-line THAI_OR_CHINESE.txt ...]
    python -m benchmarks.tokenizing --against FOLDER TEXT.txt ... [--engine NAME] [--every N]

FOLDER is a checkout of the other version. Every figure is of a whole process, and the median of
the runs.
"""

import argparse
import importlib.util
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import W2V, measure

PLAIN_LOOP = """
import os, sys
os.environ["PYTHAINLP_READ_ONLY"] = "1"
from pythainlp import word_tokenize
with open(sys.argv[1], encoding="utf-8") as lines, open(sys.argv[2], "w", encoding="utf-8") as out:
    for line in lines:
        print(*word_tokenize(line.strip(), engine="newmm", keep_whitespace=False), file=out)
"""
IN_FOLDER = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("w2vcli", run_name="__main__")
"""
LINE_BYTES = 10_000_000


def compare(commands, runs):
    """Print each command's cost, and its speed as a multiple of the first one's."""
    rounds = [[measure(command) for command in commands.values()] for _ in range(runs)]
    first = statistics.median(costs[0].seconds for costs in rounds)
    for name, costs in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds = statistics.median(cost.seconds for cost in costs)
        peak = max(cost.peak_mb for cost in costs)
        print(f"{name:44}{seconds:7.2f} s{first / seconds:7.2f}x{peak:7.0f} MB", flush=True)


def write_without_spaces(corpus, in_lines, on_one_line):
    """Write the same 10 MB twice. A shorter corpus is repeated."""
    with in_lines.open("wb") as many, on_one_line.open("wb") as one:
        for _ in itertools.takewhile(lambda _: one.tell() < LINE_BYTES, itertools.count()):
            with corpus.open(encoding="utf-8") as lines:
                for line in itertools.takewhile(lambda _: one.tell() < LINE_BYTES, lines):
                    joined = "".join(line.split()).encode()
                    many.write(joined + b"\n")
                    one.write(joined)


def compare_versions(corpus, arguments, folder):
    """Time both versions on every Nth line of `corpus`, and count the lines that they cut alike."""
    sample, theirs, ours = (Path(folder, name) for name in ["sample.txt", "theirs.tok", "ours.tok"])
    with corpus.open("rb") as lines, sample.open("wb") as file:
        file.writelines(itertools.islice(lines, 0, None, arguments.every))
    options = ["tokenize", sample, *(["--engine", arguments.engine] if arguments.engine else [])]
    other = [sys.executable, "-c", IN_FOLDER, arguments.against]
    commands = {
        f"{corpus.name}: the other version": [*other, *options, "-o", theirs],
        "  this version": [*W2V, *options, "-o", ours],
    }
    compare(commands, arguments.runs)
    with theirs.open("rb") as one, ours.open("rb") as another:
        alike = [a == b for a, b in zip(one, another, strict=True)]
    print(f"  the same tokens on {sum(alike):,} of {len(alike):,} lines")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="plain UTF-8 text")
    parser.add_argument("--against", type=Path, help="time this checkout, not the newmm loop")
    parser.add_argument("--engine", help="with --against")
    parser.add_argument("--every", type=int, default=1, help="with --against: take every Nth line")
    parser.add_argument("--one-line", nargs="+", type=Path, default=[])
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    engines = ["th-words", "newmm", *(["nlpo3"] if importlib.util.find_spec("nlpo3") else [])]
    with tempfile.TemporaryDirectory() as folder:
        output, many, one = (Path(folder, name) for name in ["out.tok", "many.txt", "one.txt"])
        tokenize = [*W2V, "tokenize", "-o", output]
        for corpus in arguments.corpora:
            if arguments.against:
                compare_versions(corpus, arguments, folder)
                continue
            loop = {f"{corpus.name}: newmm loop": [sys.executable, "-c", PLAIN_LOOP, corpus, many]}
            ours = {
                f"  w2v, {engine}": [*tokenize, corpus, "--engine", engine] for engine in engines
            }
            compare(loop | ours, arguments.runs)
        for corpus in arguments.one_line:
            write_without_spaces(corpus, many, one)
            commands = {
                f"{corpus.name}: 10 MB in lines": [*tokenize, many],
                "  on one line": [*tokenize, one],
            }
            compare(commands, arguments.runs)


if __name__ == "__main__":
    main()
