"""Solve a problem for all parameters, and merge the cases that share an answer."""

import functools
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula.printing import format_rate
from besovicl.rates.describe.conditions import Region, condition_of
from besovicl.rates.describe.ranges import has_plain_ranges, ranges
from besovicl.rates.orders import forms
from besovicl.rates.orders.parameters import Parameters, Undecided, explore
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.translate import Translator
from besovicl.rates.proof.attainment import attains
from besovicl.rates.proof.certificate import weights_of
from besovicl.rates.records import ByName, Case
from besovicl.rates.search.solution import Solution, solve_case


@dataclass
class Group:
    case: Case
    regions: list[Region]
    solutions: list[Solution]


def _answer(problem: Problem, parameters: Parameters) -> tuple[Case, Solution | InputError]:
    try:
        solution = solve_case(problem, parameters)
    except LimitError:
        raise
    except InputError as error:
        return Case(sympy.true, None, ByName({}), ByName({}), (), (), str(error)), error
    model, winner = solution.model, solution.winners[0]
    witnesses = [(item.branch, witness) for item in solution.winners for witness in item.witnesses]
    relations = [branch.rows[index].relation for branch, witness in witnesses for index in witness.weights]
    spans = ranges(model, winner.branch, winner.rate, list(winner.witnesses)) if has_plain_ranges(solution) else ()
    return Case(
        condition=sympy.true,
        rate=forms.rate_expression(model.domain, solution.rate),
        choice=ByName({symbol.name: solution.choice[symbol] for symbol in problem.tune}),
        ranges=ByName(dict(spans)),
        binding=tuple(dict.fromkeys(relation for relation in relations if relation is not None)),
        weights=tuple(weights_of(model.domain, branch, witness) for branch, witness in witnesses),
    ), solution


def _also_answers(other: Case, case: Case, solution: Solution | InputError) -> bool:
    """Whether the answer of another case is proved to be right in this one too."""
    if isinstance(solution, InputError) or other.refusal:
        return other.refusal == case.refusal
    model = solution.model
    translator = Translator(model.problem, model.domain)

    def same(a: Expr, b: Expr) -> bool:
        if a == b or {a, b} & {0, sympy.oo}:
            return bool(a == b)
        left, right = translator.order(a), translator.order(b)
        return forms.below(model.domain, left, right) and forms.below(model.domain, right, left)

    try:
        if not same(other.rate, case.rate):
            return False
        if not model.domain.parameters.on_boundary and (other.binding != case.binding or other.rate != case.rate):
            return False
        for name, value in case.choice.items():
            ends = [(r.lower, r.upper) if (r := item.ranges.get(name)) else (value, value) for item in (other, case)]
            if not all(map(same, *ends)):
                return False
        choice = {symbol: other.choice[symbol.name] for symbol in model.problem.tune}
        return other.choice == case.choice or attains(model, choice, solution.rate, split=False)
    except LimitError:
        raise
    except (Undecided, InputError):
        return False


def _refusal(problem: Problem, start: Parameters, errors: list[tuple[Region, InputError]]) -> InputError:
    """Where no case has a rate. That no tuning is allowed may be said only of the cases in which it is so."""
    _, error = min(errors, key=lambda item: isinstance(item[1], InfeasibleError))
    if isinstance(error, InfeasibleError):
        return error.explained(problem.readings)
    regions = [region for region, other in errors if str(other) == str(error)]
    if len(regions) == len(errors):
        return error
    return type(error)(f"Where {format_rate(condition_of(start, regions))}: {error}")


def solve_all(problem: Problem, start: Parameters) -> list[Group]:
    outcomes = list(explore(start, functools.partial(_answer, problem)))
    errors = [(case.conditions, solution) for case, (_, solution) in outcomes if isinstance(solution, InputError)]
    if len(errors) == len(outcomes):
        raise _refusal(problem, start, errors)
    groups: list[Group] = []
    # Boundaries come last, so that each can join the case on one side of it.
    for parameters, (case, solution) in sorted(outcomes, key=lambda item: sum(0 in s for _, s in item[0].conditions)):
        group = next((group for group in groups if _also_answers(group.case, case, solution)), None)
        if group is None:
            groups.append(group := Group(case, [], []))
        group.regions.append(parameters.conditions)
        group.solutions += [solution] if isinstance(solution, Solution) else []
    return sorted(groups, key=lambda group: group.case.rate is None)
