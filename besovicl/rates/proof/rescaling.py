"""Whether constant factors on a tuning make it meet all the constraints at once, constants included.

Orders show that each constraint holds up to a factor. For products of powers that is enough, or else no tuning meets
them at all. It is not enough with a sum or a maximum: max(N, M) >= n holds in order at N = n, yet with 2 N <= n only a
large M can meet it.
"""

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exponents import NEGATIVE, NULL, UNIT
from besovicl.rates.orders.forms import Form, TooManyTermsError, expression_of, single, without_constants
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial
from besovicl.rates.problem.branches import tuned_exponentials
from besovicl.rates.problem.isolation import edge, exact_parts
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.taylor import tends_to_zero
from besovicl.rates.problem.translate import OutsideClassError, Translator
from besovicl.rates.proof.pieces import Choice

_STEPS = (0, -1, 1, -2, 2)
"""The powers of one large constant that are tried on each variable."""
_MOST_DIRECTIONS = 5**4
_FACTORS = tuple(map(sympy.Rational, ["1/4", "4"]))
_MOST_STARTS = 2
_UNEVEN = (sympy.Add, sympy.Min, sympy.Max, sympy.floor, sympy.ceiling, sympy.Abs)

Demand = tuple[list[list[Monomial]], bool]
"""For each way to meet an inequality, the terms that do not vanish; and whether they must fall, or only not rise."""


def inequalities_to_rescale(model: Model, fast: Sequence[Atom] = ()) -> list[Relation]:
    """The exact constraints, if one is more than a product of powers.

    One that holds a variable of a `fast` exponential outside any exponent is left out: it is met exactly.
    """
    in_exponents = {atom.symbol for exponential in fast for atom in exponential.argument.tuned}
    relations = [
        item
        for item in model.constraints
        if item not in model.in_logs and (item.symbols.isdisjoint(in_exponents) or _has_exponential(model, item))
    ]
    parts = [part for relation in relations for part in exact_parts(relation)]
    return parts if any(_is_uneven(model, part) for part in parts) else []


def fast_exponentials(model: Model, translator: Translator, choice: Choice) -> dict[Atom, Form]:
    """The exponentials whose exponents may be unbounded at the tuning, and their orders there."""
    found = {}
    for atom in model.exponentials:
        exponent = expression_of(translator.domain, atom.argument).xreplace(choice)
        if not forms.below(translator.domain, translator.order(exponent), single(ONE)):
            found[atom] = translator.order(sympy.exp(exponent, evaluate=False))
    return found


def _has_exponential(model: Model, relation: Relation) -> bool:
    powers = sympy.Tuple(relation.left, relation.right).atoms(sympy.Pow, sympy.exp)
    return any(power.exp.has(*model.problem.tune) for power in powers)


def _is_uneven(model: Model, relation: Relation) -> bool:
    """Whether a tuning variable stands in, or beside, a sum, a maximum or an exponential."""
    pieces = sympy.Tuple(relation.left, relation.right).atoms(*_UNEVEN)
    return not all(map(model.problem.is_constant, pieces)) or _has_exponential(model, relation)


def can_be_rescaled(
    model: Model, translator: Translator, choice: Choice, parts: Sequence[Relation], fast: dict[Atom, Form]
) -> bool:
    """Whether some direction lowers every term of every sum that matters, and raises no other constraint.

    An equality with a sum is met between a point on each side of it, so each side is tried without the other.
    """
    orders = {Atom(Kind.TUNED, symbol): translator.order(value) for symbol, value in choice.items()}
    values = {atom: fast.get(atom, single(ONE)) for atom in model.exponentials} | orders
    demands = {part: _demand(model, translator, values, part) for part in parts}
    halves = [part for part in parts if demands[part][1] and Relation(part.right, "<=", part.left) in demands]
    for kept in itertools.product((0, 1), repeat=len(halves) // 2):
        left_out = {halves[2 * index + side] for index, side in enumerate(kept)}
        if not _has_direction(
            translator.domain, list(orders), [demands[part] for part in parts if part not in left_out]
        ):
            return False
    return True


def _demand(model: Model, translator: Translator, values: dict[Atom, Form], part: Relation) -> Demand:
    reader = Translator(model.problem, translator.domain, keep=False)
    is_strict = _is_uneven(model, part)
    form = None
    tuned = [symbol for symbol in model.problem.tune if symbol in part.symbols]
    if is_strict and len(tuned) == 1 and (found := edge(reader, part, tuned[0])) is not None:
        room = reader.try_signed(found[0])
        if room is not None and room.sign > 0:  # Solved for its one variable, it is a power of that.
            form = forms.quotient(single(Atom(Kind.TUNED, tuned[0]).monomial), room.size)
            form, is_strict = form if found[1] > 0 else forms.reciprocal(form), False
    ways = []
    for terms in reader.constraint(part) if form is None else form:
        sizes = {term: _at(translator.domain, term, values) for term in terms}
        if all(forms.below(translator.domain, x, single(ONE)) for x in sizes.values()):
            ways.append(
                [_moving_part(term, values) for term, size in sizes.items() if not tends_to_zero(translator, size)]
            )
    return ways, is_strict


def _moving_part(term: Monomial, values: dict[Atom, Form]) -> Monomial:
    """What changes with the variables as the term does. A fast exponential outweighs any power."""
    fast = [atom for atom in tuned_exponentials([term]) if values[atom] != single(ONE)]
    return functools.reduce(Monomial.__mul__, (atom.argument ** term[atom] for atom in fast)) if fast else term


def _at(domain: Domain, term: Monomial, values: dict[Atom, Form]) -> Form:
    form = single(term)
    for atom, value in values.items():
        form = forms.substituted(domain, form, atom, value)
    return without_constants(form)


def _has_direction(domain: Domain, variables: list[Atom], demands: list[Demand]) -> bool:
    def falls(term: Monomial, steps: tuple[int, ...], is_strict: bool) -> bool:
        slope = sum((term[atom] * (UNIT * step) for atom, step in zip(variables, steps, strict=True)), UNIT * 0)
        return domain.parameters.signs(slope) <= (NEGATIVE if is_strict else NEGATIVE | NULL)

    directions = sorted(
        itertools.product(_STEPS, repeat=len(variables)), key=lambda steps: max(map(abs, steps), default=0)
    )
    return any(
        all(any(all(falls(term, steps, is_strict) for term in way) for way in ways) for ways, is_strict in demands)
        for steps in directions[:_MOST_DIRECTIONS]
    )


def rescalings(translator: Translator, choice: Choice, parts: Sequence[Relation]) -> Iterator[Choice]:
    """Tunings of the same order: one variable may go to the edge of a constraint, and then one may move again."""
    starts = [choice, *_on_edges(translator, choice, parts)]
    yield from starts
    for start in starts[1:]:
        yield from _on_edges(translator, start, parts)
    held = [symbol for symbol in choice if any(symbol in part.symbols for part in parts)]
    for start, factor, symbol in itertools.product(starts[:_MOST_STARTS], _FACTORS, held):
        yield {**start, symbol: factor * start[symbol]}


def _on_edges(translator: Translator, choice: Choice, parts: Sequence[Relation]) -> Iterator[Choice]:
    for part, symbol in itertools.product(parts, choice):
        if symbol in part.symbols and (found := edge(translator, part, symbol)) is not None:
            value = found[0].xreplace(choice)
            if value != choice[symbol] and _has_order(translator, value, choice[symbol]):
                yield {**choice, symbol: value}


def _has_order(translator: Translator, value: Expr, other: Expr) -> bool:
    with contextlib.suppress(OutsideClassError, TooManyTermsError):
        sign, size = translator.signed(value, summand=True)
        order = translator.order(other)
        return sign > 0 and forms.below(translator.domain, size, order) and forms.below(translator.domain, order, size)
    return False
