"""Whether the optimum with exp(-x t) in place of (1 - x)^t is the optimum of the bound as it was typed."""

import dataclasses

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Relation
from besovicl.rates.orders import forms
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.attainment import loses_only_a_constant
from besovicl.rates.search.solution import Solution, solve_case


def is_best_as_typed(solution: Solution) -> bool:
    """The two have one order where x² t is bounded. Elsewhere the other terms alone must be as large as the rate."""
    problem = solution.model.problem
    tunable = (slack for slack in problem.slack if slack.has(*problem.tune))
    return loses_only_a_constant(solution.model, solution.choice) and all(
        _is_no_better(_beyond(problem, slack), solution) for slack in tunable
    )


def _beyond(problem: Problem, slack: Expr) -> Problem:
    """The problem where x² t is large, and each (1 - x)^t is taken as 0."""
    bound, limits = problem.beside_slack, problem.subject_to
    if problem.bound in problem.tune:  # A sample size has the bound in its last constraint.
        bound, limits = problem.bound, (*limits[:-1], dataclasses.replace(limits[-1], left=bound))
    return dataclasses.replace(problem, bound=bound, subject_to=(*limits, Relation(sympy.S.One, "<~", slack)), slack=())


def _is_no_better(beyond: Problem, solution: Solution) -> bool:
    # A bound of 0 is better wherever a tuning is allowed, which any other bound will show.
    asked = beyond if beyond.bound != 0 else dataclasses.replace(beyond, bound=sympy.S.One)
    try:
        found = solve_case(asked, solution.model.domain.parameters)
    except InfeasibleError:
        return True
    except LimitError:
        raise
    except InputError:
        return False
    return asked is beyond and forms.below(found.model.domain, solution.rate, found.rate)
