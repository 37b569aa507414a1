import numpy as np
import pytest

from w2vcli.kernels.packing import add_changes, pack_changes, packed_zeros
from w2vcli.kernels.rows import addresses_of, padded


@pytest.mark.parametrize("dim", [1, 7, 8, 16, 17, 100, 300])
def test_a_change_comes_back_rounded_to_sevenths_of_its_largest_number(dim):
    random, rows = np.random.default_rng(dim), np.array([4, 0, 2, 3], np.int32)
    before, change, first, second = np.zeros((4, 5, padded(dim)), np.float32)
    before[:, :dim] = random.normal(size=(5, dim))
    change[:, :dim] = random.normal(size=(5, dim)) * [[1], [1], [0], [1e-3], [1e3]]
    after, packed = before + change, packed_zeros(len(rows), dim)
    pack_changes(after, before, rows, packed, np.zeros(padded(dim), np.float32))
    add_changes(packed, -1.0, rows, addresses_of([first, second]), np.zeros_like(first[0]))

    step = np.abs(after - before).max(axis=1, keepdims=True) / 7
    expected = -np.round((after - before) / np.maximum(step, 1e-30)) * step
    expected[1] = 0
    np.testing.assert_allclose(first, expected, rtol=1e-5)
    assert (second == first).all()
    assert packed[0].nbytes < 8 + dim / 2
