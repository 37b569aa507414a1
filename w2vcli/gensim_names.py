"""What gensim's options and attributes are called here, for the errors that its users will meet."""

_OURS = {
    "vector_size": "dim",
    "size": "dim",
    "sg": 'model, which is "skipgram" or "cbow"',
    "hs": 'loss, which is "negative" or "hierarchical"',
    "alpha": "lr",
    "iter": "epochs",
    "ns_exponent": "noise_power",
    "max_final_vocab": "max_vocab",
    "sentences": "the first argument, corpus",
    "corpus_file": "the first argument, corpus",
    "topn": "k",
    "positive": 'a sum in the query, as in "king - man + woman"',
    "wv": "the model itself, as in model[word], or model.to_gensim()",
    "most_similar": "neighbors",
    "similar_by_word": "neighbors",
    "similar_by_vector": "neighbors",
    "get_vector": "model[word]",
    "key_to_index": "index",
    "index_to_key": "words",
    "get_mean_vector": 'embed, with pooling="mean"',
    "save_word2vec_format": "w2vcli.write_vector_file",
    "evaluate_word_pairs": "w2vcli.evaluate",
    "evaluate_word_analogies": "w2vcli.evaluate",
}


def our_name_for(name: str) -> str:
    """A sentence that names ours, or "" if gensim has no such name."""
    return f"In the place of gensim's {name}, use {_OURS[name]}." if name in _OURS else ""
