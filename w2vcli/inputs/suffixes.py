"""The format that a file's name tells."""

import re
from pathlib import PurePath

from w2vcli.inputs.compression import uncompressed
from w2vcli.inputs.options import InputFormat

_SUFFIXES = {
    InputFormat.TEXT: ".txt .text .md",
    InputFormat.TOKENS: ".tok",
    InputFormat.PAIRS: ".npz .pairs",
    InputFormat.JSONL: ".jsonl .ndjson",
    InputFormat.JSON: ".json",
    InputFormat.CSV: ".csv",
    InputFormat.TSV: ".tsv",
    InputFormat.EXCEL: ".xlsx .xlsm .xlsb .xls .ods",
    InputFormat.XML: ".xml",
    InputFormat.PARQUET: ".parquet .pq",
    InputFormat.ARROW: ".arrow .feather",
    InputFormat.HTML: ".html .htm .xhtml",
    InputFormat.CONLLU: ".conllu",
    InputFormat.SUBTITLES: ".srt .vtt .ass .ssa .smi .sami",
}
_FORMATS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_PAGE_RANGE = re.compile(r"-p\d+p\d+.*")  # as in the .xml-p1p500 of a part of Wikipedia


def format_suffix(path: PurePath) -> str:
    return _PAGE_RANGE.sub("", uncompressed(path).suffix.lower())


def format_by_name(path: PurePath) -> InputFormat | None:
    return _FORMATS.get(format_suffix(path))
