"""Trained vectors: saving, loading, querying and scoring."""
