"""What answered for a word, so that every interface can say where the model lacked it."""

import unicodedata
import warnings
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from w2vcli.arrays import Floats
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


@dataclass(frozen=True, eq=False)
class Entry:
    """A word as the model spells it, with its vector. An unseen word has no row."""

    word: str
    vector: Floats
    row: int | None
    stand_in: StandIn | None = None
    """What answers for the word that was asked, unless they differ only in case or Unicode form."""

    @property
    def composed(self) -> bool:
        """Whether the vector was put together from subwords."""
        return self.row is None


def warning_of_stand_ins(entries: list[Entry]) -> list[Entry]:
    """For the methods whose result has no place to name one."""
    for entry in entries:
        if entry.stand_in:
            warnings.warn(str(entry.stand_in), StandInWarning, stacklevel=3)
    return entries


def _plain(word: str) -> str:
    return "".join(normalized(word).replace("_", " ").split())
