"""Japanese, Lao, Khmer and Burmese, by ICU's dictionaries."""

from icu4py.breakers import WordBreaker

from w2vcli.text.segmenters import Segment


def load() -> Segment:
    # ICU picks its dictionary by script, whatever the locale.
    return lambda run: list(WordBreaker(run, "en"))
