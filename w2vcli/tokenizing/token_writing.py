"""The `tokenize` stage: raw files to a file of tokens."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from w2vcli.errors import UsageError
from w2vcli.files.replacing import check_suffix
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import Note, Report, ignore
from w2vcli.tokenizing.corpus_recipe import corpus_feed, keep_cuts
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.records import cut_records
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_stamps import Output, token_file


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
    has_tokens = False
    with token_file(output, feed) as file:
        keep_cuts(feed, by_record=aligned)
        with closing(_aligned_blocks(feed) if aligned else feed.blocks()) as blocks:
            for block in blocks:
                has_tokens = has_tokens or not block.isspace()
                file.write(block)
    if not has_tokens:
        report(Note("The input has no tokens."))


def _aligned_blocks(feed: Feed) -> Generator[bytes, None, None]:
    with closing(cut_records(feed)) as groups:
        yield from (b"\n".join(group.lines) + b"\n" for group in groups)


def check_token_suffix(output: Output) -> None:
    if isinstance(output, str | os.PathLike):
        advice = "Tokens are plain text: name it NAME.tok or NAME.tok.gz."
        check_suffix(Path(output), {".tok", ".txt"}, advice, compressible=True)
