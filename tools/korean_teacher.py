"""Korean cuts and dictionary forms to learn from: Kiwi's morphemes of each word."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, count, pairwise, product
from typing import NamedTuple

import numpy as np
from kiwipiepy import Kiwi

from tools.table_learning import LEAST_COUNT, Lesson, lesson_of_words
from w2vcli.tokenizing.scripts import HANGUL
from w2vcli.tokenizing.segmenters.ko_lemmas import FIRST, LAST, SUFFIX, VERB, marked_pieces
from w2vcli.tokenizing.segmenters.pointwise import Table, segmenter

_WORD = re.compile(f"[{HANGUL}]+")
# Kiwi's tags
_NOMINAL = ("N", "XPN", "XSN", "XR")  # nouns, and their affixes and roots
_VERBAL, _VERB_SUFFIXES = ("V", "XSV", "XSA"), ("XSV", "XSA")
_PLURAL = ("들", "XSN")

_AFTER_A_CONSONANT, _AFTER_A_VOWEL, _AFTER_EITHER = "이은을과", "가는를와", "의에도"
# Model-written. These given names end like a particle, or like a verb.
_FAMILY_NAMES = "김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류"
_GIVEN_NAMES = (  # noqa: SIM905
    "지은 서은 하은 시은 예은 다은 소은 채은 나은 가은 주은 고은 태은 세은 혜은 수은 재은 "
    "보은 효은 정은 성은 영은 상은 경은 승은 동은 지인 수인 혜인 해인 정인 재인 아인 다인 "
    "유나 하나 미나 예나 보라 소라 유라 미라 민서 윤서 준서 현서 은서 영서 지한 요한 성한 "
    "영만 성만 영도 상도 가을 노을"
).split()
# Kiwi mostly takes these verbs for a rare noun with its particle.
_MISREAD = {
    (FIRST + piece, "는" + LAST): stem
    for piece, stem in zip("아사우노파여", "알살울놀팔열", strict=True)
}


class Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    """Its place in the word. In 갔다, both 가 and 았 lie in the first syllable."""
    end: int


Analyses = Mapping[str, Counter[tuple[Morpheme, ...]]]
"""For each word, how often Kiwi read it in each way."""


def analyse(lines: Sequence[str]) -> Analyses:
    """Kiwi reads each word in its sentence."""
    analyses: dict[str, Counter[tuple[Morpheme, ...]]] = defaultdict(Counter)
    for line, tokens in zip(lines, _kiwi().tokenize(lines), strict=True):
        starting = defaultdict(list)
        for token in tokens:
            starting[token.start].append(token)
        for word in _WORD.finditer(line):
            first, stop = word.span()
            morphemes = (
                Morpheme(token.form, token.tag, at - first, at - first + token.len)
                for at in range(first, stop)
                for token in starting[at]
            )
            analyses[word[0]][tuple(morphemes)] += 1
    return analyses


def _kiwi() -> Kiwi:
    return Kiwi(load_multi_dict=False)


def teach(analyses: Analyses) -> Lesson:
    """Each word is taught as it is most often cut."""
    counts: Counter[str] = Counter()
    for word, readings in analyses.items():
        cuts: Counter[str] = Counter()
        for morphemes, times in readings.items():
            edges = [0, *sorted({gap for gap in _gaps(morphemes) if 0 < gap < len(word)}), None]
            cuts[" ".join(word[start:end] for start, end in pairwise(edges))] += times
        counts[cuts.most_common(1)[0][0]] = cuts.total()
    nouns = dict.fromkeys(_nouns(_kiwi()), LEAST_COUNT)
    counts.update(nouns)
    counts = _with_particles_parted(counts, analyses, nouns)
    for name in map("".join, product(_FAMILY_NAMES, _GIVEN_NAMES)):
        if name not in analyses or _particle_at_the_end(name) is None:
            counts.pop(f"{name[:-1]} {name[-1]}", None)
            counts[name] = max(counts[name], LEAST_COUNT)
    return lesson_of_words(counts)


def _with_particles_parted(
    counts: Counter[str], analyses: Analyses, nouns: Container[str]
) -> Counter[str]:
    """Kiwi takes some nouns with a particle for a longer noun, which would take particles too."""
    declined: Counter[str] = Counter()
    for word, readings in analyses.items():
        morphemes = readings.most_common(1)[0][0]
        if len(morphemes) > 1 and morphemes[-1].tag.startswith("J"):
            declined[word[: morphemes[-1].start]] += readings.total()
    mended: Counter[str] = Counter()
    for cut, times in counts.items():
        is_noun = cut in nouns or (
            cut in analyses
            and all(m.tag.startswith("NN") for m in analyses[cut].most_common(1)[0][0])
        )
        particle = is_noun and len(cut) > 1 and _particle_at_the_end(cut)
        # A rare noun of two syllables often looks like a common one with a particle by chance.
        is_evident = len(cut) > 2 or counts[f"{cut[0]} {particle}"] > 0
        if particle and is_evident and declined[cut[:-1]] >= 5 + 50 * declined[cut]:
            cut = f"{cut[:-1]} {particle}"
        mended[cut] += times
    return mended


def _particle_at_the_end(word: str) -> str | None:
    """The last syllable, if it is a particle in the form that the syllable before it asks for."""
    has_final_consonant = (ord(word[-2]) - ord("가")) % 28 > 0
    fitting = _AFTER_A_CONSONANT if has_final_consonant else _AFTER_A_VOWEL
    return word[-1] if word[-1] in fitting + _AFTER_EITHER else None


def _nouns(kiwi: Kiwi) -> Iterator[str]:
    """The standard nouns of Kiwi's dictionary, since our text lacks many everyday ones."""
    seen = set()
    for number in count():
        try:
            entry = kiwi.morpheme(number)
        except ValueError:  # past the last one
            return
        if entry.tag in ("NNG", "NNP") and _WORD.fullmatch(entry.form) and entry.form not in seen:
            seen.add(entry.form)
            first = kiwi.tokenize(f"{entry.form}의")[0]  # Kiwi does not find those of dialects.
            if first.form == entry.form and not first.oov:
                yield entry.form


def _gaps(morphemes: Iterable[Morpheme]) -> Iterator[int]:
    for before, after in pairwise(morphemes):
        # Kiwi gives a stem such as 부르 only the first syllable of 불렀, though both are changed.
        is_irregular = before.tag.startswith("V") and before.start + len(before.form) > after.start
        if after.start >= before.end and not is_irregular and not _are_one_noun(before, after):
            yield after.start


def _are_one_noun(before: Morpheme, after: Morpheme) -> bool:
    """One syllable on a noun makes a word of its own, such as 선생님 or 과학자, unless a plural."""
    are_nominal = before.tag.startswith(_NOMINAL) and after.tag.startswith(_NOMINAL)
    has_one_syllable = 1 in (before.end - before.start, after.end - after.start)
    return are_nominal and has_one_syllable and (after.form, after.tag) != _PLURAL


def lemma_arrays(analyses: Analyses, table: Table) -> dict[str, np.ndarray]:
    """What each piece that `table` cuts most often is, as `ko_lemmas.read_lemmas` reads it."""
    by_piece: dict[str, Counter[str]] = defaultdict(Counter)
    by_pair: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for readings, cut in zip(analyses.values(), segmenter(table, ())(list(analyses)), strict=True):
        pieces, edges = marked_pieces([cut]), list(accumulate(map(len, cut.split()), initial=0))
        for morphemes, times in readings.items():
            for number, (piece, span) in enumerate(zip(pieces, pairwise(edges), strict=True)):
                lemma = _lemma(piece, *span, morphemes)
                by_piece[piece][lemma] += times
                if not piece.endswith(LAST):
                    by_pair[piece, pieces[number + 1]][lemma] += times
    for pair, stem in _MISREAD.items():
        by_pair[pair] = Counter({FIRST + stem + VERB: LEAST_COUNT})
    usual = {piece: lemmas.most_common(1)[0][0] for piece, lemmas in by_piece.items()}
    alone = [(piece, lemma) for piece, lemma in usual.items() if lemma != piece]
    before = [
        (*pair, lemma)
        for pair, lemmas in by_pair.items()
        if (lemma := lemmas.most_common(1)[0][0]) != usual[pair[0]] and lemmas[lemma] > 1
    ]
    return {
        name: np.frombuffer("\n".join(map(" ".join, sorted(rules))).encode(), np.uint8)
        for name, rules in {"alone": alone, "before": before}.items()
    }


def _lemma(piece: str, start: int, end: int, morphemes: Sequence[Morpheme]) -> str:
    """The marked stem of the verb that a piece is a form of, or else the piece itself."""
    letters = piece.strip(FIRST + LAST)
    for morpheme, *after in (morphemes[number:] for number in range(len(morphemes))):
        if not (morpheme.tag.startswith(_VERBAL) and start <= morpheme.start < morpheme.end <= end):
            continue
        is_suffix = morpheme.tag.startswith(_VERB_SUFFIXES)
        if not _WORD.fullmatch(morpheme.form) or (morpheme.start > start and not is_suffix):
            break
        if any(other.start < end and other.tag.startswith(_NOMINAL) for other in after):
            break  # The verb is only the start of a noun, as in 짤방.
        joins = is_suffix and morpheme.start == start > 0
        stem = SUFFIX * joins + letters[: morpheme.start - start] + morpheme.form
        return piece.replace(letters, stem + VERB)
    return piece
