"""Kept constants that a logarithm or an exponential hides.

Orders read log(K x) as log x, which is true once x is far enough out. Where x stays bounded, log K is lost.
"""

import contextlib
import itertools

import sympy
from sympy import Expr

from besovicl.rates.orders import forms
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import expression_of, single
from besovicl.rates.orders.monomials import Atom, Kind, Monomial, in_order
from besovicl.rates.orders.parameters import Undecided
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


def _arguments(model: Model, choice: Choice) -> dict[Expr, list[Monomial]]:
    """For each logarithm or exponential of a tuning variable, the orders that its argument has at the tuning."""
    if not model.problem.keep or not _kept_can_move_the_tuning(model):
        return {}
    terms = [term for form in (model.bound, *(form for form, _ in model.limits)) for term in forms.terms_of(form)]
    functions = in_order(atom for term in terms for atom in term.inside if atom.kind in (Kind.LOG, Kind.EXP))
    translator = Translator(model.problem, model.domain, keep=False)
    found: dict[Expr, list[Monomial]] = {}
    for function, (_, piece) in itertools.product(functions, pieces(model, model.domain, choice)):
        # An exponential inside another function is looked at on its own.
        if function.argument.tuned and not function.argument.has_exponential:
            form = single(function.argument.without_constants)
            for symbol, value in piece.items():
                form = forms.substituted(model.domain, form, Atom(Kind.TUNED, symbol), translator.order(value))
            found.setdefault(expression_of(model.domain, function.monomial), []).extend(forms.terms_of(form))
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
    held = (argument for argument in model.floored if not argument.has(*model.problem.tune))
    return next((sympy.log(argument) for argument in held if argument.has(*model.problem.keep)), None)
