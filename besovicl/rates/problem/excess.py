"""Take a main term, constant included, out of a formula that may hide other constants."""

import sympy
from sympy import Expr

from besovicl.formula import replace
from besovicl.rates.problem.statement import Problem

# Multiplying out a product of sums takes time that is exponential in their number.
_MOST_EXPANDED = 60


def _expanded(formula: Expr) -> Expr:
    return sympy.expand_mul(formula) if sympy.count_ops(formula) <= _MOST_EXPANDED else formula


def cleared(marked: Expr) -> Expr:
    """The formula with each hidden factor taken as 1."""
    return replace(marked, dict.fromkeys(marked.atoms(sympy.Dummy), sympy.S.One))


def known_part(marked: Expr) -> Expr:
    """What is left where every hidden factor is 0: the 1 of 1 + O(x), and nothing of O(1 + x)."""
    try:
        known = marked.xreplace(dict.fromkeys(marked.atoms(sympy.Dummy), sympy.S.Zero))
    except (TypeError, ValueError):  # A minimum cannot compare what is now infinite.
        return sympy.S.Zero
    return sympy.S.Zero if known.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo) else known


def minus(formula: Expr, main: Expr) -> Expr:
    """The difference, multiplied out where that lets terms cancel."""
    return min(formula - main, _expanded(formula) - _expanded(main), key=sympy.count_ops)


def excess_over(problem: Problem, main: Expr) -> Expr | None:
    """The bound less `main`, or None where a constant that the bound hides could change the order of that."""
    if problem.slack or (problem.soft and not any(reading.text == "Õ" for reading in problem.readings)):
        return None
    if not problem.exact:
        if problem.marked is None or cleared(problem.marked) != problem.bound:
            return None
        known = known_part(problem.marked)
        rest = minus(known, main)
        if known == problem.bound or not rest.is_nonnegative or problem.marked.has(sympy.Min):
            return None
    return minus(problem.bound, main)
