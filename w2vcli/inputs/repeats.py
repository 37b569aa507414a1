"""`--dedupe`: telling new lines from repeated ones, in bounded memory."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Self

from w2vcli.errors import W2VError

_CACHE_KIB = 64 * 1024


class SeenLines:
    """The 64-bit hashes of the lines so far, in a nameless SQLite file with a bounded cache."""

    def __init__(self) -> None:
        self.repeats = 0
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHE_KIB};"
            "CREATE TABLE seen (hash INTEGER PRIMARY KEY);"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    def new_lines(self, lines: Iterable[str]) -> Iterator[str]:
        """The lines that have not been seen. Blanks at a line's ends make no difference."""
        try:
            insert = self._database.cursor().execute
            for line in lines:
                if not (text := line.strip()):
                    continue
                digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
                key = int.from_bytes(digest, signed=True)
                if insert("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount:
                    yield line
                else:
                    self.repeats += 1
        except sqlite3.OperationalError as error:
            raise W2VError(
                f"--dedupe cannot write its working file: {error}. Set TMPDIR to a roomier folder."
            ) from None
