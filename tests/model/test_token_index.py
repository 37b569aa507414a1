from itertools import pairwise, product

from hypothesis import given
from hypothesis import strategies as st

from w2vcli.model.token_index import TokenIndex, Tokens

WORD = st.text("ab\0é猫", min_size=1, max_size=9)


@given(st.lists(WORD, min_size=1, unique=True), st.lists(st.lists(WORD, max_size=4)), WORD)
def test_rows_and_stems_agree_with_a_dictionary(vocabulary, lines, ending):
    lines.append([word + end for word in vocabulary for end in ("", ending)])
    tokens, edges = Tokens.of_lines([" ".join(line).encode() for line in lines])
    words = [word.decode() for word in tokens.words()]
    assert [words[a:b] for a, b in pairwise(edges)] == lines

    def stem(word):
        starts = (word[:end] for end in range(len(word) - 1, 0, -1))
        return next((rows[s] for s in starts if s in rows and len(s.encode()) >= 3), -1)

    index, rows = TokenIndex(vocabulary), {word: row for row, word in enumerate(vocabulary)}
    assert index.rows(tokens).tolist() == [rows.get(word, -1) for word in words]
    assert index.stems(tokens).tolist() == list(map(stem, words))
    each, places = tokens.distinct()
    assert (each[places].words(), len(each)) == (tokens.words(), len(set(words)))


def test_words_that_differ_a_little_get_different_hashes():
    words = [bytes(letters) for size in range(1, 19) for letters in product(b"a\xe1", repeat=size)]
    assert len(Tokens.of_words(words).distinct()[0]) == len(words)
