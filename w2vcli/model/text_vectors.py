"""The `embed` stage: one vector for each record of some files, in order."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from w2vcli.arrays import Floats
from w2vcli.errors import W2VError
from w2vcli.files.replacing import check_stamped_output, check_suffix
from w2vcli.files.stamps import stamped_files
from w2vcli.inputs.sources import input_files
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.neighbors import Pooling
from w2vcli.model.npy import write_npy
from w2vcli.model.pooling import Pooler
from w2vcli.options import PathLike
from w2vcli.progress import Note, Report, ignore
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.records import Inputs, cut_records, record_feed
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_stamps import note_other_cuts

_KIND = "text vectors"
_UNKNOWN_SHARE_TO_NOTE = 0.4


def write_text_vectors(
    model: Embeddings | PathLike,
    inputs: Inputs,
    output: PathLike,
    text: TextSettings | None = None,
    *,
    pooling: Pooling = "weighted",
    workers: int | None = None,
    report: Report = ignore,
) -> int:
    """Write a float32 row for each record to a .npy file, and return the number of rows.

    Args:
        model: The word vectors.
        inputs: A file or folder, or a list of them. In plain text, each line is a record.
        output: The .npy file. Only an earlier one with its stamp, NAME.npy.json, is replaced.
        text: How files are read. They are cut as the model's corpus was, and by these options.
        pooling: "weighted", or "mean" for the plain average of the words' vectors.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    model = as_model(model)
    text, path = text or TextSettings(), Path(output)
    feed = record_feed(inputs, text, model.tokenizer(text), workers, report)
    check_suffix(path, [".npy"], "Name a .npy file, or leave out -o to get the numbers as text.")
    check_stamped_output(path, _KIND, input_files(feed.sources, text))
    with (
        stamped_files([path], _KIND) as (file,),
        closing(vector_blocks(model, feed, pooling)) as blocks,
    ):
        if not file.seekable():
            raise W2VError(f"Cannot write an array to the pipe {path}. Leave out -o to get text.")
        return write_npy(blocks, model.dim, file)


def vector_blocks(model: Embeddings, feed: Feed, pooling: Pooling) -> Generator[Floats, None, None]:
    """The records' vectors, some rows at a time. Closing the generator stops its workers."""
    pooler, report = Pooler(model.word_space, pooling), feed.report
    note_other_cuts(feed)
    with closing(cut_records(feed)) as groups:
        for group in groups:
            yield from pooler.blocks(group.lines)
    if pooler.empty_texts:
        count = f"{pooler.empty_texts:,} of {pooler.texts:,}"
        report(Note(f"Records with no known word, whose rows are zeros: {count}."))
    if pooler.unknown_tokens > _UNKNOWN_SHARE_TO_NOTE * pooler.tokens:
        report(
            Note(f"The model lacks {pooler.unknown_tokens / pooler.tokens:.0%} of these tokens.")
        )
