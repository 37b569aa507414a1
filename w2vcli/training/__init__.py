"""From an integer corpus to trained weights."""
