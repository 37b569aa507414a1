"""One module a kind of document. Each gives the records that hold its text."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from w2vcli.errors import UsageError
from w2vcli.inputs.decoding import LONGEST_RECORD, read_text, record_too_long, split_lines
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import (
    arrow,
    excel,
    fasttext_lines,
    json_files,
    paragraphs,
    subtitles,
    tables,
    trees,
    web_pages,
    wikipedia,
    xml_elements,
)
from w2vcli.inputs.formats.fields import DEFAULT_FIELD, FieldTexts, Request
from w2vcli.inputs.options import BINARY, WITH_FIELDS, InputFormat, Reading
from w2vcli.inputs.sources import Source
from w2vcli.progress import Report, ignore


class Record(NamedTuple):
    """A record's text before `--drop`, and its values of some further columns."""

    text: str
    cells: Sequence[str] = ()
    """The items of a list stand on a line each."""
    row: Sequence[tuple[str, object]] = ()
    """If that was asked for, the name and value of every column."""


def read_records(
    source: Source,
    settings: Reading,
    columns: Sequence[str],
    report: Report,
    keeps_rows: bool = False,
) -> Iterator[Record]:
    """Every record, empty or not, with its values of these columns."""
    return _Document(Request(source, settings, columns, report, keeps_rows)).records()


def has_columns(source: Source, settings: Reading) -> bool:
    return (
        source.format in WITH_FIELDS
        or _Document(Request(source, settings, (), ignore)).format in WITH_FIELDS
    )


def read_document(
    source: Source,
    settings: Reading,
    report: Report,
    counts: Counter[str] | None = None,
    gap: str = "",
) -> Iterator[str]:
    """The raw text of `source` in chunks, after `--drop` has seen each record.

    `counts` gets the number of records with text under the source's name, unless they are lines.
    `gap` is left where `--drop` removes something.
    """
    document = _Document(Request(source, settings, (), report))
    has_lines = document.format is InputFormat.TEXT
    if has_lines and not document.is_extracted and not settings.drop:
        yield from document.chunks  # so a line may be of any length
        return
    drop = dropper(settings.drop, gap)
    for text, *_ in document.records():
        if has_lines or text.strip():
            if counts is not None and not has_lines:
                counts[source.name] += 1
            yield drop(text) + "\n"


class _Document:
    """An opened file. Its first chunk settles the format where the suffix cannot."""

    def __init__(self, request: Request) -> None:
        source, settings, kind = request.source, request.settings, request.source.format
        chunks = iter([""]) if kind in BINARY else read_text(source, settings, request.report)
        self._request, self._head = request, next(chunks)
        self.chunks = itertools.chain([self._head], chunks)
        self.is_extracted = False
        """Whether WikiExtractor wrote it, which gives its files no suffix in either form."""
        is_open = settings.input_format is None
        if kind is InputFormat.JSON and json_files.OBJECTS_IN_LINES.match(self._head):
            kind = InputFormat.JSONL
        may_be_json = kind in (InputFormat.JSON, InputFormat.JSONL) or (
            is_open and kind is InputFormat.TEXT
        )
        if may_be_json and wikipedia.is_extracted_json(self._head):
            kind, self.is_extracted = InputFormat.JSONL, True
        elif kind in (InputFormat.TEXT, InputFormat.XML, InputFormat.WIKI):
            if settings.field in ((), ("doc",)) and wikipedia.is_extracted_docs(self._head):
                kind, self.is_extracted = InputFormat.TEXT, True
            elif is_open and request.text_fields == [DEFAULT_FIELD]:
                kind = InputFormat.WIKI if wikipedia.DUMP.match(self._head) else kind
        if is_open and kind is InputFormat.TEXT and fasttext_lines.BEGINNING.match(self._head):
            kind = InputFormat.FASTTEXT
        self.format = kind

    def records(self) -> Iterator[Record]:
        request, count = self._request, len(self._request.text_fields)
        if request.columns and self.format not in WITH_FIELDS:
            raise UsageError(
                f"{request.source.name} is read as {self.format}, and has no column "
                f"'{request.columns[0]}'."
            )
        for number, row in enumerate(self._rows(), 1):
            text = row[0] if count == 1 else "\n".join(filter(None, row[:count]))
            if len(text) > LONGEST_RECORD:
                raise record_too_long(request.source, number, "record")
            text = wikipedia.strip_extracted(text) if self.is_extracted else text
            whole: Sequence[tuple[str, object]] = ()
            if request.keeps_rows:
                whole = request.whole_row or list(zip(request.text_fields, row, strict=False))
            yield Record(text, row[count:], whole)
        if request.bad_rows:
            request.note(f"left out {request.bad_rows:,} bad row{'s' * (request.bad_rows > 1)}.")

    def _rows(self) -> FieldTexts:
        request, source, chunks = self._request, self._request.source, self.chunks
        lines = split_lines(chunks, source)
        match self.format:
            case InputFormat.CSV | InputFormat.TSV:
                return tables.text_rows(lines, request)
            case InputFormat.EXCEL:
                return excel.rows(request)
            case InputFormat.XML:
                return xml_elements.rows(chunks, request)
            case InputFormat.JSONL:
                return trees.rows(json_files.line_trees(lines, request), request)
            case InputFormat.JSON:
                return trees.rows(json_files.document_trees(chunks, request), request)
            case InputFormat.FACEBOOK:
                mended = map(json_files.unescape_bytes, lines)
                return trees.rows(json_files.document_trees(mended, request), request)
            case InputFormat.PARQUET | InputFormat.ARROW:
                return trees.rows(arrow.trees(request), request)
            case InputFormat.FASTTEXT:
                return trees.rows(fasttext_lines.trees(lines, request), request)
            case InputFormat.HTML:
                records = web_pages.records(chunks, request)
            case InputFormat.WIKI:
                records = wikipedia.articles(chunks, source)
            case InputFormat.CONLLU:
                records = paragraphs.treebank_sentences(lines, source)
            case InputFormat.SUBTITLES:
                records = subtitles.cues(self._head, chunks, request)
            case _:
                records = (line[:-1] for line in lines)
        return ([record] for record in records)
