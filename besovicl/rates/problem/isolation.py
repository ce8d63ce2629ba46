"""Solve an exact relation for one variable, so that a constant which sets a power shows as that power.

Orders cannot tell log N <= log(n)/4 from log N <= log n. They can tell N <= n^(1/4) from N <= n.
"""

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Relation
from besovicl.formula.operations import exponential, power
from besovicl.rates.orders import forms
from besovicl.rates.orders.forms import Form
from besovicl.rates.orders.monomials import Atom, Kind, Monomial
from besovicl.rates.problem.context import Context
from besovicl.rates.problem.exponentials import true_sign
from besovicl.rates.problem.logs import side_of_one, with_positive_logs

Step = tuple[Expr, Expr, int]
"""The new side that holds the variable, the new other side, and -1 if the comparison turns round."""


def is_exact(relation: Relation) -> bool:
    return "~" not in relation.sign


def only_in_logs(form: Form, variable: Atom) -> bool:
    """Whether some term holds the variable inside logarithms alone, so that rescaling it cannot absorb a constant."""

    def in_exponential(term: Monomial) -> bool:
        return any(atom.kind is Kind.EXP and variable in atom.inside for atom in term)

    return any(
        variable in term.inside and not term[variable] and not in_exponential(term) for term in forms.terms_of(form)
    )


def consequences(relation: Relation) -> list[Relation]:
    """What an inequality says without a maximum or a ceiling on its smaller side, or the reverse on its larger."""
    left, sign, right = relation.left, relation.sign, relation.right
    if sign == "=":
        return [relation]
    if isinstance(left, sympy.Max | sympy.ceiling):
        parts = [Relation(argument, sign, right) for argument in left.args]
    elif isinstance(left, sympy.Abs):
        parts = [Relation(left.args[0], sign, right), Relation(-left.args[0], sign, right)]
    elif isinstance(right, sympy.Min | sympy.floor):
        parts = [Relation(left, sign, argument) for argument in right.args]
    else:
        return [relation]
    return [item for part in parts for item in consequences(part)]


def exact_parts(relation: Relation) -> list[Relation]:
    """The inequalities that hold with their constants if this relation does."""
    if relation.sign == "=":
        return [Relation(relation.left, "<=", relation.right), Relation(relation.right, "<=", relation.left)]
    return consequences(relation) if is_exact(relation) else []


def isolated(context: Context, relation: Relation, symbol: Expr) -> Relation:
    """An equivalent relation, with as few operations around the symbol as monotone steps can leave."""
    left, right = with_positive_logs(context, relation.left), with_positive_logs(context, relation.right)
    if left.has(symbol) and right.has(symbol):
        inner, other, direction = left - right, sympy.S.Zero, 1
    else:
        inner, other, direction = (left, right, 1) if left.has(symbol) else (right, left, -1)
    while inner != symbol:
        try:
            step = _undo_one_operation(context, inner, other, symbol, direction > 0 and relation.sign != "=")
        except InputError:
            step = None
        if step is None:
            break
        inner, other, direction = step[0], step[1], direction * step[2]
    return Relation(inner, relation.sign, other) if direction > 0 else Relation(other, relation.sign, inner)


def edge(context: Context, relation: Relation, symbol: Expr) -> tuple[Expr, int] | None:
    """The value at which the relation stops the symbol, with 1 if that is from above and -1 if from below."""
    solved = isolated(context, relation, symbol)
    if solved.left == symbol and not solved.right.has(symbol):
        return solved.right, 1
    if solved.right == symbol and not solved.left.has(symbol):
        return solved.left, -1
    return None


def _undo_one_operation(context: Context, inner: Expr, other: Expr, symbol: Expr, is_smaller: bool) -> Step | None:
    if inner.is_Add or inner.is_Mul:
        held = inner.func(*(part for part in inner.args if part.has(symbol)))
        rest = inner.func(*(part for part in inner.args if not part.has(symbol)))
        if held == inner:
            return _logs_joined(context, inner, other) if inner.is_Add else None
        if inner.is_Add:
            return held, other - rest, 1
        sign = true_sign(context, rest)
        return (held, other / rest, sign) if sign else None
    if isinstance(inner, sympy.log):
        return inner.args[0], exponential(other), 1
    base, exponent = inner.as_base_exp()
    if exponent.is_even and isinstance(base, sympy.log) and side_of_one(context, base.args[0]) == 0:
        # The logarithm may have either sign, so this stops the variable on both sides or on neither.
        is_within = is_smaller and exponent.is_positive and true_sign(context, other) > 0
        return (sympy.Abs(base, evaluate=False), power(other, 1 / exponent), 1) if is_within else None
    if exponent == 1 or true_sign(context, base) <= 0 or true_sign(context, other) <= 0:
        return None
    if exponent.has(symbol):
        context.settle_derived_log(sympy.log(other, evaluate=False))
        return exponent * sympy.log(base), sympy.log(other), 1
    sign = true_sign(context, exponent)
    return (base, power(other, 1 / exponent), sign) if sign else None


def _logs_joined(context: Context, inner: Expr, other: Expr) -> Step | None:
    """A sum of multiples of logarithms is the logarithm of a product of powers."""
    factors = []
    for term in inner.args:
        constant, rest = context.parts(term)
        if len(rest) != 1 or not isinstance(rest[0], sympy.log):
            return None
        factors.append(power(rest[0].args[0], constant))
    return sympy.Mul(*factors), exponential(other), 1
