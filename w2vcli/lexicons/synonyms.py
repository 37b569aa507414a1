"""A draft of synonyms for Solr and Elasticsearch, from neighbours that are close and mutual."""

import re
from collections.abc import Mapping, Sequence

from w2vcli.model.embeddings import Embeddings
from w2vcli.model.word_groups import REJECTED, ChosenWord

_LEAST_COSINE = 0.6
_MUTUAL_RANK = 10


def find_synonyms(model: Embeddings, chosen: Sequence[ChosenWord], k: int) -> dict[str, list[str]]:
    """For each word that has any, up to `k` of its ten nearest that have it among theirs too."""
    rejected = {word.entry.word for word in chosen if word.group == REJECTED}
    heads = [word for word in chosen if word.group != REJECTED]
    nearest = _close_words(model, [head.entry.word for head in heads])
    theirs = _close_words(model, sorted({word for words in nearest.values() for word in words}))
    found = {}
    for label, entry, _ in heads:
        mutual = [w for w in nearest[entry.word] if entry.word in theirs[w] and w not in rejected]
        if mutual:
            found[label] = mutual[:k]
    return found


def _close_words(model: Embeddings, words: list[str]) -> dict[str, list[str]]:
    return {
        answer.query: [word for word, cosine in answer.neighbors if cosine >= _LEAST_COSINE]
        for answer in model.answers(words, _MUTUAL_RANK)
    }


def solr_lines(synonyms: Mapping[str, Sequence[str]]) -> list[str]:
    """Each word maps to itself and its synonyms.

    Unlike a plain list, that works in one way only.
    """
    return [
        f"{_escaped(word)} => {', '.join(map(_escaped, [word, *others]))}"
        for word, others in synonyms.items()
    ]


def _escaped(word: str) -> str:
    """A phrase gets its spaces back, and a backslash goes before the format's own signs."""
    return re.sub(r"[\\,=]|^#", r"\\\g<0>", " ".join(word.replace("_", " ").split()) or word)
