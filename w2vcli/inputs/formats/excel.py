"""Workbooks of Excel and LibreOffice, through calamine, which holds one sheet at a time."""

import io
from collections.abc import Iterator

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs import compression
from w2vcli.inputs.decoding import unify_line_ends
from w2vcli.inputs.formats import tables
from w2vcli.inputs.formats.fields import FieldTexts, MissingFieldError, Request
from w2vcli.inputs.formats.sheet_sizes import refuse_stray_cells
from w2vcli.progress import Progress


def rows(request: Request) -> FieldTexts:
    """The rows of every visible sheet that has the fields."""
    read, errors = [], {}
    for name, found in _sheets(request):
        try:
            yield from tables.rows(found, request)
            read.append(name)
        except (MissingFieldError, UsageError) as error:
            errors[name] = error
    size = request.source.size
    request.report(Progress("Reading", size or 0, size, "B"))
    if errors and not read:
        raise next(iter(errors.values()))
    if errors or read[1:]:
        others = f" Left out, for lack of the columns: {', '.join(errors)}." if errors else ""
        request.note(f"read the sheets {', '.join(read)}.{others}")


def _sheets(request: Request) -> Iterator[tuple[str, Iterator[tables.TableRow]]]:
    """The name and rows of each sheet that has any. Unlike a blank line, an empty row counts."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    source = request.source
    with compression.reading(source.name), source.open() as file:
        content = file.read()
    refuse_stray_cells(content, source.name)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
            if hidden:
                request.note(
                    f"left out the hidden sheets {', '.join(hidden)}. To read one, unhide it."
                )
            for name in (name for name in book.sheet_names if name not in hidden):
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start:
                    margin = [""] * sheet.start[1]
                    cells = ([*margin, *map(_text, row)] for row in sheet.iter_rows())
                    yield name, enumerate(cells, 1)
    except (CalamineError, OSError) as error:
        raise W2VError(
            f"{source.name} cannot be read as a workbook ({error}). Save it again, or as CSV."
        ) from None


def _text(cell: object) -> str:
    """Excel stores every number as a float, and shows a whole one without its point."""
    if isinstance(cell, str):
        return unify_line_ends(cell)
    text = tables.TypedCell(str(cell).removesuffix(".0") if isinstance(cell, float) else cell)
    text.value = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    return text
