"""The order of a sum. Terms of one sign add up to the largest of them, while a difference needs a further argument."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.rates.orders import forms
from besovicl.rates.orders.exponents import NULL, POSITIVE
from besovicl.rates.orders.forms import single
from besovicl.rates.orders.monomials import ONE
from besovicl.rates.problem.context import NOTHING, Context, OutsideClassError, Signed, outside_class
from besovicl.rates.problem.logs import multiplied_out, true_log, with_positive_logs
from besovicl.rates.problem.taylor import by_expansion, tends_to_zero

_MAX_CHAINED_RELATIONS = 2
"""1 - h g needs one relation for h and another for g."""
_MAX_REWRITINGS = 4
_MAX_PAIRED_TERMS = 6
_MAX_LOG_WEIGHT = 1000
"""A weight becomes an exponent, and SymPy computes the powers of numbers at once."""

Share = tuple[Expr, tuple[Relation, ...]]
"""A constant that a quotient ends up below, and the relations whose own constants that rests on."""


def signed_sum(context: Context, expression: Expr) -> Signed:
    constant = sympy.Add(*filter(context.problem.is_constant, expression.args))
    terms = [term for term in expression.args if not context.problem.is_constant(term)] + [constant]
    if (found := _gap_of_a_power(context, expression)) is not None:
        return found
    if constant.is_Add and constant.is_positive is None and (found := _if_unbounded(context, expression - constant)):
        return found  # The sign of the constant does not matter, so it starts no new cases.
    signed = {term: context.signed(term, summand=True) for term in terms}
    signs = {sign for sign, _ in signed.values()} - {0}
    if len(signs) < 2:
        return Signed(max(signs, default=0), forms.greatest(size for _, size in signed.values()))
    if context.problem.slack and expression.has(sympy.exp) and context.problem.bound.has(expression):
        raise outside_class(expression, "it is a difference, in which exp(-x t) cannot stand for (1 - x)^t")
    if (collected := _like_terms_joined(context, terms)) != expression:
        return context.signed(collected, summand=True)
    if (found := _by_dominance(context, expression, signed) or _by_rewriting(context, expression, signed)) is not None:
        return found
    for term, (sign, _) in signed.items():
        if sign < 0 and term.is_Mul and term.as_coeff_Mul()[0] > 0:
            raise outside_class(term, "it is negative for these parameters")
    reason = "a difference may cancel. Keep its sides apart by a constraint, as 2*m <= n does for n - m"
    raise outside_class(expression, reason)


def _if_unbounded(context: Context, varying: Expr) -> Signed | None:
    found = None if varying.is_Add or varying.has(*context.problem.tune) else context.try_signed(varying)
    return found if found and found.sign and tends_to_zero(context, forms.reciprocal(found.size)) else None


def _like_terms_joined(context: Context, terms: list[Expr]) -> Expr:
    """a n - b n becomes (a - b) n."""
    coefficients: dict[Expr, list[Expr]] = {}
    for term in terms:
        constant, factors = context.parts(term)
        coefficients.setdefault(sympy.Mul(*factors), []).append(constant)
    return sympy.Add(*(sympy.Add(*constants) * part for part, constants in coefficients.items()))


def _by_dominance(context: Context, expression: Expr, signed: dict[Expr, Signed]) -> Signed | None:
    context.comparing.append(expression)  # A constraint that is used on the way may hold this very difference.
    try:
        return _of_the_larger_side(context, signed)
    finally:
        context.comparing.pop()


def _of_the_larger_side(context: Context, signed: dict[Expr, Signed]) -> Signed | None:
    """If the terms of one sign are at most a share s < 1 of the others, then the sum is of the order of those."""
    for side in (1, -1):
        large = [side * term for term, (sign, _) in signed.items() if sign == side]
        small = [-side * term for term, (sign, _) in signed.items() if sign == -side]
        for share, relations in _total_shares(context, small, large):
            # A share that depends on a kept constant would cost the factor 1 - s, which the order does not show.
            if context.true_sign(1 - share) > 0 and (
                context.keep.isdisjoint(share.free_symbols) or _is_at_most_half(context, share)
            ):
                context.separating.update((item, None) for item in relations if item in context.problem.subject_to)
                return Signed(side, forms.greatest(size for sign, size in signed.values() if sign == side))
    return None


def _is_at_most_half(context: Context, share: Expr) -> bool:
    return 1 not in context.parameters.signs(context.parameters.exponent(2 * share - 1))


def _total_shares(context: Context, small: Sequence[Expr], large: Sequence[Expr]) -> Iterator[Share]:
    """Constants s with sum(small) <= s sum(large): term by term, and then all at once."""
    shares = [_least_share(context, term, large) for term in small]
    if len(found := [share for share in shares if share]) == len(small):
        yield sympy.Add(*(value for value, _ in found)), tuple(item for _, used in found for item in used)
    if len(small) + len(large) > 2 and (share := _least_share(context, sympy.Add(*small), [*large, sympy.Add(*large)])):
        yield share


@functools.lru_cache(maxsize=4096)
def _powers_joined(product: Expr) -> Expr:
    """With symbolic exponents this is slow, and every case of the parameters asks for the same products."""
    return sympy.powsimp(product)


def _least_share(context: Context, small: Expr, large: Sequence[Expr]) -> Share | None:
    found = []
    for term in dict.fromkeys(large):
        for share in _shares(context, _powers_joined(small / term), _MAX_CHAINED_RELATIONS):
            if share[0] == 0:
                return share
            found.append(share)
    numbers = [share for share in found if share[0].is_number and share[0] < 1]
    symbolic = [share for share in found if not share[0].is_number]
    return min(numbers, key=lambda share: share[0]) if numbers else next(iter(symbolic + found), None)


def _shares(context: Context, quotient: Expr, depth: int) -> Iterator[Share]:
    """Divide the quotient by positive powers of ratios known to be at most 1, until it is constant or vanishes."""
    if context.problem.is_constant(quotient):
        yield quotient, ()
        return
    if _vanishes(context, quotient):
        yield sympy.S.Zero, ()
        return
    for relation, ratio in _known_ratios(context) if depth else ():
        for power in _cancelling_powers(context, quotient, ratio):
            rest = _powers_joined(quotient * sympy.Mul(*(base ** (-own * power) for base, own in _powers(ratio))))
            for share, used in _shares(context, rest, depth - 1):
                if share == 0:
                    yield share, ()
                elif "~" not in relation.sign:  # A relation up to a constant gives no particular share.
                    yield share, (relation, *used)


def _vanishes(context: Context, quotient: Expr) -> bool:
    is_circular = not quotient.atoms(sympy.Add).isdisjoint([*context.rewriting, *context.comparing])
    if is_circular or quotient.free_symbols.isdisjoint(context.problem.scales):
        return False
    found = context.try_signed(quotient)
    return found is not None and tends_to_zero(context, found.size)


def _known_ratios(context: Context) -> Iterator[tuple[Relation, Expr]]:
    for relation in context.problem.assume + context.problem.subject_to:
        sides = (relation.left, relation.right)
        if not all(map(context.problem.is_constant, sides)) and all(_is_plainly_positive(context, x) for x in sides):
            yield relation, relation.left / relation.right
            if relation.sign in ("=", "~"):
                yield relation, relation.right / relation.left


def _is_plainly_positive(context: Context, side: Expr) -> bool:
    """Whether this is a product of positive factors and of logarithms that are meant to be positive."""
    for base, _ in _powers(side):
        if context.problem.is_constant(base):
            if not base.is_positive and context.parameters.signs(context.parameters.exponent(base)) != {1}:
                return False
        elif isinstance(base, sympy.log):
            if not base.args[0].is_positive or with_positive_logs(context, base) != base:
                return False
        elif not base.is_positive:
            return False
    return True


def _powers(product: Expr) -> list[tuple[Expr, Expr]]:
    return [factor.as_base_exp() for factor in sympy.Mul.make_args(product)]


def _cancelling_powers(context: Context, quotient: Expr, ratio: Expr) -> list[Expr]:
    """The positive powers of the ratio that take a varying factor out of the quotient."""
    held = dict(_powers(quotient))
    powers = (
        held[base] / own for base, own in _powers(ratio) if base in held and not context.problem.is_constant(base**own)
    )
    return [power for power in dict.fromkeys(powers) if context.problem.is_constant(power) and power.is_positive]


def _gap_of_a_power(context: Context, expression: Expr) -> Signed | None:
    """1 - b^x and b^x - 1, where x varies. The power need not have an order of its own, as (1 - h)^n has none."""
    for side in (1, -1) if len(expression.args) == 2 else ():
        power = side * expression + 1
        if (power.is_Pow or isinstance(power, sympy.exp)) and not context.problem.is_constant(power.as_base_exp()[1]):
            found = _difference(context, power, sympy.S.One)
            return None if found is None else Signed(side * found.sign, found.size)
    return None


def _by_rewriting(context: Context, expression: Expr, signed: dict[Expr, Signed]) -> Signed | None:
    if expression in context.rewriting or len(context.rewriting) >= _MAX_REWRITINGS:
        return None
    context.rewriting.append(expression)
    try:
        exactly = _over_one_denominator(context, expression) or _by_pairs(context, signed)
        return exactly or by_expansion(context, expression)
    except (OutsideClassError, forms.TooManyTermsError):
        return None
    finally:
        context.rewriting.pop()


def _over_one_denominator(context: Context, expression: Expr) -> Signed | None:
    """In 1/n - 1/(n + 1) and (n + 1)^2 - n^2, the leading terms cancel once the products are multiplied out."""
    top, bottom = expression.as_numer_denom()
    if (top := multiplied_out(top)) == expression:
        return None
    above, below = context.try_signed(top), context.try_signed(bottom)
    if above is None or below is None or not below.sign:
        return None
    return Signed(above.sign * below.sign, forms.quotient(above.size, below.size))


def _by_pairs(context: Context, signed: dict[Expr, Signed]) -> Signed | None:
    """Pair each negative term with a positive one, so that all that remains has one sign."""
    plus = [term for term, (sign, _) in signed.items() if sign > 0]
    minus = [term for term, (sign, _) in signed.items() if sign < 0]
    for partners in itertools.permutations(plus, len(minus)) if len(signed) <= _MAX_PAIRED_TERMS else ():
        pairs = [_difference(context, partner, -term) for partner, term in zip(partners, minus, strict=True)]
        if None in pairs:
            continue
        parts = [pair for pair in pairs if pair] + [signed[term] for term in plus if term not in partners]
        if len(signs := {sign for sign, _ in parts} - {0}) < 2:
            return Signed(max(signs, default=0), forms.greatest(size for _, size in parts))
    return None


def _difference(context: Context, first: Expr, second: Expr) -> Signed | None:
    """The sign and order of first - second, where both are positive."""
    if (logs := _difference_of_logs(context, first, second)) is not None:
        return logs
    log_of_ratio = true_log(context, first / second)
    if log_of_ratio is None or log_of_ratio.sign == 0:
        return log_of_ratio and Signed(0, NOTHING)
    # For P > Q, P - Q = P (1 - exp(-x)) with x = log(P/Q), and 1 - exp(-x) is of order min(x, 1).
    larger = context.order(first if log_of_ratio.sign > 0 else second)
    return Signed(log_of_ratio.sign, forms.product(larger, forms.least([log_of_ratio.size, single(ONE)])))


def _difference_of_logs(context: Context, first: Expr, second: Expr) -> Signed | None:
    """w log a - c w log b is w log(a/b^c), for a constant c."""
    logs = [[item for item in context.parts(term)[1] if isinstance(item, sympy.log)] for term in (first, second)]
    for first_log, second_log in itertools.product(*logs):
        weight = first / first_log
        power = second / second_log / weight
        if context.problem.is_constant(power) and not (power.is_number and abs(power) > _MAX_LOG_WEIGHT):
            inner = true_log(context, first_log.args[0] / second_log.args[0] ** power)
            return None if inner is None else inner.times(context.signed(weight, summand=True))
    return None


def at_most(context: Context, left: Expr, right: Expr) -> bool:
    """Whether left <= right is proved, constants included, once the asymptotic variables are far enough out."""
    for side, other, is_left in ((left, right, True), (right, left, False)):
        constant, factors = context.parts(side)
        if len(factors) == 1 and isinstance(factors[0], sympy.Min | sympy.Max) and constant.is_positive:
            pairs = ((constant * part, other) if is_left else (other, constant * part) for part in factors[0].args)
            one_is_enough = isinstance(factors[0], sympy.Min) == is_left
            return (any if one_is_enough else all)(at_most(context, *pair) for pair in pairs)
    gap = exact_gap(context, left, right)
    if context.problem.is_constant(gap):
        return context.parameters.satisfies((context.parameters.exponent(gap), POSITIVE | NULL))
    if not all(map(context.problem.is_constant, gap.atoms(sympy.Min, sympy.Max))):
        return False  # Orders would not see the constants inside it.
    if isinstance(left, sympy.floor | sympy.ceiling):  # floor(x) <= x and ceil(x) <= x + 1.
        return at_most(context, left.args[0] + int(isinstance(left, sympy.ceiling)), right)
    if isinstance(right, sympy.floor | sympy.ceiling):
        return at_most(context, left, right.args[0] - int(isinstance(right, sympy.floor)))
    if (found := context.try_signed(gap)) is not None:
        return found.sign >= 0
    if not all(_is_plainly_positive(context, side) for side in (left, right)):
        return False
    share = _least_share(context, left, [right])
    return share is not None and context.true_sign(1 - share[0]) >= 0


def exact_gap(context: Context, left: Expr, right: Expr) -> Expr:
    """right - left, with logarithms split over their factors so that equal parts cancel."""
    gap = right - left
    varying = [log for log in gap.atoms(sympy.log) if not context.problem.is_constant(log)]
    held = [symbol for log in varying for symbol in log.free_symbols & context.problem.variables]
    if held[1:] or not set(held) <= set(context.problem.scales):  # A lone log(a n) has nothing to cancel against.
        gap = gap.xreplace({log: sympy.expand_log(log) for log in varying})
    gap = multiplied_out(gap)
    for log in sorted(gap.atoms(sympy.log), key=str):
        if not log.args[0].has(sympy.log):  # log(log(1/delta)) would start a case in which log(1/delta) is negative.
            context.settle_derived_log(log)
    return with_positive_logs(context, gap)
