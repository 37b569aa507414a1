"""What a call asks of a file: the keys, columns or elements that `--field` names."""

import functools
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

from w2vcli.errors import W2VError
from w2vcli.inputs.options import Reading
from w2vcli.inputs.sources import Source
from w2vcli.progress import Note, Report

DEFAULT_FIELD = "text"
MOST_LISTED = 20
FieldTexts = Iterator[list[str]]
"""For each record, the text of each field that was asked for."""


class MissingFieldError(W2VError):
    """A file lacks a field. One sheet of a workbook may."""


class Request:
    """One reading of one file. Its `fields` are those of the text, and then the `columns`."""

    def __init__(
        self,
        source: Source,
        settings: Reading,
        columns: Sequence[str],
        report: Report,
        keeps_rows: bool = False,
    ) -> None:
        self.source, self.settings, self.columns, self.report = source, settings, columns, report
        self.text_fields = list(dict.fromkeys(settings.field)) or [DEFAULT_FIELD]
        self.fields = [*self.text_fields, *columns]
        self.bad_rows = 0
        self.keeps_rows = keeps_rows
        self.whole_row: list[tuple[str, object]] = []
        """With `keeps_rows`, a reader puts every column of a record here before it yields that."""

    def note(self, text: str) -> None:
        self.report(Note(f"{self.source.name}: {text}"))

    def lacks(self, fields: Collection[str], kind: str, found: Iterable[str]) -> None:
        """Refuse a file that lacks any `fields`. Among several tables, one text field will do."""
        has_text = any(field not in fields for field in self.text_fields)
        for field in sorted(fields, key=self.fields.index):
            if field in self.columns or not (has_text and self.source.is_among_tables):
                raise self.missing(field, kind, found)
            self.note(f"it has no {kind} '{field}', and is read without it.")

    def missing(self, field: str, kind: str, found: Iterable[str], advice: str = "") -> W2VError:
        names = [name.strip()[:60] for name in dict.fromkeys(found) if name.strip()]
        listed = ", ".join(names[:MOST_LISTED]) + (", ..." if names[MOST_LISTED:] else "")
        remedy = " Name another." if field in self.columns else " Name one with --field."
        return MissingFieldError(
            f"{self.source.name} has no {kind} '{field}'.{remedy} "
            f"Found: {listed or 'none'}.{advice}"
        )

    def bad_row(self, line: int, cause: str) -> None:
        if not self.settings.skip_bad_rows:
            raise W2VError(
                f"{self.source.name}, line {line}: {cause} "
                "To go on without such rows, add --skip-bad-rows."
            )
        self.bad_rows += 1


@functools.lru_cache(maxsize=1024)
def is_field(name: str, field: str) -> bool:
    """Case, and spaces around a name, make no difference."""
    return name == field or _folded(name) == _folded(field)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
