"""Raw strings from Python: lists, generators and table columns, with their missing values."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from numbers import Real

from w2vcli.errors import UsageError
from w2vcli.tokenizing.feed import STRINGS, Feed, check_reads_no_files
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import CutRecords, check_aligned, cut_records
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer

Texts = Iterable[str | float | None]
"""Strings, among which None and NaN stand for a missing text."""


def as_texts(texts: Texts) -> Iterator[str]:
    """One string for each item, empty where the value is missing."""
    if isinstance(texts, str | bytes):
        raise UsageError("Give a list of texts, such as [text], and not a single string.")
    # Iterating over a table or a dict would give the names of its columns.
    if isinstance(texts, Mapping) or hasattr(texts, "columns") or getattr(texts, "ndim", 1) != 1:
        raise UsageError('Give one column of texts, such as table["text"], and not a whole table.')
    if not isinstance(texts, Iterable):
        raise UsageError(f"Give a list of texts, and not a {type(texts).__name__}.")
    return (_as_text(number, item) for number, item in enumerate(texts, 1))


def _as_text(number: int, item: object) -> str:
    if isinstance(item, str):
        return item
    if item is None or type(item).__name__ in ("NAType", "NaTType"):  # Those are pandas'.
        return ""
    if isinstance(item, Real):
        # A spreadsheet's reader gives a number for a cell such as 555, and NaN for an empty one.
        return str(item) if item == item else ""
    raise UsageError(
        f"Text {number} is a {type(item).__name__}, not a string. "
        'Join a list of tokens with " ".join(tokens).'
    )


def cut_texts(
    texts: Texts,
    settings: TextSettings,
    tokenizer: Tokenizer,
    workers: int | None,
    longest: int | None = None,
) -> Generator[CutRecords, None, None]:
    """`cut_records` for strings."""
    check_reads_no_files(settings)
    return cut_records(
        Feed([STRINGS], settings, tokenizer, workers, texts=as_texts(texts)), (), longest
    )


def tokenize(
    texts: Texts, text: TextSettings | None = None, *, workers: int | None = None
) -> list[list[str]]:
    """Cut raw strings into words, and return one list of tokens for each.

    Args:
        texts: A list, a table's column or any other iterable. A missing value is an empty text.
        text: How the texts are cut.
        workers: The processes that cut many texts; by default one for each core.
    """
    settings = text or TextSettings()
    check_aligned(settings)
    with closing(
        cut_texts(texts, settings, Tokenizer(Recipe().with_options(settings)), workers)
    ) as groups:
        return [line.decode().split() for group in groups for line in group.lines]
