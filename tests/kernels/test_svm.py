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


def costs(classes, cost=0.8):
    return np.full(len(classes), cost, np.float32)


@pytest.mark.parametrize(("seed", "count", "cost"), [(0, 3, 0.8), (1, 16, 0.35), (2, 21, 2.0)])
def test_it_finds_the_optimum_that_liblinear_finds(seed, count, cost):
    features, classes = noisy_rows(seed, count)
    row_weights = np.float32(1 + classes % 3)
    peer = LinearSVC(C=cost, fit_intercept=False, tol=1e-6, dual=False)
    theirs = peer.fit(features, classes, sample_weight=row_weights).coef_.T
    ours = fit_svm(features, classes, count, cost * row_weights, tolerance=0.001)
    np.testing.assert_allclose(ours, theirs, atol=0.01)


def test_a_class_without_rows_is_never_predicted():
    features, classes = noisy_rows(3, 2)
    weights = fit_svm(features, 2 * classes, 3, costs(classes), tolerance=0.1)
    assert set((features @ weights).argmax(axis=1)) == {0, 2}


def test_the_same_rows_give_the_same_weights():
    features, classes = noisy_rows(4, 5)
    assert np.array_equal(
        *(fit_svm(features, classes, 5, costs(classes), tolerance=0.1) for _ in range(2))
    )
