"""The user's dictionary and stop words: UTF-8 files of one entry a line."""

import re
from pathlib import Path

from w2vcli.errors import W2VError
from w2vcli.text.compression import open_binary
from w2vcli.text.normalize import normalize_word
from w2vcli.text.scripts import HAN

_LARGEST_LIST = 64_000_000  # bytes
_JIEBA_ENTRY = re.compile(rf"(?=\S*[{HAN}])(\S+)(?: \d+(?: [a-z]+)?| [a-z]{{1,2}})")


def read_word_list(path: Path | None, keep_case: bool) -> list[str]:
    """The entries as the corpus would spell them, without the columns that may follow them."""
    if path is None:
        return []
    if path.is_fifo() or path.is_char_device():
        raise W2VError(f"{path} is a pipe, but each worker reads the word list. Name a file.")
    with open_binary(path) as file:
        content = file.read(_LARGEST_LIST + 1)
    if len(content) > _LARGEST_LIST:
        raise W2VError(f"{path} is larger than the limit for a word list, {_LARGEST_LIST:,} bytes.")
    not_utf8 = W2VError(f"{path} is not UTF-8 text. Save it as UTF-8, whatever --encoding says.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8 from None
    if "\0" in text:
        raise not_utf8
    entries = set()
    for line in text.splitlines():
        entry = " ".join(normalize_word(line.strip().split("\t")[0], keep_case).split())
        with_frequency = _JIEBA_ENTRY.fullmatch(entry)
        entries.add(with_frequency[1] if with_frequency else entry)
    return sorted(entries - {""})
