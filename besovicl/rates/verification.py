"""Put the engine's answers before both witnesses: its own certificate, and the formulas as they were parsed."""

from collections.abc import Iterable, Sequence

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl._core.records import Check, Evidence, Status
from besovicl.checker.courses import Course
from besovicl.checker.question import Answer, Question
from besovicl.checker.witness import sample_courses
from besovicl.formula import Relation
from besovicl.rates.describe.conditions import Region, by_case
from besovicl.rates.orders.forms import expression_of
from besovicl.rates.orders.parameters import Parameters
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.certificate import Certificate, weights_of
from besovicl.rates.records import ByName, Weights
from besovicl.rates.search.solution import Solution

CERTIFICATE = "certificate"


class UnconfirmedError(InputError):
    """The engine found an answer, but a witness rejected it."""


UNMET = (
    "No values were found that satisfy all the relations as the variables grow, so no answer is given. "
    "Check that they can hold together, or state them more simply."
)


def disagreement(reason: object) -> str:
    return f"The two witnesses disagree, so no answer is given: in ball arithmetic, {reason}."


def question_of(problem: Problem, solutions: Iterable[Solution] = ()) -> Question:
    """The problem as parsed, with the readings that the solutions add to it and that the result's notes state."""
    assume, subject_to = list(problem.assume), list(problem.subject_to)
    for solution in solutions:
        domain = solution.model.domain
        assume += [Relation(expression_of(domain, fact), "<~", sympy.S.One) for fact in solution.requires]
        assume += solution.conditions
        subject_to += [Relation(implied.left, "<~", implied.right) for implied in solution.model.implied]
    return Question(
        bound=problem.bound,
        tune=problem.tune,
        grow=problem.grow,
        shrink=problem.shrink,
        assume=tuple(dict.fromkeys(assume)),
        subject_to=tuple(dict.fromkeys(subject_to)),
        keep=problem.keep,
        polylog_power=problem.polylog_power,
    )


def courses_within(question: Question, parameters: Parameters, condition: Expr, *formulas: Expr) -> list[Course]:
    """Courses in one case. The engine may suggest values for a narrow case; the witness tests them for itself."""
    symbols = set().union(*(formula.free_symbols for formula in (*question.formulas, condition, *formulas)))
    constants = sorted(symbols - question.variables, key=str)
    return sample_courses(question, condition, formulas, lambda: parameters.points(constants))


def _weights(solutions: Iterable[Solution]) -> tuple[Weights, ...]:
    listed: list[Weights] = []
    for solution in solutions:
        for descent in solution.descents:
            for witness in descent.witnesses:
                weights = weights_of(solution.model.domain, descent.branch, witness)
                if weights not in listed:
                    listed.append(weights)
    return tuple(listed)


def certificate_of(
    problem: Problem,
    start: Parameters,
    pieces: Sequence[tuple[Answer, Region]],
    solutions: Sequence[Solution],
    unsolved: Sequence[Region],
) -> Certificate:
    """The certificate of answers that, with the unsolved regions, cover all parameters."""
    complete = not unsolved
    rate = by_case(start, ((answer.rate, region) for answer, region in pieces), complete=complete)
    choice = {}
    for symbol in problem.tune:
        values = ((answer.choice[symbol], region) for answer, region in pieces)
        choice[symbol.name] = by_case(start, values, complete=complete)
    proofs = tuple(solution.proof for solution in solutions)
    return Certificate(problem.bound, rate, ByName(choice), _weights(solutions), problem, proofs, tuple(unsolved))


def checked_certificate(certificate: Certificate) -> Check:
    """The record of a certificate that has just been verified."""
    if not certificate.verify():
        raise UnconfirmedError("The certificate of the rate that was found did not verify, so no answer is given.")
    detail = "The tuning and the weights were checked exactly, for all parameters."
    return Check(CERTIFICATE, Status.HOLDS, Evidence.PROOF, detail)
