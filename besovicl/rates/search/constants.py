"""Constant factors in the constraints, which orders of magnitude cannot see."""

import itertools
from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exact import expansion
from besovicl.rates.orders.exponents import to_sympy
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial
from besovicl.rates.orders.parameters import POSITIVE, Undecided
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.isolation import edge
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.translate import variable_monomials
from besovicl.rates.proof.attainment import Choice, meets_exactly, tuned_translator


def _expanded(model: Model, expression: Expr) -> dict[Monomial, Expr]:
    return expansion(expression, variable_monomials(model.problem), model.domain)


def _exact_limits(model: Model) -> list[tuple[Expr, Relation]]:
    """Each constraint that is meant exactly, with the ratio of its sides."""
    exact = [relation for relation in model.constraints if "~" not in relation.sign and relation.right != 0]
    return [(relation.left / relation.right, relation) for relation in exact]


def check_constants(model: Model) -> None:
    """Refuse two constraints that agree in order but not in their constants, such as 2 <= N and N <= 1."""
    limits = [
        (*next(iter(terms.items())), format_rate(model.constraints[relation]))
        for ratio, relation in _exact_limits(model)
        if len(terms := _expanded(model, ratio)) == 1
    ]
    for (a, weight_a, shown_a), (b, weight_b, shown_b) in itertools.combinations(limits, 2):
        atom = next(iter(a), None)
        if atom is None or 0 in model.domain.signs(b, atom):
            continue
        share = -a[atom] / b[atom]
        opposed = model.domain.parameters.signs(share) == POSITIVE and a * b**share == ONE
        if opposed and (weight_a * weight_b ** to_sympy(share) - 1).is_positive:
            raise InfeasibleError(f"No tuning meets both {shown_a} and {shown_b}.")


def fitted(model: Model, choice: Choice) -> Choice:
    """Scale the tuning so that each constraint it touches holds, constants included, where one pass can do it."""
    scaled, pinned = dict(choice), set[Expr]()
    in_exponent = {atom.symbol for exponential in model.exponentials for atom in exponential.argument.tuned}
    for ratio, relation in sorted(_exact_limits(model), key=lambda limit: len(limit[0].free_symbols & set(choice))):
        sizes = _expanded(model, ratio.xreplace(scaled))
        if ONE not in sizes or any(term.tuned for term in sizes):
            continue
        free = [symbol for symbol in model.problem.tune if symbol in ratio.free_symbols - pinned]
        free.sort(key=lambda symbol: symbol not in in_exponent)
        pinned.update(free)
        terms = _expanded(model, ratio)
        excess = sympy.Add(*sizes.values())  # The smaller terms of a sum need room too.
        if not free or excess == 1 or not excess.is_positive or (relation.sign != "=" and (1 - excess).is_positive):
            continue
        powers = {term[Atom(Kind.TUNED, free[-1])] for term in terms}
        linear = all(sum(term[Atom(Kind.TUNED, s)] == 1 for s in free) == len(term.tuned) == 1 for term in terms)
        if len(terms) > 1 and linear:
            scaled |= {symbol: scaled[symbol] / excess for symbol in free}  # A budget shared by a sum.
        elif len(powers) == 1 and 0 not in model.domain.parameters.signs(power := powers.pop()):
            scaled[free[-1]] *= excess ** (sympy.Integer(-1) / to_sympy(power))
    return scaled


def moved_to_edges(model: Model, domain: Domain, choice: Choice) -> Iterator[Choice]:
    """For each constraint whose constants matter and that the tuning may break, move one variable to meet it.

    First the variable is put where the constraint binds, and then it is only clipped there.
    """
    if not model.sensitive or any(isinstance(value, sympy.Piecewise) for value in choice.values()):
        return
    seen = [choice]
    for clip in (False, True):
        moved = dict(choice)
        for relation in model.sensitive:
            if not _surely_meets(model, domain, moved, relation):
                moved |= _at_edge(model, domain, moved, relation, clip)
        if moved not in seen:
            seen.append(moved)
            yield moved


def _surely_meets(model: Model, domain: Domain, choice: Choice, relation: Relation) -> bool:
    try:
        return meets_exactly(model, domain, choice, relation)
    except Undecided:
        return False


def _at_edge(model: Model, domain: Domain, choice: Choice, relation: Relation, clip: bool) -> Choice:
    translator = tuned_translator(model, domain)
    in_exponent = {atom.symbol for exponential in model.exponentials for atom in exponential.argument.tuned}
    held = [symbol for symbol in model.problem.tune if symbol in relation.symbols]
    for symbol in sorted(held, key=in_exponent.__contains__):  # Outside exponents, a move costs only a constant.
        if (found := edge(translator, relation, symbol)) is None:
            continue
        value, kind = found[0].xreplace(choice), sympy.Min if found[1] > 0 else sympy.Max
        if value.has(sympy.zoo, sympy.nan):  # As exp(1/log(g)) has at g = 1.
            continue
        if not clip or relation.sign == "=":
            return {symbol: value}
        size = translator.try_signed(value)
        others = []
        for part in choice[symbol].args if isinstance(choice[symbol], kind) else [choice[symbol]]:
            if translator.try_signed(part) != size:  # The edge takes the place of a part of its own order.
                others.append(part)
        return {symbol: forms.extremum(kind, [value, *others])}
    return {}
