"""A second opinion on the value of a sum or an integral: add up its terms at two sizes, and compare.

It shares no rule with `series`. It can only refute a value, and says nothing where the sizes are out of its reach.
"""

import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from besovicl.formula.results import Relation
from besovicl.formula.series import Range, Value

_SIZES = (24, 1536)
# Between the sizes a wrong power n^(1/2) moves the ratio by 8. The lower terms of a right order move it far less.
_MOST_DRIFT = 5
_EXACT_TOLERANCE = 1e-3
_MOST_TERMS = 200_000
_NODES = 4001
# An open end is cut off this far out, and is judged only if what lies near the cut is negligible.
_FAR, _NEGLIGIBLE = 1e30, 1e-5
_CONSTANTS = (3.0, 0.5, 1.5)
_MOST_POINTS = 12

_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: reduce(operator.add, terms),
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.Min: lambda *items: reduce(np.minimum, items),
    sympy.Max: lambda *items: reduce(np.maximum, items),
    sympy.Pow: np.power,
    sympy.exp: np.exp,
    sympy.log: np.log,
    sympy.Abs: np.abs,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
}

Point = Mapping[Expr, Any]


def _at(expression: Expr, point: Point) -> Any:
    """NaN where it is not known."""
    if expression.is_Symbol:
        return point.get(expression, np.nan)
    if expression.is_Atom:
        return np.float64(expression)
    function = _FUNCTIONS.get(expression.func)
    return np.nan if function is None else function(*(_at(argument, point) for argument in expression.args))


def _sum(term: Expr, span: Range, point: Point) -> float:
    first, last = np.ceil(_at(span.lower, point)), np.floor(_at(span.upper, point))
    if not last - first >= 0 or (last - first > _MOST_TERMS and not span.is_infinite):
        return np.nan
    indices = first + np.arange(min(last - first, _MOST_TERMS) + 1)
    terms = _at(term, {**point, span.index: indices}) * np.ones_like(indices)
    tail = _integral(term, span.index, indices[-1] + 0.5, np.inf, point) if span.is_infinite else 0
    return float(terms.sum() + tail)


def _integral(term: Expr, index: Expr, lower: float, upper: float, point: Point) -> float:
    """The midpoint rule in the logarithm of the variable."""
    if not 0 <= lower < upper:
        return np.nan
    edges = np.linspace(np.log(lower or upper / _FAR), np.log(min(upper, (lower or 1) * _FAR)), _NODES)
    nodes = np.exp((edges[1:] + edges[:-1]) / 2)
    pieces = _at(term, {**point, index: nodes}) * nodes * np.diff(edges)
    total = pieces.sum()
    cut = abs(pieces[0]) * (lower == 0) + abs(pieces[-1]) * (upper == np.inf)
    is_resolved = np.abs(np.diff(pieces)).max() <= 0.1 * np.abs(pieces).max()
    return float(total) if is_resolved and cut * _NODES <= _NEGLIGIBLE * abs(total) else np.nan


def _paths(symbols: list[Expr], span: Range, direction: Callable[[Expr], int | None]) -> Iterator[list[Point]]:
    """Points at each size. A variable with no direction of its own is tried both ways."""

    def options(symbol: Expr) -> list[tuple[float, ...]]:
        if not span.varies(symbol):
            return [(constant,) * len(_SIZES) for constant in _CONSTANTS]
        signs = [known] if (known := direction(symbol)) else [1, -1]
        return [tuple(float(size) ** sign for size in _SIZES) for sign in signs]

    for values in itertools.islice(itertools.product(*map(options, symbols)), _MOST_POINTS):
        yield [dict(zip(symbols, map(np.float64, column), strict=True)) for column in zip(*values, strict=True)]


def _holds(relation: Relation, point: Point) -> bool:
    left, right = _at(relation.left, point), _at(relation.right, point)
    return bool({"<": left < right, "<=": left <= right, "<~": left <= right}.get(relation.sign, left == right))


def refutes(
    value: Value, term: Expr, span: Range, facts: Sequence[Relation], direction: Callable[[Expr], int | None]
) -> bool:
    symbols = sympy.Tuple(term, span.lower, span.upper).free_symbols - {span.index}
    related = [fact for fact in (*facts, *value.conditions) if fact.symbols & symbols]
    with np.errstate(all="ignore"):
        for path in _paths(sorted(symbols, key=str), span, direction):
            if path and all(_holds(fact, point) for fact in related for point in path):
                ratios = np.array([_direct(term, span, point) / _at(value.expression, point) for point in path])
                if np.isfinite(ratios).all() and ratios.all() and not _agree(ratios, exact=value.exact):
                    return True
    return False


def _direct(term: Expr, span: Range, point: Point) -> np.float64:
    if span.discrete:
        return np.float64(_sum(term, span, point))
    return np.float64(_integral(term, span.index, _at(span.lower, point), _at(span.upper, point), point))


def _agree(ratios: Any, *, exact: bool) -> bool:
    if exact:
        return bool(np.allclose(ratios, 1, rtol=_EXACT_TOLERANCE))
    return bool(ratios.min() > 0 and ratios.max() <= _MOST_DRIFT * ratios.min())
