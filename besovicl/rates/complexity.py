"""Invert a bound: the least sample size, or number of steps, that brings it down to a target."""

import dataclasses
import functools
from collections.abc import Mapping

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Formula, Macros, Relation, parse_name, read_formula, split_chains
from besovicl.formula.printing import format_rate
from besovicl.rates.claims import CONSTANTS_IGNORED, referee
from besovicl.rates.judging.reading import read_claimed
from besovicl.rates.optimize import at_size
from besovicl.rates.problem.statement import Items, Problem
from besovicl.rates.problem.values import specialised
from besovicl.rates.records import ByName, Goal
from besovicl.rates.request import Request, listed
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.rate import RateResult
from besovicl.rates.targets import for_size, least_order, vanishes, without_main_term

_DEFAULT_TARGET = "epsilon"


def _names(items: Items, macros: Macros) -> list[str]:
    pieces = [part for item in listed(items) for part in (item.split(",") if isinstance(item, str) else [item])]
    return [parse_name(piece, macros) for piece in pieces]


def _target(problem: Problem, target: object) -> Formula:
    given = target if target is not None else problem.claim or _DEFAULT_TARGET
    formula = read_formula(given, problem.vocabulary())
    value = formula.expression
    if value.has(*problem.tune) or not value.free_symbols:
        raise InputError(
            f"The target is an accuracy that tends to 0, such as epsilon or epsilon^2; got {format_rate(value)}."
        )
    if problem.claim is None and value.free_symbols.isdisjoint((problem.bound / value).free_symbols):
        raise InputError(
            f"The bound is read as {format_rate(problem.bound)}, a multiple of the target. Where both sides hold "
            f"{problem.tune[0]}, divide so that only one does."
        )
    if target is None:
        _check_implied_target(problem, formula)
    return formula


def _check_implied_target(problem: Problem, target: Formula) -> None:
    """Refuse a target that was not given, where the text does not bear it out."""
    accuracy = target.expression
    size, shown = problem.tune[0], format_rate(accuracy)
    is_exact = problem.exact and target.exact and "~" not in problem.claim_sign
    fixed, varying = problem.bound.as_independent(*problem.tune, as_Add=True)
    if problem.claim is None:
        if any(term.has(size) and term.has(accuracy) for term in sympy.Add.make_args(varying)):
            raise InputError(
                f"{shown} is in the bound beside {size}, so it may not be the accuracy to reach. Give the target, such "
                f"as delta for a probability."
            )
    elif problem.claim_sign.startswith(">"):
        raise InputError(f"The chain bounds the formula from below. To find the least {size}, write 'bound <= target'.")
    elif is_exact and varying.is_positive and _uses_up(fixed, accuracy):
        raise InputError(
            f"No {size} brings the bound to {shown}: the term {format_rate(fixed)} is at least that. To reach a "
            "multiple of the target, write ≲."
        )


def _uses_up(term: Expr, accuracy: Expr) -> bool:
    return bool((term / accuracy - 1).is_nonnegative)


def inverted(request: Request, target: object, solve_for: object) -> Problem:
    """The problem whose bound is the variable solved for, and whose last constraint is bound <= target."""
    macros = Macros.from_preamble(request.macros)
    name = parse_name(solve_for, macros)
    others = [item for item in _names(request.grow, macros) if item not in (name, "n")]
    may_grow = ["n"] if name != "n" and "n" in _names(request.grow, macros) else []
    # A placeholder shrinks while the bound is read, because the target is not known until then.
    placeholder = "`target`"
    declared = [*_names(request.shrink, macros), placeholder]
    # A variable may stand in the target alone. Until that is read, an idle assumption keeps it known.
    idle = [*declared, *(item for item in others if item.isidentifier())]
    problem = dataclasses.replace(
        request,
        tune=[name, *(item for item in _names(request.tune, macros) if item != name)],
        grow=[*may_grow, *others],
        shrink=declared,
        macros=macros,
        assume=[*listed(request.assume), *(f"{item} > 0" for item in idle)],
    ).read()
    wanted, size = _target(problem, target), problem.tune[0]
    accuracy = wanted.expression
    used = accuracy.free_symbols.union(problem.bound.free_symbols, *(item.symbols for item in problem.subject_to))
    shrink = [symbol for symbol in problem.shrink if symbol in used]
    if accuracy.free_symbols.isdisjoint([*shrink, *problem.grow]):
        shrink += _accuracy_symbols(accuracy, problem)
    is_idle = [fact for fact in problem.assume if fact.left == 0 and fact.right in problem.scales]
    used = used.union(*(fact.symbols for fact in problem.assume if fact not in is_idle))
    used |= {
        problem.vocabulary().symbol(item) for part in problem.vocabulary().parts.values() for item in part.mentions
    }
    if unused := [symbol for symbol in problem.grow if symbol not in used]:
        raise InputError(
            f"'{unused[0]}' is named in grow, but is in neither the bound nor the target as they were read."
        )
    assume = tuple(fact for fact in problem.assume if fact not in is_idle)
    problem = dataclasses.replace(problem, shrink=tuple(shrink), assume=assume)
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
    in_exponents = set().union(*(power.exp.free_symbols for power in accuracy.atoms(sympy.Pow, sympy.exp)))
    candidates = accuracy.free_symbols - in_exponents - set(problem.keep)
    if len(candidates) > 1:
        candidates &= {problem.vocabulary().symbol(_DEFAULT_TARGET)}
    if len(candidates) != 1:
        raise InputError(f"Name in shrink the symbol of the target {format_rate(accuracy)} that tends to 0.")
    return list(candidates)


def _fixed_accuracy(problem: Problem) -> list[str]:
    """With the target δ, the answer for exp(-nε²) is log(1/δ), and its reader will miss the ε."""
    accuracy = problem.vocabulary().symbol(_DEFAULT_TARGET)
    if accuracy not in problem.symbols or accuracy in (*problem.variables, *problem.keep):
        return []
    return [f"{accuracy} is taken as a constant. To see how the answer depends on it, name it in shrink."]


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
    as_typed = (*limits, Relation(sympy.S.One, "<=", size), dataclasses.replace(reached, sign="<="))
    result = at_size(result, dataclasses.replace(problem, subject_to=as_typed), sizes)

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


def _sufficient_size(claim: object, problem: Problem) -> object:
    """The right side of 'n ≳ ...', which is how papers say that a size is enough."""
    chains = split_chains(claim, problem.vocabulary().macros) if isinstance(claim, str) else []
    if len(chains) == 1 and [link.sign[0] for link in chains[0].links] == [">"]:
        left, right = chains[0].sides
        if not left.text or read_formula(left, problem.vocabulary()).expression == problem.bound:
            return right
    return claim


def check_size_claim(
    request: Request, *, target: object, solve_for: object, claim: object, choice: object, at: Mapping[str, object]
) -> ClaimResult:
    """Judge a claim that some order of the variable solved for is enough to reach the target."""
    problem = least_order(inverted(request, target, solve_for))._problem
    reached = problem.subject_to[-1]
    result = referee(problem, _sufficient_size(claim, problem), choice, at)
    note = (
        f"The claim and the optimum are orders of {problem.bound} that bring the bound to {format_rate(reached.right)}."
    )
    notes = ["Constant factors were ignored." if item == CONSTANTS_IGNORED else item for item in result.notes]
    if read_claimed(problem, _sufficient_size(claim, problem), {}).is_lower:
        notes.append("Ω(...) is read as a size that is necessary. For one that is enough, write O(...).")
    return dataclasses.replace(result, bound=reached.left, notes=(note, *notes))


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
    request = Request(bound, tune, grow, shrink, assume, subject_to, keep, define, macros)
    return _least_size(inverted(request, target, solve_for), {} if at is None else at)
