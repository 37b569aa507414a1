import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from w2vcli.tokenizing import token_cache
from w2vcli.tokenizing.scripts import alphabet, has_between
from w2vcli.tokenizing.token_cache import TokenCache


def tokens(text):
    """Each span gives none, one or several."""
    lines = text.upper().replace(",", " ").replace("\0", "").split("\n")
    return "\n".join(" ".join(line.split()) for line in lines).encode()


def thue_morse(letters, length):
    return "".join(letters[n.bit_count() % 2] for n in range(length))


@pytest.mark.parametrize(("slot_bits", "most_cells"), [(20, 1 << 22), (2, 1 << 22), (8, 50)])
def test_it_gives_what_its_function_gives_however_little_it_remembers(
    monkeypatch, slot_bits, most_cells
):
    monkeypatch.setattr(token_cache, "_SLOT_BITS", slot_bits)
    monkeypatch.setattr(token_cache, "_MOST_CELLS", most_cells)
    chance, remembering = random.Random(0), TokenCache(tokens)
    pieces = [*"ab,,   \n\tก😀\0", "x" * 300]
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=chance.choice([0, 1, 3, 30, 300])))
        assert remembering(text) == tokens(text)


@pytest.mark.parametrize("length", [128, 1024, 4096])
def test_spans_that_defeat_polynomial_hashes_stay_apart(length):
    one, other = thue_morse("ab", length), thue_morse("ba", length)
    remembering = TokenCache(tokens)
    assert remembering(f"{one} {other}") == tokens(f"{one} {other}")
    assert remembering(f"{other} {one}") == tokens(f"{other} {one}")


def test_a_span_is_cut_once_until_the_memo_is_full(monkeypatch):
    monkeypatch.setattr(token_cache, "_MOST_CELLS", 12)
    asked = []
    remembering = TokenCache(lambda text: asked.extend(text.split()) or tokens(text))
    remembering("a b a\nb")
    remembering("b c")
    assert sorted(asked) == ["a", "b", "c"]
    remembering("d" * 100)
    remembering("a")
    assert asked[3:] == ["d" * 100, "a"]


@pytest.mark.parametrize("repeats", [1, 1000])
def test_an_alphabet_has_the_characters_of_its_text(repeats):
    text = "แมว\0 \n😀\ud83d x\udc00"
    assert set(alphabet(text * repeats)) == set(text)


@pytest.mark.parametrize("repeats", [1, 1000])
@pytest.mark.parametrize("letter", ["a", "\u0dff", "\u0e00", "\u0e7f", "\u0e80", "😀"])
def test_a_range_of_characters_includes_both_its_ends(letter, repeats):
    text = "x y" * repeats + letter
    assert has_between(text, "\u0e00", "\u0e7f") == ("\u0e00" <= letter <= "\u0e7f")


def test_threads_can_share_it(monkeypatch):
    monkeypatch.setattr(token_cache, "_MOST_CELLS", 100)
    remembering = TokenCache(lambda text: time.sleep(0.001) or tokens(text))
    texts = [" ".join(f"w{n * k}" for k in range(20)) for n in range(100)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(remembering, texts)) == list(map(tokens, texts))
