"""What is known of the parameters: the sign of an exponent, and the split into cases where it has none."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.rates.orders.exponents import (
    ANY_SIGN,
    MAX_EXPANDED_POWER,
    NEGATIVE,
    NULL,
    POSITIVE,
    ZERO,
    Condition,
    Exponent,
    Ratio,
    Signs,
    as_exponent,
    generators,
    irreducible_factors,
    primitive_numerator,
    product,
    raised,
    to_sympy,
)
from besovicl.rates.orders.oracle import SignOracle
from besovicl.rates.orders.points import Point, exact_sign, points

__all__ = ["ANY_SIGN", "NEGATIVE", "NULL", "POSITIVE", "Parameters", "Undecided", "bounded_depth", "explore"]

MAX_CASES = 300
MAX_SECONDS = 15
_SIGNS_OF_INTEGERS = {-1: NEGATIVE, 0: NULL, 1: POSITIVE}

Outcome = TypeVar("Outcome")


class Undecided(Exception):
    """The answer depends on the sign of this polynomial. `explore` starts again, once for each sign."""

    def __init__(self, polynomial: Exponent) -> None:
        self.polynomial = polynomial


class EmptyCase(Exception):
    """No values of the parameters meet the conditions of this case. `explore` drops it."""


class Parameters:
    """A set of parameter values: the assumptions, narrowed by the conditions of one case."""

    def __init__(self, assumptions: tuple[Condition, ...] = (), conditions: tuple[Condition, ...] = ()) -> None:
        self.assumptions, self.conditions = assumptions, conditions
        self.on_boundary = any(signs == NULL for _, signs in assumptions + conditions)
        self.deadline = time.thread_time() + MAX_SECONDS
        self._known: dict[Exponent, Signs] = {}
        self._wider: Parameters | None = None

    def given(self, polynomial: Exponent, sign: int) -> "Parameters":
        narrower = Parameters(self.assumptions, (*self.conditions, (polynomial, frozenset({sign}))))
        narrower.deadline = self.deadline
        narrower._wider = self
        narrower._known[polynomial] = frozenset({sign})
        return narrower

    def check_time(self) -> None:
        if time.thread_time() > self.deadline:
            raise LimitError(
                f"No answer within the limit of {MAX_SECONDS} s. Assume more about the parameters, or give numbers."
            )

    @functools.cached_property
    def solver(self) -> SignOracle:
        return SignOracle(self.assumptions + self.conditions, self.check_time)

    def points(self, symbols: Iterable[Expr], count: int = 1, positive: Iterable[Expr] = ()) -> list[Point]:
        """Up to `count` sets of exact values that lie in this case. Finding none does not prove it empty.

        Values at which each expression in `positive` is positive are preferred.
        """
        conditions, symbols = self.assumptions + self.conditions, list(symbols)
        wishes = tuple((as_exponent(expression), POSITIVE) for expression in positive)
        if wishes and (found := points(conditions + wishes, symbols, count, self.check_time)):
            return found
        return points(conditions, symbols, count, self.check_time)

    def signs(self, value: Exponent) -> Signs:
        """Every sign that `value` may have here."""
        if not isinstance(value, Ratio):
            return _SIGNS_OF_INTEGERS[(value.numerator > 0) - (value.numerator < 0)]
        if value not in self._known:
            self.check_time()
            self._known[value] = self._find_signs(value)
        return self._known[value]

    def _find_signs(self, value: Ratio) -> Signs:
        if below := _evident_sign(value.element.denom):
            if above := _evident_sign(value.element.numer):
                return frozenset({above * below})
            flip, core = primitive_numerator(value)
            if core != value:
                return frozenset(sign * flip * below for sign in self.signs(core))
        if all(item.is_number for item in generators(value)) and (sign := exact_sign(to_sympy(value))) is not None:
            return frozenset({sign})
        among = self._wider.signs(value) if self._wider else ANY_SIGN  # All its parts share the wider case's answer.
        if len(among) == 1:
            return among
        if signs := self.solver.signs(value, among):
            return signs
        if self.conditions and not self.solver.consistent():
            raise EmptyCase
        return ANY_SIGN  # Its denominator vanishes throughout this case, so nothing may be proved from it.

    def sign(self, value: Exponent) -> int:
        """The sign of `value`; where it varies, the search splits into cases."""
        signs = self.signs(value)
        if len(signs) == 1:
            return next(iter(signs))
        assert isinstance(value, Ratio)
        for factor in irreducible_factors(value):
            if len(self.signs(factor)) > 1:
                raise Undecided(factor)
        raise InputError(f"The sign of {value} cannot be decided. State it as an assumption.")

    def satisfies(self, condition: Condition) -> bool:
        value, allowed = condition
        signs = self.signs(value)
        return signs <= allowed or (bool(signs & allowed) and self.sign(value) in allowed)

    def exponent(self, expression: Expr) -> Exponent:
        """A constant expression as an exponent, with each min, max and abs resolved."""
        if expression in (sympy.nan, sympy.zoo):
            raise InputError("No answer was proved: the search met a pole, as 1/log(N) has at N = 1.")
        if expression.is_Add:
            return sum(map(self.exponent, expression.args), ZERO)
        if expression.is_Mul:
            return product([self.exponent(factor) for factor in expression.args])
        if expression.is_Pow and expression.exp.is_Integer and abs(expression.exp) <= MAX_EXPANDED_POWER:
            base = self.exponent(expression.base)
            if expression.exp < 0 and not self.satisfies((base, NEGATIVE | POSITIVE)):
                raise InputError(f"The formula divides by {expression.base}, which is zero.")
            return raised(base, int(expression.exp))
        if isinstance(expression, sympy.Abs):
            value = self.exponent(expression.args[0])
            return self._extremum([value, -value], POSITIVE)
        if isinstance(expression, sympy.Min | sympy.Max):
            values = [self.exponent(argument) for argument in expression.args]
            return self._extremum(values, POSITIVE if isinstance(expression, sympy.Max) else NEGATIVE)
        return as_exponent(expression)

    def _extremum(self, values: list[Exponent], side: Signs) -> Exponent:
        """The greatest of the values if `side` is positive, and otherwise the least."""
        best = values[0]
        for value in values[1:]:
            if not self.satisfies((best - value, side | NULL)):
                best = value
        return best


def _evident_sign(polynomial: Any) -> int:
    """The sign of a polynomial in positive quantities whose coefficients agree in sign; otherwise 0."""
    symbols, strict = polynomial.ring.symbols, False
    for powers in polynomial:
        used = [symbol for symbol, power in zip(symbols, powers, strict=True) if power]
        if not all(symbol.is_nonnegative for symbol in used):
            return 0
        strict = strict or all(symbol.is_positive for symbol in used)
    signs = {1 if coefficient > 0 else -1 for coefficient in polynomial.values()}
    return signs.pop() if strict and len(signs) == 1 else 0


@contextlib.contextmanager
def bounded_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError("The bound is nested too deeply.") from None


def explore(start: Parameters, work: Callable[[Parameters], Outcome]) -> Iterator[tuple[Parameters, Outcome]]:
    """Run `work` on cases that together cover `start`, each narrow enough for it to finish."""
    pending, count = [start], 0
    while pending:
        parameters = pending.pop()
        parameters.check_time()
        try:
            outcome = work(parameters)
        except EmptyCase:
            continue
        except Undecided as question:
            count += 1
            if count > MAX_CASES:
                raise LimitError(
                    f"The answer splits into more than {MAX_CASES} cases. Assume more about the parameters."
                ) from None
            signs = parameters.signs(question.polynomial)
            pending += [parameters.given(question.polynomial, sign) for sign in (0, -1, 1) if sign in signs]
        else:
            yield parameters, outcome
