"""A bound as a sum of powers of the tuning variables, with its coefficients, inside a function that rises."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders.parameters import Parameters, Undecided
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.statement import Problem
from besovicl.rates.records import Constants, Weights

CORE = sympy.Dummy("core", real=True)
_MOST_TERMS = 30


class NoClosedFormError(InputError):
    """The least value of the bound has no closed form of the kinds that are known here."""


class NeverAllowedError(NoClosedFormError):
    """There is a closed form, but not where the asymptotic variables go."""


@dataclass(frozen=True)
class ClosedForm:
    """`value` is the least value of the bound, and `choice` attains it wherever that meets the `provisos`."""

    value: Expr
    choice: Mapping[Expr, Expr]
    argument: str
    weights: tuple[Weights, ...] = ()
    provisos: tuple[Expr, ...] = ()
    constants: Constants = Constants.EXACT
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Term:
    """A coefficient times one power of each tuning variable."""

    coefficient: Expr
    powers: tuple[Expr, ...]

    def __mul__(self, other: "Term") -> "Term":
        powers = tuple(sympy.cancel(mine + theirs) for mine, theirs in zip(self.powers, other.powers, strict=True))
        return Term(self.coefficient * other.coefficient, powers)

    @property
    def varies(self) -> bool:
        return any(power != 0 for power in self.powers)

    def at(self, values: Sequence[Expr]) -> Expr:
        return self.coefficient * sympy.Mul(*(value**power for value, power in zip(values, self.powers, strict=True)))


class Signs:
    """Signs that hold for all allowed values. A logarithm of symbols, such as log K, is meant to be positive."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._parameters: Parameters = problem.parameters()

    def of(self, value: Expr) -> int | None:
        if value.is_positive or value.is_negative:
            return 1 if value.is_positive else -1
        if value.is_Mul or value.is_Add:
            signs = [self.of(part) for part in value.args]
            if None not in signs and value.is_Mul:
                return -1 if signs.count(-1) % 2 else 1
            if value.is_Add and len(set(signs)) == 1 and signs[0]:
                return signs[0]
        if value.is_Pow and self.of(value.base) == 1:
            return 1
        # As (b - a)² in Hoeffding's bound. Where it vanishes, the closed form is a limit.
        if (value.is_Pow and value.exp.is_even and value.base.is_real) or isinstance(value, sympy.Abs):
            return 1
        if isinstance(value, sympy.log):
            return self._of_log(value.args[0])
        if not self._problem.is_constant(value):
            return None
        try:
            possible = self._parameters.signs(self._parameters.exponent(value))
        except Undecided:
            return None
        return min(possible) if possible in ({1}, {-1}) else None

    def _of_log(self, argument: Expr) -> int | None:
        """One that turns negative as the variables go on, as log(d/n) does, is not meant to be positive."""
        problem = self._problem
        if argument in problem.shrink or self.of(1 - argument) == 1:
            return -1
        varies = not problem.is_constant(argument) and not argument.has(*problem.tune)
        return None if varies and holds_in_the_end(problem, Relation(argument, "<=", sympy.S.One)) else 1


def peeled(bound: Expr, tune: Sequence[Expr], signs: Signs) -> tuple[Expr, Expr]:
    """A function of CORE that rises with it, and the core: the bound is least where the core is."""
    if bound.is_Add or bound.is_Mul:
        fixed, varying = sympy.powsimp(bound, deep=False).as_independent(*tune, as_Add=bound.is_Add)
        if fixed != bound.func.identity and (bound.is_Add or signs.of(fixed) == 1):
            outer, core = peeled(varying, tune, signs)
            return bound.func(fixed, outer), core
        if isinstance(varying, sympy.exp):
            bound = fixed * varying
    base, exponent = bound.as_base_exp()
    if exponent.has(*tune) and not base.has(*tune) and signs.of(base - 1) == 1:
        outer, core = peeled(exponent, tune, signs)
        return base**outer, core
    if bound.is_Pow and base.is_Add and not exponent.has(*tune) and signs.of(exponent) == signs.of(base) == 1:
        outer, core = peeled(base, tune, signs)
        return outer**exponent, core
    return CORE, bound


def _expanded(expression: Expr, tune: Sequence[Expr]) -> list[Term]:
    if not expression.has(*tune):
        return [Term(expression, (sympy.S.Zero,) * len(tune))]
    if expression.is_Symbol:
        return [Term(sympy.S.One, tuple(sympy.Integer(symbol == expression) for symbol in tune))]
    if expression.is_Add:
        return [term for part in expression.args for term in _expanded(part, tune)]
    if expression.is_Mul:
        product = _expanded(sympy.S.One, tune)
        for factor in expression.args:
            product = [left * right for left in product for right in terms_of(factor, tune)]
            if len(product) > _MOST_TERMS:
                raise NoClosedFormError(f"it has more than {_MOST_TERMS} terms")
        return product
    if expression.is_Pow and not expression.exp.has(*tune):
        base, *others = terms_of(expression.base, tune)
        if not others:
            powers = tuple(sympy.cancel(power * expression.exp) for power in base.powers)
            return [Term(base.coefficient**expression.exp, powers)]
    raise NoClosedFormError(f"{format_rate(expression)} is not a power of the tuning variables")


def terms_of(expression: Expr, tune: Sequence[Expr]) -> list[Term]:
    """The expression multiplied out, with like powers collected."""
    coefficients: dict[tuple[Expr, ...], Expr] = {}
    for term in _expanded(expression, tune):
        coefficients[term.powers] = coefficients.get(term.powers, sympy.S.Zero) + term.coefficient
    return [Term(coefficient, powers) for powers, coefficient in coefficients.items() if coefficient != 0]


def product_of(powers: Sequence[tuple[Expr, Expr]], signs: Signs) -> Expr:
    """The product of positive bases raised to exponents, with each factor appearing once."""
    totals: dict[Expr, Expr] = {}
    pending = list(powers)
    while pending:
        base, exponent = pending.pop()
        inner, power = base.as_base_exp()
        if base.is_Mul and not any(factor.is_negative for factor in base.args) and base.is_positive is not False:
            unsure = [factor for factor in base.args if signs.of(factor) != 1]
            if len(unsure) < 2:  # Two factors of unknown sign may both be negative.
                pending += [(factor, exponent) for factor in base.args]
                continue
        if base.is_Rational and not base.is_Integer:
            pending += [(base.numerator * sympy.S.One, exponent), (base.denominator * sympy.S.One, -exponent)]
        elif power != 1 and signs.of(inner) == 1:
            pending.append((inner, power * exponent))
        else:
            totals[base] = totals.get(base, sympy.S.Zero) + exponent
    return sympy.Mul(*(base ** sympy.factor(exponent) for base, exponent in totals.items()))
