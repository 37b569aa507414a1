"""The two forces of t-SNE (van der Maaten and Hinton, 2008), which lays words out on a map.

With w_ij = 1 / (1 + |y_i - y_j|²) and Z the sum of w over all pairs, a quarter of the gradient
for point i is

    Σ_j p_ij w_ij (y_i - y_j)  -  Σ_j w_ij² (y_i - y_j) / Z
         attraction                     repulsion

Attraction is summed over neighbours alone. Repulsion is summed as by Barnes and Hut: a distant
group of points counts as one heavy point. Points and forces are arrays of 2 × n.
"""

from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats
from w2vcli.kernels.compiling import inlined, kernel

Indices = NDArray[np.int32]

LEAF_POINTS = 32
_LEAVES_A_TASK = 32
# A group is distant if its diagonal is less than this share of the gap to it.
_OPENING_ANGLE = 0.7
_LEFT, _RIGHT, _BOTTOM, _TOP, _SUM_X, _SUM_Y, _COUNT = range(7)


def repulsion(points: Floats, pool: Executor) -> tuple[Floats, float]:
    """Σ_j w_ij² (y_i - y_j) for each point, and Z.

    It is quick if each half, quarter and so on of `points` lies together, as in a k-d tree.
    """
    count = points.shape[1]
    leaves = 1 << ((count - 1) // LEAF_POINTS).bit_length()
    tree = np.empty((2 * leaves, 7))
    sums = np.empty((3, count), np.float32)
    _summarize(points, tree)

    def repel(first: int) -> None:
        block = np.empty(5 * LEAF_POINTS, np.float32)
        _repel(points, tree, first, min(leaves, first + _LEAVES_A_TASK), block, sums)

    firsts = range(0, leaves, _LEAVES_A_TASK)
    list(pool.map(repel, firsts) if len(firsts) > 1 else map(repel, firsts))
    # The sum includes each point's pair with itself, whose w is 1.
    return sums[:2], float(sums[2].sum(dtype=np.float64)) - count


@kernel
def attract(
    points: Floats, first: Indices, second: Indices, affinities: Floats, forces: Floats
) -> None:
    """Set `forces` to Σ_j p_ij w_ij (y_i - y_j). Each pair of neighbours is listed once."""
    for point in range(points.shape[1]):
        forces[0, point] = forces[1, point] = 0
    for pair in range(len(affinities)):
        # An unsigned index needs no check for counting from the end.
        i, j = np.uint32(first[pair]), np.uint32(second[pair])
        dx, dy = points[0, i] - points[0, j], points[1, i] - points[1, j]
        pull = affinities[pair] / (np.float32(1) + dx * dx + dy * dy)
        forces[0, i] += pull * dx
        forces[1, i] += pull * dy
        forces[0, j] -= pull * dx
        forces[1, j] -= pull * dy


@inlined
def _leaf_range(leaf: int, leaves: int, count: int) -> tuple[int, int]:
    return leaf * count // leaves, (leaf + 1) * count // leaves


@kernel
def _summarize(points: Floats, tree: NDArray[np.float64]) -> None:
    """Give each node its box, sum and count. Node 1 is the root, and k has children 2k, 2k + 1."""
    leaves = len(tree) // 2
    for leaf in range(leaves):
        start, end = _leaf_range(leaf, leaves, points.shape[1])
        for axis in range(2):
            low, high, total = np.inf, -np.inf, 0.0
            for i in range(start, end):
                value = points[axis, i]
                low, high, total = min(low, value), max(high, value), total + value
            tree[leaves + leaf, _LEFT + 2 * axis] = low
            tree[leaves + leaf, _RIGHT + 2 * axis] = high
            tree[leaves + leaf, _SUM_X + axis] = total
        tree[leaves + leaf, _COUNT] = end - start
    for node in range(leaves - 1, 0, -1):
        for field in (_LEFT, _BOTTOM):
            tree[node, field] = min(tree[2 * node, field], tree[2 * node + 1, field])
        for field in (_RIGHT, _TOP):
            tree[node, field] = max(tree[2 * node, field], tree[2 * node + 1, field])
        for field in (_SUM_X, _SUM_Y, _COUNT):
            tree[node, field] = tree[2 * node, field] + tree[2 * node + 1, field]


@inlined
def _is_distant(tree: NDArray[np.float64], node: int, leaf: int) -> bool:
    a, b = tree[node], tree[leaf]
    gap_x = max(0.0, a[_LEFT] - b[_RIGHT], b[_LEFT] - a[_RIGHT])
    gap_y = max(0.0, a[_BOTTOM] - b[_TOP], b[_BOTTOM] - a[_TOP])
    diagonal = (a[_RIGHT] - a[_LEFT]) ** 2 + (a[_TOP] - a[_BOTTOM]) ** 2
    # w is flat within a distance of about 1, so a tiny group is one point even from close by.
    return bool(diagonal < _OPENING_ANGLE**2 * (gap_x**2 + gap_y**2 + 0.01))


@inlined
def _push(block: Floats, x: np.float32, y: np.float32, mass: np.float32) -> None:
    """Add one source's share to a leaf. `block` holds rows of x, y, the two forces, and Σ w."""
    for i in range(LEAF_POINTS):
        dx, dy = block[i] - x, block[LEAF_POINTS + i] - y
        w = np.float32(1) / (np.float32(1) + dx * dx + dy * dy)
        block[2 * LEAF_POINTS + i] += mass * w * w * dx
        block[3 * LEAF_POINTS + i] += mass * w * w * dy
        block[4 * LEAF_POINTS + i] += mass * w


@kernel
def _repel(
    points: Floats, tree: NDArray[np.float64], low: int, high: int, block: Floats, sums: Floats
) -> None:
    """Walk the tree once for each leaf from `low` up to `high`.

    A leaf's points fill the processor's vectors together.
    """
    leaves, count = len(tree) // 2, points.shape[1]
    for leaf in range(low, high):
        start, end = _leaf_range(leaf, leaves, count)
        for i in range(len(block)):
            block[i] = 0
        for i in range(end - start):
            block[i], block[LEAF_POINTS + i] = points[0, start + i], points[1, start + i]
        node = 1
        while node:
            if node != leaves + leaf and _is_distant(tree, node, leaves + leaf):
                mass = tree[node, _COUNT]
                x, y = tree[node, _SUM_X] / mass, tree[node, _SUM_Y] / mass
                _push(block, np.float32(x), np.float32(y), np.float32(mass))
            elif node < leaves:
                node *= 2
                continue
            else:
                first, last = _leaf_range(node - leaves, leaves, count)
                for j in range(first, last):
                    _push(block, points[0, j], points[1, j], np.float32(1))
            # Climb while the node is a second child, then cross to its sibling.
            while node & 1:
                node >>= 1
            if node:
                node += 1
        for row in range(3):
            for i in range(end - start):
                sums[row, start + i] = block[(2 + row) * LEAF_POINTS + i]
