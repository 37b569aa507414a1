"""Removing what is not prose: HTML tags and entities, and links.

Every line break stays where it is. Each pattern here is bounded, or cannot fail after a long
match, so that cleaning takes linear time.
"""

import html
import re
from collections import Counter
from collections.abc import Callable
from html.entities import html5

from w2vcli.tokenizing.cleaning.lines import mend_lines_at

GAP = "\ufdd0"
"""The token for removed words, where they are marked. It is a noncharacter, so no text has it."""


_ENTITY = re.compile(
    r"&(?:amp;){0,3}(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)"
)

# The HTML elements that can stand inside a word.
_INLINE = (
    "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|q|s|small|span|strike|strong|sub|sup|tt|u|wbr"
)
_INLINE_TAGS = frozenset(_INLINE.split("|"))
# Titles stand in angle brackets too, as in <Time>. So a bare tag counts only if it has a known
# name in one case. NE, AB and POEM mark names, abbreviations and verse in cut Thai corpora.
_KNOWN = (
    f"{_INLINE}|article|aside|blockquote|body|br|button|caption|center|dd|div|dl|dt|figcaption|"
    "figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|li|nav|ol|p|pre|ref|section|table|"
    "tbody|td|tfoot|th|thead|title|tr|ul"
)
_NAME = r"[A-Za-z][A-Za-z0-9:-]{0,30}+"
_VALUE = r"""(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s"'<>]++)"""
_TAG = (
    rf"(?:(?:{_KNOWN}|{_KNOWN.upper()}|NE|AB|POEM|Br) ?|/{_NAME} ?|{_NAME} ?/"
    rf"|{_NAME}(?: ++[a-z-]++(?= )){{0,3}} ++{_NAME}={_VALUE}(?: *+{_NAME}(?:={_VALUE})?)*+ *+/?"
    r"|!(?i:doctype) [^<>\n]*+|!--[^<\n]{0,2000}?--)>"
)
_CODE = r"(?:script|style)\b[^<>\n]*+>(?:[^<\n]++|<(?!/?(?:script|style)\b))*+</(?:script|style)>"
_TAGS = re.compile(rf"<(?:{_CODE}|{_TAG})(?:<(?:{_CODE}|{_TAG}))*+")
_TAG_NAME = re.compile(r"<(/?)([^\s/>]*)")


def strip_html(text: str, removed: Counter[str]) -> str:
    """Decode entities and remove tags."""

    def decode(found: re.Match[str]) -> str:
        if not found[1].startswith("#") and found[1] not in html5:
            return found[0]
        removed["entities"] += 1
        return re.sub("[\r\n]", " ", html.unescape("&" + found[1]))

    def blank(found: re.Match[str]) -> str:
        slashes, names = zip(*_TAG_NAME.findall(found[0].lower()), strict=True)
        removed["HTML tags"] += len(names)
        # One element that ends where another begins, as in a row of links, parts two words.
        return "" if _INLINE_TAGS.issuperset(names) and len(set(slashes)) == 1 else " "

    if "&" in text:
        text = _ENTITY.sub(decode, text)
    return _TAGS.sub(blank, text) if "<" in text else text


# A link is ASCII apart from accented Latin letters, so Thai or Chinese that follows it stays.
_IN_PATH = r"[A-Za-z0-9\xc0-\u024f\-._~:/?#@!$&'*+,;=%]"
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}*+\))*(?<![.,;:!?'])"
_LABEL = r"[a-z0-9][a-z0-9-]{0,62}+"
_GENERIC = "com|net|org|edu|gov|info|biz"
_COUNTRY = "th|cn|tw|hk|kr|jp|bd|in|uk|au|sg|my|la"
_SHORT = "ly|gl|be|me|co|io|ee|tv|cc|gg|to|it|de|fr|ru|us|app"
_LINK = re.compile(
    rf"(?:https?|ftp)://{_PATH}"
    rf"|(?<![a-z0-9._%+-])(?P<mail>(?:mailto:)?[a-z0-9._%+-]{{1,64}}+@(?:{_LABEL}\.){{1,8}}[a-z]{{2,24}}+)"
    rf"|(?<![a-z0-9])www\.(?=[a-z0-9]){_PATH}"
    # Without a scheme, a name such as Amazon.com or ASP.NET is a link only if a path follows it.
    rf"|(?<![a-z0-9.-])(?:{_LABEL}\.){{1,8}}"
    rf"(?:(?-i:{_GENERIC}|{_COUNTRY}|{_SHORT})/(?=[a-z0-9@#?%]){_PATH}"
    rf"|(?:{_GENERIC}|co|ac|go|or|in)\.(?:{_COUNTRY})(?![a-z0-9])(?:/{_PATH})?)",
    re.IGNORECASE | re.ASCII,
)
# Two patterns that each begin with a fixed character are faster than one that has both.
_SIGNS_OF_A_LINK = re.compile(r"\.[A-Za-z]{2}"), re.compile("://")


def replace_links(text: str, replacement: Callable[[str], str], found_kinds: Counter[str]) -> str:
    """Put what `replacement` makes of it in the place of each link and mail address."""

    def replace(found: re.Match[str]) -> str:
        found_kinds["mail addresses" if found["mail"] else "links"] += 1
        return f" {replacement(found[0])} "

    # The full pattern is slow, so it sees only the lines that may have a link.
    places = sorted(found.start() for sign in _SIGNS_OF_A_LINK for found in sign.finditer(text))
    return mend_lines_at(text, places, lambda line: _LINK.sub(replace, line))
