"""Judge a claimed rate in one case of the parameters. A verdict needs a proof or a counterexample."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Relation, replace
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.forms import expression_of, rate_expression, single
from besovicl.rates.orders.monomials import ONE
from besovicl.rates.orders.parameters import Parameters, Undecided
from besovicl.rates.problem.isolation import is_exact
from besovicl.rates.problem.model import Model, build_model
from besovicl.rates.problem.room import check_logs
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.sums import exact_gap
from besovicl.rates.problem.taylor import tends_to_zero
from besovicl.rates.problem.translate import domain_of, variable_monomials
from besovicl.rates.proof.attainment import (
    Choice,
    attains,
    gives_kept_factors,
    loses_only_a_constant,
    meets_exactly,
    tuned_translator,
)
from besovicl.rates.proof.certificate import weights_of
from besovicl.rates.proof.pieces import at_tuning
from besovicl.rates.referee.claimed import ClaimedOrder, read_claim
from besovicl.rates.search.counterexamples import Counterexample, counterexample, parameter_point
from besovicl.rates.search.slack import is_best_as_typed
from besovicl.rates.search.solution import Solution, UncertifiedError, solve_case

BY_A_CONSTANT = "Constant factors count in that constraint."


class Verdict(StrEnum):
    """What a bound says of a claimed rate, from the worst to the best.

    Examples
    --------
    >>> Verdict.LOOSE == "loose"
    True
    """

    DOES_NOT_FOLLOW = "does-not-follow"
    INCONCLUSIVE = "inconclusive"
    LOOSE = "loose"
    OPTIMAL = "optimal"


HOLDS = (Verdict.OPTIMAL, Verdict.LOOSE)


@dataclass(frozen=True)
class Judgement:
    """The verdict in one case of the parameters.

    `solution` is the optimum there, and `rest` the optimum over the variables that the given tuning leaves out. A claim
    that does not follow has a `counterexample`, unless it only lacks a kept constant.
    """

    verdict: Verdict
    detail: str
    factor: Expr | None = None
    terms: tuple[Expr, ...] = ()
    rate: Expr | None = None
    counterexample: Counterexample | None = field(default=None, compare=False)
    solution: Solution | None = field(default=None, compare=False)
    rest: Solution | None = field(default=None, compare=False)
    notes: tuple[str, ...] = ()
    """How the claim and the tuning were read."""
    lacking: Expr | None = None
    """A factor in the kept constants that the claim was not shown to cover. It refutes only if it is unbounded."""


def _beyond_reach(solution: Solution, claim: ClaimedOrder, opening: str) -> Judgement | None:
    """The judgement that the best of the allowed tunings falls short of the claim."""
    domain = solution.model.domain
    if (found := claim.outrun_by(solution.rate, solution.model.problem.bound)) is None:
        return None
    winner = solution.winners[0]
    witness = winner.witnesses[0]
    if len(winner.witnesses) > 1:
        witness = next((item for item in winner.witnesses if claim.outrun_by(single(item.value))), witness)
    terms = tuple(weights_of(domain, winner.branch, witness).terms)
    shown = " and ".join(map(format_rate, terms))
    least = format_rate(rate_expression(domain, solution.rate))
    detail = f"{opening} {least}, which exceeds the claim{found.when}. In the way: {shown}."
    return Judgement(Verdict.DOES_NOT_FOLLOW, detail, terms=terms, counterexample=found)


def _tuned_constraints(model: Model, choice: Choice) -> Iterator[tuple[Relation, Relation, Expr]]:
    """Each constraint that the tuning settles: as it is, with the tuning put in, and its name."""
    named = dict(model.constraints) | {relation: relation.to_sympy() for relation in model.implied}
    for relation, shown in named.items():
        tuned = Relation(replace(relation.left, choice), relation.sign, replace(relation.right, choice))
        if tuned.symbols.isdisjoint(model.problem.tune):
            yield relation, tuned, shown


def _broken(shown: Expr, found: Counterexample) -> Judgement:
    detail = f"The tuning breaks the constraint {format_rate(shown)}{found.when}."
    return Judgement(Verdict.DOES_NOT_FOLLOW, detail, terms=(shown,), counterexample=found)


def _broken_in_order(model: Model, choice: Choice, claim: ClaimedOrder) -> Judgement | None:
    translator = tuned_translator(model, model.domain)
    for _, tuned, shown in _tuned_constraints(model, choice):
        ratio = translator.constraint(tuned)
        if found := counterexample(model.problem, model.domain, ratio, single(ONE), claim.expression, *choice.values()):
            return _broken(shown, found)
    return None


def _broken_exactly(model: Model, choice: Choice, claim: ClaimedOrder) -> Judgement | None:
    """A constraint whose constants matter is broken if its sides are the wrong way round."""
    translator = tuned_translator(model, model.domain)
    for relation, tuned, shown in _tuned_constraints(model, choice):
        if relation not in model.sensitive:
            continue
        gap = translator.try_signed(exact_gap(translator, tuned.left, tuned.right))
        if gap is None or gap.sign == 0 or (gap.sign > 0 and relation.sign != "="):
            continue
        if found := _any_path(model, claim.expression, *choice.values()):
            broken = _broken(shown, found)
            return dataclasses.replace(broken, detail=f"{broken.detail} {BY_A_CONSTANT}")
    return None


def _any_path(model: Model, *formulas: Expr) -> Counterexample | None:
    """Some way for the variables to go far out, for a fault that shows on every one."""
    variables = variable_monomials(model.problem)
    sizes = tuple(atom.monomial for symbol in model.problem.scales for atom in variables[symbol])
    return counterexample(model.problem, model.domain, (sizes,), single(ONE), *formulas)


def _large_terms(model: Model, choice: Choice, claim: ClaimedOrder) -> Judgement | None:
    """The terms of the bound that exceed the claim once the whole tuning is put in."""
    if len(choice) < len(model.problem.tune):
        return None
    translator, domain = tuned_translator(model, model.domain, keep=True), model.domain
    terms = model.problem.bound.as_ordered_terms()
    signed = {term: translator.try_signed(replace(term, choice)) for term in terms}
    if any(found and found.sign < 0 for found in signed.values()):  # Then a large term may cancel.
        signed = {model.problem.bound: translator.try_signed(replace(model.problem.bound, choice))}
    large, first = {}, None
    for term, order in signed.items():
        if order and order.sign > 0 and (found := claim.outrun_by(order.size, *choice.values())):
            size = format_rate(rate_expression(domain, forms.simplified(domain, order.size)))
            large[term] = f"{format_rate(term)} is of order {size}, which exceeds the claim{found.when}"
            first = first or found
    detail = f"At this tuning {'; '.join(large.values())}."
    return Judgement(Verdict.DOES_NOT_FOLLOW, detail, terms=tuple(large), counterexample=first) if large else None


def _judge_tuning(model: Model, choice: Choice, claim: ClaimedOrder) -> tuple[Judgement | None, Solution | None]:
    """The tuning's fault, or None if it gives the claim; and the optimum over the variables it leaves out."""
    problem = model.problem
    if len(choice) == len(problem.tune) and attains(model, choice, claim.order):
        # A tuning such as N = n - 1 can force the argument of log(n/N) towards 1, which no product of powers does.
        values = sympy.Tuple(*choice.values())
        has_exponential = not all(problem.is_constant(power.exp) for power in values.atoms(sympy.Pow, sympy.exp))
        may_force = problem.bound.has(sympy.log) and (values.has(sympy.Add) or has_exponential)
        return (_large_terms(model, choice, claim) if may_force else None), None
    try:
        for check in (_broken_in_order, _large_terms, _broken_exactly):
            if fault := check(model, choice, claim):
                return fault, None
        left_out = tuple(symbol for symbol in problem.tune if symbol not in choice)
        rest = solve_case(dataclasses.replace(problem.substituted(choice), tune=left_out), model.domain.parameters)
        if claim.covers(rest.rate) and _completes(model, choice, rest):
            return None, rest
        fault = _beyond_reach(rest, claim, "With this tuning the bound is at least")
    except LimitError:
        raise
    except InputError as error:
        return _broken_exactly(model, choice, claim) or Judgement(Verdict.INCONCLUSIVE, str(error)), None
    return fault or Judgement(Verdict.INCONCLUSIVE, "The claim was neither proved nor refuted at this tuning."), rest


def _completes(model: Model, choice: Choice, rest: Solution) -> bool:
    """Whether the tuning, with the best values of the other variables, meets the constraints wherever it must."""
    if not model.sensitive and not (model.exponentials and model.problem.subject_to) and not rest.requires:
        return True
    whole = {symbol: at_tuning(value, rest.choice) for symbol, value in choice.items()} | dict(rest.choice)
    return attains(model, whole, rest.rate)


def _judge_rate(solution: Solution, claim: ClaimedOrder) -> Judgement:
    domain = solution.model.domain
    best, claimed = claim.visible(solution.rate), forms.simplified(domain, claim.visible(claim.order))
    follows, sharp = claim.covers(solution.rate), claim.lies_within(solution.rate)
    factor = sympy.powsimp(rate_expression(domain, claimed) / rate_expression(domain, best))
    if len(claim.parts) > 1:
        factor = claim.expression / rate_expression(domain, solution.rate)
    elif len(forms.terms_of(best)) == len(forms.terms_of(claimed)) == 1:
        factor = expression_of(domain, domain.clean(claimed[0][0] / best[0][0]))
    in_constants = solution.model.problem.is_constant(factor)
    if follows and sharp:
        logs = " up to the logarithms that it leaves open" if claim.has_open_logs else ""
        return Judgement(Verdict.OPTIMAL, f"The claim is optimal for this bound{logs}.")
    if follows and (in_constants or claim.outruns(solution.rate)):
        return Judgement(
            Verdict.LOOSE, f"The claim follows, but is loose by a factor of {format_rate(factor)}.", factor
        )
    if follows:
        return Judgement(Verdict.INCONCLUSIVE, "The claim follows, but was not shown to be either optimal or loose.")
    if factor == 0:
        return Judgement(Verdict.INCONCLUSIVE, "The claim is 0 here, which has no order to compare.")
    if in_constants:
        detail = f"The claim lacks a factor of {format_rate(1 / factor)}."
        return Judgement(Verdict.DOES_NOT_FOLLOW, detail, lacking=1 / factor)
    return _beyond_reach(solution, claim, "No tuning does better than") or Judgement(
        Verdict.INCONCLUSIVE, f"The claim is {format_rate(factor)} times the optimum, which may be large or small."
    )


def _for_the_bound_as_typed(model: Model, tuning: Choice | Solution, judgement: Judgement) -> Judgement:
    """exp(-x t) in place of (1 - x)^t shows that a claim follows, but the converse only where x² t is bounded."""
    if judgement.verdict not in (Verdict.DOES_NOT_FOLLOW, Verdict.OPTIMAL):
        return judgement
    if is_best_as_typed(tuning) if isinstance(tuning, Solution) else loses_only_a_constant(model, tuning):
        return judgement
    caveat = "The bound as typed may be smaller than that, so this is not settled."
    return Judgement(Verdict.INCONCLUSIVE, " ".join([*model.problem.notes, judgement.detail, caveat]))


def _readings(model: Model, choice: Choice, claim: ClaimedOrder, verdict: Verdict) -> tuple[str, ...]:
    translator = tuned_translator(model, model.domain)
    for value in choice.values():
        translator.try_signed(value)
    notes = [*claim.notes, *translator.notes]
    for relation, _, shown in _tuned_constraints(model, choice) if verdict in HOLDS else ():
        if is_exact(relation) and not _is_met(model, choice, relation):
            notes.append(f"The tuning is held to {format_rate(shown)} only up to a constant factor.")
    return tuple(notes)


def _is_met(model: Model, choice: Choice, relation: Relation) -> bool:
    try:
        return relation in model.implied or meets_exactly(model, model.domain, choice, relation)
    except Undecided:
        return False


def _forced_to_one(model: Model, choice: Choice) -> Expr | None:
    """An argument whose logarithm the model floors, but which the tuning takes to 1."""
    translator = tuned_translator(model, model.domain)
    for argument in model.floored:
        gap = translator.try_signed(argument.xreplace(choice) - 1) if argument.has(*choice) else None
        if gap is not None and (gap.sign == 0 or tends_to_zero(translator, gap.size)):
            return argument
    return None


def _with_kept_factors(model: Model, choice: Choice, claim: ClaimedOrder, judgement: Judgement) -> Judgement:
    """Beside an exponential, a tuning of the right order may still miss the claim's power of a kept constant."""
    if judgement.verdict not in HOLDS or gives_kept_factors(model, choice, claim.order):
        return judgement
    kept = " and ".join(map(str, model.problem.keep))
    detail = f"The claim follows in the variables, but the tuning was not shown to give its factor in {kept}."
    return Judgement(Verdict.INCONCLUSIVE, f"{detail} To judge the order alone, leave out keep.")


def judge(problem: Problem, claim: Expr, choice: Choice, parameters: Parameters) -> Judgement:
    """The verdict in one case. Nothing is held against a claim in a case that may hold no parameters at all."""
    maybe_empty = Judgement(Verdict.INCONCLUSIVE, "No values of the parameters were found here, nor ruled out.")
    try:
        judgement = _judge(problem, claim, choice, parameters)
    except LimitError:
        raise
    except InputError:
        if parameters.conditions and parameter_point(problem, parameters) is None:
            return maybe_empty
        raise
    if (
        judgement.verdict is Verdict.OPTIMAL
        or judgement.counterexample
        or parameter_point(problem, parameters) is not None
    ):
        return judgement
    return dataclasses.replace(maybe_empty, rate=judgement.rate, solution=judgement.solution)


def _judge(problem: Problem, claim: Expr, choice: Choice, parameters: Parameters) -> Judgement:
    try:
        solution = solve_case(problem, parameters)
    except UncertifiedError as error:
        model = build_model(problem, domain_of(problem, parameters))
        claimed = read_claim(model, claim)
        fault, rest = _judge_tuning(model, choice, claimed) if choice else (None, None)
        opening = "The claim follows from this tuning, but the optimum is not known. " if choice else ""
        judgement = fault or Judgement(Verdict.INCONCLUSIVE, opening + str(error))
        notes = (*model.notes, *_readings(model, choice, claimed, judgement.verdict))
        return dataclasses.replace(_for_the_bound_as_typed(model, choice, judgement), rest=rest, notes=notes)
    model, claimed = solution.model, read_claim(solution.model, claim)
    check_logs(tuned_translator(model, model.domain), {}, claim, *choice.values())
    judgement = _judge_rate(solution, claimed)
    reachable = judgement.verdict in HOLDS
    judgement = _for_the_bound_as_typed(model, solution, judgement)
    fault, rest = _judge_tuning(model, choice, claimed) if choice else (None, None)
    if fault:
        fault = _for_the_bound_as_typed(model, choice, fault)
        if reachable:
            judgement = dataclasses.replace(fault, detail=f"{fault.detail} The best tuning gives the claim in order.")
        elif fault.verdict is Verdict.DOES_NOT_FOLLOW:
            judgement = fault
    is_refuted_as_typed = fault is not None and fault.verdict is Verdict.DOES_NOT_FOLLOW
    if not is_refuted_as_typed and (argument := _forced_to_one(model, choice)) is not None:
        detail = f"This tuning takes {format_rate(sympy.log(argument))} to 0, but the optimum counts it as at least 1."
        judgement = Judgement(Verdict.INCONCLUSIVE, f"{detail} Put the tuning into the bound, and judge that.")
    judgement = _with_kept_factors(model, {**(rest or solution).choice, **choice}, claimed, judgement)
    return dataclasses.replace(
        judgement,
        rate=rate_expression(model.domain, solution.rate),
        solution=solution,
        rest=rest,
        notes=(*solution.notes, *_readings(model, choice, claimed, judgement.verdict)),
    )
