"""The recipe in the stamp beside a file of tokens or pairs."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

from w2vcli.files.replacing import check_stamped_output
from w2vcli.files.stamps import (
    COMPRESSED_SUFFIXES,
    digest,
    is_stamp,
    read_stamp,
    stamp_path,
    stamped_files,
)
from w2vcli.inputs.compression import compressing, open_binary, uncompressed
from w2vcli.inputs.sources import Source, input_files
from w2vcli.progress import Note, Report
from w2vcli.tokenizing.feed import Feed, is_raw
from w2vcli.tokenizing.recipe import Recipe

Output = str | os.PathLike[str] | BinaryIO


def stamped_recipe(source: Source, report: Report) -> Recipe | None:
    """The recipe in the stamp beside a file of tokens or pairs, if it has one that still holds."""
    if source.path is None or source.archive or not source.path.is_file():
        return None
    # The file may have been compressed or unpacked since it was stamped.
    plain = uncompressed(source.path)
    names = [
        source.path,
        plain,
        *(Path(f"{plain}{suffix}") for suffix in sorted(COMPRESSED_SUFFIXES)),
    ]
    path = next(filter(is_stamp, map(stamp_path, names)), None)
    if path is None or "recipe" not in (stamp := read_stamp(path)):
        return None
    digests = stamp["sha256"], stamp.get("plain_sha256")
    if digest(source.path) in digests or (
        plain != source.path and _plain_digest(source.path) in digests
    ):
        return Recipe.from_json(stamp["recipe"])
    report(Note(f"{source.name} has changed since it was written, so {path.name} is passed over."))
    return None


def _plain_digest(path: Path) -> str:
    with open_binary(path) as stream:
        return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()


def note_other_cuts(feed: Feed) -> None:
    """Tokens are taken as they are, so say if their stamp tells that they do not fit a model."""
    for source in feed.sources:
        theirs = None if is_raw(source) else stamped_recipe(source, feed.report)
        if theirs and (found := ", ".join(theirs.conflicts(feed.tokenizer.recipe))):
            feed.report(Note(f"{source.name} was not cut as the model's text: {found}."))


@contextmanager
def token_file(
    output: Output,
    feed: Feed,
    finish: Callable[[Recipe], Recipe] = lambda recipe: recipe,
    kind: str = "tokens",
) -> Iterator[BinaryIO]:
    """Open the output of a stage that writes tokens or pairs.

    A file's stamp gets the feed's recipe, with what the stage adds to it in `finish`.
    """
    if not isinstance(output, str | os.PathLike):
        yield output
        return

    def facts() -> dict[str, object]:
        names = dict.fromkeys(source.path.name for source in feed.sources if source.path)
        plain = (
            {} if path == uncompressed(path) else {"plain_sha256": _plain_digest(Path(file.name))}
        )
        recipe = finish(feed.tokenizer.recipe)
        return {**plain, "sources": list(names), "recipe": recipe.to_json()}

    path = Path(output)
    check_stamped_output(path, kind, input_files(feed.sources, feed.settings))
    with stamped_files([path], kind, facts) as (file,), compressing(file, path) as stream:
        yield stream
