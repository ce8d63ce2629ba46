"""Evaluate formulas as they were parsed, raising the precision until the answer is certain."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import sympy
from flint import arb
from sympy import Expr

from besovicl._core.precision import ball_precision
from besovicl.checker.balls import (
    ImpreciseError,
    LogKind,
    Number,
    Point,
    UndefinedError,
    UnknownError,
    Valuation,
    sign_of,
)
from besovicl.formula import Relation

# 1 + 1/n needs 1.44 log n bits, so the last precision reaches log n = 10^4. One logarithm then takes a millisecond.
_PRECISIONS = (128, 512, 2048, 16384)
# An enclosure of a logarithm is tight when it fixes the value to 0.1%, or fixes the logarithm to ten digits.
_TIGHT, _TIGHT_SHARE = 1e-3, 1e-10
# The probes that classify a logarithm put the variables at exp(±30) and beyond, and ask if it comes this near 0.
_PROBE_SIZE, _NEAR_ONE = 30, 0.02
_LEAD, _MOST_PROBES = 40, 64

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Enclosure:
    """Floating-point bounds on a real number. Where nothing is known they are infinite."""

    lower: float = -math.inf
    upper: float = math.inf

    @property
    def is_tight(self) -> bool:
        width = self.upper - self.lower
        return math.isfinite(width) and width <= max(_TIGHT, _TIGHT_SHARE * abs(self.lower))

    def __neg__(self) -> "Enclosure":
        return Enclosure(-self.upper, -self.lower)

    @property
    def middle(self) -> float:
        return (self.lower + self.upper) / 2


def at_log_size(size: float | Expr) -> Expr:
    """The number whose logarithm is `size`, left unevaluated. A shrinking variable takes a negative size."""
    return sympy.exp(sympy.Rational(size) if isinstance(size, int | float) else size, evaluate=False)


class OrderLogs:
    """The reading of logarithms in a statement of order.

    A logarithm counts as at least 1, except where its argument tends to 1 over a whole region of sizes, as
    (n + 1)/n and 1 + x do. That of a quantity that is always small counts by its size. Each argument is classified
    by evaluating it at probes: points where the variables have very different sizes, within the `limits`.
    """

    def __init__(
        self, grow: Iterable[Expr], shrink: Iterable[Expr], free: Iterable[Expr], limits: Iterable[Relation] = ()
    ) -> None:
        self._limits = tuple(limits)
        self._sides = dict.fromkeys(free, (1, -1)) | dict.fromkeys(grow, (1,)) | dict.fromkeys(shrink, (-1,))
        self._kinds: dict[tuple[Expr, ...], LogKind] = {}
        self._constants: dict[Expr, list[Expr]] = {}
        self._varies: dict[Expr, bool] = {}

    def varies(self, expression: Expr) -> bool:
        if expression not in self._varies:
            self._varies[expression] = not self._sides.keys().isdisjoint(expression.free_symbols)
        return self._varies[expression]

    def kind(self, argument: Expr, point: Point) -> LogKind:
        # log(1 + a n) is of one kind at a = 0, and of another elsewhere.
        key = (argument, *(point.get(symbol) for symbol in self._constants_in(argument)))
        if key not in self._kinds:
            self._kinds[key] = self._classified(argument, point)
        return self._kinds[key]

    def _constants_in(self, argument: Expr) -> list[Expr]:
        if argument not in self._constants:
            self._constants[argument] = [item for item in argument.free_symbols if item not in self._sides]
        return self._constants[argument]

    def _probes(self, argument: Expr) -> Iterator[Point]:
        """Each variable in turn is the most extreme, on each side of 1 that it may take."""
        variables = sorted(argument.free_symbols & self._sides.keys(), key=str)
        for signs in itertools.product(*(self._sides[variable] for variable in variables)):
            for leader in variables:
                probe = {}
                for index, (variable, sign) in enumerate(zip(variables, signs, strict=True)):
                    size = _PROBE_SIZE * _LEAD if variable == leader else _PROBE_SIZE + 7 * index
                    probe[variable] = at_log_size(sign * size)
                yield probe

    def _is_ruled_out(self, at: Valuation, probe: Point) -> bool:
        settled = [limit for limit in self._limits if limit.symbols & self._sides.keys() <= probe.keys()]
        return any(at.value(limit.left, literal=True) > at.value(limit.right, literal=True) for limit in settled)

    def _classified(self, argument: Expr, point: Point) -> LogKind:
        logs, is_ever_large = [], False
        for probe in itertools.islice(self._probes(argument), _MOST_PROBES):
            with ball_precision(_PRECISIONS[2]):
                at = Valuation({**point, **probe}, _PRECISIONS[2], self)
                try:
                    value = arb(at.value(argument))
                    is_ever_large |= value > 1 and not self._is_ruled_out(at, probe)
                except ArithmeticError:
                    continue
                # A ball around 1 counts: 1 + h² is one at this precision. Exactly 1, as in max(1, h), does not.
                if value > 0 and not (value - 1).is_zero():
                    logs.append(value.log())
        if not logs and not is_ever_large and argument.has(sympy.Add):  # It is 1 at every probe.
            return LogKind.TRUE
        # A product of powers passes through 1. A sum, an exponential or a ratio of logarithms can level off there.
        has_exponential = any(self.varies(power.exp) for power in argument.atoms(sympy.Pow, sympy.exp))
        can_level_off = argument.has(sympy.Add) or has_exponential or len(argument.atoms(sympy.log)) > 1
        is_small = not is_ever_large and any(log < 0 for log in logs)
        if can_level_off and any(abs(log) < _NEAR_ONE for log in logs):
            return LogKind.TRUE_SIZE if is_small else LogKind.TRUE
        return LogKind.FLOORED_SIZE if is_small else LogKind.FLOORED


def _enclosed(value: Number) -> Enclosure:
    ball = arb(value)
    if not ball.is_finite():
        return Enclosure()
    lower, upper = float(ball.lower()), float(ball.upper())
    return Enclosure(math.nextafter(lower, -math.inf), math.nextafter(upper, math.inf))


def _log_of_size(value: Number) -> tuple[arb, arb] | None:
    """Bounds on log |value|. A ball around 0, such as that of exp(-n) for a huge n, still gives the upper one."""
    ball = arb(value)
    if not ball.is_finite():
        return None
    least, most = ball.abs_lower(), ball.abs_upper()
    return (least.log() if least > 0 else arb.neg_inf(), most.log() if most > 0 else arb.neg_inf())


def _log_ratio(top: Number, bottom: Number) -> Enclosure:
    above, below = _log_of_size(top), _log_of_size(bottom)
    if above is None or below is None:
        return Enclosure()
    return Enclosure(_enclosed(above[0] - below[1]).lower, _enclosed(above[1] - below[0]).upper)


class Evaluator:
    """Certain answers about formulas at a point, or the answer that the point is out of reach.

    `Evaluator()` takes true logarithms, as ≤, ≥ and = need. `Evaluator.of_orders` reads them as ≲ does.
    Every method gives up after a fixed number of evaluations. It raises `UndefinedError` only where a formula
    certainly has no real value.

    >>> n = sympy.Symbol("n", positive=True)
    >>> found = Evaluator.of_orders(grow=[n]).log_ratio(1 / sympy.log((n + 1) / n), n, {n: at_log_size(1000)})
    >>> found.is_tight, round(abs(found.middle), 6)
    (True, 0.0)
    """

    def __init__(
        self, logs: OrderLogs | None = None, polylog_power: Expr = sympy.S.One, precisions: Sequence[int] = _PRECISIONS
    ) -> None:
        self._logs, self._polylog_power, self._precisions = logs, polylog_power, precisions

    def with_precisions(self, precisions: Sequence[int]) -> "Evaluator":
        """The same readings, trying only these numbers of bits."""
        return Evaluator(self._logs, self._polylog_power, precisions)

    @classmethod
    def of_orders(
        cls,
        *,
        grow: Iterable[Expr] = (),
        shrink: Iterable[Expr] = (),
        free: Iterable[Expr] = (),
        limits: Iterable[Relation] = (),
        polylog_power: Expr = sympy.S.One,
    ) -> "Evaluator":
        """`free` variables may be large or small. Every other symbol is a constant, whose logarithm is the true one."""
        return cls(OrderLogs(grow, shrink, free, limits), polylog_power)

    def _attempts(self, point: Point, ask: Callable[[Valuation], Answer]) -> Iterator[Answer]:
        for bits in self._precisions:
            try:
                with ball_precision(bits):
                    answer = ask(Valuation(point, bits, self._logs, self._polylog_power))
            except ImpreciseError:
                continue
            except UnknownError:
                return
            except ZeroDivisionError:
                raise UndefinedError("it divides by zero") from None
            yield answer

    def log_ratio(self, top: Expr, bottom: Expr, point: Point, *, literal: bool = False) -> Enclosure:
        """Bounds on log |top/bottom|. They are right even when not tight, and one of them may be all that is known."""
        found = Enclosure()
        for found in self._attempts(
            point, lambda at: _log_ratio(at.value(top, literal=literal), at.value(bottom, literal=literal))
        ):
            if found.is_tight:
                break
        return found

    def value(self, expression: Expr, point: Point, *, literal: bool = False) -> Enclosure:
        """Bounds on a value of ordinary size, to about twelve digits where that can be had."""
        found = Enclosure()
        for found in self._attempts(point, lambda at: _enclosed(at.value(expression, literal=literal))):
            if math.isfinite(found.upper - found.lower) and math.isclose(found.lower, found.upper, rel_tol=1e-12):
                break
        return found

    def sign(self, left: Expr, right: Expr, point: Point, *, literal: bool = False) -> int | None:
        """The sign of left - right. It is 0 only in exact arithmetic, and None where no precision tells them apart."""
        signs = self._attempts(
            point, lambda at: sign_of(at.value(left, literal=literal) - at.value(right, literal=literal))
        )
        return next((sign for sign in signs if sign is not None), None)

    def holds(self, condition: Expr, point: Point, *, literal: bool = False) -> bool | None:
        """Decide a SymPy condition, or return None where that is out of reach."""
        return next(self._attempts(point, lambda at: at.holds(condition, literal=literal)), None)
