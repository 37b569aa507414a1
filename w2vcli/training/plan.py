"""A run that is ready to train: its integer corpus, its settings, and where they came from."""

from dataclasses import dataclass
from typing import Any

from w2vcli.corpus.draft import PairShape
from w2vcli.corpus.integers import IntegerCorpus
from w2vcli.training.options import Settings


@dataclass(frozen=True)
class Census:
    """What reading found, which is all that the defaults depend on."""

    tokens: int
    sentences: int
    distinct_words: int
    pairs: PairShape | None


@dataclass(frozen=True)
class Origin:
    """A digest of each input, and the value of each option that says how it is read."""

    digests: list[str]
    options: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    corpus: IntegerCorpus
    census: Census
    settings: Settings
    origin: Origin
