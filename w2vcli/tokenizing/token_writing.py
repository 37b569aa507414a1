"""The `tokenize` stage, and the token files that it writes, each with its recipe in a stamp."""

import hashlib
import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager
from dataclasses import replace
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.replacing import check_stamped_output, check_suffix
from w2vcli.files.stamps import (
    COMPRESSED_SUFFIXES,
    digest,
    is_stamp,
    read_stamp,
    stamp_path,
    stamped_files,
)
from w2vcli.inputs.compression import compressing, open_binary, uncompressed
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.progress import Note, Report, ignore
from w2vcli.tokenizing.feed import Feed, check_cutting_applies, is_raw
from w2vcli.tokenizing.recipe import Origin, Recipe
from w2vcli.tokenizing.records import cut_records
from w2vcli.tokenizing.settings import CUTTING_OPTIONS, TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer, make_recipe

Output = str | os.PathLike[str] | BinaryIO


def write_tokens(
    inputs: str | Path | Sequence[str | Path],
    output: Output,
    text: TextSettings | None = None,
    *,
    aligned: bool = False,
    workers: int | None = None,
    report: Report = ignore,
) -> None:
    """Cut raw text into words, and write one sentence a line.

    Args:
        inputs: A file or folder, or a list of them.
        output: The token file's name, or a binary stream.
        text: How files are read and cut into words.
        aligned: Write exactly one line for each record, so that line N belongs to row N.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    settings = text or TextSettings()
    if aligned and (others := settings.given(["dedupe", "split_sentences"])):
        raise UsageError(f"--aligned writes one line for each record, so leave out {others[0]}.")
    check_token_suffix(output)
    sources = find_sources(inputs, settings, stdin_format=InputFormat.TEXT, output=output)
    feed = corpus_feed(sources, settings, workers, report)
    with (
        token_file(output, feed) as file,
        closing(_aligned_blocks(feed) if aligned else feed.blocks()) as blocks,
    ):
        has_tokens = False
        for block in blocks:
            has_tokens = has_tokens or not block.isspace()
            file.write(block)
    if not has_tokens:
        report(Note("The input has no tokens."))


def _aligned_blocks(feed: Feed) -> Generator[bytes, None, None]:
    with closing(cut_records(feed, keep_cuts=True)) as groups:
        yield from (b"\n".join(group.lines) + b"\n" for group in groups)


def corpus_feed(
    sources: Sequence[Source], settings: TextSettings, workers: int | None, report: Report
) -> Feed:
    """The feed of a stage that passes its inputs' recipe on."""
    check_cutting_applies(sources, settings)
    tokenizer = Tokenizer(corpus_recipe(sources, settings, report))
    return Feed(sources, settings, tokenizer, workers, report)


def check_token_suffix(output: Output) -> None:
    if isinstance(output, str | os.PathLike):
        advice = "Tokens are plain text: name it NAME.tok or NAME.tok.gz."
        check_suffix(Path(output), {".tok", ".txt"}, advice, compressible=True)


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


def corpus_recipe(
    sources: Sequence[Source],
    settings: TextSettings,
    report: Report,
    base: Recipe | None = None,
    stored_recipe: Callable[[Source, Report], Recipe | None] = stamped_recipe,
) -> Recipe:
    """The one recipe of all the inputs.

    Raw text is cut by the `base` and the options. Where tokens have no recipe of their own, the
    options state how they were cut.
    """
    asked, is_stated = make_recipe(settings, base), bool(settings.given(CUTTING_OPTIONS))
    if spaced := sorted(word for word in asked.stopwords.words if " " in word):
        report(Note(f"Stop words with a space match no token: '{spaced[0]}' (of {len(spaced)})."))
    known: dict[str, Recipe] = {}
    origin: Origin = "recorded"
    for source in sources:
        if is_raw(source):
            known.setdefault(source.name, asked)
        elif not (recipe := stored_recipe(source, report)):
            origin = "stated" if is_stated else "assumed"
        elif recipe.origin == "assumed":
            known[source.name] = (
                make_recipe(settings, replace(recipe, origin="stated")) if is_stated else recipe
            )
        elif differences := recipe.differences(make_recipe(settings, recipe)):
            raise UsageError(
                f"{source.name} was not cut as these options say: {', '.join(differences)}. "
                "Leave them out, or add --input-format text to cut it again."
            )
        else:
            known[source.name] = recipe
    name, result = next(iter(known.items()), ("", asked))
    for other, recipe in known.items():
        if differences := result.differences(recipe):
            raise W2VError(
                f"{name} and {other} are not cut alike: {', '.join(differences)}. "
                "Cut them with the same options."
            )
        result = result if recipe is result else result | recipe
    return result | Recipe((), origin=origin)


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
        recipe = finish(feed.tokenizer.recipe_of_tokens)
        return {**plain, "sources": list(names), "recipe": recipe.to_json()}

    path = Path(output)
    check_stamped_output(path, kind, input_files(feed.sources, feed.settings))
    with stamped_files([path], kind, facts) as (file,), compressing(file, path) as stream:
        yield stream


def input_files(sources: Iterable[Source], settings: TextSettings) -> list[Path]:
    """All the files that a call reads, which none of its outputs may replace."""
    paths = (source.path or Path("/dev/stdin") for source in sources)
    return [*filter(Path.is_file, paths), *settings.files]


_BLOCK_CHARACTERS = 1 << 18


def sentence_blocks(sentences: Iterable[Sequence[str]]) -> Generator[bytes, None, None]:
    """Blocks from lists of tokens, which are taken as they are."""
    lines = itertools.starmap(_line, enumerate(sentences, 1))
    parts, length = [], 0
    for line in lines:
        start = 0
        while start < len(line):
            end = line.find(b" ", start + _BLOCK_CHARACTERS) + 1 or len(line)
            parts.append(line[start:end])
            length += end - start
            start = end
            if length >= _BLOCK_CHARACTERS:
                yield b"".join(parts)
                parts, length = [], 0
    if parts:
        yield b"".join(parts)


def _line(number: int, sentence: Sequence[str]) -> bytes:
    if isinstance(sentence, str | bytes):
        raise UsageError(
            f"Sentence {number} is a string, not a list of tokens. "
            "Split it, or give the name of a text file to have it cut."
        )
    if isinstance(sentence, Mapping | Set):
        raise UsageError(
            f"Sentence {number} is a {type(sentence).__name__}, not a list of tokens. "
            "Give a list of its words, or give the raw strings as texts=."
        )
    try:
        tokens = list(sentence)
        line = " ".join(tokens)
        encoded = line.encode()
    except (TypeError, UnicodeError) as error:
        raise W2VError(f"Sentence {number} is not a list of valid strings: {error}.") from None
    if line.split() != tokens:
        bad = next(token for token in tokens if token.split() != [token])
        raise W2VError(
            f"Sentence {number} has the token {bad[:50]!r}, which is empty or holds whitespace. "
            "Leave it out, or join its parts with _."
        )
    return encoded + b"\n"
