"""Bengali endings as words of their own, once `pointwise.py` has parted them from their nouns."""

from collections.abc import Sequence

from w2vcli.tokenizing.segmenters import Segment

_FULL_VOWELS = dict(zip("\u09be\u09bf\u09c0\u09c1\u09c2\u09c7\u09cb", "আইঈউঊএও", strict=True))


def respeller(words: Sequence[str]) -> Segment:
    """No word begins with a vowel sign, so an ending gets the full vowel: ঘরের is ঘর and এর."""

    def respell(cuts: Sequence[str]) -> list[str]:
        text = "\n".join(cuts)
        for sign, vowel in _FULL_VOWELS.items():
            text = text.replace(f" {sign}", f" {vowel}")
        return text.split("\n")

    return respell
