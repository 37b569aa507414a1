"""Stamps: NAME.json beside an output whose format has no place to say where it came from.

A stamp holds the kind of output and the digest of its bytes, so that an edit is noticed.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from w2vcli.errors import W2VError
from w2vcli.files.atomic import atomic_file, flush_to_disk, is_stream

COMPRESSED_SUFFIXES = frozenset({".gz", ".bz2", ".xz", ".zst"})
_OPENING = b'{"generator":"w2v"'


class DamagedStampError(W2VError):
    """A file begins as a stamp does, but cannot be read as one."""


@contextmanager
def stamped_files(
    paths: Sequence[Path], kind: str, facts: Callable[[], Mapping[str, object]] = dict
) -> Iterator[list[BinaryIO]]:
    """Open files that take their names together, with one stamp beside the first of them.

    `facts` is called once they are written, and gives whatever else the stamp should hold.
    """
    with ExitStack() as stack:
        files = [stack.enter_context(atomic_file(path)) for path in paths]
        yield files
        if any(map(is_stream, paths)):
            return
        for file in files:  # A full disk must stop the run before the old stamp is replaced.
            flush_to_disk(file)
        first, *others = (digest(Path(file.name)) for file in files)
        stamp: dict[str, object] = {"generator": "w2v", "kind": kind, "sha256": first}
        if others:
            stamp["companions"] = dict(zip((path.name for path in paths[1:]), others, strict=True))
        text = json.dumps({**stamp, **facts()}, ensure_ascii=False, indent=2)
        with atomic_file(stamp_path(paths[0])) as beside:
            beside.write(text.encode(errors="replace"))


def stamp_path(output: Path) -> Path:
    return Path(f"{output.resolve()}.json")


def begins_as_stamp(head: bytes) -> bool:
    return _opening(head) == _OPENING


def is_stamp(path: Path) -> bool:
    """Whether a file is a stamp. Beside its output, even a stamp's first bytes alone count."""
    with suppress(OSError):
        if path.suffix == ".json" and path.is_file():
            with path.open("rb") as file:
                head = file.read(64)
            is_cut_short = _OPENING.startswith(_opening(head)) and path.with_suffix("").is_file()
            return begins_as_stamp(head) or is_cut_short
    return False


def _opening(head: bytes) -> bytes:
    return b"".join(head[:64].split())[: len(_OPENING)]


def read_stamp(path: Path) -> dict[str, Any]:
    """What the stamp at `path` holds. The result is empty if there is no stamp."""
    return parse_stamp(path.read_bytes(), str(path)) if is_stamp(path) else {}


def parse_stamp(content: bytes, name: str) -> dict[str, Any]:
    with suppress(ValueError):
        stamp = dict(json.loads(content))
        if isinstance(stamp.get("sha256"), str) and isinstance(stamp.get("companions", {}), dict):
            return stamp
    raise DamagedStampError(
        f"{name} is damaged. It tells how the file beside it was made, so write that file again. "
        "To use the file without it, delete the stamp."
    )


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
