import json
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.errors import W2VError
from w2vcli.inputs import decoding

TEXTS = st.text('ab u"\\ก😀\n', min_size=1)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(TEXTS), VALUES, st.integers(1, 20), st.sampled_from([None, 1]))
def test_json_in_any_chunks_gives_what_was_written(records_of, scratch, texts, other, step, indent):
    document = {"before": other, "data": [{"n": other, "text": text} for text in texts], "z": other}
    (scratch / "a.json").write_text(json.dumps(document, indent=indent))
    with mock.patch.object(decoding, "_CHUNK_BYTES", step):
        assert records_of(scratch / "a.json", field="data.text") == texts


def test_columns_are_rows_only_where_all_are_alike(records):
    columns = {"text": ["cat", "dog"], "label": [1, 0]}
    assert records("a.json", json.dumps(columns), label="label") == [("cat", "1"), ("dog", "0")]
    assert records("a.json", json.dumps({**columns, "id": 7})) == ["cat dog"]
    with pytest.raises(W2VError, match=r"no key 'body'.*Found: id, text\."):
        records("a.json", '{"id": {"0": 1}, "text": {"0": "cat"}}', field="body")


def test_a_missing_number_is_allowed_anywhere(records):
    assert records("a.json", '[{"text": "NaN: cat", "n": [1, NaN, -Infinity]}]') == ["NaN: cat"]


def test_a_formatted_message_is_one_text(records):
    bold = {"type": "bold", "text": "fish"}
    messages = [{"text": "cat"}, {"text": ["red ", bold, "es"]}, {"text": [bold]}]
    content = json.dumps({"name": "Club", "messages": messages})
    assert records("a.json", content, field="messages.text") == ["cat", "red fishes", "fish"]
    with pytest.raises(W2VError, match=r"--field messages\.KEY"):
        records("a.json", content, field="messages")


@given(st.lists(TEXTS | st.just(r"\u00e0")))
def test_facebooks_escaped_bytes_are_text_again(records_of, scratch, texts):
    posts = [{"text": text.encode().decode("latin-1")} for text in texts]
    (scratch / "a.json").write_text(json.dumps(posts, indent=2))
    assert records_of(scratch / "a.json", input_format="facebook") == texts
