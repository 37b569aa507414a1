"""Word lists: growing them from seeds, and measuring words between two of them."""
