"""Comparisons, constants included, that need hold only once the variables are far enough out."""

import dataclasses

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Relation
from besovicl.rates.orders.parameters import Parameters, explore
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.sums import at_most
from besovicl.rates.problem.translate import Translator, domain_of


def holds_in_the_end(problem: Problem, relation: Relation) -> bool:
    """Whether the relation holds, for all parameters, once the asymptotic variables are far enough out."""
    free = dataclasses.replace(problem, subject_to=())

    def holds(case: Parameters) -> bool:
        translator = Translator(free, domain_of(free, case), keep=False)
        sides = (relation.left, relation.right)
        return at_most(translator, *sides) and (relation.sign != "=" or at_most(translator, *reversed(sides)))

    try:
        return all(is_met for _, is_met in explore(free.parameters(), holds))
    except LimitError:
        raise
    except InputError:
        return False
