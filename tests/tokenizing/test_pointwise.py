"""The pointwise segmenter against a plain version, and the cuts of its three tables."""

import hashlib
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tools.table_learning import Lesson, fit
from w2vcli.tokenizing.cleaning.normalize import normalize
from w2vcli.tokenizing.segmenters import pointwise

ENGINES = ["th-words", "ko-stems", "bn-stems"]
# Model-written runs, with a space at each cut.
CUTS = {
    "th-words": [
        "แมว ชอบ กิน ปลา",
        "ยาย ไป โรงพยาบาล",
        "ราคา ข้าวเปลือก",
        "นาย อนุทิน",
        "ดร. สมชาย",
        "จังหวัด เชียงใหม่",
        "บริษัท แอสตร้าเซนเนก้า",
        "ซื้อ ของ จาก ช้อปปี้",
        "สร้าง เมื่อ พ.ศ.",
        "เด็ก ๆ",
        "ครับ ...",
    ],
    "ko-stems": [
        "학교",
        "학교 에서 는",
        "고양이",
        "고양이 가",
        "바나나",
        "선생님 이",
        "과학자 들 은",
        "먹 었 다",
        "넷플릭스 에서",
    ],
    "bn-stems": [
        "বাংলাদেশ",
        "বাংলাদেশ ের",
        "নদী তে",
        "শিক্ষক দের",
        "বই গুলো",
        "বই টি",
        "বিয়ে",
        "বাজার",
        "বাজার ে",
        "ছেলে",
        "আমরা",
        "করেছে",
    ],
}
each_engine = pytest.mark.parametrize("engine", ENGINES)


def uncut(spaced):
    return normalize(spaced.replace(" ", ""))


def random_runs(engine, count):
    """Slices of the runs above in any order: whole words, and scraps of them."""
    chance, text = random.Random(0), uncut("".join(CUTS[engine]))

    def scrap():
        start = chance.randrange(len(text))
        return text[start : start + chance.randint(1, 14)]

    return ["".join(scrap() for _ in range(chance.randint(1, 4))) for _ in range(count)]


def kind_of(table, word):
    node = 0
    for letter in word:
        child = int(table.base[node]) + ord(letter)
        if not 0 <= child < len(table.parent) or table.parent[child] != node:
            return 0
        node = child
    return table.kind[node]


def row_of(table, ngram):
    hashed = 0
    for letter in ngram:
        hashed = (hashed ^ ord(letter)) * 0x9E3779B1 % 2**32
    return hashed * len(table.ngram_weights) // 2**32


def plain_score(table, run, gap):
    score, margin = 0, " " * 20
    for n in range(1, 6):
        for place, start in enumerate(range(gap + (7 - n) // 2, gap + (7 - n) // 2 - 8, -1)):
            ngram = f"{margin}{run}{margin}"[len(margin) + start :][:n]
            score += int(table.ngram_weights[row_of(table, ngram), place])
    for start in range(gap + 1):
        for end in range(max(gap, start + 1), len(run) + 1):
            if kind := kind_of(table, run[start:end]):
                score += int(table.word_weights[kind, (gap > start) + (gap == end)])
    return score


def plain_cut(table, run):
    cuts = [*(gap for gap in range(1, len(run)) if plain_score(table, run, gap) > 0), len(run)]
    words, start = [], 0
    while start < len(run):
        ends = [cut for cut in cuts if cut > start]
        end = max((end for end in ends if kind_of(table, run[start:end])), default=ends[0])
        words.append(run[start:end])
        start = end
    return " ".join(words)


@each_engine
def test_everyday_words(engine):
    assert pointwise.load(engine, [])(list(map(uncut, CUTS[engine]))) == [
        normalize(spaced) for spaced in CUTS[engine]
    ]


@each_engine
def test_it_cuts_as_the_plain_version_does(engine):
    table, runs = pointwise.read_table(engine), random_runs(engine, 60)
    assert pointwise.load(engine, [])(runs) == [plain_cut(table, run) for run in runs]


@each_engine
@pytest.mark.parametrize("has_dictionary", [False, True])
def test_a_run_is_cut_as_if_alone_into_slices_of_itself(engine, has_dictionary):
    runs = random_runs(engine, 2100)  # more than are cut at once
    segment = pointwise.load(engine, [run[:4] for run in runs[:50]] if has_dictionary else [])
    cuts = segment(runs)
    assert cuts == [segment([run])[0] for run in runs]
    assert ["".join(cut.split(" ")) for cut in cuts] == runs
    assert all("" not in cut.split(" ") for cut in cuts)


@each_engine
def test_no_runs_and_foreign_letters(engine):
    segment = pointwise.load(engine, [])
    assert segment([]) == []
    assert segment(["a", "\U0010ffff"]) == ["a", "\U0010ffff"]


@each_engine
def test_threads_can_share_an_engine(engine):
    segment, runs = pointwise.load(engine, []), random_runs(engine, 500)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(segment, [runs] * 8)) == [segment(runs)] * 8


@each_engine
def test_any_word_of_the_user_is_whole_when_it_stands_alone(engine):
    words = random_runs(engine, 300)
    assert pointwise.load(engine, words)(words) == words


@pytest.mark.parametrize(
    ("engine", "words", "spaced"),
    [
        ("th-words", ["ชอบกิน"], "แมว ชอบกิน ปลา"),
        ("th-words", ["ชอบกิน", "ชอบกินปลา"], "แมว ชอบกินปลา"),
        ("th-words", ["แอสตร้า"], "บริษัท แอสตร้า เซนเนก้า"),
        ("th-words", ["ตา", "พยาบาล"], "ตาราง ของ โรงพยาบาล"),  # parts of known words
        ("th-words", ["ปุ๊กลิโก้"], "ซื้อ ปุ๊กลิโก้ มา"),
        ("ko-stems", ["바다로"], "바다로 는"),
        ("bn-stems", ["নদীতে"], "নদীতে ও"),
        ("bn-stems", ["বাংলা"], "বাংলাদেশ ের"),
    ],
)
def test_words_of_the_user_inside_a_run(engine, words, spaced):
    assert pointwise.load(engine, words)([uncut(spaced)]) == [spaced]


@pytest.mark.parametrize(
    ("engine", "digest"),
    [
        ("th-words", "bd7274d65b993ad8"),
        ("ko-stems", "1a4ed73513d225cb"),
        ("bn-stems", "58e71c3547d166a3"),
        ("ko-lemmas", "129acc3485037163"),
        ("bn-words", "37b2166e46c688f0"),
    ],
)
def test_a_table_never_changes_since_models_know_it_by_name(engine, digest):
    with np.load(pointwise.TABLES / f"{engine}.npz") as table:
        arrays = b"".join(array.tobytes() for array in table.values())
    assert hashlib.sha256(arrays).hexdigest()[:16] == digest
    assert (pointwise.TABLES / f"{engine}.npz").stat().st_size < 3_000_000


def test_cutting_loads_no_compiler():
    script = (
        "import sys; from w2vcli.tokenizing.segmenters import pointwise; "
        "pointwise.load('th-words', [])(['\\u0e01']); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


def test_a_table_learns_its_lesson_and_the_same_each_time():
    chance, words = random.Random(0), ["sea", "seal", "gull", "boat", "sails", "on", "a"]
    runs = [" ".join(chance.choices(words, k=5)) for _ in range(600)]
    lesson = Lesson(runs[:500], dict.fromkeys(words, 100), names=["gullboatgull"])
    table = fit(lesson, 2**12, epochs=3)
    segment = pointwise.segmenter(table, [])
    unseen = [run for run in runs[500:] if "gull boat gull" not in run]
    assert segment(list(map(uncut, unseen))) == unseen
    assert segment(["agullboatgull"]) == ["a gullboatgull"]
    assert all(map(np.array_equal, table, fit(lesson, 2**12, epochs=3)))
