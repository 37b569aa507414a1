"""Wikipedia: the prose of the articles in an XML dump, and the two outputs of WikiExtractor."""

import html
import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.inputs.formats.xml_elements import XmlReader
from w2vcli.inputs.sources import Source

_DUMP = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<mediawiki[\s>]")
_DOC_START = re.compile(r'\s*<doc id="[^"]*" [^>\n]*title="')
_JSON_ARTICLE = re.compile(
    r'\s*\{"id": ?"?\d+"?, ?("revid": ?"?\d*"?, ?)?"url": ?"[^"]*", ?"title":'
)
_LINES_TO_JUDGE = 20
_LEFT_BY_EXTRACTOR = re.compile(
    r"^<doc id=.*"
    r"|</?[a-zA-Z][a-zA-Z0-9]*+(?:\s+[\w-]+=[^<>\n]{0,2000})?\s*/?>"
    r"|(?a:\b)(?:formula|codice)_\d+"  # stand-ins for maths and code
    r"|__[A-Z]+__"
)
_TAG_IN_A_WORD = re.compile(r"<a href=[^<>\n]{0,2000}>|</a>(?!<a )|</?[bi]>")
# Chinese articles give a word for each region: -{zh-hans:软件; zh-hant:軟體}-
_REGIONAL_WORDS = re.compile(r"-\{(?:\w\|)?\s*(?:zh[-\w]*:)?([^;{}\n]{0,200})[^{}\n]{0,500}\}-")


def is_dump(head: str) -> bool:
    return bool(_DUMP.match(head))


def is_extracted_docs(head: str) -> bool:
    """Whether `head` has articles between <doc> lines: from its start, or else several."""
    lines = head.split("\n")
    starts = sum(line.startswith("<doc ") and bool(_DOC_START.match(line)) for line in lines)
    return "</doc>" in map(str.strip, lines) and (starts > 2 or bool(_DOC_START.match(head)))


def is_extracted_json(head: str) -> bool:
    lines = [line for line in head.split("\n", _LINES_TO_JUDGE) if line.strip()]
    return sum(bool(_JSON_ARTICLE.match(line)) for line in lines) > len(lines) / 2


def strip_extracted(text: str) -> str:
    """Remove the tags and stand-ins that WikiExtractor leaves, escaped or not."""
    if "&" in text:
        text = re.sub(r"&(?:amp;)?(#?\w+;)", lambda found: html.unescape("&" + found[1]), text)
    return _LEFT_BY_EXTRACTOR.sub(" ", _TAG_IN_A_WORD.sub("", _REGIONAL_WORDS.sub(r"\1", text)))


def articles(chunks: Iterator[str], source: Source) -> Iterator[str]:
    """The prose of each article's latest revision, without redirects or other namespaces."""
    reader = _DumpReader(source)
    for (wikitext,) in reader.read(chunks):
        yield prose(wikitext, reader.namespaces)
    if not reader.has_pages:
        raise W2VError(f"{source.name} has no <page>, so it is not a dump of a wiki.")


class _DumpReader(XmlReader):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.has_pages = False
        self.namespaces = {"file", "image", "category", "media"}
        self._page: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("namespace", "ns", "text", "redirect"):
            self.begin_text()

    def end(self, tag: str) -> None:
        if tag == "namespace":
            self.namespaces.add(self.take_text().lower())
        elif tag in ("ns", "text", "redirect"):
            self._page[tag] = self.take_text()
        elif tag == "page":
            page, self._page, self.has_pages = self._page, {}, True
            text = page.get("text", "")
            is_redirect = "redirect" in page or text[:9].upper() == "#REDIRECT"
            if page.get("ns", "0") == "0" and not is_redirect:
                self.finished.append([text])


_NOT_PROSE = (
    "ref|references|gallery|imagemap|timeline|math|chem|ce|score|graph|mapframe|hiero|"
    "syntaxhighlight|source|pre|code|table|templatedata|inputbox|includeonly"
)
_BRACKETS = re.compile(
    r"(?=[<{}|])(?:(?P<open><!--|\{\{|(?<![^\n: ])\{\|"
    rf"|<(?:{_NOT_PROSE})(?:\s[^<>]*)?(?<!/)>)"
    rf"|\}}\}}|(?<![^\n ])\|\}}(?!\}})|</(?:{_NOT_PROSE})\s*>)",
    re.IGNORECASE,
)
_HEADING_OR_SWITCH = re.compile(r"^=.*=[ \t]*$|__[A-Z]+__|''+|^[*#:;]+|^----+", re.MULTILINE)
_OTHER_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9]*+(?:[\s/][^<>]*)?>")
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|svg|gif|tiff?|og[gva]|webm|webp|pdf|mid|wav)\s*$", re.IGNORECASE
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
# The parser takes more than linear time on brackets that never close, so it gets little at a time.
_MOST_LINKS_AT_A_TIME = 500


def prose(wikitext: str, namespaces: Collection[str]) -> str:
    """An article without its templates, tables, notes, headings, pictures and categories."""
    try:
        import mwparserfromhell
    except ImportError:
        raise W2VError(
            "A Wikipedia dump needs a parser that has no wheel for this Python. "
            "Use Python 3.13, or with a C compiler run: pip install mwparserfromhell"
        ) from None

    text = _REGIONAL_WORDS.sub(r"\1", _without_blocks(wikitext))
    text = _OTHER_TAG.sub(_blank_for_tag, _HEADING_OR_SWITCH.sub("", text))
    parts = []
    for part in _portions(text):
        nodes = mwparserfromhell.parse(part, skip_style_tags=True).nodes if "[" in part else [part]
        parts.append(html.unescape("".join(_shown(node, namespaces) for node in nodes)))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return "\n".join(line for line in lines if line and line[0] not in "|!")


def _without_blocks(wikitext: str) -> str:
    """Remove comments, templates, tables and notes. They are most of a dump, and slow to parse."""
    kept: list[str] = []
    opened: list[tuple[str, int]] = []  # each with the length of `kept` where it began
    awaited: dict[str, int] = {}
    done = 0
    while found := _BRACKETS.search(wikitext, done):
        kept.append(wikitext[done : found.start()])
        done = found.end()
        kind = {"{{": "}}", "{|": "|}"}.get(found[0], found[0])
        if kind.startswith("<") and kind != "<!--":
            kind = re.findall(r"\w+", kind.lower())[0]
        if kind == "<!--":
            end = wikitext.find("-->", done)
            done = end + len("-->") if end >= 0 else len(wikitext)
        elif found["open"]:
            opened.append((kind, len(kept)))
            awaited[kind] = awaited.get(kind, 0) + 1
        # A block that never closes stays as text, as it does on the wiki.
        while not found["open"] and awaited.get(kind):
            innermost, length = opened.pop()
            awaited[innermost] -= 1
            if innermost == kind:
                kept[length:] = [" "]
                break
    return "".join([*kept, wikitext[done:]])


def _blank_for_tag(found: re.Match[str]) -> str:
    return "" if re.match(r"</?(?:[biu]|span|small|sub|nowiki)\b", found[0]) else " "


def _portions(text: str) -> Iterator[str]:
    for paragraph in re.split(r"(?<=\n\n)", text):
        starts = [found.start() for found in re.finditer(r"\[+", paragraph)]
        borders = [0, *starts[_MOST_LINKS_AT_A_TIME::_MOST_LINKS_AT_A_TIME], len(paragraph)]
        yield from (paragraph[start:end] for start, end in itertools.pairwise(borders))


def _shown(node: Any, namespaces: Collection[str]) -> str:
    """What a reader sees of a node: its text, or a link's label."""
    kind = type(node).__name__
    if kind == "ExternalLink":
        label = node.title
    elif kind == "Wikilink":
        title = str(node.title).strip()
        prefix, colon, _ = title.partition(":")
        is_translation = node.text is None and _LANGUAGE.fullmatch(prefix)
        is_special = prefix.strip().lower() in namespaces or is_translation or _MEDIA.search(title)
        label = None if prefix and colon and is_special else node.text or node.title
    else:
        return str(node)
    return "".join(_shown(inner, namespaces) for inner in label.nodes) if label else " "
