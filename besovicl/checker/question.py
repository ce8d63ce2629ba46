"""What is asked of a bound, and what is answered, as plain formulas."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr

from besovicl.checker.evaluator import Evaluator
from besovicl.formula import Polylog, Relation


@dataclass(frozen=True)
class Answer:
    """For parameters that meet `condition`, `choice` brings the bound to `rate`, and no tuning does better."""

    condition: Expr
    rate: Expr
    choice: Mapping[Expr, Expr]


@dataclass(frozen=True)
class Question:
    """The least order of `bound` over the variables in `tune`, as those in `grow` and `shrink` go to their limits."""

    bound: Expr
    tune: tuple[Expr, ...] = ()
    grow: tuple[Expr, ...] = ()
    shrink: tuple[Expr, ...] = ()
    assume: tuple[Relation, ...] = ()
    subject_to: tuple[Relation, ...] = ()
    keep: tuple[Expr, ...] = ()
    polylog_power: Expr = sympy.S.One

    @property
    def scales(self) -> tuple[Expr, ...]:
        """The asymptotic variables."""
        return self.grow + self.shrink

    @cached_property
    def variables(self) -> frozenset[Expr]:
        return frozenset(self.tune + self.scales)

    @cached_property
    def formulas(self) -> tuple[Expr, ...]:
        sides = [side for relation in self.assume + self.subject_to for side in (relation.left, relation.right)]
        if any(formula.has(Polylog) for formula in (self.bound, *sides)):
            sides.append(self.polylog_power)
        return (self.bound, *sides)

    @cached_property
    def in_exponents(self) -> frozenset[Expr]:
        """The symbols that stand in an exponent, or in a base whose exponent varies. Their constant factors matter."""
        found: set[Expr] = set()
        for formula in self.formulas:
            for power in formula.atoms(sympy.Pow, sympy.exp):
                is_exponential = not self.is_constant(power.exp)
                found |= power.free_symbols if is_exponential else power.exp.free_symbols
        return frozenset(found)

    @cached_property
    def kept_in_assumptions(self) -> bool:
        facts = (fact.symbols for fact in self.assume if not self.variables.isdisjoint(fact.symbols))
        return any(not symbols.isdisjoint(self.keep) for symbols in facts)

    def is_constant(self, expression: Expr) -> bool:
        return self.variables.isdisjoint(expression.free_symbols)

    @cached_property
    def evaluator(self) -> Evaluator:
        """Reads logarithms as a statement of order does. A constraint such as h <= 1 keeps a variable on one side."""
        small, large = set(self.shrink), set(self.grow)
        for relation in self.subject_to:
            if relation.left in self.tune and self.is_constant(relation.right):
                small.add(relation.left)
            if relation.right in self.tune and self.is_constant(relation.left) and relation.left != 0:
                large.add(relation.right)
        limits = [relation for relation in self.assume + self.subject_to if relation.sign not in ("=", "~")]
        return Evaluator.of_orders(
            grow=large, shrink=small, free=self.tune, limits=limits, polylog_power=self.polylog_power
        )
