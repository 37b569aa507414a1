"""Parquet and Arrow, through pyarrow. Only the wanted columns are read, a batch at a time."""

import importlib.util
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from w2vcli.errors import W2VError
from w2vcli.inputs.formats.fields import Request
from w2vcli.inputs.formats.trees import Tree, inside
from w2vcli.inputs.options import InputFormat
from w2vcli.progress import Progress

_BATCH_BYTES = 1 << 20
_MOST_ROWS_AT_A_TIME = 256
_DAMAGE = OSError, ValueError, OverflowError, KeyError, MemoryError


def trees(request: Request) -> Iterator[Tree]:
    """Each row, with the columns that the fields begin in."""
    source, kind = request.source, request.source.format.title()
    if importlib.util.find_spec("pyarrow") is None:
        raise W2VError(
            f"{source.name} is {kind}, which needs the package pyarrow. "
            'In the folder of w2v, run: pip install ".[parquet]"'
        )
    if source.path is None or source.size is None or source.archive:
        raise W2VError(f"{source.name}: {kind} cannot come from a pipe or an archive. Unpack it.")
    import pyarrow

    # Spark and pandas part a table into folders such as label=pos, whose files lack that column.
    folders = (folder.partition("=") for folder in source.path.parent.parts)
    constants = {name: unquote(value) for name, is_part, value in folders if is_part}
    open_table = _open_parquet if source.format is InputFormat.PARQUET else _open_arrow
    try:
        with source.open() as file:
            names, batches = open_table(file, None if request.keeps_rows else request.fields)
            names = [*names, *constants]
            missing = [f for f in request.fields if not any(inside(name, [f]) for name in names)]
            request.lacks(missing, "column", names)
            constants |= dict.fromkeys(missing, "")
            for batch in batches:
                if source.format is InputFormat.ARROW:  # pyarrow trusts even damaged offsets.
                    batch.validate(full=True)
                wanted = _pruned(
                    batch.to_struct_array(), [""] if request.keeps_rows else request.fields
                )
                rows = wanted.to_pylist()
                for row in map(_with_dicts, rows) if "map<" in str(wanted.type) else rows:
                    yield constants | row, request.fields
                request.report(Progress("Reading", file.tell(), source.size, "B"))
    except (pyarrow.ArrowException, *_DAMAGE) as error:
        raise W2VError(f"{source.name} is damaged, or not {kind} ({error}).") from None
    request.report(Progress("Reading", source.size, source.size, "B"))


def _open_parquet(file: Any, fields: Sequence[str] | None) -> tuple[list[str], Iterator[Any]]:
    """The columns' names, and batches of rows. Without `fields`, every column is read."""
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(file, buffer_size=_BATCH_BYTES, pre_buffer=False)
    columns = [name for name in table.schema_arrow.names if fields is None or inside(name, fields)]

    def batches() -> Iterator[Any]:
        # A file does not tell the size of its cells, so batches grow from one row while they fit.
        for group in range(table.num_row_groups):
            for batch in table.iter_batches(1, [group], columns, use_threads=False):
                fitting = len(batch) * _BATCH_BYTES // (batch.nbytes + 1) + 1
                table.reader.set_batch_size(min(fitting, 16 * len(batch), _MOST_ROWS_AT_A_TIME))
                yield batch

    return table.schema_arrow.names, batches()


def _open_arrow(file: Any, fields: Sequence[str] | None) -> tuple[list[str], Iterator[Any]]:
    """Hugging Face's datasets are Arrow streams, and Feather is Arrow's file format."""
    from pyarrow import ipc

    if file.peek(6).startswith(b"ARROW1"):
        table = ipc.open_file(file)
        return table.schema.names, map(table.get_batch, range(table.num_record_batches))
    stream = ipc.open_stream(file)
    return stream.schema.names, stream


def _with_dicts(value: Any) -> Any:
    """pyarrow gives a map as a list of tuples. Only from version 20 on can it give a dict."""
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        if len(entries := dict(value)) < len(value):
            raise KeyError("a map has a key twice")
        value = entries
    if isinstance(value, dict):
        return {key: _with_dicts(inner) for key, inner in value.items()}
    return list(map(_with_dicts, value)) if isinstance(value, list) else value


def _pruned(array: Any, paths: Sequence[str]) -> Any:
    """Objects with only the members that `paths` lead to. Python may be unfit to hold others."""
    from pyarrow import StructArray

    if not isinstance(array, StructArray) or "" in paths:
        return array
    members = zip((member.name for member in array.type), array.flatten(), strict=True)
    kept = {name: _pruned(each, rests) for name, each in members if (rests := inside(name, paths))}
    return StructArray.from_arrays(list(kept.values()), list(kept)) if kept else array
