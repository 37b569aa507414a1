"""From MediaWiki's markup to the prose that a reader sees."""

import html
import re
from collections.abc import Collection

# Wikis accept these for pictures and categories, beside the names in the header of their dump.
UNSEEN_NAMESPACES = frozenset(
    "file image category 文件 档案 檔案 图像 圖像 图片 圖片 分类 分類 ภาพ 그림".split()  # noqa: SIM905
)
# Nothing inside these tags is markup, and only their own closing tag ends them.
_UNPARSED = (
    "nowiki|ref|references|gallery|imagemap|timeline|math|chem|ce|score|graph|mapframe|hiero|"
    "syntaxhighlight|source|pre|code|templatedata|inputbox|includeonly"
)
_BRACKETS = re.compile(
    rf"(?=[<{{}}|])(?:<(?P<tag>{_UNPARSED})(?:\s[^<>]*)?(?<!/)>|(?P<comment><!--)"
    r"|(?P<template>(?<!-)\{\{|\{\{(?!\{))|(?P<table>(?<![^\n: ])\{\||<table(?:\s[^<>]*)?>)"
    r"|(?P<end_template>\}\})|(?P<end_table>(?<![^\n ])\|\}(?!\})|</table\s*>))",
    re.IGNORECASE,
)
_AS_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "[]{}|<>'=_"}
# The templates that stand for words of a sentence, by which of their arguments those are.
_INLINE_TEMPLATE = re.compile(
    r"\s*(?:(?P<first>(?:lang|link)-[a-z-]+|nowrap|nobr|nihongo|ill|le|val|as of|formatnum(?=:))"
    r"|(?P<second>langx?)|(?P<last>tsl|transl|transliteration)|(?P<measure>convert|cvt|রূপান্তর))"
    r"\s*[|:]",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"(?:\[\[[^\[\]]*\]\]|[^|])+")
_ARGUMENT_NAME = re.compile(r"\s*(?:(\d+)|[\w -]+)=")
_MEASURE = re.compile(r"(?:\W*\d\S* (?:(?:to|and|or|by|x|[-–]) )?)*\S*")
_WRAPPED_PARAGRAPH = re.compile(r"^[^\s*#:;=|!].*(?:\n[^\s*#:;=|!-].*)+", re.MULTILINE)
_HEADING_OR_SWITCH = re.compile(r"^=.*=[ \t]*$|__[A-Z]+__|''+|^[*#:;]+|^----+", re.MULTILINE)
_TAG_IN_A_WORD = re.compile(r"</?(?:[biu]|span|small|sub|nowiki)\b[^<>]*>")
_OTHER_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9]*+(?:[\s/][^<>]*)?>")
_LINK = re.compile(r"\[\[(?!https?:)([^\[\]|\n]*+)(?:\|((?:[^\[\]]++|\[(?!\[)|\](?!\]))*+))?\]\]")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+([^\[\]\n]*+)\]")
_MEDIA = re.compile(r":.*\.(?:jpe?g|png|svg|gif|tiff?|og[gva]|webm|webp|pdf|mid|wav)$", re.I)
_OTHER_LANGUAGE = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):\S")
_OTHER_WIKI = re.compile(r"^:?(?:[a-z-]+:(?=\S))*")
# Chinese articles give a word for each region: -{zh-hans:软件; zh-hant:軟體}-
_CONVERSION = re.compile(r"-\{(?:([^{}|]*+)\|)?([^{}]*+)\}-")
_VARIANT = re.compile(r"(?:^|;)(?:[^;]*?=>)?\s*+zh(?:-[a-z]+)?\s*:|;\s*$", re.IGNORECASE)


def prose(wikitext: str, unseen_namespaces: Collection[str]) -> str:
    """An article without its templates, tables, notes, headings, pictures and categories."""

    def label(link: re.Match[str]) -> str:
        title = link[1].strip()
        prefix, colon, _ = title.partition(":")
        if not colon:
            return link[2] or title
        is_unseen = prefix.strip().lower() in unseen_namespaces or _MEDIA.search(title, 1)
        if is_unseen or (not link[2] and _OTHER_LANGUAGE.match(title)):
            return " "
        return link[2] or _OTHER_WIKI.sub("", title)

    text = _without_blocks(wikitext)
    text = _WRAPPED_PARAGRAPH.sub(lambda lines: lines[0].replace("\n", " "), text)
    text = _HEADING_OR_SWITCH.sub("", text)
    text = _OTHER_TAG.sub(" ", _TAG_IN_A_WORD.sub("", text))
    text = _LINK.sub(label, _LINK.sub(label, text))  # A caption has links of its own.
    lines = first_variants(_EXTERNAL_LINK.sub(r"\1", text)).split("\n")
    kept = (
        html.unescape(line).split() for line in lines if not line.lstrip().startswith(("|", "!"))
    )
    return "\n".join(map(" ".join, filter(None, kept)))


def first_variants(text: str) -> str:
    """What MediaWiki's `ConverterRule` shows to a reader who has chosen no variant of Chinese."""

    def shown(rule: re.Match[str]) -> str:
        flags = {flag.strip() for flag in (rule[1] or "").split(";")}
        if "R" not in flags and (flags & {"H", "N", "-"} or flags == {"T"}):
            return ""
        is_plain = "R" in flags or not _VARIANT.match(rule[2])
        return rule[2] if is_plain else _VARIANT.split(rule[2], 2)[1].strip()

    return _CONVERSION.sub(shown, text)


def _without_blocks(wikitext: str) -> str:
    """Take out comments, tables, templates and unparsed tags. One that never closes stays text."""
    kept: list[str] = []
    opened: dict[str, list[int]] = {"template": [], "table": []}  # where in `kept` each began
    never_closed, done = set(), 0
    while found := _BRACKETS.search(wikitext, done):
        kept.append(wikitext[done : found.start()])
        done, kind = found.end(), str(found.lastgroup)
        if kind == "comment":
            end = wikitext.find("-->", done)
            done = end + len("-->") if end >= 0 else len(wikitext)
        elif kind == "tag" and (tag := found["tag"].lower()) not in never_closed:
            if closing := re.compile(rf"</{tag}\s*>", re.IGNORECASE).search(wikitext, done):
                content, done = wikitext[done : closing.start()], closing.end()
                kept.append(content.translate(_AS_ENTITIES) if tag == "nowiki" else " ")
            else:
                never_closed.add(tag)
        elif kind in opened:
            opened[kind].append(len(kept))
        elif starts := opened.get(kind.removeprefix("end_")):
            start = starts.pop()
            kept[start:] = [_template_text(kept[start:]) if kind == "end_template" else " "]
            for others in opened.values():
                while others and others[-1] >= start:
                    others.pop()
    return "".join([*kept, wikitext[done:]])


def _template_text(parts: list[str]) -> str:
    if not (name := _INLINE_TEMPLATE.match(parts[0])):
        return " "
    arguments = []
    for argument in _ARGUMENT.findall("".join(parts), name.end()):
        named = _ARGUMENT_NAME.match(argument)
        if not named or named[1]:
            arguments.append(argument[named.end() if named else 0 :].strip())
    if name["measure"]:  # The unit to convert to, and the precision, follow the measure.
        return _MEASURE.findall(" ".join(arguments))[0] or " "
    chosen = arguments[1:2] if name["second"] else arguments[-1:] if name["last"] else arguments[:1]
    return "".join(chosen)
