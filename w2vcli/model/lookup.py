"""From a query as it was typed to rows: its spellings, its sums, and why a word is missing."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from w2vcli.errors import W2VError
from w2vcli.model.parts import ModelParts
from w2vcli.tokenizing.chinese import Variants
from w2vcli.tokenizing.scripts import BENGALI, HANGUL, has_han
from w2vcli.tokenizing.stop_words import StopWords

if TYPE_CHECKING:
    from w2vcli.tokenizing.tokenizer import Tokenizer

_SIGNS = {"+": 1, "-": -1, "\N{MINUS SIGN}": -1, "\N{EN DASH}": -1}
_OPERATOR = re.compile(f"([{re.escape(''.join(_SIGNS))}])")
# Thai, Lao, Burmese, Khmer, kana, Han, and Hangul, whose morphemes have no spaces between them.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_UNTYPED_JOIN = re.compile(f"(?<={_UNSPACED})_(?=.)|(?<=.)_(?={_UNSPACED})")
_TYPED_CONSONANT = re.compile("[\u3131-\u314e]")
_MAY_BE_CHANGED = re.compile(rf"(\w)\1\1|\w\.\w.*\.\Z|[{HANGUL}{BENGALI}]\Z")
# What may follow a stem. The Korean engine also parts compounds, so its particles are listed.
# The Bengali engine parts only endings, so any Bengali letters will do.
ENDINGS = re.compile(
    "(?:[이가은는을를의에와과도만로들께나란랑서야요]|에서|에게|한테|으로|부터|까지|처럼|보다|마다|조차|마저|밖에"
    f"|하고|라고|라는|써)+|[{BENGALI}]+"
)
_TAGGED = re.compile(r"[^_/|]+[_/|](?:[A-Z]{1,6}|[A-Z][a-z]+)")
_SUGGESTIONS = 5
_LONGEST_EXPLAINED = 200


class QueryError(W2VError):
    """A query that has no answer. Other queries can still be asked."""


class UnknownWordError(QueryError, KeyError):
    """A word with no vector. It is a KeyError too, as `model[word]` suggests."""

    def __str__(self) -> str:
        return str(self.args[0])


def is_number(word: str) -> bool:
    return re.fullmatch(r"\d+(?:[.,:]\d+)*", word) is not None


def normalized(word: str, keep_case: bool = False) -> str:
    """The spelling that the tokenizer gives a word. Its tables load only when they are needed."""
    if word.isascii():
        return word if keep_case else word.lower()
    from w2vcli.tokenizing.cleaning.normalize import normalize_word

    return normalize_word(word, keep_case=keep_case)


def _as_final_consonant(letter: re.Match[str]) -> str:
    """Kiwi spells an ending such as ㄴ as a syllable's final consonant, which no keyboard has."""
    try:
        return unicodedata.lookup(unicodedata.name(letter[0]).replace("LETTER", "JONGSEONG"))
    except KeyError:
        return letter[0]


class Spellings:
    """Finds a word whatever its case and the way it was typed, or says why a model lacks it."""

    def __init__(self, model: ModelParts) -> None:
        self._model, self._words = model, model.words

    @cached_property
    def _unnormalized(self) -> dict[str, list[int]]:
        """The words that normalising would change, as in cased or imported vectors."""
        from w2vcli.tokenizing.cleaning.normalize import lower, normalize

        # One long text is normalised several times as fast as its words one by one.
        text = "\n".join(word.replace("\n", " ") for word in self._words)
        spellings = map(str.strip, lower(normalize(text)).split("\n"))
        variants: dict[str, list[int]] = {}
        for row, (word, plain) in enumerate(zip(self._words, spellings, strict=True)):
            if plain and plain != word:
                variants.setdefault(plain, []).append(row)
        return variants

    @cached_property
    def _phrases(self) -> dict[str, list[int]]:
        """Joined phrases as they are typed in scripts that put no space between words."""
        phrases: dict[str, list[int]] = {}
        for row, word in enumerate(self._words):
            if "_" in word and (typed := _UNTYPED_JOIN.sub("", word)) != word:
                phrases.setdefault(typed, []).append(row)
        return phrases

    @cached_property
    def _chinese(self) -> Variants:
        return Variants(self._words if self._model.recipe.merges_variants else ())

    def variants(self, word: str) -> list[int]:
        """The rows that `word` may mean: its own, its normalised form's, or all that share that."""
        if word in self._model.index:
            return [self._model.index[word]]
        for keep_case in (True, False):
            if (spelling := normalized(word, keep_case)) in self._model.index:
                return [self._model.index[spelling]]
        plain = normalized(word)
        if plain in self._unnormalized or plain.isascii():
            return self._unnormalized.get(plain, [])
        if has_han(plain) and (variant := self._chinese.find(plain)):
            return [self._model.index[variant]]
        if (ending := _TYPED_CONSONANT.sub(_as_final_consonant, plain)) in self._model.index:
            return [self._model.index[ending]]
        # The same letters may form several phrases, such as ab_c and a_bc. Take the commonest.
        return self._phrases.get(_UNTYPED_JOIN.sub("", plain), [])[:1]

    def stem(self, word: str) -> list[int]:
        """The row of what the tokenizer makes of a word: it may be stretched, or have endings."""
        if len(word) > _LONGEST_EXPLAINED or " " in word or not _MAY_BE_CHANGED.search(word):
            return []
        stem, *rest = self._cuts(word) or [""]
        # After a Korean verb, which the engine respells, come only endings and auxiliary verbs.
        is_verb = stem.endswith("다") and not normalized(word).startswith(stem)
        rows = self.variants(stem)
        return rows if len(rows) == 1 and (is_verb or all(map(ENDINGS.fullmatch, rest))) else []

    def error(self, word: str) -> UnknownWordError:
        if len(word) > _LONGEST_EXPLAINED:
            return UnknownWordError(f'"{word[:40]}…" is not in the model.')
        if rows := self.variants(word):
            choices = ", ".join(self._words[row] for row in rows)
            return UnknownWordError(f'"{word}" could be any of: {choices}. Type one exactly.')
        if tagged := self._tagged(word):
            return UnknownWordError(
                f'"{word}" is in the model only with a tag. Ask for {" or ".join(tagged)}.'
            )
        near = self.near_spellings(word)
        advice = f" Near spellings: {', '.join(near)}." if near else ""
        cuts = self._cuts(word)
        knows_cuts = self._model.recipe.origin != "assumed"
        if cuts and len(cuts) > 1 and all(self.variants(cut) for cut in cuts):
            parts = "it is cut into" if knows_cuts else "it has only the parts"
            reason = (
                f': {parts} {" | ".join(cuts)}. Ask for one of those, or for "{" + ".join(cuts)}"'
            )
        elif knows_cuts and cuts == []:
            reason = ": the tokenizer drops it (--keep-punctuation)"
        elif knows_cuts and cuts and len(cuts) > 1:
            reason = f": it is cut into {' | '.join(cuts)}"
        else:
            reason = self._possible_reasons(word)
        return UnknownWordError(f'"{word}" is not in the model{reason}.{advice}')

    def _tagged(self, word: str) -> list[str]:
        """Some published vectors have a part of speech on every word, as in дом_NOUN."""
        starts = tuple(spelling + mark for spelling in {word, normalized(word)} for mark in "_/|")
        found = (other for other in self._words if other.startswith(starts))
        return [other for other in found if _TAGGED.fullmatch(other)][:_SUGGESTIONS]

    def _possible_reasons(self, word: str) -> str:
        """The ways in which the word can have been lost. The model cannot tell which it was."""
        info, recipe = self._model.info, self._model.recipe
        if (plain := normalized(word, recipe.keep_case)) in recipe.stopwords:
            return ": it is a stop word (--stopwords)"
        settings, seen = info.get("settings", {}), info.get("corpus", {}).get("distinct_words")
        if seen is None or "from" in settings:
            return ""
        reasons = ["missing from the text that was trained on"]
        if recipe.stopwords.matches_short_digest(plain):
            reasons.append("a stop word (--stopwords)")
        if seen > len(self._words):
            if (least := settings.get("min_count") or 1) > 1:
                reasons.append(f"seen fewer than {least} times (--min-count)")
            if most := settings.get("max_vocab"):
                reasons.append(f"not among the {most:,} most frequent words (--max-vocab)")
            reasons.append("never beside another word")
        return f": it is {', or '.join(reasons)}"

    def near_spellings(self, word: str) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        matches = process.extract(
            normalized(word),
            self._words,
            scorer=OSA.normalized_similarity,
            limit=_SUGGESTIONS,
            score_cutoff=0.5,
        )
        return [match for match, score, _ in matches if score >= matches[0][1] - 0.15]

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from w2vcli.tokenizing.tokenizer import Tokenizer

        return Tokenizer(
            replace(self._model.recipe, stopwords=StopWords(), already_cut=frozenset())
        )

    def _cuts(self, word: str) -> list[str] | None:
        try:
            return self._tokenizer.cut(word)
        except W2VError:
            # The model may come from a machine that had another segmenter installed.
            return None


def join_arguments(arguments: Iterable[str]) -> list[str]:
    """Make queries of a command's arguments: a bare operator joins those on either side of it."""
    queries: list[list[str]] = []
    for argument in arguments:
        if queries and (argument in _SIGNS or queries[-1][-1] in _SIGNS):
            queries[-1].append(argument)
        else:
            queries.append([argument])
    return [" ".join(parts) for parts in queries]


def parse(query: str, is_word: Callable[[str], bool]) -> list[tuple[int, str]]:
    """The sign and word of each term. What the vocabulary holds, such as `c++`, is never split."""
    parts = query.split()
    for whole in dict.fromkeys([query, " ".join(parts), "_".join(parts)]):
        if is_word(whole):
            return [(1, whole)]
    if not parts:
        raise QueryError("The query is empty. Give a word, or a sum such as: king - man + woman")
    if len(parts) > 1 or "+" in query:
        parts = [token for part in parts for token in _split_unspaced(part, is_word)]
    if len(parts) == 1:
        return [(1, parts[0])]
    if parts[0] not in _SIGNS:
        parts.insert(0, "+")
    operators, words = parts[::2], parts[1::2]
    if (
        len(operators) != len(words)
        or any(operator not in _SIGNS for operator in operators)
        or any(word in _SIGNS and not is_word(word) for word in words)
    ):
        raise QueryError(
            f'"{query}" is not a word or a sum. Put one + or - between every two words, '
            "as in: king - man + woman"
        )
    return [(_SIGNS[operator], word) for operator, word in zip(operators, words, strict=True)]


def _split_unspaced(part: str, is_word: Callable[[str], bool]) -> list[str]:
    """Split `king-man+woman` or `-man`, but leave `well-known` whole even if it is unseen."""
    tokens = [token for token in _OPERATOR.split(part) if token]
    is_sum = len(tokens) > 1 and ("+" in part or part[0] in _SIGNS) and tokens[-1] not in _SIGNS
    return tokens if is_sum and not is_word(part) else [part]
