"""Bengali cuts to learn from: a noun's endings are parted where the text shows that it is a noun.

The lists of endings and of whole words are model-written. Verbs keep their endings, since their
stems are no words.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tools.table_learning import Lesson, lesson_of_words
from w2vcli.tokenizing.cleaning.normalize import normalize

_ENDS_IN_A_VOWEL = re.compile("[\u0985-\u0994\u09be-\u09cc\u0982]$")
_ONE_OPEN_SYLLABLE = re.compile(".[\u09be-\u09cc\u0982]")
_SHORT_NOUNS = ("মা", "পা", "গা", "চা")
# These decline from stems that are no words, or other words: আমরা is "we", and আম "mango".
_PRONOUN = re.compile("(?:আম|তোম|আপন)(?:রা|ার|াকে|াদের|ারা|া\u09af\u09bc)[ইও]?")
_VIRAMA = "\u09cd"


def _spelt(words: str) -> tuple[str, ...]:
    return tuple(normalize(words).split())


_CLASSIFIERS = _spelt("টা টি টুকু খানা খানি গুলো গুলি গুলা সমূহ")
_PLURALS = _spelt("রা দের দেরকে")
_EMPHATICS = _spelt("ই ও")
_OF_VERBS_ONLY = _spelt("ছে চ্ছে ছেন ছিল ছিলে লাম লেন বেন বে")
_OF_VERBS_TOO = _spelt("ে য় য়ে তে ই ও")
_LIKE_A_VERB = re.compile(normalize("(?:ছে|িলে|বে|িয়ে|[^ািীুূেো][লত]ে|াতে|িতে)$"))

_PARTICIPLE = normalize("িয়ে")

_LISTED_COUNT = 8  # The least that a listed word weighs, however rare it is in the text.
_RARE = 1 / 50  # Forms below this share of a word's count are taken for chance.
_ENOUGH_TO_TELL = 5  # A word that is seen this often would have shown its stem, if it had one.


def _genitives(stem: str) -> tuple[str, ...]:
    return _spelt("র য়ের এর" if _ENDS_IN_A_VOWEL.search(stem) else "ের এর")


def _cases(stem: str) -> tuple[str, ...]:
    locatives = _spelt("তে য় য়ে" if _ENDS_IN_A_VOWEL.search(stem) else "ে েতে")
    return (*_genitives(stem), *locatives, "কে")


def _endings(stem: str) -> set[str]:
    """A plural or a classifier, then a case, then emphasis, each of which may be absent."""
    link = normalize("য়ে") if _ENDS_IN_A_VOWEL.search(stem) else "ে"
    plurals = [each + plural for each in ("", link) for plural in _PLURALS]
    classified = [each + case for each in _CLASSIFIERS for case in ["", *_cases(each)]]
    declined = ["", *_cases(stem), *plurals, *classified, "সহ"]
    return {ending + emphatic for ending in declined for emphatic in ["", *_EMPHATICS]} - {""}


_AFTER_A_VOWEL, _AFTER_A_CONSONANT = _endings("মা"), _endings("ঘর")


def _listed_words() -> set[str]:
    lines = Path(__file__).with_name("bengali_words.txt").read_text("utf-8").splitlines()
    return {word for line in lines if not line.startswith("#") for word in _spelt(line)}


def teach(words: Iterable[str]) -> Lesson:
    counts, listed = Counter(words), _listed_words()

    def seen_with(stem: str, endings: Iterable[str]) -> int:
        return sum(counts[stem + ending] for ending in endings)

    def is_declined(word: str) -> bool:
        """বাজার is not বাজা with a genitive, since it takes a genitive itself."""
        # After an e, these are no evidence: ঘরের is not the genitive of ঘরে.
        genitives = () if word.endswith("ে") else (*_genitives(word), "দের")
        return seen_with(word, [*genitives, "কে", *_CLASSIFIERS]) > _RARE * counts[word]

    def is_stem(stem: str, ending: str) -> bool:
        word = stem + ending
        if stem in listed and ending not in _OF_VERBS_TOO:
            return True
        if stem in inflected or word.endswith(_PARTICIPLE) or counts[stem] <= _RARE * counts[word]:
            return False
        if ending.startswith(_CLASSIFIERS + _PLURALS):
            return counts[stem] >= counts[word] or not is_declined(word)
        if ending in _EMPHATICS:
            return False
        if ending in _OF_VERBS_TOO and (is_verb(stem) or not seen_with(stem, _genitives(stem))):
            return False
        return not is_declined(word)

    def is_verb(stem: str) -> bool:
        conjugated = sum(seen_with(stem + link, _OF_VERBS_ONLY) for link in ("", "ে"))
        return conjugated > seen_with(stem, _genitives(stem))

    inflected: set[str] = set()
    cuts = {word: word for word in sorted(listed)}
    for word in sorted(counts, key=len):
        if word in listed:
            continue
        readings = [] if _PRONOUN.fullmatch(word) else list(_readings(word))
        plain, last = word[:-1], word[-1]
        if (plain, last) in readings and last in _EMPHATICS and counts[plain] >= counts[word]:
            # After a verb's stem, these letters are the endings of its persons.
            is_emphatic = plain.endswith("ে") or not is_verb(plain)
            cuts[word] = f"{cuts.get(plain, plain)} {last}" if is_emphatic else word
            inflected.add(word)
        elif stems := [stem for stem, ending in readings if is_stem(stem, ending)]:
            stem = max(stems, key=len)
            cuts[word] = f"{stem} {_parted(word.removeprefix(stem))}"
            inflected.add(word)
        # A rare word whose stem is not in the text is left for the model to decide.
        elif not readings or counts[word] >= _ENOUGH_TO_TELL or _LIKE_A_VERB.search(word):
            cuts[word] = word
    for word in sorted(listed):
        counts[word] = max(counts[word], _LISTED_COUNT)
        if not word.endswith("ে") and (genitive := word + _genitives(word)[0]) not in cuts:
            cuts[genitive], counts[genitive] = f"{word} {_genitives(word)[0]}", 1
    return lesson_of_words({cut: counts[word] for word, cut in cuts.items()})


def _parted(ending: str) -> str:
    """A classifier's case is a word of its own, as a noun's is."""
    for classifier in _CLASSIFIERS:
        if ending.startswith(classifier):
            return f"{classifier} {ending.removeprefix(classifier)}".strip()
    return ending


def _readings(word: str) -> Iterator[tuple[str, str]]:
    """Each way to read `word` as a stem and an ending."""
    for end in range(2, len(word)):
        stem, ending = word[:end], word[end:]
        endings = _AFTER_A_VOWEL if _ENDS_IN_A_VOWEL.search(stem) else _AFTER_A_CONSONANT
        # Many short words look like a syllable and an ending: চার, ভাই, মাটি, বিয়ে.
        is_short_noun = stem in _SHORT_NOUNS and (len(ending) > 2 or ending == "কে")
        is_chance = _ONE_OPEN_SYLLABLE.fullmatch(stem) and not is_short_noun
        if ending in endings and not is_chance and not stem.endswith(_VIRAMA):
            yield stem, ending
