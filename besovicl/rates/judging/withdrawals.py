"""Withdraw a verdict that rests on a reading which the text does not bear out."""

import contextlib
import dataclasses
import re

import sympy

from besovicl._core.errors import InputError
from besovicl.formula import Relation, canonical_name, leads
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.optimum import PROVISO
from besovicl.rates.judging.constants import IN_THE_END, differing_powers
from besovicl.rates.judging.orders import judge_order, tuning_of, with_verdict, withdrawn
from besovicl.rates.judging.reading import Claimed
from besovicl.rates.problem.statement import Problem
from besovicl.rates.records import Constants
from besovicl.rates.referee.judgement import HOLDS, Verdict
from besovicl.rates.results.claim import ClaimResult

_THRESHOLD = re.compile(r"^(?:for|if|when|whenever|provided)\b.*[≥>] ?[0-9]+(?:\^[0-9]+)?$")


def _without_supposed_growth(problem: Problem, result: ClaimResult) -> ClaimResult:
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


def _for_the_whole_range(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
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


def after_an_order_sign(problem: Problem, result: ClaimResult) -> ClaimResult:
    """R ≲ bound gives R no constant, whatever the least value of the bound is."""
    if not problem.bounds_an_order or result.verdict not in HOLDS or result.constants is Constants.IGNORED:
        return result
    detail = f"The sign before the bound hides a constant. For the bound alone: {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _for_every_size(problem: Problem, result: ClaimResult) -> ClaimResult:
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
    has_range = leads.QUANTIFIER.search(remark) or _THRESHOLD.search(remark)
    return is_named and bool(has_range) and not IN_THE_END.search(remark)


def _for_a_limited_constant(problem: Problem, result: ClaimResult) -> ClaimResult:
    """Only the order of C/n is judged, which does not show that a C ≤ 1 will do."""
    limited = problem.vocabulary()._found.limited
    for symbol in sorted(result.claim.free_symbols - problem.symbols, key=str) if result.verdict in HOLDS else ():
        if canonical_name(symbol.name) in limited:
            detail = f"The text limits {symbol}. Put its value in the claim. For a free {symbol}: {result.detail}"
            return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    return result


def _to_first_order(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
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


def _clear_of_the_limits(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """A proof reads nh⁵ → 0 as nh⁵ ≲ 1, but a tuning at which nh⁵ stays constant is not allowed."""
    strict = [limit for limit in problem.subject_to if limit.is_negligible]
    if not strict or result.verdict not in HOLDS or claimed.is_lower:
        return result
    tuning = tuning_of(result, problem.tune)
    slow = sympy.log(sympy.log(sympy.log(problem.grow[0] if problem.grow else 1 / problem.shrink[0])))
    for limit in strict:
        ratio = sympy.powdenest((limit.left / limit.right).subs(tuning), force=True)
        if not problem.is_constant(sympy.simplify(ratio)):
            continue
        cleared = Relation(limit.left * slow, "<~", limit.right)
        with contextlib.suppress(InputError):
            narrower = dataclasses.replace(problem, subject_to=(*problem.subject_to, cleared))
            if judge_order(narrower, claimed.expression, claimed.tuning).verdict in HOLDS:
                continue
        shown = format_rate(limit.left / limit.right)
        return withdrawn(result, f"At this tuning {shown} does not tend to 0. If it may stay constant: {result.detail}")
    return result


def _despite_unread_words(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """'for fixed n' may excuse any failure, and 'approximately' one by a constant. 'for odd k' may spoil a proof."""
    found = problem.vocabulary()._found
    if result.verdict in HOLDS:
        words = found.obstacles
    elif result.verdict is Verdict.DOES_NOT_FOLLOW:
        is_by_a_constant = result.counterexample is not None and result.counterexample.base is None
        words = found.excuses + found.unread * is_by_a_constant + found.obstacles * claimed.has_lower_half
    else:
        words = []
    if not words:
        return result
    return withdrawn(result, f"'{words[0]}' is not read, and may change the verdict. Without it: {result.detail}")


def _for_a_universal_constant(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """An order hides factors in the parameters, which 'for a universal constant C' does not allow."""
    if not problem.vocabulary()._found.is_uniform or result.verdict not in HOLDS or problem.bound in problem.tune:
        return result
    if result.constants is Constants.IGNORED and (differing := differing_powers(problem, claimed.expression)):
        detail = f"The text may keep the constant free of the parameters. {differing} Otherwise: {result.detail}"
        return withdrawn(result, detail)
    return result


def as_stated(problem: Problem, claimed: Claimed, result: ClaimResult, *, exact: bool) -> ClaimResult:
    """The verdict, unless the text says more than was judged."""
    result = _without_supposed_growth(problem, result)
    result = _for_the_whole_range(problem, claimed, result)
    result = _clear_of_the_limits(problem, claimed, result)
    result = _despite_unread_words(problem, claimed, result)
    result = _for_a_universal_constant(problem, claimed, result)
    result = _to_first_order(problem, claimed, result)
    result = _for_every_size(problem, result) if exact and claimed.is_exact else result
    return _for_a_limited_constant(problem, result) if exact else result
