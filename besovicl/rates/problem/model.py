"""A problem in one case of its parameters, as branches that together cover every tuning."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import Form, Sum, single
from besovicl.rates.orders.monomials import Atom, Kind, Monomial
from besovicl.rates.problem.branches import Branch, Row, tuned_exponentials, without_exponentials
from besovicl.rates.problem.constraints import chained, out_of_logs, sensitivity, try_constraint
from besovicl.rates.problem.room import check_logs, hidden_limits
from besovicl.rates.problem.statement import Problem, exponents_of
from besovicl.rates.problem.translate import Translator, outside_class

Limit = tuple[Form, Expr]
"""A form that must stay below a constant, and the constraint that it stands for, as the user would name it."""


@dataclass(frozen=True)
class Model:
    """The bound and its limits as orders, with what orders alone cannot say of the constraints.

    Attributes
    ----------
    constraints
        Each constraint, solved for any variable that it held only in a logarithm, and its name.
    delicate
        Those near an exponential that a tuning must meet with their constants.
    in_logs
        Those that hold a variable only in a logarithm, which a tuning must meet with their constants too.
    separating
        Those whose constants keep the sides of a difference apart.
    restated
        Those that were restated as limits on an exponential.
    implied
        Further constraints, which keep a logarithm positive.
    floored
        The arguments of logarithms that count as at least 1 although they may be smaller.
    focus
        Which of several exponentials in one variable takes its place.
    exponentiate
        Whether a constraint such as log N <= M was solved for N, at the price of an exponential in M, and whether
        constraints were chained through their common variables.
    insists_on_kept
        Whether a tuning must give the powers of kept constants beside an exponential too, which few can be proved to.
    """

    problem: Problem
    domain: Domain
    bound: Form
    limits: tuple[Limit, ...]
    branches: tuple[Branch, ...]
    notes: tuple[str, ...]
    delicate: tuple[Relation, ...]
    implied: tuple[Relation, ...]
    focus: int
    exponentiate: bool
    constraints: Mapping[Relation, Expr]
    in_logs: tuple[Relation, ...]
    separating: tuple[Relation, ...]
    restated: tuple[Relation, ...]
    floored: tuple[Expr, ...]
    insists_on_kept: bool = False

    @property
    def follows_kept(self) -> bool:
        return self.insists_on_kept or not self.exponentials

    @cached_property
    def exponentials(self) -> list[Atom]:
        return _exponentials([self.bound, *(form for form, _ in self.limits)])

    @property
    def sensitive(self) -> tuple[Relation, ...]:
        """Every constraint whose constants matter."""
        return tuple(dict.fromkeys(self.delicate + self.in_logs + self.separating + self.restated))


def _exponentials(parts: list[Form]) -> list[Atom]:
    return tuned_exponentials(term for form in parts for term in forms.terms_of(form))


def _sides(domain: Domain, limits: list[Monomial]) -> dict[Atom, int]:
    """The tuning variables that the limits keep on one side of 1."""
    sides: dict[Atom, set[int]] = {}
    for limit in limits:
        if len(limit.tuned) == 1:
            (variable,) = limit.tuned
            rest = limit.only(lambda atom: atom.kind not in (Kind.TUNED, Kind.CONSTANT))
            if limit[variable] and domain.bounded(rest**-UNIT):  # Then the variable's own power is bounded.
                sides.setdefault(variable, set()).add(-domain.parameters.sign(limit[variable]))
    return {variable: side for variable, (side, *others) in sides.items() if side and not others}


def _is_a_capped_count(problem: Problem, symbol: Expr) -> bool:
    """N <= 100 does not make log(N) negative, as h <= 1 does log(h)."""
    caps = [limit.right for limit in problem.subject_to if limit.left == symbol and limit.sign in ("<", "<=")]
    is_above_one = bool(caps) and all(cap.is_number and cap > 1 for cap in caps)
    return is_above_one and problem.bound.has(sympy.log(symbol)) and not exponents_of(problem.bound).has(symbol)


def _survey(problem: Problem, domain: Domain) -> tuple[dict[Atom, int], dict[Monomial, Expr]]:
    """The sides of 1 that the constraints give, and the limits that logarithms of the other variables imply."""
    reader = Translator(problem, domain)
    stated = [try_constraint(reader, part) for item in problem.subject_to for part in out_of_logs(reader, item)]
    sides = _sides(domain, [term for form in stated if form and len(form) == 1 for term in form[0]])
    sides = {atom: side for atom, side in sides.items() if side > 0 or not _is_a_capped_count(problem, atom.symbol)}
    reader = Translator(problem, domain, sides)
    reader.order(problem.bound)
    for relation in problem.subject_to:
        for part in out_of_logs(reader, relation):
            try_constraint(reader, part)
    return _sides(domain, list(reader.implied)) | sides, reader.implied


def _competing(translator: Translator, terms: Sum) -> list[Monomial]:
    """Leave out each term that another dominates at every allowed tuning. That cannot raise a lower bound."""
    kept: list[Monomial] = []
    for term in map(translator.domain.clean, terms):
        if not any(translator.is_large(other / term) for other in kept):
            kept = [other for other in kept if not translator.is_large(term / other)] + [term]
    return kept


def _branches(translator: Translator, bound: Form, limits: list[Limit], focus: int) -> tuple[Branch, ...]:
    """One branch for each way to pick the least sum of the bound and of every limit."""
    forms.check_size(len(bound) * math.prod(len(form) for form, _ in limits))
    variables = tuple(Atom(Kind.TUNED, symbol) for symbol in translator.problem.tune)
    branches: list[Branch] = []
    for terms, *picked in itertools.product(bound, *(form for form, _ in limits)):
        rows = [Row(term, term) for term in _competing(translator, terms)]
        for sums, (_, shown) in zip(picked, limits, strict=True):
            rows += [Row(limit, limit, True, shown) for limit in map(translator.domain.clean, sums)]
        branches += without_exponentials(translator, Branch(tuple(rows), variables), focus)
        forms.check_size(len(branches))
    return tuple(branches)


def _note_assumed_signs(translator: Translator) -> None:
    """An assumption such as T log(a) <= n says something of T only if log(a) is taken to be positive."""
    problem = translator.problem
    for relation in problem.assume:
        if not problem.variables.isdisjoint(relation.symbols):
            for term in sympy.Add.make_args(relation.left) + sympy.Add.make_args(relation.right):
                if (constant := translator.parts(term)[0]).has(sympy.log):
                    translator.sign_of(constant)


def _note_floored_logs(translator: Translator, constraints: list[Relation]) -> None:
    """In an exponent, or between constraints, a tuning might gain by taking log(N) below its floor."""
    problem = translator.problem
    sides = [side for item in constraints for side in (item.left, item.right)] if constraints[1:] else []
    powers = sympy.Tuple(problem.bound, *sides).atoms(sympy.Pow, sympy.exp)
    logs = sympy.Tuple(*sides, *(power.exp for power in powers)).atoms(sympy.log)
    arguments = {log.args[0] for log in logs} | {power.base for power in powers if not problem.is_constant(power.exp)}
    for symbol in filter(arguments.__contains__, problem.tune):
        translator.note_floor(symbol)


def _note_floors_in_relations(translator: Translator) -> None:
    """N log(n/N) <= 1 keeps n/N large only if that logarithm has its floor, so it cannot vouch for the floor."""
    problem = translator.problem
    unaided = Translator(problem, Domain(translator.parameters, kept=problem.keep))
    for relation in problem.assume + problem.subject_to:
        factors = sympy.Mul.make_args(relation.left)
        for log in (factor for factor in factors if factors[1:] and isinstance(factor, sympy.log)):
            if len(log.free_symbols & problem.variables) > 1:
                unaided.try_signed(log)
    for argument in unaided.floored:
        translator.note_floor(argument)


def build_model(problem: Problem, domain: Domain, focus: int = 0, *, exponentiate: bool = False) -> Model:
    sides, implied_limits = _survey(problem, domain)
    translator, solver = Translator(problem, domain, sides), Translator(problem, domain, sides)
    bound = translator.order(problem.bound)
    if () in bound:
        raise outside_class(problem.bound, "it is zero")
    constraints: dict[Relation, Expr] = {}
    for relation in problem.subject_to:
        constraints |= dict.fromkeys(out_of_logs(solver, relation, exponentiate=exponentiate), relation.to_sympy())
    limit_logs = sympy.Tuple(*(limit.to_sympy() for limit in problem.subject_to)).atoms(sympy.log)
    check_logs(solver, constraints, problem.bound, *(log for log in limit_logs if not log.has(*problem.tune)))
    constraints = hidden_limits(solver, constraints) | constraints
    if exponentiate:
        constraints = chained(solver, constraints) | constraints
    orders = {relation: translator.constraint(relation) for relation in constraints}
    sensitive = sensitivity(solver, orders, _exponentials([bound, *orders.values()]))
    limits = [(form, constraints[relation]) for relation, form in orders.items()]
    limits += [(form, constraints[relation]) for form, relation in sensitive.limits]
    _note_assumed_signs(translator)
    _note_floored_logs(translator, list(constraints))
    _note_floors_in_relations(translator)
    notes, implied = list(translator.notes), []
    for limit, log in implied_limits.items():
        implied.append(Relation(sympy.S.One, "<=", log.args[0]))
        limits.append((single(limit), implied[-1].to_sympy()))
        notes.append(f"Because of {format_rate(log)}, {format_rate(log.args[0])} is taken to be at least 1.")
    return Model(
        problem=problem,
        domain=domain,
        bound=bound,
        limits=tuple(limits),
        branches=_branches(translator, bound, limits, focus),
        notes=tuple(notes),
        delicate=tuple(sensitive.near_exponentials),
        implied=tuple(implied),
        focus=focus,
        exponentiate=exponentiate,
        constraints=constraints,
        in_logs=tuple(sensitive.in_logs),
        separating=tuple(translator.separating),
        floored=tuple(translator.floored),
        restated=tuple(dict.fromkeys(relation for _, relation in sensitive.limits)),
    )
