"""Cutting each axis into dyadic panels on which a density is a polynomial to rounding error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from besovicl._arrays import Floats, kronecker
from besovicl.measures.panels import gauss

DIGITS = 13
_ORDER = 16
_MOST_PROBES = 2**22
_MOST_PANELS = 2**13
_NARROWEST = 2.0**-44
_FIRST_PANELS = {1: 64, 2: 8, 3: 2}


@dataclass(frozen=True)
class Partition:
    """Panel edges per axis; the polynomial order used on them; the estimated relative error of integrals."""

    edges: tuple[Floats, ...]
    order: int
    error: float


def probe_grid(edges: Sequence[Floats], order: int) -> tuple[Floats, ...]:
    """Chebyshev points that all but touch each panel's ends, so that a jump cannot hide beside an edge."""
    unit = np.clip((1 - np.cos(np.linspace(0, np.pi, order))) / 2, 1e-14, 1 - 1e-14)
    inside = [np.nextafter(e[:-1, None], 1) for e in edges], [np.nextafter(e[1:, None], 0) for e in edges]
    return np.ix_(
        *(
            np.clip(e[:-1, None] + np.diff(e)[:, None] * unit, low, high).ravel()
            for e, low, high in zip(edges, *inside, strict=True)
        )
    )


def _refined_towards(edges: Floats, x: float) -> Floats:
    widths = 2.0 ** -np.arange(1, 41)
    around = np.floor(x / widths)[:, None] + np.arange(-2, 4)
    return np.union1d(edges, np.clip(around * widths[:, None], 0, 1))


def _panel_errors(values: Floats, edges: Sequence[Floats], order: int) -> list[Floats]:
    """Per axis and panel, the share of the mass that the last Chebyshev coefficients carry."""
    unit = -np.cos(np.linspace(0, np.pi, order))
    last_rows = np.linalg.inv(np.polynomial.chebyshev.chebvander(unit, order - 1))[-min(2, order - 1) :]
    weights = [np.outer(np.diff(e), gauss(order)[1]).ravel() for e in edges]
    errors = []
    for axis, own in enumerate(edges):
        across = kronecker([np.ones(1), *weights[:axis], *weights[axis + 1 :]])
        lines = np.moveaxis(values, axis, 0).reshape(len(own) - 1, order, -1)
        mass = weights[axis] @ (lines @ across).ravel()
        errors.append(np.abs(last_rows @ lines).sum(axis=1) @ across * np.diff(own) / (mass or 1))
    return errors


def partition(function: Callable[..., Floats], dim: int, landmarks: Sequence[Floats]) -> Partition:
    """Halve panels until the function is resolved or the budget is spent. `landmarks` are known extreme points."""
    order = min(_ORDER, int(_MOST_PROBES ** (1 / dim)))
    most = min(_MOST_PANELS, int(_MOST_PROBES ** (1 / dim)) // order)
    edges = [np.linspace(0, 1, _FIRST_PANELS.get(dim, 1) + 1)] * dim
    values = function(*probe_grid(edges, order))
    for point in landmarks if dim <= 2 else ():
        slack = 0.05 * np.ptp(values) + 1e-12 * values.max()
        if not values.min() - slack <= function(*point[:, None])[0] <= values.max() + slack:
            edges = [_refined_towards(own, x) for own, x in zip(edges, point, strict=True)]  # a spike the probes missed
            values = function(*probe_grid(edges, order))
    while True:
        errors, before = _panel_errors(values, edges, order), sum(map(len, edges))
        for axis, (own, error) in enumerate(zip(edges, errors, strict=True)):
            rough = np.flatnonzero((error > 10.0**-DIGITS) & (np.diff(own) > _NARROWEST))
            rough = rough[np.argsort(-error[rough])][: max(0, most - len(error))]
            edges[axis] = np.union1d(own, (own[rough] + own[rough + 1]) / 2)
        if sum(map(len, edges)) == before:
            return Partition(tuple(edges), order, float(sum(error.sum() for error in errors)))
        values = function(*probe_grid(edges, order))
