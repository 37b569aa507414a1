"""The n-grams of a line as strings: the plain version of `w2vcli.searching.terms`."""

import re


def plain_ngrams(line, is_query=False):
    letters = re.sub(" (?=[^\0-\u08ff])|(?<=[^\0-\u08ff]) ", "", line)
    for start, letter in enumerate(letters):
        full = 4 if letter < "\u0900" else 3 if letter < "\u2e80" else 2
        has_shorter = not is_query or full == 2 or (start, len(letters)) == (0, full - 1)
        for size in (full - 1, full) if has_shorter else (full,):
            if start + size <= len(letters):
                yield letters[start : start + size]
