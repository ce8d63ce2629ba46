"""Constant factors in a claim: judge them against the least value, or say which were passed over."""

import contextlib
import dataclasses
import re

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl._core.records import Evidence
from besovicl.checker.certificates.document import written, written_relations
from besovicl.checker.constants import is_below, meets, sample_points, shown, with_whole_sizes
from besovicl.checker.courses import FAINT_STEP, Trend
from besovicl.checker.witness import kept_drifts, sample_courses
from besovicl.formula import Relation
from besovicl.formula.parser import MUCH_LESS
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.chernoff import POLE
from besovicl.rates.exact.optimum import (
    NOT_ATTAINED,
    PROVISO,
    closed_form,
    exact_result,
    vanishes_beside,
)
from besovicl.rates.exact.terms import NoClosedFormError, Signs, product_of
from besovicl.rates.judging.orders import with_verdict
from besovicl.rates.judging.reading import Claimed
from besovicl.rates.problem.context import FLOORED, SIGN_DROPPED
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.excess import minus
from besovicl.rates.problem.statement import Problem, exponents_of
from besovicl.rates.proof.attainment import Choice
from besovicl.rates.records import ByName, Constants, Counterexample
from besovicl.rates.referee.judgement import Verdict
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.rate import RateResult
from besovicl.rates.solve import solve
from besovicl.rates.steps import StepVerdict, check_step
from besovicl.rates.verification import question_of

IN_THE_END = re.compile(r"(?i)large|small|enough|sufficient|eventual|asymptot|limit|→|↓|∞")
_MOST_SIMPLIFIED = 60
_STEP_SECONDS = 5


def differing_powers(problem: Problem, claim: Expr) -> str | None:
    """A sentence that names the constants whose powers differ between the claim and the rate, if any do."""
    question = question_of(problem)
    candidates = problem.bound.free_symbols - problem.variables - question.in_exponents - set(problem.keep)
    if not candidates:
        return None
    kept = dataclasses.replace(problem, keep=(*problem.keep, *sorted(candidates, key=str)))
    try:
        rate = solve(kept).rate
    except InputError:
        return None
    names = set()
    for course in sample_courses(question_of(kept), sympy.true, [claim, rate])[:1]:
        for drifting in kept_drifts(course, sympy.true):
            if drifting.follow(claim, rate, {}, FAINT_STEP).trend in (Trend.RISES, Trend.FALLS):
                names.add(drifting.leader)
    if not names & candidates:
        return None
    listed = ", ".join(sorted(map(str, names & candidates)))
    return f"With its constants the rate is {format_rate(rate)}. The claim has a different power of {listed}."


def _ratio(top: Expr, bottom: Expr, problem: Problem) -> Expr:
    ratio = sympy.powsimp(product_of([(top, sympy.S.One), (bottom, sympy.S.NegativeOne)], Signs(problem)))
    if ratio.free_symbols and sympy.count_ops(ratio) <= _MOST_SIMPLIFIED:
        return sympy.simplify(ratio)
    if ratio.is_number and ratio.has(sympy.log):  # log 4 is 2 log 2.
        return sympy.simplify(sympy.expand_log(ratio, factor=True))
    return ratio


def _is_at_most(low: Expr, high: Expr, problem: Problem, *, is_strict: bool) -> bool:
    """Whether low <= high, or low < high, is proved for all allowed values."""
    signs = Signs(problem)
    ratio = _ratio(high, low, problem)
    gaps = [high - low]
    if signs.of(low) == 1:
        gaps.append(ratio.args[0] if isinstance(ratio, sympy.exp) else ratio - 1)
    # `Signs` takes a logarithm to be positive, which the log(T/10) of a claim need not be.
    new_logs = (high - low).atoms(sympy.log) - problem.bound.atoms(sympy.log)
    is_doubtful = any(not problem.is_constant(log) and log.args[0] not in problem.grow for log in new_logs)
    if any(gap.is_positive if is_strict or is_doubtful else signs.of(gap) == 1 for gap in gaps):
        return True
    symbols = (low + high).free_symbols.union(*(fact.symbols for fact in problem.assume))
    grow, shrink = (
        [written(symbol) for symbol in role if symbol in symbols] for role in (problem.grow, problem.shrink)
    )
    facts = written_relations(fact for fact in problem.assume if fact.symbols)
    try:
        sign = "<" if is_strict else "<="
        step = check_step(
            f"{written(low)} {sign} {written(high)}", grow=grow, shrink=shrink, assume=facts, seconds=_STEP_SECONDS
        )
    except InputError:
        return False
    return step.verdict is StepVerdict.PROVED


def _value_with(problem: Problem, tuning: Choice) -> RateResult:
    """The least value of the bound once the given part of the tuning is put in."""
    left_out = tuple(symbol for symbol in problem.tune if symbol not in tuning)
    rest = dataclasses.replace(problem.substituted(tuning), tune=left_out)
    return exact_result(rest, closed_form(rest, None), None)


def _may_be_meant_in_the_end(problem: Problem) -> bool:
    """Whether the text may leave out small sizes, as n ≫ 1 and 'for large n' do."""
    left_out = " ".join(reading.text for reading in problem.readings if reading.kind == "dropped")
    names = set(re.findall(r"[^\W\d_]+", left_out))
    is_named = any(symbol.name in names for symbol in problem.scales)
    is_vague = any("~" in fact.sign and fact.symbols & problem.variables for fact in problem.assume)
    return is_named or is_vague or MUCH_LESS in problem.readings or bool(IN_THE_END.search(left_out))


def _failing_point(problem: Problem, low: Expr, high: Expr, *, leading: bool) -> Counterexample | None:
    leading = leading or _may_be_meant_in_the_end(problem)
    question = question_of(problem)
    mentioned = set().union(*(formula.free_symbols for formula in (*question.formulas, low, high)))
    has_steps = sympy.Tuple(low, high).has(sympy.floor, sympy.ceiling) and not leading
    for sampled in sample_points(question, [low, high], leading=leading):
        point = with_whole_sizes(question, sampled) if has_steps else sampled
        if point is not None and is_below(high, low, point, leading=leading):
            used = {symbol: value for symbol, value in point.items() if symbol in mentioned}
            detail = f"{format_rate(low)} exceeds {format_rate(high)} at {shown(used)}."
            return Counterexample(ByName(used), None, ByName({}), (), (), detail)
    return None


def may_rest_on_a_log(problem: Problem, result: ClaimResult) -> bool:
    """Whether a verdict on orders took a logarithm by its size or as at least 1, where no tuning keeps it so."""
    logs = [log for log in sympy.Tuple(result.bound, result.claim).atoms(sympy.log) if not log.has(*problem.tune)]
    is_floored = any(FLOORED in note and format_rate(log) in note for note in result.notes for log in logs)
    return is_floored or any(SIGN_DROPPED in note for note in result.notes)


def _outgrows_any_constant(problem: Problem, result: ClaimResult) -> bool:
    """With two asymptotic variables, a loose claim may still have the least order along some path."""
    factors = [case.factor if case.verdict is Verdict.LOOSE else None for case in result.cases]
    if problem.scales[1:] or not factors or any(factor is None or problem.is_constant(factor) for factor in factors):
        return False
    # An order counts a negative logarithm by its size.
    points = sample_points(question_of(problem), [result.claim], leading=True)
    return not any(is_below(result.claim, sympy.S.Zero, point) for point in points)


def constant_unknown(problem: Problem, result: ClaimResult) -> ClaimResult:
    """A claim of a larger order holds in the end whatever its constant. One of the least order stays open."""
    unknown = "The least value of the bound is not known with its constant, so the claim's constant was not judged."
    if _outgrows_any_constant(problem, result):
        return dataclasses.replace(result, notes=(*result.notes, unknown))
    return with_verdict(result, Verdict.INCONCLUSIVE, f"{unknown} In order only: {result.detail or 'open.'}")


def _of_equal_sides(problem: Problem, reached: RateResult, result: ClaimResult) -> ClaimResult:
    """A strict inequality fails where the bound attains the claim."""
    if problem.from_above or problem.vocabulary()._found.is_strict:
        detail = "The claim is strict and equals the least value, so it holds only if an earlier step is strict."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    question = question_of(problem)
    choice = {symbol: reached.choice[symbol.name] for symbol in problem.tune if symbol.name in reached.choice}
    choice |= {symbol: result.choice[symbol.name] for symbol in problem.tune if symbol.name in result.choice}
    is_attained = all(limit.sign != "<" for limit in problem.subject_to)
    for point in sample_points(question, [reached.rate]) if is_attained else ():
        if meets(problem.subject_to, {**point, **choice}) and is_below(sympy.S.Zero, reached.rate, point):
            used = {symbol: value for symbol, value in point.items() if symbol in problem.symbols}
            seen = Counterexample(ByName(used), None, ByName({}), (), (), f"The sides are equal at {shown(used)}.")
            detail = "The claim is strict, but the two sides are equal. It holds once equality is allowed."
            return with_verdict(dataclasses.replace(result, counterexample=seen), Verdict.DOES_NOT_FOLLOW, detail)
    return with_verdict(result, Verdict.INCONCLUSIVE, "The claim holds once equality is allowed, but it is strict.")


def _agree_in_the_limit(value: Expr, claim: Expr, problem: Problem) -> bool:
    """Whether value/claim tends to 1."""
    gap = minus(value, claim)
    for small in () if problem.scales[1:] else (gap, -gap):
        with contextlib.suppress(InputError):
            if vanishes_beside(small, claim, problem):
                return True
    return False


def _unmet_proviso(problem: Problem, reached: RateResult) -> Expr | None:
    """A condition for the tuning to be allowed, which may fail however far out the variables are."""
    for proviso in reached._provisos:
        sign = "=" if isinstance(proviso, sympy.Eq) else "<="
        if not holds_in_the_end(problem, Relation(proviso.lhs, sign, proviso.rhs)):
            return proviso
    return None


def _of_unknown_sign(problem: Problem, claimed: Claimed) -> Expr | None:
    """A given tuning, or what the claim takes a root of, that may be negative."""

    def under_roots(formula: Expr) -> set[Expr]:
        return {power.base for power in formula.atoms(sympy.Pow) if not power.exp.is_integer}

    values = claimed.tuning.values()
    roots = under_roots(sympy.Tuple(claimed.expression, *values)) - under_roots(problem.bound)
    signs = Signs(problem)
    for value in (*values, *sorted(roots, key=str)):
        is_meant_positive = signs.of(value) == 1 and (value in roots or not isinstance(value, sympy.log))
        if not is_meant_positive and not holds_in_the_end(problem, Relation(sympy.S.Zero, "<=", value)):
            return value
    return None


def _bears_on_the_value(note: str, problem: Problem) -> bool:
    """A value has true logarithms, but the search for it left out the tunings that take one below 1."""
    if FLOORED in note:
        return not set(re.findall(r"\w+", note.partition(FLOORED)[0])).isdisjoint(map(str, problem.tune))
    return SIGN_DROPPED not in note


def judge_value(problem: Problem, claimed: Claimed, best: RateResult, result: ClaimResult) -> ClaimResult:
    """Judge bound <= claim at the tuning, or bound >= claim at all tunings. `result` states the question."""
    claim, tuning, is_lower = claimed.expression, claimed.tuning, claimed.is_lower
    try:
        reached = _value_with(problem, tuning) if tuning else best
    except NoClosedFormError:
        reached = None
    if reached is None or not problem.exact or reached.constants is Constants.IGNORED:
        return constant_unknown(problem, result)
    is_leading = reached.constants is Constants.LEADING or claimed.is_leading
    notes = [*result.notes, *reached.notes, *(item for item in best.notes if POLE in item)]
    result = dataclasses.replace(
        result,
        rate=best.rate,
        best_choice=best.choice,
        checks=reached.checks,
        evidence=Evidence.PROOF,
        counterexample=None,
        notes=tuple(note for note in dict.fromkeys(notes) if _bears_on_the_value(note, problem)),
        constants=reached.constants,
    )
    low, high = (claim, reached.rate) if is_lower else (reached.rate, claim)
    ratio = _ratio(high, low, problem)
    if claimed.is_leading and ratio != 1 and _agree_in_the_limit(reached.rate, claim, problem):
        ratio, claim = sympy.S.One, reached.rate
    has_provisos = any(note.startswith(PROVISO) for note in reached.notes)
    seen = _failing_point(problem, low, high, leading=is_leading) if ratio != 1 else None
    if seen and not (is_lower and has_provisos):
        name = "At this tuning the bound" if tuning else "The least value of the bound"
        share = format_rate(_ratio(claim, reached.rate, problem))
        detail = f"{name} is {format_rate(reached.rate)}, and the claim is {share} times that."
        is_in_reach = problem.is_constant(exponents_of(low, high))  # No exponential is evaluated that far out.
        if is_in_reach and not problem.is_constant(ratio) and not _failing_point(problem, low, high, leading=True):
            detail += " At the very large sizes that were tried, it was not seen to fail by a constant factor."
        return with_verdict(dataclasses.replace(result, counterexample=seen), Verdict.DOES_NOT_FOLLOW, detail)
    if ratio == 1 and claimed.is_strict and not is_leading:
        return _of_equal_sides(problem, reached, result)
    if ratio == 1 and not is_lower and NOT_ATTAINED in reached.notes:
        return with_verdict(result, Verdict.INCONCLUSIVE, f"The claim is the least value of the bound. {NOT_ATTAINED}")
    if ratio == 1 and is_leading and not claimed.is_leading:
        detail = "The claim has the leading term and its constant. The smaller terms decide whether it holds exactly."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    is_proved = ratio == 1 or (ratio.is_number and (ratio - 1).is_positive and Signs(problem).of(low) == 1)
    is_proved = is_proved or (not is_leading and _is_at_most(low, high, problem, is_strict=claimed.is_strict))
    if seen or not is_proved:
        return with_verdict(
            result, Verdict.INCONCLUSIVE, "With its constant, the claim was neither proved nor refuted."
        )
    scope = " once the variables are far enough along" * is_leading + " where the tuning is allowed" * has_provisos
    if (doubtful := _of_unknown_sign(problem, claimed)) is not None:
        detail = f"The claim needs {format_rate(doubtful)} to be positive. Assume that, if it is meant."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    if is_lower and tuning and reached.rate != best.rate:
        detail = f"The claim holds at this tuning{scope}, which was not shown to be the best one."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    if best.constants is Constants.IGNORED:
        detail = f"The claim follows from this tuning{scope}, but the least value of the bound is not known."
        return with_verdict(result, Verdict.LOOSE if result.verdict is Verdict.LOOSE else Verdict.INCONCLUSIVE, detail)
    if not is_lower and (needed := _unmet_proviso(problem, reached)) is not None:
        detail = f"The claim holds where {format_rate(needed)}, and may fail elsewhere. Assume that, if it is meant."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    if tuning and not is_leading and _failing_point(problem, best.rate, reached.rate, leading=False):
        detail = "The claim holds at this tuning, which is outside the range where the least value was found."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    factor = _ratio(claim, best.rate, problem) if tuning and not is_lower else ratio
    smaller, larger = (claim, best.rate) if is_lower else (best.rate, claim)
    if factor.free_symbols and not _failing_point(problem, larger, smaller, leading=is_leading):
        if is_leading or not _is_at_most(larger, smaller, problem, is_strict=False):
            detail = f"The claim holds{scope}, but was not shown either to equal the least value or to differ from it."
            return with_verdict(result, Verdict.INCONCLUSIVE, detail)
        factor = sympy.S.One
    if factor == 1 and tuning and not is_lower and (needed := _unmet_proviso(problem, best)) is not None:
        detail = f"The claim holds at this tuning, but is the least value only where {format_rate(needed)}."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    if factor == 1 and claimed.is_leading:
        return with_verdict(result, Verdict.OPTIMAL, f"The claim is the leading term{scope}, constant included.")
    if factor == 1:
        return with_verdict(
            result, Verdict.OPTIMAL, f"The claim is the least value of the bound{scope}, constant included."
        )
    return with_verdict(
        result, Verdict.LOOSE, f"The claim holds{scope}, but is loose by a factor of {format_rate(factor)}.", factor
    )
