"""Wikipedia: the prose of the articles in an XML dump, and the two outputs of WikiExtractor."""

import html
import re
from collections.abc import Iterator

from w2vcli.errors import W2VError
from w2vcli.inputs.formats.wikitext import UNSEEN_NAMESPACES, first_variants, prose
from w2vcli.inputs.formats.xml_elements import XmlReader
from w2vcli.inputs.sources import Source

DUMP = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<mediawiki[\s>]")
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
    return _LEFT_BY_EXTRACTOR.sub(" ", _TAG_IN_A_WORD.sub("", first_variants(text)))


def articles(chunks: Iterator[str], source: Source) -> Iterator[str]:
    """The prose of each article's latest revision, without redirects or other namespaces."""
    namespaces, has_pages = set(UNSEEN_NAMESPACES), False
    page: dict[str, str] = {}
    for _, _, tag, text in XmlReader(source, _has_wanted_text).read(chunks):
        if tag == "namespace" and text:
            namespaces.add(text.lower())
        elif tag != "page":
            page[tag] = text or ""
        else:
            wikitext = page.get("text", "")
            is_redirect = "redirect" in page or wikitext[:9].upper() == "#REDIRECT"
            if page.get("ns", "0") == "0" and not is_redirect:
                yield prose(wikitext, namespaces)
            page, has_pages = {}, True
    if not has_pages:
        raise W2VError(f"{source.name} has no <page>, so it is not a dump of a wiki.")


def _has_wanted_text(tag: str, attributes: dict[str, str]) -> bool:
    """The namespaces with the keys 6 and 14 are those of pictures and categories."""
    return tag in ("ns", "text") or attributes.get("key") in ("6", "14")
