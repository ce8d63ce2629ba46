"""A constraint that must bind: the bound only gains as a variable moves one way, and that constraint alone stops it."""

import contextlib
import dataclasses

from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Relation
from besovicl.rates.orders import forms
from besovicl.rates.orders.forms import Form
from besovicl.rates.orders.logarithms import direction
from besovicl.rates.orders.monomials import Atom, Kind
from besovicl.rates.problem.isolation import edge
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.translate import Translator


def with_one_bound(model: Model) -> tuple[Problem, Expr, Expr] | None:
    """The problem with such a variable put at its edge, the variable, and that edge. It only suggests a tuning."""
    translator = Translator(model.problem, model.domain)
    for symbol in model.problem.tune:
        variable = Atom(Kind.TUNED, symbol)
        if not (rises := _direction(model, model.bound, variable)):
            continue
        stopping = [shown for form, shown in model.limits if _direction(model, form, variable) not in (0, rises)]
        relations = [relation for relation, shown in model.constraints.items() if shown in stopping]
        if len(set(stopping)) != 1 or len(relations) != 1 or not (found := edge(translator, relations[0], symbol)):
            continue
        with contextlib.suppress(InputError):  # The edge may be a pole, as n = 1 is of 1/log(n).
            return _put_in(model, relations[0], symbol, found[0]), symbol, found[0]
    return None


def _direction(model: Model, form: Form, variable: Atom) -> int | None:
    directions = {direction(model.domain, term, variable) for term in forms.terms_of(form)} - {0}
    return None if len(directions) > 1 else next(iter(directions), 0)


def _put_in(model: Model, binding: Relation, symbol: Expr, value: Expr) -> Problem:
    problem = dataclasses.replace(
        model.problem,
        tune=tuple(other for other in model.problem.tune if other != symbol),
        subject_to=tuple(relation for relation in model.constraints if relation != binding),
    )
    return problem.substituted({symbol: value})
