"""Random numbers as a pure function of a state that the caller carries (SplitMix64)."""

import numpy as np

from w2vcli.kernels.compiling import inlined

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


@inlined
def mix(bits: np.uint64) -> np.uint64:
    """Scramble 64 bits, one to one."""
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@inlined
def draw(state: np.uint64, bound: int) -> tuple[np.uint64, np.int64, np.uint32]:
    """The next state, a number below `bound`, and 32 more random bits to toss a coin with."""
    state += _STEP
    bits = mix(state)
    return state, np.int64(((bits >> _HALF) * np.uint64(bound)) >> _HALF), np.uint32(bits & _LOW)


@inlined
def peek(state: np.uint64, bound: int, draws: int) -> np.int64:
    """The number that `draw` will give after so many other draws."""
    return draw(state + np.uint64(draws) * _STEP, bound)[1]
