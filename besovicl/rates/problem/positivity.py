"""Every parameter and tuning variable is taken to be positive. Find those for which the text says less."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl.formula import Relation, canonical_name


@dataclass(frozen=True)
class Cut:
    """A symbol whose values at or below 0 are left out. `is_sure` if they are allowed whatever the others are."""

    symbol: Expr
    is_sure: bool


def _gap_at(fact: Relation, symbol: Expr, value: Expr) -> Expr:
    try:
        return (fact.right - fact.left).xreplace({symbol: value})
    except (TypeError, ValueError):  # A minimum cannot compare what is not real.
        return sympy.nan


def _allows_zero(fact: Relation, symbol: Expr, *, with_room: bool) -> bool:
    gap = _gap_at(fact, symbol, sympy.S.Zero)
    sign = "<" if with_room and fact.sign == "<=" else fact.sign
    is_broken = {"<": gap.is_nonpositive, "<=": gap.is_negative, "=": gap.is_nonzero}[sign]
    return not is_broken and not gap.has(sympy.zoo, sympy.nan)


def cuts(facts: Iterable[Relation], symbols: Set[Expr], tuned: Set[Expr], signed: Set[str]) -> Iterator[Cut]:
    """`signed` names those that are said to have either sign, as by a ∈ ℝ or |a| <= 1."""
    plain = [fact for fact in facts if "~" not in fact.sign]
    for symbol in sorted((item for item in symbols if item.is_positive), key=str):
        is_signed = canonical_name(symbol.name) in signed
        own = [
            fact for fact in plain if symbol in fact.symbols and (symbol in tuned or fact.symbols <= symbols - tuned)
        ]
        # The limit 1 <= j stands in for j ∈ ℤ.
        own = [fact for fact in own if not (is_signed and fact == Relation(sympy.S.One, "<=", symbol))]
        lower_limits = [fact for fact in own if _gap_at(fact, symbol, -sympy.oo).is_extended_negative]
        is_sure = is_signed or any(len(fact.symbols) == 1 for fact in lower_limits)
        is_stated = is_sure or (bool(lower_limits) and symbol not in tuned)
        # A tuning of exactly 0 is the limit of positive ones.
        if is_stated and all(_allows_zero(fact, symbol, with_room=symbol in tuned) for fact in own):
            yield Cut(symbol, is_sure)
