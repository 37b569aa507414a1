"""`w2v export-tsv`: files for the Embedding Projector and TensorBoard."""

from pathlib import Path
from typing import Annotated

from w2vcli.cli.display import reporting, say
from w2vcli.cli.options import ExportedWords, named_output_option
from w2vcli.cli.queries import ModelArgument, default_output, open_model
from w2vcli.quoting import shell_words


def export_tsv(
    model: ModelArgument,
    output: Annotated[
        Path | None, named_output_option("DIR", "The folder to write.", "NAME-projector")
    ] = None,
    top: ExportedWords = None,
) -> None:
    """Write files for the Embedding Projector and TensorBoard.

    Example: w2v export-tsv news.w2v -o projector --top 10000
    """
    from w2vcli.model.folder import model_files
    from w2vcli.model.formats.projector import check_projector_place, write_projector

    folder = output or default_output(model, "-projector")
    check_projector_place(folder, model_files(model))
    embeddings = open_model(model)
    with reporting(live=False) as report:
        count = write_projector(embeddings, folder, top, report)
    say(
        f"Wrote {count:,} words to {folder}. Load vectors.tsv and metadata.tsv at "
        f"projector.tensorflow.org, or run: tensorboard --logdir {shell_words([str(folder)])}"
    )
