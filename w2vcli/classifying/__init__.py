"""Labelling whole texts: the classifier, its file, and the report on how well it does."""
