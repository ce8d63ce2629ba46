"""Invert a bound: the least sample size, or number of steps, that brings it down to a target."""

import dataclasses
import functools
from collections.abc import Mapping

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Macros, Relation, canonical_name, parse_name, split_chains
from besovicl.formula.links import DEFAULT_TARGET
from besovicl.formula.printing import format_rate
from besovicl.rates.accuracy import with_target
from besovicl.rates.judging.reading import read_tuning
from besovicl.rates.optimize import at_size
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.statement import Items, Problem, exponents_of
from besovicl.rates.problem.values import specialised
from besovicl.rates.records import ByName, Goal
from besovicl.rates.request import Request, listed
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.rate import RateResult
from besovicl.rates.size_claims import judge_size
from besovicl.rates.targets import (
    for_size,
    least_order,
    vanishes,
    without_main_term,
)


def _names(items: Items, macros: Macros) -> list[str]:
    pieces = [part for item in listed(items) for part in (item.split(",") if isinstance(item, str) else [item])]
    return [parse_name(piece, macros) for piece in pieces]


def _with_stated_tuning(problem: Problem) -> Problem:
    """A tuning that the text states is kept to, so the size is the least one with that tuning."""
    size = canonical_name(problem.tune[0].name)
    stated = {name: value for name, value in problem.stated_choice.items() if name != size}
    values, readings, is_exact = read_tuning(problem, stated)
    limits = [Relation(symbol, "=" if is_exact else "~", value) for symbol, value in values.items()]
    return dataclasses.replace(
        problem,
        subject_to=(*problem.subject_to, *limits),
        readings=(*problem.readings, *readings),
        stated_choice={name: value for name, value in problem.stated_choice.items() if name == size},
    )


def _past_its_shifts(problem: Problem) -> Problem:
    """The size of 1/(n - 2) is meant to be at least 3."""
    size = problem.tune[0]
    divisors = (power.base for power in problem.bound.atoms(sympy.Pow) if power.exp.is_negative)
    shifts = [size - base for base in divisors if (size - base).is_Rational and size - base > 0]
    if not shifts:
        return problem
    least = sympy.floor(max(shifts)) + 1
    note = f"{size} is taken to be at least {least}, so that the bound divides by nothing that is 0 or negative."
    limits = (*problem.subject_to, Relation(least, "<=", size))
    return dataclasses.replace(problem, subject_to=limits, notes=(*problem.notes, note))


def _check_no_term_is_negative(problem: Problem) -> None:
    """log(δ)/n is below any target, but its author meant log(1/δ)/n."""
    for term in sympy.Add.make_args(problem.bound):
        has_a_log = any(not log.has(*problem.tune) for log in term.atoms(sympy.log) if not problem.is_constant(log))
        is_added = not term.could_extract_minus_sign()
        if has_a_log and is_added and holds_in_the_end(problem, Relation(term, "<=", sympy.S.Zero)):
            raise InputError(f"The term {format_rate(term)} is negative. For the size of log(x), write log(1/x).")


def inverted(request: Request, target: object, solve_for: object) -> Problem:
    """The problem whose bound is the variable solved for, and whose last constraint is bound <= target."""
    macros = Macros.from_preamble(request.macros)
    name = parse_name(solve_for, macros)
    others = [item for item in _names(request.grow, macros) if item not in (name, "n")]
    may_grow = ["n"] if "n" not in (name, *_names(request.tune, macros)) and "n" in _names(request.grow, macros) else []
    # A placeholder shrinks while the bound is read, because the target is not known until then.
    placeholder = "`target`"
    declared = [placeholder, *_names(request.shrink, macros)]
    # A variable may stand in the target alone. Until that is read, an idle assumption keeps it known.
    idle = [*declared, *(item for item in others if item.isidentifier())]
    problem = dataclasses.replace(
        request,
        tune=[name, *(item for item in _names(request.tune, macros) if item != name)],
        grow=[*may_grow, *others],
        shrink=declared,
        macros=macros,
        assume=[*listed(request.assume), *(f"{item} > 0" for item in idle)],
    ).read(size=name)
    problem, wanted = with_target(problem, request.bound, target)
    size, accuracy = problem.tune[0], wanted.expression
    used = accuracy.free_symbols.union(problem.bound.free_symbols, *(item.symbols for item in problem.subject_to))
    shrink = [symbol for symbol in problem.shrink if symbol in used]
    if accuracy.free_symbols.isdisjoint([*shrink, *problem.grow]):
        shrink += _accuracy_symbols(accuracy, problem)
    elif (usual := problem.vocabulary().symbol(DEFAULT_TARGET)) not in (*problem.variables, *problem.keep):
        terms = sympy.Add.make_args(sympy.expand_mul(accuracy))
        shrink += [usual] if any(vanishes(part, [usual]) for part in (accuracy, *terms)) else []
    is_idle = [fact for fact in problem.assume if fact.left == 0 and fact.right in problem.scales]
    used = used.union(*(fact.symbols for fact in problem.assume if fact not in is_idle))
    used |= {
        problem.vocabulary().symbol(item) for part in problem.vocabulary().parts.values() for item in part.mentions
    }
    if unused := [symbol for symbol in problem.grow if symbol not in used]:
        raise InputError(
            f"'{unused[0]}' is named in grow, but is in neither the bound nor the target as they were read."
        )
    if found := [symbol.name for symbol in shrink if symbol not in problem.shrink]:
        # So far the accuracy was read as a constant, which a sum, a function or a subscript may not do.
        return inverted(dataclasses.replace(request, shrink=[*listed(request.shrink), *found]), target, solve_for)
    assume = tuple(fact for fact in problem.assume if fact not in is_idle)
    problem = _with_stated_tuning(dataclasses.replace(problem, shrink=tuple(shrink), assume=assume))
    problem = _past_its_shifts(problem)
    _check_no_term_is_negative(problem)
    hides_factor = "~" in problem.claim_sign and target is None
    if not hides_factor:
        problem, accuracy = without_main_term(problem, wanted)
    return dataclasses.replace(
        for_size(problem, size, accuracy),
        exact=problem.exact and wanted.exact and not hides_factor and not _follows_an_order_sign(request, macros),
        soft=problem.soft or wanted.soft,
    )


def _follows_an_order_sign(request: Request, macros: Macros) -> bool:
    """In R ≲ bound, what must reach the target is some multiple of the bound."""
    chains = split_chains(request.bound, macros) if isinstance(request.bound, str) else []
    signs = [link.sign for chain in chains if not chain.lead for link in chain.links]
    return any(sign in ("<~", "~", "<<", "approx", "sim") for sign in signs)


def _accuracy_symbols(accuracy: Expr, problem: Problem) -> list[Expr]:
    """The symbol of the target that tends to 0, where the caller has not declared one."""
    in_exponents = exponents_of(accuracy).free_symbols
    candidates = accuracy.free_symbols - in_exponents - set(problem.keep)
    if len(candidates) > 1:
        candidates &= {problem.vocabulary().symbol(DEFAULT_TARGET)}
    if len(candidates) != 1:
        raise InputError(f"Name in shrink the symbol of the target {format_rate(accuracy)} that tends to 0.")
    (symbol,) = candidates
    if accuracy.diff(symbol).is_negative:
        raise InputError(
            f"The target {format_rate(accuracy)} falls as {symbol} rises. Name {symbol} in grow, or write the target "
            "as epsilon."
        )
    return [symbol]


def _fixed_accuracy(problem: Problem) -> list[str]:
    """With the target δ, the answer for exp(-nε²) is log(1/δ), and its reader will miss the ε."""
    target = problem.subject_to[-1].right
    factors = target.free_symbols if target.free_symbols.isdisjoint(problem.shrink) else set()
    accuracies = {problem.vocabulary().symbol(DEFAULT_TARGET), *(item for item in factors if vanishes(target, [item]))}
    return [
        f"{accuracy} is taken as a constant. To see how the answer depends on it, name it in shrink."
        for accuracy in sorted(accuracies & problem.symbols - {*problem.variables, *problem.keep}, key=str)
    ]


def _least_size(problem: Problem, values: Mapping[str, object]) -> RateResult:
    problem, _, sizes = specialised(problem, values)
    size, reached = problem.tune[0], problem.subject_to[-1]
    irreducible, varying = reached.left.as_independent(*problem.tune, as_Add=True)
    if (
        irreducible.is_positive
        and varying.is_positive
        and problem.is_constant(irreducible)
        and vanishes(reached.right, problem.shrink)
    ):
        reason = (
            f"No {size} brings the bound to {format_rate(reached.right)}: the term {format_rate(irreducible)} is "
            "irreducible. Leave it out to bound the excess over it, or name its symbol in shrink."
        )
        raise InputError(" ".join([*problem.notes, reason]))
    result = least_order(problem)
    *limits, _, reached = result._problem.subject_to
    sign = "<" if problem.claim_sign == "<" else "<="
    as_typed = (*limits, Relation(sympy.S.One, "<=", size), dataclasses.replace(reached, sign=sign))
    result = at_size(result, dataclasses.replace(problem, subject_to=as_typed), sizes, is_size=True)

    def others(by_name: Mapping[str, object]) -> ByName:  # type: ignore[type-arg]
        return ByName({name: value for name, value in by_name.items() if name != size.name})

    def real(binding: tuple[Expr, ...]) -> tuple[Expr, ...]:
        return tuple(relation for relation in binding if relation != reached.to_sympy())

    cases = [
        dataclasses.replace(case, choice=others(case.choice), ranges=others(case.ranges), binding=real(case.binding))
        for case in result.cases
    ]
    return dataclasses.replace(
        result,
        bound=reached.left,
        choice=others(result.choice),
        subject_to=tuple(limit.to_sympy() for limit in limits),
        cases=tuple(cases),
        ranges=others(result.ranges),
        binding=real(result.binding),
        goal=Goal(size, reached.right),
        notes=(*result.notes, *_fixed_accuracy(problem)),
        _solve_at=functools.partial(_least_size, problem),
    )


def check_size_claim(
    request: Request, *, target: object, solve_for: object, claim: object, choice: object, at: Mapping[str, object]
) -> ClaimResult:
    """Judge a claim that some order of the variable solved for is enough to reach the target."""
    least = least_order(inverted(request, target, solve_for))
    result = judge_size(least, claim, choice, at)
    return dataclasses.replace(result, notes=(*result.notes, *_fixed_accuracy(least._problem)))


def sample_complexity(
    bound: str | Expr,
    *,
    tune: Items = (),
    target: str | Expr | None = None,
    solve_for: str | Expr = "n",
    grow: Items = ("n",),
    shrink: Items = (),
    assume: Items = (),
    subject_to: Items = (),
    keep: Items = (),
    at: Mapping[str, object] | None = None,
    define: Items = (),
    macros: str | Macros | None = None,
) -> RateResult:
    """Find the least order of a sample size for which some tuning brings `bound` down to `target`, with a proof.

    Parameters
    ----------
    target
        The accuracy, which tends to 0. By default it is the last side of the bound's chain, or else ``epsilon``.
    solve_for
        The variable to make least: a sample size, a number of steps or a budget. It is at least 1.
    grow, shrink
        Further variables that the answer should follow, such as a dimension or a probability of failure.
    bound, tune, assume, subject_to, keep, at, define, macros
        As in `optimize_rate`.

    Returns
    -------
    RateResult
        `rate` is the least order of `solve_for`, and `choice` is the tuning that goes with it.

    Examples
    --------
    >>> result = sample_complexity("h^2 + 1/(n*h)", tune="h")
    >>> format_rate(result.rate), format_rate(result.choice["h"])
    ('epsilon^(-3/2)', 'sqrt(epsilon)')
    """
    request = Request(bound, tune, grow, shrink, assume, subject_to, keep, define, macros).settled_by(at)
    return _least_size(inverted(request, target, solve_for), {} if at is None else at)
