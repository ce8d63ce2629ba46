"""Pieces that are known only in order or from above, and the places in a formula where that is enough.

Each such piece is multiplied by a marker, a positive symbol of its own. Once the formula is read, each marker must
stand where its value cannot change the order of the whole. Then it is set to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import operations
from besovicl.formula.growth import Growth, is_monomial

# A constant factor on an argument changes these by at most a constant factor.
_SCALING = (sympy.Mul, sympy.Min, sympy.Max, sympy.Abs, sympy.ceiling, operations.Polylog)
_RISING = (sympy.Add, sympy.Min, sympy.Max, sympy.log, sympy.exp, sympy.ceiling, sympy.floor)


@dataclass(frozen=True)
class Estimate:
    """`hides_factor`: it is known up to a constant. `is_upper`: it is only a bound.

    `may_vanish`: it may be far smaller, as O(x) may. `tends_to_one`: its factor is 1 + o(1).
    """

    text: str
    hides_factor: bool = True
    is_upper: bool = False
    may_vanish: bool = False
    tends_to_one: bool = False


def _is_subtracted(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


@dataclass
class Estimates:
    markers: dict[Expr, Estimate] = field(default_factory=dict)

    def hide_nothing(self, *, upper_is_known: bool) -> bool:
        """A bound with ‖g‖ ≤ G put in is still a bound with a known constant, though no longer an identity."""
        estimates = self.markers.values()
        return all(item.tends_to_one or (upper_is_known and not item.hides_factor) for item in estimates)

    def marked(self, value: Expr, estimate: Estimate) -> Expr:
        marker = sympy.Dummy(positive=True)
        self.markers[marker] = estimate
        return marker * value

    def cleared(self, expression: Expr) -> Expr:
        return operations.replace(expression, dict.fromkeys(self.markers.keys() & expression.free_symbols, sympy.S.One))

    def check(self, expression: Expr, growth: Growth) -> None:
        for marker, estimate in self.markers.items():
            if estimate.hides_factor and not self._keeps_order(expression, marker, growth):
                raise InputError(
                    f"{estimate.text} hides a constant that may matter where it stands: in an exponent, a base, a "
                    "logarithm or a difference. Write it with a named constant, such as C, or assume the signs of the "
                    "terms beside it."
                )
            if estimate.is_upper and not self._rises(expression, marker, growth.is_meant_positive, growth):
                raise InputError(
                    f"{estimate.text} is an upper bound, but the formula was not shown to rise with it. Use = or ≍, "
                    "or assume the sign of what multiplies it."
                )
            if estimate.may_vanish and marker in _dividing(expression) | _in_falling_logs(expression, growth):
                raise InputError(
                    f"{estimate.text} may be far smaller than its argument, so it cannot divide, or stand in a "
                    "logarithm that is negative. If it is of that order exactly, write Θ(...)."
                )

    def _keeps_order(self, expression: Expr, marker: Expr, growth: Growth) -> bool:
        """Whether the order is known to be the same for every value of the marker."""
        if not expression.has(marker) or expression == marker:
            return True
        if expression.is_Pow:
            is_safe = not expression.exp.has(marker) and not growth.varies(expression.exp)
        elif expression.is_Add:
            has_one_sign = all(map(growth.is_meant_positive, expression.args))
            is_safe = has_one_sign or (growth.varies(expression) and growth.trend(expression) is not None)
        elif isinstance(expression, sympy.log):
            is_safe = self._is_far_from_one(expression.args[0], growth) or growth.is_large_sum(expression.args[0])
        elif isinstance(expression, sympy.floor):
            is_safe = growth.trend(expression) == 1
        else:
            is_safe = isinstance(expression, _SCALING)
        return is_safe and all(self._keeps_order(argument, marker, growth) for argument in expression.args)

    def _is_far_from_one(self, argument: Expr, growth: Growth) -> bool:
        """Whether a constant factor leaves the order of its logarithm alone. That of N or 1/δ counts as at least 1."""
        trend = growth.trend(argument)
        if trend is not None and growth.varies(argument):
            return trend != 0
        return is_monomial(argument) and bool(self.cleared(argument).free_symbols)

    def _rises(self, expression: Expr, marker: Expr, is_positive: Callable[[Expr], bool], growth: Growth) -> bool:
        """Whether the expression is known to be largest where the marker is."""
        if not expression.has(marker) or expression == marker:
            return True
        if expression.is_Pow:
            base, exponent = expression.args
            # A root has a base that is not negative. The square of a difference or a logarithm falls at first.
            is_rising = exponent.is_odd or exponent.is_integer is False or self._stays_positive(base, growth)
            is_rising = is_rising and exponent.is_positive and not exponent.has(marker)
        elif expression.is_Mul:
            bounded = [factor for factor in expression.args if self._has_upper(factor)]
            may_be_negative = [factor for factor in bounded if not self._stays_positive(factor, growth)]
            others = [self.cleared(factor) for factor in expression.args if not factor.has(marker)]
            is_rising = len(may_be_negative) <= 1 and all(map(is_positive, others))
        else:
            is_rising = isinstance(expression, _RISING)
        if isinstance(expression, sympy.exp):  # In an exponent, log(h) is not taken to be positive.
            is_positive = growth.is_surely_positive
        return bool(is_rising) and all(self._rises(item, marker, is_positive, growth) for item in expression.args)

    def _has_upper(self, expression: Expr) -> bool:
        return any(self.markers[marker].is_upper for marker in self.markers.keys() & expression.free_symbols)

    def _stays_positive(self, expression: Expr, growth: Growth) -> bool:
        """Whether it is at least 0, however far its pieces are below their upper bounds."""
        if not self._has_upper(expression):
            return growth.is_meant_positive(expression)
        if isinstance(expression, sympy.log):
            argument = expression.args[0]
            unbounded = sympy.Add(*(term for term in sympy.Add.make_args(argument) if not self._has_upper(term)))
            return growth.is_large_sum(unbounded) and self._stays_positive(argument, growth)
        if expression.is_Add or expression.is_Mul:
            return all(self._stays_positive(argument, growth) for argument in expression.args)
        return bool(expression.is_nonnegative or (expression.is_Pow and expression.exp.is_integer is False))


def _in_falling_logs(expression: Expr, growth: Growth) -> set[Expr]:
    logs = [log for log in expression.atoms(sympy.log) if growth.trend(log.args[0]) == -1]
    return set().union(*(log.free_symbols for log in logs))


def _dividing(expression: Expr) -> set[Expr]:
    """The symbols under a power that may be negative, other than in a subtracted term as in 1/(1 - O(h))."""
    bases = [power.base for power in expression.atoms(sympy.Pow) if not power.exp.is_positive]
    terms = [term for base in bases for term in sympy.Add.make_args(base) if not _is_subtracted(term)]
    return set().union(*(term.free_symbols for term in terms))
