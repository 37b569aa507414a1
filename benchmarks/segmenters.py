"""Word-span F1 and speed of each engine, through w2v and as the bare library.

    python -m benchmarks.segmenters THAI.label CHINESE.conllu

A .label file has | between words. A .conllu file is a Universal Dependencies treebank.
"""

import argparse
import importlib.metadata
import time
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

from w2vcli.errors import W2VError
from w2vcli.inputs.compression import open_binary
from w2vcli.tokenizing import segmenters
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import Script
from w2vcli.tokenizing.segmenters import Engine
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer


def read_gold(path):
    """The script, and each sentence as the list of its words and spaces."""
    with open_binary(path) as file:
        text = file.read().decode("utf-8-sig")
    if ".conllu" not in path.suffixes:
        return Script.THAI, [line.split("|") for line in text.splitlines()]
    sentences = []
    for block in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines()]
        rows = [row for row in rows if row[0].isdigit()]
        sentences.append([row[1] + ("" if "SpaceAfter=No" in row[9] else " ") for row in rows])
    return Script.CHINESE, sentences


def spans(words):
    """Where each word lies, whitespace ignored."""
    lengths = [len("".join(word.split())) for word in words]
    return set(pairwise(accumulate(filter(None, lengths), initial=0)))


def without_removed_letters(gold, found):
    """The gold words, less what cleaning took from the line, such as a link or a stretch."""
    whole, kept = ("".join("".join(words).split()) for words in (gold, found))
    if len(whole) == len(kept):
        return gold
    matches = SequenceMatcher(None, whole, kept, autojunk=False).get_matching_blocks()
    places = {start + offset for start, _, size in matches for offset in range(size)}
    return [
        "".join(whole[place] for place in range(start, end) if place in places)
        for start, end in sorted(spans(gold))
    ]


def f1(gold, found):
    pairs = [
        (spans(without_removed_letters(one, other)), spans(other))
        for one, other in zip(gold, found, strict=True)
    ]
    right = sum(len(one & other) for one, other in pairs)
    return 2 * right / sum(len(one) + len(other) for one, other in pairs)


def bare_library(engine):
    """The call that a user's own script would make for each line."""
    match engine:
        case Engine.JIEBA:
            import rjieba

            return rjieba.cut
        case Engine.NLPO3:
            import nlpo3

            pythainlp = importlib.metadata.distribution("pythainlp")
            nlpo3.load_dict(str(pythainlp.locate_file("pythainlp/corpus/words_th.txt")), "bare")
            return lambda line: nlpo3.segment(line, "bare")
        case Engine.DEEPCUT_KERAS:
            import deepcut
            import keras

            keras.utils.disable_interactive_logging()
            return deepcut.tokenize
    from pythainlp import word_tokenize

    return lambda line: word_tokenize(line, engine=engine.value)


def timed(cut, lines):
    """The cuts of `lines`, and the MB they come to for a second of CPU time, loading apart."""
    cut(["ทดสอบ 测试"])
    started = time.process_time()
    found = cut(lines)
    return found, len("\n".join(lines).encode()) / 1e6 / (time.process_time() - started)


def compare(engine, gold):
    # Mending a spelling changes its length, so both sides get mended text and can be aligned.
    gold = [[normalize(word) for word in words] for words in gold]
    lines = ["".join(words) for words in gold]
    tokenizer = Tokenizer(
        Recipe().with_options(
            TextSettings(engines=(engine,), keep_punctuation=True, keep_case=True)
        )
    )

    def through_w2v(lines):
        block = tokenizer.cut_batch(Batch("\n".join(lines) + "\n"))
        return [line.split() for line in block.decode().split("\n")[:-1]]

    ours, our_speed = timed(through_w2v, lines)
    library = bare_library(engine)
    bare, bare_speed = timed(lambda lines: [library(line) for line in lines], lines)
    print(
        f"{engine:14}{f1(gold, ours):8.3f}{f1(gold, bare):9.3f}{our_speed:10.3f}{bare_speed:11.3f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--engine", action="append", type=Engine, help="default: all installed")
    arguments = parser.parse_args()
    print(f"{'engine':14}{'w2v F1':>8}{'bare F1':>9}{'w2v MB/s':>10}{'bare MB/s':>11}")
    for path in arguments.gold:
        script, gold = read_gold(path)
        for engine in arguments.engine or Engine:
            properties = segmenters.ENGINES[engine]
            # Our own engines have no bare library, and benchmarks/words.py measures them.
            if script not in properties.scripts or properties.has_table:
                continue
            if engine is Engine.ICU_KANJI:  # It finds Japanese words.
                continue
            try:
                segmenters.check_installed(engine)
            except W2VError:
                print(f"{engine:14}not installed")
            else:
                compare(engine, gold)


if __name__ == "__main__":
    main()
