"""One module a kind of document. Each gives the records that hold its text."""

import itertools
from collections.abc import Iterator

from w2vcli.progress import Report
from w2vcli.text.cleaning import dropper
from w2vcli.text.decoding import read_text, split_lines
from w2vcli.text.documents import json_lines, tables, wikiextractor, xml_elements
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.text.sources import Source


def read_document(source: Source, settings: TextSettings, report: Report) -> Iterator[str]:
    """The raw text of `source` in chunks, after `--drop` has seen each record."""
    chunks = read_text(source, settings, report)
    head = next(chunks)
    chunks = itertools.chain([head], chunks)
    lines = split_lines(chunks, source)
    field = settings.field or "text"
    is_extractor_json = wikiextractor.is_json(head)
    kind = source.format
    # WikiExtractor gives its files no suffix, in either form.
    if is_extractor_json and settings.input_format is None:
        kind = InputFormat.JSONL

    records: Iterator[str]
    if kind in (InputFormat.TEXT, InputFormat.XML) and wikiextractor.is_docs(head, settings.field):
        records = map(wikiextractor.strip_markup, (line[:-1] for line in lines))
    elif kind is InputFormat.JSONL:
        records = json_lines.records(lines, field, source, report)
        if is_extractor_json:
            records = map(wikiextractor.strip_markup, records)
    elif kind in (InputFormat.CSV, InputFormat.TSV):
        records = tables.records(lines, field, source)
    elif kind is InputFormat.XML:
        records = xml_elements.records(chunks, field, source)
    elif settings.drop:
        records = (line[:-1] for line in lines)
    else:
        return chunks
    drop = dropper(settings.drop)
    return (drop(record) + "\n" for record in records)
