"""`classify` beside a linear SVM on TF-IDF and beside fastText.

Each set is a model and the start of two tables' names: thai.w2v data/th-massive stands for
data/th-massive-train.csv and data/th-massive-test.csv, with the columns text and label.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import w2vcli
from benchmarks.measure import W2V, measure
from w2vcli.machine import usable_cores

FEW_LABELS, SAMPLES = 10, 5


def read(start, part):
    with Path(f"{start}-{part}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def timed(command):
    """A command's output, and its seconds by the clock and on the CPU."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.stdout, time.perf_counter() - started, cpu


def classify(model, start, output):
    """The accuracy of the whole command, and its seconds by the clock and on the CPU."""
    call = [*W2V, "classify", model, f"{start}-train.csv", "--test", f"{start}-test.csv"]
    printed, *seconds = timed([*call, "--label", "label", "--json", "-o", output])
    return json.loads(printed)["accuracy"], *seconds


def baseline(model, train, test):
    """The accuracy of a linear SVM on word and letter TF-IDF, at the better of two costs."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    words = {"tokenizer": model.tokenize, "token_pattern": None, "lowercase": False}
    features = make_union(
        TfidfVectorizer(**words, ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True),
    )
    known, unseen = features.fit_transform(train[0]), features.transform(test[0])
    svms = (LinearSVC(C=cost, random_state=0).fit(known, train[1]) for cost in (0.3, 1))
    return max(svm.score(unseen, test[1]) for svm in svms)


def few_of_each(texts, labels, seed):
    import numpy as np

    order = np.random.default_rng(seed).permutation(len(labels))
    shuffled = np.array(labels)[order]
    rows = np.hstack([order[shuffled == label][:FEW_LABELS] for label in np.unique(labels)])
    return [texts[row] for row in rows], [labels[row] for row in rows]


def confident(classifier, texts, labels):
    """For each prediction with a probability of 0.9 or more, whether it is right."""
    probabilities = classifier.predict_proba(texts)
    is_right = classifier.classes_[probabilities.argmax(axis=1)] == labels
    return is_right[probabilities.max(axis=1) >= 0.9].tolist()


def milliseconds(classifier, texts):
    times = []
    for text in texts[:200]:
        started = time.process_time()
        classifier.predict([text])
        times.append(time.process_time() - started)
    return 1000 * median(times)


def accuracy(sets, folder):
    """Accuracy with few labels and with all, how often 0.9 is right, and what it all costs."""
    print("set | few: TF-IDF, w2v | all: TF-IDF, w2v | right at 0.9: few, all | CPU s | MB | ms")
    scores, output = [], folder / "set.clf"
    for path, start in sets:
        model, train, test = w2vcli.load(path), read(start, "train"), read(start, "test")
        theirs, ours, sure_of_few = [], [], []
        for seed in range(SAMPLES):
            classifier = w2vcli.Classifier(model).fit(*(few := few_of_each(*train, seed)))
            theirs.append(baseline(model, few, test))
            ours.append(classifier.score(*test))
            sure_of_few += confident(classifier, *test)
        score, _, cpu = classify(path, start, output)
        classifier = w2vcli.Classifier.load(output)
        scores.append([fmean(theirs), fmean(ours), baseline(model, train, test), score])
        shares = [
            f"{fmean(marks):.3f} of {len(marks):,}" if marks else "none"
            for marks in (sure_of_few, confident(classifier, *test))
        ]
        costs = [cpu, output.stat().st_size / 1e6, milliseconds(classifier, test[0])]
        cells = [*(f"{n:.3f}" for n in scores[-1]), *shares, *(f"{n:.1f}" for n in costs)]
        print(Path(start).name, *cells, sep=" | ", flush=True)
    print("mean", *(f"{fmean(column):.3f}" for column in zip(*scores, strict=True)), sep=" | ")


def sample_of(start, seed, folder, rows=100):
    """A table of a few random training rows."""
    chosen = random.Random(seed).sample(list(zip(*read(start, "train"), strict=True)), rows)
    with (folder / "sample.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *chosen])
    return folder / "sample.csv"


def verdicts(sets, folder):
    """On 20 samples of 100 rows: whether the test file bears out the interval and the verdict."""
    print("set | the interval holds | gains claimed | of which the test file denies")
    for path, start in sets:
        model, held, claimed, denied = w2vcli.load(path), 0, 0, 0
        for seed in range(20):
            table = sample_of(start, seed, folder)
            result, test = w2vcli.classify(table, model=model), read(start, "test")
            interval = result.figures["interval"]
            held += interval["low"] <= result.classifier.score(*test) <= interval["high"]
            if "vectors clearly beat" in result.verdict:
                tested = w2vcli.classify(table, model=model, test=f"{start}-test.csv")
                claimed, denied = claimed + 1, denied + (tested.figures["gain"]["accuracy"] <= 0)
        print(Path(start).name, held, claimed, denied, sep=" | ", flush=True)


def unlabelled(sets, folder):
    """With 100 labels and no model: n-grams alone, and with the other rows as unlabelled text."""
    print("set | n-grams alone | with --unlabelled")
    for _, start in sets:
        others = {"unlabelled": f"{start}-train.csv", "test": f"{start}-test.csv"}
        runs = [w2vcli.classify(sample_of(start, n, folder), **others) for n in range(3)]
        alone = fmean(run.figures["ngrams"]["accuracy"] for run in runs)
        both = fmean(run.figures["accuracy"] for run in runs)
        print(f"{Path(start).name} | {alone:.3f} | {both:.3f}", flush=True)


def memory(sets, folder):
    """The peak memory of `predict` on the training texts, and on ten times as many rows."""
    for path, start in sets:
        classify(path, start, folder / "set.clf")
        header, rows = Path(f"{start}-train.csv").read_bytes().split(b"\n", 1)
        peaks = []
        for times in (1, 10):
            with (folder / "rows.csv").open("wb") as file:
                file.writelines([header, b"\n", *[rows] * times])
            call = [*W2V, "predict", folder / "set.clf", folder / "rows.csv"]
            peaks.append(f"{measure(call).peak_mb:.0f} MB")
        print(Path(start).name, *peaks, sep=" | ", flush=True)


def autotune(model, start, seconds, folder):
    """fastText on the model's tokens. Its autotune holds out a fifth of the training rows."""
    import numpy as np

    lines = {}
    for part in ("train", "test"):
        lines[part] = [
            f"__label__{'_'.join(label.split())} {' '.join(model.tokenize(text))}\n"
            for text, label in zip(*read(start, part), strict=True)
        ]
    np.random.default_rng(0).shuffle(lines["train"])
    fifth = len(lines["train"]) // 5
    lines["held"], lines["rest"] = lines["train"][:fifth], lines["train"][fifth:]
    for name, part in lines.items():
        (folder / name).write_text("".join(part), "utf-8")
    train = ["fasttext", "supervised", "-input", folder / "rest", "-output", folder / "ft"]
    tuning = ["-autotune-validation", folder / "held", "-autotune-duration", seconds]
    _, clock, _ = timed([*train, *tuning, "-thread", usable_cores()])
    printed, *_ = timed(["fasttext", "predict", folder / "ft.bin", folder / "test"])
    marks = zip(printed.splitlines(), lines["test"], strict=True)
    return {"accuracy": fmean(label == line.split()[0] for label, line in marks), "seconds": clock}


def beside_fasttext(sets, folder, results, seconds):
    print("set | fastText: accuracy, seconds | w2v: accuracy, seconds")
    results.mkdir(parents=True, exist_ok=True)
    for path, start in sets:
        kept = results / f"{Path(start).name}-{seconds}s.json"
        if not kept.exists():
            kept.write_text(json.dumps(autotune(w2vcli.load(path), start, seconds, folder)))
        theirs = json.loads(kept.read_text())
        score, clock, _ = classify(path, start, folder / "set.clf")
        cells = f"{theirs['accuracy']:.3f} | {theirs['seconds']:.0f} | {score:.3f} | {clock:.1f}"
        print(Path(start).name, cells, sep=" | ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="MODEL TABLES")
    choice = parser.add_mutually_exclusive_group()
    for job in (memory, verdicts, unlabelled):
        flag = f"--{job.__name__}"
        choice.add_argument(flag, dest="job", action="store_const", const=job, help=job.__doc__)
    choice.add_argument(
        "--fasttext", type=Path, metavar="FOLDER", help="Run it, and keep its results there."
    )
    parser.add_argument("--seconds", type=int, default=60, help="The length of its autotune.")
    arguments = parser.parse_args()
    sets = list(zip(arguments.sets[::2], arguments.sets[1::2], strict=True))
    with tempfile.TemporaryDirectory() as folder:
        if arguments.fasttext:
            beside_fasttext(sets, Path(folder), arguments.fasttext, arguments.seconds)
        else:
            (arguments.job or accuracy)(sets, Path(folder))


if __name__ == "__main__":
    main()
