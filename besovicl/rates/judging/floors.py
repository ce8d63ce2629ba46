"""Keep a verdict only if it stands where a logarithm is below its floor of 1.

There the argument is of order 1. So the problem is judged again with that as a relation. A tuned logarithm is put at
whichever of 0 and 1 makes the bound smaller, and any other becomes a variable that may tend to 0.
"""

import dataclasses
from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.checker.samples import isolated
from besovicl.formula import Relation, canonical_name, replace
from besovicl.formula.printing import format_rate
from besovicl.rates.judging.lower import judge_in_order
from besovicl.rates.judging.orders import NOT_MET, judge_order, tuning_of, withdrawn
from besovicl.rates.judging.reading import Claimed
from besovicl.rates.problem.context import FLOORED, InfeasibleError
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.room import CLEAR_OF_ONE
from besovicl.rates.problem.statement import Problem
from besovicl.rates.referee.judgement import HOLDS, Verdict
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.search.solution import MET_ONLY


def without_floors(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """The optimum counts log(x/y) as at least 1, and so passes over x = y, where the claim may hold."""
    if result.verdict in HOLDS and any(note.startswith(NOT_MET) for note in result.notes):
        return _with_all_parameters(problem, result)
    if (log := next(_logs_held_near_zero(problem, claimed, result), None)) is not None:
        return _withdrawn_where(result, f"depend on how close {format_rate(log)} is to 0 at the tuning")
    if result.verdict in HOLDS:
        log = next(_logs_that_may_undo(problem, claimed, result), None)
        return (
            result if log is None else _withdrawn_where(result, f"fail where {format_rate(log)} is near 0 or negative")
        )
    if result.verdict is not Verdict.DOES_NOT_FOLLOW or claimed.has_lower_half:
        return result
    sides = (side for limit in problem.subject_to for side in (limit.left, limit.right))
    size = problem.vocabulary()._found.size  # Nobody means a sample size of 1.
    tuned = [item for item in problem.tune if canonical_name(item.name) != size]
    free = [item for item in tuned if item not in claimed.tuning]
    for log in sorted(sympy.Tuple(problem.bound, *sides).atoms(sympy.log), key=str):
        if not log.has(*tuned) or _is_kept_from_zero(problem, log):
            continue
        is_floored = _has_its_floor(log, result)
        # A constraint such as N/log(N) >= n keeps N large only by the floor, and then gets no note.
        is_floored = is_floored or (not problem.bound.has(log) and not log.has(sympy.Add))
        if log.has(*free) and is_floored and not _fails(_near_zero(problem, log), claimed):
            return _withdrawn_where(result, f"hold where {format_rate(log)} is near 0")
        if not _fails_below_zero(problem, claimed, log):
            return _withdrawn_where(result, f"hold where {format_rate(log)} is negative")
    return result


def _has_its_floor(log: Expr, result: ClaimResult) -> bool:
    return f"{format_rate(log)} {FLOORED}" in result.notes


def _logs_held_near_zero(problem: Problem, claimed: Claimed, result: ClaimResult) -> Iterator[Expr]:
    """A constraint or a given tuning may hold b near 1, where 1/log(b) is larger and log(b) smaller than its order."""
    holds, fails = result.verdict in HOLDS, result.verdict is Verdict.DOES_NOT_FOLLOW
    needs_it_small = (holds and not claimed.is_lower) or (fails and claimed.has_lower_half)
    divisors = {power.base for power in problem.formulas.atoms(sympy.Pow) if power.exp.is_negative}
    held = set(claimed.tuning).union(*(limit.symbols for limit in problem.subject_to)) & set(problem.tune)
    tuning = tuning_of(result, problem.tune)
    for log in sorted(problem.formulas.atoms(sympy.log), key=str):
        if not _has_its_floor(log, result) or not log.has(*held):
            continue
        is_at_stake = (
            needs_it_small if log in divisors else holds and claimed.has_lower_half and log.has(*claimed.tuning)
        )
        at_tuning = sympy.log(log.args[0].xreplace(tuning), evaluate=False)
        if is_at_stake and not (_is_kept_from_zero(problem, log) or _is_clear_of_zero(problem, at_tuning)):
            yield log


def _logs_that_may_undo(problem: Problem, claimed: Claimed, result: ClaimResult) -> Iterator[Expr]:
    """Near 0, a logarithm of the asymptotic variables may break any claim, and a tuned one may beat a lower claim."""
    free = [symbol for symbol in problem.tune if symbol not in claimed.tuning]
    typed = sympy.Tuple(problem.formulas, claimed.expression, *claimed.tuning.values())
    for log in sorted(typed.atoms(sympy.log), key=str):
        if not _has_its_floor(log, result):
            continue
        if not log.has(*problem.tune):
            holds_near_zero = _is_clear_of_zero(problem, log) or _holds(*_with_a_small_log(problem, claimed, log))
            if not holds_near_zero or _may_fail_if_negative(problem, claimed, log):
                yield log
        elif claimed.has_lower_half and log.has(*free) and not _is_kept_from_zero(problem, log):
            lower_half = dataclasses.replace(claimed, is_lower=True, is_two_sided=False)
            if not _holds(_near_zero(problem, log), lower_half):
                yield log


def _is_clear_of_zero(problem: Problem, log: Expr) -> bool:
    ratios = (log.args[0], 1 / log.args[0])
    return any(holds_in_the_end(problem, Relation(CLEAR_OF_ONE, "<=", ratio)) for ratio in ratios)


def _may_fail_if_negative(problem: Problem, claimed: Claimed, log: Expr) -> bool:
    """A negative logarithm only lowers 1 + log(T/n). That may break a lower claim, or raise a square or a quotient."""
    joins = [part for part in problem.bound.atoms(sympy.Add, sympy.Min) if any(_is_factor(log, x) for x in part.args)]
    turning = [power.base for power in problem.bound.atoms(sympy.Pow) if power.exp.is_even or power.exp.is_negative]
    turning += [*problem.bound.atoms(sympy.Abs), *(x for x in problem.bound.atoms(sympy.Mul) if x.args[0].is_negative)]
    is_at_stake = claimed.has_lower_half or sympy.Tuple(*turning).has(*joins)
    return bool(joins) and is_at_stake and not holds_in_the_end(problem, Relation(sympy.S.One, "<=", log.args[0]))


def _is_factor(log: Expr, term: Expr) -> bool:
    return log in sympy.Mul.make_args(term)


def _with_a_small_log(problem: Problem, claimed: Claimed, log: Expr) -> tuple[Problem, Claimed]:
    """The question where the argument is of order 1, and the logarithm is a variable that may tend to 0."""
    small = sympy.Symbol(f"`{format_rate(log)}`", positive=True)
    values = {log: small}
    near = problem.substituted(values)
    near_one = Relation(log.args[0], "~", sympy.S.One)
    near = dataclasses.replace(near, shrink=(*near.shrink, small), assume=(*near.assume, near_one))
    tuning = {symbol: replace(value, values) for symbol, value in claimed.tuning.items()}
    claim = replace(claimed.expression, values)
    is_a_size = problem.bound in problem.tune  # That is at least 1 without saying.
    return near, dataclasses.replace(claimed, expression=claim + 1 if is_a_size else claim, tuning=tuning)


def _with_all_parameters(problem: Problem, result: ClaimResult) -> ClaimResult:
    """Parameters were left out because no tuning meets the constraints. One at which a logarithm is 0 may."""
    for log in sorted(sympy.Tuple(*(limit.left for limit in problem.subject_to)).atoms(sympy.log), key=str):
        is_floored = _has_its_floor(log, result)
        if is_floored and len(log.free_symbols & problem.variables) > 1 and not _is_kept_from_zero(problem, log):
            detail = f"The parameters that are left out may be allowed where {format_rate(log)} is near 0."
            return withdrawn(result, f"{detail} For the others: {result.detail}")
    return result


def _withdrawn_where(result: ClaimResult, outcome: str) -> ClaimResult:
    advice = f"The claim may {outcome}. Rule that out by a relation, as 2*d <= n does for log(n/d)."
    return withdrawn(result, f"{advice} If the logarithm counts as at least 1: {result.detail}")


def _is_kept_from_zero(problem: Problem, log: Expr) -> bool:
    """Whether a constraint fails outright where the logarithm is 0, as h <= 1/2 does for log(1/h)."""
    for symbol in filter(log.has, problem.tune):
        if (zero := isolated(log.args[0], sympy.S.One, symbol)) is None:
            continue
        for limit in (item for item in problem.subject_to if item.sign in ("<", "<=")):
            ratio = sympy.powsimp((limit.left / limit.right).xreplace({symbol: zero}))
            is_constant = ratio.is_finite and problem.is_constant(ratio)
            if is_constant and not holds_in_the_end(problem, Relation(ratio, "<=", sympy.S.One)):
                return holds_in_the_end(problem, Relation(sympy.S.One, "<=", ratio))
    return False


def _at_least(formula: Expr, log: Expr) -> Expr:
    """A lower bound while the logarithm is between 0 and 1."""
    dividing = [power for power in formula.atoms(sympy.Pow) if power.base == log and not power.exp.is_positive]
    return formula.xreplace(dict.fromkeys(dividing, sympy.S.One) | {log: sympy.S.Zero})


def _loosened(limit: Relation, log: Expr) -> list[Relation]:
    """What a constraint still says while the logarithm is between 0 and 1."""
    if not sympy.Tuple(limit.left, limit.right).has(log):
        return [limit]
    left = _at_least(limit.left, log)
    return [] if left == 0 or limit.right.has(log) else [Relation(left, "<~", limit.right)]


def _near_zero(problem: Problem, log: Expr) -> Problem:
    limits = [item for limit in problem.subject_to for item in _loosened(limit, log)]
    near_one = Relation(log.args[0], "~", sympy.S.One)
    return dataclasses.replace(problem, bound=_at_least(problem.bound, log), subject_to=(*limits, near_one))


def _holds(problem: Problem, claimed: Claimed) -> bool:
    try:
        return judge_in_order(problem, claimed).verdict in HOLDS
    except LimitError:
        raise
    except InputError as error:
        return isinstance(error, InfeasibleError)


def _fails_below_zero(problem: Problem, claimed: Claimed, log: Expr) -> bool:
    """A negative logarithm on its smaller side may lift a constraint altogether, as in N (3 + log(n/N)) <= 1."""
    kept = [limit for limit in problem.subject_to if not limit.left.has(log)]
    if len(kept) == len(problem.subject_to) or problem.bound.has(log) or log.has(sympy.Add):
        return True
    below_one = Relation(log.args[0], "<~", sympy.S.One)
    return _fails(dataclasses.replace(problem, subject_to=(*kept, below_one)), claimed)


def _fails(problem: Problem, claimed: Claimed) -> bool:
    try:
        found = judge_order(problem, claimed.expression, claimed.tuning)
    except InfeasibleError:
        return True
    except LimitError:
        raise
    except InputError:
        return False
    return found.verdict is Verdict.DOES_NOT_FOLLOW or any(note.startswith(MET_ONLY) for note in found.notes)
