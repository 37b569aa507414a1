"""`compare` on corpora: its false finds where nothing differs, and its finds of planted changes.

    python -m benchmarks.comparing TOKENS.tok

The first three million tokens are dealt to two sides in alternate runs of lines.
"""

import argparse
import random
import tempfile
from collections import Counter
from itertools import accumulate, takewhile
from pathlib import Path

import w2vcli

TOKENS, SWAPPED = 3_000_000, 20


def read_lines(path):
    with path.open(encoding="utf-8") as file:
        lines = (line.split() for line in file)
        counted = accumulate(lines, lambda sum, line: (sum[0] + len(line), line), initial=(0, []))
        return [line for _, line in takewhile(lambda each: each[0] <= TOKENS, counted) if line]


def dealt(lines, run):
    return [[line for n, line in enumerate(lines) if n // run % 2 == side] for side in (0, 1)]


def swapped(sides, share, seed):
    """Pairs of words with 100 to 1,000 uses change places, in this share of the second side."""
    generator, counts = random.Random(seed), Counter(w for s in sides for line in s for w in line)
    words = [w for w, count in counts.items() if 100 <= count <= 1000 and not w[0].isdigit()]
    chosen = generator.sample(words, SWAPPED)
    other = {word: chosen[number ^ 1] for number, word in enumerate(chosen)}
    second = [
        [other[w] if w in other and generator.random() < share else w for w in line]
        for line in sides[1]
    ]
    return [sides[0], second], set(chosen)


def listed(sides, folder):
    paths = [folder / "a.tok", folder / "b.tok"]
    for path, lines in zip(paths, sides, strict=True):
        path.write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
    return {change.word for change in w2vcli.compare(*paths, k=100_000)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokens", type=Path)
    parser.add_argument("--trials", type=int, default=10, help="where nothing differs")
    arguments = parser.parse_args()
    lines = read_lines(arguments.tokens)
    with tempfile.TemporaryDirectory() as name:
        runs = range(1, arguments.trials + 1)
        print("Nothing differs:", *(len(listed(dealt(lines, run), Path(name))) for run in runs))
        for share in (1, 0.5):
            sides, chosen = swapped(dealt(lines, 1), share, seed=7)
            found = listed(sides, Path(name))
            print(f"{share:.0%} swapped: {len(found & chosen)} true of {len(found)} listed")


if __name__ == "__main__":
    main()
