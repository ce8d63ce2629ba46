"""Referee mode: does a claimed rate follow from a bound, and is it the best that does?"""

import contextlib
import dataclasses
from collections.abc import Mapping

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Macros, Polylog, canonical_name, mentions, replace, split_chains
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.chernoff import POLE
from besovicl.rates.exact.optimum import PROVISO
from besovicl.rates.judging import withdrawals
from besovicl.rates.judging.constants import constant_unknown, differing_powers, judge_value, may_rest_on_a_log
from besovicl.rates.judging.floors import without_floors
from besovicl.rates.judging.lower import judge_in_order
from besovicl.rates.judging.orders import (
    judge_order,
    tuning_of,
    unjudged,
    with_other_cases_open,
    with_verdict,
    withdrawn,
)
from besovicl.rates.judging.reading import Claimed, read_claimed
from besovicl.rates.judging.values import with_allowed_values
from besovicl.rates.optimize import least, without_irreducible
from besovicl.rates.problem.excess import cleared
from besovicl.rates.problem.statement import Items, Problem
from besovicl.rates.problem.values import specialised
from besovicl.rates.records import Constants
from besovicl.rates.referee.judgement import BY_A_CONSTANT, HOLDS, Verdict
from besovicl.rates.remainder import judge_remainder
from besovicl.rates.request import UP_TO_LOGS, Request, listed, sentences
from besovicl.rates.results.claim import ClaimResult
from besovicl.rates.results.lines import roles

CONSTANTS_IGNORED = "Constant factors were ignored. To judge them too, use --exact (exact=True)."
_ONLY_AN_ORDER = "The optimum and the best tuning are shown as orders, without their constants."


def _excess_note(problem: Problem, claimed: Claimed, rate: Expr) -> str | None:
    """Beside an irreducible term any vanishing claim has the right order, so the rest is judged on its own."""
    parts = without_irreducible(problem, rate)
    if parts is None:
        return None
    opening = f"The term {format_rate(parts[0])} is irreducible and swamps the rest."
    constant, claimed_excess = claimed.expression.as_independent(*problem.variables, as_Add=True)
    with contextlib.suppress(InputError):
        if claimed_excess != 0 and constant == parts[0] and not claimed.has_order:
            found = judge_order(parts[1], claimed_excess, claimed.tuning)
            shown = format_rate(claimed_excess)
            return f"{opening} As a claim about the excess over it, {shown} is judged {found.verdict}. {found.detail}"
        return f"{opening} The excess over it is of order {format_rate(least(parts[1], exact=False).rate)}."
    return opening


def _with_hidden_logs(problem: Problem, claimed: Claimed) -> ClaimResult:
    """Where the bound has an Õ, a claim follows only if it does whatever powers of the logarithms that hides."""
    result = judge_in_order(problem, claimed)
    logs = Polylog(*problem.grow, *(1 / symbol for symbol in problem.shrink))
    has_tilde = any(reading.kind == "soft" and reading.text == "Õ" for reading in problem.readings)
    if not has_tilde or logs in sympy.Mul.make_args(claimed.expression):
        return result
    if result.verdict is Verdict.DOES_NOT_FOLLOW and claimed.has_lower_half:
        opened = dataclasses.replace(claimed, expression=claimed.expression * logs)
        if judge_in_order(problem, opened).verdict is not Verdict.DOES_NOT_FOLLOW:
            detail = "The claim depends on the logarithms that the bound hides."
            return withdrawn(result, detail)
    if result.verdict not in HOLDS:
        return result
    if problem.marked is not None and cleared(problem.marked) == problem.bound:
        widest = problem.marked.xreplace(dict.fromkeys(problem.marked.atoms(sympy.Dummy), logs))
        with contextlib.suppress(InputError):
            found = judge_order(dataclasses.replace(problem, bound=widest), claimed.expression, claimed.tuning)
            if found.verdict in HOLDS and (found.verdict is result.verdict or not claimed.is_lower):
                return result
    detail = "The claim holds if the Õ in the bound hides no logarithm. Whatever it hides, that was not shown."
    return with_verdict(result, Verdict.INCONCLUSIVE, detail)


def _from_below(problem: Problem, claimed: Claimed, result: ClaimResult, exact: bool) -> ClaimResult:
    """Withdraw a verdict that has not shown the lower half of a claim."""
    if (
        ((exact and claimed.is_exact) or claimed.is_leading)
        and claimed.is_two_sided
        and result.verdict is Verdict.LOOSE
    ):
        detail = "The claim holds as an upper bound, above the least value. It was not shown to be an equality."
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    if claimed.has_lower_half and problem.from_above and result.verdict in HOLDS:
        detail = (
            "Part of the bound is known only from above, so no lower bound follows. "
            "If that part has its order exactly, as Θ or ≍ would say, the claim holds."
        )
        return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    return result


def _with_order_notes(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult:
    notes = [] if result.rate is None else [_excess_note(problem, claimed, result.rate)]
    if result.verdict in HOLDS:
        notes += [CONSTANTS_IGNORED, differing_powers(problem, claimed.expression / (result.factor or 1))]
    return dataclasses.replace(result, notes=(*result.notes, *filter(None, notes)))


def _by_closed_form(problem: Problem, claimed: Claimed, refusal: InputError, exact: bool) -> ClaimResult:
    """Judge a claim about a bound that has no order to compare, as a Chernoff bound has not."""
    best = least(problem, exact=exact, refusal=refusal)
    blank = unjudged(problem, claimed.expression, claimed.tuning)
    found = judge_value(problem, claimed, best, blank)
    # A claim that fails with its constant may still hold up to one.
    if found.verdict is not Verdict.OPTIMAL and not (exact and claimed.is_exact):
        scope = [note for note in best.notes if note.startswith(PROVISO) or POLE in note]
        advice = "A claim about it can be judged only with its constant: write it out, and use --exact (exact=True)."
        raise InputError(" ".join([f"The least value of this bound is {format_rate(best.rate)}.", *scope, advice]))
    return found


def _has_main_term(problem: Problem, claimed: Claimed, result: ClaimResult) -> bool:
    """Without an O, the 1 of 1 + n is part of an order. It is a main term only where it swamps the rest."""
    swamps = result.verdict is Verdict.OPTIMAL and result.rate is not None and problem.is_constant(result.rate)
    return claimed.main != 0 and (claimed.has_order or swamps)


def _with_leading_constant(problem: Problem, claimed: Claimed, result: ClaimResult) -> ClaimResult | None:
    """A factor 1 + o(1) states the leading constant, so the right order is not enough."""
    has_constant = claimed.is_leading and claimed.expression.free_symbols <= problem.symbols
    if not has_constant or result.verdict is not Verdict.OPTIMAL:
        return None
    try:
        found = judge_value(problem, claimed, least(problem, exact=True), result)
    except InputError:
        found = constant_unknown(problem, result)
    is_a_size = problem.bound in problem.tune  # Its constant is held against the target instead.
    return None if is_a_size and found.verdict is not Verdict.DOES_NOT_FOLLOW else found


def _has_a_free_factor(problem: Problem, claimed: Claimed) -> bool:
    """Whether the whole claim may be scaled, as C/√n and ≲ 1/√n may. In 1/√n + C/n the leading constant is stated."""
    if claimed.sign == "~" and claimed.is_two_sided and claimed.expression.as_coeff_Mul()[0] != 1:
        return False  # The 3 of ∼ 3/√n is likely meant.
    if claimed.has_order or claimed.is_soft or "~" in claimed.sign or claimed.expression.has(Polylog):
        return True
    # An opaque part, such as ζ(2), has a value of its own.
    free = [symbol for symbol in claimed.expression.free_symbols - problem.symbols if symbol.name.isidentifier()]
    terms = sympy.Add.make_args(claimed.expression)
    return all(term.as_independent(*problem.variables, as_Add=False)[0].has(*free) for term in terms)


def _judged(problem: Problem, claimed: Claimed, refusal: InputError | None, exact: bool) -> ClaimResult:
    try:
        if refusal:
            raise refusal
        result = _with_hidden_logs(problem, claimed)
    except LimitError:
        raise
    except InputError as error:
        return _by_closed_form(problem, claimed, error, exact)
    if result.verdict is Verdict.DOES_NOT_FOLLOW and BY_A_CONSTANT in result.detail and not claimed.is_tuning_exact:
        detail = "The tuning is only an order, and its constant decides whether it is allowed. Write that constant."
        return withdrawn(result, detail)
    if result.verdict is Verdict.INCONCLUSIVE and result.rate is None:
        with contextlib.suppress(InputError):
            return _by_closed_form(problem, claimed, InputError(result.detail), exact)
    has_constant = (claimed.is_exact or claimed.is_leading) and claimed.expression.free_symbols <= problem.symbols
    if _has_main_term(problem, claimed, result) and not (exact and has_constant):
        judged = judge_remainder(problem, claimed, result, _with_hidden_logs)
        if judged is not result:
            return judged
    if not exact:
        return _with_leading_constant(problem, claimed, result) or _with_order_notes(problem, claimed, result)
    if claimed.has_exact_value and not claimed.is_tuning_exact and result.verdict in HOLDS:
        return constant_unknown(problem, result)
    if not has_constant:
        if result.verdict is Verdict.OPTIMAL and not _has_a_free_factor(problem, claimed):
            return constant_unknown(problem, result)
        note = "The claim or its tuning hides a constant, so only the order was judged."
        return dataclasses.replace(result, notes=(*result.notes, note))
    if result.verdict is Verdict.DOES_NOT_FOLLOW:
        if not may_rest_on_a_log(problem, result):  # No constant makes up for the wrong order.
            return result
        result = dataclasses.replace(result, counterexample=None)
    try:
        best = least(problem, exact=True)
    except InputError:
        return constant_unknown(problem, result)
    return judge_value(problem, claimed, best, result)


def _with_growth_hint(problem: Problem, result: ClaimResult) -> ClaimResult:
    """An optimum that does not fall is often owed to a variable that was left out of `grow`."""
    if result.verdict is not Verdict.DOES_NOT_FOLLOW or result.rate is None or not problem.is_constant(result.rate):
        return result
    in_exponents = sympy.Tuple(*(power.exp for power in problem.bound.atoms(sympy.Pow))).free_symbols
    constants = sorted(map(str, problem.bound.free_symbols - problem.variables - in_exponents))
    if not constants:
        return result
    note = f"The optimum does not fall. If {' or '.join(constants)} grows, add it to --grow (grow=)."
    return dataclasses.replace(result, notes=(*result.notes, note))


def _fails_at(result: ClaimResult, sizes: Mapping[Expr, Expr]) -> bool:
    """Whether an upper claim is below the least value at these sizes."""
    is_known = result.rate is not None and result.constants is Constants.EXACT
    return is_known and bool(replace(result.rate - result.claim, sizes).is_positive)


def _at_size(problem: Problem, result: ClaimResult, sizes: Mapping[Expr, Expr]) -> ClaimResult:
    """A verdict is about the limit. At one size, a constraint may rule out the tuning that it rests on."""
    if not sizes:
        return result
    shown = ", ".join(f"{symbol} = {format_rate(value)}" for symbol, value in sizes.items())
    if result.verdict in HOLDS and any(note.startswith(PROVISO) for note in result.notes):
        tuned = problem.substituted(tuning_of(result, problem.tune))
        gaps = (replace(limit.right - limit.left, sizes) for limit in tuned.subject_to)
        if not all(gap.is_nonnegative for gap in gaps):
            detail = f"At {shown} the tuning was not shown to be allowed. Where it is: {result.detail}"
            return with_verdict(result, Verdict.INCONCLUSIVE, detail)
    if result.counterexample and result.counterexample.base is None and not _fails_at(result, sizes):
        return withdrawn(result, f"At {shown} the claim was not seen to fail. At other sizes: {result.detail}")
    note = f"The verdict is on the claim as a whole, and not on its value at {shown}."
    return dataclasses.replace(result, notes=(*result.notes, note))


def _is_a_plain_order(problem: Problem, claimed: Claimed, *, exact: bool) -> bool:
    """Whether bound ≲ claim is all that there is to judge."""
    says_more = exact or claimed.has_lower_half or claimed.is_leading or claimed.main != 0
    hides_logs = problem.soft and not claimed.is_soft
    return not (says_more or hides_logs or any(cut.is_sure for cut in problem.cuts))


def _wording(claimed: Claimed) -> str:
    """What kind of statement the claim is, which its formula alone does not show."""
    kind = "lower bound" if claimed.is_lower else "upper and lower bound" if claimed.is_two_sided else "upper bound"
    if claimed.is_leading:
        return f"{kind}, up to a factor 1 + o(1)"
    if claimed.has_order and claimed.main != 0:
        return f"{kind}, with O(...) around all but {format_rate(claimed.main)}"
    return f"strict {kind}" if claimed.is_strict else kind


def referee(
    problem: Problem,
    claim: object,
    choice: object,
    at: Mapping[str, object] | None,
    *,
    exact: bool = False,
    refusal: InputError | None = None,
) -> ClaimResult:
    """Read a claim about a problem and judge it."""
    claimed = read_claimed(problem, claim, choice)
    narrowed, values, sizes = specialised(problem, at or {}, [claimed.expression, *claimed.tuning.values()])
    claimed = dataclasses.replace(
        claimed,
        expression=replace(claimed.expression, values),
        main=replace(claimed.main, values),
        tuning={symbol: replace(value, values) for symbol, value in claimed.tuning.items()},
    )
    result = without_floors(narrowed, claimed, _judged(narrowed, claimed, refusal, exact))
    result = with_allowed_values(narrowed, result, has_constant=exact or claimed.is_leading or claimed.main != 0)
    result = withdrawals.as_stated(narrowed, claimed, result, exact=exact)
    result = _at_size(narrowed, _from_below(problem, claimed, result, exact), sizes)
    result = result if claim is None else withdrawals.after_an_order_sign(problem, result)
    result = result if _is_a_plain_order(problem, claimed, exact=exact) else with_other_cases_open(result)
    result = _with_growth_hint(narrowed, result) if claimed.main == 0 else result
    if exact and result.rate is not None and result.constants is Constants.IGNORED:
        result = dataclasses.replace(result, notes=(*result.notes, _ONLY_AN_ORDER))
    variables = {"tuned": narrowed.tune, "growing": narrowed.grow, "shrinking": narrowed.shrink}
    return dataclasses.replace(
        result,
        symbols=roles(variables, narrowed.symbols),
        readings=sentences([*problem.readings, *claimed.readings]),
        notation=dict(problem.notation),
        notes=(*result.notes, UP_TO_LOGS) if claimed.is_soft else result.notes,
        up_to_logs=claimed.is_soft,
        _given=tuple(relation for relation in narrowed.assume + narrowed.subject_to if relation.symbols),
        _wording=_wording(claimed),
    )


def states_claim(request: Request) -> bool:
    """Whether the bound's chain ends in something that can be read as a claim."""
    problem = _left_side_as_bound(request) or request.read_at_any_size()[0]
    try:
        read_claimed(dataclasses.replace(problem, stated_choice={}), None, {})
    except InputError:
        return False
    return True


def _is_formula(problem: Problem, claimed_names: frozenset[str]) -> bool:
    """Whether the left side is more than a scaled label, such as R/n."""
    varying = [term for term in sympy.Add.make_args(problem.bound) if not problem.is_constant(term)]
    names = {canonical_name(symbol.name) for symbol in problem.bound.free_symbols - problem.variables}
    return len(varying) > 1 or (bool(varying) and names <= claimed_names)


def _left_side_as_bound(request: Request) -> Problem | None:
    """With nothing tuned, the first of two sides is usually a label. One that is a formula in n is the bound."""
    if not isinstance(request.bound, str) or listed(request.tune):
        return None
    with contextlib.suppress(InputError):
        chain, *_ = split_chains(request.bound, Macros.from_preamble(request.macros))
        if len(chain.links) == 1:
            labelled = f"{request.bound[: chain.position]}0 <= {request.bound[chain.position :]}"
            problem = dataclasses.replace(request, bound=labelled).read()
            is_guessed = any(reading.kind in ("growing", "product") for reading in problem.readings)
            if problem.claim is not None and not is_guessed and _is_formula(problem, mentions(problem.claim)):
                return problem
    return None


def check_claim(
    bound: str | Expr,
    *,
    claim: str | Expr | None = None,
    choice: Mapping[str, str | Expr] | None = None,
    tune: Items = (),
    grow: Items = ("n",),
    shrink: Items = (),
    assume: Items = (),
    subject_to: Items = (),
    keep: Items = (),
    at: Mapping[str, object] | None = None,
    define: Items = (),
    macros: str | Macros | None = None,
    exact: bool = False,
) -> ClaimResult:
    """Judge a claimed rate against a bound, for all parameters and every way of growing.

    Parameters
    ----------
    claim
        The claimed rate; by default the last side of the bound's chain. Õ, or a factor ``polylog(n)``, leaves the
        powers of the logarithms open. After ≥ or ≳, or inside Ω, it is a claim that no tuning does better.
    choice
        The tuning that is said to give it, which may be written with ≍, ∼ or Θ. Variables that it leaves out are tuned.
    at
        Numbers for parameters, or ties between asymptotic variables, as in `RateResult.at`.
    exact
        Judge the claim with its constant, and not only its order.
    bound, tune, grow, shrink, assume, subject_to, keep, define, macros
        As in `optimize_rate`.

    Returns
    -------
    ClaimResult
        The verdict. It is "inconclusive" unless the numerical witness supports it or says that it is out of reach,
        and a refutation always has a `counterexample`.

    Examples
    --------
    >>> result = check_claim("N^(-2) + N*log(N)/n", claim="n^(-2/3)*log(n)", tune=["N"])
    >>> print(result.verdict, format_rate(result.factor))
    loose log(n)^(1/3)
    >>> check_claim("N^(-2) + N*log(N)/n", claim="n^(-2/3)", choice={"N": "n^(1/3)"}, tune=["N"]).terms
    (N*log(N)/n,)
    >>> print(check_claim("1/eta + eta*n <= sqrt(n)", tune="eta", exact=True).verdict)
    does-not-follow
    """
    request = Request(bound, tune, grow, shrink, assume, subject_to, keep, define, macros).settled_by(at)
    of_two_sides = _left_side_as_bound(request)
    if of_two_sides and claim is not None and of_two_sides.claim_sign.startswith(">"):
        raise InputError("The chain states a lower bound, and a claim is given too. Give one or the other.")
    problem, refusal = (of_two_sides, None) if of_two_sides else request.read_at_any_size()
    result = referee(problem, claim, choice, at, exact=exact, refusal=refusal)
    unread = [reading.text for reading in problem.readings if reading.kind == "before"]
    if unread and problem.claim is None and result.claim == result.bound:
        raise InputError(
            f"{unread[-1]} is read as a label, so the claim would be compared with itself. If that side is the bound, "
            "give it alone."
        )
    return result
