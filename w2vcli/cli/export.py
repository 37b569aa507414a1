"""`w2v export`: a vector file for gensim, spaCy, fastText and others."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from w2vcli.cli.display import say
from w2vcli.cli.options import output_option
from w2vcli.cli.queries import ModelArgument, open_model
from w2vcli.errors import UsageError
from w2vcli.files import check_output_file


def export(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        output_option("Where to write; .gz, .bz2 or .xz compresses."),
    ] = None,
    file_format: Annotated[
        Literal["word2vec", "word2vec-binary", "glove"] | None,
        typer.Option(
            "--format", help="The layout.", show_default="word2vec, or binary for a .bin file"
        ),
    ] = None,
) -> None:
    """Write the vectors as word2vec text, word2vec binary or GloVe, without losing a bit.

    Example: w2v export news.w2v -o news.vec
    """
    from w2vcli.model.folder import model_files
    from w2vcli.model.vector_files import vector_file_chunks, write_vector_file

    if output is None:
        if file_format == "word2vec-binary" and sys.stdout.isatty():
            raise UsageError("A terminal cannot show binary vectors. Name a file with -o.")
        embeddings = open_model(model)
        sys.stdout.buffer.writelines(vector_file_chunks(embeddings, file_format or "word2vec"))
        return
    check_output_file(output, model_files(model))
    embeddings = open_model(model)
    written = write_vector_file(embeddings, output, file_format)
    say(f"Wrote {output}: {len(embeddings):,} words, {embeddings.dim} dimensions, as {written}.")
    if embeddings.subwords:
        say("The format has no place for subwords, so the file cannot compose unseen words.")
