"""The best tuning of a bound, its rate, and the proof."""

import contextlib
import dataclasses
import functools
from collections.abc import Mapping

from sympy import Expr

from besovicl._core.deadline import off_the_clock
from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Macros
from besovicl.formula.printing import format_rate
from besovicl.rates.exact.optimum import closed_form, exact_result
from besovicl.rates.exact.terms import NeverAllowedError, NoClosedFormError
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.excess import excess_over
from besovicl.rates.problem.statement import Items, Problem
from besovicl.rates.problem.values import specialised
from besovicl.rates.records import Constants
from besovicl.rates.request import UP_TO_LOGS, Request, sentences
from besovicl.rates.results.rate import RateResult
from besovicl.rates.solve import solve
from besovicl.rates.verification import UnconfirmedError


def _noted(result: RateResult, *notes: str) -> RateResult:
    return dataclasses.replace(result, notes=(*result.notes, *notes))


def least(problem: Problem, *, exact: bool, refusal: InputError | None = None) -> RateResult:
    """The least order, or with `exact` the least value. With `refusal`, only a closed form can answer."""
    try:
        if refusal:
            raise refusal
        order = solve(problem)
    except (LimitError, UnconfirmedError):
        raise
    except InputError as error:
        # The engine compares orders, so it cannot take a difference in an exponent. A closed form may.
        try:
            form = closed_form(problem, None, exponents_only=not exact)
        except NeverAllowedError as reason:
            raise InputError(f"The least value of this bound was not found, because {reason}.") from None
        except NoClosedFormError as reason:
            if refusal and exact:
                raise InputError(f"{error} No closed form was found, because {reason}.") from None
            raise error from None
        result = exact_result(problem, form, None)
        if isinstance(error, InfeasibleError):  # A closed form allows n <= 5, but not beside n >= 10.
            dataclasses.replace(problem, grow=(), shrink=()).parameters()
        return dataclasses.replace(result, grow=()) if refusal else result
    if not exact:
        return order
    try:
        return exact_result(problem, closed_form(problem, order), order)
    except NoClosedFormError as reason:
        return _noted(order, f"The constant of this bound is not determined, because {reason}. This is its order.")


def without_irreducible(problem: Problem, rate: Expr) -> tuple[Expr, Problem] | None:
    """Where constant terms alone set the order: their sum, and the problem without them."""
    irreducible, varying = problem.bound.as_independent(*problem.variables, as_Add=True)
    if irreducible == 0 or varying == 0 or not problem.is_constant(rate):
        return None
    if excess_over(dataclasses.replace(problem, slack=(), soft=False), irreducible) is None:
        return None  # The excess of 1 + o(1) + h is not known.
    beside_slack = problem.beside_slack.as_independent(*problem.variables, as_Add=True)[1]
    return irreducible, dataclasses.replace(problem, bound=varying, beside_slack=beside_slack)


def _with_excess(problem: Problem, result: RateResult) -> RateResult:
    parts = without_irreducible(problem, result.rate) if result.constants is Constants.IGNORED else None
    if parts is not None:
        with contextlib.suppress(InputError):
            excess = solve(parts[1])
            if not problem.is_constant(excess.rate):
                note = (
                    f"The term {format_rate(parts[0])} is irreducible: no tuning lowers it, and it swamps the rest. "
                    f"The excess over it is of order {format_rate(excess.rate)}."
                )
                return _noted(dataclasses.replace(result, excess=excess), note)
    return result


def at_size(result: RateResult, problem: Problem, sizes: Mapping[Expr, Expr], *, is_size: bool = False) -> RateResult:
    """The result with the best tuning at these sizes, if there are any."""
    if not sizes:
        return result
    with off_the_clock():
        from besovicl.rates.search.numerical import best_at_size  # SciPy is slow to import.

    numerical = best_at_size(problem, result.choice, sizes, result._implied, is_size=is_size)
    return dataclasses.replace(result, numerical=numerical)


def answer_at(problem: Problem, exact: bool, refusal: InputError | None, values: Mapping[str, object]) -> RateResult:
    """The whole result with these values put in: the optimum, what was read, and the best tuning at one size."""
    narrowed, _, sizes = specialised(problem, values)
    result = _with_excess(narrowed, least(narrowed, exact=exact, refusal=refusal))
    if problem.soft:
        result = _noted(result, UP_TO_LOGS)
    if problem.has_upper_definition:
        result = _noted(result, "A definition with ≤ was put in, so the bound as typed may have a smaller order.")
    if problem.claim is not None:
        advice = "If it is a rate, give it as the claim. If it is an accuracy, use --solve-for (sample_complexity)."
        result = _noted(result, f"The chain ends in {problem.claim}, which was not judged. {advice}")
    if problem.stated_choice:
        names = " and ".join(problem.stated_choice)
        unused = f"The stated tuning of {names} was not used: this is the least order over all tunings."
        result = _noted(result, f"{unused} To judge it, give a claim. To impose it, use subject_to.")
    return dataclasses.replace(
        at_size(result, narrowed, sizes),
        readings=sentences(problem.readings),
        notation=dict(problem.notation),
        up_to_logs=problem.soft,
        _solve_at=functools.partial(answer_at, narrowed, exact, refusal),
    )


def optimize_rate(
    bound: str | Expr,
    *,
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
) -> RateResult:
    r"""Find the least order of `bound` over its tuning variables, uniformly in the asymptotic ones, with a proof.

    Parameters
    ----------
    bound
        Plain text, LaTeX or SymPy. In a chain such as ``R ≤ bound ≲ claim`` the bound is found. Every symbol is
        positive unless assumed ``>= 0``.
    tune
        Up to six variables to choose.
    grow, shrink
        Variables that are at least (at most) a constant, and may tend to infinity (zero) at any speed.
    assume
        Facts about the parameters and the asymptotic variables, such as ``"d >= 1"``.
    subject_to
        Constraints on the tuning, such as ``"N*log(N) <= n"``.
    keep
        Constants whose powers should stay in the answer.
    at
        Values to put in before solving, as in `RateResult.at`.
    define
        Definitions of symbols and functions in the bound, such as ``r"\mathcal N(\lambda) = \lambda^{-p}"``.
    macros
        The text of a LaTeX preamble, whose macros the formulas may use.
    exact
        Find the least value with its constant, where a closed form gives it. `constants` says whether one did.

    Returns
    -------
    RateResult
        The rate and the tuning. They have passed the witnesses that `checks` lists.

    Raises
    ------
    InputError
        If the bound is outside the supported class, has no optimum that can be proved, or the witnesses disagree.

    Examples
    --------
    >>> result = optimize_rate("N^(-2*s) + N*log(N)/n", tune=["N"])
    >>> format_rate(result.rate), format_rate(result.choice["N"])
    ('(log(n)/n)^(2*s/(2*s + 1))', '(n/log(n))^(1/(2*s + 1))')
    >>> optimize_rate("D/eta + eta*T*G^2", tune="eta", grow="T", exact=True).rate
    2*sqrt(D)*G*sqrt(T)
    """
    request = Request(bound, tune, grow, shrink, assume, subject_to, keep, define, macros)
    problem, refusal = request.settled_by(at).read_at_any_size()
    return answer_at(problem, exact, refusal, {} if at is None else at)
