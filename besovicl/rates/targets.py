"""The least order of a size that reaches a target. The engine reaches only a multiple, which may not be the same."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Set

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Formula, Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.judging.orders import judge_order
from besovicl.rates.optimize import answer_at
from besovicl.rates.problem.eventually import holds_in_the_end
from besovicl.rates.problem.excess import excess_over, known_part, minus
from besovicl.rates.problem.statement import Problem
from besovicl.rates.referee.judgement import Verdict
from besovicl.rates.results.rate import RateResult
from besovicl.rates.solve import solve

ONLY_A_MULTIPLE = "This size reaches a constant multiple of"
MAY_NEED_MORE = "The target itself may need a size of a larger order, or be out of reach."
# The constants that are tried, to meet a target exactly with a size and a tuning of the right order.
_MULTIPLES = (1, 100, 10**6)
_SHARES = (1, sympy.Rational(1, 100), 100)


def for_size(problem: Problem, size: Expr, accuracy: Expr) -> Problem:
    """The problem whose bound is the size, and whose last constraint is bound ≲ target."""
    limits = (*problem.subject_to, Relation(sympy.S.One, "<~", size), Relation(problem.bound, "<~", accuracy))
    return dataclasses.replace(problem, bound=size, subject_to=limits, claim=None, marked=None)


def vanishes(accuracy: Expr, symbols: Iterable[Expr]) -> bool:
    return any(accuracy.subs(symbol, 0) == 0 for symbol in symbols)


def has_main_term(accuracy: Expr, problem: Problem) -> bool:
    return bool(accuracy.has(*problem.shrink) and accuracy.subs(dict.fromkeys(problem.shrink, 0)).is_positive)


def _is_product(accuracy: Expr, problem: Problem) -> bool:
    factors = (factor.as_base_exp() for factor in sympy.Mul.make_args(accuracy) if not problem.is_constant(factor))
    return all(base.is_Symbol and problem.is_constant(power) for base, power in factors)


def _is_free_scale(problem: Problem, accuracy: Expr) -> bool:
    """Whether the target is a power of a symbol that stands nowhere else. A factor then goes into that symbol."""
    ties = [fact for fact in problem.assume if len(fact.symbols & problem.variables) > 1]
    elsewhere = problem.bound.free_symbols.union(*(item.symbols for item in (*problem.subject_to, *ties)))
    free = accuracy.free_symbols.intersection(problem.scales) - elsewhere
    return any(_is_product(accuracy.as_independent(symbol, as_Add=False)[1], problem) for symbol in free)


def _has_exponential_in(rate: Expr, symbols: Set[Expr], problem: Problem) -> bool:
    """Whether a multiple of one of the symbols can give another order, as in exp(1/ε), or ε^(-d) where d grows."""
    powers = rate.atoms(sympy.Pow, sympy.exp)
    return any(not problem.is_constant(power.exp) and power.free_symbols & symbols for power in powers)


def _has_requirements(result: RateResult) -> bool:
    """Whether the target can be reached only for some growth of the variables."""
    return any("~" in fact.sign for fact in set(result._question.assume) - set(result._problem.assume))


def _unless_refused(problem: Problem) -> RateResult | None:
    try:
        return answer_at(problem, False, None, {})
    except LimitError:
        raise
    except InputError:
        return None


def _ignores_constants(problem: Problem, accuracy: Expr) -> bool:
    """Whether a small multiple of the target takes the same order as a large one, and so every multiple does."""
    factor, size = sympy.Symbol("`factor`", positive=True), problem.tune[0]
    scaled = dataclasses.replace(problem, shrink=(*problem.shrink, factor))
    small = _unless_refused(for_size(scaled, size, factor * accuracy))
    if small is None or _has_requirements(small) or _has_exponential_in(small.rate, {factor}, scaled):
        return False
    if any(case.rate is None for case in small.cases):
        return False
    # A term in log(1/factor) stays, although that logarithm is 0 at 1.
    logs = [log for log in small.rate.atoms(sympy.log) if log.has(factor) and problem.is_constant(log)]
    rate = small.rate.xreplace(dict.fromkeys(logs, sympy.S.One)).subs(factor, 1)
    plain = for_size(problem, size, accuracy)
    with contextlib.suppress(InputError):
        return rate == solve(plain).rate or judge_order(plain, rate, {}).verdict is Verdict.OPTIMAL
    return False


def _main_terms(problem: Problem, target: Formula) -> Iterator[Expr]:
    """What the target may share with the bound: the terms that both have, its own limit, or one of its terms."""
    known = known_part(target.marked)
    terms = sympy.Add.make_args(known.expand(deep=False))
    of_bound = sympy.Add.make_args(problem.bound.expand(deep=False))
    yield sympy.Add(*(term for term in terms if term in of_bound))
    yield known.subs(dict.fromkeys(problem.shrink, 0))
    yield from terms


def _unsettled(size: Expr, accuracy: Expr) -> InputError:
    return InputError(
        f"Constants may decide whether some {size} brings the bound to {format_rate(accuracy)}, and which. That was "
        "not settled. Take any common term off both sides, or write ≲ if a multiple of the target is enough."
    )


def _with_exponentials(formula: Expr, problem: Problem) -> Expr:
    """n^(1/n) as exp(log(n)/n), whose distance from 1 has a known order."""
    powers = [power for power in formula.atoms(sympy.Pow) if not any(map(problem.is_constant, power.args))]
    return formula.xreplace({power: sympy.exp(power.exp * sympy.log(power.base)) for power in powers})


def without_main_term(problem: Problem, target: Formula) -> tuple[Problem, Expr]:
    """Any bound of order 1 is within a multiple of 1 + ε. So the main term is taken off both sides."""
    accuracy = target.expression
    if _is_product(accuracy, problem) or _is_free_scale(problem, accuracy) or _ignores_constants(problem, accuracy):
        return problem, accuracy
    for main in dict.fromkeys(_main_terms(problem, target)):
        excess = excess_over(problem, main) if main.is_finite and main not in (0, accuracy) else None
        if excess is None or not excess.has(problem.tune[0]):
            continue
        excess = _with_exponentials(excess, problem)
        room, rest = minus(accuracy, main), dataclasses.replace(problem, bound=excess)
        is_plain = excess.is_positive and room.is_positive and _is_free_scale(rest, room)
        if is_plain or _ignores_constants(rest, room):
            note = f"The main term {format_rate(main)} is taken off the bound and the target, constant included."
            return dataclasses.replace(rest, notes=(*rest.notes, note)), room
    if (problem.exact and target.exact) or known_part(target.marked) == 0:
        return problem, accuracy
    raise _unsettled(problem.tune[0], accuracy)


def _meets_target(result: RateResult) -> bool:
    """Whether some multiple of the size and of the tuning is proved to meet the target and every exact constraint."""
    problem = result._problem
    size, *tuned = problem.tune
    *limits, reached = problem.subject_to
    limits = [limit for limit in limits if "~" not in limit.sign] + [dataclasses.replace(reached, sign="<=")]
    # A target that is met at n = 1 alone, as n^(1/n) <= 1 + ε is, does not make a constant size enough.
    multiples = _MULTIPLES[-1:] if problem.is_constant(result.rate) else _MULTIPLES
    for multiple, share in itertools.product(multiples, _SHARES if tuned else (1,)):
        point = {size: multiple * result.rate} | {symbol: share * result.choice[symbol.name] for symbol in tuned}
        met = [Relation(limit.left.xreplace(point), limit.sign, limit.right.xreplace(point)) for limit in limits]
        strict = [item for item in met if item.sign == "<"] + met[-1:] * (problem.claim_sign == "<")
        has_room = all(item.left != item.right for item in strict)
        if has_room and all(holds_in_the_end(problem, relation) for relation in met):
            return True
    return False


def least_order(problem: Problem) -> RateResult:
    """Solve a problem from `for_size`. Where the constant of the target counts, it is reached exactly."""
    *limits, reached = problem.subject_to
    exactly = dataclasses.replace(problem, subject_to=(*limits, dataclasses.replace(reached, sign="<=")))
    rest = dataclasses.replace(problem, bound=reached.left, subject_to=tuple(limits[:-1]))
    symbols = reached.right.free_symbols
    is_free = _is_free_scale(rest, reached.right)
    is_indifferent = not is_free and _ignores_constants(rest, reached.right)
    is_reached = is_free or is_indifferent
    if is_reached:
        result = _unless_refused(problem)
        if result is None or (is_free and _has_exponential_in(result.rate, symbols, problem)):
            result = answer_at(exactly, False, None, {})
    elif problem.exact:
        result = _unless_refused(exactly) or answer_at(problem, False, None, {})
        is_reached = _meets_target(result)
        # With no ≤ before it, a target such as ε may be meant as an order.
        if not is_reached and (problem.claim_sign or not _is_product(reached.right, problem)):
            raise _unsettled(problem.bound, reached.right)
    else:
        result = answer_at(problem, False, None, {})
    if not (problem.exact or is_indifferent) and _has_exponential_in(result.rate, symbols, problem):
        raise InputError(
            f"The least {problem.bound} is exponential in the target, so its order depends on a constant that is "
            "hidden, as by O(...), ≲ or ≍. Write that constant as C, and use ≤."
        )
    if _has_requirements(result) or not is_reached:
        note = f"{ONLY_A_MULTIPLE} {format_rate(reached.right)}, and may not reach that itself."
        result = dataclasses.replace(result, notes=(*result.notes, note))
    if problem.exact and not is_reached:
        result = dataclasses.replace(result, notes=(*result.notes, MAY_NEED_MORE))
    return result
