import json

import pytest

from w2vcli.errors import UsageError, W2VError
from w2vcli.text.record import inherit, make_record, recorded_settings, shareable
from w2vcli.text.settings import CLEANING, Engine, TextSettings

FIRST_VERSION = {
    "engines": ["deepcut"],
    "keep_case": True,
    "dictionary": "/home/ann/words.txt",
    "stopwords": None,
    "drop": "Ann Example",
}


def stored(settings, vocabulary=()):
    return json.loads(json.dumps(make_record(settings, vocabulary)))


def test_a_record_holds_no_text_beyond_the_vocabulary(save):
    settings = TextSettings(
        dictionary=save("private.txt", "New York\nAnn Example"),
        stopwords=save("private.stop", "secret"),
        drop="0800000000",
    )
    record = stored(settings, ["new_york", "cat"])
    assert record["dictionary_words"] == ["new york"]
    assert (record["stopwords"], record["drop"]) == (True, True)
    assert not any(word in json.dumps(record) for word in ("private", "ann", "secret", "0800"))


def test_the_way_of_cutting_comes_back():
    settings = TextSettings(engines=["nlpo3"], keep_case=True, keep_emoji=True, keep_links=True)
    assert recorded_settings(stored(settings)) == settings
    assert recorded_settings(stored(TextSettings(cleaning=1))).cleaning == 1
    assert recorded_settings({}).cleaning == CLEANING


def test_an_older_record_sheds_its_text_and_keeps_its_cleaning():
    assert "Ann" not in json.dumps(shareable(FIRST_VERSION)).title()
    expected = TextSettings(engines=["deepcut"], keep_case=True, cleaning=1)
    assert recorded_settings(FIRST_VERSION) == expected


@pytest.mark.parametrize(
    "damage",
    [
        {"cleaning": CLEANING + 1},
        {"engines": ["mecab"]},
        {"dictionary_words": [1]},
        {"keep_case": 7},
    ],
)
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(W2VError, match="text settings cannot be used"):
        recorded_settings(stored(TextSettings()) | damage)


def test_more_text_is_cut_as_the_base_was(save):
    base = TextSettings(engines=["nlpo3", "kiwi"], keep_links=True, dictionary=save("w", "c++"))
    found = inherit(TextSettings(engines=["deepcut"]), stored(base, ["c++"]), "base")
    assert found.engines == (Engine.DEEPCUT, Engine.KIWI)
    assert (found.keep_links, found.dictionary_words) == (True, ("c++",))


def test_what_a_model_does_not_hold_is_asked_for(save):
    with pytest.raises(UsageError, match="--dictionary and --drop"):
        inherit(TextSettings(), FIRST_VERSION, "base")
    assert inherit(TextSettings(drop="", dictionary=save("w", "")), FIRST_VERSION, "base").keep_case
