"""What a corpus holds, and whether it is ready for training."""
