"""`w2v export`: a vector file for gensim, spaCy, fastText and others."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from w2vcli.cli.display import data_output, say
from w2vcli.cli.options import ExportedWords, output_option
from w2vcli.cli.queries import ModelArgument, open_model
from w2vcli.errors import UsageError


def export(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        output_option(
            "Where to write; .gz, .bz2 or .xz compresses. "
            "NAME.npy gets the matrix, and NAME.words.txt its words."
        ),
    ] = None,
    file_format: Annotated[
        Literal["word2vec", "word2vec-binary", "glove"] | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="word2vec, word2vec-binary or glove.",
            show_default="word2vec, or as .bin or .glove says",
        ),
    ] = None,
    top: ExportedWords = None,
) -> None:
    """Write the vectors as word2vec text, word2vec binary, GloVe or .npy, without losing a bit.

    Example: w2v export news.w2v -o news.vec
    """
    from w2vcli.model.folder import model_files
    from w2vcli.model.formats.vector_writing import (
        check_export,
        vector_file_chunks,
        write_vector_file,
    )
    from w2vcli.model.npy import word_list_path

    if output is None:
        if file_format == "word2vec-binary" and sys.stdout.isatty():
            raise UsageError("A terminal cannot show binary vectors. Name a file with -o.")
        chunks = vector_file_chunks(open_model(model), file_format or "word2vec", top)
        data_output().writelines(chunks)
        return
    check_export(output, file_format, model_files(model))
    embeddings = open_model(model)
    written = write_vector_file(embeddings, output, file_format, top)
    names = f"{output} and {word_list_path(output)}" if written == "npy" else output
    words = len(embeddings.words[:top])
    say(f"Wrote {names}: {words:,} words, {embeddings.dim} dimensions, as {written}.")
    if embeddings.subwords:
        say("The format has no place for subwords, so the file cannot compose unseen words.")
