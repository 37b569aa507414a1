"""Why a word's use differs: the contexts and the lines that are typical of each side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from w2vcli.arrays import Doubles, Floats, Rows, top_k, unit
from w2vcli.comparing.block_test import WINDOW, Contexts
from w2vcli.comparing.sides import Line, Sides
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.kernels.windows import BREAK
from w2vcli.model.lookup import is_number

_CONTEXTS, _LINES = 10, 3
_LINE_CHARACTERS = 200
_MOST_USES_IN_A_PIECE = 2000


class _Uses(NamedTuple):
    """Some uses of the words in question: which word, where, and the ids around it, or BREAK."""

    owners: Rows
    places: Rows
    windows: Rows


class Evidence:
    """For some `words`, by their ids, what sets the blocks of one side apart from the other's."""

    def __init__(
        self, sides: Sides, contexts: Contexts, words: Rows, blocks: Sequence[Sequence[range]]
    ) -> None:
        self._sides, self._contexts, self._words, self._blocks = sides, contexts, words, blocks
        self._shares = [self._context_shares(own) for own in blocks]
        difference = (self._shares[0] - self._shares[1]) @ contexts.vectors
        self._directions = unit(difference), -unit(difference)

    def _context_shares(self, blocks: Sequence[range]) -> csr_array:
        """Each context's share among those of each word. A block adds the root of its count."""
        shape = len(self._words), len(self._contexts.weights)
        total = csr_array(shape, dtype=np.float32)
        for owners, _, windows in _uses(self._sides.corpus, self._words, blocks):
            rows, columns = np.nonzero(windows != BREAK)
            cells = np.ones(len(rows), np.float32), (owners[rows], windows[rows, columns])
            total += csr_array(cells, shape).sqrt()
        return csr_array(total / np.maximum(total @ self._contexts.weights, 1e-9)[:, None])

    def typical_contexts(self, number: int, side: int) -> list[str]:
        """The contexts that add most to the gap on this side."""
        excess = csr_array(self._shares[side][[number]] - self._shares[1 - side][[number]])
        ids, scores = excess.indices[excess.data > 0], excess.data[excess.data > 0]
        scores = scores * (self._contexts.vectors[ids] @ self._directions[side][number])
        best = ids[top_k(scores, min(3 * _CONTEXTS, int((scores > 0).sum())))]
        words = (
            self._sides.corpus.vocabulary.words[id] for id in best[best != self._words[number]]
        )
        return [word for word in words if not is_number(word)][:_CONTEXTS]

    def typical_lines(self) -> list[tuple[list[Line], ...]]:
        """For each word and side, the uses that lean furthest to it, each from another block."""
        places = [self._typical_places(side) for side in (0, 1)]
        wanted = sorted({place for side in places for own in side for place in own})
        found = dict(zip(wanted, _in_sentences(self._sides.corpus, wanted), strict=True))
        lines = self._sides.lines({sentence for sentence, _ in found.values()})

        def shown(word: str, own: list[int]) -> list[Line]:
            each = (_around(lines[found[at][0]], word, found[at][1]) for at in own)
            return list({line.text: line for line in each}.values())[:_LINES]

        words = (self._sides.corpus.vocabulary.words[id] for id in self._words)
        return [(shown(word, a), shown(word, b)) for word, a, b in zip(words, *places, strict=True)]

    def _typical_places(self, side: int) -> list[list[int]]:
        best: list[list[tuple[float, int]]] = [[] for _ in self._words]
        for owners, places, windows in _uses(self._sides.corpus, self._words, self._blocks[side]):
            for number in np.unique(owners).tolist():
                own = np.flatnonzero(owners == number)[:_MOST_USES_IN_A_PIECE]
                leanings = self._leanings(windows[own], self._directions[side][number])
                best[number].append((-leanings.max(), int(places[own[leanings.argmax()]])))
        # Some may be copies of one line.
        return [[place for _, place in sorted(own)[: 3 * _LINES]] for own in best]

    def _leanings(self, windows: Rows, direction: Doubles) -> Floats:
        return np.asarray(
            ((self._contexts.vectors[windows] @ direction) * (windows != BREAK)).sum(1)
        )


def _uses(corpus: EncodedCorpus, words: Rows, blocks: Sequence[range]) -> Iterator[_Uses]:
    numbers = np.full(len(corpus.vocabulary) + 1, -1)  # The last place is for BREAK, which is -1.
    numbers[words] = np.arange(len(words))
    for block in blocks:
        for start, ids in corpus.pieces(block):
            places = np.flatnonzero(numbers[ids] >= 0)
            padded = np.pad(ids, WINDOW, constant_values=BREAK)
            windows = sliding_window_view(padded, 2 * WINDOW + 1)[places]
            halves = windows[:, WINDOW - 1 :: -1], windows[:, WINDOW + 1 :]
            outward = [np.where(np.cumsum(half == BREAK, axis=1), BREAK, half) for half in halves]
            yield _Uses(numbers[ids[places]], start + places, np.hstack(outward))


def _in_sentences(corpus: EncodedCorpus, places: list[int]) -> list[tuple[int, float]]:
    """For places in ascending order: the number of each one's sentence, and how far into it."""
    found: list[tuple[int, float]] = []
    sentences, last_break = 0, -1
    for start, ids in corpus.pieces(range(corpus.length)):
        edges = np.append(last_break, start + np.flatnonzero(ids == BREAK))
        while len(found) < len(places) and (place := places[len(found)]) < edges[-1]:
            at = int(edges.searchsorted(place)) - 1
            found.append((sentences + at, (place - edges[at]) / (edges[at + 1] - edges[at])))
        sentences, last_break = sentences + len(edges) - 1, edges[-1]
    return found


def _around(line: Line, word: str, share: float) -> Line:
    """The part of a long record with the use of `word` that is about this share of the way in."""
    text = " ".join(line.text.split())
    guess, lowered = int(share * len(text)), text.lower()
    near = [at for at in (lowered.rfind(word, 0, guess), lowered.find(word, guess)) if at >= 0]
    middle = min(near, key=lambda at: abs(at - guess), default=guess)
    start = max(0, min(middle - _LINE_CHARACTERS // 2, len(text) - _LINE_CHARACTERS))
    end = start + _LINE_CHARACTERS
    return line._replace(text="…" * (start > 0) + text[start:end] + "…" * (end < len(text)))
