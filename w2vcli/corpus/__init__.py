"""Tokens as numbers: the vocabulary, the integer corpus, pairs, phrases and subwords."""
