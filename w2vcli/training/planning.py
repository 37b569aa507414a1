"""Before the first step: cut and count the corpus, choose the settings, and write its word ids."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from w2vcli.corpus.counted import CountedCorpus, count_tokens, describe
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.pair_reading import count_pairs
from w2vcli.corpus.variants import merge_variants
from w2vcli.corpus.windows import check_has_examples
from w2vcli.errors import TooLittleTextError, UsageError, W2VError
from w2vcli.inputs.options import InputFormat
from w2vcli.machine import in_background
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.matching import tokenizer_for
from w2vcli.tokenizing.corpus_recipe import keep_cuts
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.token_reading import sentence_blocks
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.word_lists import read_word_lists
from w2vcli.training import softmax
from w2vcli.training.defaults import chosen_settings
from w2vcli.training.fingerprint import Fingerprint
from w2vcli.training.job import TrainingJob
from w2vcli.training.options import LOSSES, Settings
from w2vcli.training.schedule import Schedule
from w2vcli.training.shared_cutting import count_on_all_ranks


@dataclass(frozen=True)
class Plan:
    """An encoded corpus, and all that is settled about training on it."""

    corpus: EncodedCorpus
    settings: Settings
    asked: list[str]
    """The settings that the user chose, as against the defaults."""
    recipe: Recipe
    fingerprint: Fingerprint
    may_fit_subwords: bool = True
    """False only in a checkpoint from before n-grams were fitted."""


def make_plan(job: TrainingJob, path: Path, earlier: Plan | None = None) -> Plan:
    """Write the corpus to `path` as word ids, and settle the run.

    To be compared with an `earlier` plan, the corpus is cut and pruned as that one's was.
    """
    digesting = in_background(lambda: job.fingerprint)
    recipe = replace(job.recipe, engines=earlier.recipe.engines) if earlier else job.recipe
    base = None if job.cuts_afresh else job.base
    counted, recipe = _count_words(job, recipe, base, path, keeps_engines=bool(earlier or base))
    counted.check_has_words()
    followed = earlier.recipe if earlier else base.recipe if base else None
    may_merge = not (counted.pairs or chosen_settings(job.asked).get("keep_variants"))
    if may_merge and (followed is None or followed.merges_variants):
        merges = merge_variants(counted, base.words if base else ())
        recipe = replace(recipe, merges_variants=merges)

    settings = job.resolve(counted.tokens, counted.counter.counts, counted.pairs)
    if earlier and earlier.corpus.tokens == counted.tokens:
        settings["min_count"] = earlier.settings["min_count"]
    corpus = counted.encode(settings["min_count"], settings.get("max_vocab"), job.base or ())
    _check_trainable(job, corpus, settings, recipe, counted.name)
    fingerprint = digesting.result()
    fingerprint = replace(fingerprint, digests=fingerprint.digests or [corpus.digest()])
    return Plan(corpus, settings, list(chosen_settings(job.asked)), recipe, fingerprint)


def _count_words(
    job: TrainingJob, recipe: Recipe, base: Embeddings | None, path: Path, keeps_engines: bool
) -> tuple[CountedCorpus, Recipe]:
    """The counted corpus, and its recipe, which now also tells of any script that came cut."""
    sources = job.sources
    if any(source.format is InputFormat.PAIRS for source in sources):
        is_cbow = chosen_settings(job.asked).get("model") == "cbow"
        return count_pairs(sources, job.text, path, job.report, is_cbow), recipe
    name = describe(sources if job.inputs else [])
    if job.sentences is not None:
        return count_tokens(sentence_blocks(job.sentences), path, name, job.threads), recipe
    tokenizer = tokenizer_for(base, recipe) if base else Tokenizer(recipe)
    feed = Feed(sources, job.text, tokenizer, job.threads, job.report, job.texts or ())
    # If w2v's engines cut the base's text, then they cut the new text too.
    may_keep = not base or bool(recipe.already_cut) or recipe.origin != "recorded"
    keep_cuts(feed, may_keep=may_keep, keeps_engines=keeps_engines)
    if job.cluster.size > 1 and job.is_raw:
        return count_on_all_ranks(feed, path, name, job.cluster), feed.tokenizer.recipe
    with closing(feed.blocks()) as blocks:
        return count_tokens(blocks, path, name, job.threads), feed.tokenizer.recipe


def _check_trainable(
    job: TrainingJob, corpus: EncodedCorpus, settings: Settings, recipe: Recipe, name: str
) -> None:
    check_has_examples(corpus, Schedule(corpus, settings).shards.windows, name)
    if len(words := corpus.vocabulary.words) < 2:
        raise TooLittleTextError(
            f"{name} has only the word {words[0]!r} at --min-count "
            f"{settings['min_count']}, and training needs two or more."
        )
    if job.base and not job.continued and job.base.index.keys().isdisjoint(words):
        raise W2VError(
            f"No word of {name} is in {job.base_name}, so that has nothing to add. Check that both "
            "are in one language."
        )
    if job.text.stopwords and not job.is_raw:
        for word in set(read_word_lists(job.text.stopwords, recipe.keep_case)).intersection(words):
            raise UsageError(
                f"With tokens, --stopwords says what was removed, but {name} has {word!r}. "
                "To remove them now, add --input-format text."
            )
    if LOSSES[settings["loss"]].is_exact:
        softmax.check_size(len(words))
