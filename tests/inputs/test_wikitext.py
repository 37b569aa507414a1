import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.inputs.formats.wikitext import UNSEEN_NAMESPACES, prose

SHOWN = {
    "猫[[分类:动物]][[分類:寵物|猫]][[文件:a.djvu|thumb|一只[[猫]]]][[ภาพ:a|b]]": "猫",
    "-{H|zh-cn:软件;zh-tw:軟體;}--{T|zh-cn:甲}--{-|zh-cn:甲}--{H|甲=>zh-tw:乙;}-猫": "猫",
    "-{zh-hans;zh-hant|小猫}--{A|zh-cn:吃;zh-tw:食}--{鱼}-": "小猫吃鱼",
    "-{zh-hans :\n[[软件]]; zh-hant : [[軟體]]}--{甲;乙}--{R|zh:丙}-": "软件甲;乙zh:丙",
    "甲-{{{lang|en|cat}}}-乙{{lang|en|-{dog}-}}": "甲cat乙dog",
    "a {{box|<math>b^{c^{2}}</math> no}} d<ref>e <math>}}</math> no</ref>": "a d",
    "a <math>{{x}</math> b <math>y^{z^{2}}</math> c <math>{|x|}</math> d": "a b c d",
    "<nowiki>{{</nowiki> a <nowiki>}} [[b]] <!--</nowiki> c": "{{ a }} [[b]] <!-- c",
    "a <math>b {{c d": "a b c d",
    "[[Help:Knots|knots]] [[:Category:Boats|boats]] [[wikt:jib]] [[de:Boot]]": "knots boats jib",
    "[[Ox: a film]] [[mod: a game]] [[http://example.org site]]": "Ox: a film mod: a game [ site]",
    "{{convert|42|km|mi|0|a=b}}, {{convert|1|to|2|m}}, {{formatnum:900}}": "42 km, 1 to 2 m, 900",
    "{{lang|fr|[[Ane|un âne]]|a=b}} {{Nowrap|1=an ox}} {{lang-de|Kuh}}": "un âne an ox Kuh",
    "在{{link-en|河谷|Valley}}研究{{tsl|en|Soil|土壤}}": "在河谷研究土壤",
    "a long\nsentence\n\nanother\n* an item\nmore": "a long sentence\nanother\nan item\nmore",
    "a<table><tr><td><table><td>no</table>no</table>b": "a b",
}


@pytest.mark.parametrize(("markup", "shown"), SHOWN.items())
def test_markup_gives_what_the_wiki_shows(markup, shown):
    assert prose(markup, UNSEEN_NAMESPACES) == shown


def wrapped(inner):
    forms = ["{{box|%s}}", "\n{|\n|%s\n|} ", "{{box|<math>}}</math>%s}}", "{{box|<!--}}-->%s}}"]
    return st.builds(str.__mod__, st.sampled_from(forms), st.lists(inner, max_size=3).map(" ".join))


INSIDE = st.recursive(st.sampled_from(["no", "[[a|no]]", "<ref>{{</ref>"]), wrapped, max_leaves=5)


@given(st.lists(wrapped(INSIDE), max_size=3))
def test_blocks_go_and_the_prose_between_them_stays(blocks):
    text = "".join(f"{block} word " for block in blocks)
    assert prose(text, UNSEEN_NAMESPACES).split() == ["word"] * len(blocks)


SCRAPS = [
    "{{",
    "}}",
    "{{lang|",
    "{{convert|",
    "\n{|",
    "\n|}",
    "[[",
    "]]",
    "-{",
    "}-",
    "|",
    "zh:",
    ";",
]


@given(st.lists(st.sampled_from([*SCRAPS, "<ref>", "</ref>", "<nowiki>", "a"])).map("".join))
def test_no_broken_markup_takes_the_prose_before_it(markup):
    assert prose(f"word {markup}", UNSEEN_NAMESPACES).startswith("word")
