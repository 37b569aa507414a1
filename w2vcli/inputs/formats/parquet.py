"""Parquet, through pyarrow. Only the wanted columns are read, a batch of rows at a time."""

import importlib.util
import math
from collections.abc import Iterator, Sequence
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD
from w2vcli.inputs.formats.fields import Tree, is_field, missing_field
from w2vcli.inputs.sources import Source
from w2vcli.progress import Progress, Report

_ROWS_AT_A_TIME = 256
_BUFFER_BYTES = 1 << 20


def trees(fields: Sequence[str], source: Source, report: Report) -> Iterator[Tree]:
    """Each row, with the columns that `fields` begin in."""
    if importlib.util.find_spec("pyarrow") is None:
        raise W2VError(
            f"{source.name} is Parquet, which needs the package pyarrow. "
            'In the folder of w2v, run: pip install ".[parquet]"'
        )
    if source.path is None or source.size is None or source.archive:
        raise W2VError(f"{source.name}: Parquet cannot come from a pipe or an archive. Unpack it.")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    number = 0
    try:
        with ParquetFile(source.path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            columns = list({_column(file.schema_arrow.names, field, source) for field in fields})
            for batch in file.iter_batches(_ROWS_AT_A_TIME, columns=columns, use_threads=False):
                for row in batch.to_pylist():
                    number += 1
                    cells = {name: _cell(value, source, number) for name, value in row.items()}
                    yield Tree(cells, fields, f"row {number}")
                done = source.size * number // file.metadata.num_rows
                report(Progress("Reading", done, source.size, "B"))
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        place = f", after row {number}," if number else ""
        raise W2VError(f"{source.name}{place} is damaged, or not Parquet ({error}).") from None


def _column(names: list[str], field: str, source: Source) -> str:
    for wanted in (field, field.partition(".")[0]):
        if fitting := [name for name in names if is_field(name, wanted)]:
            return wanted if wanted in fitting else fitting[0]
    raise missing_field(source, "column", field, names)


def _cell(value: Any, source: Source, row: int) -> Any:
    if isinstance(value, bytes):  # Older writers do not mark their columns as text.
        value = value.decode()
    if isinstance(value, str) and len(value) > LONGEST_RECORD:
        raise W2VError(
            f"{source.name}, row {row}: a record is longer than the limit of "
            f"{LONGEST_RECORD:,} characters. Split it."
        )
    return None if isinstance(value, float) and math.isnan(value) else value
