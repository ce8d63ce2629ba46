"""From a problem to its verified result, up to constants."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping

import sympy

from besovicl._core.records import Check
from besovicl.checker.question import Answer
from besovicl.checker.witness import DisagreementError, Witness
from besovicl.formula.printing import format_rate
from besovicl.rates.describe.cases import Group, solve_all
from besovicl.rates.describe.conditions import Region, by_case, condition_of
from besovicl.rates.describe.ranges import ANY_POWER
from besovicl.rates.describe.regimes import find_regimes
from besovicl.rates.orders.parameters import Parameters, Undecided, bounded_depth
from besovicl.rates.problem.statement import Problem, exponents_of
from besovicl.rates.proof.attainment import meets_exactly
from besovicl.rates.records import ByName, Case, Range, Threshold
from besovicl.rates.results.rate import RateResult
from besovicl.rates.search.slack import is_best_as_typed
from besovicl.rates.search.solution import Solution
from besovicl.rates.verification import (
    UNMET,
    UnconfirmedError,
    certificate_of,
    checked_certificate,
    courses_within,
    disagreement,
    question_of,
)


def _met_in_order_only(solution: Solution) -> Iterator[str]:
    model = solution.model
    for limit in (item for item in model.problem.subject_to if "~" not in item.sign):
        with contextlib.suppress(Undecided):
            if meets_exactly(model, model.domain, solution.choice, limit):
                continue
        yield f"The tuning is an order. To meet {format_rate(limit.to_sympy())}, it may need constant factors."


def _notes(groups: list[Group]) -> tuple[str, ...]:
    notes = []
    for group in groups:
        if any(end.has(ANY_POWER) for span in group.case.ranges.values() for end in (span.lower, span.upper)):
            notes.append(f"{ANY_POWER} is any positive constant that keeps the range's ends in order.")
        for solution in group.solutions:
            notes += [*solution.notes, *_met_in_order_only(solution)]
    return tuple(dict.fromkeys(notes))


def _ends_in_exponents(problem: Problem, cases: list[Case], thresholds: tuple[Threshold, ...]) -> tuple[str, ...]:
    """Ranges and regimes are printed as orders, but half of log n is too little for exp(-T) to reach 1/n."""
    ranged = [symbol for symbol in problem.tune if any(symbol.name in case.ranges for case in cases)]
    notes = [
        f"{symbol} is in an exponent, so the constants in its range count, and values just outside may do as well."
        for symbol in ranged
        if exponents_of(problem.bound).has(symbol)
    ]
    rates = [rate for item in thresholds for rate in (item.below, item.above)]
    if thresholds and exponents_of(problem.bound, *rates).has(*problem.scales):
        notes.append("A variable is in an exponent, so within a constant factor of a threshold either term may lead.")
    if problem.keep and thresholds:
        notes.append("Thresholds and regimes do not follow the kept constants.")
    return tuple(notes)


def _is_tight(solution: Solution) -> bool:
    """Whether the bound as typed has this rate too, throughout the case."""
    try:
        return is_best_as_typed(solution)
    except Undecided:
        return False


def _ranges(start: Parameters, pieces: list[tuple[Case, Region]], *, complete: bool) -> Mapping[str, Range]:
    """The range of each variable that has one in some case. In the other cases it is the single best value."""
    spans = {}
    for name in dict.fromkeys(name for case, _ in pieces for name in case.ranges):
        lowers, uppers = [], []
        for case, region in pieces:
            span = case.ranges.get(name) or Range(case.choice[name], case.choice[name])
            lowers.append((span.lower, region))
            uppers.append((span.upper, region))
        spans[name] = Range(by_case(start, lowers, complete=complete), by_case(start, uppers, complete=complete))
    return ByName(spans)


def _answer(problem: Problem, case: Case) -> Answer:
    return Answer(case.condition, case.rate, {symbol: case.choice[symbol.name] for symbol in problem.tune})


def _numerical_witness(problem: Problem, groups: list[Group], cases: list[Case]) -> Check:
    witness, is_met = Witness(), False
    for group, case in zip(groups, cases, strict=True):
        if not group.solutions:
            continue
        question = question_of(problem, group.solutions)
        parameters = group.solutions[0].model.domain.parameters
        along = courses_within(question, parameters, case.condition, case.rate, *case.choice.values())
        is_met = is_met or bool(along)
        try:
            witness.confirm_answer(_answer(problem, case), along)
        except DisagreementError as reason:
            raise UnconfirmedError(disagreement(reason)) from None
    if not is_met:  # Contradictory relations would prove any rate.
        raise UnconfirmedError(UNMET)
    return witness.check()


@bounded_depth()
def solve(problem: Problem) -> RateResult:
    """The least order of the bound. It has passed the certificate check and the numerical witness."""
    start = problem.parameters()
    groups = solve_all(problem, start)
    solved = [group for group in groups if group.solutions]
    solutions = [solution for group in solved for solution in group.solutions]
    pieces = [(group.case, region) for group in solved for region in group.regions]
    unsolved = [region for group in groups if not group.solutions for region in group.regions]
    cases = [
        dataclasses.replace(group.case, condition=condition_of(start, group.regions) if groups[1:] else sympy.true)
        for group in groups
    ]
    answers = [(_answer(problem, case), region) for case, region in pieces]
    certificate = certificate_of(problem, start, answers, solutions, unsolved)
    regimes, thresholds = find_regimes(start, solutions)
    return RateResult(
        bound=problem.bound,
        rate=certificate.rate,
        choice=certificate.choice,
        grow=problem.grow,
        shrink=problem.shrink,
        assume=tuple(relation.to_sympy() for relation in problem.assume if relation.symbols),
        subject_to=tuple(relation.to_sympy() for relation in problem.subject_to),
        cases=tuple(cases),
        ranges=_ranges(start, pieces, complete=not unsolved),
        binding=tuple(dict.fromkeys(relation for group in solved for relation in group.case.binding)),
        thresholds=thresholds,
        regimes=regimes,
        certificate=certificate,
        notes=problem.notes + _notes(groups) + _ends_in_exponents(problem, cases, thresholds),
        upper_bound_only=not all(map(_is_tight, solutions)),
        _problem=problem,
        _implied=solutions[0].model.implied,
        _question=question_of(problem, solutions),
        checks=(checked_certificate(certificate), _numerical_witness(problem, groups, cases)),
    )
