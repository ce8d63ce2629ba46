"""Find the closed form that applies to a problem, and hold it against the numerical witness."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl._core.records import Check, Evidence, Status
from besovicl.checker.constants import confirm_least_value
from besovicl.checker.witness import DisagreementError
from besovicl.formula import Polylog, Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.chernoff import least_exponent
from besovicl.rates.exact.means import least_sum, limit_term
from besovicl.rates.exact.terms import (
    CORE,
    ClosedForm,
    NeverAllowedError,
    NoClosedFormError,
    Signs,
    Term,
    peeled,
    terms_of,
)
from besovicl.rates.orders.parameters import explore
from besovicl.rates.problem.context import FLOORED
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.certificate import Certificate
from besovicl.rates.records import ByName, Case, Constants
from besovicl.rates.referee.judgement import Judgement, Verdict, judge
from besovicl.rates.results.rate import RateResult
from besovicl.rates.verification import CERTIFICATE, UnconfirmedError, disagreement, question_of

PROVISO = "The tuning is allowed where"
NOT_ATTAINED = "A strict constraint rules out the tuning itself, so this value is approached but not attained."
_MOST_OPERATIONS = 300
_MOST_SUBSETS = 40


def _at(limit: Relation, choice: Mapping[Expr, Expr]) -> Relation:
    return Relation(limit.left.xreplace(choice), limit.sign, limit.right.xreplace(choice))


def _in_the_way(
    problem: Problem, limits: Sequence[Relation], choice: Mapping[Expr, Expr], signs: Signs
) -> list[Relation]:
    """The constraints that the tuning may break however far out the asymptotic variables are."""
    doubtful = [limit for limit in limits if _provisos([limit], choice, signs)]
    return [limit for limit in doubtful if not holds_in_the_end(problem, _at(limit, choice))]


def _check_can_be_divided(limit: Relation, problem: Problem, signs: Signs) -> None:
    """An edge comes from the ratio of the sides. A side such as a - 1 may turn that round, or leave no tuning."""
    for side in (limit.left, limit.right):
        factor = side.as_independent(*problem.tune, as_Add=False)[0]
        if side == 0:
            raise NoClosedFormError(f"the constraint {format_rate(limit.to_sympy())} compares with 0")
        if signs.of(factor) != 1 and not holds_in_the_end(problem, Relation(sympy.S.Zero, "<=", factor)):
            raise NoClosedFormError(f"{format_rate(factor)} in a constraint is not known to be positive")
        # Only a logarithm of the bound is meant to be positive.
        for log in factor.atoms(sympy.log) - problem.bound.atoms(sympy.log):
            if log.free_symbols and not holds_in_the_end(problem, Relation(sympy.S.One, "<=", log.args[0])):
                raise NoClosedFormError(f"{format_rate(log)} in a constraint is not known to be positive")


def _on_the_edge(form: ClosedForm, core: Expr, limit: Relation, problem: Problem, signs: Signs) -> ClosedForm:
    """A sum of powers is convex in the logarithms. So where one constraint cuts off its minimum, that one binds."""
    _check_can_be_divided(limit, problem, signs)
    term = limit_term(limit, problem.tune)
    powers = dict(zip(problem.tune, term.powers, strict=True))
    x = next((symbol for symbol, power in powers.items() if signs.of(power)), None)
    if x is None:
        raise NoClosedFormError(f"the constraint {format_rate(limit.to_sympy())} may bind")
    edge = term.at([1 if symbol == x else symbol for symbol in problem.tune]) ** (-1 / powers[x])
    others = tuple(symbol for symbol in problem.tune if symbol != x)
    limits = tuple(_at(other, {x: edge}) for other in problem.subject_to if other != limit)
    rest = closed_form(
        dataclasses.replace(problem, bound=core.xreplace({x: edge}), tune=others, subject_to=limits), None
    )
    choice = {symbol: edge.xreplace(rest.choice) if symbol == x else rest.choice[symbol] for symbol in problem.tune}
    argument = "The sum is convex in the logarithms, so a constraint that cuts off its minimum binds."
    ratio = sympy.powsimp(term.at(list(form.choice.values())))
    if signs.of(ratio - 1) == 1:
        return ClosedForm(rest.value, choice, argument, provisos=rest.provisos)

    def either(inside: Expr, outside: Expr) -> Expr:
        return sympy.Piecewise((inside, sympy.Le(ratio, 1, evaluate=False)), (outside, True), evaluate=False)

    choice = {symbol: either(form.choice[symbol], value) for symbol, value in choice.items()}
    provisos = (
        *_provisos([other for other in problem.subject_to if other != limit], form.choice, signs),
        *rest.provisos,
    )
    return ClosedForm(either(form.value, rest.value), choice, argument, provisos=provisos)


def _provisos(limits: Sequence[Relation], choice: Mapping[Expr, Expr], signs: Signs) -> tuple[Expr, ...]:
    """The constraints at the tuning, except for those that it certainly meets."""
    found = []
    for limit in limits:
        at_tuning = _at(limit, choice)
        room = at_tuning.right - at_tuning.left
        if "~" not in limit.sign and room != 0 and (limit.sign == "=" or signs.of(room) != 1):
            found.append(at_tuning.to_sympy())
    return tuple(found)


def _clipped(form: ClosedForm, core: Expr, problem: Problem, signs: Signs) -> ClosedForm:
    """An exponent has one minimum, so a constraint that cuts it off puts the best tuning on its edge."""
    ((x, best),) = form.choice.items()
    value = form.value
    limits = [limit for limit in problem.subject_to if _provisos([limit], form.choice, signs) or "~" in limit.sign]
    if len(limits) > 1:
        raise NoClosedFormError("more than one constraint may bind")
    for limit in limits:
        _check_can_be_divided(limit, problem, signs)
        term = limit_term(limit, [x])
        side = signs.of(term.powers[0])
        if side is None or limit.sign == "=":
            raise NoClosedFormError(f"{format_rate(limit.to_sympy())} does not keep {x} on one side of an edge")
        edge = term.coefficient ** (-1 / term.powers[0])
        if sympy.cancel(1 / core).subs(x, edge) == 0:  # The edge is the pole, below which the tuning already lies.
            continue
        gap = best - edge if (best - edge).is_number else best / edge - 1  # The edge is positive.
        if gap.is_number:
            is_cut_off = (side * gap).is_positive
            value, best = (core.xreplace({x: edge}), edge) if is_cut_off else (value, best)
            continue
        is_inside = (sympy.Le if side > 0 else sympy.Ge)(best, edge, evaluate=False)
        value = sympy.Piecewise((value, is_inside), (core.xreplace({x: edge}), True), evaluate=False)
        best = (sympy.Min if side > 0 else sympy.Max)(best, edge, evaluate=False)
    return dataclasses.replace(form, value=value, choice={x: best})


def _with_logs_at(core: Expr, problem: Problem, order: RateResult) -> Expr:
    """Near the best tuning, the logarithm of a tuned quantity is a fixed multiple of log n, times 1 + o(1)."""
    (scale,) = problem.scales
    size = sympy.log(scale) if problem.grow else sympy.log(1 / scale)
    choice = {symbol: order.choice[symbol.name] for symbol in problem.tune}
    multiples = {}
    for log in (log for log in core.atoms(sympy.log) if log.has(*problem.tune)):
        at_tuning = sympy.expand(sympy.expand_log(log.xreplace(choice), force=True), power_base=False, power_exp=False)
        multiple = sympy.factor(at_tuning.coeff(sympy.log(scale))) * (1 if problem.grow else -1)
        if not problem.is_constant(multiple) or Signs(problem).of(multiple) != 1:
            raise NoClosedFormError(f"{format_rate(log)} is not a multiple of {format_rate(size)} at the best tuning")
        multiples[log] = multiple * size
    return core.xreplace(multiples)


def vanishes_beside(small: Expr, large: Expr, problem: Problem) -> bool:
    """Whether small/large tends to 0. With one asymptotic variable, that is what a loose claim means."""
    alone = dataclasses.replace(problem, bound=small, tune=(), subject_to=(), keep=(), slack=())
    outcomes = explore(alone.parameters(), functools.partial(judge, alone, large, {}))
    return all(isinstance(found, Judgement) and found.verdict is Verdict.LOOSE for _, found in outcomes)


def _leading(terms: list[Term], binding: list[Relation], problem: Problem, signs: Signs) -> ClosedForm:
    """The least value of the terms that compete, where the others vanish beside it."""
    sizes = range(min(len(terms), len(problem.tune) + 1), 0, -1)
    subsets = (subset for size in sizes for subset in itertools.combinations(terms, size))
    for competing in itertools.islice(subsets, _MOST_SUBSETS):
        with contextlib.suppress(NoClosedFormError):
            form = least_sum(competing, binding, problem.tune, signs, unique=True)
            others = [term for term in terms if term not in competing]
            rest = sympy.Add(*(term.at(list(form.choice.values())) for term in others))
            are_positive = all(signs.of(term.coefficient) == 1 for term in others)
            if are_positive and (not others or vanishes_beside(rest, form.value, problem)):
                return dataclasses.replace(form, constants=Constants.LEADING)
    raise NoClosedFormError("more terms have the leading order than the weights determine")


def _check_powers_lead(core: Expr, terms: list[Term], form: ClosedForm, problem: Problem) -> None:
    """The powers fix the tuning, and so its logarithm, only if no term in that logarithm alone is as large."""
    untuned = core.as_independent(*problem.tune, as_Add=True)[0]
    in_logs = sympy.expand(sympy.Add(*(term.coefficient for term in terms if not term.varies)) - untuned)
    if in_logs != 0 and not vanishes_beside(in_logs, form.value, problem):
        raise NoClosedFormError("a logarithm of the tuning is among the terms that lead")


def _least_sum(outer: Expr, core: Expr, problem: Problem, order: RateResult | None, signs: Signs) -> ClosedForm:
    bound_by = order.binding if order else ()
    binding = [limit for limit in problem.subject_to if limit.sign == "=" or limit.to_sympy() in bound_by]
    for limit in binding:
        _check_can_be_divided(limit, problem, signs)
    try:
        terms = terms_of(core, problem.tune)
        form = least_sum([term for term in terms if term.varies], binding, problem.tune, signs)
    except NoClosedFormError:
        # A factor 1 + o(1) in the core is one in the bound, unless the core is an exponent.
        is_exponent = any(power.exp.has(CORE) for power in outer.atoms(sympy.Pow, sympy.exp))
        if order is None or order.cases[1:] or problem.scales[1:] or is_exponent:
            raise
        terms = terms_of(_with_logs_at(core, problem, order), problem.tune)
        form = _leading([term for term in terms if term.varies], binding, problem, signs)
        _check_powers_lead(core, terms, form, problem)
    fixed = sympy.Add(*(term.coefficient for term in terms if not term.varies))
    slack = [limit for limit in problem.subject_to if limit not in binding]
    form = dataclasses.replace(form, value=form.value + fixed, provisos=_provisos(slack, form.choice, signs))
    if not fixed.is_nonnegative:
        form = dataclasses.replace(form, weights=())
    in_the_way = _in_the_way(problem, slack, form.choice, signs)
    if not in_the_way:
        return form
    if binding or in_the_way[1:] or form.constants is Constants.LEADING:
        raise NoClosedFormError(f"the constraint {format_rate(in_the_way[0].to_sympy())} may bind")
    return _on_the_edge(form, core, in_the_way[0], problem, signs)


def _inside(outer: Expr, value: Expr) -> Expr:
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*((_inside(outer, piece), where) for piece, where in value.args), evaluate=False)
    return outer.xreplace({CORE: value})


def _check_is_allowed(form: ClosedForm, problem: Problem) -> None:
    """Refuse a tuning that is ruled out as the variables go on, or that a hidden constant could rule out."""
    for proviso in form.provisos:
        if not isinstance(proviso, sympy.Eq) and holds_in_the_end(problem, Relation(proviso.gts, "<=", proviso.lts)):
            raise NeverAllowedError(
                f"its closed form holds only where {format_rate(proviso)}, which fails in the limit. If that is "
                "meant, assume it, and name its symbols in grow or shrink"
            )
    for limit in (limit for limit in problem.subject_to if "~" in limit.sign):
        tuned = _at(limit, form.choice)
        is_simple = limit.sign == "<~" and len(tuned.symbols & problem.variables) == 1
        if not is_simple or not vanishes_beside(tuned.left, tuned.right, problem):
            shown = format_rate(limit.to_sympy())
            raise NoClosedFormError(f"the constraint {shown} holds only up to a constant, and may bind")


def closed_form(problem: Problem, order: RateResult | None, *, exponents_only: bool = False) -> ClosedForm:
    """The least value of the bound with its constant. `order` says which constraints bind and which terms lead."""
    if problem.bound.has(Polylog) or not problem.exact:
        raise NoClosedFormError("part of it is known only up to a constant")
    if problem.integers:
        raise NoClosedFormError(f"{problem.integers[0]} is a whole number")
    if problem.on_grids:
        raise NoClosedFormError(f"{problem.on_grids[0]} moves in steps")
    if problem.slack:
        raise NoClosedFormError("part of it was replaced by an upper bound")
    if exponents_only and len(problem.tune) != 1:
        raise NoClosedFormError("it is not a Chernoff bound")
    signs = Signs(problem)
    if not problem.tune:
        if broken := _in_the_way(problem, problem.subject_to, {}, signs):
            raise NoClosedFormError(f"the constraint {format_rate(broken[0].to_sympy())} may not hold")
        return ClosedForm(problem.bound, {}, "Nothing is tuned.", provisos=_provisos(problem.subject_to, {}, signs))
    if sympy.count_ops(problem.bound) > _MOST_OPERATIONS:
        raise NoClosedFormError(f"it has more than {_MOST_OPERATIONS} operations")
    positive_logs = {sympy.log(symbol): -sympy.log(1 / symbol) for symbol in problem.shrink}
    outer, core = peeled(problem.bound.xreplace(positive_logs), problem.tune, signs)
    form = least_exponent(core, problem.tune[0], signs) if len(problem.tune) == 1 else None
    if form:
        form = _clipped(form, core, problem, signs)
    elif exponents_only:
        raise NoClosedFormError("it is not a Chernoff bound")
    else:
        form = _least_sum(outer, core, problem, order, signs)
    _check_is_allowed(form, problem)
    # The weights bound the inner sum, which is the bound only where nothing is around it.
    return dataclasses.replace(form, value=_inside(outer, form.value), weights=form.weights if outer == CORE else ())


@dataclass(frozen=True, repr=False)
class ClosedFormCertificate(Certificate):
    """`choice` brings `bound` down to `rate`, constant included, and no tuning does better."""

    _order: RateResult | None = field(default=None, compare=False)

    def verify(self) -> bool:
        """Derive the closed form again, with its tests of sign, and compare."""
        try:
            form = closed_form(dataclasses.replace(self._problem, bound=self.bound), self._order)
        except NoClosedFormError:
            return False
        return bool((form.value, ByName(form.choice), form.weights) == (self.rate, self.choice, self.weights))


def _checks(problem: Problem, form: ClosedForm) -> tuple[Check, Check]:
    is_leading = form.constants is Constants.LEADING
    try:
        numerical = confirm_least_value(
            question_of(problem), form.value, form.choice, leading=is_leading, provisos=form.provisos
        )
    except DisagreementError as reason:
        raise UnconfirmedError(disagreement(reason)) from None
    return Check(CERTIFICATE, Status.HOLDS, Evidence.PROOF, form.argument), numerical


def _logs_taken_positive(problem: Problem, form: ClosedForm) -> list[str]:
    """`Signs` counts a logarithm as positive unless it is known not to be, and a closed form rests on its signs."""
    signs = Signs(problem)
    logs = [log for log in sorted(problem.bound.atoms(sympy.log), key=str) if not log.has(*problem.tune)]
    open_logs = [log for log in logs if signs.of(log.args[0] - 1) is None and signs.of(log) == 1]
    several = [log for log in open_logs if len(log.free_symbols & problem.variables) != 1]
    return [f"{format_rate(log)} is taken to be positive." for log in several if form.choice]


def exact_result(problem: Problem, form: ClosedForm, order: RateResult | None) -> RateResult:
    """The closed form as a result that has passed the numerical witness."""
    choice = ByName({symbol.name: value for symbol, value in form.choice.items()})
    binding = order.binding if order else ()
    notes = [*problem.notes, *form.notes, *_logs_taken_positive(problem, form)]
    if order and form.constants is Constants.LEADING:
        notes += [note for note in order.notes if FLOORED in note]
    strict = (_at(limit, form.choice) for limit in problem.subject_to if limit.sign == "<")
    if any(limit.left == limit.right for limit in strict):
        notes.append(NOT_ATTAINED)
    for proviso in form.provisos:
        notes.append(f"{PROVISO} {format_rate(proviso)}. Elsewhere the least value may be larger.")
    return RateResult(
        bound=problem.bound,
        rate=form.value,
        choice=choice,
        grow=problem.grow,
        shrink=problem.shrink,
        assume=tuple(relation.to_sympy() for relation in problem.assume if relation.symbols),
        subject_to=tuple(relation.to_sympy() for relation in problem.subject_to),
        cases=(Case(sympy.true, form.value, choice, ByName({}), binding, form.weights),),
        ranges=ByName({}),
        binding=binding,
        thresholds=(),
        regimes=(),
        certificate=ClosedFormCertificate(problem.bound, form.value, choice, form.weights, problem, (), (), order),
        notes=tuple(notes),
        _problem=problem,
        _implied=order._implied if order else (),
        _question=question_of(problem),
        checks=_checks(problem, form),
        constants=form.constants,
        _provisos=form.provisos,
    )
