"""What is done to text before it is cut: markup and links go, and stretched words shrink."""
