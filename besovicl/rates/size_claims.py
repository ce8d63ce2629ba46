"""Judge a claim that some size is enough, or is necessary, to bring a bound down to its target."""

import contextlib
import dataclasses
from collections.abc import Mapping

import sympy

from besovicl._core.errors import InputError
from besovicl.formula import Relation, read_formula, replace, split_chains
from besovicl.formula.printing import format_rate
from besovicl.rates.accuracy import uses_up
from besovicl.rates.claims import CONSTANTS_IGNORED, referee
from besovicl.rates.judging.orders import NOT_MET, tuning_of, with_other_cases_open, with_verdict, withdrawn
from besovicl.rates.judging.reading import Claimed, read_claimed
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.statement import Problem, exponents_of
from besovicl.rates.records import Goal
from besovicl.rates.referee.judgement import HOLDS, Verdict
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.lines import relation_text
from besovicl.rates.results.rate import RateResult
from besovicl.rates.search.solution import MET_ONLY
from besovicl.rates.targets import (
    MAY_NEED_MORE,
    ONLY_A_MULTIPLE,
    has_main_term,
)


def _sufficient_size(claim: object, problem: Problem) -> tuple[object, bool]:
    """The right side of 'n ≳ ...', which is how papers say that a size is enough; and whether it is only an order."""
    chains = split_chains(claim, problem.vocabulary().macros) if isinstance(claim, str) else []
    if len(chains) == 1 and [link.sign[0] for link in chains[0].links] == [">"]:
        left, right = chains[0].sides
        if not left.text or read_formula(left, problem.vocabulary()).expression == problem.bound:
            return right, chains[0].links[0].sign not in (">", ">=")
    return claim, False


def _with_its_constant(problem: Problem, claimed: Claimed, result: ClaimResult, *, is_order: bool) -> ClaimResult:
    """A claim may state a constant that counts: beside 1 + o(1), or on a size in an exponent, where it sets a power."""
    size, reached = problem.bound, problem.subject_to[-1]
    budgets = [item for item in problem.subject_to[:-2] if size in item.symbols and "~" not in item.sign]
    limited = {symbol for item in budgets for symbol in item.symbols.intersection(problem.tune)}
    in_exponent = exponents_of(reached.left).has(size, *limited)  # As in exp(-k), with k <= n/100.
    is_written_out = claimed.is_exact and not is_order and claimed.expression.free_symbols <= problem.symbols
    outgrows_any_constant = result.verdict is Verdict.LOOSE and not problem.scales[1:]
    has_constant = is_written_out and not outgrows_any_constant
    if result.verdict not in HOLDS or not (claimed.is_leading or (in_exponent and has_constant)):
        return result
    point = tuning_of(result, problem.tune[1:])

    def is_met(limit: Relation) -> bool:
        left, right = (side.xreplace(point).xreplace({size: claimed.expression}) for side in (limit.left, limit.right))
        return holds_in_the_end(problem, Relation(left, limit.sign, right))

    needed = [dataclasses.replace(reached, sign="<=" if claimed.is_leading else "<~"), *budgets]
    if not claimed.is_lower and problem.exact and all(map(is_met, needed)):
        return result
    detail = f"The claim's constant matters, and was not shown to be right. As O(...): {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _stays_enough(
    problem: Problem, size: object, choice: object, at: Mapping[str, object], result: ClaimResult
) -> bool:
    """Whether a size above the least one reaches the target too. A term or a limit may rise with the size."""
    *limits, _, reached = problem.subject_to
    variable = problem.bound
    if not any(variable in limit.symbols for limit in limits) and reached.left.diff(variable).is_nonpositive:
        return True
    if has_main_term(reached.right, problem):  # A multiple of 1 + ε says nothing.
        return False
    at_least = Relation(read_claimed(problem, size, {}).expression, "<~", variable)
    try:
        there = referee(dataclasses.replace(problem, subject_to=(at_least, *problem.subject_to)), size, choice, at)
    except InputError:
        return False
    assumed = {note for note in there.notes if note.startswith((MET_ONLY, NOT_MET))}
    return there.verdict is Verdict.OPTIMAL and assumed <= set(result.notes)


def _with_room_left(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """A tuning such as h = 5ε has the right order for h + 1/(nh) ≤ ε, but no size makes up for its constant."""
    reached = problem.subject_to[-1]
    if result.verdict not in HOLDS or claimed.is_lower or not (problem.exact and claimed.is_tuning_exact):
        return result
    fixed, varying = replace(reached.left, claimed.tuning).as_independent(*problem.tune, as_Add=True)
    if not (varying.is_positive and uses_up(fixed, reached.right)):
        return result
    detail = (
        f"At this tuning the term {format_rate(fixed)} uses up the target, so only a multiple of that is reached. "
        f"With the tuning as an order: {result.detail}"
    )
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _without_overshoot(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """n = 5/ε² has an order that is enough for 1/n + nε³ ≤ ε, but its constant takes the second term past ε."""
    reached, size = problem.subject_to[-1], problem.bound
    if result.verdict not in HOLDS or claimed.is_lower or not (problem.exact and claimed.is_exact):
        return result
    rising = (term for term in sympy.Add.make_args(reached.left) if term.diff(size).is_positive)
    term = next((item for item in rising if uses_up(item.xreplace({size: claimed.expression}), reached.right)), None)
    if term is None:
        return result
    detail = f"At this size the term {format_rate(term)} uses up the target. As an order: {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _among_allowed_sizes(
    problem: Problem, claimed: Claimed, choice: object, at: Mapping[str, object], result: ClaimResult
) -> ClaimResult:
    """'n ≳ x is enough' is not refuted because x is below 1, or below a limit that is assumed of n anyway."""
    if result.verdict is not Verdict.DOES_NOT_FOLLOW or claimed.is_lower:
        return result
    *limits, at_least_one, reached = problem.subject_to
    size = problem.bound
    raised = referee(problem, claimed.expression + 1, choice, at)
    if raised.verdict is not Verdict.DOES_NOT_FOLLOW:
        if claimed.is_two_sided:
            return withdrawn(result, f"The claimed size may be below 1. Add 1 to it. As it stands: {result.detail}")
        notes = (*raised.notes, "The claimed size may be below 1, so 1 is added to it.")
        return dataclasses.replace(raised, notes=notes, readings=result.readings, up_to_logs=result.up_to_logs)
    own = [limit for limit in limits if limit.symbols.intersection(problem.tune) == {size}]
    if not own:
        return result
    others = (limit for limit in limits if limit not in own)
    with contextlib.suppress(InputError):
        freed = dataclasses.replace(problem, subject_to=(*others, at_least_one, reached))
        if referee(freed, claimed.expression + 1, choice, at).verdict is Verdict.DOES_NOT_FOLLOW:
            return result
    shown = " and ".join(map(relation_text, own))
    return withdrawn(result, f"The claim may be enough where {shown} holds too. If it must imply that: {result.detail}")


def _for_the_target_itself(claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """The least size for a multiple of the target is necessary for the target, but need not be enough for it."""
    is_settled = (result.verdict in HOLDS) == claimed.is_lower and not claimed.is_two_sided
    if result.verdict is Verdict.INCONCLUSIVE or (is_settled and result.verdict is not Verdict.OPTIMAL):
        return result
    return withdrawn(result, f"{MAY_NEED_MORE} If a multiple of it is enough, write ≲. Then: {result.detail}")


def judge_size(least: RateResult, claim: object, choice: object, at: Mapping[str, object]) -> ClaimResult:
    """`least` is the least order of the size."""
    problem = least._problem
    reached = problem.subject_to[-1]
    size, is_order = _sufficient_size(claim, problem)
    result = referee(problem, size, choice, at)
    claimed = read_claimed(problem, size, {})
    result = _among_allowed_sizes(problem, claimed, choice, at, result)
    result = _with_its_constant(problem, claimed, result, is_order=is_order)
    states_a_size = (size is not claim or claimed.is_equality) and not is_order  # A bare formula is an order.
    result = _without_overshoot(problem, claimed, result) if states_a_size else result
    result = _with_room_left(problem, read_claimed(problem, size, choice), result)
    result = _for_the_target_itself(claimed, result) if MAY_NEED_MORE in least.notes else result
    if (
        result.verdict is Verdict.LOOSE
        and not claimed.is_lower
        and not _stays_enough(problem, size, choice, at, result)
    ):
        detail = "The claim is above the least size, but the target was not shown to be met at the claimed size itself."
        result = with_verdict(result, Verdict.INCONCLUSIVE, detail)
    note = (
        f"The claim and the optimum are orders of {problem.bound} that bring the bound to {format_rate(reached.right)}."
    )
    notes = ["Constant factors were ignored." if item == CONSTANTS_IGNORED else item for item in result.notes]
    notes += [item for item in least.notes if item.startswith(ONLY_A_MULTIPLE)]
    if result.choice and result.verdict in HOLDS:
        notes.append(
            f"This tuning reaches a constant multiple of {format_rate(reached.right)}, and may not reach that."
        )
    if claimed.is_lower:
        notes.append("Ω(...) is read as a size that is necessary. For one that is enough, write O(...).")
    return dataclasses.replace(
        with_other_cases_open(result),
        bound=reached.left,
        notes=(note, *notes),
        _given=result._given[:-2],  # The last two are the target, and that the size is at least 1.
        _wording="necessary size" if claimed.is_lower else "sufficient size",
        _goal=Goal(problem.bound, reached.right),
    )
