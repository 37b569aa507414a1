"""The `tokenize` stage: from inputs to a .tok file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from w2vcli import files
from w2vcli.progress import Note, Report, ignore
from w2vcli.text.compression import compressing
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.text.sources import Source, find_sources
from w2vcli.text.stream import token_blocks

Output = str | os.PathLike[str] | BinaryIO


def write_tokens(
    inputs: str | Path | Sequence[str | Path],
    output: Output,
    text: TextSettings | None = None,
    *,
    workers: int | None = None,
    report: Report = ignore,
) -> None:
    """Cut `inputs` into tokens, and write them to a file's name or to a binary stream."""
    settings = text or TextSettings()
    sources = find_sources(inputs, settings, stdin_format=InputFormat.TEXT)
    with (
        token_file(output, sources, settings) as file,
        closing(token_blocks(sources, settings, workers, report)) as blocks,
    ):
        has_tokens = False
        for block in blocks:
            has_tokens = has_tokens or not block.isspace()
            file.write(block)
    if not has_tokens:
        report(Note("The input has no tokens."))


@contextmanager
def token_file(
    output: Output, sources: Iterable[Source], settings: TextSettings
) -> Iterator[BinaryIO]:
    """Open the output of a stage that writes tokens, once it is known to be none of the inputs."""
    if not isinstance(output, str | os.PathLike):
        yield output
        return
    path = Path(output)
    inputs = [source.path or Path("/dev/stdin") for source in sources]
    files.check_output_file(path, [*filter(Path.is_file, inputs), *settings.files])
    with files.atomic_file(path) as file, compressing(file, path) as stream:
        yield stream
