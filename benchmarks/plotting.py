"""The map's t-SNE beside openTSNE's (`pip install opentsne`), and the cost of a whole page.

python -m benchmarks.plotting MODEL [--top N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from openTSNE import TSNE
from scipy.spatial import KDTree

import w2vcli
from benchmarks.measure import W2V, measure
from w2vcli.plotting.layouts import lay_out
from w2vcli.plotting.neighbor_table import directions, neighbor_table
from w2vcli.progress import ignore

NEIGHBORS = 10


def kept_neighbours(vectors, layout):
    """The share of each word's nearest words that are also its nearest on the map."""
    true = neighbor_table(directions(vectors), NEIGHBORS, ignore).rows
    drawn = KDTree(layout).query(layout, NEIGHBORS + 1)[1][:, 1:]
    return (true[:, :, None] == drawn[:, None]).any(axis=2).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--top", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "map.html")
        cost = measure([*W2V, "plot", arguments.model, "--top", arguments.top, "-o", page])
        print(f"w2v plot: {cost.seconds:.1f} s, a page of {page.stat().st_size / 1e6:.1f} MB")
    vectors = np.array(w2vcli.load(arguments.model).vectors[: arguments.top])
    peer = TSNE(neighbors="exact", random_state=0)
    for name, flatten in {
        "w2v": lambda: lay_out("tsne", vectors, ignore),
        "openTSNE": lambda: np.array(peer.fit(directions(vectors))),
    }.items():
        started = time.process_time()
        layout = flatten()
        seconds = time.process_time() - started
        print(f"{name}: {seconds:.1f} s of CPU, keeps {kept_neighbours(vectors, layout):.3f}")


if __name__ == "__main__":
    main()
