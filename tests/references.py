"""Slow routes to spline matrices that share no code with the package: SciPy, and 80-digit arithmetic."""

import functools
import itertools
import math

import mpmath
import numpy as np
from scipy.interpolate import BSpline

precise = mpmath.MPContext()
precise.dps = 80


def dense(matrix):
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)


def scipy_design(degree, levels, points):
    """Dense. `levels` holds one resolution for each axis."""
    points = np.asarray(points, float).reshape(-1, len(levels))
    design = np.ones((len(points), 1))
    for level, x in zip(levels, points.T, strict=True):
        knots = np.arange(-degree, 2**level + degree + 1) / 2**level
        own = BSpline.design_matrix(x, knots, degree).toarray() * 2 ** (level / 2)
        design = np.einsum("pa,pb->pab", design, own).reshape(len(points), -1)
    return design


def gauss_grid(dim, cells, order, breaks=()):
    """Composite Gauss points and weights on the cube, with extra panel edges at `breaks`."""
    edges = np.union1d(np.linspace(0, 1, cells + 1), breaks)
    nodes, weights = np.polynomial.legendre.leggauss(order)
    nodes = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
    weights = np.outer(np.diff(edges), weights / 2).ravel()
    index = np.indices((len(nodes),) * dim).reshape(dim, -1).T
    return nodes[index], weights[index].prod(axis=1)


def weighted_gram(design, weights, other=None):
    return dense(design).T * (weights / weights.sum()) @ dense(design if other is None else other)


def scipy_gram(degree, levels, density=lambda *x: 1, *, order=12, breaks=()):
    points, weights = gauss_grid(len(levels), 2 ** max(levels), order, breaks)
    return weighted_gram(scipy_design(degree, levels, points), weights * density(*points.T))


def _precise_row(degree, level, x):
    """The functions that do not vanish at x, from truncated powers."""
    scaled = precise.mpf(x) * 2**level
    cell = min(int(scaled), 2**level - 1)

    def spline(t, pieces):
        terms = ((-1) ** j * math.comb(degree + 1, j) * (t - j) ** degree for j in range(pieces))
        return sum(terms) / math.factorial(degree) * precise.sqrt(2**level)

    return cell, np.array([spline(scaled - cell + degree - a, degree - a + 1) for a in range(degree + 1)])


def precise_sample_gram(degree, level, points, weights=None):
    points = np.asarray(points).reshape(len(points), -1)
    dim, side = points.shape[1], 2**level + degree
    matrix = np.zeros((side**dim,) * 2, object)
    for point, weight in zip(points, weights or [1 / precise.mpf(len(points))] * len(points), strict=True):
        cells, rows = zip(*(_precise_row(degree, level, x) for x in point), strict=True)
        own = np.arange(side**dim).reshape((side,) * dim)[tuple(slice(c, c + degree + 1) for c in cells)].ravel()
        row = functools.reduce(np.multiply.outer, rows).ravel()
        matrix[np.ix_(own, own)] += np.multiply.outer(row * weight, row)
    return matrix


@functools.cache
def _precise_gauss(order):
    nodes, weights = precise.gauss_quadrature(order, "legendre")
    return [((node + 1) / 2, weight / 2) for node, weight in zip(nodes, weights, strict=True)]


def precise_gram(degree, level, density=lambda x: 1, *, extra=2, breaks=()):
    """The integral of psi psi^T times `density`, which is not normalised, on [0, 1]."""
    edges = [precise.mpf(edge) for edge in np.union1d(np.linspace(0, 1, 2**level + 1), breaks)]
    rule = [
        (low + (high - low) * node, (high - low) * weight)
        for low, high in itertools.pairwise(edges)
        for node, weight in _precise_gauss(degree + extra)
    ]
    return precise_sample_gram(degree, level, [x for x, _ in rule], [weight * density(x) for x, weight in rule])


def precise_least(matrix):
    """The greatest eigenvalue of the inverse survives rounding, so only the inversion needs all the digits."""
    size = len(matrix)
    work = np.hstack([matrix, np.eye(size, dtype=int).astype(object)])
    for i in range(size):
        rows = i + 1 + np.flatnonzero(work[i + 1 :, i])
        work[rows, i : size + i + 1] -= np.multiply.outer(work[rows, i] / work[i, i], work[i, i : size + i + 1])
    root = np.array([work[i, size:] / precise.sqrt(work[i, i]) for i in range(size)], float)
    return 1 / np.linalg.norm(root, 2) ** 2
