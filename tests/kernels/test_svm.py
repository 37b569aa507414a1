import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from w2vcli.kernels.svm import fit_svm


def noisy_rows(seed, count, rows=300, columns=60):
    """Sparse rows around a centre for each class, with a last column of ones."""
    generator = np.random.default_rng(seed)
    classes = np.arange(rows) % count
    dense = generator.normal(size=(count, columns))[classes] + generator.normal(
        size=(rows, columns)
    )
    dense *= generator.random(dense.shape) < 0.2
    return csr_matrix(np.column_stack([dense / 5, np.ones(rows)]), dtype=np.float32), classes


def objective(weights, features, classes, cost):
    scores, own = features @ weights, np.eye(weights.shape[1])[classes]
    hinges = (scores + 1 - own).max(axis=1) - (scores * own).sum(axis=1)
    return (weights**2).sum() / 2 + cost * hinges.sum()


@pytest.mark.parametrize(("seed", "count", "cost"), [(0, 3, 0.8), (1, 16, 0.35), (2, 21, 2.0)])
def test_it_finds_the_optimum_that_liblinear_finds(seed, count, cost):
    features, classes = noisy_rows(seed, count)
    peer = LinearSVC(C=cost, multi_class="crammer_singer", fit_intercept=False, tol=1e-3)
    theirs = peer.set_params(max_iter=100_000, random_state=0).fit(features, classes).coef_.T
    ours = fit_svm(features, classes, count, cost, tolerance=0.011)
    assert objective(ours, features, classes, cost) == pytest.approx(
        objective(theirs, features, classes, cost), rel=0.01
    )
    np.testing.assert_allclose(ours, theirs, atol=0.05)


def test_a_class_without_rows_is_never_predicted():
    features, classes = noisy_rows(3, 2)
    weights = fit_svm(features, 2 * classes, 3, 0.8, tolerance=0.1)
    assert set((features @ weights).argmax(axis=1)) == {0, 2}


def test_the_same_rows_give_the_same_weights():
    features, classes = noisy_rows(4, 5)
    assert np.array_equal(*(fit_svm(features, classes, 5, 0.8, tolerance=0.1) for _ in range(2)))
