from collections import Counter
from concurrent.futures import Future

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import corpora
from w2vcli.corpus.counted import count_tokens
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.vocabulary import Vocabulary, WordCounter
from w2vcli.corpus.windows import Shards
from w2vcli.errors import W2VError
from w2vcli.kernels.windows import BREAK, Windows

words = st.text("abก้猫\x00\x01😀", min_size=1, max_size=12) | st.sampled_from(
    ["x" * 8, "x" * 9, "x" * 17]
)


def decoded(corpus):
    names = [*corpus.vocabulary.words, "\n"]
    return [names[word] for word in corpus.read(0, corpus.length)]


@given(st.lists(st.lists(words, min_size=1, max_size=8), min_size=1, max_size=8), st.integers(2, 9))
def test_encoding_agrees_with_a_counter(tmp_path_factory, sentences, max_vocab):
    corpus = corpora.encoded(tmp_path_factory.getbasetemp(), sentences, max_vocab=max_vocab)
    counts = Counter(word for words in sentences for word in words)
    kept = sorted(counts, key=lambda word: (-counts[word], word))[:max_vocab]
    assert corpus.vocabulary.words == kept
    assert corpus.vocabulary.counts.tolist() == [counts[word] for word in kept]
    assert decoded(corpus) == [
        w for words in sentences for w in [*words, "\n"] if w in [*kept, "\n"]
    ]


def test_the_table_grows_for_many_words_and_for_long_ones(tmp_path):
    line = [f"a-common-beginning-{n % 70_000}" for n in range(150_000)] + ["ก" * 300_000, "물"]
    corpus = corpora.encoded(tmp_path, [line])
    assert decoded(corpus) == [*line, "\n"]
    assert dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts, strict=True)) == Counter(
        line
    )


@pytest.mark.parametrize("threads", [2, 5])
def test_several_counters_give_what_one_does(tmp_path, monkeypatch, threads):
    random = np.random.default_rng(threads)
    blocks = [" ".join(map(str, random.zipf(1.3, 300))).encode() + b"\n" for _ in range(40)]
    one = count_tokens(blocks, tmp_path / "one", "it").encode(2)
    monkeypatch.setattr(Future, "done", lambda self: False)  # Every counter seems to be busy.
    counted = count_tokens(blocks, tmp_path / "several", "it", threads)
    assert len(counted.absorbed) == threads - 1
    several = counted.encode(2)
    assert (several.digest(), several.figures()) == (one.digest(), one.figures())
    assert several.vocabulary.counts.tolist() == one.vocabulary.counts.tolist()


def test_counts_go_past_32_bits():
    counter = WordCounter()
    counter.add(b"a b\n")
    counter.counts[0] = 2**32 - 1
    counter.add(b"a a\n")
    assert counter.counts.tolist() == [2**32 + 1, 1]


def test_offsets_go_past_32_bits(tmp_path):
    start = 2**32 + 704  # The file is sparse, so this takes no room.
    with (tmp_path / "corpus").open("wb") as file:
        file.seek(4 * (start - 1))
        file.write(np.array([BREAK, 1, 2, BREAK], np.int32).tobytes())
    vocabulary = Vocabulary(["a", "b", "c"], np.array([start - 1, 1, 1]))
    corpus = EncodedCorpus(tmp_path / "corpus", start + 3, vocabulary, 2, 1, 2)
    shards = Shards(corpus, Windows(2, *[False] * 5), size=1000)
    (last,) = shards.contexts(len(shards) - 1)
    assert last.pairs().tolist() == [[1, 2], [2, 1]]
    corpus.path.unlink()


def test_a_min_count_above_every_count_says_what_was_seen(tmp_path):
    with pytest.raises(W2VError, match=r"is seen 2 times\. Lower --min-count"):
        corpora.encoded(tmp_path, [["a", "b", "a"]], min_count=3)
