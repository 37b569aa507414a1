"""Settling the one recipe of a corpus, before its first line is cut.

Where the inputs disagree on what nobody named, the larger part of the corpus decides. So one odd
file never changes how all the others are cut.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source
from w2vcli.progress import Note, Report
from w2vcli.quoting import shell_words
from w2vcli.tokenizing.cleaning.normalize import rejoin_thai_marks
from w2vcli.tokenizing.feed import Feed, check_cutting_applies, is_raw
from w2vcli.tokenizing.misreadings import guess_misreading
from w2vcli.tokenizing.recipe import Origin, Recipe
from w2vcli.tokenizing.scripts import Script, scripts_already_cut, unspaced_shares
from w2vcli.tokenizing.segmenters import Engine, by_script
from w2vcli.tokenizing.settings import CUTTING_OPTIONS, TextSettings
from w2vcli.tokenizing.token_stamps import stamped_recipe
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.word_lists import read_word_lists

# An engine does little harm to text that is already cut, but short raw lines that are taken for cut
# ones become junk words. So nearly all of a script must be cut before its cuts are trusted.
_CUT_SHARE = 0.9
_JAPANESE_SHARE = 0.9


def corpus_feed(
    sources: Sequence[Source], settings: TextSettings, workers: int | None, report: Report
) -> Feed:
    """The feed of a stage that passes its inputs' recipe on. `keep_cuts` completes it."""
    check_cutting_applies(sources, settings)
    tokenizer = Tokenizer(corpus_recipe(sources, settings, report))
    return Feed(sources, settings, tokenizer, workers, report)


def corpus_recipe(
    sources: Sequence[Source],
    settings: TextSettings,
    report: Report,
    base: Recipe | None = None,
    stored_recipe: Callable[[Source, Report], Recipe | None] = stamped_recipe,
) -> Recipe:
    """The recipe by the options and the inputs' stamps. Raw text is cut by `base` and the options.

    Where tokens have no recipe of their own, the options state how they were cut.
    """
    asked = (base or Recipe()).with_options(settings)
    is_stated = bool(settings.given(CUTTING_OPTIONS))
    if spaced := [word for word in read_word_lists(settings.stopwords, True) if " " in word]:
        report(Note(f"Stop words with a space match no token: '{spaced[0]}' (of {len(spaced)})."))
    recipes: dict[str, Recipe] = {}
    bytes_by_origin: Counter[Origin] = Counter()
    for source in sources:
        stored = asked if is_raw(source) else stored_recipe(source, report)
        origin = stored.origin if stored else "assumed"
        if origin == "assumed" and is_stated and not is_raw(source):
            origin = "stated"
        elif source.format is InputFormat.CONLLU and not settings.engines:
            origin = "assumed"  # A treebank keeps its own words.
        bytes_by_origin[origin] += _size(source)
        if stored is None:
            continue
        recipes[source.name] = stored if stored is asked else stored.with_options(settings)
        if stored.origin != "assumed" and (found := stored.differences(recipes[source.name])):
            raise UsageError(
                f"{source.name} was not cut as these options say: {', '.join(found)}. "
                "Leave them out, or add --input-format text to cut it again."
            )
    first, result = next(iter(recipes.items()), ("", asked))
    for name, recipe in recipes.items():
        if found := result.differences(recipe):
            raise W2VError(
                f"{first} and {name} are not cut alike: {', '.join(found)}. "
                "Cut them with the same options."
            )
        result = result if recipe is result else result | recipe
    return replace(result, origin=bytes_by_origin.most_common(1)[0][0])


def keep_cuts(
    feed: Feed, by_record: bool = False, may_keep: bool = True, keeps_engines: bool = False
) -> None:
    """Have a feed keep the cuts of each script that comes already cut, unless its engine is named.

    In a Japanese corpus, the lines without kana are cut as Japanese too.

    Args:
        feed: It has not been read yet.
        by_record: Whether it will be read by `cut_records`.
        may_keep: False where a base model's engines must cut everything. The user is then told.
        keeps_engines: Whether the engines are settled already, as those of a base model are.
    """
    recipe, named = feed.tokenizer.recipe, by_script(feed.settings.engines)
    cut_bytes: Counter[Script] = Counter()
    all_bytes: Counter[Script] = Counter()
    first_cut: dict[Script, Source] = {}
    for source, sample in feed.samples(by_record):
        if guess := guess_misreading(sample, source.format):
            advice = f"{guess.advice} {shell_words(guess.options)}"
            feed.note(source, f"{source.name} looks like {guess.kind}. {advice}")
        sample = rejoin_thai_marks(sample)
        found = scripts_already_cut(sample)
        feed.recut[source] = found & named.keys()
        if source.format is InputFormat.CONLLU:
            continue
        for script, share in unspaced_shares(sample).items():
            all_bytes[script] += round(share * _size(source))
            if script in found - named.keys():
                cut_bytes[script] += round(share * _size(source))
                first_cut.setdefault(script, source)
    kept = frozenset(s for s in first_cut if may_keep and cut_bytes[s] >= _CUT_SHARE * all_bytes[s])
    for script, source in first_cut.items():
        engine = recipe.engine_by_script[script]
        outcome = (
            f"and keeps those cuts. To cut it again, add --engine {engine}."
            if script in kept
            else f"unlike the rest, so {engine} may cut it further. To keep it "
            "exactly, name it .tok."
        )
        feed.note(source, f"{source.name}: its {script} is already cut into words, {outcome}")
    recipe = replace(recipe, already_cut=recipe.already_cut | kept)
    is_japanese = all_bytes[Script.JAPANESE] > _JAPANESE_SHARE * sum(
        all_bytes[script] for script in (Script.JAPANESE, Script.CHINESE)
    )
    if is_japanese and not keeps_engines and Script.CHINESE not in named:
        recipe = replace(recipe, engines=(*recipe.engines, Engine.ICU_KANJI))
    if recipe != feed.tokenizer.recipe:
        feed.tokenizer = Tokenizer(recipe)


def _size(source: Source) -> int:
    """A pipe's size is unknown, and is taken to be large."""
    return 1 << 40 if source.size is None else source.size
