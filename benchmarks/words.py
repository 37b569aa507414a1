"""How well the engines find words: Thai cuts and speed, and own forms among neighbours.

    python -m benchmarks.words --gold THAI.label --corpus THAI.txt --model KOREAN.w2v

A .label file has | between words. thaibreak is measured too, if it is installed.
"""

import argparse
import importlib.util
import re
import time
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import w2vcli
from w2vcli.inputs.compression import open_binary
from w2vcli.tokenizing import segmenters
from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.scripts import BENGALI, HANGUL, THAI, Script
from w2vcli.tokenizing.segmenters import Engine, Segment
from w2vcli.tokenizing.settings import TextSettings

Words = Sequence[str]

_THAI_RUN = re.compile(f"[{THAI}]+")
_LETTERS_THAT_ARE_WORDS = "ๆฯณธ"
_TIMED_RUNS = 40_000
# Model-written, and used only to tell that two words have one stem.
_ENDINGS = normalize(
    "이 가 은 는 을 를 의 에 에서 에게 로 으로 와 과 도 만 까지 부터 보다 처럼 에는 에도 "
    "에서는 에서도 로는 으로는 로서 으로서 로부터 으로부터 과의 와의 과는 와는 이나 나 이다 다 "
    "이며 인 이라는 라는 이라고 라고 들 들이 들은 들을 들의 들과 들에게 하다 한다 했다 하였다 "
    "하는 하고 하여 해 한 할 하며 하기 하게 된다 되었다 되는 되어 된 "
    "র ের এর য়ের ে তে য় য়ে কে রা েরা দের টা টি টার টির টাকে টিকে গুলো গুলি গুলোর গুলির "
    "গুলোকে ই ও েই েও েরই েরও রই রও কেই কেও তেই তেও"
).split()


def read(path: Path) -> str:
    with open_binary(path) as file:
        return file.read().decode("utf-8-sig")


def thai_engines() -> dict[str, Segment]:
    left_out = (Engine.DEEPCUT_KERAS, Engine.NLPO3)  # They cut as deepcut and newmm do.
    engines = {
        engine.value: segmenters.load(engine, [])
        for engine in Engine
        if Script.THAI in segmenters.ENGINES[engine].scripts and engine not in left_out
    }
    if importlib.util.find_spec("thaibreak"):
        engines["thaibreak"] = segmenters.one_by_one(importlib.import_module("thaibreak").words)
    return engines


def gold_runs(lines: Sequence[str]) -> list[Words]:
    """The words of each row of Thai letters."""
    runs = (run for line in lines for run in re.findall(f"[{THAI}|]+", line))
    return [words for run in runs if (words := run.replace("|", " ").split())]


def joined(words: Words, dictionary: Collection[str]) -> Words:
    """Neighbours that together are in the dictionary become one word, the longest first."""
    result, start = [], 0
    while start < len(words):
        ends = range(len(words), start + 1, -1)
        end = next((end for end in ends if "".join(words[start:end]) in dictionary), start + 1)
        result.append("".join(words[start:end]))
        start = end
    return result


def gaps(words: Words) -> list[int]:
    return list(accumulate(map(len, words), initial=0))


def f1(gold: Sequence[Words], found: Sequence[Words]) -> float:
    right = sum(
        len(set(pairwise(gaps(one))) & set(pairwise(gaps(other))))
        for one, other in zip(gold, found, strict=True)
    )
    return 2 * right / sum(map(len, [*gold, *found]))


def false_cuts(gold: Sequence[Words], found: Sequence[Words]) -> float:
    """The share of the cuts found that fall inside a gold word."""
    pairs = zip(gold, found, strict=True)
    false = sum(len(set(gaps(other)) - set(gaps(one))) for one, other in pairs)
    return false / sum(len(words) - 1 for words in found)


def compare_cuts(path: Path) -> None:
    lines = read(path).splitlines()
    dictionary = set(segmenters.thai_dictionary())
    engines = thai_engines()
    # The settings of th-words were chosen on the odd-numbered lines of Wisesight-1000.
    for part, chosen in {"all lines": lines, "even-numbered lines": lines[1::2]}.items():
        print(f"{part:20}{'F1':>8}{'joined F1':>11}{'false cuts':>12}")
        gold = gold_runs(chosen)
        joined_gold = [joined(words, dictionary) for words in gold]
        for name, segment in engines.items():
            found = [cut.split() for cut in segment(["".join(words) for words in gold])]
            joined_f1 = f1(joined_gold, [joined(words, dictionary) for words in found])
            print(
                f"{name:20}{f1(gold, found):8.3f}{joined_f1:11.3f}{false_cuts(gold, found):12.1%}"
            )


def megabytes_a_second(segment: Segment, runs: Sequence[str]) -> float:
    started = time.process_time()
    segment(runs)
    return len("".join(runs).encode()) / 1e6 / (time.process_time() - started)


def compare_on_corpus(paths: Sequence[Path]) -> None:
    """Speed is on distinct runs, in CPU time. Stray letters are those of `w2v tokenize`."""
    text = "\n".join(map(read, paths))
    runs = list(dict.fromkeys(_THAI_RUN.findall(normalize(text))))[:_TIMED_RUNS]
    print(f"{'':20}{'MB/s':>8}  stray letters among the 1,000 commonest words")
    for name, segment in thai_engines().items():
        speed = max(megabytes_a_second(segment, runs) for _ in range(3))
        stray = "" if name == "thaibreak" else stray_letters(text, Engine(name))
        print(f"{name:20}{speed:8.1f}  {stray}", flush=True)


def stray_letters(text: str, engine: Engine) -> str:
    lines = w2vcli.tokenize(text.splitlines(), TextSettings(engines=(engine,)), workers=1)
    commonest = Counter(word for line in lines for word in line).most_common(1000)
    letters = [word for word, _ in commonest if len(word) == 1 and _THAI_RUN.match(word)]
    stray = [letter for letter in letters if letter not in _LETTERS_THAT_ARE_WORDS]
    return " ".join([str(len(stray)), *stray])


def possible_stems(word: str) -> set[str]:
    return {word, *(word.removesuffix(ending) for ending in _ENDINGS)} - {""}


def own_forms(path: Path) -> None:
    """Among the ten nearest words of those of ranks 200 to 1,200 in Korean or Bengali."""
    model = w2vcli.load(path)
    words = filter(re.compile(f"[{HANGUL}{BENGALI}]+").fullmatch, model.words[200:1200])
    pairs = [(word, near[0]) for word in words for near in model.neighbors(word, 10)]
    same_stem = sum(bool(possible_stems(word) & possible_stems(near)) for word, near in pairs)
    same_start = sum(word.startswith(near) or near.startswith(word) for word, near in pairs)
    print(
        f"{path}: {same_stem / len(pairs):.2%} of neighbours have the word's stem; "
        f"in {same_start / len(pairs):.1%}, one of the two begins with the other"
    )


def whole_words(path: Path) -> None:
    """How many listed Korean verbs are words of a model, or Bengali names are cut whole by it."""
    model = w2vcli.load(path)
    is_korean = bool(re.search(f"[{HANGUL}]", "".join(model.words[:10])))
    lines = Path(__file__).with_name("whole_words.tsv").read_text("utf-8").splitlines()[1:]
    for name, listed in (line.split("\t") for line in lines):
        if name.startswith("Korean") == is_korean:
            words = normalize(listed).split()
            missed = [
                w for w in words if (w not in model if is_korean else model.tokenize(w) != [w])
            ]
            print(f"{path}: {len(words) - len(missed)} of {len(words)} {name}", *missed)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how well the engines find words.")
    parser.add_argument("--gold", type=Path, help="Thai text with | between its words")
    parser.add_argument("--corpus", nargs="+", type=Path, help="raw Thai text")
    parser.add_argument("--model", nargs="+", type=Path, default=[], help="Korean or Bengali")
    arguments = parser.parse_args()
    if arguments.gold:
        compare_cuts(arguments.gold)
    if arguments.corpus:
        compare_on_corpus(arguments.corpus)
    for model in arguments.model:
        own_forms(model)
        whole_words(model)


if __name__ == "__main__":
    main()
