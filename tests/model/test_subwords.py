import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.plain_ngrams import ngrams_of
from w2vcli import W2VError
from w2vcli.model.subwords import Subwords


# Saved models compose unseen words from these, so a change here needs a new scheme.
@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("cats", "<ca cat ats ts> <cat cats ats> <cats cats> <cats>"),
        ("กินน้ำ", "กิ น น้ำ <กิ กิน นน้ำ น้ำ> <กิน กินน้ำ นน้ำ> <กินน้ำ กินน้ำ>"),
        ("เกาะ", "เกาะ <เกาะ เกาะ> <เกาะ>"),
        ("皮卡丘", "皮 卡 丘 <皮 皮卡 卡丘 丘>"),
        ("বাংলা", "<বাং বাংলা লা> <বাংলা বাংলা> <বাংলা>"),
    ],
)
def test_pieces_follow_the_script(word, pieces):
    assert ngrams_of(word) == pieces.split()


def test_korean_has_syllables_and_jamo():
    jamo = unicodedata.normalize("NFD", "물")
    assert ngrams_of("물") == ["물", "<물", "물>", f"<{jamo}", f"{jamo}>", f"<{jamo}>"]
    assert set(ngrams_of("간다")) & set(ngrams_of("가나")) == set()
    assert set(ngrams_of("먹었다")) & set(ngrams_of("먹어")) > {"먹", "<먹"}


@given(
    st.lists(
        st.sampled_from(["กิ", "น้ำ", "เกาะ", "ทธิ์", "ที่", "বি", "ড়া", "ক্ষ", "a", "e\u0301"]), min_size=1
    )
)
def test_no_piece_parts_a_mark_from_its_letter(units):
    for piece in ngrams_of("".join(units)):
        assert not unicodedata.category(piece[0]).startswith("M")


def test_a_very_long_word_has_a_bounded_number_of_pieces():
    assert len(ngrams_of("".join(map(chr, range(0x4E00, 0x9000))))) < 200


def test_an_unknown_scheme_is_refused():
    with pytest.raises(W2VError, match="newer w2v"):
        Subwords("script-99", ["cat"], np.ones((1, 2), np.float32)).compose(["cat"])
