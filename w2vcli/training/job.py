"""One call of `train`: checking what was asked, and turning its corpus into a run."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from w2vcli.corpus.encoded import CountedCorpus, PairLayout, count_tokens, describe
from w2vcli.corpus.pair_reading import count_pairs, stored_recipe
from w2vcli.corpus.variants import merge_variants
from w2vcli.corpus.vocabulary import Counts
from w2vcli.corpus.windows import check_has_examples
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.options import InputFormat, Reading
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.model.folder import check_model_place
from w2vcli.model.loading import load
from w2vcli.options import declared, declared_defaults
from w2vcli.progress import Note, Report
from w2vcli.tokenizing.feed import (
    STRINGS,
    Feed,
    check_cutting_applies,
    check_reads_no_files,
    is_raw,
)
from w2vcli.tokenizing.recipe import ANY_UNKNOWN_WORD, FIRST_ENGINES, Recipe
from w2vcli.tokenizing.scripts import Script
from w2vcli.tokenizing.segmenters import Engine, by_script
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_writing import corpus_recipe, input_files, sentence_blocks
from w2vcli.tokenizing.tokenize import Texts, as_texts
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.training import softmax
from w2vcli.training.checkpoint import Fingerprint, Run
from w2vcli.training.defaults import check_base, chosen_settings, resolve
from w2vcli.training.mpi import Cluster
from w2vcli.training.options import (
    LOSSES,
    SOFTMAX,
    Settings,
    TrainOptions,
    check_options,
    possible_losses,
)
from w2vcli.training.schedule import Schedule

Sentences = Iterable[Sequence[str]]

_SENTENCES = Source(None, "the sentences", InputFormat.TOKENS)


class Request:
    """What was asked, once it is known to make sense."""

    def __init__(
        self,
        corpus: object,
        texts: Texts | None,
        text: TextSettings | None,
        options: TrainOptions,
        cluster: Cluster,
        report: Report,
    ) -> None:
        self.asked = asked = check_options(options)
        if "base_weight" in asked and "from_model" not in asked:
            raise UsageError("--base-weight applies only with --from.")
        self.cluster, self.report, self.text = cluster, report, text or TextSettings()
        if cluster.size > 1 and possible_losses(chosen_settings(asked)) == [SOFTMAX]:
            raise UsageError("The exact softmax trains in one process. Start it without mpiexec.")
        self.threads = asked.get("workers", cluster.cores())
        self.of_machine = Settings(workers=self.threads * cluster.size)
        if cluster.size > 1:
            self.of_machine["repeatable"] = True

        if (corpus is None) == (texts is None):
            raise UsageError(
                "Give either a corpus of files or of token lists, or texts= of strings."
            )
        self.inputs, self._sentences = _paths(corpus), cast(Sentences, corpus)
        self._texts = None if texts is None else as_texts(texts)
        if self.inputs:
            self.sources = find_sources(self.inputs, self.text, stdin_format=InputFormat.TOKENS)
        else:
            self.sources = [_SENTENCES if texts is None else STRINGS]
        check_cutting_applies(self.sources, self.text, () if self.inputs else declared(Reading))
        if texts is not None:
            check_reads_no_files(self.text)
        self.is_raw = any(map(is_raw, self.sources))

        self.base_path = Path(asked["from_model"]) if "from_model" in asked else None
        self.base = load(self.base_path, report) if self.base_path else None
        if self.base:
            check_base(self.base, str(self.base_path), asked)
        self._preset_engines: tuple[Engine, ...] = ()
        if self.is_raw and asked.get("preset") == "encoder-decoder":
            names_thai = Script.THAI in by_script(self.text.engines)
            self._preset_engines = () if names_thai else (Engine.DEEPCUT,)
        self._recipe = self._choose_recipe()

    def option(self, name: str) -> Any:
        return {**declared_defaults(TrainOptions), **self.asked}[name]

    def check_output(self, path: Path, is_saved: bool) -> None:
        if not is_saved and (self.asked.get("resume") or self.asked.get("restart")):
            raise UsageError("A checkpoint lies beside the model, so name the output.")
        if self.base_path and path.exists() and path.samefile(self.base_path):
            raise UsageError(f"--from leaves {path} as it is. Name a new model with -o.")
        check_model_place(path, input_files(self.sources, self.text))

    def _choose_recipe(self) -> Recipe:
        base = self.base.recipe if self.base else Recipe() | Recipe(self._preset_engines)
        if base.merges_variants and self.asked.get("keep_variants"):
            raise UsageError(f"--keep-variants cannot apply: {self.base_path} has merged them.")
        recipe = corpus_recipe(self.sources, self.text, self.report, base, stored_recipe)
        if not self.base:
            return recipe
        if not self.is_raw:
            if conflicts := recipe.conflicts(base):
                raise W2VError(
                    f"{self.sources[0].name} was not cut as the text of {self.base_path}: "
                    f"{', '.join(conflicts)}. Give the raw text, or cut it alike."
                )
            return base | (Recipe((), origin="assumed") if recipe.origin == "assumed" else recipe)
        if ANY_UNKNOWN_WORD in recipe.stopwords.digests:
            raise UsageError(
                f"{self.base_path} was trained with --stopwords, which a model of its version does "
                "not hold. Give the same again, or an empty file to do without."
            )
        if recipe.stopwords.unlisted:
            self.report(
                Note(
                    f"The stop words of {self.base_path} are left out by their digests, which "
                    "about one new word in 128 matches too. To spare those, give its --stopwords."
                )
            )
        return recipe

    def recipe_of(self, run: Run) -> Recipe:
        """The recipe in a run's plan. Version 1 has none, and had the first engines."""
        if run.text is not None:
            return Recipe.from_json(run.text, self.is_raw)
        engines = (*FIRST_ENGINES, *self._preset_engines, *self.text.engines)
        return replace(self._recipe, engines=engines)

    def fingerprint(self) -> Fingerprint:
        engines = [*self.text.engines, *self._preset_engines]
        return Fingerprint.of(self.sources, self.text, engines, self.base_path)

    def resolve(self, tokens: int, counts: Counts, pairs: PairLayout | None) -> Settings:
        return resolve({**self.asked, **self.of_machine}, tokens, counts, pairs, self.base)

    def encode(self, path: Path, fingerprint: Fingerprint, old: Run | None = None) -> Run:
        """Count the words, resolve the settings from the counts, and write word ids to `path`.

        To be compared with the `old` run, a corpus is cut and pruned as that one's was.
        """
        recipe = replace(self._recipe, engines=self.recipe_of(old).engines) if old else self._recipe
        tokenizer = Tokenizer(recipe, self.base.counts_for(recipe) if self.base else None)
        counted = self._count(tokenizer, path)
        counted.check_has_words()
        recipe = tokenizer.recipe_of_tokens
        if not (counted.pairs or chosen_settings(self.asked).get("keep_variants")):
            # A run that goes on from another does as that one did.
            earlier = self.recipe_of(old) if old else self.base.recipe if self.base else None
            if earlier is None or earlier.merges_variants:
                merges = merge_variants(counted, self.base.index if self.base else ())
                recipe = replace(recipe, merges_variants=merges)
        settings = self.resolve(counted.tokens, counted.counter.counts, counted.pairs)
        if old and old.corpus.tokens == counted.tokens:
            settings["min_count"] = old.settings["min_count"]
        corpus = counted.encode(settings["min_count"], settings.get("max_vocab"), self.base or ())
        check_has_examples(corpus, Schedule(corpus, settings).shards.windows, counted.name)
        if len(words := corpus.vocabulary.words) < 2:
            raise W2VError(
                f"{counted.name} has only the word {words[0]!r} at --min-count "
                f"{settings['min_count']}, and training needs two or more."
            )
        if not self.is_raw and (stop_words := recipe.stopwords.words.intersection(words)):
            raise UsageError(
                f"With tokens, --stopwords says what was removed, but {counted.name} has "
                f"{min(stop_words)!r}. To remove them now, add --input-format text."
            )
        if LOSSES[settings["loss"]].is_exact:
            softmax.check_size(len(words))
        fingerprint = replace(fingerprint, digests=fingerprint.digests or [corpus.digest()])
        return Run(
            corpus, settings, list(chosen_settings(self.asked)), recipe.to_json(), fingerprint
        )

    def _count(self, tokenizer: Tokenizer, path: Path) -> CountedCorpus:
        sources, text, report = self.sources, self.text, self.report
        if any(source.format is InputFormat.PAIRS for source in sources):
            is_cbow = chosen_settings(self.asked).get("model") == "cbow"
            return count_pairs(sources, text, path, report, is_cbow)
        feed = Feed(sources, text, tokenizer, self.threads, report, self._texts or ())
        blocks = (
            sentence_blocks(self._sentences)
            if sources == [_SENTENCES]
            else self.cluster.blocks(feed)
        )
        with closing(blocks):
            return count_tokens(blocks, path, describe(sources if self.inputs else []))


def _paths(corpus: object) -> list[str]:
    """The files and folders that `corpus` names, or none if it holds the sentences themselves."""
    items = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if not isinstance(items, Sequence) or not all(isinstance(i, str | os.PathLike) for i in items):
        return []
    paths = [os.fspath(item) for item in items]
    missing = [path for path in paths if path != "-" and not os.path.lexists(path)]
    # With no suffix, and with a space or letters beyond ASCII, a name is likely a sentence.
    if items is corpus and missing and not re.search(r"\.\w{1,8}$|^[!-~]*$", missing[0]):
        raise W2VError(
            f"There is no file {missing[0][:60]!r}. In Python, give sentences as texts=."
        )
    return paths
