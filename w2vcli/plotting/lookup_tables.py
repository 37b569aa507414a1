"""What the explorer's search needs in order to find the word that the command would find."""

from typing import Any

from w2vcli.model.lookup import ENDINGS
from w2vcli.tokenizing.chinese import usual_spellings
from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import has_han
from w2vcli.tokenizing.segmenters import Engine
from w2vcli.tokenizing.segmenters.ko_lemmas import FIRST, LAST, SUFFIX, VERB, read_lemmas


def lookup_tables(words: list[str], recipe: Recipe) -> dict[str, Any]:
    return {
        "respellings": _respellings(),
        "chineseSpellings": _chinese_spellings(words) if recipe.merges_variants else [],
        "endings": ENDINGS.pattern,
        "verbForms": _verb_forms(words) if Engine.KO_LEMMAS in recipe.engines else {},
    }


def _respellings() -> dict[str, str]:
    """What `normalize` makes of each character that it changes."""
    planes = [range(0x20, 0xD800), range(0xE000, 0x10000), range(0x1D400, 0x1D800)]
    characters = [chr(code) for codes in [*planes, range(0xE0000, 0xE01F0)] for code in codes]
    # What becomes of joiners and of Thai lakkhangyao depends on the letters beside them.
    characters = [character for character in characters if character not in "\u200c\u200d\u0e45"]
    spellings = normalize("\n".join(characters)).split("\n")
    return {old: new for old, new in zip(characters, spellings, strict=True) if old != new}


def _chinese_spellings(words: list[str]) -> list[list[int | str]]:
    """The number of each word that has several usual spellings, followed by those."""
    numbers = [number for number, word in enumerate(words) if has_han(word)]
    usual = map(dict.fromkeys, usual_spellings([words[number] for number in numbers]))
    return [[n, *each] for n, each in zip(numbers, usual, strict=True) if len(each) > 1]


def _verb_forms(words: list[str]) -> dict[str, str]:
    """The rules of `ko_lemmas.py` for these words. A piece that is no verb gives an empty one.

    Of the pieces that do not begin a word, only the suffixes that make a verb of a noun are listed.
    """
    verbs = {word for word in words if word.endswith("다")}
    alone, before = read_lemmas() if verbs else ({}, {})
    forms = {}
    for piece, lemma in [*alone.items(), *((" ".join(pair), to) for pair, to in before.items())]:
        verb = lemma.strip(FIRST + LAST + SUFFIX).replace(VERB, "다")
        if VERB not in lemma:
            forms[piece] = ""
        elif lemma.startswith(SUFFIX) or (lemma.startswith(FIRST) and verb in verbs):
            forms[piece] = verb
    return forms
