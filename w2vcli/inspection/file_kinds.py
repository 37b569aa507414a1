"""What a file seems to be when it is not prose, judged by its first lines.

A guess is only reported, with the options that would read the file. It never changes the reading.
"""

import json
import re
from collections import Counter
from contextlib import suppress

from w2vcli.inputs.folders import is_word_vectors
from w2vcli.inputs.formats import tables, trees, wikipedia
from w2vcli.inputs.options import InputFormat
from w2vcli.tokenizing.misreadings import Guess, guess_misreading
from w2vcli.tokenizing.scripts import why_not_tokens

_HEAD_CHARACTERS = 1 << 15
_HEAD_LINES = 50
_WEB_PAGE = re.compile(r"(?i)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b")
_CONLLU = re.compile(r"(?:#.*\n)*\d+(?:[-.]\d+)?(?:\t[^\t\n]+){9}\n")
_SUBTITLES = re.compile(
    r"(?:.*\n){0,12}[\d:]{5,8}[,.]\d{3} --> |\[Script Info\]|<sami\b", re.IGNORECASE
)
_BEGINNINGS = [
    (_WEB_PAGE, InputFormat.HTML, "a web page"),
    (wikipedia.DUMP, InputFormat.WIKI, "a Wikipedia dump"),
    (_CONLLU, InputFormat.CONLLU, "CoNLL-U"),
    (_SUBTITLES, InputFormat.SUBTITLES, "subtitles"),
]
_NUMBER = re.compile(r"[-+]?[\d.,:/-]+")
_CODE = re.compile(r"[\w.:/@#+-]{1,40}", re.ASCII)
_ELEMENT_TEXT = re.compile(r"<([\w:.-]++)[^<>]*+>([^<]+)")
_TAGGED = re.compile(r"[^\s/]+/[A-Za-z$.,:]{1,5}\d?(?:\][a-z]+)?")
# The People's Daily corpus also has a number before each line, and tagged [groups of words].
_TAGS = r"^[\d-]+/m|[/\]][A-Za-z$]{1,5}\d?(?=[\s\]]|$)"
_WIKI_MARKUP = r"\{\{[^{}]*\}\}|\[\[[^\[\]|]*\|"
# Other scripts, read as Windows-1252, become long rows of its upper half.
_MISREAD = re.compile(f"[\x80-\xff{bytes(range(0x80, 0xA0)).decode('cp1252', 'ignore')}]{{5,}}")
# For each kind of damage: a vowel sign where no spelling has one, and that sign anywhere.
_PDF_DAMAGE = {
    "Thai with a space and า in the place of ำ": ("[ก-ฮ] [\u0e48-\u0e4b]?า|[\u0e48-\u0e4b] า", "า"),
    "Bengali with its vowel signs before their letters": (
        "(?<![ক-হ\u09bcৎ\u09dc-\u09df\u200c\u200d])[\u09bf\u09c7\u09c8]",
        "[\u09bf\u09c7\u09c8]",
    ),
}


def guess_kind(head: str, read_as: InputFormat) -> Guess | None:
    """What the text that begins with `head` looks like, or None if it may be prose."""
    head = head[:_HEAD_CHARACTERS].lstrip()
    if read_as is InputFormat.TOKENS:
        reason = why_not_tokens(head)
        options = _format(InputFormat.TEXT)
        return Guess(f"raw text, since {reason}", "To cut it:", options) if reason else None

    if read_as is InputFormat.TEXT and (guess := _other_format(head)):
        return guess
    return guess_misreading(head, read_as) or _marked_up(head) or _damaged(head, read_as)


def _other_format(head: str) -> Guess | None:
    for beginning, kind, name in _BEGINNINGS:
        if beginning.match(head):
            return Guess(name, "To read only its text:", _format(kind))
    # Lines that only have tags in them are prose, and have no root element around them all.
    root = re.match(r"<([\w:.-]+)[^<>]*>\s*<", head)
    if head.startswith("<?xml") or (root and len(re.findall(rf"<{root[1]}[\s>]", head)) == 1):
        lengths: Counter[str] = Counter()
        for element, text in _ELEMENT_TEXT.findall(head):
            lengths[element] += len(text.strip())
        return Guess("XML", "To read only an element's text:", _format(InputFormat.XML, lengths))
    if re.match(r'(?:\[\s*)?\{\s*"', head):
        return _json(head)
    if is_word_vectors(head.encode(errors="replace")):
        return Guess("word vectors", "It needs no training: `w2v neighbors` opens it.")
    return _table([line + "\n" for line in head.split("\n")[:-1][:_HEAD_LINES]])


def _marked_up(head: str) -> Guess | None:
    words = head.split()
    if sum(bool(_TAGGED.fullmatch(word)) for word in words) > 0.7 * len(words):
        return Guess("words with part-of-speech tags", "To remove the tags:", ("--drop", _TAGS))
    if head.count("[[") + head.count("{{") > 2 + len(head) / 200:
        advice = "Its .xml dump is read as prose. Or, to remove most templates and link targets:"
        return Guess("wiki markup", advice, ("--drop", _WIKI_MARKUP))
    return None


def _damaged(head: str, read_as: InputFormat) -> Guess | None:
    if sum(len(row) for row in _MISREAD.findall(head) if len(set(row)) > 3) > len(head) / 5:
        kind = "text that was read in the wrong encoding"
        if read_as is InputFormat.JSON:
            return Guess(kind, "If Facebook or Instagram wrote it:", _format(InputFormat.FACEBOOK))
        advice = "Take the original file, and name its own --encoding, such as cp874 or utf-8."
        return Guess(kind, advice)
    for kind, (misplaced, every) in _PDF_DAMAGE.items():
        if len(re.findall(misplaced, head)) > 1 + len(re.findall(every, head)) / 50:
            advice = "Such words cannot be mended with certainty. Read the PDF with OCR instead."
            return Guess(f"text from a PDF: {kind}", advice)
    return None


def _json(head: str) -> Guess:
    lengths: Counter[str] = Counter()
    with suppress(ValueError, RecursionError):  # The first object may go on beyond the head.
        first, _ = json.JSONDecoder().raw_decode(head, head.index("{"))
        lengths.update({name: len(v) for name, v in trees.leaves(first) if isinstance(v, str)})
    return Guess("JSON", "To read only one key's text:", _format(InputFormat.JSON, lengths))


def _table(lines: list[str]) -> Guess | None:
    if not (delimiter := tables.likeliest_delimiter(lines, "\t,;")):
        return None
    found = list(tables.split_rows(lines, delimiter))
    width, count = tables.usual_width(found)
    rows = [cells for _, cells in found if len(cells) == width and sum(map(bool, cells)) > 1]
    columns = {n: cells for n, cells in enumerate(zip(*rows, strict=True), 1) if any(cells[1:])}
    is_prose = delimiter != "\t" and (len(rows) < 3 or rows[0][1].startswith(" "))
    # Verse may have one comma or tab in each line too, but no numbers, codes or labels.
    names = {number: cells[0].strip() for number, cells in columns.items()}
    bodies = {number: cells[1:] for number, cells in columns.items()}
    has_codes = any(all(map(_CODE.fullmatch, c)) for c in [names.values(), *bodies.values()])
    has_labels = any(all(cells) and len(set(cells)) <= len(cells) / 3 for cells in bodies.values())
    if len(columns) < 2 or count < 0.8 * len(found) or is_prose or not (has_codes or has_labels):
        return None
    column = max(bodies, key=lambda number: sum(map(str.isalpha, "".join(bodies[number]))))
    has_header = bool(names[column]) and all(
        len(name) <= 20 and name.count(" ") < 2 and not _NUMBER.fullmatch(name)
        and name not in bodies[number]
        for number, name in names.items()
    )  # fmt: skip
    field = ("--field", names[column]) if has_header else ("--no-header", "--field", str(column))
    options = (*_format(InputFormat.TSV if delimiter == "\t" else InputFormat.CSV), *field)
    advice = "To read only the column with most text:"
    return Guess(f"a table of {len(columns)} columns", advice, options)


def _format(kind: InputFormat, field_lengths: Counter[str] | None = None) -> tuple[str, ...]:
    """The options for a format, with the field that has most text if any is known."""
    field = ("--field", field_lengths.most_common(1)[0][0]) if field_lengths else ()
    return ("--input-format", kind.value, *field)
