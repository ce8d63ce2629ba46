"""The ranges of sums and integrals for which the rules in `series` hold.

The index must be positive. A sum is replaced by an integral only where its ends are at least 1.
"""

from collections.abc import Mapping

import sympy
from sympy import Expr

from besovicl.formula import operations
from besovicl.formula.growth import Growth
from besovicl.formula.results import Relation
from besovicl.formula.series import Range, has_index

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


def _at_least(small: Expr, end: Expr) -> Relation:
    """small ≤ end, with what the end subtracts on the other side."""
    subtracted = sympy.Add(*(term for term in sympy.Add.make_args(end) if term.could_extract_minus_sign()))
    return Relation(small - subtracted, "<=", end - subtracted)


def conditions(span: Range, growth: Growth, *, orders: bool, needs_sign: bool) -> list[Relation] | None:
    """What must be assumed of the range. None if the rules do not hold for it."""
    if span.lower is sympy.oo or growth.sign(span.lower) == -1:
        return None
    if span.discrete and not span.is_infinite and (span.size == 0 or growth.sign(span.size) == -1):
        return None
    needs = []
    if has_index(span.lower, span.upper) and not span.is_infinite:
        needs.append(Relation(span.lower, "<=", span.upper + int(span.discrete)))
    if needs_sign and (orders or has_index(span.lower)) and not growth.is_meant_positive(span.lower):
        needs.append(_at_least(sympy.S.Zero, span.lower))
    if not orders or not span.discrete:
        return needs
    ends = [end.as_coeff_Add()[1] for end in (span.lower, span.upper) if span.is_followed(end)]
    if not is_whole(span) and not span.is_infinite and span.varies(span.lower):
        ends.append(span.size.as_coeff_Add()[1])
    for end in ends:
        trend = growth.trend(end)
        if has_index(end):
            if not _is_whole(end):
                return None
            needs.append(Relation(_ONE, "<~", end))
        elif span.varies(end) and trend in (0, -1):
            return None
        elif trend is None or (trend == 0 and not _is_whole(end)):
            needs.append(_at_least(_ONE, end))
    return needs


def throughout(inner: list[Relation], span: Range, growth: Growth) -> list[Relation] | None:
    """What makes the conditions of inner sums hold at every index. None if that is not known."""
    needs = []
    for condition in inner:
        gap = condition.right - condition.left
        if condition.sign == "<~" or growth.is_meant_positive(gap):
            continue  # An empty inner sum at the first index does no harm.
        slope = gap.diff(span.index)
        is_rising = growth.is_meant_positive(slope)
        if not is_rising and (span.is_infinite or not growth.is_meant_positive(-slope)):
            return None
        worst = {span.index: span.lower if is_rising else span.upper}
        left, right = (operations.replace(side, worst) for side in (condition.left, condition.right))
        if growth.sign(right - left) == -1 or (condition.sign == "<" and left == right):
            return None
        if condition.sign == "<" or not growth.is_meant_positive(right - left):
            needs.append(Relation(left, condition.sign, right))
    return needs


def with_arguments(needs: list[Relation], values: Mapping[Expr, Expr]) -> list[Relation]:
    """The conditions of the sums in a definition, at the arguments that it is used with."""
    found = []
    for condition in needs:
        left, right = (operations.replace(side, values) for side in (condition.left, condition.right))
        is_end = condition.sign == "<~" and left == 1 and right != condition.right and not has_index(right)
        if not (right - left).is_positive and (left != right or condition.sign == "<"):
            found.append(Relation(left, "<=" if is_end else condition.sign, right))
    return found


def _side_of_one(argument: Expr, span: Range, end: Expr, growth: Growth) -> int | None:
    """The sign of the logarithm of this argument at one end of the range."""
    value = argument.subs(span.index, end)
    if value in (sympy.oo, sympy.zoo):
        return 1
    return growth.trend(value) or None if span.varies(value) else span.sign(value - 1)


def has_pole(term: Expr, span: Range, growth: Growth) -> bool:
    """Whether an integrand divides by a logarithm that vanishes in the range, as 1/log u does at u = 1."""
    for log, power in (factor.as_base_exp() for factor in sympy.Mul.make_args(term)):
        if isinstance(log, sympy.log) and log.has(span.index) and span.sign(power + 1) != 1:
            sides = {_side_of_one(log.args[0], span, end, growth) for end in (span.lower, span.upper)}
            if 0 in sides or sides == {-1, 1}:
                return True
    return False


def without_a_value(term: Expr, span: Range) -> list[Expr]:
    """The first indices of a sum at which its term is infinite, as t = 0 is for 1/t."""
    first = (span.lower, span.lower + 1) if span.lower.is_Integer else ()
    factors = sympy.Mul.make_args(term)
    return [index for index in first if any(item.xreplace({span.index: index}).has(sympy.zoo) for item in factors)]
