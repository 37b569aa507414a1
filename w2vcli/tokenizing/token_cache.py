"""Remembers the tokens of each span of text, which is what stands between two spaces.

Most spans have been seen before. They are hashed, looked up and copied a whole batch at a time,
since making a Python string of each would take longer than all the rest of cutting.
"""

import functools
import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import positions
from w2vcli.tokenizing.letters import Letters, Places, as_letters, as_text

_SPACE, _NEWLINE = b" \n"
_SLOT_BITS = 19
_CELL = np.dtype("<u8")
"""Tokens are kept, and copied, eight bytes of UTF-8 at a time. Zeros fill a span's last cell."""
_MOST_CELLS = 1 << 20
_BASE = 0x9E3779B97F4A7C15
_LONGEST_HASHED = 200  # Longer spans seldom recur, and could be crafted to share a hash.
_ENTRY = np.dtype([("hash", np.uint64), ("start", np.int32), ("length", np.int32)])


class TokenCache:
    """A faster form of `function`, which gives the tokens of lines with one space between them.

    The tokens of a span must not depend on the other spans of its line, and have no zero byte.
    """

    def __init__(self, function: Callable[[str], bytes]) -> None:
        self._function = function
        self._spans_seen, self._lock = 0, threading.Lock()
        self._forget()

    def _forget(self) -> None:
        # A direct-mapped cache: a span has one slot, which points to its tokens in `_cells`.
        self._slots = np.zeros(1 << _SLOT_BITS, _ENTRY)
        self._cells, self._used = np.empty(0, _CELL), 0

    def __call__(self, text: str) -> bytes:
        with self._lock:  # A server's threads may share one model.
            return self._tokens_of(text)

    def _tokens_of(self, text: str) -> bytes:
        if self._used > _MOST_CELLS:
            self._forget()
        # A line end becomes a span, so that every span ends with a space.
        letters = as_letters(text.replace("\n", " \n ") + " ")
        ends = np.flatnonzero(letters == _SPACE) + 1
        starts = np.append(0, ends[:-1])
        hashes = self._hashes(letters, starts, ends)
        entries = self._slots.take(_slots_of(hashes))
        missing = np.flatnonzero(entries["hash"] != hashes)
        if len(missing):
            new, first, each = np.unique(hashes[missing], return_index=True, return_inverse=True)
            places = missing[first]
            added = self._add(letters.take(positions(starts[places], ends[places])[0]))
            added["hash"] = new
            entries[missing] = added.take(each)
            self._slots[_slots_of(new)] = added
        places, _ = positions(entries["start"], entries["start"] + entries["length"])
        cells = self._cells.take(places)
        # The first token of a line loses the space before it.
        firsts = np.append(0, np.flatnonzero(cells == _NEWLINE) + 1)
        firsts = firsts[firsts < len(cells)]
        cells[firsts] -= (cells[firsts] != _NEWLINE) * np.uint64(_SPACE)
        return cells.tobytes().translate(None, b"\0")

    def _hashes(self, letters: Letters, starts: Places, ends: Places) -> NDArray[np.uint64]:
        """Each span's Σ letter × base^place, whose high bits depend on all its letters."""
        powers, inverse_powers = _powers(max(len(letters).bit_length(), 17))
        sums = np.cumsum(letters * powers[: len(letters)]).take(ends - 1)
        hashes = np.diff(sums, prepend=np.uint64(0)) * inverse_powers.take(starts)
        # A long span gets a serial number in its place, and so is never found again.
        too_long = np.flatnonzero(ends - starts > _LONGEST_HASHED)
        hashes[too_long] = self._spans_seen + too_long + 1
        self._spans_seen += len(starts)
        return hashes

    def _add(self, spans: Letters) -> NDArray[np.void]:
        """Cut new spans, and store each one's tokens with a space before them."""
        is_line_end = spans[np.append(0, np.flatnonzero(spans == _SPACE)[:-1] + 1)] == _NEWLINE
        lines = self._function(as_text(spans).replace("\n", "").replace(" ", "\n"))
        tokens = np.frombuffer(b"\n" + lines[:-1], np.uint8)
        starts = np.flatnonzero(tokens == _NEWLINE)
        lengths = np.diff(starts, append=len(tokens))
        sizes = (lengths + 7) >> 3
        firsts = np.cumsum(sizes) - sizes
        cells = np.zeros(firsts[-1] + sizes[-1], _CELL)
        octets = cells.view(np.uint8)
        octets[positions(8 * firsts, 8 * firsts + lengths)[0]] = tokens
        octets[8 * firsts[~is_line_end]] = _SPACE
        entries = np.empty(len(starts), _ENTRY)
        entries["start"] = self._used + firsts
        entries["length"] = sizes * ((lengths > 1) | is_line_end)
        if self._used + len(cells) > len(self._cells):
            old, self._cells = self._cells, np.empty(4 * (self._used + len(cells)), _CELL)
            self._cells[: self._used] = old[: self._used]
        self._cells[self._used :][: len(cells)] = cells
        self._used += len(cells)
        return entries


def _slots_of(hashes: NDArray[np.uint64]) -> Places:
    return (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


@functools.lru_cache(maxsize=2)
def _powers(bits: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Modulo 2⁶⁴: the powers of the base from the second on, and of its inverse from the first."""
    powers, inverse = (
        np.full(1 << bits, n, np.uint64).cumprod() for n in (_BASE, pow(_BASE, -1, 2**64))
    )
    return powers * np.uint64(_BASE), inverse
