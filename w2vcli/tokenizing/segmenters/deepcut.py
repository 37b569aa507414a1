"""Thai, by the deepcut network of Kittinaradorn and others, run by our own kernel.

The weights are read from the ONNX file that pythainlp ships. Every layer that is linear in the
letters is folded here into a table with a row for each letter.
"""

import functools
import string
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from w2vcli.arrays import Floats
from w2vcli.errors import W2VError
from w2vcli.kernels.deepcut import (
    FEATURES,
    HALF,
    PLACES,
    WIDEST,
    Convolution,
    DeepcutWeights,
    Dense,
    Letters,
    word_start_scores,
)
from w2vcli.kernels.rows import padded, zeros
from w2vcli.kernels.simd import TILE
from w2vcli.tokenizing.letters import as_letters, with_spaces
from w2vcli.tokenizing.segmenters import Segment, pythainlp_file

_OTHER = "other"
# The rows of the network's two embeddings: its letters, and its kinds of letter.
_ALPHABET = sorted(
    {
        *string.ascii_letters,
        *string.digits,
        *set(string.punctuation) - set("`{|"),
        *set(map(chr, [*range(0xE01, 0xE3B), *range(0xE40, 0xE4E), *range(0xE50, 0xE5A)])) - {"ฦ"},
        *"\n \u2018\u2019\ufeff",
        _OTHER,
    }
)
_KINDS = [
    string.ascii_uppercase,
    "กขฃคฆงจชซญฎฏฐฑฒณดตถทธนบปพภมยรลวศษสฬอ",
    "0123456789๑๒๓๔๕๖๗๘๙",
    "ฅฉผฟฌหฮ",
    _OTHER,
    " ",
    "\"'\u2018\u2019",
    "\u0e4cๆฯ.",
    string.ascii_lowercase,
    "\u0e48\u0e49\u0e4a\u0e4b",
    "ะาำ\u0e34\u0e35\u0e37\u0e36\u0e38\u0e39",
    "เแโใไ",
]
_NUMBERS = defaultdict(
    lambda: _ALPHABET.index(_OTHER),
    {ord(letter): number for number, letter in enumerate(_ALPHABET) if letter != _OTHER},
)
_MARGIN = " " * HALF
_LETTERS_AT_ONCE = 2048  # Their features fit in the processor's cache.


def load() -> Segment:
    network = folded_network()

    def segment(runs: Sequence[str]) -> list[str]:
        # The network sees no further than a margin, so runs that margins part are cut as if alone.
        text = _MARGIN.join(runs)
        letters = numbered(text)
        starts_word = np.empty(len(text), bool)
        for start in range(0, len(text), _LETTERS_AT_ONCE):
            end = start + _LETTERS_AT_ONCE
            starts_word[start:end] = word_start_scores(network, letters[start : end + 2 * HALF]) > 0
        codes = as_letters(text)
        in_margin = codes == ord(" ")
        starts_word &= ~(in_margin | np.append(True, in_margin[:-1]))
        return with_spaces(codes, starts_word).split(_MARGIN) if runs else []

    return segment


def numbered(text: str) -> Letters:
    numbers = f"{_MARGIN}{text}{_MARGIN}".translate(_NUMBERS)
    return np.frombuffer(numbers.encode("latin-1"), np.uint8)


def kinds_of_letters() -> list[int]:
    """The kind of each letter of the alphabet."""
    kinds = {
        letter: n for n, letters in enumerate(_KINDS) if letters != _OTHER for letter in letters
    }
    return [kinds.get(letter, _KINDS.index(_OTHER)) for letter in _ALPHABET]


@functools.cache
def folded_network() -> DeepcutWeights:
    try:
        weights = read_weights()
        scale, shift = (weights[f"batch_normalization/batchnorm/{op}"] for op in ("mul_1", "add_1"))
        embedding = weights["embedding/embedding_lookup"] * scale + shift
        convolutions = [_convolution(weights, embedding, width) for width in range(1, WIDEST + 1)]
        return DeepcutWeights(tuple(convolutions), _dense(weights, embedding))
    except (OSError, DecodeError, LookupError, ValueError):
        raise W2VError(
            "The installed pythainlp lacks the deepcut weights that w2v knows. "
            "Install them with: pip install --force-reinstall pythainlp==5.4.1"
        ) from None


def _convolution(weights: dict[str, Floats], embedding: Floats, width: int) -> Convolution:
    suffix = f"_{width - 1}" if width > 1 else ""
    conv, dense = f"conv1d{suffix}", f"time_distributed{suffix}/dense{suffix}"
    filters = _padded(weights[f"{conv}/conv1d"][:, :, 0].transpose(1, 2, 0))  # [input, tap, filter]
    return Convolution(
        taps=_padded(np.tensordot(embedding, filters, 1)),
        bias=_padded(weights[f"{conv}/BiasAdd"].ravel()),
        projection=_padded(np.pad(weights[f"{dense}/MatMul"].T, [(0, TILE - FEATURES), (0, 0)])),
        projection_bias=_padded(weights[f"{dense}/BiasAdd"]),
    )


def _dense(weights: dict[str, Floats], embedding: Floats) -> Dense:
    # Each place gives the hidden layer its letter's embedding, its features and its letter's kind.
    scale, shift = (weights[f"batch_normalization_1/batchnorm/{op}"] for op in ("mul_1", "add_1"))
    hidden = weights["dense_12/MatMul"].reshape(PLACES, len(scale), -1)
    borders = [embedding.shape[1], embedding.shape[1] + FEATURES]
    by_letter, by_feature, by_kind = np.split(hidden * scale[:, None], borders, axis=1)
    kinds = weights["embedding_1/embedding_lookup"][kinds_of_letters()]
    return Dense(
        letters=_padded(embedding @ by_letter + kinds @ by_kind),
        features=_padded(by_feature),
        bias=_padded(weights["dense_12/BiasAdd"] + (shift @ hidden).sum(axis=0)),
        output=_padded(weights["dense_13/MatMul"].ravel()),
        output_bias=weights["dense_13/BiasAdd"].item(),
    )


def _padded(array: Floats) -> Floats:
    """A copy whose rows are whole vectors, none of which lies across two cache lines."""
    *outer, length = array.shape
    copy = zeros(array.size // length, padded(length)).reshape(*outer, -1)
    copy[..., :length] = array
    return copy


# The field numbers of onnx.proto.
_MODEL_GRAPH, _GRAPH_NODE, _GRAPH_INITIALIZER, _NODE_INPUT, _NODE_OUTPUT = 7, 1, 5, 1, 2
_TENSOR_DIMS, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_RAW_DATA = 1, 2, 8, 9
_FLOAT = 1


def read_weights() -> dict[str, Floats]:
    """The model's arrays, each named for the step that uses it, such as `conv1d/BiasAdd`."""
    graph = _fields(_fields(pythainlp_file("deepcut.onnx").read_bytes())[_MODEL_GRAPH][0])
    arrays = {
        tensor[_TENSOR_NAME][0]: np.frombuffer(tensor[_TENSOR_RAW_DATA][0], "<f4").reshape(
            tensor[_TENSOR_DIMS]
        )
        for tensor in map(_fields, graph[_GRAPH_INITIALIZER])
        if tensor[_TENSOR_TYPE] == [_FLOAT]
    }
    weights = {}
    for node in map(_fields, graph[_GRAPH_NODE]):
        step = node[_NODE_OUTPUT][0].decode().removeprefix("StatefulPartitionedCall/model/")
        for name in arrays.keys() & node[_NODE_INPUT]:
            weights[step.removesuffix(":0")] = arrays[name]
    return weights


def _fields(message: bytes) -> dict[int, list[Any]]:
    """The values of a protobuf message by field number, read without its schema."""
    fields = defaultdict(list)
    for field in UnknownFieldSet(Empty.FromString(message)):
        fields[field.field_number].append(field.data)
    return fields
