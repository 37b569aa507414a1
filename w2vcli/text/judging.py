"""Tells text that is already cut into words from text that is not, by its first part."""

import re
import statistics

from w2vcli.text.scripts import HAN, KANA, KANA_SIGN, THAI
from w2vcli.text.settings import Script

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
