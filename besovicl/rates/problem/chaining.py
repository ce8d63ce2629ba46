"""Fourier–Motzkin elimination on exact inequalities: a <= x and x <= b give a <= b, constants included."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.rates.problem.isolation import edge
from besovicl.rates.problem.translate import Translator

_LOOSENING = 2
_MAX_INEQUALITIES = 24
"""Chaining can square their number with each variable. Past this many a limit may be missed, and a rate lost."""


@dataclass(frozen=True)
class Chained:
    """An inequality as it follows from the relations, and as it would if each were loosened by a factor."""

    typed: Relation
    loosened: Relation
    names: tuple[Expr, ...]
    """The constraints that it follows from."""


@dataclass(frozen=True)
class Stop:
    """The value at which an inequality stops a variable: from above if `side` is 1, and from below if it is -1."""

    value: Expr
    loosened: Expr
    side: int
    sign: str
    names: tuple[Expr, ...]


def eliminating(translator: Translator, parts: list[tuple[Relation, Expr]], symbols: Iterable[Expr]) -> list[Chained]:
    inequalities = [
        Chained(part, Relation(part.left, part.sign, _LOOSENING * part.right), (name,)) for part, name in parts
    ]
    for symbol in symbols:
        inequalities = [*inequalities, *_chained(translator, inequalities, symbol)][:_MAX_INEQUALITIES]
    return inequalities


def may_level_off(translator: Translator, *formulas: Expr) -> bool:
    """Whether a formula holds a sum or an exponential. A product of powers follows its variables at every size."""
    is_constant, sides = translator.problem.is_constant, sympy.Tuple(*formulas)
    parts = [*sides.atoms(sympy.Add), *(power.exp for power in sides.atoms(sympy.Pow, sympy.exp))]
    return not all(map(is_constant, parts))


def stops(translator: Translator, inequalities: list[Chained], symbol: Expr) -> Iterator[Stop]:
    for item in inequalities:
        if symbol in item.typed.symbols and (typed := edge(translator, item.typed, symbol)) is not None:
            value, side = typed
            loosened = edge(translator, item.loosened, symbol)
            # With no edge on the same side, the loosened inequality does not stop the variable at all.
            yield Stop(
                value,
                loosened[0] if loosened and loosened[1] == side else sympy.S.Zero,
                side,
                item.typed.sign,
                item.names,
            )


def _chained(translator: Translator, inequalities: list[Chained], symbol: Expr) -> Iterator[Chained]:
    """What a <= x and x <= b say without x."""
    for low, high in itertools.permutations(stops(translator, inequalities, symbol), 2):
        if low.side < 0 < high.side and set(low.names).isdisjoint(high.names) and high.loosened != 0:
            sign = "<" if "<" in (low.sign, high.sign) else "<="
            typed, loosened = Relation(low.value, sign, high.value), Relation(low.loosened, "<=", high.loosened)
            yield Chained(typed, loosened, low.names + high.names)
