"""`w2v embed`: one vector for each text."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from w2vcli.cli.display import reporting, say
from w2vcli.cli.options import Inputs, Workers, output_option, with_options
from w2vcli.cli.queries import ModelArgument, PoolingOption, open_model
from w2vcli.files.replacing import check_place
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def embed(
    model: ModelArgument,
    inputs: Inputs,
    *,
    output: Annotated[Path | None, output_option("The NumPy file to write, NAME.npy.")] = None,
    pooling: PoolingOption = None,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Turn each record (in plain text, each line) into one vector, in order.

    Texts are cut as the model's corpus was. A record with no known word gets zeros.

    Example: w2v embed news.w2v reviews.csv -o reviews.npy
    """
    from w2vcli.model.folder import model_files
    from w2vcli.model.formats.vector_reading import decimal_rows
    from w2vcli.model.text_vectors import vector_blocks, write_text_vectors
    from w2vcli.tokenizing.records import record_feed

    pooling = pooling or "weighted"
    if output is not None:
        check_place(output, model_files(model))
    embeddings = open_model(model)
    with reporting(live=output is not None) as report:
        if output is None:
            feed = record_feed(inputs, text, embeddings.tokenizer(text), workers, report)
            with closing(vector_blocks(embeddings, feed, pooling)) as blocks:
                for block in blocks:
                    sys.stdout.buffer.writelines(decimal_rows(block, b"\t"))
            return
        rows = write_text_vectors(
            embeddings, inputs, output, text, pooling=pooling, workers=workers, report=report
        )
    say(f"Wrote {output}: {rows:,} rows, {embeddings.dim} dimensions.")
