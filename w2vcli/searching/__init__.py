"""What a model does with whole texts: their vectors, and search."""
