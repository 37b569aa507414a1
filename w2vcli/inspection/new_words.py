"""Finding the Thai, Chinese and Korean words that a segmenter lacks, from the corpus itself.

A segmenter cuts an unknown word into fragments, and nearly always into the same ones. So a new word
shows as an n-gram of short tokens that seldom occur apart, and whose neighbours vary.
docs/inspect.md says what each factor of the score is for.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2vcli.files.stamps import stamped_files
from w2vcli.tokenizing.scripts import HAN, HANGUL

Integers = NDArray[np.int64]
Ngram = tuple[str, ...]

MIN_COUNT = 4
SECTION_TOKENS = 1_500_000
"""The corpus is searched in sections of one to two times this size, which bounds the memory."""
_LONGEST_NGRAM = 8
_LOWEST_SCORE = 0.4
_LOWEST_VARIETY = 0.4
_LOWEST_QUALITY = 0.04  # Below it, even 20,000 occurrences stay under the lowest score.

# Thai without the signs for repetition and abbreviation, which end a word. No fragment is long.
_LETTERS = re.compile(
    f"[\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e]{{1,40}}|[{HAN}]{{1,40}}"
    # A Korean verb's dictionary form, which ends in 다, is not what the text has.
    f"|[{HANGUL}]{{1,40}}(?<!다)"
)
_THAI_MARK = re.compile("[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]")

_TITLES = frozenset("นาย นาง นางสาว คุณ พลเอก จังหวัด อำเภอ ตำบล".split())  # noqa: SIM905
_FUNCTION_WORDS = frozenset(
    "ที่ การ ความ และ ใน ของ ได้ ให้ เป็น จะ ไม่ ว่า กับ จาก โดย เพื่อ แล้ว ก็ หรือ แต่ ซึ่ง นี้ นั้น "  # noqa: SIM905
    "ทุก อย่า อย่าง เมื่อ ยัง ต้อง อยู่ ไป มี ผู้ กว่า มาก".split()
).union(
    "的了是在和與与及或之于於為为被把将將从從对對由以而也又就还還很更较較最甚不未没沒只仅僅已曾再"
    "这這此该該其本各每某一两兩个個等所有到给給向自至着著过過时時后後前中上下内內"
)
# Korean particles and endings. One may be the last syllable of a name, but then others follow it.
_KOREAN_ENDINGS = frozenset(
    "이 가 은 는 을 를 의 에 와 과 도 만 로 들 께 나 란 랑 서 야 요 "  # noqa: SIM905
    "고 며 게 지 기 어 아 었 았 였 겠 던 면 자 네 니 라 "
    "에서 에게 한테 으로 부터 까지 처럼 마다 조차 마저 하고 라고 라는 는데 지만 으며".split()
)
# jieba's guesses glue these to their neighbours, so they are looked for inside tokens too.
_GRAMMAR_CHARACTER = re.compile("[的是为為这這了]")


@dataclass(frozen=True)
class NewWord:
    """A word, how often it was found cut apart, and its commonest cut."""

    word: str
    count: int
    pieces: Ngram


def write_word_list(words: Iterable[NewWord], path: Path) -> None:
    with stamped_files([path], "words") as (file,):
        file.writelines(f"{new.word}\t{new.count}\n".encode() for new in words)


def unspaced_runs(tokens: str, text: str | None) -> list[str]:
    """For each line, its Thai, Chinese and Korean tokens, with LF where the text parts them.

    Args:
        tokens: Lines of tokens.
        text: What they were cut from. Without it, all neighbouring tokens count as touching.
    """
    wanted = set(filter(_LETTERS.fullmatch, set(tokens.split())))
    lines, end = [], 0
    for line in tokens.split("\n") if wanted else ():
        parts: list[str] = []
        touches = False
        for token in line.split():
            if token not in wanted:
                touches = False
                continue
            if text is not None:
                start = text.find(token, end)
                touches = touches and start == end
                end = end if start < 0 else start + len(token)
            parts += " " if touches else "\n", token
            touches = True
        if parts:
            lines.append("".join(parts)[1:])
    return lines


@dataclass
class _Evidence:
    pieces: Ngram
    count: int = 0
    weighted_quality: float = 0.0

    @property
    def score(self) -> float:
        return self.weighted_quality / self.count * math.log(self.count)


class NewWordFinder:
    """Takes a corpus as lines from `unspaced_runs`, and gives its new words."""

    def __init__(self) -> None:
        # A line counts once in a section, or else any phrase of a repeated line would be a word.
        self._lines: dict[str, None] = {}
        self._tokens = 0
        self._found: dict[str, _Evidence] = {}

    def add(self, lines: Iterable[str]) -> None:
        for line in lines:
            if line not in self._lines:
                self._lines[line] = None
                self._tokens += _count_tokens(line)
            if self._tokens >= 2 * SECTION_TOKENS:  # Keep half, so that the last one is not small.
                self._search(leave=SECTION_TOKENS)

    def finish(self) -> list[NewWord]:
        """The new words, best first."""
        self._search(leave=0)
        ranked = sorted(self._found.items(), key=lambda item: (-item[1].score, item[0]))
        return [
            NewWord(word, evidence.count, evidence.pieces)
            for word, evidence in ranked
            if evidence.score >= _LOWEST_SCORE
        ]

    def _search(self, leave: int) -> None:
        section, waiting = [], iter(self._lines)
        while self._tokens > leave:
            section.append(next(waiting))
            self._tokens -= _count_tokens(section[-1])
        self._lines = dict.fromkeys(waiting)
        if not section:
            return
        ids, words = number_tokens(section)
        del section
        for pieces, count, quality in sorted(_candidates(ids, words), key=lambda found: -found[1]):
            word = "".join(pieces)
            if word in self._found or quality * math.log(count) >= _LOWEST_SCORE:
                evidence = self._found.setdefault(word, _Evidence(pieces))
                evidence.count += count
                evidence.weighted_quality += quality * count


def _count_tokens(line: str) -> int:
    return line.count(" ") + line.count("\n") + 1


def number_tokens(lines: Iterable[str]) -> tuple[NDArray[np.int32], list[str]]:
    """The ids of the tokens, with 0 before and after each run, and the word of each id."""
    numbers: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
    tokens = itertools.chain.from_iterable(
        f"{line} ".replace("\n", "  ").split(" ") for line in lines
    )
    ids = np.fromiter(map(numbers.__getitem__, itertools.chain([""], tokens)), np.int32)
    return ids, list(numbers)


def _candidates(ids: NDArray[np.int32], words: list[str]) -> Iterator[tuple[Ngram, int, float]]:
    """Each frequent n-gram whose neighbours vary, with its count and a quality from 0 to 1."""
    word_counts = np.bincount(ids)
    total = int(word_counts[1:].sum())
    counts: dict[Ngram, int] = dict(zip(zip(words), word_counts.tolist(), strict=True))
    borders = _border_words(ids, words, word_counts)
    neighbours = np.where(np.array([word in borders for word in words])[ids], 0, ids)
    spellings = np.array(words, object)
    for n, starts, which, frequent in frequent_ngrams(ids, word_counts):
        example = np.empty(len(frequent), np.int64)
        example[which] = starts
        ngrams = list(map(tuple, spellings[ids[example[:, None] + np.arange(n)]].tolist()))
        counts.update(zip(ngrams, frequent.tolist(), strict=True))
        left, right = (neighbor_entropy(which, neighbours[starts + at], frequent) for at in (-1, n))
        # Twelve different neighbours are variety enough, however common the n-gram is.
        variety = np.minimum(np.minimum(left, right) / np.log(np.minimum(frequent, 12)), 1)
        for index in np.flatnonzero(variety >= _LOWEST_VARIETY).tolist():
            ngram = ngrams[index]
            quality = float(variety[index]) * _association(ngram, counts, total)
            if quality >= _LOWEST_QUALITY:
                quality *= _fragment_score(ngram, borders) * _cohesion(ngram, counts)
                yield ngram, counts[ngram], quality


def _border_words(ids: NDArray[np.int32], words: list[str], counts: Integers) -> frozenset[str]:
    """Titles, and long words that are common in many contexts. Neither is a fragment."""
    is_common = counts >= max(50, counts[1:].sum() / 4000)
    is_common[is_common] = [_length(word) >= 4 for word in itertools.compress(words, is_common)]
    starts = np.flatnonzero(is_common[ids])
    which = ids[starts].astype(np.int64)
    left, right = (neighbor_entropy(which, ids[starts + at], counts) for at in (-1, 1))
    return _TITLES.union(itertools.compress(words, is_common & (np.minimum(left, right) > 1.5)))


def frequent_ngrams(
    ids: NDArray[np.int32], word_counts: Integers
) -> Iterator[tuple[int, Integers, Integers, Integers]]:
    """For each n from 2: where a frequent n-gram starts, which one it is, and the count of each."""
    usable = (word_counts >= MIN_COUNT)[ids] & (ids > 0)
    starts = np.flatnonzero(usable)
    which = ids[starts].astype(np.int64)
    for n in range(2, _LONGEST_NGRAM + 1):
        goes_on = usable[starts + n - 1]
        starts = starts[goes_on]
        keys = which[goes_on] << 32 | ids[starts + n - 1]
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        is_frequent = counts >= MIN_COUNT
        kept = is_frequent[which]
        starts, which = starts[kept], (np.cumsum(is_frequent) - 1)[which[kept]]
        yield n, starts, which, counts[is_frequent]


def neighbor_entropy(
    which: Integers, neighbours: NDArray[np.int32], counts: Integers
) -> NDArray[np.float64]:
    """The entropy of each n-gram's neighbours. Every border, id 0, counts as a different one."""
    pairs, together = np.unique((which << 32 | neighbours)[neighbours > 0], return_counts=True)
    sums = np.bincount(pairs >> 32, together * np.log(together), len(counts))
    entropy: NDArray[np.float64] = np.log(counts) - sums / counts
    return entropy


def _length(token: str) -> int:
    """In letters without their marks. A Chinese character or a Korean syllable counts as two."""
    return 2 * len(token) if token > "\u3000" else len(_THAI_MARK.sub("", token))


def _fragment_score(ngram: Ngram, borders: frozenset[str]) -> float:
    """How much the tokens look like fragments of one word rather than words of a phrase."""
    if ngram[0] in _TITLES or ngram[0].startswith("นาย"):  # นายก|ษิต is นาย|กษิต
        return 0.0
    if (len(ngram[-1]) > 1 and ngram[-1] in _KOREAN_ENDINGS) or ngram[0] in _KOREAN_ENDINGS:
        return 0.0
    value = min(1, 3 * len(ngram) / sum(map(_length, ngram))) ** 2
    if not _FUNCTION_WORDS.isdisjoint(ngram) or _GRAMMAR_CHARACTER.search("".join(ngram)):
        value /= 4
    if ngram[0] in borders or ngram[-1] in borders:
        value /= 4 if len(ngram) > 2 else 2  # The real word may lack this token.
    return value


def _association(ngram: Ngram, counts: Mapping[Ngram, int], total: int) -> float:
    """The squared NPMI of the n-gram's halves at its weakest cut, less if a token is common."""
    count = counts[ngram]
    apart = max([counts[ngram[:at]] * counts[ngram[at:]] for at in range(1, len(ngram))])
    npmi = math.log(count * total / apart) / math.log(total / count)
    elsewhere = (max([counts[piece,] for piece in ngram]) - count) / total
    return max(npmi, 0) ** 2 / (1 + 500 * elsewhere)


def _cohesion(ngram: Ngram, counts: Mapping[Ngram, int]) -> float:
    """The root of the share that the n-gram has of its rarer half, at its weakest cut."""
    word = "".join(ngram)
    halves = [(counts[ngram[:at]], counts[ngram[at:]]) for at in range(1, len(ngram))]
    # Two common words may also have been cut in the wrong place: แล้|วจะ is แล้ว|จะ.
    halves += [
        (counts[word[:at],], counts.get((word[at:],), 0))
        for at in range(1, len(word))
        if (word[:at],) in counts
    ]
    return math.sqrt(counts[ngram] / max(map(min, halves)))
