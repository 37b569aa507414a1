"""Everything that older formats need, so that the rest of the package sees only today's.

Each function takes what a file holds, and gives it in today's form. tests/formats/ has files of
every released version. docs/architecture.md describes today's formats.
"""

import importlib
import json
import mmap
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, starmap
from pathlib import PurePath
from types import ModuleType, SimpleNamespace
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zipfile import ZipFile

RECIPE_VERSION = 2
FIRST_ENGINES = ("newmm", "jieba", "spaces", "icu")
"""The engines of a model of format 1 or 2, where it names no other."""
ANY_WORD = "1:0"
"""The short digest that every word matches. Formats 1 and 2 say only that they had stop words."""
ANY_FORMAT = "any"
"""In a checkpoint's fingerprint, an `--input-format` that is not to be compared."""

_SWITCHES = ("keep_case", "keep_punctuation", "keep_emoji", "keep_links", "split_sentences")


def recipe(stored: Mapping[str, Any], was_raw: bool = False) -> Mapping[str, Any]:
    """A recipe from a model, a checkpoint, a stamp, pairs or an index.

    Formats 1 and 2 stored the options of the call, which are true only of text that `was_raw`.
    Format 1 even stored the `--drop` pattern and the paths of word lists, which go here.
    """
    if "version" in stored:
        return stored
    return {
        "version": RECIPE_VERSION,
        "engines": [*(() if "origin" in stored else FIRST_ENGINES), *stored.get("engines", ())],
        **{name: stored.get(name, False) for name in (*_SWITCHES, "merges_variants")},
        "respells_before_phrases": bool(stored.get("merges_variants") and stored.get("phrases")),
        "already_cut": [],
        "dictionary_words": stored.get("dictionary_words") or [],
        "stopword_lists": [],
        "short_stopword_digests": stored.get(
            "stopword_digests", [ANY_WORD] if stored.get("stopwords") else []
        ),
        "phrases": stored.get("phrases", []),
        "phrases_end_at": "removed words" if stored.get("marks_gaps") else "lines",
        "origin": stored.get("origin", "recorded" if was_raw else "assumed"),
    }


def model_info(info: Any) -> Any:
    """What model.json says of how a model was made."""
    corpus = info.get("corpus", {})
    if "text" in info:
        info = {**info, "text": recipe(info["text"], was_raw=corpus.get("input") == "text")}
    if "sources" in corpus and "source_key" not in corpus:  # Format 1 has every file's path.
        paths = corpus["sources"]
        names = [f"{len(paths)} files"] if len(paths) > 1 else [PurePath(p).name for p in paths]
        info = {**info, "corpus": {**corpus, "sources": names, "source_key": None}}
    return info


def is_in_trained_order(words: Sequence[str], counts: Sequence[int], info: Any) -> bool:
    """Format 1 has no checksum of its words, so only their order can show an edit."""
    if "settings" not in info:
        return True
    # Counts fall. Ties go by code point, except after --from.
    ties = [""] * len(words) if "from" in info["settings"] else words
    keys = [(-count, word) for count, word in zip(counts, ties, strict=True)]
    return all(first <= second for first, second in pairwise(keys))


def checkpoint_plan(plan: dict[str, Any], words: bytes, asked: Mapping[str, Any]) -> dict[str, Any]:
    """A checkpoint's plan.json. Format 1 has no recipe, so it gets the one that is `asked` now."""
    version = plan["format_version"]
    if version == 1:
        options = plan["origin"]["options"]
        options["input_format"] = ANY_FORMAT  # One was stored even where none was named.
        text = {**asked, "engines": [*FIRST_ENGINES, *options["engine"]]}
        plan = {"asked": [], "text": text, "words_checksum": zlib.crc32(words), **plan}
    if version < 4:
        # A run ends as it would have when it began.
        plan["may_fit_subwords"] = version == 3
        plan["orders_tree_by_place"] = version > 1
    return plan


def checkpoint_state(
    saved: Mapping[str, Any], words: int, dim: int, is_softmax: bool
) -> dict[str, Any]:
    """A state.npz of format 1, whose rows are padded to 8 floats. Later ones have 16."""
    import numpy as np

    def widened(flat: Any, length: int) -> Any:
        rows = flat.reshape(-1, length + -length % 8)
        return np.pad(rows, [(0, 0), (0, -rows.shape[1] % 16)])

    state = dict(saved)
    if not is_softmax:
        return state | {"weights": widened(state["weights"], dim)}
    # The exact softmax keeps its rows, and then its output bias, in one flat array.
    for name in ("weights", "gradients", "best", "means", "squares"):
        rows, bias = np.split(state[name], [-(words + -words % 8)])
        state[name] = np.append(widened(rows, dim), widened(bias, words))
    return state


def index_contents(
    file: IO[bytes],
) -> tuple[Any, Iterator[tuple[str | None, Iterator[str]]]] | None:
    """For an index of format 1: its header, and each file's name with the texts of its records."""
    import numpy as np

    if file.read(13) != b"w2v index 1\n\0":
        return None
    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    header = json.loads(data[data.rfind(b"\n") :])
    edges, numbers, file_edges = (
        np.frombuffer(data, *header["arrays"][name])
        for name in ("text_edges", "record_texts", "file_edges")
    )

    def texts(start: int, end: int) -> Iterator[str]:
        for number in numbers[start:end].tolist():
            yield data[edges[number] : edges[number + 1]].decode(errors="surrogatepass")

    return header, zip(header["files"], starmap(texts, pairwise(file_edges)), strict=True)


def classifier_file(archive: "ZipFile", arrays: dict[str, Any]) -> tuple[Any, Any]:
    """A classifier of format 1 is a zipped model folder. These are its facts and arrays."""
    import numpy as np

    info = json.loads(archive.read("model.json"))
    lines = archive.read("vocab.tsv").decode().split("\n")[:-1]
    words, counts = zip(*(line.split("\t") for line in lines), strict=True)
    scheme = info["parts"]["subword_scheme"]
    pieces = archive.read("pieces.txt").decode().split("\n")[:-1] if scheme else None
    return _classifier(
        info, list(words), scheme, pieces, arrays | {"counts": np.array(counts, int)}
    )


def pickled_classifier(model: Any) -> tuple[Any, Any]:
    """The same from a pickle of 0.2.0, which holds that model as an object."""
    arrays = {**model.weights, "vectors": model.vectors, "counts": model.counts}
    if not (subwords := model.subwords):
        return _classifier(model.info, model.words, None, None, arrays)
    arrays |= {"piece_vectors": subwords.vectors, "piece_projection": subwords.projection}
    return _classifier(model.info, model.words, subwords.scheme, subwords.ngrams, arrays)


def _classifier(
    info: Any, words: list[str], scheme: str | None, pieces: Any, arrays: dict[str, Any]
) -> tuple[Any, Any]:
    facts = {
        "labels": info["settings"]["labels"],
        "chosen": dict(zip(("vector_weight", "cost"), info["settings"]["chosen"], strict=True)),
        "calibration": {},  # The temperature is part of the weights.
        "needs_drop": False,
        "recipe": info["text"],
        "subword_scheme": scheme,
        "words": words,
        "pieces": pieces,
    }
    hashes, idf = arrays["idf"]
    return facts, arrays | {"hashes": hashes.astype("u4"), "idf": idf}


def pickled_tokenizer(old: Any, _counts: object = None) -> Any:
    """A pickled estimator of 0.2.0 holds a tokenizer. It needs only that one's recipe."""
    digests = sorted(f"{divisor}:{remainder}" for divisor, remainder in old.stopwords.digests)
    return recipe(
        vars(old)
        | {"dictionary_words": sorted(old.dictionary), "stopword_digests": digests}
        | {"phrases": [sorted(pairs) for pairs in old.phrases]}
    )


# A pickle names each class by its module. These are the modules of 0.1.0 and 0.2.0 that have moved.
_MOVED_CLASSES: dict[str, dict[str, Any]] = {
    "text": {},
    "text.settings": {"TextSettings": "tokenizing.settings", "Engine": "tokenizing.segmenters"},
    "text.segmenters": {"Engine": "tokenizing.segmenters"},
    "text.recipe": {"Recipe": SimpleNamespace, "StopWords": SimpleNamespace},
    "text.tokenizer": {"Tokenizer": pickled_tokenizer},
    "texts": {},
    "texts.classifier": {"Classifier": "classifying.classifier"},
}


class _MovedModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        place = _MOVED_CLASSES[self.__name__.removeprefix("w2vcli.")].get(name)
        if place is None:
            raise AttributeError(name)
        is_moved = isinstance(place, str)
        return getattr(importlib.import_module(f"w2vcli.{place}"), name) if is_moved else place


def let_old_pickles_load() -> None:
    for name in _MOVED_CLASSES:
        sys.modules[f"w2vcli.{name}"] = _MovedModule(f"w2vcli.{name}")
