"""Invert a bound: the least sample size, or number of steps, that brings it down to a target."""

import contextlib
import dataclasses
import functools
from collections.abc import Mapping

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Macros, Relation, canonical_name, parse_name, read_formula, replace, split_chains
from besovicl.formula.links import DEFAULT_TARGET
from besovicl.formula.printing import format_rate
from besovicl.rates.accuracy import uses_up, with_target
from besovicl.rates.claims import CONSTANTS_IGNORED, referee
from besovicl.rates.judging.orders import NOT_MET, with_other_cases_open, with_verdict, withdrawn
from besovicl.rates.judging.reading import Claimed, read_claimed, read_tuning
from besovicl.rates.optimize import at_size
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.statement import Items, Problem, exponents_of
from besovicl.rates.problem.values import specialised
from besovicl.rates.records import ByName, Goal
from besovicl.rates.referee.judgement import HOLDS, Verdict
from besovicl.rates.request import Request, listed
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.lines import relation_text
from besovicl.rates.results.rate import RateResult
from besovicl.rates.search.solution import MET_ONLY
from besovicl.rates.targets import (
    MAY_NEED_MORE,
    ONLY_A_MULTIPLE,
    for_size,
    has_main_term,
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


def _sufficient_size(claim: object, problem: Problem) -> tuple[object, bool]:
    """The right side of 'n ≳ ...', which is how papers say that a size is enough; and whether it is only an order."""
    chains = split_chains(claim, problem.vocabulary().macros) if isinstance(claim, str) else []
    if len(chains) == 1 and [link.sign[0] for link in chains[0].links] == [">"]:
        left, right = chains[0].sides
        if not left.text or read_formula(left, problem.vocabulary()).expression == problem.bound:
            return right, chains[0].links[0].sign not in (">", ">=")
    return claim, False


def _with_its_constant(problem: Problem, claimed: Claimed, result: ClaimResult, *, is_order: bool) -> ClaimResult:
    """A claim may state a constant that counts: beside 1 + o(1), or on a size in an exponent, where it sets a power."""
    size, reached = problem.bound, problem.subject_to[-1]
    budgets = [item for item in problem.subject_to[:-2] if size in item.symbols and "~" not in item.sign]
    limited = {symbol for item in budgets for symbol in item.symbols.intersection(problem.tune)}
    in_exponent = exponents_of(reached.left).has(size, *limited)  # As in exp(-k), with k <= n/100.
    is_written_out = claimed.is_exact and not is_order and claimed.expression.free_symbols <= problem.symbols
    outgrows_any_constant = result.verdict is Verdict.LOOSE and not problem.scales[1:]
    has_constant = is_written_out and not outgrows_any_constant
    if result.verdict not in HOLDS or not (claimed.is_leading or (in_exponent and has_constant)):
        return result
    tuning = {**result.best_choice, **result.choice}
    point = {symbol: tuning.get(symbol.name, symbol) for symbol in problem.tune[1:]}

    def is_met(limit: Relation) -> bool:
        left, right = (side.xreplace(point).xreplace({size: claimed.expression}) for side in (limit.left, limit.right))
        return holds_in_the_end(problem, Relation(left, limit.sign, right))

    needed = [dataclasses.replace(reached, sign="<=" if claimed.is_leading else "<~"), *budgets]
    if not claimed.is_lower and problem.exact and all(map(is_met, needed)):
        return result
    detail = f"The claim's constant matters, and was not shown to be right. As O(...): {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _stays_enough(
    problem: Problem, size: object, choice: object, at: Mapping[str, object], result: ClaimResult
) -> bool:
    """Whether a size above the least one reaches the target too. A term or a limit may rise with the size."""
    *limits, _, reached = problem.subject_to
    variable = problem.bound
    if not any(variable in limit.symbols for limit in limits) and reached.left.diff(variable).is_nonpositive:
        return True
    if has_main_term(reached.right, problem):  # A multiple of 1 + ε says nothing.
        return False
    at_least = Relation(read_claimed(problem, size, {}).expression, "<~", variable)
    try:
        there = referee(dataclasses.replace(problem, subject_to=(at_least, *problem.subject_to)), size, choice, at)
    except InputError:
        return False
    assumed = {note for note in there.notes if note.startswith((MET_ONLY, NOT_MET))}
    return there.verdict is Verdict.OPTIMAL and assumed <= set(result.notes)


def _with_room_left(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """A tuning such as h = 5ε has the right order for h + 1/(nh) ≤ ε, but no size makes up for its constant."""
    reached = problem.subject_to[-1]
    if result.verdict not in HOLDS or claimed.is_lower or not (problem.exact and claimed.is_tuning_exact):
        return result
    fixed, varying = replace(reached.left, claimed.tuning).as_independent(*problem.tune, as_Add=True)
    if not (varying.is_positive and uses_up(fixed, reached.right)):
        return result
    detail = (
        f"At this tuning the term {format_rate(fixed)} uses up the target, so only a multiple of that is reached. "
        f"With the tuning as an order: {result.detail}"
    )
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _without_overshoot(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """n = 5/ε² has an order that is enough for 1/n + nε³ ≤ ε, but its constant takes the second term past ε."""
    reached, size = problem.subject_to[-1], problem.bound
    if result.verdict not in HOLDS or claimed.is_lower or not (problem.exact and claimed.is_exact):
        return result
    rising = (term for term in sympy.Add.make_args(reached.left) if term.diff(size).is_positive)
    term = next((item for item in rising if uses_up(item.xreplace({size: claimed.expression}), reached.right)), None)
    if term is None:
        return result
    detail = f"At this size the term {format_rate(term)} uses up the target. As an order: {result.detail}"
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _among_allowed_sizes(
    problem: Problem, claimed: Claimed, choice: object, at: Mapping[str, object], result: ClaimResult
) -> ClaimResult:
    """'n ≳ x is enough' is not refuted because x is below 1, or below a limit that is assumed of n anyway."""
    if result.verdict is not Verdict.DOES_NOT_FOLLOW or claimed.is_lower:
        return result
    *limits, at_least_one, reached = problem.subject_to
    size = problem.bound
    raised = referee(problem, claimed.expression + 1, choice, at)
    if raised.verdict is not Verdict.DOES_NOT_FOLLOW:
        if claimed.is_two_sided:
            return withdrawn(result, f"The claimed size may be below 1. Add 1 to it. As it stands: {result.detail}")
        notes = (*raised.notes, "The claimed size may be below 1, so 1 is added to it.")
        return dataclasses.replace(raised, notes=notes, readings=result.readings, up_to_logs=result.up_to_logs)
    own = [limit for limit in limits if limit.symbols.intersection(problem.tune) == {size}]
    if not own:
        return result
    others = (limit for limit in limits if limit not in own)
    with contextlib.suppress(InputError):
        freed = dataclasses.replace(problem, subject_to=(*others, at_least_one, reached))
        if referee(freed, claimed.expression + 1, choice, at).verdict is Verdict.DOES_NOT_FOLLOW:
            return result
    shown = " and ".join(map(relation_text, own))
    return withdrawn(result, f"The claim may be enough where {shown} holds too. If it must imply that: {result.detail}")


def _for_the_target_itself(claimed: Claimed, result: ClaimResult) -> ClaimResult:
    """The least size for a multiple of the target is necessary for the target, but need not be enough for it."""
    is_settled = (result.verdict in HOLDS) == claimed.is_lower and not claimed.is_two_sided
    if result.verdict is Verdict.INCONCLUSIVE or (is_settled and result.verdict is not Verdict.OPTIMAL):
        return result
    return withdrawn(result, f"{MAY_NEED_MORE} If a multiple of it is enough, write ≲. Then: {result.detail}")


def check_size_claim(
    request: Request, *, target: object, solve_for: object, claim: object, choice: object, at: Mapping[str, object]
) -> ClaimResult:
    """Judge a claim that some order of the variable solved for is enough to reach the target."""
    least = least_order(inverted(request, target, solve_for))
    problem = least._problem
    reached = problem.subject_to[-1]
    size, is_order = _sufficient_size(claim, problem)
    result = referee(problem, size, choice, at)
    claimed = read_claimed(problem, size, {})
    result = _among_allowed_sizes(problem, claimed, choice, at, result)
    result = _with_its_constant(problem, claimed, result, is_order=is_order)
    states_a_size = (size is not claim or claimed.is_equality) and not is_order  # A bare formula is an order.
    result = _without_overshoot(problem, claimed, result) if states_a_size else result
    result = _with_room_left(problem, read_claimed(problem, size, choice), result)
    result = _for_the_target_itself(claimed, result) if MAY_NEED_MORE in least.notes else result
    if (
        result.verdict is Verdict.LOOSE
        and not claimed.is_lower
        and not _stays_enough(problem, size, choice, at, result)
    ):
        detail = "The claim is above the least size, but the target was not shown to be met at the claimed size itself."
        result = with_verdict(result, Verdict.INCONCLUSIVE, detail)
    note = (
        f"The claim and the optimum are orders of {problem.bound} that bring the bound to {format_rate(reached.right)}."
    )
    notes = ["Constant factors were ignored." if item == CONSTANTS_IGNORED else item for item in result.notes]
    notes += [item for item in least.notes if item.startswith(ONLY_A_MULTIPLE)]
    if result.choice and result.verdict in HOLDS:
        notes.append(
            f"This tuning reaches a constant multiple of {format_rate(reached.right)}, and may not reach that."
        )
    if claimed.is_lower:
        notes.append("Ω(...) is read as a size that is necessary. For one that is enough, write O(...).")
    return dataclasses.replace(
        with_other_cases_open(result),
        bound=reached.left,
        notes=(note, *notes, *_fixed_accuracy(problem)),
        _given=result._given[:-2],  # The last two are the target, and that the size is at least 1.
        _wording="necessary size" if claimed.is_lower else "sufficient size",
        _goal=Goal(problem.bound, reached.right),
    )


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
