"""Raw text in, word2vec embeddings out."""

__version__ = "0.1.0"
