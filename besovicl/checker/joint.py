"""Whether constant factors on a tuning make it meet all its exact constraints at once.

Each constraint may be mended alone while no tuning meets them all, as with max(N, M) >= n and 2 N <= n at N = n, M = 1.
The search is Newton's method in the logarithms of the factors, on the constraints that are broken or were.
"""

import math
from collections.abc import Sequence

import sympy
from flint import arb_mat
from sympy import Expr

from besovicl._core.precision import ball_precision
from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.courses import FAR, Course
from besovicl.checker.mending import moved
from besovicl.formula import Relation

# The search runs at log n = 1e9, where adding 1 to a variable of the size of log n changes its logarithm by 1e-9.
_TOLERANCE = 1e-13
_DIFFERENCE = sympy.Rational(1, 10**20)
_NUDGED = sympy.Dummy("nudged", positive=True)
_MOST_STEPS = 60
_LARGEST_STEP, _LARGEST_LOG_FACTOR = 8.0, 300.0
# Keeps the step finite where constraints pull in opposite directions.
_DAMPING = 1e-12
_BITS = 128

Shifts = dict[Expr, Expr]
"""The logarithm of the factor on each tuning variable."""


class _OutOfReachError(Exception):
    pass


def _log_excess(relation: Relation) -> Expr:
    """log(left/right), with each subtracted term moved across."""
    sides = [sympy.Add.make_args(side) for side in (relation.left, relation.right)]
    added = [[term for term in terms if not term.could_extract_minus_sign()] for terms in sides]
    taken = [[-term for term in terms if term.could_extract_minus_sign()] for terms in sides]
    top, bottom = sympy.Add(*added[0], *taken[1]), sympy.Add(*added[1], *taken[0])
    return sympy.log(top, evaluate=False) - sympy.log(bottom, evaluate=False)


class _Search:
    def __init__(self, course: Course, tuning: Point) -> None:
        self._course, self._tuning, self._evaluator = course, tuning, course.evaluator(FAR)

    def _point(self, shifts: Shifts) -> Point:
        factors = {symbol: sympy.exp(shift, evaluate=False) for symbol, shift in shifts.items()}
        return self._course.point(FAR, 0, moved(self._tuning, factors))

    def _value(self, formula: Expr, point: Point) -> float:
        try:
            found = self._evaluator.value(formula, point, literal=True)
        except UndefinedError:
            raise _OutOfReachError from None
        if not math.isclose(found.lower, found.upper, rel_tol=1e-9, abs_tol=_TOLERANCE / 10):
            raise _OutOfReachError
        return found.middle

    def excesses(self, formulas: Sequence[Expr], shifts: Shifts) -> list[float]:
        point = self._point(shifts)
        return [self._value(formula, point) for formula in formulas]

    def slopes(self, formula: Expr, shifts: Shifts) -> list[float]:
        """The difference is taken in ball arithmetic, where it loses no digits."""
        point, found = self._point(shifts), []
        for symbol in shifts:
            gap = sympy.Add(formula.xreplace({symbol: _NUDGED}), -formula, evaluate=False)
            nudged = {**point, _NUDGED: sympy.Mul(symbol, 1 + _DIFFERENCE, evaluate=False)}
            found.append(self._value(sympy.Mul(gap, 1 / _DIFFERENCE, evaluate=False), nudged))
        return found


def _newton_step(slopes: list[list[float]], excesses: list[float]) -> list[float]:
    """The shortest step that brings these excesses to 0 to first order, or as near as can be."""
    norms = [math.hypot(*row) or 1.0 for row in slopes]
    with ball_precision(_BITS):
        rows = arb_mat([[slope / norm for slope in row] for row, norm in zip(slopes, norms, strict=True)])
        damping = arb_mat([[_DAMPING * (i == j) for j in range(len(norms))] for i in range(len(norms))])
        targets = arb_mat([[-excess / norm] for excess, norm in zip(excesses, norms, strict=True)])
        multipliers = (rows * rows.transpose() + damping).solve(targets)
        step = [float(entry) for entry in (rows.transpose() * multipliers).entries()]
    shortening = max(1.0, max(map(abs, step)) / _LARGEST_STEP)
    return [entry / shortening for entry in step]


def can_meet_together(course: Course, tuning: Point) -> bool | None:
    """True if factors were found, False if the search ended without any, and None where it is out of reach."""
    exact = [item for item in course.question.subject_to if "~" not in item.sign and item.left != 0]
    if len(exact) < 2:
        return True
    search, formulas = _Search(course, tuning), [_log_excess(item) for item in exact]
    shifts: Shifts = dict.fromkeys(course.question.tune, sympy.S.Zero)
    before: list[int] = []
    try:
        for _ in range(_MOST_STEPS):
            excesses = search.excesses(formulas, shifts)
            sizes = [abs(excess) if item.sign == "=" else excess for item, excess in zip(exact, excesses, strict=True)]
            broken = [index for index, size in enumerate(sizes) if size > _TOLERANCE]
            if not broken:
                return True
            # Holding on to those that the last step mended stops the search from going back and forth between them.
            active = sorted({*broken, *before})
            step = _newton_step(
                [search.slopes(formulas[i], shifts) for i in active], [excesses[i] * (i in broken) for i in active]
            )
            shifts = {
                symbol: shift + sympy.Rational(change)
                for (symbol, shift), change in zip(shifts.items(), step, strict=True)
            }
            if max(map(abs, shifts.values())) > _LARGEST_LOG_FACTOR:
                break
            before = broken
    except _OutOfReachError:
        return None
    return False
