"""How the files of one call are read. `--help` imports this, so it stays light."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from w2vcli.errors import UsageError
from w2vcli.options import Option, checked, declared


class InputFormat(StrEnum):
    TEXT = "text"
    TOKENS = "tokens"
    PAIRS = "pairs"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    EXCEL = "excel"
    XML = "xml"
    PARQUET = "parquet"
    ARROW = "arrow"
    HTML = "html"
    WIKI = "wiki"
    CONLLU = "conllu"
    SUBTITLES = "subtitles"
    FACEBOOK = "facebook"
    FASTTEXT = "fasttext"


TABLES = {InputFormat.CSV, InputFormat.TSV, InputFormat.EXCEL}
IN_ROWS = {InputFormat.CSV, InputFormat.TSV, InputFormat.JSONL, InputFormat.JSON}
BINARY = {InputFormat.EXCEL, InputFormat.PARQUET, InputFormat.ARROW}
WITH_FIELDS = IN_ROWS | BINARY | {InputFormat.XML, InputFormat.FACEBOOK, InputFormat.FASTTEXT}


class EncodingErrors(StrEnum):
    STRICT = "strict"
    REPLACE = "replace"


_option = partial(Option, panel="Input")


@dataclass(frozen=True)
class Reading:
    """The options that lead from files to records. Unlike a recipe, they are never stored."""

    input_format: Annotated[
        InputFormat | None,
        _option(f"One of {', '.join(InputFormat)}.", metavar="FORMAT", rule="by the suffix"),
    ] = None
    encoding: Annotated[
        str | None, _option("Such as cp874, big5, cp949 or utf-16.", rule="utf-8")
    ] = None
    encoding_errors: Annotated[
        EncodingErrors | None,
        _option("At a damaged byte: strict stops, and replace reads on.", rule="strict"),
    ] = None
    field: Annotated[
        tuple[str, ...],
        _option("The column, JSON key or XML element that holds the text.", rule="text"),
    ] = ()
    no_header: Annotated[
        bool,
        _option("The table has no header. --field is a column's number.", flag="--no-header"),
    ] = False
    skip_bad_rows: Annotated[
        bool,
        _option("Count and leave out damaged rows of CSV, TSV or JSONL.", flag="--skip-bad-rows"),
    ] = False
    drop: Annotated[
        tuple[str, ...],
        _option("Remove what this matches from each line or record first.", metavar="REGEX"),
    ] = ()
    dedupe: Annotated[
        bool, _option("Leave out each line that has occurred before.", flag="--dedupe")
    ] = False

    def __post_init__(self) -> None:
        group: type = type(self)
        given = {name: getattr(self, name) for name in declared(group)}
        vars(self).update({name: getattr(group, name) for name in given} | checked(group, given))
        if self.encoding is not None:
            vars(self).update(encoding=_known_encoding(self.encoding))

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that the options name, which are no part of the corpus."""
        return ()


FILE_OPTIONS = tuple(name for name in declared(Reading) if name not in ("drop", "dedupe"))
"""The options that cannot apply to strings."""


def _known_encoding(name: str) -> str:
    """Python knows some of Windows' code pages only as cpNNN, and not as windows-NNN."""
    known = re.sub(r"(?i)^(?:x-)?(?:windows|ms|cp)[-_]?(?=\d+$)", "cp", name)
    try:
        "a".encode(known)
    except (LookupError, ValueError):
        raise UsageError(
            f"--encoding {name} is unknown. Common ones are cp874 (Windows Thai), tis-620, "
            "big5, gb18030, cp949, cp1252 and utf-16."
        ) from None
    return known
