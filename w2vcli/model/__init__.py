"""Trained vectors: saving, loading and querying them, and pooling them for whole texts."""
