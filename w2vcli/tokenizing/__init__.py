"""From users' files to tokens: reading, normalising and cutting into words."""
