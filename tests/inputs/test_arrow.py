"""Parquet and Arrow."""

import importlib.util
import tracemalloc

import pyarrow
import pytest
from pyarrow import ipc
from pyarrow.parquet import write_table

from w2vcli.errors import W2VError
from w2vcli.inputs.formats import read_records
from w2vcli.inputs.options import InputFormat, Reading
from w2vcli.inputs.sources import find_sources
from w2vcli.progress import ignore


def write(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    table = pyarrow.table(columns)
    if path.suffix == ".arrow":
        with ipc.new_stream(str(path), table.schema) as stream:
            stream.write(table)
    else:
        write_table(table, path, **options)
    return path


@pytest.mark.parametrize("name", ["a.parquet", "a.pq", "a.arrow"])
def test_columns_and_what_is_inside_them(read, save, tmp_path, monkeypatch, name):
    columns = {"Text": ["Red fish", None, "cat"], "post": [{"words": ["a", "b"]}, None, None]}
    path = write(tmp_path / name, columns, row_group_size=2)
    assert read(path) == "red fish\ncat\n"
    assert read(path, field="post.words", aligned=True) == "a b\n\n\n"
    with pytest.raises(W2VError, match=r"no column 'body'.*Text, post"):
        read(path, field="body")
    with pytest.raises(W2VError, match=f"b{name} is damaged"):
        read(save(f"b{name}", path.read_bytes()[:-20]))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(W2VError, match=r'pip install "\.\[parquet\]"'):
        read(path)


def test_bytes_maps_and_members_that_python_cannot_hold(records_of, tmp_path):
    far = pyarrow.array([2**55], pyarrow.timestamp("ms"))
    columns = {
        "words": [["แมว".encode(), b"cat"]],
        "said": pyarrow.array([[("en", "hen")]], pyarrow.map_(pyarrow.string(), pyarrow.string())),
        "post": pyarrow.StructArray.from_arrays([pyarrow.array(["dog"]), far], ["body", "at"]),
    }
    path = write(tmp_path / "a.parquet", columns)
    assert records_of(path, field=["words", "said.en", "post.body"]) == ["แมว cat\nhen\ndog"]
    with pytest.raises(W2VError, match=r"--field said\.KEY. Found: en"):
        records_of(path, field="said")


def test_a_partitions_folder_is_a_column(records_of, tmp_path):
    write(tmp_path / "label=not%20good/a.parquet", {"text": ["cat", "hen"]})
    write(tmp_path / "label=good/a.parquet", {"text": ["dog"]})
    assert records_of(tmp_path, "label") == [
        ("dog", "good"),
        ("cat", "not good"),
        ("hen", "not good"),
    ]
    assert records_of(tmp_path, field="label") == ["good", "not good", "not good"]


@pytest.mark.parametrize("rows_in_a_group", [1, 100])
def test_large_cells_come_a_few_at_a_time(tmp_path, rows_in_a_group):
    cell = "cat " * 200_000
    path = write(tmp_path / "a.parquet", {"text": [cell] * 40}, row_group_size=rows_in_a_group)
    (source,) = find_sources(path, Reading(), stdin_format=InputFormat.TEXT)
    tracemalloc.start()
    try:
        count = sum(text == cell for text, *_ in read_records(source, Reading(), (), ignore))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 40
    assert peak < 10 * len(cell)
