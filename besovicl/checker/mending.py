"""A tuning is an order, so it may break a constraint by a constant factor. Look for the factors that mend it."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import sympy
from sympy import Expr

from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.courses import REACHES, Course, Reach, Trend
from besovicl.checker.evaluator import Enclosure
from besovicl.checker.paths import comparison, holds_at_last
from besovicl.formula import Relation

_REPAIRS = (sympy.Integer(2), sympy.Integer(16), sympy.Integer(10**4), sympy.Integer(10**12), sympy.exp(300))
_MOST_DESCENT_STEPS = 12

Moves = Mapping[Expr, Expr]
"""A factor for each of some tuning variables."""


def moved(tuning: Point, moves: Moves) -> Point:
    scaled = {symbol: sympy.Mul(tuning[symbol], factor, evaluate=False) for symbol, factor in moves.items()}
    return {**tuning, **scaled}


def directions(variables: Sequence[Expr], factor: Expr, most_moved: int) -> Iterator[Moves]:
    """Every way of multiplying or dividing up to `most_moved` variables by the factor, and all of them at once."""
    both_ways = (factor, 1 / factor)
    for count in range(1, min(most_moved, len(variables)) + 1):
        for chosen in itertools.combinations(variables, count):
            for factors in itertools.product(both_ways, repeat=count):
                yield dict(zip(chosen, factors, strict=True))
    if len(variables) > most_moved:
        yield from (dict.fromkeys(variables, way) for way in both_ways)


def last_log(course: Course, top: Expr, bottom: Expr, tuning: Point, reach: Reach) -> Enclosure:
    try:
        return course.evaluator(reach).log_ratio(top, bottom, course.point(reach, 2, tuning))
    except UndefinedError:
        return Enclosure()


def _repairs(course: Course, relation: Relation, tuning: Point, reach: Reach) -> Iterator[Moves]:
    """Constant factors that may mend an inequality: first those of the size of its excess, then larger ones."""
    variables = [symbol for symbol in course.question.tune if symbol in relation.symbols]
    excess = sympy.log(relation.left / relation.right, evaluate=False)
    try:
        size = course.evaluator(reach).value(excess, course.point(reach, 2, tuning), literal=True).upper
    except UndefinedError:
        size = math.nan
    small = [sympy.exp(multiple * sympy.Rational(size)) for multiple in (1, 4, 64)] if 0 < size < 1 else []
    for factor in (*small, *_REPAIRS):
        yield from directions(variables, factor, 1)
    yield from _descent(course, relation, tuning, reach, variables)


def _descent(course: Course, relation: Relation, tuning: Point, reach: Reach, variables: list[Expr]) -> Iterator[Moves]:
    """Lower the excess one variable at a time. A sum on the left may need a different factor on each."""
    moves = dict.fromkeys(variables, sympy.S.One)
    for _ in range(_MOST_DESCENT_STEPS if variables else 0):
        steps = (step for factor in _REPAIRS[:3] for step in directions(variables, factor, 1))
        trials = [{symbol: factor * step.get(symbol, 1) for symbol, factor in moves.items()} for step in steps]
        moves = min(
            trials,
            key=lambda trial: last_log(course, relation.left, relation.right, moved(tuning, trial), reach).upper,
        )
        yield moves


def _costs_a_constant(course: Course, relation: Relation, tuning: Point, reach: Reach) -> bool:
    """Whether constant factors on the tuning mend a broken inequality without raising the bound by a power."""
    bound, one = course.question.bound, sympy.S.One
    for moves in _repairs(course, relation, tuning, reach):
        mended = moved(tuning, moves)
        holds, seen_at = comparison(course, relation, mended)
        if holds:
            # A factor counts as constant only beside the size at which the sides could be told apart.
            judged_at = max(reach, seen_at, key=REACHES.index)
            before, after = (last_log(course, bound, one, item, judged_at) for item in (tuning, mended))
            # The logarithm of n^(1/100), or of the square root of a drifting constant.
            allowance = course.log_sizes(reach)[-1] / 2 if course.drift else judged_at.sizes[-1] / 100
            if not after.lower > before.upper + allowance:
                return True
    return False


def broken_constraint(course: Course, tuning: Point, reach: Reach) -> Relation | None:
    """A constraint that the tuning breaks by more than a constant factor can mend."""
    for relation in course.question.subject_to:
        is_exact = relation.sign in ("<", "<=")
        if is_exact and holds_at_last(course, relation, tuning) is not False:
            continue
        trend = course.follow(relation.left, relation.right, tuning).trend
        if trend is Trend.RISES or (trend is Trend.FALLS and relation.sign in ("=", "~")):
            return relation
        if is_exact and not _costs_a_constant(course, relation, tuning, reach):
            return relation
    return None
