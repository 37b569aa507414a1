"""A long text takes shortcuts past what needs no mending. They must change nothing."""

import itertools
import random
from collections import Counter

import pytest

from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.cleaning.stretching import Shortener
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.tokenizer import Tokenizer

THAI = [chr(code) for code in range(0x0E01, 0x0E51)]
SIGNS = [letter for letter in THAI if letter >= "\u0e2f"]


def random_lines(letters, count=20_000):
    generator = random.Random(0)
    return ["".join(generator.choices(letters, k=generator.randint(1, 7))) for _ in range(count)]


@pytest.mark.parametrize(
    "lines",
    [
        ["ก" + "".join(three) for three in itertools.product([*SIGNS, " ", "ฤ"], repeat=3)],
        random_lines([*SIGNS, *"กกกฤ    "]),
        random_lines("\u200c\u200d\u09cd\u09be\u09c7তরয ب😀"),
    ],
    ids=["three signs", "Thai", "joiners"],
)
def test_normalising(lines):
    assert normalize("\n".join(lines)).split("\n") == list(map(normalize, lines))


@pytest.mark.parametrize("end", ["", "\n"])
def test_shortening(end):
    lines = ["มา" + letter * 2 + after for letter in "กๆา" for after in [*THAI, " ", "a", ""]]
    lines += [*random_lines("มากกๆๆ่ .", 2000), "มากก"]
    shorten = Shortener(()).shorten
    expected = "\n".join(shorten(line, Counter()) for line in lines) + end
    assert shorten("\n".join(lines) + end, Counter()) == expected


@pytest.mark.parametrize("keeps", [False, True])
def test_a_plain_word_is_a_token_as_it_stands(keeps):
    tokenizer = Tokenizer(Recipe(keep_punctuation=keeps, keep_emoji=keeps))
    codes = [*range(0x0970, 0x0A00), *range(0x0DFF, 0x0E80), *range(0x4DF0, 0x4E10)]
    codes += [*range(0x9F90, 0xA010), *range(0xABF0, 0xAC10), *range(0xD790, 0xD7B0)]
    lines = [line for code in codes for line in (chr(code), f"ก{chr(code)}", f"{chr(code)}ক")]
    lines += [*random_lines("sooohhaaeeO'1é"), "hahahaha", "ahehehe"]
    expected = "\n".join(map(tokenizer._filter, lines))
    assert tokenizer._filter_lines("\n".join(lines)).decode() == expected
