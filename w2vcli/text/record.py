"""What a model or a file of pairs records of how its text was cut.

Users pass these files on, so the record holds no pattern, no path and no word beyond the
vocabulary. Of `--drop` and `--stopwords` it says only that they were used.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from w2vcli.errors import UsageError, W2VError
from w2vcli.options import declared, flag
from w2vcli.text.settings import CLEANING, Engine, Script, TextSettings
from w2vcli.text.word_lists import dictionary_words

Record = dict[str, Any]

_INHERITED = [name for name, option in declared(TextSettings).items() if option.inherited]
_ONLY_NOTED = ("dictionary", "stopwords", "drop")


def make_record(settings: TextSettings, vocabulary: Collection[str]) -> Record:
    thai = settings.engine_by_script[Script.THAI]
    engines = dict.fromkeys([*settings.engines, *([] if thai is Engine.NEWMM else [thai])])
    entries = dictionary_words(settings)
    known = set(vocabulary) if entries else ()
    return {
        **{name: getattr(settings, name) for name in _INHERITED},
        "engines": [engine.value for engine in engines],
        "cleaning": settings.cleaning,
        "dictionary": bool(entries),
        "dictionary_words": [entry for entry in entries if entry.replace(" ", "_") in known],
        "stopwords": bool(settings.stopwords),
        "drop": any(settings.drop),
    }


def shareable(stored: Mapping[str, Any]) -> Record:
    """A record in today's form. Version 1 held the pattern and the names of the word lists."""
    return {
        **{name: stored[name] for name in _INHERITED if name in stored},
        "cleaning": stored.get("cleaning", 1) if stored else CLEANING,
        **{name: bool(stored.get(name)) for name in _ONLY_NOTED},
        "dictionary_words": stored.get("dictionary_words"),
    }


def recorded_settings(stored: Mapping[str, Any]) -> TextSettings:
    """The settings that cut a text as a model's corpus was cut, as far as the model holds them."""
    record = shareable(stored)
    words = record["dictionary_words"] or []
    try:
        if not isinstance(words, list) or not all(isinstance(w, str) and w.strip() for w in words):
            raise UsageError("its dictionary is not a list of words.")
        if record["cleaning"] not in range(1, CLEANING + 1):
            raise UsageError("its cleaning needs a newer w2v.")
        options = {name: record[name] for name in _INHERITED if name in record}
        return TextSettings(**options, cleaning=record["cleaning"], dictionary_words=tuple(words))
    except UsageError as error:
        raise W2VError(f"The model's text settings cannot be used: {error}") from None


def inherit(settings: TextSettings, stored: Mapping[str, Any], base_name: str) -> TextSettings:
    """Add a base model's way of cutting to `settings`, and ask for what it does not hold."""
    record, base = shareable(stored), recorded_settings(stored)
    held = ["dictionary"] if record["dictionary_words"] is not None else []
    lacking = [n for n in _ONLY_NOTED if record[n] and n not in held and not getattr(settings, n)]
    if lacking:
        raise UsageError(
            f"{base_name} was trained with {' and '.join(map(flag, lacking))}, which a model does "
            "not hold. Give the same again, or an empty pattern or file to do without."
        )
    named = {script for engine in settings.engines for script in engine.scripts}
    options = {name: getattr(settings, name) or getattr(base, name) for name in _INHERITED}
    options["engines"] = (
        *settings.engines,
        *(e for e in base.engines if named.isdisjoint(e.scripts)),
    )
    return replace(
        settings, **options, cleaning=base.cleaning, dictionary_words=base.dictionary_words
    )
