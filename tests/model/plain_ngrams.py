"""A word's n-grams, listed one by one, to test the code that lists those of many words at once."""

from w2vcli.model.subwords import MOST_UNITS, spellings_of


def ngrams_of(word):
    """The distinct n-grams of `word`, with `<` and `>` marking its ends."""
    ngrams = []
    for units, shortest, longest in spellings_of(word):
        marked = ["<", *units[:MOST_UNITS], ">"]
        for size in range(shortest, longest + 1):
            ngrams += ["".join(marked[at : at + size]) for at in range(len(marked) + 1 - size)]
    return [ngram for ngram in dict.fromkeys(ngrams) if ngram not in ("<", ">")]
