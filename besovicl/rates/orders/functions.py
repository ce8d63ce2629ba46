"""True facts about logarithms, powers, floors, minima and maxima, as polynomial inequalities.

z3 knows only polynomials, so each such function of the parameters is a further unknown, tied to its arguments by the
clauses here. Every clause holds for the true function. So if z3 finds no solution there is none, while a solution that
it does find may be spurious.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import sympy
from sympy import Expr

from besovicl.rates.orders.exponents import (
    ANY_SIGN,
    NEGATIVE,
    NULL,
    POSITIVE,
    UNIT,
    ZERO,
    Condition,
    Exponent,
    Ratio,
    as_exponent,
    generator,
    generators,
    irreducible_factors,
    product,
    raised,
    sign_of,
    to_sympy,
    value_at,
)

Clause: TypeAlias = tuple[Condition, ...]
"""At least one of the conditions holds."""
Values: TypeAlias = Mapping[Expr, Fraction]
AT_MOST_ZERO, AT_LEAST_ZERO = NEGATIVE | NULL, POSITIVE | NULL
_TWO = Fraction(2)
_MAX_DEGREE = 16
"""A fact of higher degree would cost z3 more than it is likely to give."""
_DIGITS, _TRUSTED_DIGITS = 30, 20


@dataclass(frozen=True)
class Logarithm:
    """`log` is the logarithm of `value`, wherever `positive` is positive."""

    value: Exponent
    log: Exponent
    positive: Exponent

    @property
    def reciprocal(self) -> "Logarithm":
        return Logarithm(UNIT / self.value, -self.log, self.positive)

    def at(self, point: Values) -> "Logarithm | None":
        value, log, positive = (value_at(part, point) for part in (self.value, self.log, self.positive))
        if value is None or log is None or positive is None or value <= 0:
            return None
        return Logarithm(value, log, positive)


_LOG_OF_ONE = Logarithm(UNIT, ZERO, UNIT)


def holds_at(clause: Clause, point: Values) -> bool:
    values = [(value_at(value, point), signs) for value, signs in clause]
    return any(value is not None and sign_of(value) in signs for value, signs in values)


def is_function(unknown: Expr) -> bool:
    """Whether the generator is a function of parameters, and not a parameter or a number."""
    return not unknown.is_Symbol and not unknown.is_number


class Facts:
    """The clauses of one question, and what is known of the generators in them."""

    def __init__(self, question: Iterable[Clause]) -> None:
        self.clauses: list[Clause] = []
        self.unknowns: list[Expr] = []
        self._logarithms: list[Logarithm] = []
        self._integers: list[Exponent] = []
        question = list(question)
        self.add(question)
        if not any(map(is_function, self.unknowns)):
            return
        values = [value for clause in question for value, _ in clause if isinstance(value, Ratio)]
        for factor in dict.fromkeys(factor for value in values for factor in irreducible_factors(value)):
            if self._logarithms:
                self.add(_with_and_without_logs(factor, self.unknowns))
            if all(isinstance(item, sympy.floor | sympy.ceiling) for item in generators(factor)):
                self._integers.append(factor)  # Its coefficients are integers too.

    def add(self, clauses: Iterable[Clause]) -> None:
        for clause in clauses:
            self.clauses.append(clause)
            for unknown in (item for value, _ in clause for item in generators(value)):
                if unknown not in self.unknowns:
                    self.unknowns.append(unknown)
                    self.add(self._definition(unknown))

    def _definition(self, unknown: Expr) -> Iterator[Clause]:
        value = generator(unknown)
        if unknown.is_nonnegative:
            yield ((value, POSITIVE if unknown.is_positive else AT_LEAST_ZERO),)
        if unknown.is_number and unknown.is_real:
            yield from _enclosure(unknown)
        if isinstance(unknown, sympy.log):
            argument = as_exponent(unknown.args[0])
            self._logarithms.append(Logarithm(argument, value, argument))
            # Where it has no value it counts as negative, so that log(1 - g) cannot pass for positive at g = 2.
            yield (argument, POSITIVE), (value, NEGATIVE)
        elif isinstance(unknown, sympy.floor | sympy.ceiling):
            self._integers.append(value)
            gap = as_exponent(unknown.args[0]) - value
            rounded_off = gap if isinstance(unknown, sympy.floor) else -gap
            yield ((rounded_off, AT_LEAST_ZERO),)
            yield ((rounded_off - UNIT, NEGATIVE),)
        elif isinstance(unknown, sympy.Min | sympy.Max | sympy.Abs):
            yield from _extremum(unknown)
        elif unknown.is_Pow or isinstance(unknown, sympy.exp) or unknown is sympy.E:
            yield from self._power(value, *unknown.as_base_exp())

    def _power(self, value: Exponent, base: Expr, power: Expr) -> Iterator[Clause]:
        positive = as_exponent(base) if base is not sympy.E else UNIT
        yield (positive, AT_MOST_ZERO), (value, POSITIVE)
        if power.is_Rational and base is not sympy.E and max(abs(power.p), power.q) <= _MAX_DEGREE:
            # y = b^(p/q) has y^q = b^p.
            equation = (raised(value, power.q) - raised(positive, power.p), NULL)
            if power.is_Integer:
                yield (positive, NULL), equation
            else:
                yield ((value, AT_LEAST_ZERO),)
                yield (positive, NEGATIVE if power > 0 else AT_MOST_ZERO), equation
        else:
            log = as_exponent(power) * as_exponent(sympy.log(base))
            self._logarithms.append(Logarithm(value, log, positive))
            yield ((log, ANY_SIGN),)

    def broken_at(self, point: Values) -> list[Clause]:
        """Further facts, which a spurious solution breaks. There are too many to state them all at the start."""
        clauses = list(self._integer_cuts(point))
        for first, second in itertools.combinations([*self._logarithms, _LOG_OF_ONE], 2):
            clauses += _broken_mean_bounds(first, second, point)
            if second is not _LOG_OF_ONE and second.value:
                clauses += _broken_mean_bounds(first, second.reciprocal, point)
        return clauses or list(self._bounds_near(point))

    def _integer_cuts(self, point: Values) -> Iterator[Clause]:
        """Floors and their differences are integers, so none lies strictly between k and k + 1."""
        differences = [first - second for first, second in itertools.combinations(self._integers, 2)]
        for integer in self._integers + differences:
            value = value_at(integer, point)
            if value is not None and value.denominator > 1:
                below = Fraction(math.floor(value))
                yield (integer - below, AT_MOST_ZERO), (integer - below - UNIT, AT_LEAST_ZERO)

    def _bounds_near(self, point: Values) -> Iterator[Clause]:
        """Compare each logarithm with that of a nearby power of 3/2, where the mean bounds are tight."""
        step = Fraction(3, 2)
        for logarithm in self._logarithms:
            if known := logarithm.at(point):
                assert isinstance(known.value, Fraction)
                size = math.log(known.value.numerator) - math.log(known.value.denominator)
                count = round(size / math.log(step))
                nearby = Logarithm(step**count, as_exponent(sympy.log(step)) * Fraction(count), UNIT)
                yield from (clause for clause in _mean_bounds(logarithm, nearby) if clause not in self.clauses)


def _enclosure(number: Expr) -> Iterator[Clause]:
    middle = Fraction(str(number.evalf(_DIGITS)))
    slack = (abs(middle) or UNIT) / 10**_TRUSTED_DIGITS
    yield ((generator(number) - (middle - slack), AT_LEAST_ZERO),)
    yield ((generator(number) - (middle + slack), AT_MOST_ZERO),)


def _extremum(unknown: Expr) -> Iterator[Clause]:
    """A maximum is one of its arguments, and is at least each of them."""
    arguments = [as_exponent(argument) for argument in unknown.args]
    if isinstance(unknown, sympy.Abs):
        arguments.append(-arguments[0])
    gaps = [generator(unknown) - argument for argument in arguments]
    yield tuple((gap, NULL) for gap in gaps)
    for gap in gaps:
        yield ((gap, AT_MOST_ZERO if isinstance(unknown, sympy.Min) else AT_LEAST_ZERO),)


def _mean_bounds(first: Logarithm, second: Logarithm) -> list[Clause]:
    """log x - log y is the integral of the convex 1/t, so it lies between the midpoint and the trapezoid rules."""
    x, y, integral = first.value, second.value, first.log - second.log
    above_midpoint = integral * (x + y) - _TWO * (x - y)
    below_trapezoid = (x - y) * (x + y) - integral * _TWO * x * y
    undefined = ((first.positive, AT_MOST_ZERO), (second.positive, AT_MOST_ZERO))
    return [undefined + clause for gap in (above_midpoint, below_trapezoid) for clause in _same_sign(x - y, gap)]


def _broken_mean_bounds(first: Logarithm, second: Logarithm, point: Values) -> list[Clause]:
    if not any(is_function(item) for known in (first, second) for item in generators(known.log * known.value)):
        return []  # Enclosures say more of numbers.
    first_there, second_there = first.at(point), second.at(point)
    if first_there is None or second_there is None:
        return []
    if all(holds_at(clause, point) for clause in _mean_bounds(first_there, second_there)):
        return []
    return _mean_bounds(first, second)


def _same_sign(first: Exponent, second: Exponent) -> list[Clause]:
    return [((first, ANY_SIGN - sign), (second, sign)) for sign in (NEGATIVE, NULL, POSITIVE)]


def _with_and_without_logs(polynomial: Exponent, unknowns: list[Expr]) -> list[Clause]:
    """A sum of logarithms has the sign of the product of their arguments, less 1."""
    terms = sympy.Add.make_args(sympy.expand(to_sympy(polynomial), log=False, power_base=False, power_exp=False))
    weighted = [term.as_coeff_Mul() for term in terms]
    if all(isinstance(part, sympy.log) for _, part in weighted):
        if sum(abs(weight) for weight, part in weighted if not part.is_number) > _MAX_DEGREE:
            return []
        if any(abs(weight) > _MAX_DEGREE**2 for weight, _ in weighted):
            return []
        arguments = [as_exponent(part.args[0]) for _, part in weighted]
        powers = [raised(argument, int(weight)) for argument, (weight, _) in zip(arguments, weighted, strict=True)]
        undefined = tuple((argument, AT_MOST_ZERO) for argument in arguments)
        return [undefined + clause for clause in _same_sign(polynomial, product(powers) - UNIT)]
    plus = [term for term in terms if term.is_positive]
    minus = [-term for term in terms if term.is_negative]
    if len(terms) != 2 or len(plus) != 1 or len(minus) != 1:
        return []
    logs = as_exponent(sympy.log(plus[0])) - as_exponent(sympy.log(minus[0]))
    if any(is_function(item) and item not in unknowns for item in generators(logs)):
        return []  # A logarithm that the question does not hold would add nothing.
    return _same_sign(polynomial, logs)
