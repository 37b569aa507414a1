"""Thai cuts to learn from: deepcut's, mended with pythainlp's dictionary.

deepcut keeps unknown words whole, but glues a name to its title, and words of informal text to each
other. So its opinion of each gap is weighed against how likely the resulting words are.
"""

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, cycle, pairwise

import numpy as np
from numpy.typing import NDArray

from tools.table_learning import Lesson
from w2vcli.kernels.deepcut import HALF, word_start_scores
from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.scripts import THAI
from w2vcli.tokenizing.segmenters import deepcut, pythainlp_file, thai_dictionary

Logits = NDArray[np.float32]
"""deepcut's log odds that a word starts at each letter of a run."""

_WORD = re.compile(f"[{THAI}][{THAI}.]+")
_NAME = re.compile(f"[{THAI}]{{4,}}")
# The titles are model-written lists.
_PERSONAL_TITLES = {
    "male": ["นาย", "คุณ", "นาย", "ดร.", "นาย", "พล.อ.", "นพ."],
    "female": ["นาง", "นางสาว", "น.ส.", "คุณ"],
}
_TITLE = re.compile(
    "(?:นางสาว|นาย|นาง|คุณ|พี่|น้อง|ลุง|ป้า|น้า|หมอ|ครู|อาจารย์|เสี่ย|พลเอก|พลโท|พลตรี"
    "|บริษัท|ธนาคาร|โรงพยาบาล|โรงเรียน|มหาวิทยาลัย|กระทรวง|พรรค|สาขา"
    "|ประเทศ|จังหวัด|อำเภอ|ตำบล|เมือง|ถนน|แม่น้ำ"
    r"|(?:[^.]{1,3}\.)+)"  # an abbreviation, such as จ. or พล.อ.
    r"(?=[ก-ฮเ-ไ][^\u0e4c.][^.]+$)"  # What follows can be a name.
)
_SIGN_AT_THE_END = re.compile(r"(.+?)(ๆ|ฯ|\.\.+)")
_SHORTEST_IN_A_PHRASE = 3  # Shorter words are also the syllables of loanwords.
_LEAST_COUNT = 5  # of a word outside the dictionary, to be known
_LONGEST_NAME = 12
_LITERARY_SCALE = 16  # Divided by this, the literary counts weigh about as much as our text's.
_SALADS, _WORDS_IN_A_SALAD = 220_000, 5

# Costs are in nats. They were chosen on the odd-numbered lines of Wisesight-1000.
_UNKNOWN_WORD, _UNKNOWN_LETTER = 10.0, 2.0
_TRUST_IN_DEEPCUT, _REWARD_FOR_A_CUT = 0.6, 3.0
_NEVER_A_CUT, _SURELY_A_CUT = -14.0, 8.0
_MOST_PIECES = 10  # in one word
_LETTERS_AT_ONCE = 2048


def teach(runs: Sequence[str]) -> Lesson:
    dictionary = set(filter(_WORD.fullmatch, map(normalize, thai_dictionary())))
    logits = deepcut_logits(runs)
    parts = _ungluer(_count_words(runs, logits), dictionary)
    for run, odds in zip(runs, logits, strict=True):
        for start, end in pairwise(_gaps_above(0, odds)):
            for part in parts(run[start:end])[:-1]:
                start += len(part)
                odds[start] = _SURELY_A_CUT

    counts = _count_words(runs, logits)
    frequent = {word for word, n in counts.items() if n >= _LEAST_COUNT and _WORD.fullmatch(word)}
    seen_once = math.log(counts.total())
    costs = {word: seen_once - math.log(counts[word] + 1) for word in dictionary | frequent}
    names = [
        name
        for name in _wikipedia_names()
        if name not in dictionary and parts(name) == [name]
        # A name is joined wherever it occurs, so ordinary words must not spell it by chance.
        if _cost_as_words(name, costs) > seen_once
    ]
    costs = dict.fromkeys(names, seen_once) | costs
    cuts = [_likeliest_cut(run, odds, costs) for run, odds in zip(runs, logits, strict=True)]

    literary = _literary_counts(dictionary)
    counts = Counter(word for cut in cuts for word in cut.split()) + literary
    made_up = [*_people(), *_in_sentences(names * 2, cuts, dictionary), *_word_salad(literary)]
    # The repetition sign is always cut off. Joining puts it back where the dictionary has it.
    taught = [" ".join(cut.replace("ๆ", " ๆ").split()) for cut in cuts + made_up]
    return Lesson(taught, {word: counts[word] for word in dictionary}, names)


def deepcut_logits(runs: Sequence[str]) -> list[Logits]:
    network = deepcut.folded_network()
    text = (" " * HALF).join(runs)
    letters = deepcut.numbered(text)
    logits = np.concatenate(
        [
            word_start_scores(network, letters[start : start + _LETTERS_AT_ONCE + 2 * HALF])
            for start in range(0, len(text), _LETTERS_AT_ONCE)
        ]
    )
    starts = accumulate((len(run) + HALF for run in runs), initial=0)
    return [logits[start : start + len(run)] for start, run in zip(starts, runs, strict=False)]


def _gaps_above(least: float, logits: Logits) -> list[int]:
    return [0, *(np.flatnonzero(logits[1:] > least) + 1).tolist(), len(logits)]


def _count_words(runs: Sequence[str], logits: Sequence[Logits]) -> Counter[str]:
    return Counter(
        run[start:end]
        for run, odds in zip(runs, logits, strict=True)
        for start, end in pairwise(_gaps_above(0, odds))
    )


def _ungluer(counts: Counter[str], dictionary: set[str]) -> Callable[[str], list[str]]:
    """A function that parts a word of deepcut's, if it is a phrase or a name with its title."""

    def phrase(text: str, least_count: int) -> list[str]:
        """`text` as dictionary words that are commoner than itself, or else nothing."""
        for end in range(len(text), _SHORTEST_IN_A_PHRASE - 1, -1):
            word, rest = text[:end], text[end:]
            if word in dictionary and counts[word] >= least_count:
                others = phrase(rest, least_count)
                if others or not rest:
                    return [word, *others]
        return []

    @functools.cache
    def parts(word: str) -> list[str]:
        if word in dictionary:
            return [word]
        if signed := _SIGN_AT_THE_END.fullmatch(word):
            return [*parts(signed[1]), signed[2]]
        if words := phrase(word, max(counts[word], _LEAST_COUNT)):
            return words
        if title := _TITLE.match(word):
            return [title[0], *parts(word[title.end() :])]
        return [word]

    return parts


def _likeliest_cut(run: str, logits: Logits, costs: Mapping[str, float]) -> str:
    """Viterbi's algorithm, over the gaps that deepcut does not rule out."""
    gaps = _gaps_above(_NEVER_A_CUT, logits)
    rewards = [*(_TRUST_IN_DEEPCUT * logits + _REWARD_FOR_A_CUT).tolist(), 0.0]
    best = {0: (0.0, 0)}  # for each gap, the cost of the best path to it and its last word's start
    for number, end in enumerate(gaps[1:], 1):
        paths = []
        for start in gaps[max(number - _MOST_PIECES, 0) : number]:
            cost = costs.get(run[start:end], _UNKNOWN_WORD + _UNKNOWN_LETTER * (end - start))
            paths.append((best[start][0] + cost - rewards[end], start))
        best[end] = min(paths)
    words, end = [], len(run)
    while end:
        start = best[end][1]
        words.append(run[start:end])
        end = start
    return " ".join(reversed(words))


def _cost_as_words(text: str, costs: Mapping[str, float]) -> float:
    """The cost of the likeliest reading of `text` as two or more known words."""
    best = [0.0]
    for end in range(1, len(text) + 1):
        starts = range(1 if end == len(text) else 0, end)
        best.append(min(best[start] + costs.get(text[start:end], math.inf) for start in starts))
    return best[-1]


def _listed(file: str) -> list[str]:
    lines = normalize(pythainlp_file(file).read_text("utf-8-sig")).splitlines()
    return sorted({line for line in lines if _NAME.fullmatch(line)})


def _wikipedia_names() -> list[str]:
    """The titles that deepcut takes for one word. Longer ones are mostly several names."""
    titles = [title for title in _listed("wikipedia_titles_th.txt") if len(title) <= _LONGEST_NAME]
    logits = deepcut_logits(titles)
    return [title for title, odds in zip(titles, logits, strict=True) if odds[1:].max() <= 0]


def _people() -> Iterator[str]:
    """People's names as the news writes them: a title and a first name, and a family name apart."""
    for sex, titles in _PERSONAL_TITLES.items():
        for title, name in zip(cycle(titles), _listed(f"person_names_{sex}_th.txt")):
            yield f"{title} {name}"
    yield from _listed("family_names_th.txt")


def _in_sentences(names: Sequence[str], cuts: Sequence[str], dictionary: set[str]) -> Iterator[str]:
    """Each name in the place of some unknown word, to show what names look like in a sentence."""
    places = [
        (" ".join(words[max(at - 2, 0) : at]), " ".join(words[at + 1 : at + 3]))
        for words in map(str.split, cuts)
        for at, word in enumerate(words)
        if word not in dictionary and _NAME.fullmatch(word)
    ]
    chosen = np.random.default_rng(0).integers(len(places), size=len(names))
    for name, place in zip(names, chosen, strict=True):
        before, after = places[place]
        yield f"{before} {name} {after}".strip()


def _literary_counts(dictionary: set[str]) -> Counter[str]:
    """Counts from the Thai National Corpus and from textbooks, whose words the news seldom uses."""
    counts: Counter[str] = Counter()
    for file in ("tnc_freq.txt", "ttc_freq.txt"):
        for line in pythainlp_file(file).read_text("utf-8-sig").splitlines():
            word, count = line.split("\t")
            if word in dictionary:
                counts[word] += math.ceil(int(count) / _LITERARY_SCALE)
    return counts


def _word_salad(counts: Counter[str]) -> Iterator[str]:
    """Runs of random words. Without them, a row of rare words is taken for a name."""
    words = list(counts)
    weights = np.array(list(counts.values())) ** 0.75
    shape = (_SALADS, _WORDS_IN_A_SALAD)
    for salad in np.random.default_rng(0).choice(len(words), shape, p=weights / weights.sum()):
        yield " ".join(words[number] for number in salad)
