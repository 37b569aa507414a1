"""Refusing a sheet that one stray cell has made huge.

calamine takes 32 bytes for each cell of the rectangle around a sheet's values, empty or not, and
aborts the process if memory runs out. So the rectangle is measured from the XML beforehand.
"""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from w2vcli.errors import W2VError

# A sheet may have so many cells, or else so many for each one that has a value.
_MOST_CELLS, _MOST_CELLS_PER_VALUE = 10_000_000, 20
_PIECE_BYTES = 1 << 20
_EXCEL_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_EXCEL_VALUE = re.compile(rb'[<:]c [^>]*?r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([ />][^<]*)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,9})"')


class _Size(NamedTuple):
    rows: int = 0
    columns: int = 0
    values: int = 0


def refuse_stray_cells(workbook: bytes, name: str) -> None:
    """Check each sheet of an .xlsx or .ods file. Damage is left for calamine to report."""
    with suppress(BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        for rows, columns, values in _sizes(ZipFile(io.BytesIO(workbook))):
            if rows * columns > max(_MOST_CELLS, _MOST_CELLS_PER_VALUE * values):
                raise W2VError(
                    f"{name} has a sheet of only {values:,} values that reaches to row {rows:,} "
                    f"and column {columns:,}. Delete the stray cells there, or save it as CSV."
                )


def _sizes(archive: ZipFile) -> Iterator[_Size]:
    for member in archive.namelist():
        if _EXCEL_SHEET.fullmatch(member):
            yield _excel_size(_pieces(archive, member))
        elif member == "content.xml":
            yield from _ods_sizes(_pieces(archive, member))


def _pieces(archive: ZipFile, member: str) -> Iterator[bytes]:
    """A member's XML in pieces that each hold whole tags."""
    with archive.open(member) as file:
        rest = b""
        while more := file.read(_PIECE_BYTES):
            piece, bracket, last = (rest + more).rpartition(b"<")
            rest = bracket + last[:_PIECE_BYTES]
            yield piece
        yield rest


def _excel_size(pieces: Iterator[bytes]) -> _Size:
    rows = columns = values = 0
    for piece in pieces:
        if cells := _EXCEL_VALUE.findall(piece):
            letters, numbers = zip(*cells, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
            values += len(cells)
    return _Size(rows, columns, values)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_sizes(pieces: Iterator[bytes]) -> Iterator[_Size]:
    """OpenDocument gives no places. It repeats a row or a cell instead, most often an empty one."""
    size, row, column = _Size(), 0, 0
    for piece in pieces:
        for tag, attributes in _ODS_TAG.findall(piece):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                yield size
                size, row = _Size(), 0
            elif tag == b"table-row":
                row, column = row + repeats, 0
            else:
                column += repeats
                if b"value-type=" in attributes:
                    size = _Size(row, max(size.columns, column), size.values + 1)
    yield size
