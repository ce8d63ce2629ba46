"""Judge a claim up to constants, in every case of the parameters, under both witnesses."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl._core.records import Check, Evidence, Status
from besovicl.checker.witness import NAME, DisagreementError, Witness
from besovicl.formula.printing import format_rate
from besovicl.rates.describe.conditions import Region, condition_of
from besovicl.rates.judging.confirmation import Confirmation, NotSeenError, answer_of
from besovicl.rates.orders.parameters import Parameters, bounded_depth, explore
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.attainment import Choice
from besovicl.rates.proof.certificate import Certificate
from besovicl.rates.records import ByName, Counterexample
from besovicl.rates.referee.judgement import HOLDS, Judgement, Verdict, judge
from besovicl.rates.results.claim import ClaimCase, ClaimResult
from besovicl.rates.search.solution import Solution
from besovicl.rates.verification import (
    CERTIFICATE,
    UNMET,
    UnconfirmedError,
    certificate_of,
    checked_certificate,
    disagreement,
)

NOT_MET = "The relations cannot be met where"


@dataclass(frozen=True)
class _Outcome:
    region: Region
    judgement: Judgement
    counterexample: Counterexample | None = None
    objection: Check | None = None


def _certificate(start: Parameters, found: Sequence[tuple[Region, Solution | None]]) -> Certificate | None:
    solutions = [solution for _, solution in found if solution is not None]
    if not solutions:
        return None
    answers = [(answer_of(solution), region) for region, solution in found if solution is not None]
    unsolved = [region for region, solution in found if solution is None]
    return certificate_of(solutions[0].model.problem, start, answers, solutions, unsolved)


def _confirmed(confirmation: Confirmation) -> _Outcome:
    region, judgement = confirmation.parameters.conditions, confirmation.judgement
    try:
        return _Outcome(region, judgement, confirmation.confirm())
    except DisagreementError as reason:
        objection = Check(NAME, Status.FAILS, Evidence.NUMERICAL, disagreement(reason))
    except NotSeenError as reason:
        objection = Check(NAME, Status.INCONCLUSIVE, Evidence.NUMERICAL, str(reason))
    return _Outcome(region, Judgement(Verdict.INCONCLUSIVE, objection.detail), objection=objection)


def _cases(start: Parameters, outcomes: Sequence[_Outcome]) -> list[ClaimCase]:
    regions: dict[ClaimCase, list[Region]] = {}
    for outcome in outcomes:
        found = outcome.judgement
        case = ClaimCase(sympy.true, found.verdict, found.detail, found.factor, found.terms)
        regions.setdefault(case, []).append(outcome.region)
    return [dataclasses.replace(case, condition=condition_of(start, parts)) for case, parts in regions.items()]


def by_severity(verdict: Verdict) -> int:
    return list(Verdict).index(verdict)


def with_verdict(result: ClaimResult, verdict: Verdict, detail: str, factor: Expr | None = None) -> ClaimResult:
    """The result with one verdict for all parameters, in place of what it had."""
    case = ClaimCase(sympy.true, verdict, detail, factor, ())
    evidence = Evidence.NUMERICAL if verdict is Verdict.INCONCLUSIVE else result.evidence
    return dataclasses.replace(
        result, verdict=verdict, detail=detail, factor=factor, terms=(), cases=(case,), evidence=evidence
    )


def withdrawn(result: ClaimResult, detail: str) -> ClaimResult:
    """The result as inconclusive, without any counterexample that it had."""
    return with_verdict(dataclasses.replace(result, counterexample=None), Verdict.INCONCLUSIVE, detail)


def tuning_of(result: ClaimResult, symbols: Sequence[Expr]) -> dict[Expr, Expr]:
    """The given value of each symbol, or else its best one. A symbol with neither stands for itself."""
    values = {**result.best_choice, **result.choice}
    return {symbol: values.get(symbol.name, symbol) for symbol in symbols}


def with_other_cases_open(result: ClaimResult) -> ClaimResult:
    """Once one case has failed or is open, the others have been judged only as upper bounds up to constants."""

    def opened(case: ClaimCase) -> ClaimCase:
        detail = f"Judged only as an upper bound on the order: {case.detail}"
        return ClaimCase(case.condition, Verdict.INCONCLUSIVE, detail, None, ()) if case.verdict in HOLDS else case

    return result if result.verdict in HOLDS else dataclasses.replace(result, cases=tuple(map(opened, result.cases)))


def unjudged(problem: Problem, claim: Expr, tuning: Choice) -> ClaimResult:
    """A result that states the question and has no verdict yet."""
    return ClaimResult(Verdict.INCONCLUSIVE, "", problem.bound, claim, ByName(tuning), None, None, (), ())


def _judged(
    problem: Problem, claim: Expr, tuning: Choice, start: Parameters
) -> tuple[list[tuple[Parameters, Judgement]], list[Region]]:
    """The judgement in each case, and the cases in which no tuning meets the constraints."""

    def attempt(parameters: Parameters) -> Judgement | InputError:
        try:
            return judge(problem, claim, tuning, parameters)
        except LimitError:
            raise
        except InputError as refusal:
            return refusal

    judged, unmet = [], {}
    for parameters, found in explore(start, attempt):
        if isinstance(found, Judgement):
            judged.append((parameters, found))
        elif isinstance(found, InfeasibleError):
            unmet[parameters.conditions] = found
        elif parameters.conditions:
            raise type(found)(f"Where {format_rate(condition_of(start, [parameters.conditions]))}: {found}")
        else:
            raise found
    if not judged:
        raise next(iter(unmet.values())).explained(problem.readings)
    return judged, list(unmet)


@bounded_depth()
def judge_order(problem: Problem, claim: Expr, tuning: Choice) -> ClaimResult:
    """Whether bound ≲ claim at the given tuning or the best one, and whether the claim has the least order."""
    start, blank = problem.parameters(), unjudged(problem, claim, tuning)
    judged, unmet = _judged(problem, claim, tuning, start)
    unsolved: list[tuple[Region, Solution | None]] = [(region, None) for region in unmet]
    optimum = _certificate(start, [(parameters.conditions, found.solution) for parameters, found in judged] + unsolved)
    rest = _certificate(start, [(parameters.conditions, found.rest) for parameters, found in judged] + unsolved)
    try:
        checks = [checked_certificate(certificate) for certificate in (optimum, rest) if certificate is not None][:1]
    except UnconfirmedError as error:
        failed = Check(CERTIFICATE, Status.FAILS, Evidence.PROOF, str(error))
        return with_verdict(dataclasses.replace(blank, checks=(failed,)), Verdict.INCONCLUSIVE, str(error))

    witness, confirmations = Witness(), []
    for parameters, found in judged:
        condition = condition_of(start, [parameters.conditions])
        confirmations.append(Confirmation(problem, claim, tuning, parameters, condition, found, witness))
    outcomes = list(map(_confirmed, confirmations))
    if not any(item.is_met for item in confirmations) and not any(item.counterexample for item in outcomes):
        return with_verdict(blank, Verdict.INCONCLUSIVE, UNMET)  # Contradictory relations would prove any claim.
    objections = [outcome.objection for outcome in outcomes if outcome.objection]
    is_disputed = any(objection.status is Status.FAILS for objection in objections)
    if is_disputed:
        optimum = None
    cases = _cases(start, outcomes)
    worst = min(cases, key=lambda case: by_severity(case.verdict))
    is_proved = bool(checks) and worst.verdict is not Verdict.INCONCLUSIVE
    if objections or witness.has_run:
        checks.append(objections[0] if objections else witness.check())
    scope = "" if worst.condition is sympy.true else f"Where {format_rate(worst.condition)}: "
    notes = [note for _, found in judged for note in found.notes]
    if unmet:
        notes.append(f"{NOT_MET} {format_rate(condition_of(start, unmet))}, so that is left out.")
    return dataclasses.replace(
        blank,
        verdict=worst.verdict,
        detail=scope + worst.detail,
        rate=optimum.rate if optimum else None,
        factor=worst.factor,
        terms=worst.terms,
        cases=tuple(cases),
        best_choice=optimum.choice if optimum else {},
        counterexample=next((outcome.counterexample for outcome in outcomes if outcome.counterexample), None),
        checks=tuple(checks),
        evidence=Evidence.PROOF if is_proved else Evidence.NUMERICAL,
        notes=tuple(dict.fromkeys([*problem.notes, *notes])),
    )
