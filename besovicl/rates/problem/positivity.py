"""Every parameter is taken to be positive. Find those for which the assumptions say less."""

from collections.abc import Iterable, Set

import sympy
from sympy import Expr

from besovicl.formula import Relation


def _gap_at(fact: Relation, symbol: Expr, value: Expr) -> Expr:
    try:
        return (fact.right - fact.left).xreplace({symbol: value})
    except (TypeError, ValueError):  # A minimum cannot compare what is not real.
        return sympy.nan


def _allows_zero(fact: Relation, symbol: Expr) -> bool:
    gap = _gap_at(fact, symbol, sympy.S.Zero)
    is_broken = {"<": gap.is_nonpositive, "<=": gap.is_negative, "=": gap.is_nonzero}[fact.sign]
    return not is_broken and not gap.has(sympy.zoo, sympy.nan)


def cut_at_zero(facts: Iterable[Relation], constants: Set[Expr], *, alone: bool = False) -> list[Expr]:
    """The positive constants whose stated lower limit lets them be 0 or less. With `alone`, that limit is a number."""
    plain = [fact for fact in facts if "~" not in fact.sign and fact.symbols <= constants]
    found = []
    for symbol in sorted(constants, key=str):
        own = [fact for fact in plain if symbol in fact.symbols]
        lower_limits = [fact for fact in own if _gap_at(fact, symbol, -sympy.oo).is_extended_negative]
        is_stated = any(len(fact.symbols) == 1 or not alone for fact in lower_limits)
        if symbol.is_positive and is_stated and all(_allows_zero(fact, symbol) for fact in own):
            found.append(symbol)
    return found
