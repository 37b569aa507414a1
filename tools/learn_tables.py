"""Learn the tables of the engines th-words, ko-lemmas and bn-words again.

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

from tools.table_learning import fit
from w2vcli.inputs.compression import open_binary
from w2vcli.inputs.formats import wikitext
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import BENGALI, THAI
from w2vcli.tokenizing.segmenters.pointwise import TABLES
from w2vcli.tokenizing.tokenizer import Tokenizer

Arrays = dict[str, np.ndarray]

_THAI_RUN = re.compile(f"ๆ|(?!ๆ)[{THAI}](?:(?!ๆ)[{THAI}.])*(?: *ๆ)?")
_BENGALI_WORD = re.compile(f"[{BENGALI}][{BENGALI}\u200c\u200d]*")
_ARTICLE = re.compile(r"<ns>0</ns>.*?<text[^>]*>(.*?)</text>", re.DOTALL)


def thai(data: Path) -> Arrays:
    from tools.thai_teacher import teach

    def runs(text: str) -> list[str]:
        return [run.replace(" ", "") for run in _THAI_RUN.findall(_prepared(text))]

    # th-social holds the texts by which the engine is measured.
    held_out = set(runs(_read(data / "segmentation/th-wisesight-1000.label").replace("|", "")))
    corpora = ["th-social", "th-wikipedia", "th-government-news"]
    text = "\n".join(_read(data / f"corpora/{name}.txt.xz") for name in corpora)
    lesson = teach([run for run in dict.fromkeys(runs(text)) if run not in held_out])
    return fit(lesson, size=2**18, epochs=3)._asdict()


def korean(data: Path) -> Arrays:
    from tools.korean_teacher import analyse, lemma_arrays, teach

    files = ["labels/ko-nsmc-train.csv.xz", "corpora/ko-wikipedia.txt.xz"]
    analyses = analyse(_prepared("\n".join(_read(data / file) for file in files)).splitlines())
    table = fit(teach(analyses), size=2**17, epochs=3)
    return table._asdict() | lemma_arrays(analyses, table)


def bengali(data: Path) -> Arrays:
    from tools.bengali_teacher import teach

    articles = _ARTICLE.findall(_read(data / "documents/bn-wikipedia-dump.xml.xz"))
    texts = [wikitext.prose(html.unescape(article), ()) for article in articles]
    texts.append(_read(data / "corpora/bn-literature.txt.xz"))
    lesson = teach(_BENGALI_WORD.findall(_prepared("\n".join(texts))))
    return fit(lesson, size=2**16, epochs=20)._asdict()  # It has the least text.


def _read(path: Path) -> str:
    with open_binary(path) as file:
        return file.read().decode("utf-8-sig")


def _prepared(text: str) -> str:
    """The text as engines get it: cleaned, and with one spelling for each word."""
    return Tokenizer(Recipe()).prepare(text)


_ENGINES = {"th-words": thai, "ko-lemmas": korean, "bn-words": bengali}


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn the segmenters' tables again.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--engine", action="append", choices=_ENGINES, help="default: all")
    parser.add_argument("--output", type=Path, default=TABLES, help="default: the package's own")
    arguments = parser.parse_args()
    arguments.output.mkdir(exist_ok=True)
    for engine in arguments.engine or _ENGINES:
        started = time.perf_counter()
        path = arguments.output / f"{engine}.npz"
        np.savez_compressed(path, **_ENGINES[engine](arguments.data))
        seconds = time.perf_counter() - started
        sys.stderr.write(f"Wrote {path}: {path.stat().st_size:,} bytes in {seconds:.0f} s.\n")


if __name__ == "__main__":
    main()
