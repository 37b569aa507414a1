"""Finding the row of a word as a user typed it."""

from functools import cached_property


def normalized(word: str, keep_case: bool = False) -> str:
    """The spelling that the tokenizer gives a word. Its tables load only when they are needed."""
    if word.isascii():
        return word if keep_case else word.lower()
    from w2vcli.text.normalize import normalize_word

    return normalize_word(word, keep_case=keep_case)


class Spellings:
    """An index of a vocabulary that forgives case and the several ways to type one word."""

    def __init__(self, words: list[str]) -> None:
        self._words = words

    @cached_property
    def exact(self) -> dict[str, int]:
        return dict(zip(self._words, range(len(self._words)), strict=True))

    @cached_property
    def _unnormalized(self) -> dict[str, list[int]]:
        """The words that normalising would change, as in cased or imported vectors."""
        from w2vcli.text.normalize import lower, normalize

        # One long text is normalised several times as fast as its words one by one.
        text = "\n".join(word.replace("\n", " ") for word in self._words)
        spellings = map(str.strip, lower(normalize(text)).split("\n"))
        variants: dict[str, list[int]] = {}
        for row, (word, plain) in enumerate(zip(self._words, spellings, strict=True)):
            if plain and plain != word:
                variants.setdefault(plain, []).append(row)
        return variants

    def variants(self, word: str) -> list[int]:
        """The rows that `word` may mean: its own, its normalised form's, or all that share that."""
        if word in self.exact:
            return [self.exact[word]]
        for keep_case in (True, False):
            if (spelling := normalized(word, keep_case)) in self.exact:
                return [self.exact[spelling]]
        return self._unnormalized.get(normalized(word), [])

    def row(self, word: str) -> int | None:
        """The row of `word`, or None if it has none or could mean several."""
        rows = self.variants(word)
        return rows[0] if len(rows) == 1 else None
