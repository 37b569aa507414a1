"""Cutting a word into the overlapping pieces that give unseen words a vector."""


def pieces_of(word: str, scheme: str) -> list[str]:
    """The distinct pieces of `word`, with `<` and `>` marking its ends."""
    marked = f"<{word}>"
    spans = (marked[i : i + n] for n in range(3, 7) for i in range(len(marked) - n + 1))
    return list(dict.fromkeys(spans))
