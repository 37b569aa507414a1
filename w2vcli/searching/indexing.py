"""Making an index of files or strings, and opening one that was made earlier."""

import hashlib
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from w2vcli import upgrading
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import atomic_file, writing_temporary_files
from w2vcli.files.replacing import check_marked_output
from w2vcli.inputs import compression
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.folders import walk
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.matching import tokenizer_for
from w2vcli.options import PathLike
from w2vcli.progress import Note, Report
from w2vcli.quoting import shell_words
from w2vcli.searching.index_writing import IndexWriter
from w2vcli.tokenizing.feed import STRINGS
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import CutRecords, check_aligned, cut_records, record_feed
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.stop_words import StopWords
from w2vcli.tokenizing.token_stamps import note_other_cuts
from w2vcli.tokenizing.tokenize import Texts, cut_texts

LONGEST_TEXT = 4_000_000
"""A text's terms are sorted together, which takes over 100 bytes for each of its letters."""


def is_index_name(name: PathLike) -> bool:
    return Path(name).suffix.lower() == ".index"


def index_texts(
    model: Embeddings,
    names: list[PathLike],
    texts: Texts | None,
    text: TextSettings,
    columns: Sequence[str],
    output: PathLike | None,
    workers: int | None,
    report: Report,
) -> IO[bytes]:
    """Index the named files or the `texts`, and open the result."""
    recipe = _for_searching(model.recipe.with_options(text))
    tokenizer = tokenizer_for(model, recipe)
    if texts is None:
        note_other_cuts(feed := record_feed(names, text, tokenizer, workers, report))
        groups = cut_records(feed, columns, LONGEST_TEXT)
    elif columns:
        raise UsageError("--show names a column, but the texts are strings.")
    else:
        check_aligned(text)
        groups = cut_texts(texts, text, tokenizer, workers, LONGEST_TEXT)
    paths = [Path(name).resolve() for name in names if output and name != "-"]
    states = {str(path): state for path in paths if (state := _state(path))}
    header = {"recipe": recipe.to_json(), "columns": columns, "inputs": states}
    return _write(model, groups, text, output, header)


def open_index(model: Embeddings, path: Path, output: PathLike | None, report: Report) -> IO[bytes]:
    """Open an index. One of format 1 is made anew from its texts, in `output` if that is given."""
    with compression.reading(str(path)):
        file = path.open("rb")
    if not (old := upgrading.index_contents(file)):
        if output:
            file.close()
            raise UsageError("An index can only be searched: alone, and without input options.")
        return file
    with file:
        header, files = old
        _check_model(header, model, str(path))
        if not output:
            call = shell_words(["w2v", "index", "MODEL", str(path), "-o", "NEW.index"])
            report(
                Note(f"{path} has an older format, so it is indexed again. To keep that: {call}")
            )
        recipe = Recipe.from_json(header["recipe"])
        recipe = replace(recipe, stopwords=recipe.stopwords.with_words(header["stop_words"]))
        tokenizer = tokenizer_for(model, recipe := _for_searching(recipe))

        def groups() -> Generator[CutRecords, None, None]:
            for name, texts in files:
                source = STRINGS if name is None else replace(STRINGS, name=name)
                for group in cut_texts(texts, TextSettings(), tokenizer, None):
                    yield replace(group, source=source)

        new_header = {"recipe": recipe.to_json(), "columns": [], "inputs": header["inputs"]}
        return _write(model, groups(), TextSettings(), output, new_header)


def check_is_current(
    header: Mapping[str, Any], model: Embeddings, name: str, report: Report
) -> None:
    """Refuse another model than the index's own, and say if an input has changed."""
    _check_model(header, model, name)
    for path, state in header["inputs"].items():
        with suppress(OSError, W2VError):  # Whoever was sent the index may not read its inputs.
            if _state(Path(path)) != state:
                report(Note(f"{name} is out of date: {path} has changed. Index it again."))


def _for_searching(recipe: Recipe) -> Recipe:
    """Short digests of stop words would also remove some names, which a search must find."""
    return replace(recipe, split_sentences=False, stopwords=StopWords(recipe.stopwords.lists))


def _write(
    model: Embeddings,
    groups: Generator[CutRecords, None, None],
    text: TextSettings,
    output: PathLike | None,
    header: Mapping[str, object],
) -> IO[bytes]:
    file: IO[bytes]
    with ExitStack() as stack:
        if output:
            if not is_index_name(output):
                name = f"{Path(output).stem}.index"
                raise UsageError(f"An index is known by its suffix. Name it {name}.")
            check_marked_output(Path(output), rb"\Aw2v index \d+\n\0", text.files)
            file = stack.enter_context(atomic_file(Path(output)))
        else:
            stack.enter_context(writing_temporary_files())
            file = TemporaryFile()  # noqa: SIM115
        writer = stack.enter_context(closing(IndexWriter(file, model, dropper(text.drop))))
        for group in stack.enter_context(closing(groups)):
            writer.add(group)
        writer.finish(digest=_model_digest(model), **header)
    return Path(output).open("rb") if output else file


def _check_model(header: Mapping[str, Any], model: Embeddings, name: str) -> None:
    if header["digest"] != _model_digest(model):
        raise W2VError(f"Another model made {name}. Name that one, or index again.")


def _model_digest(model: Embeddings) -> str:
    model.check_finite()
    sample = model.vectors[:: len(model) // 1000 + 1].astype("<f4").tobytes()
    return hashlib.sha256("\n".join(model.words).encode(errors="replace") + sample).hexdigest()


def _state(path: Path) -> str | None:
    """A digest of the names, sizes and times of a file, or of the files in a folder."""
    files = filter(Path.is_file, walk(path, set()) if path.is_dir() else [path])
    states = [
        (f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if not is_index_name(f)
    ]
    return hashlib.sha256(ascii(states).encode()).hexdigest() if states else None
