"""From a link of a chain, as it was written, to a step whose symbols have their roles."""

import dataclasses
import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import (
    Chain,
    Formula,
    Link,
    Macros,
    Relation,
    Source,
    Vocabulary,
    canonical_name,
    mentions,
    parse_name,
    parse_relations,
    read_formula,
    replace,
)
from besovicl.formula.finite import Finite, read_with_terms
from besovicl.formula.tokens import ORDER
from besovicl.rates.steps.algebra import as_fraction, degree, signed_parts
from besovicl.rates.steps.conditions import condition_text
from besovicl.rates.steps.declarations import Declarations, implied_constants, is_named_like_a_constant
from besovicl.rates.steps.landau import VAGUE, NotComparableError, comparison
from besovicl.rates.steps.step import Step, Values, by_name, is_exact

SIGNS = ("<=", "<", ">=", ">", "=", "<~", ">~", "~")

_BETWEEN_BARS = re.compile(
    r"(?:(?<!\\)\||\\l?vert)\s*(?=((?:\\[A-Za-z]+|[^\W\d])[^|()+]{0,30}?)(?:\||\\r?vert))|\babs\(([^()+]{1,30})\)"
)

_FINITE_KINDS = ("sum", "product", "binomial", "factorial")


def as_name(text: str) -> str | None:
    try:
        return canonical_name(parse_name(text))
    except InputError:
        return None


def _names_between_bars(text: str) -> set[str]:
    return set(filter(None, (as_name(match[1] or match[2]) for match in _BETWEEN_BARS.finditer(text))))


class _Symbols(Vocabulary):
    """Every opaque part is a symbol of its own, and the `signed` names may be negative."""

    def __init__(self, declarations: Declarations, macros: Macros, zero: Iterable[str], signed: Iterable[str]) -> None:
        self._signed = set(map(canonical_name, signed))
        self._scales = set(map(canonical_name, declarations.grow + declarations.shrink))
        super().__init__(
            declarations.names,
            nonnegative=zero,
            constant=declarations.constant,
            macros=macros,
            define=declarations.define,
            keep_parts=True,
            orders=False,
            keep_orders=True,
        )

    def symbol(self, name: str) -> Expr:
        symbol = super().symbol(name)
        return sympy.Symbol(str(symbol), real=True) if canonical_name(name) in self._signed else symbol

    def is_constant(self, symbol: Expr) -> bool:
        is_implied = is_named_like_a_constant(symbol) and not self.mentioned.get(str(symbol), set()) & self._scales
        return super().is_constant(symbol) or (is_implied and canonical_name(str(symbol)) not in self._scales)


@dataclass(frozen=True)
class Statement:
    """A step, with what is known of how it was written.

    Attributes
    ----------
    link
        The text.
    written
        The two sides as they were read, before anything was cancelled or put in.
    opaque
        The norms, expectations and other parts without a formula that the sides held.
    solved
        The symbols that an assumed equality gave in terms of others.
    guesses
        Sentences on readings that were a choice. `is_guessed` if one of them could turn the verdict.
    provisos
        What a proof of orders rests on, though the user has not assumed it.
    """

    step: Step
    link: Link
    written: tuple[Expr, Expr]
    opaque: frozenset[Expr]
    solved: Values
    guesses: tuple[str, ...]
    is_guessed: bool
    provisos: tuple[Relation, ...] = ()

    @property
    def is_vague(self) -> bool:
        """Whether Õ or polylog leaves a power of a logarithm open."""
        return any(side.has(*VAGUE) for side in self.written)


def _connected(symbols: set[Expr], relations: Sequence[Relation]) -> tuple[Relation, ...]:
    """The relations that bear on the symbols, directly or through one another."""
    while (wider := symbols.union(*(each.symbols for each in relations if each.symbols & symbols))) != symbols:
        symbols = wider
    return tuple(each for each in relations if each.symbols & symbols or not each.symbols)


def _solution(equality: Relation, symbol: Expr) -> Expr | None:
    power = degree(equality.left / equality.right, symbol) if 0 not in (equality.left, equality.right) else None
    if power is not None and power.is_nonzero and symbol.is_positive:
        return (equality.left / equality.right).xreplace({symbol: 1}) ** (-1 / power)
    offset, rest = as_fraction(equality.left - equality.right)[0].as_independent(symbol, as_Add=True)
    slope = sympy.factor_terms(rest) / symbol
    return -offset / slope if slope != 0 and not slope.has(symbol) else None


def _eliminated(step: Step, symbol: Expr, value: Expr, equality: Relation) -> Step:
    def put(relation: Relation) -> Relation:
        return Relation(
            replace(relation.left, {symbol: value}), relation.sign, replace(relation.right, {symbol: value})
        )

    kept = [put(relation) for relation in step.assumptions if relation != equality]
    if symbol.is_nonnegative and not value.is_positive:
        kept.append(Relation(sympy.S.Zero, "<" if symbol.is_positive else "<=", value))
    if symbol in step.scales:  # Its value stays on the same side of 1, at least in order.
        small, large = (value, sympy.S.One) if symbol in step.shrink else (sympy.S.One, value)
        kept.append(Relation(small, "<~" if step.is_order else "<=", large))
    claim = put(Relation(step.left, step.sign, step.right))
    return dataclasses.replace(step, left=claim.left, right=claim.right, assumptions=tuple(kept))


def _with_equalities_solved(step: Step) -> tuple[Step, Values]:
    """No sampled point would meet an assumed equality, so each is solved for a symbol where that is simple."""
    solved: Values = {}
    tried: set[Relation] = set()
    while equality := next((each for each in step.assumptions if each.sign == "=" and each not in tried), None):
        tried.add(equality)
        varying = equality.symbols - step.constants
        candidates = sorted(by_name(varying or equality.symbols), key=lambda s: (s in step.grow, s != equality.left))
        for symbol in candidates:
            if (value := _solution(equality, symbol)) is not None:
                step = _eliminated(step, symbol, value, equality)
                solved = {key: old.xreplace({symbol: value}) for key, old in solved.items()} | {symbol: value}
                break
    return step, solved


def _bounded_below(relations: Sequence[Relation]) -> set[Expr]:
    """The symbols that an assumption keeps from being negative."""
    return {each.right for each in relations if each.right.is_Symbol and each.left.is_nonnegative}


def _provisos(claim: Relation, left: Formula, right: Formula) -> tuple[Relation, ...]:
    """What must hold for the larger side of a claim of order to be as large as its order says.

    A sum over a short range falls short of its order. So does log a - log b, which is read as log(a/b), if a is near b.
    """
    larger = [claim.left, claim.right] if claim.sign == "~" else [claim.right]
    if sympy.denom(claim.left).has(sympy.log):  # Dividing the smaller side by one is multiplying the larger.
        larger.append(claim.left)
    conditions = [each for side in (left, right) if side.expression in larger for each in side.conditions]
    provisos = [each for each in conditions if each.sign == "<="]
    for difference in by_name(sympy.Tuple(*larger).atoms(sympy.Add)):
        added, subtracted = signed_parts(difference)
        if isinstance(added, sympy.log) and isinstance(subtracted, sympy.log):
            high, low = added.args[0], subtracted.args[0]
            if not (high / low).has(sympy.Add):  # log(n + 1) - log(n) is given its true size.
                provisos.append(Relation(2 * low, "<=", high))
    return tuple(provisos)


def read_side(side: Source, link: Link, vocabulary: Vocabulary) -> Formula:
    """A sum or an integral is replaced by its order only where the sign ignores constants."""
    vocabulary.orders = "~" in link.sign
    return read_formula(side, vocabulary)


class StepReader:
    """Reads steps under one set of declarations, whose assumptions it parses once."""

    def __init__(self, declarations: Declarations, macros: Macros) -> None:
        self.declarations, self._macros = declarations, macros
        self._zero: set[str] = set()
        self._signed = _names_between_bars(" , ".join(map(macros.expand, declarations.assume)))
        self.assumptions: list[Relation] = []
        self._note_ranges()
        self._own_vocabulary = self.vocabulary()
        self.assumptions = self._assumptions_in(self._own_vocabulary)

    def _assumptions_in(self, vocabulary: Vocabulary) -> list[Relation]:
        written = [relation for text in self.declarations.assume for relation in parse_relations(text, vocabulary)]
        try:
            relations = [comparison(each.left, each.sign, each.right, ()) for each in written]
        except NotComparableError as error:
            raise InputError(f"An assumption cannot be used. {error}") from None
        if any(relation.sign == "<<" for relation in relations):
            raise InputError("An assumption cannot hold o(·). State it with ≲, or with a constant.")
        return relations

    def _note_ranges(self) -> None:
        """One range can open another, as y >= -1 does x >= y, so the assumptions are read until none does."""
        count = -1
        while count < (count := len(self._zero) + len(self._signed)):
            relations = self._assumptions_in(self.vocabulary())
            for relation in relations:
                self._note_range(relation, _bounded_below(relations))

    def _note_range(self, relation: Relation, bounded_below: set[Expr]) -> None:
        """Symbols are positive, unless an assumption gives one a range that reaches 0 or lies beyond it."""
        low, high = relation.left, relation.right
        gap = high - low
        may_be_zero = low == 0 or (low.is_Symbol and str(low) in self._zero)
        if may_be_zero and relation.sign == "<=" and high.as_coeff_Mul()[1].is_Symbol and high.is_nonnegative:
            self._zero.add(str(high.as_coeff_Mul()[1]))
        elif high.is_Symbol and low.is_negative:
            self._signed.add(str(high))
        elif low.is_Symbol and high.is_number and high.is_nonpositive:
            self._signed.add(str(low))
        elif not is_exact(relation):
            return
        elif gap.is_Add and gap.is_positive and gap.is_polynomial():  # x + 1 >= 0 would say nothing of a positive x.
            self._signed.update(map(str, (high.free_symbols or low.free_symbols) - bounded_below))
        elif high.is_Symbol and high not in bounded_below and not all(s.is_nonnegative for s in low.free_symbols):
            self._signed.add(str(high))

    def vocabulary(self, signed: Iterable[str] = ()) -> Vocabulary:
        """A fresh vocabulary for the sides of one chain, in which these further names may be negative."""
        scales = set(self.declarations.grow + self.declarations.shrink)
        vocabulary = _Symbols(self.declarations, self._macros, self._zero - scales, self._signed.union(signed) - scales)
        vocabulary.facts = list(self.assumptions)  # They settle the order of a sum such as that of k^(-p).
        return vocabulary

    def vocabulary_for(self, chain: Chain) -> Vocabulary:
        """Nobody writes |x| of a number that is known to be positive, so such a name may be negative."""
        positive = {canonical_name(str(name)) for name in (*self.declarations.names, *_bounded_below(self.assumptions))}
        return self.vocabulary(signed=_names_between_bars(str(chain)) - positive)

    def _role(self, names: Iterable[str]) -> frozenset[Expr]:
        return frozenset(map(self._own_vocabulary.symbol, names))

    @functools.cached_property
    def declared(self) -> frozenset[Expr]:
        """The symbols that have a role, or that an assumption about no growing or shrinking variable names."""
        scales = self._role(self.declarations.grow + self.declarations.shrink)
        ranged = (relation.symbols for relation in self.assumptions if scales.isdisjoint(relation.symbols))
        return self._role(self.declarations.names).union(*ranged)

    def _assumptions_about(self, symbols: set[Expr]) -> list[Relation]:
        """The assumptions, read again if the step lets a symbol of theirs be negative."""
        signed = {str(symbol) for symbol in symbols if not symbol.is_nonnegative}
        positive = {str(symbol) for each in self.assumptions for symbol in each.symbols if symbol.is_nonnegative}
        return self._assumptions_in(self.vocabulary(signed)) if signed & positive else self.assumptions

    def with_terms(self, statement: Statement, vocabulary: Vocabulary) -> Statement | None:
        """A step with constants, read again with the terms of the finite sums and products that were opaque in it."""
        parts = [vocabulary.parts[symbol] for symbol in statement.opaque if symbol in vocabulary.parts]
        if statement.step.is_order or not any(part.kind in _FINITE_KINDS for part in parts):
            return None
        vocabulary, link = vocabulary.copy(), statement.link
        vocabulary.orders = False
        try:
            left, right = read_with_terms(link.left, vocabulary), read_with_terms(link.right, vocabulary)
            found = self.statement(link, left, right, vocabulary)
        except (InputError, NotComparableError):
            return None
        indices = {str(each.args[1]).strip() for each in sympy.Tuple(*found.written).atoms(Finite)}
        # An index outside its sum shows that the sum was meant to reach further, as in ∑ t + 1/t.
        is_cut_short = not indices.isdisjoint(str(symbol) for side in found.written for symbol in side.free_symbols)
        assumed = (each.symbols for each in (*statement.step.assumptions, *found.step.assumptions))
        has_opaque_assumption = not self._own_vocabulary.parts.keys().isdisjoint(frozenset().union(*assumed))
        is_finite = sympy.Tuple(*found.written).has(Finite, sympy.binomial, sympy.factorial)
        return (
            found if is_finite and not (is_cut_short or has_opaque_assumption or self.may_be_complex(found)) else None
        )

    def may_be_complex(self, statement: Statement) -> bool:
        """Whether an exponential holds an i that nothing declares, as a root of unity does."""
        exponentials = sympy.Tuple(*sympy.Tuple(*statement.written).atoms(sympy.exp))
        return "i" in map(str, exponentials.free_symbols - self.declared)

    def statement(self, link: Link, left: Formula, right: Formula, vocabulary: Vocabulary) -> Statement:
        """Raises `NotComparableError` for what is no comparison of two formulas."""
        grow, shrink = self._role(self.declarations.grow), self._role(self.declarations.shrink)
        sides = (left.expression, right.expression)
        symbols = sides[0].free_symbols | sides[1].free_symbols
        sizes = [*(symbols & grow), *(1 / symbol for symbol in symbols & shrink)]
        claim = comparison(sides[0], link.sign, sides[1], sizes)
        step = Step(claim.left, claim.sign, claim.right, grow, shrink)
        if not (step.is_order or (left.exact and right.exact)):
            raise NotComparableError("A side is known only up to a constant, so it cannot be compared with constants.")
        assumed = self._assumptions_about(symbols)
        assumptions = _connected(symbols, [*assumed, *left.conditions, *right.conditions])
        opaque = frozenset(vocabulary.parts.keys() | self._own_vocabulary.parts.keys()) - self._role(
            self.declarations.names
        )
        mentioned = {symbol: set(vocabulary.mentioned.get(str(symbol), ())) for symbol in symbols}
        constants = implied_constants(sides, assumptions, grow | shrink, mentioned) - opaque
        constants |= self._role(self.declarations.constant)
        # The constant of ≲_d may depend on d.
        subscripts = mentions(link.decoration) if link.decoration else frozenset()
        scales = {canonical_name(str(symbol)) for symbol in symbols & (grow | shrink)}
        of_orders = (order["subscript"] for side in (link.left, link.right) for order in ORDER.finditer(side.text))
        named = subscripts.union(*(mentions(text[1:]) for text in of_orders if text and text[1:] not in ("p", "{p}")))
        if scales & named and scales - named:
            raise NotComparableError(f"Its constant may depend on {min(scales & named)}, which is declared to vary.")
        constants |= {symbol for symbol in symbols - grow - shrink if canonical_name(str(symbol)) in subscripts}
        step = dataclasses.replace(step, constants=frozenset(constants), assumptions=assumptions)
        step, solved = _with_equalities_solved(step)
        readings = [
            each for each in (*left.readings, *right.readings) if each.kind in ("product", "spelling", "order", "value")
        ]
        # The conditions for convergence, which are strict, are already part of their readings.
        ranges = [condition_text(each) for each in (*left.conditions, *right.conditions) if each.sign != "<"]
        guesses = tuple(dict.fromkeys([*map(str, readings), *(f"That assumes {text}." for text in ranges)]))
        is_guessed = any(reading.kind == "product" for reading in readings)
        provisos = tuple(
            Relation(replace(each.left, solved), each.sign, replace(each.right, solved))
            for each in (_provisos(claim, left, right) if step.is_order else ())
            if each not in assumed
        )
        return Statement(step, link, sides, opaque & symbols, solved, guesses, is_guessed, provisos)
