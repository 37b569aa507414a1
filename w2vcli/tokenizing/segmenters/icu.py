"""Japanese, Lao, Khmer and Burmese, by ICU's dictionaries."""

from icu4py.breakers import WordBreaker

from w2vcli.tokenizing.segmenters import Segment, one_by_one


def load() -> Segment:
    # ICU picks its dictionary by script, whatever the locale.
    return one_by_one(lambda run: WordBreaker(run, "en"))
