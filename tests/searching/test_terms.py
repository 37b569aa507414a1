from hypothesis import given
from hypothesis import strategies as st

from tests.searching.plain_terms import plain_ngrams
from w2vcli.searching.terms import terms

LINE = st.lists(st.text("abéกาঢ猫부𠀀", min_size=1, max_size=5), max_size=5).map(" ".join)


@given(st.lists(LINE, max_size=4), st.booleans())
def test_keys_stand_for_the_plain_words_and_ngrams_one_to_one(lines, is_query):
    ngrams = [(g, n) for n, line in enumerate(lines) for g in plain_ngrams(line, is_query)]
    expected = [(("word", word), n) for n, line in enumerate(lines) for word in line.split()]
    expected += sorted(ngrams, key=lambda pair: len(pair[0]))
    found = [pair for part in terms(lines, is_query) for pair in zip(*part, strict=True)]
    assert [n for _, n in found] == [n for _, n in expected]
    pairs = {(key, term) for (key, _), (term, _) in zip(found, expected, strict=True)}
    assert len(pairs) == len({key for key, _ in pairs}) == len({term for _, term in pairs})


@given(LINE, LINE, LINE)
def test_a_text_has_every_ngram_of_a_query_that_it_holds(before, query, after):
    def ngrams(line, is_query):
        _, *parts = terms([line], is_query)
        return {key for keys, _ in parts for key in keys}

    assert ngrams(query, True) <= ngrams(before + query + after, False)
