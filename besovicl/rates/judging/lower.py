"""Judge a claim that no tuning does better than some order, as in bound ≳ claim, or that the bound has an order."""

import dataclasses

from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Polylog
from besovicl.formula.printing import format_rate
from besovicl.rates.describe.cases import solve_all
from besovicl.rates.judging.confirmation import stretched
from besovicl.rates.judging.orders import judge_order, with_verdict, withdrawn
from besovicl.rates.judging.reading import Claimed
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.attainment import Choice
from besovicl.rates.referee.judgement import Verdict
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.solve import solve
from besovicl.rates.verification import question_of


def judge_lower(problem: Problem, claim: Expr, tuning: Choice) -> ClaimResult:
    """The claim is a lower bound exactly when the least order is an upper bound on the claim."""
    upper = judge_order(problem, claim, tuning)
    if upper.verdict is Verdict.OPTIMAL or upper.rate is None:
        return upper if upper.verdict is not Verdict.DOES_NOT_FOLLOW else _open(upper)
    if tuning:
        return _open(upper)
    # A claim with open logarithms is refuted by what refutes one below all their powers.
    turned = dataclasses.replace(problem, bound=stretched(claim, -1), tune=(), subject_to=(), slack=(), notes=())
    try:
        if problem.subject_to and problem.scales[1:]:  # The rate holds only where the constraints can be met.
            solutions = [solution for group in solve_all(problem, problem.parameters()) for solution in group.solutions]
            turned = dataclasses.replace(turned, assume=question_of(problem, solutions).assume)
        found = judge_order(turned, upper.rate, {})
    except InputError:
        return _open(upper)
    is_refuted = found.verdict is Verdict.DOES_NOT_FOLLOW
    if not is_refuted and (claim.has(Polylog) or (problem.slack and solve(problem).upper_bound_only)):
        return _open(upper)
    rate = format_rate(upper.rate)
    details = {
        Verdict.OPTIMAL: "The claimed lower bound has the least order of the bound.",
        Verdict.LOOSE: f"The claimed lower bound holds, but is weaker than the least order, {rate}.",
        Verdict.DOES_NOT_FOLLOW: f"The claimed lower bound fails: the best tuning gives {rate}, which is smaller.",
        Verdict.INCONCLUSIVE: "The claimed lower bound was neither proved nor refuted.",
    }
    result = dataclasses.replace(upper, counterexample=found.counterexample, evidence=found.evidence)
    if upper.verdict is Verdict.INCONCLUSIVE:  # Its witness spoke of the upper bound, which is not the claim.
        result = dataclasses.replace(result, checks=found.checks)
    return with_verdict(result, found.verdict, details[found.verdict], found.factor)


def judge_both_sides(problem: Problem, claim: Expr, tuning: Choice) -> ClaimResult:
    """Judge bound ≍ claim, at the given tuning or the best one. An upper bound that is loose there makes it false."""
    upper = judge_order(problem, claim, tuning)
    if upper.verdict is not Verdict.LOOSE:
        return upper
    left_out = tuple(symbol for symbol in problem.tune if symbol not in tuning)
    lower = judge_lower(dataclasses.replace(problem.substituted(tuning), tune=left_out), claim, {})
    if lower.verdict is Verdict.DOES_NOT_FOLLOW:
        smaller = f"{'this' if tuning else 'the best'} tuning gives" if problem.tune else "the bound has the order"
        detail = f"The claim holds as an upper bound, but not as an exact order: {smaller} {format_rate(lower.rate)}."
        return with_verdict(dataclasses.replace(upper, counterexample=lower.counterexample), lower.verdict, detail)
    if lower.verdict is Verdict.INCONCLUSIVE:
        detail = "The claim holds as an upper bound. As an exact order it was neither proved nor refuted."
        return with_verdict(upper, lower.verdict, detail)
    return upper


def judge_in_order(problem: Problem, claimed: Claimed) -> ClaimResult:
    """Judge the order of a claim, on whichever sides it has."""
    if claimed.is_two_sided:
        return judge_both_sides(problem, claimed.expression, claimed.tuning)
    judge = judge_lower if claimed.is_lower else judge_order
    return judge(problem, claimed.expression, claimed.tuning)


def _open(upper: ClaimResult) -> ClaimResult:
    detail = "The claim is a lower bound, and was not shown to have the least order of the bound."
    return withdrawn(upper, detail)
