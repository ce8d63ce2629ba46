"""Judge a claim of the form main term + O(remainder). It says that the excess over the main term has that order."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator

from besovicl._core.errors import InputError
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.optimum import PROVISO
from besovicl.rates.judging.constants import may_rest_on_a_log
from besovicl.rates.judging.orders import judge_order, with_verdict, withdrawn
from besovicl.rates.judging.reading import Claimed
from besovicl.rates.optimize import least
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.excess import excess_over, minus
from besovicl.rates.problem.statement import Problem
from besovicl.rates.records import Constants
from besovicl.rates.referee.judgement import HOLDS, Verdict
from besovicl.rates.results.claim import ClaimResult


def _excesses(problem: Problem, claimed: Claimed) -> Iterator[Problem]:
    """The bound less the main term; and where they cancel only once it is tuned, the tuned bound less that."""
    excess = excess_over(problem, claimed.main)
    if excess is None:
        return
    marked = None if problem.marked is None else minus(problem.marked, claimed.main)
    yield dataclasses.replace(problem, bound=excess, marked=marked)
    if not problem.tune or not problem.exact:
        return
    if len(claimed.tuning) == len(problem.tune):
        given = problem.substituted(claimed.tuning)
        is_allowed = all("~" in limit.sign or holds_in_the_end(problem, limit) for limit in given.subject_to)
        is_stepped = problem.integers or problem.on_grids
        value = given.bound if claimed.is_tuning_exact and is_allowed and not is_stepped else None
    else:
        best = least(problem, exact=True)
        is_known = best.constants is Constants.EXACT and not any(note.startswith(PROVISO) for note in best.notes)
        value = best.rate if is_known and not claimed.tuning else None
    if value is not None:
        tuned = dataclasses.replace(problem, bound=value, tune=(), subject_to=())
        yield dataclasses.replace(tuned, bound=excess_over(tuned, claimed.main))


def _judge_excess(
    excess: Problem, claimed: Claimed, whole: ClaimResult, judge: Callable[[Problem, Claimed], ClaimResult]
) -> ClaimResult | None:
    main = format_rate(claimed.main)
    tuning = claimed.tuning if excess.tune else {}
    remainder = dataclasses.replace(claimed, expression=claimed.remainder, tuning=tuning)
    if excess.bound == 0:
        if claimed.is_lower or claimed.is_two_sided:
            return None
        return dataclasses.replace(whole, notes=(*whole.notes, f"The bound is exactly {main}, with no remainder."))
    with contextlib.suppress(InputError):
        found = judge(excess, remainder)
        if found.verdict is not Verdict.INCONCLUSIVE and not may_rest_on_a_log(excess, found):
            note = (
                f"The claim is read as the main term {main}, constant included, and a remainder. The verdict is on "
                f"the excess over the main term, against {format_rate(claimed.remainder)}."
            )
            opening = f"Beyond the main term {main}: "
            return dataclasses.replace(
                found,
                detail=opening + found.detail,
                cases=tuple(dataclasses.replace(case, detail=opening + case.detail) for case in found.cases),
                bound=whole.bound,
                claim=whole.claim,
                choice=whole.choice,
                rate=whole.rate,
                best_choice=found.best_choice or whole.best_choice,
                notes=(*found.notes, note),
            )
    if excess.tune or claimed.is_lower or claimed.is_two_sided:
        return None
    with contextlib.suppress(InputError):
        shortfall = judge_order(dataclasses.replace(excess, bound=-excess.bound), claimed.remainder, {})
        if shortfall.verdict in HOLDS:
            note = f"The bound is below the main term {main}, by no more than the order of the remainder."
            return dataclasses.replace(whole, notes=(*whole.notes, note))
        if shortfall.verdict is Verdict.DOES_NOT_FOLLOW and claimed.is_equality:
            detail = (
                f"The claim holds as an upper bound, but the bound falls short of {main} by more than the remainder."
            )
            return with_verdict(
                dataclasses.replace(whole, counterexample=shortfall.counterexample), shortfall.verdict, detail
            )
        if shortfall.verdict is Verdict.DOES_NOT_FOLLOW:
            detail = f"The claim holds, but is loose: the bound is below its main term, {main}."
            return with_verdict(whole, Verdict.LOOSE, detail, claimed.expression / (excess.bound + claimed.main))
    return None


def judge_remainder(
    problem: Problem, claimed: Claimed, whole: ClaimResult, judge: Callable[[Problem, Claimed], ClaimResult]
) -> ClaimResult:
    """`whole` is what `judge` says of the claim as a plain order, which is necessary but not enough."""
    if claimed.is_lower and not claimed.is_exact:
        detail = "A lower bound with a main term and a remainder is not judged. Take the main term off both sides."
        return withdrawn(whole, detail)
    if whole.verdict is Verdict.DOES_NOT_FOLLOW and may_rest_on_a_log(problem, whole):
        detail = "The claim has a main term, and depends on a logarithm that may be small or negative."
        return withdrawn(whole, detail)
    if whole.verdict not in HOLDS:
        return whole
    if not claimed.remainder.could_extract_minus_sign():
        is_upper = not (claimed.is_lower or claimed.is_two_sided or claimed.is_equality)
        with contextlib.suppress(InputError):
            if is_upper and judge(problem, dataclasses.replace(claimed, expression=claimed.remainder)).verdict in HOLDS:
                return whole
        with contextlib.suppress(InputError):
            for excess in _excesses(problem, claimed):
                if found := _judge_excess(excess, claimed, whole, judge):
                    return found
    detail = (
        f"The claim holds up to a constant factor. That the bound is {format_rate(claimed.main)}, constant included, "
        "up to the remainder was neither proved nor refuted."
    )
    return with_verdict(whole, Verdict.INCONCLUSIVE, detail)
