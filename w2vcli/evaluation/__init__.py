"""Judging models: word and sentence scores, labels, and what two models use differently."""
