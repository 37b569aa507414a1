"""The `pairs` stage: every example of a corpus, as TSV or as arrays."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2vcli.corpus.counted import count_tokens, describe
from w2vcli.corpus.pair_reading import FORMAT_VERSION
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.corpus.windows import Contexts, Shards, check_has_examples, form_windows
from w2vcli.files.atomic import atomic_file, working_folder, writing
from w2vcli.files.replacing import check_marked_output, check_suffix
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import find_sources, input_files
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.kernels.windows import Ids
from w2vcli.options import checked, checked_count, declared_defaults
from w2vcli.progress import Progress, Report, ignore
from w2vcli.tokenizing.corpus_recipe import corpus_feed, keep_cuts
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_stamps import Output, token_file

_SHARD = 1 << 14
_MARK = b"Written by w2v pairs"
"""The archive's comment. NumPy passes over it, and does not copy it to a file that it saves."""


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
    min_count = checked_count("--min-count", min_count)
    sources = find_sources(inputs, text, stdin_format=InputFormat.TOKENS)
    feed = corpus_feed(sources, text, workers, report)
    path = Path(output) if isinstance(output, str | Path) else None
    arrays = path if path and path.suffix.lower() == ".npz" else None
    if arrays:
        check_marked_output(arrays, _MARK, input_files(sources, text))
    elif path:
        advice = "Pairs are NAME.npz, or TSV such as NAME.pairs or NAME.pairs.gz."
        check_suffix(path, (".pairs", ".tsv", ".txt"), advice, compressible=True)

    def within_vocabulary(recipe: Recipe) -> Recipe:
        return recipe.within(corpus.vocabulary.words)

    as_text = token_file(output, feed, within_vocabulary, "pairs")
    with (
        atomic_file(arrays) if arrays else as_text as file,
        working_folder(path) as folder,
        closing(feed.blocks()) as blocks,
        announcing_compilation(report),
    ):
        keep_cuts(feed)
        with writing(folder):
            counted = count_tokens(blocks, folder / "corpus", describe(sources))
            corpus = counted.encode(min_count)
        shards = Shards(corpus, form_windows(windows), _SHARD)
        check_has_examples(corpus, shards.windows, counted.name)
        if arrays:
            recipe = within_vocabulary(feed.tokenizer.recipe)
            settings = {**windows, "min_count": min_count, "text": recipe.to_json()}
            _write_arrays(file, shards, settings, report)
        else:
            _write_tsv(file, shards, report)


def _batches(shards: Shards, report: Report) -> Iterator[Contexts]:
    for shard in range(len(shards)):
        report(Progress("Writing pairs", shard * shards.size, shards.corpus.length, "words"))
        yield from shards.contexts(shard)


def _write_tsv(file: BinaryIO, shards: Shards, report: Report) -> None:
    words = np.array([word.encode() for word in shards.corpus.vocabulary.words], object)
    with_tab, with_space, with_newline = (
        words + np.array(end, object) for end in (b"\t", b" ", b"\n")
    )
    for batch in _batches(shards, report):
        if shards.windows.cbow:
            cells, ends = with_space[batch.contexts], np.cumsum(batch.counts)
            cells[ends - 1] = with_newline[batch.contexts[ends - 1]]
            cells = np.insert(cells, ends - batch.counts, with_tab[batch.words])
        else:
            pairs = batch.pairs()
            cells = np.column_stack([with_tab[pairs[:, 0]], with_newline[pairs[:, 1]]])
        file.write(b"".join(cells.ravel().tolist()))


def _write_arrays(
    file: BinaryIO, shards: Shards, settings: dict[str, object], report: Report
) -> None:
    vocabulary, cbow = shards.corpus.vocabulary, shards.windows.cbow
    small = {
        "format_version": np.array(FORMAT_VERSION),
        "settings": np.array(json.dumps(settings)),
        # As bytes, since an array of strings would pad every word to the length of the longest.
        "vocabulary": np.frombuffer("\n".join(vocabulary.words).encode(), np.uint8),
        "counts": vocabulary.counts,
    }
    # An array's header holds its length, so the examples are counted before they are written.
    rows = sum(len(batch.words if cbow else batch.contexts) for batch in shards.all_contexts())
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = _MARK
        for name, array in small.items():
            _add(archive, name, array.shape, array.dtype, [array])
        batches, int32 = _batches(shards, report), np.dtype(np.int32)
        if cbow:
            width = shards.widest - 1
            _add(archive, "targets", (rows,), int32, (b.words for b in shards.all_contexts()))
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
