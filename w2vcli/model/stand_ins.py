"""What answered for a word that a model lacks, so that every interface can say so."""

import unicodedata
from typing import Literal, NamedTuple, Self

from w2vcli.model.lookup import normalized


class StandInWarning(UserWarning):
    """A stem, another spelling or a composed vector answered for the word that was asked."""


class StandIn(NamedTuple):
    """The model's `word` that answered for the one that was `asked`, and what `kind` it is."""

    asked: str
    word: str
    kind: Literal["spelling", "stem", "composed"]

    @classmethod
    def of(cls, asked: str, word: str, is_cut: bool) -> Self | None:
        """None if the two differ only in their case, their Unicode forms or a phrase's joints.

        `is_cut` tells whether the tokenizer made `word` of what was asked.
        """
        if asked == word or _plain(asked) == _plain(word):
            return None
        is_korean_or_bengali = unicodedata.name(word[-1], "").startswith(("HANGUL", "BENGALI"))
        return cls(asked, word, "stem" if is_cut and is_korean_or_bengali else "spelling")

    @property
    def in_short(self) -> str:
        return "composed" if self.kind == "composed" else f"as {self.word}"

    def __str__(self) -> str:
        instead = {
            "spelling": f'the spelling "{self.word}" stands in',
            "stem": f'its stem "{self.word}" stands in',
            "composed": "its vector is composed from subwords",
        }
        return f'"{self.asked}" is not in the vocabulary; {instead[self.kind]}.'


def _plain(word: str) -> str:
    return "".join(normalized(word).replace("_", " ").split())
