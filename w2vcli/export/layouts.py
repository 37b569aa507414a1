"""Flattening vectors to the two dimensions of a map."""

import numpy as np

from w2vcli.model.search import Doubles, Floats, unit
from w2vcli.progress import Progress, Report

_FEWEST_FOR_TSNE = 8
_EXAGGERATED_STEPS = 250
_PLAIN_STEPS = 500
_STEPS_A_REPORT = 25


def layouts(vectors: Floats, report: Report) -> dict[str, Doubles]:
    """Each way to draw the vectors, by name, with the best one first."""
    if vectors.shape[1] <= 2:
        return {"Vectors": _two_columns(vectors.astype(np.float64))}
    # On unit vectors, distance ranks words as cosine does.
    points = unit(vectors)
    flat = pca(points)
    if len(points) < _FEWEST_FOR_TSNE or np.ptp(flat[:, 0]) < 1e-9:
        return {"PCA": flat}
    return {"t-SNE": tsne(points, flat, report), "PCA": flat}


def pca(points: Doubles) -> Doubles:
    """Project on the two directions in which the points spread most."""
    centred = points - points.mean(axis=0)
    directions = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    return _two_columns(centred @ directions.T)


def tsne(points: Doubles, start: Doubles, report: Report) -> Doubles:
    """A layout that keeps neighbours together. Longer distances in it mean little."""
    from openTSNE import TSNE

    steps = _EXAGGERATED_STEPS + _PLAIN_STEPS
    done = iter(range(_STEPS_A_REPORT, steps + 1, _STEPS_A_REPORT))
    report(Progress("Drawing the map", 0, steps, "steps"))
    layout = TSNE(
        perplexity=min(30, (len(points) - 1) / 4),
        initialization=start * (1e-4 / start[:, 0].std()),
        early_exaggeration_iter=_EXAGGERATED_STEPS,
        n_iter=_PLAIN_STEPS,
        neighbors="exact",
        random_state=0,
        callbacks=lambda *_: report(Progress("Drawing the map", next(done), steps, "steps")),
        callbacks_every_iters=_STEPS_A_REPORT,
    )
    return np.array(layout.fit(points))


def _two_columns(points: Doubles) -> Doubles:
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
