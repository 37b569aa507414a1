"""`lexicon` beside the neighbours of the seeds' centroid, and `associate` on sentiment and WEAT.

    python -m benchmarks.word_lists grow MODEL CATEGORIES.tsv
    python -m benchmarks.word_lists order MODEL RATINGS.tsv
    python -m benchmarks.word_lists weat MODEL WEAT.json

The settings of `lexicon` were chosen on every other category, and `grow` scores the rest.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

import w2vcli
from w2vcli.arrays import unit

SEEDS, FOUND = 10, 20


def known_rows(model, path):
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return [(model.lookup(word).word, value) for word, value in rows if word in model]


def new_words(model, groups):
    return [word.word for word in w2vcli.lexicon(model, groups, FOUND).words if word.is_new]


def grow(model, path):
    categories = defaultdict(set)
    for word, name in known_rows(model, path):
        categories[name].add(word)
    golds = [words for _, words in sorted(categories.items()) if len(words) >= 30]
    golds = golds[1::2] if len(golds) > 2 else golds
    scores = defaultdict(list)
    for trial in range(max(len(golds), 40)):
        gold = golds[trial % len(golds)]
        seeds = random.Random(1000 + trial).sample(sorted(gold), SEEDS)
        near = [word for word, _ in model.neighbors(unit(model[seeds]).mean(axis=0), SEEDS + FOUND)]
        first, groups = new_words(model, seeds), dict.fromkeys(seeds, "")
        lists = {
            "centroid": [word for word in near if word not in seeds][:FOUND],
            "lexicon": first,
            "after rejecting": new_words(model, groups | {w: "-" for w in first if w not in gold}),
        }
        for name, words in lists.items():
            scores[name].append(fmean(word in gold for word in words))
    print("Precision at 20:", {name: round(fmean(each), 3) for name, each in scores.items()})


def order(model, path):
    ratings = {word: float(value) for word, value in known_rows(model, path)}
    poles = [sorted(w for w, value in ratings.items() if value * sign >= 1) for sign in (1, -1)]
    scores = defaultdict(list)
    for trial in range(20):
        good, bad = (random.Random(trial).sample(words, SEEDS) for words in poles)
        groups = dict.fromkeys([*poles[0], *poles[1]], "")
        groups |= dict.fromkeys(good, "good") | dict.fromkeys(bad, "bad")
        placed = w2vcli.associate(model, groups, ["good", "bad"]).positions
        words, truth = [each.word for each in placed], [ratings[each.word] > 0 for each in placed]
        scores["associate"].append(roc_auc_score(truth, [each.position for each in placed]))
        for name, scaled in {"centroids": np.asarray, "centroids of unit vectors": unit}.items():
            axis = scaled(model[good]).mean(axis=0) - scaled(model[bad]).mean(axis=0)
            scores[name].append(roc_auc_score(truth, unit(model[words]) @ axis))
    print("AUC:", {name: round(fmean(each), 3) for name, each in scores.items()})


def weat(model, path):
    lists = json.loads(path.read_text("utf-8"))
    real = [lists[name] for name in ("pleasant_5", "unpleasant_5a", "flowers", "insects")]
    taken = {word for words in real for word in words}
    others = [word for word in model.words[:20_000] if word not in taken and word.isalpha()]

    def test(four):
        groups = {w: name for name, words in zip("abxy", four, strict=True) for w in words}
        return w2vcli.associate(model, groups, "ab", "xy").weat

    print("Flowers and insects:", test(real))
    real = [[word for word in words if word in model] for words in real]
    draws = [random.Random(trial).sample(others, 50) for trial in range(500)]
    for name, lists_with in {
        "attributes": lambda words: [words[:25], words[25:], *real[2:]],
        "targets": lambda words: [*real[:2], words[:25], words[25:]],
    }.items():
        print(f"Random {name}: p < .05 in {fmean(test(lists_with(w)).p < 0.05 for w in draws):.1%}")


def main():
    jobs = {job.__name__: job for job in (grow, order, weat)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("model", type=Path)
    parser.add_argument("gold", type=Path)
    arguments = parser.parse_args()
    jobs[arguments.job](w2vcli.load(arguments.model), arguments.gold)


if __name__ == "__main__":
    main()
