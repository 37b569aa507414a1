"""The scripts that need an engine, and how to tell whether text in them is cut already."""

import re
import statistics

from w2vcli.text.settings import Script

THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
THAI_LEADING_VOWEL = "\u0e40-\u0e44"
HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u30a1-\u30fa"
KANA_SIGN = "\u3099\u309a\u309d\u309e\u30fc-\u30fe"
HANGUL = "\uac00-\ud7a3"
LAO_KHMER_BURMESE = (
    "\u0e81-\u0ecf\u0edc-\u0edf\u1780-\u17d3\u17d7\u17dc\u17dd\u1000-\u103f\u1050-\u108f"
)
# The consonants of Thai, Lao, Khmer and Burmese.
UNSPACED_LETTER = "\u0e01-\u0e2e\u0e81-\u0eae\u1780-\u17a2\u1000-\u1021"

# The backtick is not among them, since it is typed for an apostrophe.
_ASCII_AND_THAI = re.compile("[\n -_a-~\u0e01-\u0e5b]+")


def without_ascii_and_thai(text: str) -> str:
    """The rest of `text`, which is often so short that searching it costs nothing."""
    return _ASCII_AND_THAI.sub("", text)


# For each run: the most characters that it averages in cut text, and a length few words reach.
_THAI = f"[{THAI}]+", 6.5, 18
_CJK = f"[{HAN}{KANA}{KANA_SIGN}]+", 2.5, 6


def scripts_already_cut(sample: str) -> frozenset[Script]:
    """The scripts whose runs are as short as words, and stand between spaces."""
    scripts = set()
    if _is_cut(sample, *_THAI[:2]):
        scripts.add(Script.THAI)
    if _is_cut(sample, *_CJK[:2]):
        has_much_kana = (
            len(re.findall(f"[{KANA}]", sample)) > len(re.findall(f"[{HAN}]", sample)) / 4
        )
        scripts.add(Script.JAPANESE if has_much_kana else Script.CHINESE)
    return frozenset(scripts)


def why_not_tokens(sample: str) -> str | None:
    """What `sample` plainly is, if it cannot be the output of `tokenize`."""
    if "\t" in sample:
        return "it has tabs"
    for name, (run, _, long) in {"Thai": _THAI, "Chinese or Japanese": _CJK}.items():
        lengths = [len(found) for found in re.findall(run, sample)]
        if (
            sum(length for length in lengths if length >= long)
            > max(sum(lengths), len(sample) / 2) / 2
        ):
            return f"it has uncut {name}"
    # A dot belongs to a Thai abbreviation, and to a Latin one such as e.g.
    stuck = re.findall(rf"[^\W\d_]([,;!?।，。、]|(?<![{THAI}])(?<!\.\w)\.(?!\S))", sample)
    if len(stuck) > len(sample.split()) / 25:
        return "punctuation is stuck to its words"
    return None


def _is_cut(sample: str, run: str, longest_mean: float) -> bool:
    lengths = [len(found) for found in re.findall(run, sample)]
    if not lengths or statistics.fmean(lengths) > longest_mean:
        return False
    # Short posts, and words quoted in another language, are short runs too, but not in a row.
    in_a_row = len(re.findall(rf"{run[:-1]}[ \t\u3000]+(?={run[:-1]})", sample))
    return in_a_row >= 2 and in_a_row >= len(lengths) / 2
