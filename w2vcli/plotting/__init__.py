"""Models written for other tools: the projector, word2vec files and the explorer page."""
