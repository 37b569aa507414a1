"""The recipe: all that decides how a text becomes tokens. It travels with what is made from them.

Users pass models on, so a model's recipe holds no word beyond its vocabulary.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Literal, Self, get_args

from w2vcli import upgrading
from w2vcli.errors import W2VError
from w2vcli.options import flag
from w2vcli.tokenizing.chinese import simplified
from w2vcli.tokenizing.scripts import Script, has_han
from w2vcli.tokenizing.segmenters import ENGINES, Engine, by_script
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.stop_words import StopWords
from w2vcli.tokenizing.word_lists import read_word_lists

Origin = Literal["recorded", "stated", "assumed"]
"""How a recipe is known, from best to worst: w2v made the tokens, the user said how they were
made, or nobody did."""
PhraseEnd = Literal["lines", "removed words", "punctuation"]
"""What no phrase reaches across. Each includes those before it."""

SWITCHES = ("keep_case", "keep_punctuation", "keep_emoji", "keep_links", "split_sentences")
_ALL_SWITCHES = (*SWITCHES, "merges_variants", "respells_before_phrases")
DEFAULT_ENGINES = (Engine.TH_WORDS, Engine.KO_LEMMAS, Engine.BN_WORDS, Engine.JIEBA, Engine.ICU)


@dataclass(frozen=True)
class Recipe:
    """How text is cut. The defaults are those of the command line."""

    engines: tuple[Engine, ...] = DEFAULT_ENGINES
    keep_case: bool = False
    keep_punctuation: bool = False
    keep_emoji: bool = False
    keep_links: bool = False
    split_sentences: bool = False
    already_cut: frozenset[Script] = frozenset()
    """The scripts that came with spaces between their words, and keep those cuts."""
    dictionary: frozenset[str] = frozenset()
    stopwords: StopWords = field(default_factory=StopWords)
    phrases: tuple[frozenset[str], ...] = ()
    """For each pass of `w2v phrases`, the pairs that it joined, as in "new york"."""
    phrases_end_at: PhraseEnd = "lines"
    """Only a first pass on raw text can see more than the ends of lines."""

    # A `Tokenizer` ignores the rest. They tell `model/matching.py` what is left for it to do.
    merges_variants: bool = False
    """Whether the vocabulary has one word for a traditional and a simplified spelling."""
    respells_before_phrases: bool = False
    """Only a model of format 3 does. Its corpus had its phrases joined first, as any has."""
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

    def with_options(self, settings: TextSettings) -> Self:
        """This recipe with what the options for cutting, and their word lists, add to it."""
        switches = {name: getattr(self, name) or getattr(settings, name) for name in SWITCHES}
        keep_case, stopwords = switches["keep_case"], self.stopwords
        if settings.stopwords:
            stopwords = stopwords.with_words(read_word_lists(settings.stopwords, keep_case))
        return replace(
            self,
            engines=(*self.engines, *settings.engines),
            **switches,
            already_cut=self.already_cut.difference(by_script(settings.engines)),
            dictionary=self.dictionary.union(read_word_lists(settings.dictionary, keep_case)),
            stopwords=stopwords,
        )

    def __or__(self, other: "Recipe") -> "Recipe":
        """The recipe of two corpora together. Where they differ in an engine, `other` decides."""
        passes = zip_longest(self.phrases, other.phrases, fillvalue=frozenset[str]())
        return Recipe(
            (*self.engines, *other.engines),
            **{name: getattr(self, name) or getattr(other, name) for name in _ALL_SWITCHES},
            already_cut=self.already_cut & other.already_cut,
            dictionary=self.dictionary | other.dictionary,
            stopwords=self.stopwords | other.stopwords,
            phrases=tuple(mine | theirs for mine, theirs in passes),
            phrases_end_at=max(
                self.phrases_end_at, other.phrases_end_at, key=get_args(PhraseEnd).index
            ),
            origin=max(self.origin, other.origin, key=get_args(Origin).index),
        )

    def differences(self, other: "Recipe") -> list[str]:
        """The options in which two recipes differ."""
        mine, theirs = self.engine_by_script, other.engine_by_script
        found = [f"--engine {mine[s]} against {theirs[s]}" for s in Script if mine[s] != theirs[s]]
        names = [*SWITCHES, "dictionary", "phrases"]
        if not (self.stopwords.short_digests or other.stopwords.short_digests):
            names.append("stopwords")  # Short digests cannot be compared with exact ones.
        for name in names:
            if getattr(self, name) != getattr(other, name):
                found.append("their phrases" if name == "phrases" else flag(name))
        return list(dict.fromkeys(found))

    def conflicts(self, other: "Recipe") -> list[str]:
        """The known differences that give a word other tokens, whatever lists are added."""
        if "assumed" in (self.origin, other.origin):
            return []
        return [each for each in self.differences(other) if each.startswith(("--engine", "--keep"))]

    def within(self, vocabulary: Iterable[str]) -> Self:
        """Only the entries and phrases that made a word of a vocabulary, or a part of one.

        Chinese is compared in its simplified spelling. jieba applies an entry to both scripts, and
        the vocabulary may have the word only in the other one.
        """
        if not (self.dictionary or self.phrases):
            return self
        words = set(_as_simplified_tokens(vocabulary).values())
        phrases: list[frozenset[str]] = []
        for pairs in reversed(self.phrases):
            used = [pair for pair, token in _as_simplified_tokens(pairs).items() if token in words]
            words.update(_as_simplified_tokens(" ".join(used).split()).values())
            phrases.insert(0, frozenset(used))
        tokens = _as_simplified_tokens(self.dictionary)
        entries = frozenset(entry for entry, token in tokens.items() if token in words)
        return replace(self, dictionary=entries, phrases=tuple(phrases))

    def to_json(self) -> dict[str, Any]:
        lists = [{"salt": salt, "digests": sorted(d)} for salt, d in sorted(self.stopwords.lists)]
        return {
            "version": upgrading.RECIPE_VERSION,
            "engines": [engine.value for engine in self.engines],
            **{name: getattr(self, name) for name in _ALL_SWITCHES},
            "already_cut": sorted(script.value for script in self.already_cut),
            "dictionary_words": sorted(self.dictionary),
            "stopword_lists": lists,
            "short_stopword_digests": sorted(self.stopwords.short_digests),
            "phrases": [sorted(pairs) for pairs in self.phrases],
            "phrases_end_at": self.phrases_end_at,
            "origin": self.origin,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], was_raw: bool = False) -> Self:
        """A stored recipe of any version. `was_raw` is for `upgrading.recipe`."""
        try:
            stored = upgrading.recipe(stored, was_raw)
            switches = {name: stored[name] for name in _ALL_SWITCHES}
            lists = ((each["salt"], _words(each["digests"])) for each in stored["stopword_lists"])
            recipe = cls(
                (*DEFAULT_ENGINES, *map(Engine, stored["engines"])),
                **switches,
                already_cut=frozenset(map(Script, stored["already_cut"])),
                dictionary=_words(stored["dictionary_words"]),
                stopwords=StopWords(frozenset(lists), _words(stored["short_stopword_digests"])),
                phrases=tuple(map(_words, stored["phrases"])),
                phrases_end_at=stored["phrases_end_at"],
                origin=stored["origin"],
            )
            if not (
                stored["version"] == upgrading.RECIPE_VERSION
                and recipe.origin in get_args(Origin)
                and recipe.phrases_end_at in get_args(PhraseEnd)
                and all(isinstance(value, bool) for value in switches.values())
                and all(re.fullmatch(r"[0-9a-f]{16}", salt) for salt, _ in recipe.stopwords.lists)
                and all(re.fullmatch(r"[1-9]\d*:\d+", d) for d in recipe.stopwords.short_digests)
            ):
                raise ValueError("it has a value of the wrong kind")
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            raise W2VError(
                f"The stored recipe is damaged, or needs a newer w2v: {error}."
            ) from None
        return recipe


def _as_simplified_tokens(entries: Iterable[str]) -> dict[str, str]:
    tokens = {entry: entry.replace(" ", "_") for entry in entries}
    if chinese := list(filter(has_han, tokens)):
        tokens.update(zip(chinese, simplified([tokens[e] for e in chinese]), strict=True))
    return tokens


def _words(stored: Any) -> frozenset[str]:
    if not isinstance(stored, list) or not all(word.strip() for word in stored):
        raise ValueError("it has a list that is not one of words")
    return frozenset(stored)
