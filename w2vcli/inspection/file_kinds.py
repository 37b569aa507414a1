"""What a file seems to be when it is not prose, judged by its first lines.

A guess is only reported, with the options that would read the file. It never changes the reading.
"""

import csv
import json
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from w2vcli.inputs.options import InputFormat
from w2vcli.text.scripts import why_not_tokens

_HEAD_CHARACTERS = 1 << 15
_HEAD_LINES = 50
_NUMBER = re.compile(r"[-+]?[\d.,:/-]+")
_CODE = re.compile(r"[\w.:/@#+-]{1,40}", re.ASCII)
_VECTOR_ROW = re.compile(r"\S+(?: -?\d+\.\d+(?:e[-+]?\d+)?){4,}\s*")
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")
_CUE = re.compile(r"(?m)^[\d:]{5,8}[,.]\d{3} --> ")
_ELEMENT_TEXT = re.compile(r"<([\w:.-]++)[^<>]*+>([^<]+)")
_TAGGED = re.compile(r"[^\s/]+/[A-Za-z$.,:]{1,5}\d?(?:\][a-z]+)?")
# The People's Daily corpus also has a number before each line, and tagged [groups of words].
_TAGS = r"^[\d-]+/m|[/\]][A-Za-z$]{1,5}\d?(?=[\s\]]|$)"
_WIKI_MARKUP = r"\{\{[^{}]*\}\}|\[\[[^\[\]|]*\|"
# Other scripts, read as Windows-1252, become long rows of its upper half.
_MISREAD = re.compile(f"[\x80-\xff{bytes(range(0x80, 0xA0)).decode('cp1252', 'ignore')}]{{5,}}")


@dataclass(frozen=True)
class Guess:
    """The file "looks like `kind`". `advice` is a sentence that leads up to `options`."""

    kind: str
    advice: str
    options: tuple[str, ...] = ()


def guess_kind(head: str, read_as: InputFormat) -> Guess | None:
    """What the text that begins with `head` looks like, or None if it may be prose."""
    head = head[:_HEAD_CHARACTERS].lstrip()
    lines = head.split("\n")
    lines = [line for line in lines[:-1] or lines if line.strip()][:_HEAD_LINES]
    if not lines:
        return None
    if read_as is InputFormat.TOKENS:
        reason = why_not_tokens(head)
        options = _format(InputFormat.TEXT)
        return Guess(f"raw text, since {reason}", "To cut it:", options) if reason else None
    if read_as is InputFormat.TEXT and (guess := _other_format(head, lines)):
        return guess
    return _marked_up(head)


def _other_format(head: str, lines: list[str]) -> Guess | None:
    if re.match(r"(?i)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b", head):
        return Guess("a web page", "To read only its visible text:", _format(InputFormat.HTML))
    if re.match(r"(?:<\?xml[^>]*>\s*)?<mediawiki\b", head):
        return Guess("a Wikipedia dump", "To read only its articles:", _format(InputFormat.WIKI))
    # Lines that only have tags in them are prose, and have no root element around them all.
    root = re.match(r"<([\w:.-]+)[^<>]*>\s*<", head)
    if head.startswith("<?xml") or (root and len(re.findall(rf"<{root[1]}[\s>]", head)) == 1):
        lengths: Counter[str] = Counter()
        for element, text in _ELEMENT_TEXT.findall(head):
            lengths[element] += len(text.strip())
        return Guess("XML", "To read only an element's text:", _format(InputFormat.XML, lengths))
    if re.match(r'(?:\[\s*)?\{\s*"', head):
        return _json(head)
    if _CUE.search(head[:500]):
        return Guess("subtitles", "To read only the spoken lines:", _format(InputFormat.SUBTITLES))
    if _most([line for line in lines if not line.startswith("#")], _CONLLU_ROW):
        return Guess("CoNLL-U", "To read only its words:", _format(InputFormat.CONLLU))
    if _most(lines[1:], _VECTOR_ROW):
        return Guess("word vectors", "It needs no training: `w2v neighbors` opens it.")
    return _table(lines, "\t") or _table(lines, ",") or _table(lines, ";")


def _marked_up(head: str) -> Guess | None:
    if _most(head.split(), _TAGGED, 0.7):
        return Guess("words with part-of-speech tags", "To remove the tags:", ("--drop", _TAGS))
    if head.count("[[") + head.count("{{") > 2 + len(head) / 200:
        advice = "Its .xml dump is read as prose. Or, to remove most templates and link targets:"
        return Guess("wiki markup", advice, ("--drop", _WIKI_MARKUP))
    if sum(len(row) for row in _MISREAD.findall(head) if len(set(row)) > 3) > len(head) / 5:
        advice = "Take the original file, and name its own --encoding, such as cp874 or utf-8."
        return Guess("text that was read in the wrong encoding", advice)
    return None


def _json(head: str) -> Guess:
    try:
        first, end = json.JSONDecoder().raw_decode(head, head.index("{"))
        lengths: Counter[str] = Counter()
        for path, text in _strings(first, ""):
            lengths[path] += len(text)
    except (ValueError, RecursionError):  # The first object goes on beyond the head.
        first_line = head.partition("\n")[0]
        end, lengths = len(head if len(first_line) < 3 else first_line), Counter()
    in_lines = head.startswith("{") and "\n" not in head[:end]
    options = _format(InputFormat.JSONL if in_lines else InputFormat.JSON, lengths)
    return Guess("JSON", "To read only one key's text:", options)


def _strings(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, f"{path}.{key}" if path else key)


def _table(lines: list[str], delimiter: str) -> Guess | None:
    is_tsv = delimiter == "\t"
    rows = _even_rows(lines, delimiter)
    columns = {n: cells for n, cells in enumerate(zip(*rows, strict=True), 1) if any(cells[1:])}
    if len(columns) < 2 or (not is_tsv and (len(rows) < 3 or rows[0][1].startswith(" "))):
        return None
    names = {number: cells[0].strip() for number, cells in columns.items()}
    bodies = {number: cells[1:] for number, cells in columns.items()}
    # Verse may have one comma or tab in each line too, but no numbers, codes or labels.
    has_codes = any(
        all(map(_CODE.fullmatch, cells)) for cells in [names.values(), *bodies.values()]
    )
    has_labels = any(all(cells) and len(set(cells)) <= len(cells) / 3 for cells in bodies.values())
    if not has_codes and not has_labels:
        return None
    column = max(bodies, key=lambda number: sum(map(str.isalpha, "".join(bodies[number]))))
    has_header = bool(names[column]) and all(
        len(name) <= 20 and name.count(" ") < 2 and not _NUMBER.fullmatch(name)
        and name not in bodies[number]
        for number, name in names.items()
    )  # fmt: skip
    field = ("--field", names[column]) if has_header else ("--no-header", "--field", str(column))
    options = (*_format(InputFormat.TSV if is_tsv else InputFormat.CSV), *field)
    advice = "To read only the column with most text:"
    return Guess(f"a table of {len(columns)} columns", advice, options)


def _even_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """The rows of the usual width, if most have it. A title or a total may stand apart."""
    # A quote that is never closed swallows rows, and scripts leave those of TSV as they are.
    for quote in ('"', None):
        with suppress(csv.Error):
            rows = [row for row in csv.reader(lines, delimiter=delimiter, quotechar=quote) if row]
            width = statistics.mode(map(len, rows))
            even = [row for row in rows if len(row) == width]
            if len(even) >= max(2, 0.8 * len(rows), 0.5 * len(lines)):
                return [row for row in even if sum(map(bool, row)) > 1]
    return []


def _most(items: list[str], pattern: re.Pattern[str], share: float = 0.9) -> bool:
    return bool(items) and sum(bool(pattern.fullmatch(i)) for i in items) >= share * len(items)


def _format(kind: InputFormat, field_lengths: Counter[str] | None = None) -> tuple[str, ...]:
    """The options for a format, with the field that has most text if any is known."""
    field = ("--field", field_lengths.most_common(1)[0][0]) if field_lengths else ()
    return ("--input-format", kind.value, *field)
