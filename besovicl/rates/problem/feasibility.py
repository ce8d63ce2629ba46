"""Whether the exact relations can hold together, and what that asks of the symbols that are not tuned."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exponents import NEGATIVE, POSITIVE
from besovicl.rates.orders.monomials import ONE, Atom, Kind
from besovicl.rates.orders.parameters import Undecided
from besovicl.rates.problem.chaining import Chained, eliminating, may_level_off, stops
from besovicl.rates.problem.constraints import try_constraint
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.isolation import edge, exact_parts
from besovicl.rates.problem.logs import side_of_one
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.sums import at_most, exact_gap
from besovicl.rates.problem.taylor import tends_to_zero
from besovicl.rates.problem.translate import OutsideClassError, Translator


def _parts(relations: Mapping[Relation, Expr]) -> list[tuple[Relation, Expr]]:
    return [(part, name) for item, name in relations.items() if item.left != 0 for part in exact_parts(item)]


def check_consistent(translator: Translator, constraints: Mapping[Relation, Expr]) -> None:
    """Refuse relations that contradict one another in their constants, since every claim would follow from them."""
    problem = translator.problem
    assumed = {item: item.to_sympy() for item in problem.assume if not problem.variables.isdisjoint(item.symbols)}
    parts = _parts({**assumed, **constraints})
    for part, name in _parts(constraints):
        if _has_lost_its_variables(translator, part) and _is_false(translator, part):
            raise InfeasibleError(f"No tuning meets the constraint {format_rate(name)}.")
    with contextlib.suppress(Undecided):  # Only a contradiction for all parameters is refused.
        for item in eliminating(translator, parts, problem.tune + problem.scales if parts[1:] else ()):
            if _is_false(translator, item.typed):
                listed = " and ".join(map(format_rate, item.names))
                opening = "No tuning meets the constraints" if constraints else "The assumptions are contradictory"
                raise InfeasibleError(f"{opening}: {listed} cannot hold with the rest as the variables grow.")


def _has_lost_its_variables(translator: Translator, relation: Relation) -> bool:
    """As N^a <= b has in the case a = 0."""
    if may_level_off(translator, relation.left, relation.right):
        return False
    form = try_constraint(translator, relation)
    return form is not None and [translator.domain.clean(term) for term in forms.terms_of(form)] == [ONE]


def conditions(problem: Problem, domain: Domain, constraints: Mapping[Relation, Expr]) -> tuple[Relation, ...]:
    """What the constraints need and the assumptions are not proved to give, as N <= a n and N >= n need 1 <= a."""
    parts = _parts(constraints)
    if not parts[1:]:
        return ()
    # The constraints may not vouch for their own consequences.
    translator = Translator(dataclasses.replace(problem, subject_to=()), domain, keep=False)
    inequalities = eliminating(translator, parts, problem.tune)
    found = [*(item.typed for item in inequalities), *_at_the_other_edge(translator, inequalities)]
    untuned = (_reduced(translator, relation) for relation in found if relation.symbols.isdisjoint(problem.tune))
    needed = tuple(dict.fromkeys(relation for relation in untuned if not _is_true(translator, relation)))
    for relation in needed:
        with contextlib.suppress(Undecided):
            if _is_false(translator, relation):
                shown = format_rate(relation.to_sympy())
                raise InfeasibleError(f"No tuning meets the constraints: they need {shown}, which fails.")
    return needed


def _at_the_other_edge(translator: Translator, inequalities: list[Chained]) -> Iterator[Relation]:
    """N log N <= n cannot be solved for N. But it is monotone, so with T <= N it needs T log T <= n."""
    for symbol in translator.problem.tune:
        for relation in (item.typed for item in inequalities if symbol in item.typed.symbols):
            if may_level_off(translator, relation.left, relation.right) or edge(translator, relation, symbol):
                continue
            terms = forms.terms_of(try_constraint(translator, relation) or ())
            slopes = {translator.domain.signs(term, Atom(Kind.TUNED, symbol)) for term in terms}
            logs = sympy.Tuple(relation.left, relation.right).atoms(sympy.log)
            for stop in stops(translator, inequalities, symbol):
                # x log(n/x) rises only until x nears n.
                at_edge = (log.args[0].xreplace({symbol: stop.value}) for log in logs if log.has(symbol))
                may_turn = any(map(translator.problem.is_constant, at_edge))
                if slopes == {NEGATIVE if stop.side > 0 else POSITIVE} and not may_turn:
                    left, right = (side.xreplace({symbol: stop.value}) for side in (relation.left, relation.right))
                    if not sympy.Tuple(left, right).has(sympy.zoo, sympy.nan):
                        yield Relation(left, relation.sign, right)


def _reduced(translator: Translator, relation: Relation) -> Relation:
    """n <= a n as 1 <= a."""
    (left, varying), (right, other) = translator.parts(relation.left), translator.parts(relation.right)
    shared = translator.try_signed(sympy.Mul(*varying)) if varying == other else None
    return Relation(left, relation.sign, right) if shared and shared.sign > 0 else relation


def _is_true(translator: Translator, relation: Relation) -> bool:
    if relation in translator.problem.assume:
        return True
    with contextlib.suppress(Undecided, OutsideClassError, forms.TooManyTermsError):
        if relation.left.is_positive and tends_to_zero(translator, translator.constraint(relation)):
            return True
        if relation.sign == "<":
            return _sign_of_gap(translator, relation) == 1
        return at_most(translator, relation.left, relation.right) or _sign_of_gap(translator, relation) in (0, 1)
    return False


def _is_false(translator: Translator, relation: Relation) -> bool:
    return _sign_of_gap(translator, relation) in ((-1, 0) if relation.sign == "<" else (-1,))


def _sign_of_gap(translator: Translator, relation: Relation) -> int | None:
    """The sign of right - left, once the variables are far enough out; None where it is not known."""
    gap = _gap(translator, relation)
    if gap is None or not all(_has_a_known_sign(translator, log) for log in gap.atoms(sympy.log)):
        return None
    found = translator.try_signed(gap)
    return None if found is None else found.sign


def _has_a_known_sign(translator: Translator, log: Expr) -> bool:
    """Any other logarithm only counts as positive, so its sign would prove nothing."""
    (argument,) = log.args
    if translator.problem.is_constant(log):
        return len(translator.parameters.signs(translator.parameters.exponent(log))) == 1
    if argument.has(*translator.problem.tune) or len(argument.free_symbols & translator.problem.variables) > 1:
        return False
    return translator.try_signed(argument) is not None and side_of_one(translator, argument) != 0


def _gap(translator: Translator, relation: Relation) -> Expr | None:
    """A formula with the sign of right - left, or None where the orders alone compare the sides.

    The sign of a difference of powers with symbolic exponents takes seconds. Two products of powers differ in order,
    or else by a constant factor, which is their ratio with every variable at 1.
    """
    problem, sides = translator.problem, sympy.Tuple(relation.left, relation.right)
    has_symbolic_power = any(power.exp.free_symbols for power in sides.atoms(sympy.Pow))
    functions = sides.atoms(sympy.Function, sympy.Min, sympy.Max)
    are_products = all(map(problem.is_constant, functions)) and not may_level_off(translator, *sides)
    if has_symbolic_power and are_products and all(side.is_positive for side in sides):
        ratio = relation.right / relation.left
        terms = forms.terms_of(forms.without_constants(translator.order(ratio)))
        if any(translator.domain.clean(term) != ONE for term in terms):
            return None
        return ratio.xreplace(dict.fromkeys(problem.variables, sympy.S.One)) - 1
    if not sides.has(sympy.log):
        return relation.right - relation.left
    with contextlib.suppress(OutsideClassError, forms.TooManyTermsError):
        return exact_gap(translator, relation.left, relation.right)
    return None
