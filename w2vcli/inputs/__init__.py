"""From the files that users name to their records: folders, archives, encodings and formats."""
