import numpy as np

from w2vcli.kernels.merge import MAX_OVERSHOOT, merge_rows


def test_merge_follows_its_formula():
    random = np.random.default_rng(0)
    weights = random.normal(size=(5, 16)).astype(np.float32)
    changes = random.normal(size=(6, 5, 16)).astype(np.float32)
    changes[:, 1], changes[1:, 2], changes[:, 3] = changes[0, 1], 0, 0
    changes[:, 0] += 1
    before, copies = weights.copy(), weights + changes
    addresses, rows = np.array([copy.ctypes.data for copy in copies]), np.arange(4, dtype=np.int32)
    common = np.full(16, 0.25, np.float32)
    merge_rows(weights, addresses, common, rows, np.zeros(16, np.float32), MAX_OVERSHOOT)

    def merged(parts):
        summed = parts.sum(axis=0)
        return summed * min(1, MAX_OVERSHOOT * (parts**2).sum() / (summed**2).sum())

    along = np.outer(changes[:, 0] @ common, common)
    mixed = merged(along) + merged(changes[:, 0] - along)
    expected = [mixed, MAX_OVERSHOOT * changes[0, 1], changes[0, 2], np.zeros(16), np.zeros(16)]
    np.testing.assert_allclose(weights - before, expected, atol=1e-5)
    assert (copies[:, :4] == weights[:4]).all()
    assert (copies[:, 4] == before[4] + changes[:, 4]).all()
