"""Take apart a tuning that switches between formulas. The pieces cover the domain, each with what is known there."""

from collections.abc import Iterator, Mapping

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import replace
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.monomials import ONE
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.translate import Translator, holds

Choice = Mapping[Expr, Expr]


def at_tuning(formula: Expr, choice: Choice) -> Expr:
    """The formula with the tuning put in, and with any switch of the tuning moved to the outside."""
    switches = (choice[symbol] for symbol in sorted(formula.free_symbols & choice.keys(), key=str))
    node = next((value for value in switches if isinstance(value, sympy.Piecewise)), None)
    if node is None:
        return replace(formula, choice)
    condition = node.args[0].cond
    first, other = (at_tuning(formula, _given(choice, condition, outcome)) for outcome in (True, False))
    others = other.args if isinstance(other, sympy.Piecewise) else [(other, True)]
    return sympy.Piecewise((first, condition), *others, evaluate=False)


def extrema(model: Model, choice: Choice) -> list[Expr]:
    """The minima and maxima that vary, innermost first."""
    nodes = (node for value in choice.values() for node in sympy.postorder_traversal(value))
    return [node for node in nodes if isinstance(node, sympy.Min | sympy.Max) and not model.problem.is_constant(node)]


def regimes(model: Model, domain: Domain, choice: Choice, node: Expr) -> Iterator[tuple[Domain, Choice]]:
    """Take each argument of a min or max on its own, knowing that it is the least or the greatest."""
    translator = Translator(model.problem, model.domain)
    if () in translator.order(node):  # No regime would be left, and anything would hold in all of them.
        raise InputError("A tuning must be positive.")
    for value in node.args:
        ratio = forms.quotient(translator.order(value), translator.order(node))
        bounded = ratio if isinstance(node, sympy.Min) else forms.reciprocal(ratio)
        piece = {symbol: item.xreplace({node: value}) for symbol, item in choice.items()}
        for facts in bounded:  # A minimum of sums is bounded only where one of the sums is.
            yield domain.assuming(fact for fact in facts if fact != ONE), piece


def pieces(model: Model, domain: Domain, choice: Choice) -> Iterator[tuple[Domain, Choice]]:
    """Resolve each Piecewise. A condition on the asymptotic variables becomes a fact of the domain."""
    node = next((value for value in choice.values() if isinstance(value, sympy.Piecewise)), None)
    if node is None:
        yield domain, choice
        return
    condition = node.args[0].cond
    if model.problem.is_constant(condition):
        yield from pieces(model, domain, _given(choice, condition, holds(domain.parameters, condition)))
        return
    if not isinstance(condition, sympy.Le | sympy.Lt | sympy.Ge | sympy.Gt):
        raise InputError("A tuning may switch only on one comparison at a time.")
    translator = Translator(model.problem, model.domain)
    ratio = forms.quotient(translator.order(condition.lts), translator.order(condition.gts))
    for outcome, bounded in ((True, ratio), (False, forms.reciprocal(ratio))):
        for facts in bounded:
            yield from pieces(model, domain.assuming(facts), _given(choice, condition, outcome))


def _given(choice: Choice, condition: Expr, outcome: bool) -> Choice:
    """The tuning once the condition is known to hold, or to fail."""
    resolved = dict(choice)
    for symbol, value in choice.items():
        if not isinstance(value, sympy.Piecewise) or value.args[0].cond != condition:
            continue
        if not outcome and len(value.args) == 1:
            raise InputError("The tuning does not cover this case.")
        resolved[symbol] = value.args[0].expr if outcome else sympy.Piecewise(*value.args[1:], evaluate=False)
    return resolved
