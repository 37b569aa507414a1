"""The recipe: all that decides how a text becomes tokens. It travels with what is made from them.

Users pass models on, so a stored recipe holds no word beyond the vocabulary.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, Literal, Self, get_args

from w2vcli.errors import W2VError
from w2vcli.options import flag
from w2vcli.tokenizing.scripts import Script
from w2vcli.tokenizing.segmenters import ENGINES, Engine, by_script

Origin = Literal["recorded", "stated", "assumed"]
"""How a recipe is known, from best to worst: w2v made the tokens, the user said how they were
made, or nobody did. What is not known is taken from the vocabulary."""

SWITCHES = ("keep_case", "keep_punctuation", "keep_emoji", "keep_links", "split_sentences")
DEFAULT_ENGINES = (Engine.TH_WORDS, Engine.KO_STEMS, Engine.BN_STEMS, Engine.JIEBA, Engine.ICU)
FIRST_ENGINES = (Engine.NEWMM, Engine.JIEBA, Engine.SPACES, Engine.ICU)
"""The engines of a model of version 1 or 2, where it names no other."""
_ALL_SWITCHES = (*SWITCHES, "marks_gaps", "merges_variants")
_WORDS_FOR_A_FALSE_MATCH = 128


@dataclass(frozen=True)
class StopWords:
    """Stop words by their digests, each a divisor and the remainder that the word's CRC leaves.

    About one word in 128 matches by chance, so the list cannot be read back. Only the run that was
    given the list has its `words`.
    """

    digests: frozenset[tuple[int, int]] = frozenset()
    words: frozenset[str] = field(default=frozenset(), compare=False)

    @classmethod
    def of(cls, words: Collection[str]) -> Self:
        divisor = _WORDS_FOR_A_FALSE_MATCH * len(words)
        return cls(frozenset((divisor, _crc(word) % divisor) for word in words), frozenset(words))

    def __bool__(self) -> bool:
        return bool(self.digests)

    @cached_property
    def unlisted(self) -> dict[int, set[int]]:
        """The remainders for each divisor that none of `words` accounts for."""
        remainders: dict[int, set[int]] = {}
        for divisor, remainder in self.digests:
            remainders.setdefault(divisor, set()).add(remainder)
        for divisor, left in remainders.items():
            left.difference_update(_crc(word) % divisor for word in self.words)
        return {divisor: left for divisor, left in remainders.items() if left}

    def may_hold(self, token: str) -> bool:
        """Ask this only about a token that the vocabulary lacks."""
        return any(_crc(token) % divisor in left for divisor, left in self.unlisted.items())


ANY_UNKNOWN_WORD = (1, 0)
"""The digest that every word matches. Older models say only that they had stop words."""


def _crc(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


@dataclass(frozen=True)
class Recipe:
    """How text is cut. The defaults are those of the command line."""

    engines: tuple[Engine, ...] = DEFAULT_ENGINES
    keep_case: bool = False
    keep_punctuation: bool = False
    keep_emoji: bool = False
    keep_links: bool = False
    split_sentences: bool = False
    dictionary: frozenset[str] = frozenset()
    stopwords: StopWords = StopWords()
    phrases: tuple[frozenset[str], ...] = ()
    """For each run of `w2v phrases`, the pairs that it joined, as in "new york"."""
    marks_gaps: bool = False
    """Whether the first of those runs saw where words were removed, and joined nothing there."""
    merges_variants: bool = False
    """Whether a Chinese word takes the vocabulary's spelling, whichever script it is in."""
    origin: Origin = field(default="recorded", compare=False)

    def __post_init__(self) -> None:
        in_force = set(by_script(self.engines).values())
        vars(self)["engines"] = tuple(engine for engine in Engine if engine in in_force)

    @property
    def engine_by_script(self) -> dict[Script, Engine]:
        return by_script(self.engines)

    @property
    def is_slow(self) -> bool:
        return any(ENGINES[engine].is_slow for engine in self.engines)

    @property
    def is_heavy(self) -> bool:
        return any(ENGINES[engine].is_heavy for engine in self.engines)

    @property
    def follows_vocabulary(self) -> bool:
        """Whether tokens are fitted to the words of a model."""
        return self.origin != "recorded" or self.merges_variants

    def __or__(self, other: "Recipe") -> "Recipe":
        """This recipe with all that `other` adds. Where both name an engine, `other` decides."""
        mine, theirs = self.stopwords, other.stopwords
        rounds = zip_longest(self.phrases, other.phrases, fillvalue=frozenset[str]())
        return Recipe(
            self.engines + other.engines,
            **{name: getattr(self, name) or getattr(other, name) for name in _ALL_SWITCHES},
            dictionary=self.dictionary | other.dictionary,
            stopwords=StopWords(mine.digests | theirs.digests, mine.words | theirs.words),
            phrases=tuple(first | second for first, second in rounds),
            origin=max(self.origin, other.origin, key=get_args(Origin).index),
        )

    def differences(self, other: "Recipe") -> list[str]:
        engines = zip(*(map(r.engine_by_script.get, Script) for r in (self, other)), strict=True)
        found = [f"--engine {mine} against {theirs}" for mine, theirs in engines if mine != theirs]
        for name in (*SWITCHES, "dictionary", "stopwords", "phrases"):
            if getattr(self, name) != getattr(other, name):
                found.append("their phrases" if name == "phrases" else flag(name))
        return list(dict.fromkeys(found))

    def conflicts(self, other: "Recipe") -> list[str]:
        """The known differences that give a word other tokens, whatever lists are added."""
        if "assumed" in (self.origin, other.origin):
            return []
        return [each for each in self.differences(other) if each.startswith(("--engine", "--keep"))]

    def within(self, vocabulary: Iterable[str]) -> Self:
        """Without the entries and phrases that are no word, or part of a word, of a vocabulary."""
        kept, phrases = set(vocabulary), list(self.phrases)
        for place in reversed(range(len(phrases))):
            phrases[place] = frozenset(p for p in phrases[place] if p.replace(" ", "_") in kept)
            kept.update(part for pair in phrases[place] for part in pair.split(" "))
        entries = frozenset(entry for entry in self.dictionary if entry.replace(" ", "_") in kept)
        return replace(self, dictionary=entries, phrases=tuple(phrases))

    def to_json(self) -> dict[str, Any]:
        return {
            **{each.name: getattr(self, each.name) for each in fields(self)},
            "engines": [engine.value for engine in self.engines],
            "dictionary": bool(self.dictionary),
            "dictionary_words": sorted(self.dictionary),
            "stopwords": bool(self.stopwords),
            "stopword_digests": [f"{n}:{left}" for n, left in sorted(self.stopwords.digests)],
            "phrases": [sorted(pairs) for pairs in self.phrases],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], was_raw: bool = False) -> Self:
        """A stored recipe. Older ones are true only if they came with text that `was_raw`."""
        try:
            older = ["1:0"] if stored.get("stopwords") else []
            digests = [digest.split(":") for digest in stored.get("stopword_digests", older)]
            recipe = cls(
                (*FIRST_ENGINES, *map(Engine, stored.get("engines", ()))),
                **{name: stored.get(name, False) for name in _ALL_SWITCHES},
                dictionary=_words(stored.get("dictionary_words") or []),
                stopwords=StopWords(frozenset((max(int(n), 1), int(left)) for n, left in digests)),
                phrases=tuple(map(_words, stored.get("phrases", ()))),
                origin=stored.get("origin", "recorded" if was_raw else "assumed"),
            )
            switches = [getattr(recipe, name) for name in _ALL_SWITCHES]
            if recipe.origin not in get_args(Origin) or set(map(type, switches)) != {bool}:
                raise ValueError("it has a value of the wrong kind")
        except (ValueError, TypeError, AttributeError) as error:
            raise W2VError(
                f"The stored recipe is damaged, or needs a newer w2v: {error}."
            ) from None
        return recipe


def _words(stored: Any) -> frozenset[str]:
    if not isinstance(stored, list) or not all(word.strip() for word in stored):
        raise ValueError("it has a list that is not one of words")
    return frozenset(stored)
