"""HTML: the text that a browser shows, with each paragraph, heading or cell as a record."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD, record_too_long
from w2vcli.inputs.formats.fields import Request

# These follow the HTML standard's own style sheet. Any other element is inline.
_UNSEEN = (
    "annotation, annotation-xml, audio, canvas, datalist, dialog:not([open]), iframe, noembed, "
    "noframes, noscript, rp, rt, script, select, style, svg, template, title, video, body [hidden]"
)
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, dialog, div, dl, "
    "dt, fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, "
    "legend, li, main, menu, nav, ol, p, pre, section, summary, table, td, textarea, th, ul, "
    "sync"  # a cue of SAMI subtitles
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_RECORD_END, _LINE_END = "\x1e", "\x1f"
_UNSPACED = "[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff01-\uff60\U00020000-\U000323af]"
_WRAPPED = re.compile(rf"\n(?<={_UNSPACED}\n)[ \t\n]*(?={_UNSPACED})")
# In XHTML these are complete. In HTML they would take in the rest of the page.
_SELF_CLOSED = re.compile(r"<(?:script|style|title|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)
# The parser copies each of these that is left open into every later paragraph, unless renamed.
_FORMATTING = re.compile(r"(?i)(</?)(?=(?:b|big|code|em|font|i|s|small|strike|strong|tt|u)[\s>])")
_NESTING_TAG = re.compile(r"<(/?)(?!(?:[pa]|[bh]r|img|input|li|d[dt]|t[dhr]|option|sync)\b)(\w+)")
_MOST_UNCLOSED = 20_000
_BEFORE_LAST_BLOCK = re.compile(r".+(?=<(?:p|div|li|tr|h\d|br)\b)", re.DOTALL | re.IGNORECASE)


def records(chunks: Iterable[str], request: Request) -> Iterator[str]:
    """A page is parsed whole, and only one that is longer than a record may be in parts."""
    page, line = "", 1
    for chunk in chunks:
        page += chunk
        if len(page) > LONGEST_RECORD:
            part = _BEFORE_LAST_BLOCK.match(page)
            if not part or len(page) - part.end() > LONGEST_RECORD:
                raise record_too_long(request.source, line)
            yield from _visible(part[0], request)
            line += part[0].count("\n")
            page = "<table><td>" + page[part.end() :]  # Outside a table, cells would run together.
    yield from _visible(page, request)


def _visible(page: str, request: Request) -> Iterator[str]:
    from selectolax.lexbor import LexborHTMLParser

    _refuse_deep_nesting(page, request)
    page = _FORMATTING.sub(r"\1x-", _SELF_CLOSED.sub("", page))
    tree = LexborHTMLParser(page + "<w2v-end>", scripting=True)
    if not (body := tree.body):
        return
    if not tree.css_first("w2v-end"):
        request.note("it ends inside a tag, comment or script, whose text a browser does not show.")
    styled = body.css("body [style]")
    hidden = [node for node in styled if _HIDDEN_STYLE.search(node.attributes["style"] or "")]
    for node in [*hidden, *body.css(_UNSEEN)]:
        node.decompose(recursive=False)
    for node in body.css("img, input, sup, * + a"):  # with footnote marks, and links in a row
        if node.tag != "a" or (node.prev and node.prev.is_element_node):
            node.insert_before(" ")
    for node in body.css("br"):
        node.insert_before(_LINE_END)
    for node in body.css(_BLOCKS):
        node.insert_before(_RECORD_END)
        node.insert_after(_RECORD_END)
    for node in reversed(body.css("pre")):
        node.replace_with(node.text().replace("\n", _LINE_END))
    for block in _WRAPPED.sub("", body.text()).split(_RECORD_END):
        if block.strip():
            lines = (" ".join(line.split()) for line in block.split(_LINE_END))
            yield "\n".join(filter(None, lines))


def _refuse_deep_nesting(page: str, request: Request) -> None:
    """The parser's time grows with the square of the number of open elements."""
    if page.count("<") > _MOST_UNCLOSED:
        tags = Counter(_NESTING_TAG.findall(page.lower()))
        if sum(max(n - tags["/", name], 0) for (_, name), n in tags.items()) > _MOST_UNCLOSED:
            raise W2VError(
                f"{request.source.name} has more than the limit of {_MOST_UNCLOSED:,} elements "
                "that never end. Read it with --input-format text, which removes the tags."
            )
