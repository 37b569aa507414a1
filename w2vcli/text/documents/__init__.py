"""One module a kind of document. Each gives the records that hold its text."""

import itertools
from collections.abc import Iterator

from w2vcli.errors import UsageError
from w2vcli.progress import Report
from w2vcli.text.cleaning import dropper
from w2vcli.text.decoding import read_text, split_lines
from w2vcli.text.documents import json_lines, tables, wikiextractor, xml_elements
from w2vcli.text.documents.fields import DEFAULT_FIELD
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.text.sources import Source


def read_records(source: Source, settings: TextSettings, report: Report) -> Iterator[str]:
    """The text of each record, before `--drop`. One that has no text gives an empty string."""
    return (text for text, _ in read_labelled(source, settings, None, report))


def read_labelled(
    source: Source, settings: TextSettings, label: str | None, report: Report
) -> Iterator[tuple[str, str]]:
    """Each record's text, and its value of the field `label` if one is named."""
    head, chunks = _peek(read_text(source, settings, report))
    lines = split_lines(chunks, source)
    fields = [*(settings.field or [DEFAULT_FIELD]), *([label] if label else [])]
    kind = _kind(head, source, settings)
    rows: Iterator[list[str]]
    if kind is InputFormat.JSONL:
        rows = json_lines.rows(lines, fields, source, report)
    elif kind in (InputFormat.CSV, InputFormat.TSV):
        rows = tables.rows(lines, fields, settings.no_header, source)
    elif label:
        raise UsageError(f"{source.name} is read as {kind}, and has no column '{label}'.")
    elif kind is InputFormat.XML:
        rows = ([record] for record in xml_elements.records(chunks, fields[0], source))
    else:
        rows = ([line[:-1]] for line in lines)
    is_extracted = kind is not InputFormat.TOKENS and _is_extracted(head, settings)
    for row in rows:
        value = row.pop().strip() if label else ""
        text = "\n".join(filter(None, row))
        yield wikiextractor.strip_markup(text) if is_extracted else text, value


def read_document(source: Source, settings: TextSettings, report: Report) -> Iterator[str]:
    """The raw text of `source` in chunks, after `--drop` has seen each record."""
    drop = dropper(settings.drop, settings.mark_gaps)
    if source.format is not InputFormat.TEXT:
        records = read_records(source, settings, report)
        return (drop(record) + "\n" for record in records if record)
    head, chunks = _peek(read_text(source, settings, report))
    lines = split_lines(chunks, source)
    if _kind(head, source, settings) is InputFormat.JSONL:
        rows = json_lines.rows(lines, [DEFAULT_FIELD], source, report)
        return (drop(wikiextractor.strip_markup(text)) + "\n" for (text,) in rows if text)
    if _is_extracted(head, settings):
        return (drop(wikiextractor.strip_markup(line[:-1])) + "\n" for line in lines)
    return (drop(line[:-1]) + "\n" for line in lines) if settings.drop else chunks


def _peek(chunks: Iterator[str]) -> tuple[str, Iterator[str]]:
    head = next(chunks)
    return head, itertools.chain([head], chunks)


def _is_extracted(head: str, settings: TextSettings) -> bool:
    return wikiextractor.is_json(head) or wikiextractor.is_docs(head, settings.field)


def _kind(head: str, source: Source, settings: TextSettings) -> InputFormat:
    # WikiExtractor gives its files no suffix, in either form.
    if wikiextractor.is_json(head) and settings.input_format is None:
        return InputFormat.JSONL
    if source.format is InputFormat.XML and wikiextractor.is_docs(head, settings.field):
        return InputFormat.TEXT
    return source.format
