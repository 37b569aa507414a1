"""Learn the tables of the engines th-words, ko-stems and bn-stems again.

    python -m tools.learn_tables DATA

DATA is a folder with the files named below, which are all openly licensed. Korean needs the extra
`ko`. The same files and packages give the same tables. Models record their engine by name, so a
table that cuts differently must ship under a new name.
"""

import argparse
import html
import re
import sys
import time
from pathlib import Path

import numpy as np

from tools.table_learning import Lesson, fit
from w2vcli.inputs.compression import open_binary
from w2vcli.inputs.formats import wikitext
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import BENGALI, THAI
from w2vcli.tokenizing.segmenters.pointwise import TABLES
from w2vcli.tokenizing.tokenizer import Tokenizer

_THAI_RUN = re.compile(f"ๆ|(?!ๆ)[{THAI}](?:(?!ๆ)[{THAI}.])*(?: *ๆ)?")
_BENGALI_WORD = re.compile(f"[{BENGALI}][{BENGALI}\u200c\u200d]*")
_ARTICLE = re.compile(r"<ns>0</ns>.*?<text[^>]*>(.*?)</text>", re.DOTALL)


def thai(data: Path) -> Lesson:
    from tools.thai_teacher import teach

    def runs(text: str) -> list[str]:
        return [run.replace(" ", "") for run in _THAI_RUN.findall(_prepared(text))]

    # th-social holds the texts by which the engine is measured.
    held_out = set(runs(_read(data / "segmentation/th-wisesight-1000.label").replace("|", "")))
    corpora = ["th-social", "th-wikipedia", "th-government-news"]
    text = "\n".join(_read(data / f"corpora/{name}.txt.xz") for name in corpora)
    return teach([run for run in dict.fromkeys(runs(text)) if run not in held_out])


def korean(data: Path) -> Lesson:
    from tools.korean_teacher import teach

    files = ["labels/ko-nsmc-train.csv.xz", "corpora/ko-wikipedia.txt.xz"]
    return teach(_prepared("\n".join(_read(data / file) for file in files)).splitlines())


def bengali(data: Path) -> Lesson:
    from tools.bengali_teacher import teach

    articles = _ARTICLE.findall(_read(data / "documents/bn-wikipedia-dump.xml.xz"))
    texts = [wikitext.prose(html.unescape(article), ()) for article in articles]
    texts.append(_read(data / "corpora/bn-literature.txt.xz"))
    return teach(_BENGALI_WORD.findall(_prepared("\n".join(texts))))


def _read(path: Path) -> str:
    with open_binary(path) as file:
        return file.read().decode("utf-8-sig")


def _prepared(text: str) -> str:
    """The text as engines get it: cleaned, and with one spelling for each word."""
    return Tokenizer(Recipe()).prepare(text)


# Each engine's lesson, rows of n-grams and epochs. Bengali has the least text.
_ENGINES = {
    "th-words": (thai, 2**18, 3),
    "ko-stems": (korean, 2**17, 3),
    "bn-stems": (bengali, 2**16, 20),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn the segmenters' tables again.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--engine", action="append", choices=_ENGINES, help="default: all")
    parser.add_argument("--output", type=Path, default=TABLES, help="default: the package's own")
    arguments = parser.parse_args()
    arguments.output.mkdir(exist_ok=True)
    for engine in arguments.engine or _ENGINES:
        started = time.perf_counter()
        lesson, size, epochs = _ENGINES[engine]
        path = arguments.output / f"{engine}.npz"
        np.savez_compressed(path, **fit(lesson(arguments.data), size, epochs)._asdict())
        seconds = time.perf_counter() - started
        sys.stderr.write(f"Wrote {path}: {path.stat().st_size:,} bytes in {seconds:.0f} s.\n")


if __name__ == "__main__":
    main()
