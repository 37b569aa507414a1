"""Stop words as a recipe keeps them: by digests, so that a list of names cannot be read back."""

import hashlib
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from w2vcli.upgrading import ANY_WORD


@dataclass(frozen=True)
class StopWords:
    """`word in stop_words` is exact, since a digest of 64 bits never matches by chance."""

    lists: frozenset[tuple[str, frozenset[str]]] = frozenset()
    """Each list's salt, and the digests of its words."""
    short_digests: frozenset[str] = frozenset()
    """Those of format 3 and before, as "divisor:remainder" of a CRC. Other words match them too,
    so `model/matching.py` applies them only to words that the vocabulary lacks."""

    def __bool__(self) -> bool:
        return bool(self.lists or self.short_digests)

    def __contains__(self, word: str) -> bool:
        return any(_digest(word, salt) in digests for salt, digests in self.lists)

    def __or__(self, other: "StopWords") -> "StopWords":
        return StopWords(self.lists | other.lists, self.short_digests | other.short_digests)

    def with_words(self, words: Collection[str]) -> "StopWords":
        """These stop words and the listed ones, which take the place of their short digests."""
        # Formats 1 and 2 did not store their stop words. Assume that this list is the original.
        short = self.short_digests - {ANY_WORD}
        short -= {digest for word in words for digest in self._short_digests_of(word)}
        if not (new := sorted(word for word in words if word not in self)):
            return StopWords(self.lists, short)
        # The salt follows from the whole list, so that the same list gives the same model.
        salt = _digest("\n".join(new), "")
        return StopWords(self.lists | {(salt, frozenset(_digest(w, salt) for w in new))}, short)

    def matches_short_digest(self, word: str) -> bool:
        return not self.short_digests.isdisjoint(self._short_digests_of(word))

    def _short_digests_of(self, word: str) -> list[str]:
        crc = zlib.crc32(word.encode(errors="replace"))
        return [f"{divisor}:{crc % divisor}" for divisor in self._divisors]

    @cached_property
    def _divisors(self) -> set[int]:
        return {int(digest.partition(":")[0]) for digest in self.short_digests}


def _digest(word: str, salt: str) -> str:
    data = word.encode(errors="replace")
    return hashlib.blake2b(data, digest_size=8, salt=salt.encode()).hexdigest()
