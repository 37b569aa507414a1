"""Writing a table for a spreadsheet, as .xlsx or .csv, in which every text stays text."""

import csv
import datetime
import io
import itertools
import json
import math
import operator
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import working_folder
from w2vcli.files.replacing import check_stamped_output
from w2vcli.files.stamps import stamped_files
from w2vcli.progress import Note, Report, ignore

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# A spreadsheet would show these digits unchanged. It would change 007, 1.50 and a card's number.
_PLAIN_NUMBER = re.compile(r"(?=.{1,11}\Z)(?:0|-?[1-9][0-9]*|-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9])")
# After + - or @, a formula can do something only through a call or a link.
_FORMULA = re.compile(r"\s*(?:=|[-+@].*[(|])", re.DOTALL)
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class Untyped(str):
    """A cell of a text file, such as CSV, which does not say whether it is a number."""


def check_table_output(path: Path, kind: str, inputs: Iterable[Path], option: str = "-o") -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise UsageError(f"Cannot write {path}. Name a .xlsx or .csv file with {option}.")
    check_stamped_output(path, kind, inputs, option)


def check_table_size(path: Path, number: int, row: Sequence[tuple[str, object]]) -> None:
    """Refuse the row with this number below the header, if a sheet has no room for it."""
    if _is_sheet(path):
        longest = max((len(value) for _, value in row if isinstance(value, str)), default=0)
        _check_room(path, number, len(row), longest)


def write_table(
    path: Path,
    kind: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    report: Report = ignore,
) -> None:
    """Write the rows as they come. None is an empty cell."""
    with stamped_files([path], kind) as (file,):
        if _is_sheet(path):
            _write_sheet(file, path, header, rows)
        elif guarded := _write_csv(file, header, rows):
            report(
                Note(
                    f"{guarded:,} cells would be formulas in a spreadsheet, so each begins with an "
                    "apostrophe now. A .xlsx file keeps them as they are."
                )
            )


def _is_sheet(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _check_room(path: Path, number: int, columns: int, characters: int) -> None:
    if number >= SHEET_ROWS or columns > SHEET_COLUMNS or characters > CELL_CHARACTERS:
        raise W2VError(
            f"{path} has no room for record {number:,}: a sheet holds {SHEET_ROWS - 1:,} rows and "
            f"{SHEET_COLUMNS:,} columns, and a cell {CELL_CHARACTERS:,} characters. Name "
            "a .csv file."
        )


def _as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None or value != value else str(value)


def _write_csv(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> int:
    """Returns the number of cells that were kept from being formulas."""
    # Without the byte order mark, Excel would take the file for one in the local code page.
    stream = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
    writer, guarded = csv.writer(stream), 0
    try:
        for row in itertools.chain([header], rows):
            cells = list(map(_as_text, row))
            safe = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]
            guarded += sum(map(operator.ne, cells, safe))
            writer.writerow(safe)
    finally:
        stream.detach()
    return guarded


def _write_sheet(
    file: BinaryIO, path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with working_folder(path) as folder:
        options = {
            "constant_memory": True,
            "tmpdir": folder,
            "remove_timezone": True,
            "use_zip64": True,
        }
        book = Workbook(file, options)
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        times = {
            kind: book.add_format({"num_format": form}) for kind, form in _TIME_FORMATS.items()
        }
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                text = _as_text(value)
                _check_room(path, number, column + 1, len(text))
                if isinstance(value, bool):
                    sheet.write_boolean(number, column, value)
                elif form := next(
                    (form for kind, form in times.items() if isinstance(value, kind)), None
                ):
                    sheet.write_datetime(number, column, value, form)
                elif _is_number(value):
                    sheet.write_number(number, column, float(text))
                elif text:
                    sheet.write_string(number, column, text.encode(errors="replace").decode())
        try:
            book.close()
        except FileCreateError as error:  # It wraps the disk's own error.
            raise error.args[0] from None


def _is_number(value: object) -> bool:
    if isinstance(value, Untyped):
        return bool(_PLAIN_NUMBER.fullmatch(value))
    return isinstance(value, int | float) and math.isfinite(value) and abs(value) < 1e15
