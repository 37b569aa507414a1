"""Tokens as numbers: the vocabulary, the encoded corpus, windows, pairs and phrases."""
