"""The numerical witness for statements that hold with their constants. Every logarithm here is the true one."""

import contextlib
from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr

from besovicl._core.records import Check, Evidence, Status
from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.courses import FAR, SIZE, Reach
from besovicl.checker.evaluator import Evaluator
from besovicl.checker.mending import directions, moved
from besovicl.checker.paths import courses
from besovicl.checker.question import Question
from besovicl.checker.samples import parameter_values
from besovicl.checker.witness import NAME, DisagreementError
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate

_ORDINARY = Reach((3, 12, 60), (512,))
_EVALUATOR = Evaluator().with_precisions((512,))
_PARAMETER_SETS, _PATHS_PER_SET = 6, 2
# A closed form must match to rounding. A leading term must match to 5%, as 1 + o(1) may be as slow as 1/log(log(n)).
_ROUNDING, _LEADING = 1e-9, 0.05
_LARGEST_WHOLE = 10**30
_NEARBY = (sympy.Rational(1025, 1024), sympy.Rational(3, 2))
_NEARBY_POWER = sympy.Rational(1, 8)


def meets(relations: Iterable[Relation], point: Point) -> bool:
    """Whether no exact relation is seen to fail. Sides that agree in every computed bit count as equal."""
    for relation in relations:
        try:
            sign = None if "~" in relation.sign else _EVALUATOR.sign(relation.left, relation.right, point)
        except UndefinedError:
            return False
        if sign == 1 or (sign == -1 and relation.sign == "="):
            return False
    return True


def sample_points(
    question: Question, formulas: Iterable[Expr], *, leading: bool = False, condition: Expr = sympy.true
) -> Iterator[Point]:
    """Points that satisfy the assumptions and a condition on constants: of ordinary sizes, or the largest."""
    for seed, values in enumerate(parameter_values(question, condition, formulas, _PARAMETER_SETS)):
        for course in courses(question, values, _PATHS_PER_SET, seed):
            places = [(FAR, 2)] if leading else [(_ORDINARY, step) for step in range(3)]
            for reach, step in places:
                point = dict(course.point(reach, step, {}))
                size = {SIZE: point.pop(SIZE)}
                point[course.base] = point[course.base].xreplace(size)
                if meets(question.assume, point):
                    yield point


def with_whole_sizes(question: Question, point: Point) -> Point | None:
    """The point with its growing variables rounded up, if that is allowed. A floor may hold only for whole sizes."""
    sizes = {symbol: point[symbol] for symbol in question.grow if symbol in point}
    for _ in sizes:  # One size may be given in terms of another.
        sizes = {symbol: value.xreplace(point) for symbol, value in sizes.items()}
    if not all(size.is_number and size.evalf() < _LARGEST_WHOLE for size in sizes.values()):
        return None
    rounded = {**point, **{symbol: sympy.ceiling(size) for symbol, size in sizes.items()}}
    return rounded if meets(question.assume, rounded) else None


def shown(point: Point) -> str:
    return ", ".join(f"{symbol} = {format_rate(value)}" for symbol, value in point.items())


def is_below(low: Expr, high: Expr, point: Point, *, leading: bool = False) -> bool:
    """Whether low < high is certain, and with `leading` by more than the factor that is left open."""
    with contextlib.suppress(UndefinedError):
        is_clear = not leading or _EVALUATOR.log_ratio(low, high, point).upper < -_LEADING
        return is_clear and _EVALUATOR.sign(low, high, point) == -1
    return False


def _crosses_a_pole(bound: Expr, before: Point, after: Point) -> bool:
    """Beyond a pole, as that of 1/(1 - c x), a bound is not meant to hold."""
    divisors = (power.base for power in bound.atoms(sympy.Pow) if power.base.is_Add and power.exp.is_negative)
    zero = sympy.S.Zero
    return any(is_below(divisor, zero, before) != is_below(divisor, zero, after) for divisor in divisors)


def _better_nearby(question: Question, value: Expr, choice: Point, point: Point, leading: bool) -> bool:
    # A logarithm of the tuning changes a leading term only if the tuning moves by a power.
    powers = [scale**_NEARBY_POWER for scale in question.scales] if leading else []
    for moves in (moves for factor in (*_NEARBY, *powers) for moves in directions(question.tune, factor, 2)):
        nearby = {**point, **moved(choice, moves)}
        is_better = is_below(question.bound, value, nearby, leading=leading) and meets(question.subject_to, nearby)
        if is_better and not _crosses_a_pole(question.bound, {**point, **choice}, nearby):
            return True
    return False


def _within(question: Question, formulas: list[Expr], provisos: Iterable[Expr], leading: bool) -> list[Point]:
    """Points that meet the provisos on constants, or else any."""
    condition = sympy.And(*filter(question.is_constant, provisos))
    found = list(sample_points(question, formulas, leading=leading, condition=condition))
    return found if found or condition is sympy.true else list(sample_points(question, formulas, leading=leading))


def confirm_least_value(
    question: Question, value: Expr, choice: Point, *, leading: bool = False, provisos: Iterable[Expr] = ()
) -> Check:
    """At points where the tuning is allowed, it gives the value and no tuning near it gives less."""
    tolerance, count, not_positive = _LEADING if leading else _ROUNDING, 0, None
    for point in _within(question, [value, *choice.values()], provisos, leading):
        tuned = {**point, **choice}
        try:
            if any(_EVALUATOR.sign(symbol, sympy.S.Zero, tuned) in (0, -1) for symbol in choice):
                not_positive = point
                continue
            gap = _EVALUATOR.log_ratio(question.bound, value, tuned)
        except UndefinedError:
            continue
        if not gap.is_tight or not meets(question.subject_to, tuned):
            continue
        if abs(gap.middle) > tolerance:
            raise DisagreementError(f"the tuning does not give {format_rate(value)} at {shown(point)}")
        if _better_nearby(question, value, choice, point, leading):
            raise DisagreementError(f"a nearby tuning gives less than {format_rate(value)} at {shown(point)}")
        count += 1
    if not count and not_positive:
        raise DisagreementError(f"the tuning was positive at no point that was tried, such as {shown(not_positive)}")
    if not count:
        detail = "Out of reach: no point was found at which the tuning is allowed and the bound can be evaluated."
        return Check(NAME, Status.INCONCLUSIVE, Evidence.NUMERICAL, detail)
    points = "1 point" if count == 1 else f"{count} points"
    detail = f"Ball arithmetic on the formula as parsed gives the same value, constant included, at {points}."
    return Check(NAME, Status.HOLDS, Evidence.NUMERICAL, detail)
