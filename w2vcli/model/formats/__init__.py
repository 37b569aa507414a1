"""The files that other tools keep vectors in."""
