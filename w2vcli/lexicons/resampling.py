"""A model of a corpus, and models of random halves of its blocks.

A measure varies between such halves as much as it would between whole corpora of the same kind.
That is the delete-half jackknife, which takes half the time of a bootstrap and repeats no text.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from w2vcli.corpus.blocks import BLOCKS, FEWEST_TOKENS, equal_blocks
from w2vcli.errors import TooLittleTextError
from w2vcli.files.atomic import writing_temporary_files
from w2vcli.inputs.sources import Source
from w2vcli.model.embeddings import Embeddings
from w2vcli.progress import Progress, Report, ignore
from w2vcli.tokenizing.corpus_recipe import corpus_feed, keep_cuts
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.training.working_models import working_model

HALVES = 10
_BYTES_AT_ONCE = 1 << 20


class ResampledCorpus:
    """It keeps its files in `folder`. The `training` options are `seed` and `workers`."""

    def __init__(
        self, sources: list[Source], text: TextSettings, folder: Path, training: Any, report: Report
    ) -> None:
        feed = corpus_feed(sources, text, training.get("workers"), report)
        keep_cuts(feed)
        self._tokens, self._recipe = folder / "all.tok", feed.tokenizer.recipe
        with (
            writing_temporary_files(),
            self._tokens.open("wb") as file,
            closing(feed.blocks()) as b,
        ):
            file.writelines(b)
        self.model, corpus = working_model([self._tokens], self._recipe, report, **training)
        if corpus.tokens < FEWEST_TOKENS:
            raise TooLittleTextError(
                f"The corpus has {corpus.tokens:,} tokens, and resampling it needs "
                f"{FEWEST_TOKENS:,}. Add more text."
            )

    def halves(self, report: Report) -> Iterator[Embeddings]:
        """Each is trained with the whole model's settings, and with a seed of its own."""
        settings: Any = dict(self.model.info["settings"])
        settings["min_count"] = max(1, settings["min_count"] // 2)
        generator, path = np.random.default_rng(settings["seed"]), self._tokens.with_stem("half")
        (blocks,) = equal_blocks(self._tokens.stat().st_size)
        for done in range(HALVES):
            report(Progress("Resampling the text", done, HALVES, "models"))
            with (
                writing_temporary_files(),
                self._tokens.open("rb") as whole,
                path.open("wb") as half,
            ):
                for number in sorted(generator.choice(BLOCKS, BLOCKS // 2, replace=False)):
                    _copy_whole_tokens(whole, blocks[number], half)
            settings["seed"] = int(generator.integers(1 << 30))
            yield working_model([path], self._recipe, ignore, **settings)[0]


def _copy_whole_tokens(source: BinaryIO, span: range, target: BinaryIO) -> None:
    """Both ends of the span move on to the end of the token that they lie in."""
    start, stop = (_end_of_token(source, place) for place in (span.start, span.stop))
    source.seek(start)
    for place in range(start, stop, _BYTES_AT_ONCE):
        target.write(source.read(min(_BYTES_AT_ONCE, stop - place)))
    target.write(b"\n")


def _end_of_token(file: BinaryIO, place: int) -> int:
    file.seek(place)
    while file.read(1) not in b" \n":  # The end of the file gives b"", which is in any bytes.
        place += 1
    return place
