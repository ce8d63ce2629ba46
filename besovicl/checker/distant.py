"""Allowed tunings far from a given one. With a logarithm in a constraint, the allowed set may have several pieces."""

import dataclasses
from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl.checker.balls import Point
from besovicl.checker.courses import Course
from besovicl.checker.paths import holds_at_last
from besovicl.checker.samples import isolated
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate

_EXACTLY = {"<": "<", "<=": "<=", "<~": "<=", "=": "=", "~": "="}


def _moves(course: Course, tuning: Point) -> Iterator[tuple[str, Expr, Expr]]:
    """For each logarithm in an exact constraint, the values that make it 0 and that change its sign."""
    exact = (limit for limit in course.question.subject_to if "~" not in limit.sign)
    sides = sympy.Tuple(*(side for limit in exact for side in (limit.left, limit.right)))
    for log in sorted(sides.atoms(sympy.log), key=str):
        (argument,) = log.args
        for symbol in filter(log.has, course.question.tune):
            zero = isolated(argument, sympy.S.One, symbol)
            # The least x with x >= n log(x) is a size, and nobody means x = 1.
            if zero is not None and not (course.question.is_constant(zero) and course.question.bound == symbol):
                yield f"{format_rate(log)} is 0", symbol, zero
            if zero is not None and zero.has(*course.question.grow):  # A strict limit may rule out the zero alone.
                yield from ((f"{format_rate(log)} is near 0", symbol, zero + step) for step in (-1, 1))
            if (mirrored := isolated(argument, 1 / argument.xreplace(tuning), symbol)) is not None:
                yield f"{format_rate(log)} has the other sign", symbol, mirrored


def _is_met(course: Course, limit: Relation, tuning: Point) -> bool:
    """Exactly, and not because its smaller side has turned negative, as 1/log(n) <= ε does below n = 1."""
    if not holds_at_last(course, dataclasses.replace(limit, sign=_EXACTLY[limit.sign]), tuning):
        return False
    return not holds_at_last(course, Relation(limit.left, "<", sympy.S.Zero), tuning)


def across_logarithms(course: Course, tuning: Point) -> Iterator[tuple[str, Point]]:
    """Tunings that orders miss, as N = n under N log(n/N) <= 1; each with what sets it apart."""
    for description, symbol, value in _moves(course, tuning):
        there = {**tuning, symbol: value.xreplace(tuning)}
        if all(_is_met(course, limit, there) for limit in course.question.subject_to if symbol in limit.symbols):
            yield description, there
