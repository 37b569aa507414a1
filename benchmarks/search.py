"""Search, beside BM25: python -m benchmarks.search --help

The peer is bm25s, which is not among the project's dependencies: pip install bm25s
"""

import argparse
import inspect
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

import w2vcli
from benchmarks.measure import W2V, measure
from benchmarks.trainers import gensim_file

QUERIES = 1000


def read_lines(path):
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def bm25_firsts(texts, queries):
    """The number of the best text for each query. Both are lists of terms."""
    import bm25s

    retriever = bm25s.BM25()
    retriever.index(texts, show_progress=False)
    return [retriever.get_scores(query).argmax() if query else None for query in queries]


def ngrams(words, size, gap):
    letters = gap.join(words)
    return [letters[at : at + size] for at in range(len(letters) + 1 - size)]


def questions(model_path, passages_path, questions_path):
    """How often the right passage is first. A line has a question, a tab and a passage's line."""
    model, passages = w2vcli.load(model_path), read_lines(passages_path)
    asked, numbers = zip(*(line.split("\t") for line in read_lines(questions_path)), strict=True)

    def accuracy(firsts):
        pairs = zip(firsts, numbers, strict=True)
        return sum(first == int(number) - 1 for first, number in pairs) / len(numbers)

    index = w2vcli.Index(model, texts=passages)
    ours = accuracy(hits[0].record - 1 if (hits := index.search(q, 1)) else None for q in asked)
    cut = [list(map(model.tokenize, texts)) for texts in (passages, asked)]
    on_letters = {
        (size, gap): accuracy(bm25_firsts(*([ngrams(t, size, gap) for t in side] for side in cut)))
        for size in (2, 3, 4, 5)
        for gap in ("", " ")
    }
    size, gap = best = max(on_letters, key=on_letters.get)
    print(
        f"{len(asked):,} questions: search {ours:.3f}, BM25 on words "
        f"{accuracy(bm25_firsts(*cut)):.3f}, on letters {on_letters[best]:.3f} "
        f"({size}-grams, {'with' if gap else 'without'} spaces)"
    )


def news_archive(others_path):
    """The Lee corpus of 300 news stories, which gensim ships, among 5,000 other paragraphs."""
    others = [line for line in read_lines(others_path)[::9] if len(line) > 400]
    return read_lines(Path(gensim_file("lee_background.cor"))), others[:5000]


def paraphrases(model_path, others_path):
    """Model-written queries that avoid the words of their story's opening."""
    stories, others = news_archive(others_path)
    index = w2vcli.Index(w2vcli.load(model_path), texts=stories + others)
    rows = [line.split("\t") for line in read_lines(Path(__file__).with_name("paraphrases.tsv"))]

    def shares_a_word(number, query):
        story = re.findall(r"\w+", stories[int(number) - 1].lower())
        return any(len(word) > 4 and word in story for word in re.findall(r"\w+", query))

    rows = [row for row in rows if not shares_a_word(*row)]
    for by in ("words", "meaning"):
        found = sum(int(n) in [hit.record for hit in index.search(q, 5, by=by)] for n, q in rows)
        print(f"--by {by}: {found} of {len(rows)} stories are among the first five")


def lookups(model_path, others_path):
    """Names and numbers that only one story has, and the names with two letters swapped."""
    stories, others = news_archive(others_path)
    index = w2vcli.Index(w2vcli.load(model_path), texts=stories + others)
    counts = Counter(w for text in stories + others for w in {*re.findall(r"\w+", text.lower())})

    def only_in_one(pattern):
        found = [(w, n) for n, story in enumerate(stories, 1) for w in re.findall(pattern, story)]
        return [(word, n) for word, n in dict(found).items() if counts[word.lower()] == 1]

    names = only_in_one(r"(?<=[a-z] )[A-Z][a-z]{6,}\b")
    typos = [(name[:-3] + name[-2] + name[-3] + name[-1], n) for name, n in names]
    kinds = {"names": names, "numbers": only_in_one(r"(?<= )\d{3,}(?= )"), "typos": typos}
    for kind, asked in kinds.items():
        hits = [([hit.record for hit in index.search(query, 5)], n) for query, n in asked]
        first, five = sum(h[:1] == [n] for h, n in hits), sum(n in h for h, n in hits)
        print(f"{len(asked)} {kind}: {first} first, {five} among the first five")


def peer(questions_path, text_paths):
    """What `speed` compares with: PyThaiNLP cuts each line, and bm25s answers the questions."""
    import bm25s
    from pythainlp import word_tokenize

    def cut(lines):
        return [word_tokenize(line.lower(), keep_whitespace=False) for line in lines]

    retriever = bm25s.BM25()
    retriever.index(cut(line for path in text_paths for line in read_lines(path)))
    retriever.retrieve(cut(read_lines(questions_path)), k=10)


def speed(model_path, questions_path, text_paths):
    """Whole processes on Thai text, and on ten times the text."""
    with tempfile.TemporaryDirectory() as folder:
        index, asked, tenfold = (Path(folder, name) for name in ("a.index", "q.txt", "ten.txt"))
        queries = [line.split("\t")[0] for line in read_lines(questions_path)[:QUERIES]]
        asked.write_text("\n".join(queries) + "\n", "utf-8")
        one_query = [*W2V, "search", model_path, queries[0], index]

        indexing = show("index", [*W2V, "index", model_path, *text_paths, "-o", index])
        print(f"The index has {index.stat().st_size / 1e6:.0f} MB.")
        neighbors = show("neighbors", [*W2V, "neighbors", model_path, "ข้าว"], runs=5)
        one = show("one query", one_query, runs=5)
        many = show("all queries", [*W2V, "search", model_path, "-", index], stdin=asked)
        theirs = show("the peer", [sys.executable, "-m", __spec__.name, "peer", asked, *text_paths])
        # Each copy of a line gets a number, since an index stores equal texts once.
        with tenfold.open("wb") as file:
            for copy in range(10):
                for path in text_paths:
                    with path.open("rb") as lines:
                        file.writelines(b"%b %d\n" % (line.rstrip(), copy) for line in lines)
        larger = show("index, tenfold", [*W2V, "index", model_path, tenfold, "-o", index])
        show("one query, tenfold", one_query)
    for n, clock in enumerate(["clock", "CPU"]):
        print(
            f"By {clock} time: one query takes {one[n] / neighbors[n]:.2f}× neighbors, and each "
            f"further one {(many[n] - one[n]) / (len(queries) - 1) * 1000:.1f} ms. The peer takes "
            f"{theirs[n] / (indexing[n] + many[n]):.1f}×, and tenfold indexing "
            f"{larger[n] / indexing[n]:.1f}×."
        )


def show(name, command, runs=1, stdin=None):
    """Print and return the median clock time and CPU time of a command."""
    costs = [measure(command, stdin) for _ in range(runs)]
    clock, cpu = median(c.seconds for c in costs), median(c.cpu_seconds for c in costs)
    print(f"{name:20}{clock:7.2f} s, {cpu:7.2f} s of CPU, {costs[0].peak_mb:5.0f} MB", flush=True)
    return clock, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for function in (questions, paraphrases, lookups, speed, peer):
        command = commands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(function=function)
        for name in inspect.signature(function).parameters:
            command.add_argument(name, type=Path, nargs="+" if name.endswith("s") else None)
    arguments = vars(parser.parse_args())
    arguments.pop("function")(**arguments)


if __name__ == "__main__":
    main()
