"""Recognise the links that are no steps between closed forms, before any time is spent on them."""

import re

import sympy
from sympy import Expr

from besovicl.formula import Link, Vocabulary, canonical_name, mentions
from besovicl.formula.marks import qualification
from besovicl.manuscripts.outcomes import Outcome, skipped
from besovicl.manuscripts.records import Reason
from besovicl.manuscripts.surroundings import Context
from besovicl.rates.steps.declarations import is_named_like_a_constant
from besovicl.rates.steps.judgement import Reduction
from besovicl.rates.steps.landau import LANDAU
from besovicl.rates.steps.reading import SIGNS, Statement, as_name
from besovicl.rates.steps.step import by_name

_MATRIX_NAME = re.compile(r"(?:I|Sigma)(?:\d*|_\w+)|.*_vec.*")
_DERIVATIVE = re.compile(r"\\frac\{(?:\\mathrm\{d\}|d).{0,40}?\}\{(?:\\mathrm\{d\}|d) ?(?!\\log)[\\A-Za-z]")
_MOST_NAMED = 3


def by_its_text(link: Link, context: Context) -> Outcome | None:
    if link.sign in (":=", "=:"):
        return skipped(Reason.DEFINITION, "It is a definition.")
    if link.sign not in SIGNS:
        return skipped(Reason.OTHER_RELATION, f"The sign {link.written} makes no exact comparison.")
    if reason := qualification(link):
        return skipped(Reason.OTHER_RELATION, reason)
    if context.is_condition:
        return skipped(Reason.HYPOTHESIS, "It is a condition on the statement beside it.")
    if _DERIVATIVE.search(link.left.text) or _DERIVATIVE.search(link.right.text):
        return skipped(Reason.OPAQUE, "It holds a derivative.")
    if context.is_cut:
        return skipped(Reason.UNREADABLE, "A comma may mark thousands or end the statement. For thousands, write {,}.")
    if not (link.left.text and link.right.text):
        return skipped(Reason.UNREADABLE, "One of its sides is outside the display.")
    return None


def listed(symbols: frozenset[Expr]) -> str:
    names = [str(symbol) for symbol in by_name(symbols)]
    return ", ".join(names[:_MOST_NAMED]) + (" and others" if names[_MOST_NAMED:] else "")


def named_quantity(side: Expr) -> Expr | None:
    """The symbol that a side consists of, perhaps with a power or an upper index."""
    base = side.base if side.is_Pow and not side.exp.is_negative else side
    return base if base.is_Symbol else None


def _is_scalar(symbol: Expr, vocabulary: Vocabulary, context: Context) -> bool:
    name = str(symbol)
    is_marked = (
        vocabulary.fonts.get(name) in ("bf", "bb", "frak") or canonical_name(name.partition("_")[0]) in context.matrices
    )
    return not is_marked and not _MATRIX_NAME.fullmatch(name)


def by_its_symbols(
    statement: Statement, reduction: Reduction, undeclared: frozenset[Expr], vocabulary: Vocabulary, context: Context
) -> Outcome | None:
    left, right = statement.written
    step = reduction.step
    is_equality = statement.step.sign == "="
    assumed = frozenset().union(*(relation.symbols for relation in step.assumptions))
    if left == right and left.is_Symbol and as_name(statement.link.left.text) and as_name(statement.link.right.text):
        return skipped(Reason.DEFINITION, "It relates two names.")
    for side, other, other_text in ((left, right, statement.link.right), (right, left, statement.link.left)):
        name = named_quantity(side)
        if name in (undeclared | statement.opaque) - assumed and not other.has(name):
            if name in undeclared and canonical_name(str(name)) in mentions(other_text):
                continue  # It has only cancelled there.
            if is_equality and name not in statement.opaque:
                return skipped(Reason.DEFINITION, f"It gives the value of {name}.")
            if name in statement.opaque or not is_named_like_a_constant(name) or context.is_lone:
                return skipped(Reason.OPAQUE, f"It is about {name}, for which there is no formula.")
    is_difference = left.has(*LANDAU) or right.has(*LANDAU)
    one_sided = (
        reduction.opaque if is_difference else reduction.opaque - (step.left.free_symbols & step.right.free_symbols)
    )
    if one_sided - assumed:
        return skipped(Reason.OPAQUE, f"It is about {listed(one_sided - assumed)}, for which there is no formula.")
    if arrays := frozenset(symbol for symbol in undeclared if not _is_scalar(symbol, vocabulary, context)):
        return skipped(Reason.NOT_SCALAR, f"It holds {listed(arrays)}, which may be a vector, a matrix or a set.")
    exponents = [power.exp for side in (left, right) for power in side.atoms(sympy.exp)]
    unexplained = frozenset().union(*(each.free_symbols for each in exponents)) - step.scales - assumed
    if "i" in map(str, unexplained - step.constants):
        return skipped(Reason.NOT_SCALAR, "Its i may be the imaginary unit.")
    if left.has(sympy.oo) or right.has(sympy.oo):
        return skipped(Reason.NOT_SCALAR, "It holds ∞.")
    return None
