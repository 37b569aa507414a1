"""HTML: the text that a browser shows, with each paragraph, heading or cell as a record."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePath
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD, record_too_long
from w2vcli.inputs.formats.fields import Request
from w2vcli.inputs.suffixes import format_suffix

# These follow the HTML standard's own style sheet. Any other element is inline.
_UNSEEN = (
    "annotation, annotation-xml, audio, canvas, datalist, dialog:not([open]), iframe, noembed, "
    "noframes, noscript, rp, rt, script, select, style, svg, template, title, video, "
    "body [hidden]:not([hidden=until-found])"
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
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_XHTML = re.compile(r"\s*<\?xml\b")
# In XHTML an element such as <audio/> is complete. In HTML it takes in what follows it, but the
# author cannot have meant that of these few, which would hide the rest of the page.
_ATTRIBUTES = r"""(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+'|/(?!>))*+"""
_SELF_CLOSED_XHTML = re.compile(rf"<((?!(?:{_VOID})\b)[\w:.-]++){_ATTRIBUTES}/>")
_SELF_CLOSED_HTML = re.compile(rf"(?i)<(script|style|title|iframe|textarea)\b{_ATTRIBUTES}/>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
# React streams a slow part of a page later, in a hidden element that one of these calls moves.
_REACT_CALL = re.compile(r'\$R[CRS]\("([^"]+)","([^"]+)"')
# The parser copies each of these that is left open into every later paragraph, unless renamed.
_FORMATTING = re.compile(r"(?i)(</?)(?=(?:b|big|code|em|font|i|s|small|strike|strong|tt|u)[\s>])")
_NO_TAGS_INSIDE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)", re.DOTALL
)
_TAG = re.compile(rf"<(/?)((?!(?:{_VOID})\b)[a-z][\w:.-]*+)([^<>]*+)>")
_ENDS_AT_THE_NEXT = {"a", "p", "li", "dd", "dt", "td", "th", "tr", "option", "rp", "rt", "sync"}
_CONTAINERS = {"ul", "ol", "dl", "table", "select", "button", "object", "svg", "math"}
_DEEPEST_NESTING = 20_000
_BEFORE_LAST_BLOCK = re.compile(r".+(?=<(?:p|div|li|tr|h\d|br)\b)", re.DOTALL | re.IGNORECASE)


def records(chunks: Iterable[str], request: Request) -> Iterator[str]:
    """A page is parsed whole, and only one that is longer than a record may be in parts."""
    page, line = "", 1
    is_xhtml = format_suffix(PurePath(request.source.name)) == ".xhtml"
    for chunk in chunks:
        is_xhtml |= not page and bool(_XHTML.match(chunk))
        page += chunk
        if len(page) > LONGEST_RECORD:
            part = _BEFORE_LAST_BLOCK.match(page)
            if not part or len(page) - part.end() > LONGEST_RECORD:
                raise record_too_long(request.source, line)
            yield from _visible(part[0], request, is_xhtml)
            line += part[0].count("\n")
            page = "<table><td>" + page[part.end() :]  # Outside a table, cells would run together.
    yield from _visible(page, request, is_xhtml)


def _visible(page: str, request: Request, is_xhtml: bool) -> Iterator[str]:
    from selectolax.lexbor import LexborHTMLParser

    if is_xhtml:
        page = _CDATA.sub(lambda found: html.escape(found[1]), page)
    page = (_SELF_CLOSED_XHTML if is_xhtml else _SELF_CLOSED_HTML).sub(r"<\1></\1>", page)
    _refuse_deep_nesting(page, request)
    page = _FORMATTING.sub(r"\1x-", page)
    tree = LexborHTMLParser(page + "<w2v-end>", scripting=True)
    if not (body := tree.body):
        return
    if not tree.css_first("w2v-end"):
        request.note("it ends inside a tag, comment or script, whose text a browser does not show.")
    if streamed := {name for call in _REACT_CALL.findall(page) for name in call}:
        _show_streamed_parts(body, streamed)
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


def _show_streamed_parts(body: Any, ids: Collection[str]) -> None:
    """Do as React's script would: show the parts that came late, and not their placeholders."""
    placeholders = []
    for node in body.css("[id]"):
        if node.id not in ids:
            continue
        if node.tag == "template":
            placeholders += _placeholder_after(node)
            continue
        # A row of a table comes inside a hidden table of its own.
        wrappers = (node, node.parent, node.parent.parent)
        if hidden := next((each for each in wrappers if "hidden" in each.attributes), None):
            del hidden.attrs["hidden"]
    for node in placeholders:
        node.decompose(recursive=False)


def _placeholder_after(template: Any) -> list[Any]:
    """What stands in for a late part, such as "Loading", between <!--$?--> and <!--/$-->."""
    nodes, depth = [], int(bool(template.prev) and template.prev.html == "<!--$?-->")
    node = template.next
    while node and depth:
        if node.is_comment_node:
            depth += node.html.startswith("<!--$") - (node.html == "<!--/$-->")
        nodes.append(node)
        node = node.next
    return [] if depth else nodes


def _refuse_deep_nesting(page: str, request: Request) -> None:
    """The parser's time grows with the square of the number of open elements."""
    if page.count("<") > _DEEPEST_NESTING and max(_depths(page), default=0) > _DEEPEST_NESTING:
        raise W2VError(
            f"{request.source.name} has elements nested deeper than the limit of "
            f"{_DEEPEST_NESTING:,} levels. Add --input-format text, which only removes the tags."
        )


def _depths(page: str) -> Iterator[int]:
    """About how many elements are open after each start tag, by the main rules of HTML's parser."""
    stack: list[str] = []
    places: dict[str, list[int]] = defaultdict(list)  # Where each name is in the stack.
    containers: list[int] = []

    def close(name: str) -> None:
        place = places[name][-1]
        while len(stack) > place:
            places[stack.pop()].pop()
        while containers and containers[-1] >= place:
            containers.pop()

    for is_end, name, attributes in _TAG.findall(_NO_TAGS_INSIDE.sub("", page.lower())):
        if is_end:
            if places[name]:
                close(name)
        elif not (attributes.endswith("/") and (places["svg"] or places["math"] or name == "svg")):
            if name in _ENDS_AT_THE_NEXT and places[name][-1:] > containers[-1:]:
                close(name)
            if name in _CONTAINERS:
                containers.append(len(stack))
            places[name].append(len(stack))
            stack.append(name)
            yield len(stack)
