"""Counting and numbering the words of a token stream, with an open-addressing hash table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.random import mix
from w2vcli.kernels.simd import address_of, load_eight_bytes, prefetch
from w2vcli.kernels.windows import BREAK, DROPPED, Ids

Bytes = NDArray[np.uint8]

PADDING = 8
"""Bytes are read eight at a time, so every buffer needs this many to spare at its end."""
_SPACE, _TAB, _NEWLINE = b" \t\n"
_LOOK_AHEAD = 16
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


class WordTable(NamedTuple):
    """Words by order of first appearance.

    Word i is text[starts[i]:starts[i + 1] - 1], with a space after it. A slot holds a word's
    first eight bytes, then its length and id, so most words are found without reading `text`.
    """

    slots: NDArray[np.uint64]
    text: Bytes
    starts: NDArray[np.int64]
    counts: NDArray[np.int64]


@kernel
def encode(
    block: Bytes,
    size: int,
    table: WordTable,
    words: int,
    ends: Ids,
    hashes: NDArray[np.uint64],
    ids: Ids,
) -> tuple[int, int, int]:
    """Number the tokens of block[:size], adding new words, until the table is full.

    Returns the number of ids written, of words now known, and of bytes used.
    """
    tokens = 0
    for position in range(size):
        byte = block[position]
        ends[tokens] = position
        tokens += (byte == _SPACE) | (byte == _NEWLINE) | (byte == _TAB)

    base, mask = address_of(block), np.uint64(len(table.slots) - 1)
    start = 0
    for token in range(tokens):
        hashes[token] = _hash(base + start, ends[token] - start) & mask
        start = ends[token] + 1

    written, start = 0, 0
    for token in range(tokens):
        upcoming = np.int64(hashes[min(token + _LOOK_AHEAD, tokens - 1)])
        prefetch(address_of(table.slots) + 16 * upcoming)
        length = ends[token] - start
        if length:
            word = _find(table, base + start, length, hashes[token], words)
            if word == words:
                end = table.starts[words] + length + 1
                if words + 1 == len(table.counts) or end + PADDING > len(table.text):
                    return written, words, start
                for offset in range(length):
                    table.text[table.starts[words] + offset] = block[start + offset]
                table.text[end - 1] = _SPACE
                words += 1
                table.starts[words] = end
            table.counts[word] += 1
            ids[written] = word
            written += 1
        ids[written] = BREAK
        written += block[ends[token]] == _NEWLINE
        start = ends[token] + 1
    return written, words, size


@inlined
def _find(table: WordTable, token: int, length: int, slot: np.uint64, new_id: int) -> int:
    """The id of the token at an address. An unknown one takes a slot with `new_id`."""
    slots, head = table.slots, _load_prefix(token, length)
    while slots[slot, 1]:
        if slots[slot, 0] == head and slots[slot, 1] >> _HALF == np.uint64(length):
            word, offset = int(np.int64(slots[slot, 1] & _LOW)), 8
            if length > 8:
                known = address_of(table.text) + table.starts[word]
                while offset < length and _load_prefix(
                    known + offset, length - offset
                ) == _load_prefix(token + offset, length - offset):
                    offset += 8
            if offset >= length:
                return word
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    slots[slot, 0], slots[slot, 1] = head, np.uint64(length) << _HALF | np.uint64(new_id)
    return new_id


@inlined
def _load_prefix(address: int, length: int) -> np.uint64:
    """Up to eight bytes as one number, on a little-endian machine."""
    return np.uint64(load_eight_bytes(address) << np.uint64(64 - 8 * max(1, min(length, 8))))


@inlined
def _hash(token: int, length: int) -> np.uint64:
    value = mix(_load_prefix(token, length))
    for offset in range(8, length, 8):
        value = mix(value ^ _load_prefix(token + offset, length - offset))
    return value


@kernel
def note_places(
    ids: Ids, first_place: int, remaining: NDArray[np.int64], places: NDArray[np.int64]
) -> None:
    """Move each word's entry in `places` to its next occurrence, at most `remaining` times."""
    for position in range(len(ids)):
        word = ids[position]
        if word >= 0 and remaining[word]:
            places[word] = first_place + position
            remaining[word] -= 1


@kernel
def renumber(ids: Ids, new_ids: Ids, keep_dropped: bool) -> int:
    """Replace each id by its entry in `new_ids`, in place, and return how many are left."""
    kept = 0
    for position in range(len(ids)):
        word = new_ids[ids[position]]
        ids[kept] = word
        kept += keep_dropped | (word != DROPPED)
    return kept
