"""Searching whole texts: the index, and how its records are ranked."""
