"""The trainers that benchmarks compare, each run as a whole process."""

import json
import lzma
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from benchmarks.measure import W2V, Cost, measure


def gensim_file(name):
    """One of the evaluation files that come with gensim."""
    return Path(find_spec("gensim").origin).parent / "test/test_data" / name


def run_w2v(corpus, folder, name, seed, *options, launch=list):
    """`launch` makes the call that starts the command, as several ranks for instance."""
    output, times = folder / f"{name}-{seed}.w2v", folder / "steps.json"
    command = [sys.executable, "-m", "benchmarks.run_steps", times, time.time(), corpus]
    cost = measure(launch([*command, "-o", output, "--seed", seed, "--restart", *options]))
    return output, replace(cost, steps=json.loads(times.read_text()))


def run_peer(output, command):
    """Peers are slow and do not change, so a run that is in the folder already is reused."""
    record = output.with_suffix(".json")
    if not record.exists():
        record.write_text(json.dumps(vars(measure(command))))
    return output, Cost(**json.loads(record.read_text()))


def run_gensim(corpus, folder, name, seed, **arguments):
    output, script = folder / f"{name}-{seed}.bin", Path(__file__).with_name("run_gensim.py")
    arguments = json.dumps({"seed": seed, **arguments})
    return run_peer(output, [sys.executable, script, corpus, output, arguments])


def run_fasttext(corpus, folder, name, seed, workers):
    stem = folder / f"{name}-{seed}"
    options = ["-input", corpus, "-output", stem, "-thread", workers, "-seed", seed, "-verbose", 0]
    return run_peer(stem.with_suffix(".vec"), ["fasttext", "skipgram", *options])


def warm_up(folder):
    """Have the kernels compiled, which happens once for an install."""
    (folder / "warm.tok").write_text("warm up these warm kernel kernels\n" * 2000)
    options = "--subwords", "--repeatable", "--workers", 2, "--epochs", 1
    for own in (options, ["--model", "cbow"], ["--model", "skipgram"]):
        run_w2v(folder / "warm.tok", folder, "warm", 1, *own)


@contextmanager
def warmed_folder(keep=None):
    """The folder for a benchmark's runs, which is temporary unless one to `keep` is named."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        warm_up(folder)
        yield folder


def unpacked(corpus, folder):
    """The peers read only plain files."""
    if corpus.suffix != ".xz":
        return corpus
    with lzma.open(corpus) as packed, (folder / corpus.stem).open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return folder / corpus.stem


def scores(model, files, top=30_000):
    """One score for each file, in another process, since this one has to stay small."""
    results = []
    for file in files:
        limit = ["--top", str(top), "--no-subwords"] if file.name == "questions-words.txt" else []
        command = [*W2V, "evaluate", model, file, "--json", *limit]
        output = subprocess.run(command, capture_output=True, check=True).stdout
        results.append(json.loads(output)[0]["score"] or 0)
    return results


def median_cost(costs):
    costs = list(costs)
    totals = zip(*((cost.seconds, cost.peak_mb, cost.cpu_seconds) for cost in costs), strict=True)
    steps = {
        step: [statistics.median(cost.steps[step][kind] for cost in costs) for kind in range(2)]
        for step in costs[0].steps
    }
    return Cost(*map(statistics.median, totals), steps)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))
