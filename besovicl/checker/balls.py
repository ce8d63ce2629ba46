"""The value of a formula at one point and one precision: an exact fraction, or a ball that contains it."""

import functools
import operator
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, Protocol, TypeAlias

import sympy
from flint import arb, fmpq
from sympy import Expr

from besovicl.formula import Polylog

Point: TypeAlias = Mapping[Expr, Expr]
"""A value for each symbol: a number such as exp(10^9), a ball, or a formula in other symbols of the point."""
Number: TypeAlias = Any  # An fmpq or an arb.

# Fractions stay exact, so that equalities between parameters can be decided, until they need this many bits.
_MOST_EXACT_BITS = 4096
# Above this precision one gamma or error function takes longer than a whole check should.
_MOST_SPECIAL_BITS = 2048
_ELEMENTARY = {
    sympy.sin: "sin",
    sympy.cos: "cos",
    sympy.tan: "tan",
    sympy.atan: "atan",
    sympy.sinh: "sinh",
    sympy.cosh: "cosh",
    sympy.tanh: "tanh",
}
_SPECIAL: dict[type, Callable[..., Number]] = {
    sympy.gamma: lambda x: x.gamma(),
    sympy.loggamma: lambda x: x.lgamma(),
    sympy.erf: lambda x: x.erf(),
    sympy.factorial: lambda x: (x + 1).gamma(),
    sympy.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
}
_ALLOWED_SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class UndefinedError(ArithmeticError):
    """The formula certainly has no real value here."""


class UnknownError(ArithmeticError):
    """The formula holds a symbol without a value, or a function that cannot be evaluated."""


class ImpreciseError(ArithmeticError):
    """This precision cannot tell which way to go on. A higher one may."""


class LogKind(Enum):
    """How a logarithm is read in a statement of order."""

    TRUE = "log x"
    FLOORED = "max(1, log x)"
    TRUE_SIZE = "|log x|"
    FLOORED_SIZE = "max(1, |log x|)"


class Logs(Protocol):
    """A convention for logarithms."""

    def varies(self, expression: Expr) -> bool:
        """Whether the expression holds a variable, and not only constants."""

    def kind(self, argument: Expr, point: Point) -> LogKind:
        """How to read the logarithm of this argument."""


def sign_of(value: Number) -> int | None:
    """-1, 0 or 1, or None for a ball that holds numbers of several signs."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0 if value == 0 else None


def _exact_bits(value: fmpq) -> int:
    return int(max(value.p.bit_length(), value.q.bit_length()))


def _power(base: Number, exponent: Number) -> Number:
    is_whole = isinstance(exponent, fmpq) and exponent.q == 1
    if base == 0:
        if exponent < 0:
            raise UndefinedError("it divides by zero")
        if exponent > 0:
            return fmpq(0)
    if is_whole and isinstance(base, fmpq) and _exact_bits(base) * abs(exponent.p) <= _MOST_EXACT_BITS:
        return base ** int(exponent.p)
    if base < 0 and not arb(exponent).contains_integer():
        raise UndefinedError("it takes a root of a negative number")
    ball = arb(base)
    if not is_whole and exponent > 0 and ball.contains(0):
        # FLINT gives up on a root of a ball around 0, such as that of exp(-n). The root rises with its argument.
        return arb(0).union(ball.upper() ** arb(exponent))
    return ball ** arb(exponent)


def _logarithm(value: Number) -> Number:
    if value <= 0:
        raise UndefinedError("it takes the logarithm of a number that is not positive")
    return fmpq(0) if value == 1 else arb(value).log()


def _larger(first: Number, second: Number) -> Number:
    if first >= second:
        return first
    return second if second >= first else arb(first).max(arb(second))


def _smaller(first: Number, second: Number) -> Number:
    return -_larger(-first, -second)


class Valuation:
    """Formulas at one point. Use it inside `ball_precision(bits)`. Without `logs`, every logarithm is the true one."""

    def __init__(self, point: Point, bits: int, logs: Logs | None = None, polylog_power: Expr = sympy.S.One) -> None:
        self._point, self._bits, self._logs, self._polylog_power = point, bits, logs, polylog_power
        self._known: dict[tuple[Expr, bool], Number] = {}

    def value(self, expression: Expr, *, literal: bool = False) -> Number:
        """With `literal`, the logarithms written in the expression are true ones, whatever the convention."""
        literal = (literal and not expression.is_Symbol) or self._logs is None
        found = self._known.get((expression, literal))
        if found is None:
            found = self._known[expression, literal] = self._computed(expression, literal)
        return found

    def holds(self, condition: Expr, *, literal: bool = False) -> bool:
        """Decide a SymPy condition, or raise `ImpreciseError`."""
        if isinstance(condition, sympy.And):
            return all(self.holds(part, literal=literal) for part in condition.args)
        if isinstance(condition, sympy.Or):
            return any(self.holds(part, literal=literal) for part in condition.args)
        if isinstance(condition, sympy.Not):
            return not self.holds(condition.args[0], literal=literal)
        if not condition.is_Relational:
            return bool(condition)
        gap = self.value(condition.lhs, literal=literal) - self.value(condition.rhs, literal=literal)
        sign = sign_of(gap)
        if sign is None:
            raise ImpreciseError
        return sign in _ALLOWED_SIGNS[condition.rel_op]

    def _computed(self, expression: Expr, literal: bool) -> Number:
        if expression.is_Atom:
            return self._atom(expression)
        if expression.is_Mul:
            return self._product(expression, literal)
        if expression.is_Pow:
            return self._raised(expression.base, expression.exp, literal)
        if isinstance(expression, sympy.exp):
            exponent = self.value(expression.args[0], literal=True)  # Constant factors matter in an exponent.
            return fmpq(1) if exponent == 0 else arb(exponent).exp()
        if isinstance(expression, sympy.log) and len(expression.args) == 1:
            return self._log(expression.args[0], literal)
        if isinstance(expression, sympy.Abs):
            return self._size(expression.args[0], literal)
        if isinstance(expression, sympy.Piecewise):
            for value, condition in expression.args:
                if self.holds(condition, literal=literal):
                    return self.value(value, literal=literal)
            raise UndefinedError("none of its cases applies")
        return self._function(expression, literal)

    def _atom(self, atom: Expr) -> Number:
        if atom.is_Rational:
            return fmpq(int(atom.p), int(atom.q))
        if atom in self._point:
            given = self._point[atom]
            return given if isinstance(given, arb) else self.value(given)
        if atom is sympy.E:
            return arb.const_e()
        if atom is sympy.pi:
            return arb.pi()
        if atom.is_Float:
            return self._atom(sympy.Rational(atom))
        raise UnknownError(f"{atom} has no value")

    def _function(self, expression: Expr, literal: bool) -> Number:
        if not isinstance(expression, sympy.Add | sympy.Max | sympy.Min | sympy.Function):
            raise UnknownError(f"{type(expression).__name__} cannot be evaluated")
        if isinstance(expression, sympy.Max | sympy.Min):
            # Here a negative logarithm keeps its sign: max(1, log h) is 1 for a small h.
            literal = literal or (isinstance(expression, sympy.Max) and 0 in expression.args)  # Its floor is stated.
            options = [self.value(item, literal=literal or self._has_negative_log(item)) for item in expression.args]
            return functools.reduce(_larger if isinstance(expression, sympy.Max) else _smaller, options)
        values = [self.value(argument, literal=literal) for argument in expression.args]
        if expression.is_Add:
            return functools.reduce(operator.add, values)
        if isinstance(expression, Polylog):
            largest = functools.reduce(_larger, (abs(_logarithm(value)) for value in values), fmpq(1))
            return _power(largest, self.value(self._polylog_power))
        if isinstance(expression, sympy.floor | sympy.ceiling):
            rounded = values[0].floor() if isinstance(expression, sympy.floor) else values[0].ceil()
            return rounded if isinstance(rounded, arb) else fmpq(rounded)
        if isinstance(expression, sympy.sign):
            return arb(values[0]).sgn()
        if expression.func in _ELEMENTARY:
            return getattr(arb(values[0]), _ELEMENTARY[expression.func])()
        if expression.func in _SPECIAL and self._bits <= _MOST_SPECIAL_BITS:
            return _SPECIAL[expression.func](*map(arb, values))
        raise UnknownError(f"{expression.func} cannot be evaluated")

    def _kind(self, argument: Expr, literal: bool) -> LogKind:
        if literal or self._logs is None or not self._logs.varies(argument):
            return LogKind.TRUE
        if isinstance(argument, sympy.Max) and 1 in argument.args:  # Its floor is stated.
            return LogKind.TRUE
        return self._logs.kind(argument, self._point)

    def _has_negative_log(self, term: Expr) -> bool:
        logs = (factor for factor in sympy.Mul.make_args(term) if isinstance(factor, sympy.log))
        return any(self._kind(log.args[0], literal=False) in _SIZES for log in logs)

    def _log(self, argument: Expr, literal: bool) -> Number:
        kind = self._kind(argument, literal)
        if isinstance(argument, sympy.exp):  # This reaches sizes at which the exponential itself cannot be held.
            true = self.value(argument.args[0], literal=True)
        else:
            true = _logarithm(self.value(argument, literal=literal))
        if kind in (LogKind.TRUE_SIZE, LogKind.FLOORED_SIZE):
            true = abs(true)
        return _larger(true, fmpq(1)) if kind in (LogKind.FLOORED, LogKind.FLOORED_SIZE) else true

    def _size(self, expression: Expr, literal: bool) -> Number:
        """The absolute value. The floor on a logarithm applies after it, so |log h| is large for small h too."""
        if isinstance(expression, sympy.log) and self._kind(expression.args[0], literal) is LogKind.FLOORED:
            return _larger(abs(_logarithm(self.value(expression.args[0]))), fmpq(1))
        return abs(self.value(expression, literal=literal))

    def _raised(self, base: Expr, exponent: Expr, literal: bool) -> Number:
        power = self.value(exponent, literal=True)
        if exponent.is_Integer and exponent.p % 2 == 0 and isinstance(base, sympy.log):
            return _power(self._size(base, literal), power)
        # Under an exponent that varies, constant factors matter in the base too.
        base_is_literal = literal or (self._logs is not None and self._logs.varies(exponent))
        return _power(self.value(base, literal=base_is_literal), power)

    def _product(self, product: Expr, literal: bool) -> Number:
        value = functools.reduce(operator.mul, (self.value(factor, literal=literal) for factor in product.args))
        for factor in product.args:
            base = factor.base if factor.is_Pow and factor.exp == -1 else factor
            if not isinstance(base, sympy.log):
                continue
            kind = self._kind(base.args[0], literal)
            if kind in _SIZES:  # The size of the logarithm has already taken up the minus sign of -log(h).
                return abs(value)
            if kind is LogKind.FLOORED and value < 0 and self.value(base.args[0]) < 1:  # -log(x) is log(1/x).
                size = self._size(base, literal)
                return -value * size if factor is base else -value / size
        return value


_SIZES = (LogKind.TRUE_SIZE, LogKind.FLOORED_SIZE)
