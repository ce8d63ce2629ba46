"""Withdraw a refutation that gives a constant a value which the text may not allow."""

import itertools
import re

import sympy
from sympy import Expr

from besovicl.formula import canonical_name, mentions
from besovicl.formula.printing import format_rate
from besovicl.rates.judging.orders import withdrawn
from besovicl.rates.problem.statement import Problem, constant_sets_a_power, exponents_of
from besovicl.rates.referee.judgement import Verdict
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.lines import relation_text

_OF_ANY_SIZE = ("norm", "cardinality", "variance")
_AT_MOST_ONE = ("probability", "indicator")
_EXTREME = re.compile(r"_(?:min|max)$")


def _without_supposed_values(problem: Problem, result: ClaimResult) -> ClaimResult:
    """A norm may have any size. A counterexample may not rest on a value of Γ(3), p! or a probability."""
    if result.counterexample is None:
        return result
    stated = sympy.Tuple(result.bound, result.claim)
    if result.counterexample.base is not None:  # Then the value of a constant counts only in an exponent.
        stated = exponents_of(*stated)
    parts = problem.vocabulary().parts.values()
    fixed = [part.symbol for part in parts if part.kind not in _OF_ANY_SIZE and problem.is_constant(part.symbol)]
    moving = (part.symbol for part in parts if part.symbol == result.counterexample.base and part.kind in _AT_MOST_ONE)
    name = next(itertools.chain(filter(stated.has, fixed), moving), None)
    if name is None:
        return result
    detail = f"The claim depends on the value of {name}. Give it with define. If it is free: {result.detail}"
    return withdrawn(result, detail)


def _without_supposed_independence(problem: Problem, result: ClaimResult) -> ClaimResult:
    """A counterexample may not hold C_d or d! fixed while a kept d grows, nor d while d! does."""
    moving = result.counterexample.base if result.counterexample else None
    if moving not in problem.keep:
        return result
    for fixed in sorted(sympy.Tuple(result.bound, result.claim).free_symbols - problem.variables - {moving}, key=str):
        if _is_written_with(fixed, moving) or _is_written_with(moving, fixed):
            detail = f"{fixed} and {moving} may depend on each other. If they do not: {result.detail}"
            return withdrawn(result, detail)
    return result


def _deciding(result: ClaimResult, problem: Problem) -> list[Expr]:
    """The constants on whose values a counterexample may rest."""
    if result.counterexample is None:
        return []
    stated, moving = sympy.Tuple(result.bound, result.claim), result.counterexample.base
    if moving is None and result.rate is not None and not result.choice:
        stated = sympy.powsimp(result.rate / result.claim)
    symbols = stated.free_symbols if moving is None else {moving, *exponents_of(*stated).free_symbols}
    return sorted(symbols - problem.variables, key=str)


def _names_inside(symbol: Expr, problem: Problem) -> frozenset[str]:
    """The constants that a symbol is made of: x for ‖x‖, and λ for λ_min. One in a claim has only its spelling."""
    if symbol.name.isidentifier():
        return frozenset([canonical_name(symbol.name), _EXTREME.sub("", canonical_name(symbol.name))])
    return mentions(symbol.name) - {canonical_name(variable.name) for variable in problem.variables}


def _without_unrelated_parts(problem: Problem, result: ClaimResult) -> ClaimResult:
    """‖x‖₁ and ‖x‖₂ are two symbols, but a counterexample may not give them any two values."""
    constants = sorted(sympy.Tuple(result.bound, result.claim).free_symbols - problem.variables, key=str)
    for first, second in itertools.product(_deciding(result, problem), constants):
        if first != second and _names_inside(first, problem) & _names_inside(second, problem):
            detail = f"{first} and {second} may depend on each other. If they do not: {result.detail}"
            return withdrawn(result, detail)
    return result


def _without_unread_facts(problem: Problem, result: ClaimResult) -> ClaimResult:
    """'for a unit vector x' is left out, so a counterexample may not rest on the value of ‖x‖."""
    remarked = problem.vocabulary()._found.remarked
    for symbol in _deciding(result, problem):
        if names := _names_inside(symbol, problem) & remarked:
            detail = f"A remark on {min(names)} was left out. Assume what it says. If {symbol} is free: {result.detail}"
            return withdrawn(result, detail)
    return result


def _is_written_with(symbol: Expr, other: Expr) -> bool:
    return canonical_name(other.name) in mentions(symbol.name)


def _for_some_value(problem: Problem, result: ClaimResult, *, exact: bool) -> ClaimResult:
    """A claim 'for some c' or 'for c small enough' is not refuted by one value of c, nor one for whole d by 3/2."""
    if result.verdict is not Verdict.DOES_NOT_FOLLOW:
        return result
    conditions = sympy.Tuple(*(case.condition for case in result.cases if case.verdict is not result.verdict))
    deciding = sympy.Tuple(result.bound, result.claim) if exact else conditions
    values = result.counterexample.values if result.counterexample else {}
    fractions = {canonical_name(name) for name, value in values.items() if not value.is_integer}
    vocabulary = problem.vocabulary()
    chosen = vocabulary._found.chosen | (vocabulary.integers & fractions)
    several = problem.scales if problem.scales[1:] else ()
    for symbol in sorted(deciding.free_symbols - problem.variables | set(several), key=str):
        if canonical_name(symbol.name) in chosen:
            by_case = " ".join(f"If {format_rate(case.condition)}: {case.verdict}." for case in result.cases)
            found = by_case if conditions else result.detail
            detail = f"The text may choose or restrict {symbol}. Assume its range. For all {symbol}: {found}"
            return withdrawn(result, detail)
    return result


def _under_weakened_facts(problem: Problem, result: ClaimResult, *, exact: bool) -> ClaimResult:
    """d/n → 1/2 is read as d ≍ n, so a counterexample may have d = n."""
    for fact in problem.assume if result.verdict is Verdict.DOES_NOT_FOLLOW else ():
        if fact.drops_constant and (exact or constant_sets_a_power(fact, problem, result.claim)):
            detail = (
                f"An assumption is read as {relation_text(fact)}, without its constant, which may count here. State "
                f"it with <= or =. Under that reading: {result.detail}"
            )
            return withdrawn(result, detail)
    return result


def with_allowed_values(problem: Problem, result: ClaimResult, *, has_constant: bool) -> ClaimResult:
    """`has_constant` says that the claim is judged with its constant, so that any value may decide it."""
    result = _without_supposed_independence(problem, result)
    result = _without_unrelated_parts(problem, result)
    result = _without_supposed_values(problem, result)
    result = _under_weakened_facts(problem, result, exact=has_constant)
    result = _for_some_value(problem, result, exact=has_constant)
    return _without_unread_facts(problem, result)
