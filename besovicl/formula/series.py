"""Sums and integrals of powers, logarithms and geometric terms.

A value is exact, or else right up to a factor that is bounded above and below by constants. It is never just a bound.
"""

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import operations
from besovicl.formula.printing import format_rate
from besovicl.formula.results import Relation

# Past this degree the polynomial of a sum of powers is too long to be of use, and its order serves.
_MAX_DEGREE = 6
_ONE = sympy.S.One


def has_index(*expressions: Expr) -> bool:
    """Whether the index of an enclosing sum, or the argument of a definition, occurs."""
    return any(symbol.name.endswith(" ") for symbol in sympy.Tuple(*expressions).free_symbols)


class OpenOrderError(InputError):
    """The order of a sum depends on a parameter."""


class DivergenceError(InputError):
    def __init__(self, message: str = "It diverges.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Value:
    expression: Expr
    exact: bool
    conditions: tuple[Relation, ...] = ()
    # What the ends of the range must meet, which goes without saying until numbers are given for them.
    ends: Relation | None = None


@dataclass(frozen=True)
class Range:
    """The index of a sum or integral, its limits, and what is known of the other symbols."""

    index: Expr
    lower: Expr
    upper: Expr
    discrete: bool
    varies: Callable[[Expr], bool]
    sign: Callable[[Expr], int | None]
    # Whether an expression has a constant that the answer must follow.
    is_kept: Callable[[Expr], bool]

    def is_followed(self, expression: Expr) -> bool:
        return self.varies(expression) or self.is_kept(expression)

    @property
    def size(self) -> Expr:
        return self.upper - self.lower + int(self.discrete)

    @property
    def upper_is_large(self) -> bool:
        return self.varies(self.upper) and not has_index(self.upper)

    @property
    def is_infinite(self) -> bool:
        return self.upper is sympy.oo


@dataclass(frozen=True)
class _Term:
    """weight · t^power · ratio^t · logs, where each of the logs is a power of the logarithm of a monomial in t."""

    weight: Expr = _ONE
    power: Expr = sympy.S.Zero
    ratio: Expr = _ONE
    logs: tuple[Expr, ...] = ()
    exact: bool = True


def _monomial(expression: Expr, span: Range) -> tuple[Expr, Expr, bool] | None:
    """c and k if the expression is c t^k; or, since t ≥ 1 in a sum, if it is that plus a constant."""
    shift, rest = expression.as_independent(span.index, as_Add=True)
    weight, power = rest.as_coeff_exponent(span.index)
    if weight.has(span.index) or power.has(span.index) or weight.is_negative:
        return None
    if shift == 0:
        return weight, power, True
    is_shift = span.discrete and power.is_positive and shift.is_positive and not span.is_followed(shift / weight)
    return (weight, power, False) if is_shift else None


def _term(expression: Expr, span: Range) -> _Term | None:
    weight, power, ratio, logs, exact = _ONE, sympy.S.Zero, _ONE, [], True
    for factor in sympy.Mul.make_args(expression):
        base, exponent = factor.as_base_exp()
        if not base.has(span.index):
            slope = exponent.diff(span.index)
            if slope.has(span.index):
                return None
            weight *= operations.power(base, sympy.expand(exponent - slope * span.index))
            ratio *= operations.power(base, slope)
        elif span.varies(exponent) or exponent.has(span.index):
            return None
        elif isinstance(base, sympy.log):
            inner = base.args[0]
            if span.is_kept(exponent) or not _monomial(
                inner - 1 if (inner.is_Add and _ONE in inner.args) else inner, span
            ):
                return None
            logs.append(factor)
        elif (found := _monomial(base, span)) and (found[2] or not span.is_kept(exponent)):
            weight *= operations.power(found[0], exponent)
            power += found[1] * exponent
            exact = exact and found[2]
        else:
            return None
    return _Term(weight, power, ratio, tuple(logs), exact)


def _undecided(quantity: Expr, threshold: int) -> InputError:
    shown = format_rate(quantity)
    cases = f"{shown} < {threshold} or {shown} > {threshold}"
    return OpenOrderError(f"Its order depends on whether {cases}. Assume one.")


def _converging(span: Range, small: Expr, large: Expr) -> tuple[Relation, ...]:
    """The condition small < large, without which the sum or integral is infinite."""
    sign = span.sign(large - small)
    if sign is not None and sign <= 0:
        raise DivergenceError
    return () if sign else (Relation(small, "<", large),)


def _polynomial(term: _Term, span: Range) -> Value:
    """Faulhaber's formula."""
    degree = term.power + 1
    ends = (sympy.bernoulli(degree, span.index).subs(span.index, end) for end in (span.upper + 1, span.lower))
    return Value(term.weight * sympy.factor(sympy.expand(next(ends) - next(ends)) / degree), exact=True)


def _log_near(factor: Expr, span: Range, end: Expr, side: int) -> Expr | None:
    """The mean order of a power of a logarithm within a constant factor of the upper (1) or lower (-1) end."""
    log, exponent = factor.as_base_exp()
    argument = log.args[0]
    at_end = operations.replace(argument, {span.index: end})
    grows_inwards = (side * _power_in(log, span)).is_negative
    stays_positive = grows_inwards or (argument.as_independent(span.index, as_Add=True)[0] - 1).is_nonnegative
    if at_end == 1 or not span.is_followed(at_end):
        # log(n/t) vanishes at t = n, but is of order 1 for most t of that order. log(2t/n) changes its sign.
        is_negative = span.sign(at_end - 1) == -1 or (at_end == 1 and not (grows_inwards and exponent.is_positive))
        return _ONE if stays_positive and not is_negative else None
    if at_end.has(sympy.Add) and not argument.is_Add:  # The same holds of log((n + 1)/t) and log(t/(n - 1)).
        if not stays_positive and span.varies(argument.subs(span.index, 1)):
            return None
        at_end *= sympy.E
    elif grows_inwards and not argument.is_Add:  # And of log(n/t) at t = m, which may later be tied to n.
        at_end *= sympy.E
    return operations.power(operations.apply("log", [at_end]), exponent)


def _is_one_plus(log: Expr) -> bool:
    return bool(log.args[0].is_Add and _ONE in log.args[0].args)


def _power_in(log: Expr, span: Range) -> Expr:
    """The k of log(c t^k), log(c t^k + d) or log(1 + c t^k)."""
    return log.args[0].as_independent(span.index, as_Add=True)[1].as_coeff_exponent(span.index)[1]


def _stays_dominant(term: _Term, span: Range, end: Expr, side: int) -> bool:
    """For small x, log(1 + x) is a power and not a logarithm. Whether this end dominates with that power too."""
    against = sympy.S.Zero
    for log, exponent in (factor.as_base_exp() for factor in term.logs):
        power = _power_in(log, span) * exponent
        if _is_one_plus(log) and not (side * power).is_positive:
            small = operations.replace(log.args[0] - 1, {span.index: end})
            against += power if span.varies(small) else 0
    return bool(against == 0 or span.sign(term.power + 1 + against) == side)


def _at(term: _Term, span: Range, end: Expr, side: int, extra_power: int = 0) -> Expr | None:
    """The term's power and logarithms near one end of the range. Where a logarithm is constant it counts as 1."""
    logs = [_log_near(factor, span, end, side) for factor in term.logs]
    return None if None in logs else operations.power(end, term.power + extra_power) * sympy.Mul(*logs)


def _apart(span: Range, lower: Expr) -> tuple[Relation, ...]:
    """A range has the order of its larger end only if its ends are a factor apart. One term of a sum is enough."""
    if span.is_infinite or lower == 0 or not span.varies(span.upper / lower):
        return ()
    if (span.discrete and not span.varies(lower)) or (span.upper / lower).has(sympy.Add) or _may_be_short(span):
        return ()
    return (Relation(2 * lower, "<=", span.upper),)


def _may_be_short(span: Range) -> bool:
    """Whether the ends of an integral may meet, as 1 does 1 + 1/n and n^(1/n). A dyadic end such as 2^-J does not."""
    if span.discrete or span.is_infinite or span.lower == 0:
        return False
    ends = sympy.Tuple(span.lower, span.upper)
    exponents = [power.exp for power in ends.atoms(sympy.Pow, sympy.exp) if not power.base.is_Rational]
    return any(map(span.varies, [*ends.atoms(sympy.Add), *exponents]))


def _contraction(term: _Term, span: Range) -> Value | None:
    """The sum of (1 - x)^t, or of (1 - x)^(T - t), where x varies."""
    is_falling = bool((1 - term.ratio).is_positive)
    step = 1 - (term.ratio if is_falling else 1 / term.ratio)
    if not step.is_positive or (span.is_infinite and not is_falling):
        return None
    largest = sympy.powsimp(term.weight * operations.power(term.ratio, span.lower if is_falling else span.upper))
    # The terms stay of the order of the largest for 1/x steps, and all the rest add no more than those do.
    length = 1 / step if span.is_infinite else operations.apply("min", [span.size, 1 / step])
    return Value(largest * length, span.is_infinite, (Relation(step, "<=", _ONE),))


def _geometric(term: _Term, span: Range, *, orders: bool) -> Value | None:
    ratio, is_pure = term.ratio, term.power == 0 and not term.logs
    if not span.discrete or span.sign(ratio) == -1 or (not is_pure and span.is_kept(ratio + term.power)):
        return None
    if is_pure and not orders and span.sign(sympy.expand_log(sympy.log(ratio), force=True)) and not span.is_infinite:
        ends = operations.power(ratio, span.upper + 1) - operations.power(ratio, span.lower)
        return Value(term.weight * ends / (ratio - 1), exact=True)
    if span.varies(ratio):
        return _contraction(term, span) if is_pure else None
    rise = span.sign(sympy.expand_log(sympy.log(ratio), force=True)) or span.sign(ratio - 1)
    if span.is_infinite and rise == 1:
        raise DivergenceError
    if not rise and not span.is_infinite:
        if not span.varies(span.lower + span.upper):
            return None
        raise _undecided(ratio, 1)
    conditions = () if rise else _converging(span, ratio, _ONE)
    if span.sign(ratio) != 1:  # Terms of alternating sign may cancel, or grow.
        conditions += (Relation(1 - ratio, "<=", _ONE),)
    # A geometric sum has the order of its largest term.
    end = span.upper if rise == 1 else span.lower
    if span.varies(end) and any(map(span.varies, term.logs)):
        return None  # Only a few terms count, and log(n/t) is near 0 in all of them.
    slow = _at(term, span, end if span.varies(end) else end + 1, rise or -1)
    if slow is None:
        return None
    largest = term.weight * operations.power(ratio, end) * slow
    if is_pure and span.is_infinite:
        return Value(largest / (1 - ratio), True, conditions)
    if rise == 1 and span.is_kept(ratio):
        return Value(largest * ratio / (ratio - 1), False, conditions)
    return Value(largest / (1 - ratio) if is_pure and rise != 1 else largest, False, conditions)


def _harmonic(term: _Term, span: Range, lower: Expr, *, orders: bool) -> Value | None:
    """The integral of log(t)^q / t is log(t)^(q + 1) / (q + 1)."""
    # A sum with one term is not 0, and an end that is not a variable's may be the first index.
    may_be_one_term = span.discrete and not span.varies(lower) and not span.upper_is_large
    length = operations.apply("log", [span.upper / lower * (sympy.E if may_be_one_term else 1)])
    conditions = _apart(span, lower) if orders else ()
    if span.discrete and span.varies(lower) and sympy.expand_mul(span.upper / lower).has(sympy.Add):
        length += 1 / lower  # From n to (1 + x) n there is a first term, however small x is.
    if not term.logs:
        return Value(term.weight * length, term.exact and not span.discrete, conditions)
    far, side = (span.upper, 1) if span.varies(span.upper) else (lower, -1)
    powers = [factor.as_base_exp()[1] for factor in term.logs]
    if span.varies(lower) == span.varies(span.upper) or any(map(span.varies, term.logs)):
        return None
    if not all(power.is_positive for power in powers) or _may_be_short(span):
        return None
    logs = [factor.as_base_exp()[0] for factor in term.logs]
    if any(_is_one_plus(log) and not (side * _power_in(log, span)).is_positive for log in logs):
        return None  # log(1 + 1/t) is a power of t.
    largest = _at(term, span, far, side, 1)
    return None if largest is None else Value(term.weight * largest * length, False, conditions)


def _power(term: _Term, span: Range, *, orders: bool) -> Value | None:
    lower = _ONE if span.discrete and span.lower == 0 else span.lower
    rise = term.power + 1
    conditions: tuple[Relation, ...] = ()
    if span.is_infinite:
        if rise == 0 and term.logs:
            return None
        conditions, sign = _converging(span, _ONE, -term.power), -1
    elif lower == 0:
        conditions, sign = _converging(span, -term.power, _ONE), 1
    elif (known := span.sign(rise)) is not None:
        sign = known
    elif span.varies(lower) or span.varies(span.upper):
        raise _undecided(-term.power, 1)
    else:
        return None
    if sign == 0:
        return _harmonic(term, span, lower, orders=orders)
    is_open = span.is_infinite or lower == 0
    if span.is_infinite and lower == 0:
        raise DivergenceError
    is_exact = not span.discrete and not term.logs
    is_proportional = not is_open and not span.varies(span.upper / lower)
    if is_proportional and not is_exact and span.varies(lower):
        stretch = span.upper / lower
        if span.sign(stretch - 1) != 1 or span.is_kept(stretch):
            return None  # From n to a n there may be one term, and the order depends on a - 1.
    if is_exact and not is_open and (not orders or is_proportional or _may_be_short(span)):
        return Value(term.weight * (operations.power(span.upper, rise) - operations.power(lower, rise)) / rise, True)
    if _may_be_short(span) or (not is_open and span.varies(lower) and span.varies(span.upper) and not is_proportional):
        return None  # The limits may be so close that the range is nearly empty.
    # Logarithms vary too slowly to matter, so the integral of t^p has the order of t^(p + 1) at its larger end.
    end = span.upper if sign > 0 else lower
    if span.discrete and end.is_Add and end.as_coeff_Add()[0] > 0:
        end = end.as_coeff_Add()[1]
    largest = _at(term, span, end, sign, 1)
    if largest is None or not _stays_dominant(term, span, end, sign):
        return None
    value = term.weight * largest / (sign * rise)
    if span.discrete and sign < 0 and rise.free_symbols and not span.varies(end):
        value *= 1 - rise / end  # The first term counts too, which matters if the power is kept and large.
    return Value(value, is_exact and is_open, (*conditions, *_apart(span, lower)))


def evaluate(expression: Expr, span: Range, *, orders: bool) -> Value | None:
    """The sum or integral of one product, or None. Without `orders`, an exact value is preferred to a simple one."""
    if not expression.has(span.index):
        if span.is_infinite:
            raise DivergenceError
        return Value(expression * span.size, exact=True)
    term = _term(sympy.expand_power_base(expression), span)
    if term is None:
        return None
    try:
        return _of_term(term, span, orders=orders)
    except DivergenceError:
        if term.logs and term.ratio == 1:  # A logarithm may tip the balance, and log(1 + 1/t) is a power.
            return None
        raise


def _of_term(term: _Term, span: Range, *, orders: bool) -> Value | None:
    if term.ratio != 1:
        return _geometric(term, span, orders=orders)
    is_polynomial = term.power.is_Integer and 0 < term.power <= _MAX_DEGREE and not term.logs and term.exact
    if span.discrete and is_polynomial and not span.is_infinite:
        return _polynomial(term, span)
    return _power(term, span, orders=orders)
