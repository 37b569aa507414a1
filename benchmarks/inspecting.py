"""`w2v inspect --new-words`: the planted names that it finds, and its cost beside `tokenize`.

    python -m benchmarks.inspecting names THAI_OR_CHINESE.txt
    python -m benchmarks.inspecting time CORPUS.txt ...
    python -m benchmarks.inspecting memory CORPUS.txt ...

Further options, such as --engine nlpo3, are passed on to w2v.
"""

import argparse
import itertools
import random
import re
import resource
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measure import W2V, measure

# Model-written after the score was settled. The score must not be tuned on them.
THAI_NAMES = {
    "brands": "เวลโทรนิก้า ซีลาแม็กซ์ ฟินโนร่า ดูราเพล็กซ์ ออมนิเวีย เทอร์ราลิงก์ พาราโซนิค คลีโอเมด "
    "นิวโรแซน แกร็บโกลด์",
    "foreign people": "คาซูมิโร่ ดมิทรอฟ วันเดอร์เบิร์ก พัคจีฮวาน อิบราฮิโมฟ โอคอนเนลลี่ "
    "ซานติเอโร เหวียนวันทัน มุลเลอร์มันน์ ทากาเนะ",
    "Thai people": "ภูริณัฐวดี ธีรโชติกานต์ สิริวัฒนโกศล กัญญาณัฐชา รัตนเมธากุล พรหมสุรินทร์ "
    "วชิรญาณ์ อินทรวิมล เจริญทรัพย์ไพศาล นภัสวรินทร์",
    "places": "หนองกระทิงดำ บางตะไคร้ ห้วยสะแบง โนนตาเพ็ง เขาชะงุ้ม คลองลำพะเนียง ทุ่งกะโล่ "
    "ดงมะไฟงาม แม่ละอุ่น เกาะปูยอ",
    "short, or of common words": "โมบะ ซาเร ลีกู้ มาดีนา ตามีโก ดีมาโน่ ไปรยาดา นาทีโอ้ ใจฟูมาร์ท บ้านปันรัก",
}
CHINESE_NAMES = {
    "foreign": "卡洛維茲 薩爾蒙德 布里坦諾夫 奧倫貝克 米拉索瓦 杜蘭特里 費奧納爾 "
    "格魯辛 泰米洛 瓦西連科",
    "people": "陳曜璿 林沛棻 歐陽靖珩 黃翊綸 周芷蘅 吳秉叡 司徒婉晴 蘇煜 何振嶽 葉青嵐",
    "others": "青嵐嶺 白鷺潭鄉 星曜達 雲棲塢 金滿堡 落雁磯 捷立訊 藍鵲灣 萬禾豐 東霖科",
}
TIMES, FIRST = 30, 1000
FRAMES = ["{}", "{}", " {} ", " {}", "{} "]


def plant(lines, tokens, names, generator):
    """Put each name after a random token of TIMES random lines, with or without spaces."""
    long_enough = [number for number, line in enumerate(tokens) if line.count(" ") >= 5]
    places = {}
    for name, _ in itertools.product(names, range(TIMES)):
        number, end, ends = generator.choice(long_enough), 0, [0]
        for token in tokens[number].split():
            if (start := lines[number].find(token, end, end + 100)) >= 0:
                ends.append(end := start + len(token))
        frame = generator.choice(FRAMES) if re.match("[ก-๛]", name) else "{}"
        places.setdefault(number, []).append((generator.choice(ends), frame.format(name)))
    for number, planted in places.items():
        for at, text in sorted(planted, reverse=True):
            lines[number] = lines[number][:at] + text + lines[number][at:]


def names(corpora, folder, options):
    def run(*arguments):
        command = [*W2V, *map(str, arguments), *options]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode()

    planted, words = folder / "planted.txt", folder / "words.txt"
    for corpus in corpora:
        text = corpus.read_text("utf-8")
        kinds = THAI_NAMES if len(re.findall("[ก-๛]", text[:10_000])) > 1000 else CHINESE_NAMES
        kinds = {kind: [n for n in each.split() if n not in text] for kind, each in kinds.items()}
        lines, tokens = text.split("\n"), run("tokenize", corpus).split("\n")
        plant(lines, tokens, itertools.chain(*kinds.values()), random.Random(0))
        planted.write_text("\n".join(lines), "utf-8")
        run("inspect", planted, "--new-words", words)
        found = [line.split("\t")[0] for line in words.read_text("utf-8").splitlines()]
        whole = Counter(run("tokenize", planted).split())
        print(f"{corpus.name}: {len(found):,} candidates. Missed, with the times left whole:")
        for kind, each in {**kinds, "all": list(itertools.chain(*kinds.values()))}.items():
            missed = [f"{name} ({whole[name]})" for name in each if name not in found[:FIRST]]
            print(f"  {kind:28}{len(each) - len(missed):3} of {len(each)} ", *missed)


def timed(command):
    """The seconds on the clock, and of all processes together."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = measure(command).seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time(corpora, folder, options, runs=3):
    for corpus in corpora:
        commands = [
            [*W2V, "tokenize", corpus, "-o", folder / "out.tok", *options],
            [*W2V, "inspect", corpus, "--new-words", folder / "words.txt", *options],
        ]
        rounds = [[timed(command) for command in commands] for _ in range(runs)]
        for index, kind in enumerate(["clock", "CPU"]):
            a, b = (statistics.median(pair[side][index] for pair in rounds) for side in (0, 1))
            print(f"{corpus.name}, {kind}: tokenize {a:.1f} s, inspect {b:.1f} s, {b / a:.2f}x")


def memory(corpora, folder, options):
    """Larger copies have the same words in new lines: each joins the halves of two others."""
    larger, generator = folder / "larger.txt", random.Random(0)
    for copies in (1, 3, 10):
        with larger.open("w", encoding="utf-8") as file:
            for _, corpus in itertools.product(range(copies), corpora):
                with corpus.open(encoding="utf-8") as lines:
                    while some := list(itertools.islice(lines, 1000)):
                        cuts = [(line, line.find(" ", len(line) // 2) + 1) for line in some]
                        for (a, at), (b, start) in zip(
                            cuts, generator.sample(cuts, len(cuts)), strict=True
                        ):
                            file.write(a[:at] + b[start:])
        cost = measure([*W2V, "inspect", larger, "--new-words", folder / "words.txt", *options])
        found = len((folder / "words.txt").read_bytes().splitlines())
        size = larger.stat().st_size / 1e6
        print(f"{size:.0f} MB of text: {cost.peak_mb:.0f} MB at peak, {found:,} words", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["names", "time", "memory"])
    parser.add_argument("corpora", nargs="+", type=Path, help="plain UTF-8 text")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        globals()[arguments.part](arguments.corpora, Path(folder), options)


if __name__ == "__main__":
    main()
