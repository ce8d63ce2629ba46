"""A bound with its variables, assumptions and constraints."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import (
    Polylog,
    Reading,
    Relation,
    Source,
    Vocabulary,
    canonical_name,
    parse_name,
    replace,
)
from besovicl.rates.orders.parameters import NULL, POSITIVE, Parameters, Undecided
from besovicl.rates.problem.positivity import Cut

Items: TypeAlias = "str | Expr | Iterable[Any]"
_SIGNS = {"<": POSITIVE, "<=": POSITIVE | NULL, "=": NULL}


@dataclass(frozen=True)
class Problem:
    bound: Expr
    tune: tuple[Expr, ...]
    grow: tuple[Expr, ...]
    shrink: tuple[Expr, ...]
    assume: tuple[Relation, ...]
    subject_to: tuple[Relation, ...]
    keep: tuple[Expr, ...]
    polylog_power: Expr
    notes: tuple[str, ...] = ()
    # For each (1 - x)^t that was replaced by exp(-x t), the x² t that must be bounded for the two to have one order.
    slack: tuple[Expr, ...] = ()
    # The bound with each such factor at 0, which it may be far closer to than to exp(-x t) once x² t is large.
    beside_slack: Expr = field(default=sympy.S.Zero, compare=False)
    # How the text was read: each choice, whether it had Õ, and whether its constants are all known.
    readings: tuple[Reading, ...] = field(default=(), compare=False)
    soft: bool = field(default=False, compare=False)
    exact: bool = field(default=True, compare=False)
    # Whether a piece, such as O(x), may be far smaller than what stands for it.
    from_above: bool = field(default=False, compare=False)
    # Whether the bound follows ≲ or the like, so that what it bounds may be a multiple of it.
    bounds_an_order: bool = field(default=False, compare=False)
    # The `typed_logs` as read, which outlast a proof that sets some relations aside.
    logs_as_read: frozenset[Expr] = field(default=frozenset(), compare=False, repr=False)
    cuts: tuple[Cut, ...] = field(default=(), compare=False)
    # The bound as it was read, with a `sympy.Dummy` for each factor that it hides.
    marked: Expr | None = field(default=None, compare=False)
    # What a pasted chain says beside the bound: the side that it leads to, by which sign, and with which tuning.
    claim: Source | None = field(default=None, compare=False)
    claim_sign: str = field(default="", compare=False)
    stated_choice: Mapping[str, Source] = field(default_factory=dict, compare=False)
    language: Vocabulary | None = field(default=None, compare=False, repr=False)

    @property
    def notation(self) -> Mapping[str, str]:
        """The LaTeX of each symbol by its name, as the authors wrote it."""
        return self.language.notation if self.language else {}

    @property
    def integers(self) -> tuple[Expr, ...]:
        """The tuning variables that the text makes whole numbers."""
        names = self.language.integers if self.language else ()
        return tuple(symbol for symbol in self.tune if canonical_name(symbol.name) in names)

    @property
    def on_grids(self) -> list[str]:
        """The formulas in the tuning that the text confines to steps, other than those of `integers`."""
        grids = self.language._found.on_grids if self.language else {}
        tuned = {canonical_name(symbol.name) for symbol in self.tune}
        return [shown for shown, names in grids.items() if not names.isdisjoint(tuned)]

    @property
    def has_upper_definition(self) -> bool:
        """Whether a definition with ≤ may have made the bound larger than it was typed."""
        definitions = self.language.definitions if self.language else []
        return self.from_above and any("<" in item.sign for item in definitions)

    @cached_property
    def scales(self) -> tuple[Expr, ...]:
        return self.grow + self.shrink

    @property
    def ends(self) -> dict[Expr, Expr]:
        """What each asymptotic variable tends to."""
        return dict.fromkeys(self.grow, sympy.oo) | dict.fromkeys(self.shrink, sympy.S.Zero)

    @cached_property
    def variables(self) -> frozenset[Expr]:
        return frozenset(self.tune + self.scales)

    @property
    def formulas(self) -> sympy.Tuple:
        """The bound, and both sides of each relation."""
        sides = (side for relation in self.assume + self.subject_to for side in (relation.left, relation.right))
        return sympy.Tuple(self.bound, *sides)

    @cached_property
    def symbols(self) -> frozenset[Expr]:
        hidden = {self.polylog_power} if self.bound.has(Polylog) else set()
        return self.variables.union(hidden, self.formulas.free_symbols)

    @cached_property
    def typed_logs(self) -> frozenset[Expr]:
        """The arguments of the logarithms in the bound and the relations."""
        return self.logs_as_read | {log.args[0] for log in self.formulas.atoms(sympy.log)}

    def is_constant(self, expression: Expr) -> bool:
        return self.variables.isdisjoint(expression.free_symbols)

    def vocabulary(self) -> Vocabulary:
        """For reading further formulas about this problem."""
        zero_allowed = [symbol.name for symbol in self.symbols if not symbol.is_positive]
        names = sorted(symbol.name for symbol in self.variables)
        vocabulary = self.language.copy(names) if self.language else Vocabulary(names, nonnegative=zero_allowed)
        for symbol in self.symbols:
            vocabulary.adopt(symbol)
        return vocabulary

    def symbol(self, name: object) -> Expr:
        vocabulary = self.vocabulary()
        symbol = vocabulary.symbol(parse_name(name, vocabulary.macros))
        if symbol not in self.symbols:
            known = ", ".join(sorted(map(str, self.symbols)))
            raise InputError(f"'{symbol}' does not appear in the bound as it was read. Its symbols are: {known}.")
        return symbol

    def parameters(self) -> Parameters:
        """The parameter values that the assumptions allow."""
        parameters = Parameters()
        for relation in self.assume:
            gap, sign = self._in_the_limit(relation)
            if not self.is_constant(gap) or sign not in _SIGNS:
                continue
            if sign != "=" and gap.is_positive:
                continue
            try:
                condition = (parameters.exponent(gap), _SIGNS[sign])
            except Undecided:
                raise InputError(
                    f"The assumption on {gap} depends on a sign not yet known. Assume that first, or avoid min and max."
                ) from None
            parameters = Parameters((*parameters.assumptions, condition))
            if not parameters.solver.consistent():
                shown = f"{relation.left} {relation.sign} {relation.right}"
                raise InputError(
                    f"The assumption {shown} cannot hold with the others. Symbols are positive unless assumed >= 0."
                )
        return parameters

    def _in_the_limit(self, relation: Relation) -> tuple[Expr, str]:
        """The gap between the sides and its sign. Of g <= 1 - 1/n, what a constant g must meet is g < 1."""
        gap = relation.right - relation.left
        constant, varying = gap.as_independent(*self.variables, as_Add=True)
        if relation.sign not in ("<", "<=") or varying == 0 or not (constant.is_Add and constant.free_symbols):
            return gap, relation.sign
        if varying.subs(self.ends, simultaneous=True) != 0:
            return gap, relation.sign
        return constant, "<" if varying.is_negative else "<="

    def substituted(self, values: Mapping[Expr, Expr]) -> "Problem":
        """The problem with parameters set to numbers, or variables tied to others."""

        def replaced(relation: Relation) -> Relation:
            return dataclasses.replace(
                relation, left=replace(relation.left, values), right=replace(relation.right, values)
            )

        for relation in self.assume:
            after = replaced(relation)
            gap = after.right - after.left
            if gap.is_number and relation.sign in _SIGNS and int(sympy.sign(gap)) not in _SIGNS[relation.sign]:
                raise InputError(f"These values break the assumption {relation.left} {relation.sign} {relation.right}.")
        return dataclasses.replace(
            self,
            bound=replace(self.bound, values),
            marked=None if self.marked is None else self.marked.xreplace(values),
            grow=tuple(symbol for symbol in self.grow if symbol not in values),
            shrink=tuple(symbol for symbol in self.shrink if symbol not in values),
            assume=tuple(map(replaced, self.assume)),
            subject_to=tuple(map(replaced, self.subject_to)),
            keep=tuple(symbol for symbol in self.keep if symbol not in values),
            polylog_power=values.get(self.polylog_power, self.polylog_power),
            slack=tuple(replace(item, values) for item in self.slack),
            beside_slack=replace(self.beside_slack, values),
            logs_as_read=frozenset(argument.xreplace(values) for argument in self.logs_as_read),
        )


def exponents_of(*formulas: Expr) -> sympy.Tuple:
    return sympy.Tuple(*(power.exp for power in sympy.Tuple(*formulas).atoms(sympy.Pow, sympy.exp)))


def kept_in_exponents(problem: Problem) -> list[Expr]:
    powers = problem.formulas.atoms(sympy.Pow, sympy.exp)
    held = sympy.Tuple(*(power.exp for power in powers if not problem.is_constant(power))).free_symbols
    return [symbol for symbol in problem.keep if symbol in held]


def constant_sets_a_power(relation: Relation, problem: Problem, *formulas: Expr) -> bool:
    """Whether a factor in the relation may change an order, as one in J ≲ log n does that of 2^-J."""
    subjects = relation.symbols.intersection(problem.tune) or relation.symbols & problem.variables
    logs = sympy.Tuple(relation.left, relation.right).atoms(sympy.log)
    return any(subjects & part.free_symbols for part in (*exponents_of(problem.bound, *formulas), *logs))
