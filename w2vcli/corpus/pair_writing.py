"""The `pairs` stage: every example of a corpus, as TSV or as arrays."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2vcli import files
from w2vcli.corpus.encoded import count_tokens, describe
from w2vcli.corpus.pair_reading import FORMAT_VERSION, is_pairs_archive
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.corpus.windows import Chunks, Contexts, check_has_examples, form_windows
from w2vcli.errors import UsageError
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.kernels.windows import Ids
from w2vcli.options import checked, declared_defaults
from w2vcli.progress import Progress, Report, ignore
from w2vcli.text.recipe import Recipe
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenize import Output, corpus_feed, input_files, token_file

_CHUNK = 1 << 14


def write_pairs(
    inputs: str | Path | Sequence[str | Path],
    output: Output,
    text: TextSettings | None = None,
    windows: WindowOptions | None = None,
    *,
    min_count: int = 1,
    workers: int | None = None,
    report: Report = ignore,
) -> None:
    """Write every training example of a corpus: each word with its context.

    Args:
        inputs: A file or folder, or a list of them.
        output: A name that ends in .npz gets arrays. Any other, or a binary stream, gets TSV.
        text: How files are read and cut into words.
        windows: Which words form an example, as in `WindowOptions(model="cbow", window=2)`.
        min_count: Words that are seen fewer times are left out before windows form.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    text = text or TextSettings()
    windows = declared_defaults(WindowOptions) | checked(WindowOptions, windows or {})
    if min_count < 1:
        raise UsageError("--min-count must be at least 1.")
    sources = find_sources(inputs, text, stdin_format=InputFormat.TOKENS)
    feed = corpus_feed(sources, text, workers, report)
    path = Path(output) if isinstance(output, str | Path) else None
    arrays = path if path and path.suffix.lower() == ".npz" else None
    if arrays:
        files.check_output_file(arrays, is_pairs_archive, input_files(sources, text))
    elif path:
        advice = "Pairs are NAME.npz, or TSV such as NAME.pairs or NAME.pairs.gz."
        files.check_suffix(path, (".pairs", ".tsv", ".txt"), advice, compressible=True)

    def within_vocabulary(recipe: Recipe) -> Recipe:
        return recipe.within(corpus.vocabulary.words)

    as_text = token_file(output, feed, within_vocabulary, "pairs")
    with (
        files.atomic_file(arrays) if arrays else as_text as file,
        files.working_folder(path) as folder,
        closing(feed.blocks()) as blocks,
        announcing_compilation(report),
    ):
        with files.writing(folder):
            counted = count_tokens(blocks, folder / "corpus", describe(sources))
            corpus = counted.encode(min_count)
        chunks = Chunks(corpus, form_windows(windows), _CHUNK)
        check_has_examples(corpus, chunks.windows, counted.name)
        if arrays:
            recipe = within_vocabulary(feed.tokenizer.recipe_of_tokens)
            settings = {**windows, "min_count": min_count, "text": recipe.to_json()}
            _write_arrays(file, chunks, settings, report)
        else:
            _write_tsv(file, chunks, report)


def _batches(chunks: Chunks, report: Report) -> Iterator[Contexts]:
    for chunk in range(len(chunks)):
        report(Progress("Writing pairs", chunk * chunks.size, chunks.corpus.length, "words"))
        yield from chunks.contexts(chunk)


def _write_tsv(file: BinaryIO, chunks: Chunks, report: Report) -> None:
    words = np.array([word.encode() for word in chunks.corpus.vocabulary.words], object)
    with_tab, with_space, with_newline = (
        words + np.array(end, object) for end in (b"\t", b" ", b"\n")
    )
    for batch in _batches(chunks, report):
        if chunks.windows.cbow:
            cells, ends = with_space[batch.contexts], np.cumsum(batch.counts)
            cells[ends - 1] = with_newline[batch.contexts[ends - 1]]
            cells = np.insert(cells, ends - batch.counts, with_tab[batch.words])
        else:
            pairs = batch.pairs()
            cells = np.column_stack([with_tab[pairs[:, 0]], with_newline[pairs[:, 1]]])
        file.write(b"".join(cells.ravel().tolist()))


def _write_arrays(
    file: BinaryIO, chunks: Chunks, settings: dict[str, object], report: Report
) -> None:
    vocabulary, cbow = chunks.corpus.vocabulary, chunks.windows.cbow
    small = {
        "format_version": np.array(FORMAT_VERSION),
        "settings": np.array(json.dumps(settings)),
        # As bytes, since an array of strings would pad every word to the length of the longest.
        "vocabulary": np.frombuffer("\n".join(vocabulary.words).encode(), np.uint8),
        "counts": vocabulary.counts,
    }
    # An array's header holds its length, so the examples are counted before they are written.
    rows = sum(len(batch.words if cbow else batch.contexts) for batch in chunks.all_contexts())
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in small.items():
            _add(archive, name, array.shape, array.dtype, [array])
        batches, int32 = _batches(chunks, report), np.dtype(np.int32)
        if cbow:
            width = chunks.widest - 1
            _add(archive, "targets", (rows,), int32, (b.words for b in chunks.all_contexts()))
            _add(archive, "contexts", (rows, width), int32, (_padded(b, width) for b in batches))
        else:
            _add(archive, "pairs", (rows, 2), int32, (batch.pairs() for batch in batches))


def _padded(batch: Contexts, width: int) -> Ids:
    table = np.full((len(batch.words), width), -1, np.int32)
    table[np.arange(width) < batch.counts[:, None]] = batch.contexts
    return table


def _add(
    archive: zipfile.ZipFile,
    name: str,
    shape: tuple[int, ...],
    dtype: np.dtype[np.generic],
    parts: Iterable[np.ndarray],
) -> None:
    # A ZipInfo of our own has a fixed date, so equal pairs give equal bytes.
    with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
        header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        for part in parts:
            member.write(part.tobytes())
