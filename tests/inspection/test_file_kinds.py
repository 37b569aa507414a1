import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vcli.inputs.options import InputFormat
from w2vcli.inspection.file_kinds import guess_kind
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_writing import write_tokens

CATS = "cats eat fish dogs eat rice"
FILES = {
    "table": ("id\tdocument\tlabel\n1\tcats eat fish\t1\n2\tdogs eat rice\t0\n", CATS),
    "quoted": ('"id"\t"body"\n"1"\t"cats eat fish"\n"2"\t"dogs eat rice"\n', CATS),
    "open quote": ('id\tbody\n1\t"cats eat fish\n2\tdogs eat\n3\trice\n', CATS),
    "title": ("Posts,,\nid,body,\n1,cats eat fish,\n2,dogs eat rice,\n", CATS),
    "no header": ("101\tcats eat fish\n102\tdogs eat rice\n", CATS),
    "csv": ('user,body\nann,"cats, eat fish"\nbob,dogs eat rice\n', CATS),
    "semicolons": ("n;post\n1;cats eat fish\n2;dogs eat rice\n", CATS),
    "jsonl": ('{"id": "a", "p": {"t": "cats eat fish"}}\n{"p": {"t": "dogs eat rice"}}\n', CATS),
    "json": ('[\n {"id": "a", "body": "cats eat fish"},\n {"body": "dogs eat rice"}\n]\n', CATS),
    "xml": ("<all>\n<n>1</n><s>cats&nbsp;eat fish</s>\n<s>dogs eat rice</s>\n</all>\n", CATS),
    "html": (f"<!DOCTYPE html>\n<html><script>var x;</script><p>{CATS}</p></html>\n", CATS),
    "dump": (
        "<mediawiki><page><ns>0</ns><revision><text>{{box}}[[cat|cats]] eat fish</text>"
        "</revision></page></mediawiki>\n",
        "cats eat fish",
    ),
    "subtitles": (f"1\n00:00:01,000 --> 00:00:02,000\n{CATS}\n", CATS),
    "SubStation": (f"[Script Info]\n[Events]\nDialogue: 0,1,2,A,,0,0,0,,{CATS}\n", CATS),
    "SAMI": (f"<SAMI>\n<BODY><SYNC Start=1><P Class=EN>{CATS}\n", CATS),
    "conllu": ("# a\n1\tcats" + "\t_" * 8 + "\n2\teat" + "\t_" * 8 + "\n", "cats eat"),
    "tagged": ("Cats/NNS eat/VBP their/PRP$ fish/NN ./.\n", "cats eat their fish"),
    "tagged Chinese": (
        "20200101-01-001-001/m  小猫/n  在/p  [北京/ns  动物园/n]nt  吃/v  鱼/n  。/w\n",
        "小猫 在 北京 动物园 吃 鱼",
    ),
    "wiki markup": ("{{box|a=1}}[[cat|cats]] eat [[fish]]{{cite}}\n", "cats eat fish"),
}


def settings_of(options):
    values = iter(options)
    return TextSettings(
        **{flag[2:].replace("-", "_"): flag == "--no-header" or next(values) for flag in values}
    )


@pytest.mark.parametrize(("content", "words"), FILES.values(), ids=FILES)
def test_the_advice_leads_to_the_words_alone(content, words, tmp_path):
    (tmp_path / "a.txt").write_text(content, "utf-8")
    tokens = io.BytesIO()
    settings = settings_of(guess_kind(content, InputFormat.TEXT).options)
    write_tokens(tmp_path / "a.txt", tokens, settings)
    assert tokens.getvalue().decode().split() == words.split()


@pytest.mark.parametrize(
    ("content", "read_as", "kind"),
    [
        ("2 4\ncat 0.1 -0.2 0.3 1.5e-05\ndog 0.5 0.6 0.7 0.8\n", "text", "word vectors"),
        ("แมวกินปลา\n".encode("cp874").decode("cp1252"), "text", "wrong encoding"),
        ("小猫吃鱼\n".encode().decode("latin-1"), "csv", "wrong encoding"),
        ("แมวของฉันชอบกินปลาทูทอดทุกวัน\n", "tokens", "uncut Thai"),
        ("คนท างานประจ าดื่มน ้าทุกวัน\n", "text", "PDF: Thai"),
        ("\u09c7ছ\u09c7ল\u09bfট বই প\u09c7ড়, আ\u09bfম থা\u09bfক\n", "text", "PDF: Bengali"),
    ],
)
def test_other_kinds(content, read_as, kind):
    assert kind in guess_kind(content, InputFormat(read_as)).kind


@pytest.mark.parametrize(
    "prose",
    [
        "The sea is calm, the sky is grey\nThe boat is gone, the gulls will stay\nWe wait, alone\n",
        "เรือลอยไป\tในทะเล\nลมพัดมา\tเวลาเช้า\nนกบินไป\tไกลจากฝั่ง\n",
        "\tAn indented line.\n\tAnother one.\n\tA third.\n",
        "<p><b>One</b> post</p>\n<p>Another post</p>\n",
        "[1] A note, and/or more.\n{so} it goes\n",
        "Où est passé l'été à Orléans ?\n",
        "",
    ],
)
def test_prose_and_verse_pass(prose):
    assert guess_kind(prose, InputFormat.TEXT) is None


def test_the_advice_for_facebooks_json_works(tmp_path):
    garbled = "แมวกินปลา".encode().decode("latin-1")
    (tmp_path / "a.json").write_text(json.dumps([{"text": garbled}]))
    tokens = io.BytesIO()
    settings = settings_of(guess_kind(garbled, InputFormat.JSON).options)
    write_tokens(tmp_path / "a.json", tokens, settings)
    assert tokens.getvalue().decode() == "แมว กิน ปลา\n"


def test_the_sample_corpora_pass(samples):
    for path in samples.glob("*.txt"):
        assert guess_kind(path.read_text("utf-8"), InputFormat.TEXT) is None


@given(st.lists(st.sampled_from([*'\t\n\r,;"{}[]<>/:1a ', '{"a":', "<?xml", "<a>"])).map("".join))
def test_any_text_gets_a_guess_or_none(text):
    guess = guess_kind(text, InputFormat.TEXT)
    assert guess is None or guess.advice.endswith(":") == bool(guess.options)
