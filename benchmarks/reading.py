"""The CPU time and peak memory of reading one corpus in each format, without cutting it.

python -m benchmarks.reading CORPUS.txt --dump WIKI.xml --against CHECKOUT
"""

import argparse
import csv
import html
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

READ = """
import re, sys, time
from w2vcli.inputs.formats import read_document
from w2vcli.inputs.options import InputFormat, Reading
from w2vcli.inputs.sources import find_sources
start = time.process_time()
for source in find_sources(sys.argv[1], Reading(), stdin_format=InputFormat.TEXT):
    for _ in read_document(source, Reading(), lambda event: None):
        pass
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time() - start, int(peak) / 1024)
"""


def write_formats(lines, folder):
    import pandas

    frame = pandas.DataFrame({"id": range(len(lines)), "text": lines, "label": "news"})
    frame.to_csv(folder / "a.csv", index=False)
    frame.to_csv(folder / "quoted.csv", index=False, quoting=csv.QUOTE_ALL)
    frame.to_csv(folder / "a.tsv", index=False, sep="\t")
    frame.to_parquet(folder / "a.parquet", row_group_size=10_000)
    frame.to_feather(folder / "a.arrow", chunksize=1000)
    frame.to_excel(folder / "a.xlsx", index=False)
    records = [json.dumps(record, ensure_ascii=False) for record in frame.to_dict("records")]
    escaped = list(map(html.escape, lines))
    paragraphs = [f'<div class="a"><p>{line} <a href="b">more</a></p></div>\n' for line in escaped]
    rows = "".join(
        f"<row><id>{n}</id><text>{line}</text></row>\n" for n, line in enumerate(escaped)
    )
    times = "00:00:01,000 --> 00:00:02,000"
    (folder / "pages").mkdir()
    for name, text in {
        "a.txt": "\n".join(lines),
        "a.jsonl": "\n".join(records),
        "a.json": "[" + ",\n".join(records) + "]",
        "a.xml": f"<rows>{rows}</rows>",
        "a.html": "".join(paragraphs),
        "a.srt": "".join(f"{n}\n{times}\n{line}\n\n" for n, line in enumerate(escaped)),
        **{f"pages/{n}.html": "".join(paragraphs[n : n + 100]) for n in range(0, len(lines), 100)},
    }.items():
        (folder / name).write_text(text, "utf-8")


def measure(path, checkout):
    """Seconds and MB, or None where that code cannot read the file."""
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", READ, path.resolve()]
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=False)
    return None if done.returncode else tuple(map(float, done.stdout.split()))


def summary(runs):
    if not all(runs):
        return "not read"
    seconds, peaks = zip(*runs, strict=True)
    return f"{statistics.median(seconds):6.2f} s {max(peaks):5.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dump", type=Path, action="append", default=[])
    parser.add_argument("--against", type=Path, action="append", default=[])
    options = parser.parse_args()
    checkouts = [Path(__file__).parents[1], *options.against]
    lines = [" ".join(line.split()) for line in options.corpus.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        write_formats([line for line in lines if line and line.isprintable()], Path(folder))
        for path in [*sorted(Path(folder).iterdir()), *options.dump]:
            rounds = [[measure(path, checkout) for checkout in checkouts] for _ in range(5)]
            cells = map(summary, zip(*rounds, strict=True))
            print(f"{path.name[:20]:20}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
