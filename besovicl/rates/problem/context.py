"""What the rules of translation share: the problem, what is known of its variables, and the reading of constants."""

import abc
import functools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Reading, Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exponents import NEGATIVE, NULL, POSITIVE, UNIT
from besovicl.rates.orders.forms import Form, single
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial, in_order, log_atom, size
from besovicl.rates.orders.parameters import Parameters
from besovicl.rates.problem.statement import Problem

NOTHING: Form = ((),)
"""The order of zero."""
FLOORED = "counts as at least 1, even where it is smaller."
SIGN_DROPPED = "negative; it is read as its absolute value."
"""How the notes on a logarithm end."""
_SIGNS_OF_GAP = {
    "<": NEGATIVE,
    "<=": NEGATIVE | NULL,
    "==": NULL,
    "!=": NEGATIVE | POSITIVE,
    ">=": POSITIVE | NULL,
    ">": POSITIVE,
}


class OutsideClassError(InputError):
    pass


class InfeasibleError(InputError):
    """In this case of the parameters, the constraints or the assumptions cannot be met."""

    def explained(self, readings: Iterable[Reading]) -> "InfeasibleError":
        """With the readings that put a formula in the place of a part, as their conditions may be the cause."""
        replaced = [reading.message for reading in readings if reading.kind in ("order", "value")]
        return InfeasibleError(" ".join([str(self), *replaced]))


def outside_class(term: Expr, reason: str) -> InputError:
    return OutsideClassError(f"Cannot handle the term {format_rate(term)}: {reason}.")


class Signed(NamedTuple):
    """An expression that keeps one sign, and the order of its absolute value."""

    sign: int
    size: Form

    def times(self, other: "Signed") -> "Signed":
        return Signed(self.sign * other.sign, forms.product(self.size, other.size))


def variable_monomials(problem: Problem) -> dict[Expr, Monomial]:
    return (
        {symbol: Atom(Kind.TUNED, symbol).monomial for symbol in problem.tune}
        | {symbol: Atom(Kind.SCALE, symbol).monomial for symbol in problem.grow}
        | {symbol: Atom(Kind.SCALE, 1 / symbol).monomial ** -UNIT for symbol in problem.shrink}
    )


def holds(parameters: Parameters, condition: Expr) -> bool:
    """Decide a SymPy condition on the parameters, splitting into cases if need be."""
    if isinstance(condition, sympy.And):
        return all(holds(parameters, part) for part in condition.args)
    if isinstance(condition, sympy.Or):
        return any(holds(parameters, part) for part in condition.args)
    if not condition.is_Relational:
        return bool(condition)
    return parameters.satisfies((parameters.exponent(condition.lhs - condition.rhs), _SIGNS_OF_GAP[condition.rel_op]))


class Context(abc.ABC):
    """`sides` says which tuning variables are at least 1 (+1) or at most 1 (-1).

    Translation records what it relied on. `implied` has the arguments of logarithms that are meant to be at least 1.
    `separating` has the constraints whose constants keep the sides of a difference apart.
    """

    def __init__(
        self, problem: Problem, domain: Domain, sides: Mapping[Atom, int] | None = None, *, keep: bool = True
    ) -> None:
        self.problem, self.domain, self.parameters = problem, domain, domain.parameters
        self.sides = sides or {}
        self.keep = frozenset(problem.keep if keep else ())
        self.variables = variable_monomials(problem)
        self.implied: dict[Monomial, Expr] = {}
        self.separating: dict[Relation, None] = {}
        self.notes: dict[str, None] = {}
        self.floored: dict[Expr, None] = {}
        """The arguments that may be near 1, and whose logarithms count as at least 1 all the same."""
        self._positive_logs: list[Expr] = []
        self.rewriting: list[Expr] = []
        """The differences that are being rewritten, outermost first."""
        self.comparing: list[Expr] = []
        """The differences whose sides are being compared."""

    @abc.abstractmethod
    def signed(self, expression: Expr, *, summand: bool = False) -> Signed:
        """The sign and order of the expression. Unless it is a `summand`, -log(h) is taken to mean that h < 1."""

    def order(self, expression: Expr) -> Form:
        """The order of an expression that is not negative."""
        sign, size = self.signed(expression)
        if sign < 0:
            raise outside_class(expression, "it is negative")
        return size

    def try_signed(self, expression: Expr) -> Signed | None:
        try:
            return self.signed(expression, summand=True)
        except (OutsideClassError, forms.TooManyTermsError):
            return None

    def note_floor(self, argument: Expr) -> None:
        self.floored[argument] = None
        self.notes[f"{format_rate(sympy.log(argument))} {FLOORED}"] = None

    def parts(self, term: Expr) -> tuple[Expr, list[Expr]]:
        """The constant factor of a product, and its other factors."""
        factors = sympy.Mul.make_args(term)
        constant = sympy.Mul(*filter(self.problem.is_constant, factors))
        return constant, [factor for factor in factors if not self.problem.is_constant(factor)]

    def is_large(self, monomial: Monomial) -> bool:
        """Whether the monomial is at least a constant at every allowed tuning."""
        for atom, side in self.sides.items():
            # A tuning variable on a known side of 1 behaves as a growing variable or its reciprocal.
            stand_in = Atom(Kind.SCALE, atom.symbol**side).monomial
            monomial = monomial.without(atom) * stand_in ** (monomial[atom] * (UNIT * side))
        return self.domain.bounded(monomial**-UNIT)

    def is_small(self, monomial: Monomial) -> bool:
        return self.is_large(monomial**-UNIT) and not self.is_large(monomial)

    def vanishes(self, monomial: Monomial) -> bool:
        """Whether the monomial is below any given constant once all asymptotic variables are far enough out."""
        monomial = monomial.without_constants
        if not monomial.tuned:
            return self.domain.diverges(monomial**-UNIT)
        iterated_logs = [log_atom(size(scale)).monomial for scale in in_order(monomial.scales)]
        return any(self.is_large((monomial * slow) ** -UNIT) for slow in iterated_logs)

    def true_sign(self, constant: Expr) -> int:
        if constant.is_positive or constant.is_negative:
            return 1 if constant.is_positive else -1
        return self.parameters.sign(self.parameters.exponent(constant))

    def settle_derived_log(self, log: Expr) -> None:
        """Only a typed logarithm is meant to be positive. One that solving brings in starts a case for each sign."""
        if not isinstance(log, sympy.log) or not self.problem.is_constant(log):
            return
        if self.problem.typed_logs.isdisjoint([log.args[0], 1 / log.args[0]]):
            self.true_sign(log)

    def _take_positive(self, constant: Expr) -> None:
        """Either of log(a) and log(1/a) may be meant to be positive, but not both."""
        if not isinstance(constant, sympy.log) or constant in self._positive_logs:
            return
        self._positive_logs.append(constant)
        if self._positive_logs[1:]:
            above_one = [(self.parameters.exponent(log.args[0] - 1), POSITIVE) for log in self._positive_logs]
            if not Parameters((*self.parameters.assumptions, *above_one)).solver.consistent():
                listed = " and ".join(map(format_rate, self._positive_logs))
                raise InputError(f"{listed} cannot all be positive. Assume which of their arguments exceed 1.")

    def sign_of(self, constant: Expr) -> int:
        """The sign of a constant factor, in which a logarithm such as log(1/delta) is meant to be positive."""
        if constant.is_positive or constant.is_negative:
            return self.true_sign(constant)
        if isinstance(constant, sympy.exp):  # SymPy doubts this of exp(1/log(a)), and z3 takes many seconds.
            return 1
        if constant.is_Mul:
            return math.prod(map(self.sign_of, constant.args))
        if constant.is_Pow:
            sign = self.sign_of(constant.base)
            if sign < 0 and not constant.exp.is_Integer:
                raise outside_class(constant, "it is a root of a negative number")
            if sign > 0 or not constant.exp.is_Integer:
                return sign
            if sign < 0:
                return 1 if constant.exp.is_even else -1
        if self._is_typed_upside_down(constant):
            return -self.sign_of(sympy.log(1 / constant.args[0], evaluate=False))
        if constant.is_Add and all(map(self._is_meant_positive, constant.args)):
            return 1
        if constant.has(sympy.log) and constant.free_symbols and not constant.is_Add:
            signs = self.parameters.signs(self.parameters.exponent(constant))
            sign = max(signs) if 1 in signs else min(signs)
            if len(signs) > 1:
                self.notes[f"{format_rate(constant)} is taken to be {'positive' if sign > 0 else 'negative'}."] = None
                self._take_positive(constant)
            return sign
        return self.true_sign(constant)

    def _is_typed_upside_down(self, constant: Expr) -> bool:
        """Where the problem has log(1/delta), a log(delta) is negative."""
        typed = self.problem.typed_logs
        return isinstance(constant, sympy.log) and constant.args[0] not in typed and 1 / constant.args[0] in typed

    def _is_meant_positive(self, term: Expr) -> bool:
        """Whether a summand is positive, or is a logarithm as in d + log(1/delta)."""
        factors = (factor for factor in sympy.Mul.make_args(term) if not factor.is_positive)
        return all(isinstance(factor.as_base_exp()[0], sympy.log) and self.sign_of(factor) > 0 for factor in factors)

    def constant(self, constant: Expr) -> Signed:
        sign = self.sign_of(constant)
        return Signed(sign, single(self.kept_part(sign * constant)) if sign else NOTHING)

    def kept_part(self, constant: Expr) -> Monomial:
        """The factors of a positive constant that hold a kept symbol."""
        base, exponent = constant.as_base_exp()
        if self.keep.isdisjoint(constant.free_symbols):
            return ONE
        if constant.is_Mul:
            return functools.reduce(Monomial.__mul__, map(self.kept_part, constant.args))
        if isinstance(constant, sympy.log) and constant.args[0].is_Pow and constant.args[0].base.is_positive:
            inner, power = constant.args[0].args
            if not power.is_number:  # log(K^d) is d log K.
                inner, power = (1 / inner, -power) if power.is_negative else (inner, power)
                return self.kept_part(power * sympy.log(inner))
        if base.is_Mul and self.keep & exponent.free_symbols and all(factor.is_positive for factor in base.args):
            # In (2 K)^K the factor 2 matters too.
            return functools.reduce(Monomial.__mul__, (self.kept_part(factor**exponent) for factor in base.args))
        if base is sympy.E and (multiple := exponent.as_coeff_Mul(rational=True))[0] != 1:  # exp(-K) is 1/exp(K).
            return self.kept_part(sympy.exp(multiple[1])) ** self.parameters.exponent(multiple[0])
        if exponent != 1 and base is not sympy.E:
            kept = self.kept_part(base) if self.keep & base.free_symbols else Atom(Kind.CONSTANT, base).monomial
            return kept ** self.parameters.exponent(exponent)
        # In -log(1 - 1/K), the factor that holds K is negative. An atom is its size.
        return Atom(Kind.CONSTANT, -constant if self.sign_of(constant) < 0 else constant).monomial
