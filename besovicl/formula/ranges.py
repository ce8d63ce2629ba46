"""The ranges of sums and integrals for which the rules in `series` hold.

The index must be positive. A sum is replaced by an integral only where its ends are at least 1.
"""

import sympy
from sympy import Expr

from besovicl.formula.growth import Growth
from besovicl.formula.results import Relation
from besovicl.formula.series import Range

_ONE = sympy.S.One


def _is_whole(end: Expr) -> bool:
    """A symbol in the limit of a sum is taken to be a whole number. n/2 and log n are not."""
    if end.is_Add or end.is_Mul:
        return all(map(_is_whole, end.args))
    if end.is_Pow:
        return _is_whole(end.base) and _is_whole(end.exp) and not end.exp.could_extract_minus_sign()
    if isinstance(end, sympy.Min | sympy.Max):
        return all(map(_is_whole, end.args))
    return bool(end.is_Symbol or end.is_Integer or end is sympy.oo or isinstance(end, sympy.floor | sympy.ceiling))


def is_whole(span: Range) -> bool:
    """Whether the limits are the first and the last value of the index."""
    return not span.discrete or (_is_whole(span.lower) and _is_whole(span.upper))


def _has_outer_index(end: Expr) -> bool:
    return any(symbol.name.endswith(" ") for symbol in end.free_symbols)


def _at_least(small: Expr, end: Expr) -> Relation:
    """small ≤ end, with what the end subtracts on the other side."""
    subtracted = sympy.Add(*(term for term in sympy.Add.make_args(end) if term.could_extract_minus_sign()))
    return Relation(small - subtracted, "<=", end - subtracted)


def conditions(span: Range, growth: Growth, *, orders: bool, has_index: bool) -> list[Relation] | None:
    """What must be assumed of the range. None if the rules do not hold for it."""
    if span.lower is sympy.oo or growth.sign(span.lower) == -1:
        return None
    if span.discrete and not span.is_infinite and (span.size == 0 or growth.sign(span.size) == -1):
        return None
    if not orders:
        return []
    needs = []
    if has_index and not growth.is_meant_positive(span.lower) and not _has_outer_index(span.lower):
        needs.append(_at_least(sympy.S.Zero, span.lower))
    if not span.discrete:
        return needs
    ends = [end.as_coeff_Add()[1] for end in (span.lower, span.upper) if span.varies(end)]
    if not is_whole(span) and not span.is_infinite and span.varies(span.lower):
        ends.append(span.size.as_coeff_Add()[1])
    for end in ends:
        trend = growth.trend(end)
        if _has_outer_index(end):
            if not _is_whole(end):
                return None
        elif trend in (0, -1):
            return None
        elif trend is None:
            needs.append(_at_least(_ONE, end))
    return needs
