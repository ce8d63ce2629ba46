"""Kept constants that a logarithm or an exponential hides.

Orders read log(K x) as log x, which is true once x is far enough out. Where x stays bounded, log K is lost.
"""

import contextlib
from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl.rates.orders import forms
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import Form, expression_of, single
from besovicl.rates.orders.monomials import Atom, Kind, Monomial, in_order
from besovicl.rates.orders.parameters import Undecided
from besovicl.rates.problem.logs import cancels_against_one
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.translate import Translator
from besovicl.rates.proof.pieces import Choice, pieces


def _kept_can_move_the_tuning(model: Model) -> bool:
    """They cannot if they are only a common factor of the terms that hold a tuning variable."""
    problem = model.problem
    functions = sympy.Tuple(*problem.bound.atoms(sympy.log, sympy.exp, sympy.Pow))
    inner = [part for part in functions if not (part.is_Pow and problem.is_constant(part.exp))]
    limits = [sympy.Tuple(item.left, item.right) for item in problem.subject_to]
    if any(part.has(*problem.keep) and part.has(*problem.tune) for part in inner + limits):
        return True
    return len({term / term.without_constants for term in forms.terms_of(model.bound) if term.tuned}) > 1


def _functions(model: Model, translator: Translator) -> Iterator[tuple[Expr, Form]]:
    """The logarithms that hold a kept constant, those that a tuning may pass one to, and the argument of each."""
    problem = model.problem
    sides = [side for item in problem.subject_to for side in (item.left, item.right)]
    for log in sorted(sympy.Tuple(problem.bound, *sides).atoms(sympy.log), key=str):
        if log.has(*problem.keep) and not problem.is_constant(log):
            (argument,) = log.args  # log(1 + K x) is K x for a small x, and loses nothing.
            found = translator.try_signed(argument - 1 if cancels_against_one(translator, argument) else argument)
            yield from [(log, found.size)] if found else []
    if _kept_can_move_the_tuning(model):
        terms = [term for form in (model.bound, *(form for form, _ in model.limits)) for term in forms.terms_of(form)]
        for atom in in_order(atom for term in terms for atom in term.inside if atom.kind in (Kind.LOG, Kind.EXP)):
            if atom.argument.tuned:
                yield expression_of(model.domain, atom.monomial), single(atom.argument)


def _arguments(model: Model, choice: Choice) -> dict[Expr, list[Monomial]]:
    """For each such function, the orders that its argument has at the tuning."""
    if not model.problem.keep:
        return {}
    translator = Translator(model.problem, model.domain, keep=False)
    found: dict[Expr, list[Monomial]] = {}
    for function, argument in _functions(model, translator):
        if any(term.has_exponential for term in forms.terms_of(argument)):  # That exponential is looked at on its own.
            continue
        for _, piece in pieces(model, model.domain, choice):
            form = forms.without_constants(argument)
            for symbol, value in piece.items():
                form = forms.substituted(model.domain, form, Atom(Kind.TUNED, symbol), translator.order(value))
            found.setdefault(function, []).extend(forms.terms_of(forms.simplified(model.domain, form)))
    return found


def stalled(model: Model, choice: Choice) -> Expr | None:
    """A logarithm or an exponential that the tuning holds at a constant, so that kept constants alone set it."""
    for function, orders in _arguments(model, choice).items():
        if all(model.domain.bounded(order) and model.domain.bounded(order**-UNIT) for order in orders):
            return function
    return None


def may_stall(model: Model, choice: Choice) -> Expr | None:
    """One that may stay at a constant for some growth of the variables, as log(T/n) does."""
    for function, orders in _arguments(model, choice).items():
        with contextlib.suppress(Undecided):
            if all(model.domain.diverges(order) or model.domain.diverges(order**-UNIT) for order in orders):
                continue
        return function
    return None
