"""Logarithms of orders in their simplest form, and substitution through them."""

from fractions import Fraction
from typing import Protocol

import sympy
from sympy import Expr

from besovicl.rates.orders.exponents import POSITIVE, UNIT, Signs, to_sympy
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial, log_atom, size
from besovicl.rates.orders.parameters import Parameters

_LOW_POWER = Fraction(1, 1000)
"""Any positive power would do in a proof. This one is below the exponents that are typed."""


class Comparisons(Protocol):
    """What the rules for orders ask of a `Domain`, whose own proofs use those rules."""

    parameters: Parameters
    facts: tuple[Monomial, ...]
    kept: frozenset[Expr]

    def signs(self, monomial: Monomial, atom: Atom) -> Signs: ...
    def clean(self, monomial: Monomial) -> Monomial: ...
    def bounded(self, monomial: Monomial) -> bool: ...
    def diverges(self, monomial: Monomial) -> bool: ...
    def unrestricted(self) -> "Comparisons": ...
    def settle(self, monomial: Monomial) -> None: ...
    def leading(self, monomial: Monomial) -> Atom | None: ...
    def log_below(self, low: Atom, high: Atom) -> bool: ...
    def controlled(self, monomial: Monomial, large: frozenset[Atom]) -> bool: ...


def log_of(domain: Comparisons, argument: Monomial) -> Monomial:
    """The order of max(1, log argument)."""
    argument = domain.clean(argument).without_constants
    if domain.bounded(argument):
        return ONE
    if not argument.tuned and len(argument.scales) == 1 and (lead := domain.leading(argument)):
        # The logarithm of a product is a sum, and the leading atom's share outweighs the rest.
        return size(lead) if domain.parameters.sign(argument[lead]) > 0 else ONE
    argument = _without_own_logs(domain, argument)
    if not argument.tuned:
        argument = _simplest(domain, argument)
    argument = _normalised(domain, argument)
    if len(argument.powers) == 1 and UNIT in argument.powers.values():
        return size(next(iter(argument)))
    return ONE if argument == ONE else log_atom(argument).monomial


def _without_own_logs(domain: Comparisons, argument: Monomial) -> Monomial:
    """log(m log m) has the order of log m, and so on for iterated logarithms."""
    main = argument.only(lambda atom: atom.kind is not Kind.LOG)
    if main == ONE and argument != ONE:
        innermost = min(argument, key=lambda atom: len(atom.inside))
        main = argument.only(lambda atom: atom == innermost)
    main = _normalised(domain, main)
    own, of_reciprocal = (_iterated_logs(main**side, argument) for side in (UNIT, -UNIT))
    others = [atom for atom in argument if atom not in {*main, *own, *of_reciprocal}]
    if not others:
        own |= of_reciprocal
    elif any(domain.signs(argument, atom) != POSITIVE for atom in others):
        return argument  # In m log(m)/log(T), the log(T) may cancel m and leave log(m).
    return argument.only(lambda atom: atom not in own)


def _iterated_logs(monomial: Monomial, within: Monomial) -> set[Atom]:
    logs = {log_atom(monomial)}
    for _ in range(max((len(atom.inside) for atom in within), default=0)):
        logs |= {log_atom(atom.monomial) for atom in logs}
    return logs


def _normalised(domain: Comparisons, monomial: Monomial) -> Monomial:
    """The positive power of the monomial whose first exponent is 1 or -1. Its logarithm has the same order."""
    for power in monomial.powers.values():
        if sign := domain.parameters.sign(power):
            return monomial ** (Fraction(sign) / power)
    return ONE


def _simplest(domain: Comparisons, argument: Monomial) -> Monomial:
    """A monomial that lies between two positive powers of `argument`."""
    domain.settle(argument)
    rising = [atom for atom in argument if domain.signs(argument, atom) == POSITIVE]
    for atom in reversed(rising.copy()):
        if domain.controlled(atom.monomial, frozenset(rising) - {atom}):
            rising.remove(atom)
    below_a_power = domain.controlled(argument, frozenset(rising))
    if below_a_power and domain.bounded(argument.only(rising.__contains__) ** _LOW_POWER / argument):
        return Monomial(dict.fromkeys(rising, UNIT))
    return argument


def exp_of(domain: Comparisons, argument: Monomial) -> Monomial:
    """A monomial whose logarithm has the order of max(1, argument)."""
    argument = argument.without_constants
    domain.settle(argument)
    if domain.bounded(argument):
        return ONE
    atom = next(iter(argument))
    if atom.kind is Kind.LOG and argument == atom.monomial:
        return atom.argument
    return Atom(Kind.EXP, argument=argument).monomial


def substitute(domain: Comparisons, monomial: Monomial, variable: Atom, value: Monomial) -> Monomial:
    """The order of the monomial at that value. In an exponential, only the order of the exponent is right."""
    if variable not in monomial.inside:
        return monomial
    result = monomial.only(lambda atom: variable not in atom.inside)
    for atom, power in monomial.powers.items():
        if atom == variable:
            result *= value**power
        elif variable in atom.inside:
            argument = substitute(domain, atom.argument, variable, value)
            outer = _log_with_kept_factor if atom.kind is Kind.LOG else exp_of
            result *= outer(domain, argument) ** power
    return domain.clean(result)


def _log_with_kept_factor(domain: Comparisons, argument: Monomial) -> Monomial:
    """log(n^(1/d)) is log(n)/d if d is kept. A factor such as 1/(d + 2) counts as a plain constant."""
    log = log_of(domain, argument)
    if not domain.kept or log == ONE:
        return log
    factors = set()
    for atom, power in argument.powers.items():
        if atom.kind not in (Kind.LOG, Kind.CONSTANT):
            held = sympy.Mul.make_args(to_sympy(power))
            factors.add(frozenset(factor.as_base_exp() for factor in held if factor.free_symbols & domain.kept))
    if len(factors) != 1:
        return log
    (common,) = factors
    if not all(base.is_Symbol and power.is_Integer for base, power in common):
        return log
    return log * Monomial({Atom(Kind.CONSTANT, base): Fraction(int(power)) for base, power in common})


def direction(domain: Comparisons, monomial: Monomial, variable: Atom) -> int | None:
    """1 if the monomial rises with the variable up to a constant factor, -1 if it falls, 0 if it is absent.

    A power outweighs any logarithms, because max(1, log mt) / max(1, log m) is at most 1 + |log t|.
    """
    if sign := domain.parameters.sign(monomial[variable]):
        return sign
    directions = set()
    for atom in monomial:
        if atom != variable and variable in atom.inside:
            inner = direction(domain, atom.argument, variable)
            directions.add(None if inner is None else inner * domain.parameters.sign(monomial[atom]))
    directions.discard(0)
    if len(directions) < 2 and None not in directions:  # A product of factors that move one way moves that way.
        return directions.pop() if directions else 0
    # Otherwise it may be a function of one logarithm, as log(x)/log(log(x)) is.
    if (log := enclosing_log([monomial], variable)) is None:
        return None
    outer = direction(domain, monomial, log)
    return None if outer is None else outer * domain.parameters.sign(log.argument[variable])


def enclosing_log(monomials: list[Monomial], variable: Atom) -> Atom | None:
    """The one logarithm through which the monomials depend on the variable, if there is just one."""
    logs = {atom for item in monomials for atom in item.inside if atom.kind is Kind.LOG and atom.argument[variable]}
    return logs.pop() if len(logs) == 1 else None


def solve(domain: Comparisons, monomial: Monomial, variable: Atom) -> Monomial | None:
    """The size of the variable at which the monomial is about 1. With several logarithms it may be approximate."""
    if not domain.parameters.sign(monomial[variable]):
        log = enclosing_log([monomial], variable)
        value = solve(domain, monomial, log) if log else None
        if log is None or value is None:
            return None
        return solve(domain, log.argument / exp_of(domain, value), variable)
    root, rest = -UNIT / monomial[variable], monomial.without(variable)
    # Iterate x = rest(x)^root. Nothing rests on the result being exact.
    guesses = [rest.only(lambda atom: variable not in atom.inside) ** root]
    for _ in range(2 if len(monomial.tuned) > 1 else 4):
        guesses.append(substitute(domain, rest, variable, guesses[-1]) ** root)
        if guesses[-1] == guesses[-2]:
            return guesses[-1]
    return guesses[1]
