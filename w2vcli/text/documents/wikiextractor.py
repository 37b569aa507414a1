"""WikiExtractor's two outputs: articles between <doc> lines, or one JSON object each."""

import html
import re

_DOCS = re.compile(r'\s*<doc id="[^"]*" [^>\n]*title="')
_JSON = re.compile(r'\s*\{"id": ?"?\d+"?, ?("revid": ?"?\d*"?, ?)?"url": ?"[^"]*", ?"title":')
_MARKUP = re.compile(
    r"^<doc id=.*"
    r"|</?[a-zA-Z]+(?:\s+[\w-]+=[^<>\n]{0,2000})?\s*/?>"
    r"|(?a:\b)(?:formula|codice)_\d+"  # stand-ins for maths and code
    r"|__[A-Z]+__"
)
# Chinese articles give a word for each region: -{zh-hans:软件; zh-hant:軟體}-
_REGIONAL_WORDS = re.compile(r"-\{(?:\w\|)?\s*(?:zh[-\w]*:)?([^;{}\n]{0,200})[^{}\n]{0,500}\}-")


def is_docs(head: str, fields: tuple[str, ...]) -> bool:
    return fields in ((), ("doc",)) and bool(_DOCS.match(head))


def is_json(head: str) -> bool:
    return bool(_JSON.match(head))


def strip_markup(text: str) -> str:
    """Remove the tags and stand-ins that WikiExtractor leaves, escaped or not."""
    if "&" in text:
        text = re.sub(r"&(?:amp;)?(#?\w+;)", lambda found: html.unescape("&" + found[1]), text)
    return _MARKUP.sub(" ", _REGIONAL_WORDS.sub(r"\1", text))
