"""A problem in one case of its parameters, as branches: in each, a sum of monomials under monomial limits."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.rates import forms
from besovicl.rates.domain import Domain
from besovicl.rates.exponents import UNIT, Exponent, to_sympy
from besovicl.rates.forms import Form, expression_of
from besovicl.rates.logarithms import solve, substitute
from besovicl.rates.monomials import ONE, Atom, Kind, Monomial, in_order, log_atom
from besovicl.rates.parameters import POSITIVE
from besovicl.rates.problem import Problem
from besovicl.rates.translate import Translator, outside_class


@dataclass(frozen=True)
class Row:
    """A term of the bound, or a limit: a monomial that must stay below a constant."""

    monomial: Monomial
    written: Monomial
    is_limit: bool = False
    relation: Expr = None
    """The constraint as the user would name it; None for a term, and for a limit that only marks out a branch."""


@dataclass(frozen=True)
class Change:
    """The tuning variable `old` gives way to new = exp(coefficient * argument), in which the bound is a power."""

    old: Atom
    new: Atom
    argument: Monomial
    coefficient: Exponent
    old_value: Monomial


@dataclass(frozen=True)
class Branch:
    rows: tuple[Row, ...]
    variables: tuple[Atom, ...]
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Model:
    problem: Problem
    domain: Domain
    bound: Form
    limits: tuple[tuple[Form, Expr], ...]
    branches: tuple[Branch, ...]
    notes: tuple[str, ...]

    @property
    def exponentials(self) -> list[Atom]:
        return tuned_exponentials([term for form in (self.bound, *dict(self.limits)) for term in forms.terms_of(form)])


def tuned_exponentials(monomials: list[Monomial]) -> list[Atom]:
    return in_order(atom for item in monomials for atom in item.inside if atom.kind is Kind.EXP and atom.argument.tuned)


def relation_expression(relation: Relation) -> Expr:
    kind = sympy.Eq if relation.sign in ("=", "~") else sympy.Lt if relation.sign == "<" else sympy.Le
    return kind(relation.left, relation.right, evaluate=False)


def _sides(domain: Domain, limits: list[Monomial]) -> dict[Atom, int]:
    """The tuning variables that the limits keep on one side of 1."""
    sides: dict[Atom, set[int]] = {}
    for limit in limits:
        if len(limit.tuned) == 1:
            (variable,) = limit.tuned
            rest = limit.only(lambda atom: atom.kind not in (Kind.TUNED, Kind.CONSTANT))
            if limit[variable] and domain.bounded(rest**-UNIT):
                sides.setdefault(variable, set()).add(-domain.parameters.sign(limit[variable]))
    return {variable: side for variable, (side, *others) in sides.items() if side and not others}


def build_model(problem: Problem, domain: Domain) -> Model:
    survey = Translator(problem, domain)
    stated = [term for form in map(survey.constraint, problem.subject_to) if len(form) == 1 for term in form[0]]
    sides = _sides(domain, stated)
    survey = Translator(problem, domain, sides)
    survey.order(problem.bound)
    for relation in problem.subject_to:
        survey.constraint(relation)
    sides = _sides(domain, list(survey.implied)) | sides
    translator = Translator(problem, domain, sides)
    bound = translator.order(problem.bound)
    if () in bound:
        raise outside_class(problem.bound, "it is zero")
    limits = [(translator.constraint(relation), relation_expression(relation)) for relation in problem.subject_to]
    notes = list(translator.notes)
    for limit, log in survey.implied.items():
        relation = sympy.Le(1, log.args[0], evaluate=False)
        limits.append((forms.single(limit), relation))
    forms.check_size(len(bound) * math.prod(len(form) for form, _ in limits))
    variables = tuple(Atom(Kind.TUNED, symbol) for symbol in problem.tune)
    branches: list[Branch] = []
    for terms, *picked in itertools.product(bound, *(form for form, _ in limits)):
        rows = [Row(term, term) for term in dict.fromkeys(map(domain.clean, terms))]
        for sums, (_, relation) in zip(picked, limits, strict=True):
            rows += [Row(limit, limit, True, relation) for limit in map(domain.clean, sums)]
        branches += _without_exponentials(translator, Branch(tuple(rows), variables))
        forms.check_size(len(branches))
    return Model(problem, domain, bound, tuple(limits), tuple(branches), tuple(notes))


def _without_exponentials(translator: Translator, branch: Branch) -> Iterator[Branch]:
    """Where its exponent is small an exponential is a constant; elsewhere it becomes the tuning variable."""
    domain = translator.domain
    exponentials = tuned_exponentials([row.monomial for row in branch.rows])
    if not exponentials:
        yield branch
        return
    exponential, *others = exponentials
    argument = exponential.argument
    first = next((row.monomial[exponential] for row in branch.rows if row.monomial[exponential]), UNIT)
    coefficient = (
        first if domain.parameters.signs(first) == POSITIVE else first * (UNIT * domain.parameters.sign(first))
    )
    scaled = argument * translator.kept_part(to_sympy(coefficient))
    new = Atom(Kind.TUNED, sympy.exp(to_sympy(coefficient or UNIT) * expression_of(domain, argument)))

    def rewritten(*steps: tuple[Atom, Monomial]) -> tuple[Row, ...]:
        rows = branch.rows
        for atom, value in steps:
            rows = tuple(
                dataclasses.replace(row, monomial=substitute(domain, row.monomial, atom, value)) for row in rows
            )
        return rows

    if not coefficient:
        yield from _without_exponentials(translator, dataclasses.replace(branch, rows=rewritten((exponential, ONE))))
        return
    taken = frozenset().union(*(other.inside for other in others), *(c.argument.inside for c in branch.changes))
    equation = scaled / log_atom(new.monomial).monomial
    for old in reversed(branch.variables):
        if argument[old] and old not in taken and domain.parameters.sign(argument[old]):
            value = solve(domain, equation, old)
            if value is not None and substitute(domain, equation, old, value) == ONE:
                break
    else:
        raise outside_class(new.symbol, "each exponential needs a tuning variable that no other exponential has")
    floor = new.monomial**-UNIT
    rows = (*rewritten((exponential, new.monomial ** (UNIT / coefficient)), (old, value)), Row(floor, floor, True))
    variables = tuple(new if variable == old else variable for variable in branch.variables)
    change = Change(old, new, argument, coefficient, value)
    yield from _without_exponentials(translator, Branch(rows, variables, (*branch.changes, change)))
    rows = (*rewritten((exponential, ONE)), Row(scaled, scaled, True))
    yield from _without_exponentials(translator, dataclasses.replace(branch, rows=rows))
