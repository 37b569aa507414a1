from itertools import combinations, pairwise, product

from hypothesis import given
from hypothesis import strategies as st

from w2vcli.model.token_index import TokenIndex, Tokens

WORD = st.text("ab\0é猫", min_size=1, max_size=9)


@given(st.lists(WORD, min_size=1, unique=True), st.lists(st.lists(WORD, max_size=4)), WORD)
def test_rows_and_stems_agree_with_a_dictionary(vocabulary, lines, ending):
    lines.append([word + end for word in vocabulary for end in ("", ending)])
    tokens, edges = Tokens.of_lines([" ".join(line).encode() for line in lines])
    words = tokens.words()
    assert [words[a:b] for a, b in pairwise(edges)] == lines

    def stem(word):
        starts = (word[:end] for end in range(len(word) - 1, 0, -1))
        return next((rows[s] for s in starts if s in rows and len(s.encode()) >= 3), -1)

    index, rows = TokenIndex(vocabulary), {word: row for row, word in enumerate(vocabulary)}
    assert index.rows(tokens).tolist() == [rows.get(word, -1) for word in words]
    assert index.stems(tokens).tolist() == list(map(stem, words))
    each, places = tokens.distinct()
    assert (each[places].words(), len(each)) == (tokens.words(), len(set(words)))


def test_the_longest_known_words_inside_a_word_count():
    found = TokenIndex(["ข้าว", "ข้าวผัด", "ผัด", "กุ้ง"]).words_inside(["x", "ข้าวผัดกุ้ง"])
    assert list(zip(*found, strict=True)) == [(1, 1, 7 / 11), (1, 3, 4 / 11)]


@given(st.lists(WORD, min_size=1, unique=True), st.lists(WORD))
def test_words_inside_agree_with_trying_every_span(vocabulary, words):
    expected = []
    for owner, word in enumerate(words):
        spans = [
            (a, b) for a, b in combinations(range(len(word) + 1), 2) if word[a:b] in vocabulary
        ]
        for a, b in spans:
            if sum(start <= a and b <= end for start, end in spans) == 1:
                expected.append((owner, vocabulary.index(word[a:b]), (b - a) / len(word)))
    assert list(zip(*TokenIndex(vocabulary).words_inside(words), strict=True)) == expected


def test_words_that_differ_a_little_get_different_hashes():
    words = [bytes(letters) for size in range(1, 19) for letters in product(b"a\xe1", repeat=size)]
    assert len(Tokens.of_words(words).distinct()[0]) == len(words)
