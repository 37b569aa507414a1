"""What a user would write without w2v: LANGUAGE TEXT OUTPUT.bin WORKERS SEED."""

import os
import sys
from functools import partial
from pathlib import Path

from gensim.models import Word2Vec


def segmenter(language):
    if language == "th":
        os.environ["PYTHAINLP_READ_ONLY"] = "1"
        from pythainlp import word_tokenize

        return partial(word_tokenize, engine="newmm", keep_whitespace=False)
    if language == "zh":
        import jieba

        return jieba.lcut
    import regex

    return regex.compile(r"\w+").findall


if __name__ == "__main__":
    language, text, output, workers, seed = sys.argv[1:]
    cut = segmenter(language)
    with Path(text).open(encoding="utf-8") as lines:
        sentences = [cut(line.strip().lower()) for line in lines]
    model = Word2Vec(sentences, sg=1, workers=int(workers), seed=int(seed))
    words = [word for word in model.wv.index_to_key if word.split() == [word]]
    model.wv.vectors_for_all(words).save_word2vec_format(output, binary=True)
