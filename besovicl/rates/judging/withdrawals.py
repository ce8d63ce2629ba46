"""Withdraw a verdict that rests on a reading which the text does not bear out."""

import itertools
import re

import sympy
from sympy import Expr

from besovicl.formula import canonical_name, leads, mentions
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.optimum import PROVISO
from besovicl.rates.judging.constants import IN_THE_END
from besovicl.rates.judging.orders import with_verdict, withdrawn
from besovicl.rates.judging.reading import Claimed
from besovicl.rates.problem.statement import Problem, constant_sets_a_power, exponents_of
from besovicl.rates.records import Constants
from besovicl.rates.referee.judgement import HOLDS, Verdict
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.lines import relation_text

_OF_ANY_SIZE = ("norm", "cardinality", "variance")
_AT_MOST_ONE = ("probability", "indicator")
_EXTREME = re.compile(r"_(?:min|max)$")


def without_supposed_growth(problem: Problem, result: ClaimResult) -> ClaimResult:
    """An opaque part that holds n may grow at any speed in a proof. To show a gap, it may not be supposed to."""
    names = {reading.text for reading in problem.readings if reading.kind == "growing"}
    opaque = {problem.vocabulary().symbol(name) for name in names}
    if result.verdict not in (Verdict.DOES_NOT_FOLLOW, Verdict.LOOSE) or not opaque:
        return result
    if result.rate is not None and not result.choice and not sympy.powsimp(result.rate / result.claim).has(*opaque):
        return result
    listed = " and ".join(sorted(names))
    opening = "The claim follows. Whether it is loose" if result.verdict is Verdict.LOOSE else "The claim"
    detail = f"{opening} depends on how {listed} grows. Give its order with define. If it is free: {result.detail}"
    return withdrawn(result, detail)


def without_supposed_values(problem: Problem, result: ClaimResult) -> ClaimResult:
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


def without_supposed_independence(problem: Problem, result: ClaimResult) -> ClaimResult:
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


def without_unrelated_parts(problem: Problem, result: ClaimResult) -> ClaimResult:
    """‖x‖₁ and ‖x‖₂ are two symbols, but a counterexample may not give them any two values."""
    constants = sorted(sympy.Tuple(result.bound, result.claim).free_symbols - problem.variables, key=str)
    for first, second in itertools.product(_deciding(result, problem), constants):
        if first != second and _names_inside(first, problem) & _names_inside(second, problem):
            detail = f"{first} and {second} may depend on each other. If they do not: {result.detail}"
            return withdrawn(result, detail)
    return result


def without_unread_facts(problem: Problem, result: ClaimResult) -> ClaimResult:
    """'for a unit vector x' is left out, so a counterexample may not rest on the value of ‖x‖."""
    remarked = problem.vocabulary()._remarked
    for symbol in _deciding(result, problem):
        if names := _names_inside(symbol, problem) & remarked:
            detail = f"A remark on {min(names)} was left out. Assume what it says. If {symbol} is free: {result.detail}"
            return withdrawn(result, detail)
    return result


def _is_written_with(symbol: Expr, other: Expr) -> bool:
    return canonical_name(other.name) in mentions(symbol.name)


def for_some_value(problem: Problem, result: ClaimResult, *, exact: bool) -> ClaimResult:
    """A claim 'for some c' or 'for c small enough' is not refuted by one value of c, nor one for whole d by 3/2."""
    if result.verdict is not Verdict.DOES_NOT_FOLLOW:
        return result
    conditions = sympy.Tuple(*(case.condition for case in result.cases if case.verdict is not result.verdict))
    deciding = sympy.Tuple(result.bound, result.claim) if exact else conditions
    values = result.counterexample.values if result.counterexample else {}
    fractions = {canonical_name(name) for name, value in values.items() if not value.is_integer}
    vocabulary = problem.vocabulary()
    chosen = vocabulary._chosen | (vocabulary.integers & fractions)
    several = problem.scales if problem.scales[1:] else ()
    for symbol in sorted(deciding.free_symbols - problem.variables | set(several), key=str):
        if canonical_name(symbol.name) in chosen:
            by_case = " ".join(f"If {format_rate(case.condition)}: {case.verdict}." for case in result.cases)
            found = by_case if conditions else result.detail
            detail = f"The text may choose or restrict {symbol}. Assume its range. For all {symbol}: {found}"
            return withdrawn(result, detail)
    return result


def for_the_whole_range(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """A proof for 0 < a < 1 does not show a claim for -1 < a < 1. Nor is a negative tuning ruled out by it."""
    speaks_of_all_tunings = claimed.is_lower == (result.verdict in HOLDS)
    for name in (cut.symbol for cut in problem.cuts if cut.is_sure and cut.symbol in problem.symbols):
        if name in problem.tune:
            is_open = speaks_of_all_tunings and name not in claimed.tuning
        else:
            is_open = result.verdict in HOLDS
        if is_open and result.verdict is not Verdict.INCONCLUSIVE:
            detail = (
                f"The text allows {name} <= 0, which was not judged. Assume '{name} > 0', or write {name} as a "
                f"positive symbol less a number. For {name} > 0: {result.detail}"
            )
            return withdrawn(result, detail)
    return result


def under_weakened_facts(problem: Problem, result: ClaimResult, *, exact: bool) -> ClaimResult:
    """d/n → 1/2 is read as d ≍ n, so a counterexample may have d = n."""
    for fact in problem.assume if result.verdict is Verdict.DOES_NOT_FOLLOW else ():
        if fact.drops_constant and (exact or constant_sets_a_power(fact, problem, result.claim)):
            detail = (
                f"An assumption is read as {relation_text(fact)}, without its constant, which may count here. State "
                f"it with <= or =. Under that reading: {result.detail}"
            )
            return withdrawn(result, detail)
    return result


def after_an_order_sign(problem: Problem, result: ClaimResult) -> ClaimResult:
    """R ≲ bound gives R no constant, whatever the least value of the bound is."""
    if not problem.bounds_an_order or result.verdict not in HOLDS or result.constants is Constants.IGNORED:
        return result
    detail = f"The sign before the bound hides a constant. For the bound alone: {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def for_every_size(problem: Problem, result: ClaimResult) -> ClaimResult:
    """A claim with its constant 'for all n ≥ 1' is not shown by a proof that holds once n is far enough out."""
    is_late = result.constants is not Constants.EXACT or any(note.startswith(PROVISO) for note in result.notes)
    said = next((reading.text for reading in problem.readings if _is_for_every_size(problem, reading.text)), None)
    if result.verdict not in HOLDS or not is_late or said is None:
        return result
    detail = f"The claim is stated '{said}', and was shown only far out. There: {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _is_for_every_size(problem: Problem, remark: str) -> bool:
    words = set(re.findall(r"\w+", remark))
    is_named = any(symbol.name in words for symbol in problem.scales)
    return is_named and bool(leads.QUANTIFIER.search(remark)) and not IN_THE_END.search(remark)


def for_a_limited_constant(problem: Problem, result: ClaimResult) -> ClaimResult:
    """Only the order of C/n is judged, which does not show that a C ≤ 1 will do."""
    limited = problem.vocabulary()._limited
    for symbol in sorted(result.claim.free_symbols - problem.symbols, key=str) if result.verdict in HOLDS else ():
        if canonical_name(symbol.name) in limited:
            detail = f"The text limits {symbol}. Put its value in the claim. For a free {symbol}: {result.detail}"
            return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    return result


def to_first_order(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """A little o states the constant of each term before it, as in log n + 1 + o(1). At most the first was judged."""
    has_little_o = any(reading.kind == "dropped" and reading.text.startswith("o(") for reading in claimed.readings)
    if not has_little_o or result.verdict is not Verdict.OPTIMAL or "~" in claimed.sign or claimed.is_soft:
        return result
    in_logs = sympy.Tuple(*claimed.expression.atoms(sympy.log)).atoms(sympy.Add)
    has_later_terms = not all(map(problem.is_constant, claimed.expression.atoms(sympy.Add) - in_logs))
    # The constant of a size is held against its target, and a free constant leaves nothing to judge.
    is_free = problem.bound in problem.tune or not claimed.expression.free_symbols <= problem.symbols
    if not has_later_terms and (is_free or result.constants is not Constants.IGNORED):
        return result
    detail = f"Not every constant before the little o was shown to be right. To first order: {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)
