"""One module a kind of document. Each gives the records that hold its text."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from w2vcli.errors import UsageError
from w2vcli.inputs.decoding import read_text, split_lines
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import (
    json_files,
    paragraphs,
    parquet,
    tables,
    web_pages,
    wikipedia,
    xml_elements,
)
from w2vcli.inputs.formats.fields import DEFAULT_FIELD, Rows, tree_rows
from w2vcli.inputs.options import InputFormat, Reading
from w2vcli.inputs.sources import WITH_FIELDS, Source
from w2vcli.progress import Report


def read_records(source: Source, settings: Reading, report: Report) -> Iterator[str]:
    """The text of each record, before `--drop`. One that has no text gives an empty string."""
    return (text for text, _ in read_labelled(source, settings, None, report))


def read_labelled(
    source: Source, settings: Reading, label: str | None, report: Report
) -> Iterator[tuple[str, str]]:
    """Each record's text, and its value of the field `label` if one is named."""
    return _records(_open(source, settings, report), settings, label, report)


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
    document = _open(source, settings, report)
    has_lines = document.format is InputFormat.TEXT
    if has_lines and not document.is_extracted and not settings.drop:
        yield from document.chunks  # so a line may be of any length
        return
    drop = dropper(settings.drop, gap)
    for text, _ in _records(document, settings, None, report):
        if has_lines or text.strip():
            if counts is not None and not has_lines:
                counts[source.name] += 1
            yield drop(text) + "\n"


class _Document(NamedTuple):
    source: Source
    format: InputFormat
    chunks: Iterator[str]
    is_extracted: bool = False
    """Whether WikiExtractor wrote it."""


def _open(source: Source, settings: Reading, report: Report) -> _Document:
    """Begin to read, and settle the format where a suffix cannot tell it."""
    kind = source.format
    if kind is InputFormat.PARQUET:
        return _Document(source, kind, iter(()))
    chunks = read_text(source, settings, report)
    head = next(chunks)
    chunks = itertools.chain([head], chunks)
    is_open = settings.input_format is None
    if kind is InputFormat.JSON and json_files.is_json_lines(head):
        kind = InputFormat.JSONL
    # WikiExtractor gives its files no suffix, in either form.
    may_be_json = kind in (InputFormat.JSON, InputFormat.JSONL) or (
        is_open and kind is InputFormat.TEXT
    )
    if may_be_json and wikipedia.is_extracted_json(head):
        return _Document(source, InputFormat.JSONL, chunks, is_extracted=True)
    if kind in (InputFormat.TEXT, InputFormat.XML, InputFormat.WIKI):
        if settings.field in ((), ("doc",)) and wikipedia.is_extracted_docs(head):
            return _Document(source, InputFormat.TEXT, chunks, is_extracted=True)
        if is_open and settings.field in ((), (DEFAULT_FIELD,)) and wikipedia.is_dump(head):
            kind = InputFormat.WIKI
    return _Document(source, kind, chunks)


def _records(
    document: _Document, settings: Reading, label: str | None, report: Report
) -> Iterator[tuple[str, str]]:
    fields = list(dict.fromkeys(settings.field)) or [DEFAULT_FIELD]
    if label and document.format not in WITH_FIELDS:
        raise UsageError(
            f"{document.source.name} is read as {document.format}, and has no column '{label}'."
        )
    for row in _rows(document, [*fields, label] if label else fields, settings, report):
        value = row.pop().strip() if label else ""
        text = "\n".join(filter(None, row))
        yield wikipedia.strip_extracted(text) if document.is_extracted else text, value


def _rows(document: _Document, fields: list[str], settings: Reading, report: Report) -> Rows:
    source, kind, chunks, _ = document
    lines = split_lines(chunks, source)
    match kind:
        case InputFormat.CSV | InputFormat.TSV:
            return tables.rows(lines, fields, settings.no_header, source)
        case InputFormat.XML:
            return xml_elements.rows(chunks, fields, source)
        case InputFormat.JSONL:
            return tree_rows(json_files.line_trees(lines, fields, source), fields, source, report)
        case InputFormat.JSON:
            trees = json_files.document_trees(chunks, fields, source)
            return tree_rows(trees, fields, source, report)
        case InputFormat.PARQUET:
            return tree_rows(parquet.trees(fields, source, report), fields, source, report)
        case InputFormat.HTML:
            records = web_pages.records(chunks, source)
        case InputFormat.WIKI:
            records = wikipedia.articles(chunks, source)
        case InputFormat.CONLLU:
            records = paragraphs.treebank_sentences(lines, source)
        case InputFormat.SUBTITLES:
            records = paragraphs.subtitle_cues(lines, source)
        case _:
            records = (line[:-1] for line in lines)
    return ([record] for record in records)
