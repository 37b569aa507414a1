"""Trains gensim's Word2Vec from a token file: CORPUS OUTPUT.bin 'JSON of its arguments'."""

import json
import sys

from gensim.models import Word2Vec

if __name__ == "__main__":
    corpus, output, arguments = sys.argv[1:]
    model = Word2Vec(corpus_file=corpus, **json.loads(arguments))
    model.wv.save_word2vec_format(output, binary=True)
