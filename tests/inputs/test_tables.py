"""CSV, TSV and Excel, and the rows of whatever pandas writes."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.model.samples import damaged
from w2vcli.errors import W2VError

WRITERS = {
    "a.csv": lambda frame, path, index: frame.to_csv(path, index=index),
    "semicolons.csv": lambda frame, path, index: frame.to_csv(path, index=index, sep=";"),
    "quoted.csv": lambda frame, path, index: frame.to_csv(path, index=index, quoting=csv.QUOTE_ALL),
    "a.tsv": lambda frame, path, index: frame.to_csv(path, index=index, sep="\t"),
    "a.jsonl": lambda frame, path, _: frame.to_json(path, orient="records", lines=True),
    **{
        f"{orient}.json": lambda frame, path, _, orient=orient: frame.to_json(path, orient=orient)
        for orient in ("columns", "records", "index", "split", "table")
    },
    "a.xlsx": lambda frame, path, index: frame.to_excel(path, index=index),
    "a.parquet": lambda frame, path, index: frame.to_parquet(path, index=index, row_group_size=3),
    "a.feather": lambda frame, path, _: frame.to_feather(path),
}
# pandas itself reads no row from a line of blanks, or from the empty rows that end a sheet.
CELLS = st.text("ab 1,;|\"'\\\t\nก猫😀", max_size=8).filter(lambda text: not text.isspace())
ROWS = st.lists(st.tuples(CELLS | st.none(), CELLS | st.none()), max_size=6)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=40)
@given(ROWS, st.sampled_from([["text"], ["text", "label"], ["label", "n", "text"]]), st.booleans())
def test_a_frame_comes_back_row_for_row(records_of, scratch, name, rows, columns, index):
    rows = [*rows, ("last", "row")]
    frame = pandas.DataFrame(rows, columns=["text", "label"]).assign(n=1.5)[columns]
    WRITERS[name](frame, scratch / name, index)
    label = "label" if "label" in columns else "text"
    expected = frame.fillna("")
    assert [(text.strip(), value) for text, value in records_of(scratch / name, label)] == list(
        zip(expected["text"].str.strip(), expected[label].str.strip(), strict=True)
    )


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'text\ncat\n\n  \n""\ndog\n', ["cat", "", "dog"]),
        ("a.csv", 'id,text\n1,"Red" fish\n', ["Red fish"]),
        ("a.tsv", 'id\ttext\n1\t"a\tb\nc\td"\n2\tcat\n', ["a\tb\nc\td", "cat"]),
        ("a.tsv", 'id\ttext\tn\n1\t"a\tx\n2\tb\n3\t12"\ty\n4\tc\tz', ['"a', "b", '12"', "c"]),
        ("a.tsv", 'text\tn\n5" nail\tx\n"cat\tx\ndog"\ty\n', ['5" nail', '"cat', 'dog"']),
        ("a.tsv", '"text"\t"n"\n"1"\t"cat"\t"a"\n"2"\t"dog"\t"b"\n', ["cat", "dog"]),
        ("a.csv", '"text"\n"1","cat"\n"2","dog"\n', ["cat", "dog"]),
        ("a.csv", "Report,Made today,by me\nwho,text,n\nann,red fish,a\n", ["red fish"]),
        ("a.csv", "About: pets\n" * 9 + "\nid,text\n1,cat\n", ["cat"]),
    ],
)
def test_rows_as_people_and_scripts_write_them(records, name, content, texts):
    assert records(name, content) == texts


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("a.csv", "Pets\nid,text\n1,cat\n", "header is on line 2"),
        ("a.tsv", 'text\tn\n"cat\tx\ndog"\ty\n', "quotes from line 2 make one cell"),
    ],
)
def test_a_doubtful_reading_is_told(records, notes, name, content, note):
    records(name, content)
    assert note in notes[0]


@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", "{};1\n"), ("a.csv", "{}|1\n"), ("a.tsv", "{}\n")]
)
def test_commas_in_a_table_without_a_header_stay_in_the_text(records, name, form):
    texts = ["red fish, blue fish", "cat, dog"]
    content = "".join(map(form.format, texts))
    assert records(name, content, no_header=True, field="1") == texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'id\ttext\n1\tcat\n"2\tx"\ty\t\t"z"\n3\tdog\n'),
        ("a.csv", 'id,text\n1,cat\n2,"never closed\n3,dog\n'),
        ("a.jsonl", '\n{"text": "cat"}\n{"text": "cut o\n{"text": "dog"}\n'),
    ],
)
def test_bad_rows_stop_the_run_or_are_counted(records, notes, name, content):
    with pytest.raises(W2VError, match=r"line 3.*--skip-bad-rows"):
        records(name, content)
    assert records(name, content, skip_bad_rows=True) == ["cat", "dog"]
    assert notes[0].endswith("left out 1 bad row.")


def test_a_tsv_file_with_commas_is_told_how_to_be_read(records):
    with pytest.raises(W2VError, match="--input-format csv"):
        records("a.tsv", "id,text\n1,cat\n")
    assert records("a.tsv", "id,text\n1,cat\n", input_format="csv") == ["cat"]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_every_sheet_with_the_column_is_read(records, notes):
    content = workbook(
        About=[["Two months of posts"]],
        May=[["id", "text"], [1, "cat"], [], [3, 555]],
        June=[[], [None, "Text"], [None, "dog"]],
    )
    assert records("a.xlsx", content) == ["cat", "", "555", "dog"]
    assert "read the sheets May, June. Left out, for lack of the columns: About." in notes[0]
    with pytest.raises(W2VError, match="no column 'body'"):
        records("a.xlsx", content, field="body")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_left_out_with_a_note(records, notes, state):
    content = workbook(Posts=[["text"], ["cat"]], Pay=[["text"], ["secret"]])
    book, file = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    book["Pay"].sheet_state = state
    book.save(file)
    assert records("a.xlsx", file.getvalue()) == ["cat"]
    assert "left out the hidden sheets Pay" in notes[0]


def test_a_stray_cell_is_refused_before_it_fills_the_memory(records):
    book, styled, stray = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"], book.active["A2"] = "text", "cat"
    book.active["XFD1048576"].number_format = "0.00"
    book.save(styled)
    assert records("a.xlsx", styled.getvalue()) == ["cat"]
    book.active["XFD1048576"] = "x"
    book.save(stray)
    with pytest.raises(W2VError, match="reaches to row 1,048,576 and column 16,384"):
        records("a.xlsx", stray.getvalue())


def test_a_stray_cell_of_opendocument_is_refused(records):
    value = '<table:table-cell office:value-type="string"><text:p>a</text:p></table:table-cell>'
    content = (
        f'<table:table table:name="a"><table:table-row>{value}</table:table-row>'
        '<table:table-row table:number-rows-repeated="999998"/><table:table-row>'
        f'<table:table-cell table:number-columns-repeated="89"/>{value}</table:table-row>'
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", content)
    with pytest.raises(W2VError, match="reaches to row 1,000,000 and column 90"):
        records("a.ods", file.getvalue())


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_list_that_pandas_saved_gives_its_words(records, kind):
    words = ["ฝนตก", "\n", "\u200b", "don't", "a\\b"]
    content = pandas.DataFrame({"text": [kind(words), "['open", "[1, 2]"]}).to_csv()
    assert records("a.csv", content) == ["ฝนตก \u200b don't a\\b", "['open", "[1, 2]"]


def test_a_sheets_columns_are_numbered_from_a(records, records_of, stdin):
    content = workbook(Posts=[[], [None, "cat", 1], [None, "dog", 2]])
    assert records("a.xlsx", content, no_header=True, field="2") == ["", "cat", "dog"]
    stdin(content)
    assert records_of("-", input_format="excel", no_header=True, field="3") == ["", "1", "2"]


@pytest.mark.parametrize(
    "name", ["a.csv", "a.tsv", "columns.json", "a.xlsx", "a.parquet", "a.feather"]
)
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_table_is_read_or_named(records_of, scratch, name, data):
    path = scratch / f"whole-{name}"
    if not path.exists():
        WRITERS[name](pandas.DataFrame({"text": ['a "b"', "c,\nd"], "n": [1, 2]}), path, False)
    (scratch / name).write_bytes(data.draw(damaged(path.read_bytes())))
    try:
        outcome = all(isinstance(text, str) for text in records_of(scratch / name))
    except W2VError as error:
        outcome = name in str(error)
    assert outcome
