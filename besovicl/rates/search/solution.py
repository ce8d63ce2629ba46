"""The optimum in one case of the parameters: a lower bound by elimination, and a tuning that attains it."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Relation, replace
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.forms import Form, Sum, expression_of, rate_expression
from besovicl.rates.orders.monomials import Atom, Kind, Monomial
from besovicl.rates.orders.parameters import Parameters, Undecided
from besovicl.rates.problem.branches import Branch
from besovicl.rates.problem.context import FLOORED, InfeasibleError
from besovicl.rates.problem.feasibility import check_consistent, conditions
from besovicl.rates.problem.isolation import is_exact, only_in_logs
from besovicl.rates.problem.model import Model, build_model
from besovicl.rates.problem.statement import Problem, kept_in_exponents
from besovicl.rates.problem.translate import Translator, domain_of
from besovicl.rates.proof.attainment import Choice, attains, gives_kept_factors
from besovicl.rates.proof.certificate import Proof, common_limits, is_impossible
from besovicl.rates.proof.crossing import Consequence, given
from besovicl.rates.proof.kept import may_stall, stalled
from besovicl.rates.proof.pieces import at_tuning
from besovicl.rates.proof.rescaling import inequalities_to_rescale
from besovicl.rates.search.binding import with_one_bound
from besovicl.rates.search.constants import check_constants, fitted, moved_to_edges
from besovicl.rates.search.elimination import Stage, eliminate
from besovicl.rates.search.tuning import candidates

MET_ONLY = "The constraints can be met only"
_MAX_ORDERS = 6


class UncertifiedError(InputError):
    """The bound is of a supported kind, but no optimum could be proved."""


@dataclass(frozen=True)
class Descent:
    """What the elimination shows of one branch. With `conflict`, no tuning lies in it."""

    branch: Branch
    witnesses: tuple[Consequence, ...]
    stages: tuple[Stage, ...]
    conflict: Consequence | None

    @property
    def rate(self) -> Sum:
        return tuple(witness.value for witness in self.witnesses)


@dataclass(frozen=True)
class Solution:
    model: Model
    rate: Form
    choice: Choice
    winners: tuple[Descent, ...]
    descents: tuple[Descent, ...]
    requirements: tuple[Consequence, ...]
    """What the constraints ask of the orders of the asymptotic variables."""
    conditions: tuple[Relation, ...] = ()
    """What they ask of those and of the parameters, constants included."""

    @property
    def requires(self) -> tuple[Monomial, ...]:
        return tuple(node.value for node in self.requirements)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Each reading and each further assumption that the optimum rests on."""
        said = [relation.left / relation.right for relation in self.conditions]
        ratios = (expression_of(self.model.domain, fact) for fact in self.requires)
        needs = [f"while {format_rate(ratio)} is below some constant" for ratio in ratios if ratio not in said]
        needs += [f"if {format_rate(relation.to_sympy())}" for relation in self.conditions]
        notes = [*self.model.notes, *(f"{MET_ONLY} {need}, so that is assumed." for need in needs)]
        kept = _kept_names(self.model)
        if not gives_kept_factors(self.model, self.choice, self.rate):
            status = "uncertain" if kept_in_exponents(self.model.problem) else "only a lower bound"
            notes.append(f"The factor in {kept} is {status}: no tuning was proved to attain it.")
        if (function := may_stall(self.model, self.choice)) is not None:
            notes.append(f"Logarithms of {kept} are not followed where {format_rate(function)} stays bounded.")
        notes += [f"{format_rate(log)} {FLOORED}" for log in self._floored_logs()]
        return tuple(dict.fromkeys(notes))

    def _floored_logs(self) -> Iterator[Expr]:
        """With d ≲ n, the rate is written with log(n/d), which is 0 at d = n."""
        domain, translator = self.model.domain, Translator(self.model.problem, self.model.domain, keep=False)
        shown = sympy.Tuple(rate_expression(domain, self.rate), *self.choice.values())
        for log in sorted(shown.atoms(sympy.log), key=str):
            (argument,) = log.args
            is_exact = argument.is_Add or isinstance(argument, sympy.exp)  # SymPy may leave log(exp(x)) as it is.
            if is_exact or len(argument.free_symbols & self.model.problem.variables) < 2:
                continue
            with contextlib.suppress(InputError, Undecided):
                if all(map(domain.diverges, forms.terms_of(translator.order(argument)))):
                    continue
            yield log

    @property
    def proof(self) -> Proof:
        derivations = tuple(
            tuple(node.derivation for node in ((descent.conflict,) if descent.conflict else descent.witnesses))
            for descent in self.descents
        )
        reasons = tuple(node.derivation for node in self.requirements)
        model, conditions = self.model, self.model.domain.parameters.conditions
        return Proof(conditions, self.requires, model.focus, derivations, reasons, model.exponentiate)


def _kept_names(model: Model) -> str:
    return " and ".join(map(str, model.problem.keep))


def _descend(domain: Domain, branch: Branch, order: tuple[Atom, ...] | None) -> Descent:
    rows = [given(branch, index) for index in range(len(branch.rows))]
    nodes, stages = eliminate(domain, rows, order or branch.variables, in_given_order=order is not None)
    for node in nodes:
        for a, b in itertools.combinations(node.values, 2):
            domain.settle(a / b)
    conflict = next((node for node in nodes if is_impossible(domain, node)), None)
    terms = {node.value: node for node in reversed(nodes) if not node.is_limit and len(node.values) == 1}
    kept = () if conflict else forms.largest_terms(domain, list(reversed(terms)))
    return Descent(branch, tuple(terms[value] for value in kept), tuple(stages), conflict)


def _requirements(model: Model) -> tuple[Consequence, ...]:
    """What the constraints ask of the asymptotic variables, beyond what is assumed."""
    if len(model.problem.scales) == 1:
        return ()
    branch = common_limits(model)
    nodes, _ = eliminate(model.domain, [given(branch, index) for index in range(len(branch.rows))], branch.variables)
    return tuple(node for node in nodes if len(node.values) == 1 and not is_impossible(model.domain, node))


def _orders(model: Model) -> Iterator[list[tuple[Atom, ...] | None]]:
    """For each branch an order of elimination: first the cheapest, then others, in which the logs may be simpler."""
    yield [None] * len(model.branches)
    if len(model.problem.tune) > 1:
        each = (itertools.permutations(branch.variables) for branch in model.branches)
        yield from itertools.islice(map(list, zip(*each, strict=True)), _MAX_ORDERS)


def solve_case(problem: Problem, parameters: Parameters) -> Solution:
    model = build_model(problem, domain_of(problem, parameters))
    check_constants(model)
    check_consistent(Translator(problem, model.domain, keep=False), model.constraints)
    needed = conditions(problem, model.domain, model.constraints)
    if requires := _requirements(model):
        model = build_model(problem, domain_of(problem, parameters, [node.value for node in requires]))
    solution = _solve_with_any_reading(model, requires)
    if (function := stalled(solution.model, solution.choice)) is not None:
        raise UncertifiedError(
            f"At the best tuning {format_rate(function)} stays bounded, so logarithms of {_kept_names(model)} may "
            "change the rate. To follow them, name that in grow or shrink in place of keep."
        )
    return dataclasses.replace(solution, conditions=needed)


def _solve_with_any_reading(model: Model, requires: tuple[Consequence, ...]) -> Solution:
    try:
        return _solve_with_any_focus(model, requires)
    except UncertifiedError:
        if model.in_logs or model.delicate:
            with contextlib.suppress(UncertifiedError):
                return _solve_with_any_focus(build_model(model.problem, model.domain, exponentiate=True), requires)
        raise


def _solve_with_any_focus(model: Model, requires: tuple[Consequence, ...]) -> Solution:
    relaxed = [atom for branch in model.branches for atom in branch.relaxed]
    if not relaxed:
        return _solve_model(model, requires)
    for focus in range(len(model.exponentials)):
        with contextlib.suppress(UncertifiedError):
            focused = build_model(model.problem, model.domain, focus, exponentiate=model.exponentiate)
            return _solve_model(focused, requires)
    exponential = format_rate(expression_of(model.domain, relaxed[0].monomial))
    raise UncertifiedError(
        f"Cannot handle the term in {exponential}: its exponent must hold a power of a tuning variable, "
        "and two exponentials that both shape the optimum must hold the same power."
    )


def _solve_model(model: Model, requires: tuple[Consequence, ...]) -> Solution:
    domain, best = model.domain, None
    for orders in _orders(model):
        descents = tuple(_descend(domain, branch, order) for branch, order in zip(model.branches, orders, strict=True))
        feasible = [descent for descent in descents if not descent.conflict]
        if not feasible:
            names = _names(descents[0])
            floor = ", if each logarithm counts as at least 1" if "log(" in names else ""
            raise InfeasibleError(f"No tuning meets the constraints {names} as the variables grow{floor}.")
        if not all(descent.witnesses for descent in feasible):
            continue
        rate = forms.simplified(domain, tuple(descent.rate for descent in feasible))
        best = best or rate
        if (suggested := _by_binding(model, feasible, rate)) is not None:
            return Solution(model, rate, suggested[1], suggested[0], descents, requires)
        pieces = [_piece(model, feasible, terms, rate) for terms in rate]
        found = [piece for piece in pieces if piece]
        if len(found) == len(rate) and (choice := _joined(model, rate, [choice for _, choice in found])) is not None:
            return Solution(model, rate, choice, tuple(descent for descent, _ in found), descents, requires)
    if best is None and (unread := _with_unread_constants(model)):
        raise UncertifiedError(
            f"The constants in the constraint {format_rate(unread[0])} may set the rate, and could not be followed. "
            "Solve it for a tuning variable, and write it with <= or >=."
        )
    if best is None:
        raise UncertifiedError(
            "No best tuning was found: nothing in the bound was seen to stop it from falling below every power. "
            "Add the term or the constraint that limits the tuning."
            + (f" If {_kept_names(model)} limits it, name that in grow in place of keep." if model.problem.keep else "")
        )
    advice = "Give numbers for the parameters, tie the growing variables together, or simplify the logs."
    if inequalities_to_rescale(model):
        advice += " The constants in the constraints may also be in the way; where they do not matter, write <~."
    least = format_rate(rate_expression(domain, forms.simplified(domain, forms.without_constants(best))))
    if model.problem.keep:
        least += f" (up to factors in {_kept_names(model)})"
    raise UncertifiedError(
        f"The optimum is at least {least} and may be larger, since no tuning was proved to attain that. {advice}"
    )


def _with_unread_constants(model: Model) -> list[Expr]:
    """The constraints that hold a variable of an exponent, or one in a logarithm, and were not restated."""
    in_exponents = {atom.symbol for exponential in model.exponentials for atom in exponential.argument.tuned}
    vague = [item for item in model.constraints if not is_exact(item) and item.symbols & in_exponents]
    variables = [Atom(Kind.TUNED, symbol) for symbol in model.problem.tune]
    in_logs = [shown for form, shown in model.limits if any(only_in_logs(form, atom) for atom in variables)]
    # Orders read M/(n + M) <= 1/2 as saying nothing.
    levelling = [item for item in model.constraints if is_exact(item) and _may_level_off(model, item)]
    return in_logs + [model.constraints[relation] for relation in (*vague, *model.delicate, *levelling)]


def _may_level_off(model: Model, relation: Relation) -> bool:
    """Whether a tuning variable is in a sum or an extremum, so that a side may stop changing with it."""
    parts = sympy.Tuple(relation.left, relation.right).atoms(sympy.Add, sympy.Min, sympy.Max)
    return any(part.has(*model.problem.tune) and part != relation.left for part in parts)


def _by_binding(model: Model, descents: list[Descent], rate: Form) -> tuple[tuple[Descent, ...], Choice] | None:
    """Where a constraint's constant matters and it must bind, solve with it put in and check that tuning."""
    if not (model.delicate or model.in_logs) or (found := with_one_bound(model)) is None:
        return None
    smaller, symbol, value = found
    try:
        rest = solve_case(smaller, model.domain.parameters).choice
    except LimitError:
        raise
    except InputError:
        return None
    choice = dict(rest) | {symbol: at_tuning(value, rest)}
    winners = [_tied(model, descents, terms) for terms in rate]
    return (tuple(tied[0] for tied in winners), choice) if all(winners) and attains(model, choice, rate) else None


def _tied(model: Model, descents: list[Descent], terms: Sum) -> list[Descent]:
    """The branches whose lower bound is no more than this sum."""
    return [descent for descent in descents if forms.below(model.domain, (descent.rate,), (terms,))]


def _names(descent: Descent) -> str:
    relations = (descent.branch.rows[index].relation for index in descent.conflict.weights) if descent.conflict else ()
    return " and ".join(dict.fromkeys(format_rate(relation) for relation in relations if relation is not None))


def _piece(model: Model, descents: list[Descent], terms: Sum, rate: Form) -> tuple[Descent, Choice] | None:
    """A tuning that attains this sum wherever it is the least of the rate's sums."""
    domain = model.domain.assuming(
        term / other[0] for other in rate if other != terms and len(other) == 1 for term in terms
    )
    tied = _tied(model, descents, terms)
    for split, at_edges in itertools.product((False, True), repeat=2):
        for descent in tied if model.sensitive or not at_edges else ():
            for choice in filter(functools.partial(_can_be_put_in, model), _candidates(model, domain, descent, terms)):
                scaled = fitted(model, choice)
                plain = [scaled] if scaled == choice else [scaled, choice]
                for tuning in moved_to_edges(model, domain, scaled) if at_edges else plain:
                    if attains(model, tuning, (terms,), domain=domain, split=split):
                        return descent, _exact_if_possible(model, domain, tuning, terms)
    return None


def _can_be_put_in(model: Model, choice: Choice) -> bool:
    """SymPy has no minimum of 1/log(N) and anything else at N = 1."""
    sides = [side for item in model.constraints for side in (item.left, item.right)]
    extrema = sympy.Tuple(model.problem.bound, *sides).atoms(sympy.Min, sympy.Max)
    numbers = {symbol: value for symbol, value in choice.items() if value.is_number}
    try:
        for extremum in extrema:
            replace(extremum, numbers)
    except InputError:
        return False
    return True


def _exact_if_possible(model: Model, domain: Domain, choice: Choice, terms: Sum) -> Choice:
    """Prefer a tuning that meets the constraints with their constants, where those matter."""
    moved = moved_to_edges(model, domain, choice)
    return next((tuning for tuning in moved if attains(model, tuning, (terms,), domain=domain, split=False)), choice)


def _candidates(model: Model, domain: Domain, descent: Descent, terms: Sum) -> Iterator[Choice]:
    """One formula for all regimes where that is short; otherwise one for each term of the rate."""
    overall = candidates(model, descent.branch, descent.stages, terms)
    if len(terms) == 1 or len(descent.stages) == 1:
        yield from overall
        return
    yield from (choice for choice in itertools.islice(overall, 3) if sum(map(sympy.count_ops, choice.values())) < 150)
    choices = []
    for term in terms:
        regime = domain.assuming(other / term for other in terms if other != term)
        options = candidates(dataclasses.replace(model, domain=regime), descent.branch, descent.stages, (term,))
        choices.append(next((item for item in options if attains(model, item, (terms,), domain=regime)), None))
        if choices[-1] is None:
            return
    sizes = [expression_of(model.domain, term) for term in terms]
    tests = [sympy.Le(sympy.Add(*sizes[i + 1 :]), size, evaluate=False) for i, size in enumerate(sizes[:-1])]
    yield _switched(model, [choice for choice in choices if choice], tests)


def _switched(model: Model, choices: list[Choice], tests: list[Expr]) -> Choice:
    return {
        symbol: sympy.Piecewise(*zip((item[symbol] for item in choices), [*tests, True], strict=True), evaluate=False)
        for symbol in model.problem.tune
    }


def _joined(model: Model, rate: Form, choices: list[Choice]) -> Choice | None:
    """One tuning for a rate that is a minimum."""
    if len(choices) == 1:
        return choices[0]
    symbols = model.problem.tune
    choice: Choice
    for kind in (sympy.Min, sympy.Max):
        choice = {symbol: forms.extremum(kind, [item[symbol] for item in choices]) for symbol in symbols}
        if attains(model, choice, rate, split=False):
            return choice
    conditions: list[Expr] = [
        sympy.Le(
            rate_expression(model.domain, rate[i : i + 1]), rate_expression(model.domain, rate[i + 1 :]), evaluate=False
        )
        for i in range(len(rate) - 1)
    ]
    choice = _switched(model, choices, conditions)
    return choice if attains(model, choice, rate) else None
