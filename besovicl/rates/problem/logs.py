"""The order of a logarithm.

The logarithm of a large or a small quantity counts as at least 1. Where the argument may be forced towards 1, as
(n + 1)/n and 1/(1 - h) are, it is the true logarithm.
"""

import functools

import sympy
from sympy import Expr

from besovicl.rates.orders import forms
from besovicl.rates.orders.exponents import UNIT, to_sympy
from besovicl.rates.orders.forms import Form, single
from besovicl.rates.orders.logarithms import log_of
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial
from besovicl.rates.problem.context import NOTHING, Context, Signed, outside_class

_MAX_EXPANDED_POWER = 8


def signed_log(context: Context, argument: Expr, *, either_side: bool = False) -> Signed:
    """The sign and order of log(argument). An argument on no known side of 1 is meant to be above it.

    With `either_side` nothing is meant, and only the order counts, as in |log x|.
    """
    base, power = argument.as_base_exp()
    if power.is_negative and not context.problem.is_constant(base):
        base, power = 1 / base, -power
    if context.problem.is_constant(base):  # log(b^p) = p log b.
        return context.signed(power, summand=True).times(_constant_log(context, base))
    if not context.problem.is_constant(power) or (power != 1 and not power.is_number and _has_sum(context, base)):
        return context.signed(power, summand=True).times(signed_log(context, base, either_side=either_side))
    form = context.order(argument)
    if () in form:
        raise outside_class(sympy.log(argument), "it is the logarithm of zero")
    _check_keeps_no_constant(context, argument, form)
    stays_near_one = _is_of_order_one(context, argument, form) or _may_tend_to_one(context, argument)
    stays_near_one = stays_near_one or (
        _has_one_exponential(context, argument) and _may_be_one(context, argument, form)
    )
    if stays_near_one or cancels_against_one(context, argument):
        if (found := true_log(context, argument)) is not None:
            return found
        if stays_near_one:
            raise outside_class(sympy.log(argument), "its argument may be close to 1")
    if _may_be_one(context, argument, form):
        context.note_floor(argument)
    return _floored_log(context, argument, form, either_side)


def _check_keeps_no_constant(context: Context, argument: Expr, form: Form) -> None:
    """log(K + 1/n) tends to log K, which neither the floor of 1 nor the order K - 1 follows."""
    held = [term for term in forms.terms_of(form) if term != ONE and term.without_constants == ONE]
    if held and _is_large(context, form) and _is_bounded(context, form):
        kept = ", ".join(sorted(map(str, context.keep & argument.free_symbols)))
        reason = f"it is bounded, but by a constant that depends on {kept}. Leave that out of keep"
        raise outside_class(sympy.log(argument), reason)


def _has_one_exponential(context: Context, argument: Expr) -> bool:
    """Whether it is a sum such as exp(x) + 1/n, which tends to 1 where x is small."""
    terms = argument.args if argument.is_Add else ()
    return sum(isinstance(term, sympy.exp) and not context.problem.is_constant(term) for term in terms) == 1


def _may_be_one(context: Context, argument: Expr, form: Form) -> bool:
    """Whether the argument can stay near 1 however far out the variables are, as a tuned N, n/T and h + 1/2 can."""
    is_large = all(any(context.vanishes(term**-UNIT) for term in terms) for terms in form)
    return not is_large and not any(all(map(context.vanishes, terms)) for terms in form)


def side_of_one(context: Context, argument: Expr) -> int:
    """1 for a product of powers that is known to be large, -1 for one known to be small, and otherwise 0."""
    terms = forms.terms_of(context.order(argument))
    if len(terms) != 1 or _has_sum(context, argument):
        return 0
    return 1 if context.is_large(terms[0]) else -int(context.is_small(terms[0]))


def with_positive_logs(context: Context, expression: Expr) -> Expr:
    """The same expression, with the logarithm of each small quantity x written as -log(1/x)."""
    if context.problem.is_constant(expression) or not expression.has(sympy.log):
        return expression
    arguments = [with_positive_logs(context, argument) for argument in expression.args]
    if isinstance(expression, sympy.log) and side_of_one(context, arguments[0]) < 0:
        return -sympy.log(1 / arguments[0], evaluate=False)
    if isinstance(expression, sympy.log | sympy.Min | sympy.Max | sympy.Abs | sympy.floor | sympy.ceiling):
        return expression.func(*arguments, evaluate=False)
    return expression.func(*arguments)


def _has_sum(context: Context, expression: Expr) -> bool:
    return any(not context.problem.is_constant(part) for part in expression.atoms(sympy.Add))


def _is_of_order_one(context: Context, argument: Expr, form: Form) -> bool:
    """Whether the argument stays between two constants, although it is more than a product of powers."""
    constant, factors = context.parts(argument)
    powers = (factor.as_base_exp() for factor in factors)
    if all(base.is_Symbol and context.problem.is_constant(power) for base, power in powers):
        return False
    # A parameter that only scales the argument, as in log((1 + h)/delta), is meant to keep it away from 1.
    scaling = constant.free_symbols - sympy.Mul(*factors).free_symbols
    if scaling and not any(item.sign == "=" and item.symbols & scaling for item in context.problem.assume):
        return False
    return _is_large(context, form) and _is_bounded(context, form)


def _may_tend_to_one(context: Context, argument: Expr) -> bool:
    """Whether it is 1 where a tuned variable is 0, as (1 + e^h)/2 is, or at the edge a = 1 of a >= 1, as a + h is."""
    if isinstance(argument, sympy.Max) or cancels_against_one(context, argument):
        return False
    may_be_small = (symbol for symbol in context.problem.tune if context.sides.get(Atom(Kind.TUNED, symbol), 0) <= 0)
    for symbol in filter(argument.has, may_be_small):
        gap = argument.subs(symbol, 0) - 1
        if not context.problem.is_constant(gap) or not gap.is_finite:
            continue
        signs = context.parameters.signs(context.parameters.exponent(gap))
        if 0 in signs and -1 not in signs and context.true_sign(gap) == 0:
            return True
    return False


def cancels_against_one(context: Context, argument: Expr) -> bool:
    """Whether the argument has the shape 1 + x, as (n + m)/n has, or is built from such parts."""
    if context.problem.is_constant(argument):
        return bool(argument == 1)
    if isinstance(argument, sympy.Min | sympy.Max):
        return any(cancels_against_one(context, part) for part in argument.args if part != 1)
    base, power = argument.as_base_exp()
    if power != 1:
        return not context.problem.is_constant(power) or cancels_against_one(context, base)
    if argument.is_Mul and all(cancels_against_one(context, factor) for factor in argument.args):
        return True
    if not _has_sum(context, argument):
        return False
    try:
        top, bottom = map(multiplied_out, _without_common_power(argument)[0].as_numer_denom())
    except forms.TooManyTermsError:
        return False
    return not set(sympy.Add.make_args(top)).isdisjoint(sympy.Add.make_args(bottom))


def multiplied_out(expression: Expr) -> Expr:
    """Distribute products over sums, within the limit on terms. Functions and exponents are left as they are."""
    if expression.is_Add:
        return sympy.Add(*map(multiplied_out, expression.args))
    if expression.is_Mul:
        factors = list(map(multiplied_out, expression.args))
    elif expression.is_Pow and expression.exp.is_Integer and 1 < expression.exp <= _MAX_EXPANDED_POWER:
        factors = [multiplied_out(expression.base)] * int(expression.exp)
    else:
        return expression
    total = sympy.S.One
    for factor in factors:
        left, right = sympy.Add.make_args(total), sympy.Add.make_args(factor)
        forms.check_size(len(left) * len(right))
        total = sympy.Add(*(a * b for a in left for b in right))
    return total


def _without_common_power(argument: Expr) -> tuple[Expr, Expr]:
    """Write sqrt(n + 1)/sqrt(n) as a power of (n + 1)/n, in which the sums have whole exponents."""
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(argument)]
    powers = [power for base, power in factors if base.is_Add and not power.is_Integer]
    if not powers or not all((power / powers[0]).is_Integer for base, power in factors if base.is_Add):
        return argument, sympy.S.One
    return sympy.Mul(*(base ** (power / powers[0]) for base, power in factors)), powers[0]


def _constant_log(context: Context, constant: Expr) -> Signed:
    if context.sign_of(constant) <= 0:
        raise outside_class(sympy.log(constant, evaluate=False), "its argument is not positive")
    sign = context.true_sign(constant - 1)
    return Signed(sign, single(context.kept_part(sympy.log(constant**sign))) if sign else NOTHING)


def true_log(context: Context, argument: Expr) -> Signed | None:
    """The sign and order of the logarithm with no floor; None if the argument is on no known side of 1."""
    if context.problem.is_constant(argument):
        return _constant_log(context, argument)
    base, power = argument.as_base_exp()
    if power == 1:
        base, power = _without_common_power(argument)
    if power != 1:  # log(b^p) = p log b.
        inner, factor = true_log(context, base), context.try_signed(power)
        return None if inner is None or factor is None else inner.times(factor)
    if isinstance(argument, sympy.Min | sympy.Max):
        return _joined(context, argument)
    gap = context.try_signed(argument - 1)
    if gap is None:
        return _joined(context, argument) if argument.is_Mul else None
    if gap.sign == 0:
        return gap
    # |log a| = log(1 + x), where x is a - 1 above 1 and (1 - a)/a below it.
    x = gap.size if gap.sign > 0 else forms.quotient(gap.size, context.order(argument))
    _check_keeps_no_constant(context, argument, x)
    return Signed(gap.sign, _log_of_one_plus(context, x))


def _log_of_one_plus(context: Context, x: Form) -> Form:
    """log(1 + x) is of order x while x is small, and of order log x once it is large."""
    if _is_bounded(context, x):
        return x
    logs = floored_logs(context, x)
    return logs if _is_large(context, x) else forms.least([x, logs])


def _joined(context: Context, argument: Expr) -> Signed | None:
    """The logarithm of a product, a maximum or a minimum whose parts are all on one side of 1."""
    logs = [found for part in argument.args if (found := true_log(context, part)) is not None]
    signs = {found.sign for found in logs}
    if len(logs) < len(argument.args) or signs not in ({1}, {-1}):
        return None
    (sign,) = signs
    is_largest = argument.is_Mul or isinstance(argument, sympy.Max) == (sign > 0)
    join = forms.greatest if is_largest else forms.least
    return Signed(sign, join(found.size for found in logs))


def _floored_log(context: Context, argument: Expr, form: Form, either_side: bool) -> Signed:
    if _is_large(context, form):
        return Signed(1, floored_logs(context, form))
    if _is_bounded(context, form):
        return Signed(-1, floored_logs(context, forms.reciprocal(form)))
    if either_side:
        return Signed(1, floored_logs(context, forms.greatest([form, forms.reciprocal(form)])))
    term, *others = forms.terms_of(form)
    if not others and len(term.tuned) == 1 and not term.scales:
        context.implied[term.without_constants**-UNIT] = sympy.log(argument)
    return Signed(1, floored_logs(context, form))


def _is_large(context: Context, form: Form) -> bool:
    return all(any(context.is_large(term.without_constants) for term in terms) for terms in form)


def _is_bounded(context: Context, form: Form) -> bool:
    return any(all(context.is_large(term.without_constants**-UNIT) for term in terms) for terms in form)


def floored_logs(context: Context, form: Form) -> Form:
    """The order of max(1, log x), which rises with x and so passes through minima and maxima."""
    return forms.least(forms.greatest(_at_least_one(context, term) for term in terms) for terms in form)


def _at_least_one(context: Context, monomial: Monomial) -> Form:
    """The logarithm of exp(x) is x, which may be small."""
    log = _with_kept_powers(context, monomial)
    return forms.greatest([log, single(ONE)]) if monomial.has_exponential and not _is_large(context, log) else log


def _with_kept_powers(context: Context, monomial: Monomial) -> Form:
    """The logarithm of one monomial. A kept symbol in an exponent comes down: log(n^d m) is d log n + log m."""
    whole = log_of(context.domain, monomial)
    groups: dict[Monomial, Monomial] = {}
    for atom, power in monomial.without_constants.powers.items():
        is_kept = not context.keep.isdisjoint(to_sympy(power).free_symbols)
        if sign := context.parameters.sign(power) if is_kept else 1:
            factor = context.kept_part(sign * to_sympy(power))
            groups[factor] = groups.get(factor, ONE) * atom.monomial**power
    if whole == ONE or set(groups) <= {ONE}:
        return single(whole)
    if len(groups) == 1:
        return single(functools.reduce(Monomial.__mul__, groups, whole))
    all_large = all(map(context.is_large, groups.values()))
    pieces = []
    for factor, part in groups.items():
        own = single(log_of(context.domain, part))
        # Where one factor may cancel another, no part counts for more than the whole.
        pieces.append(forms.product(single(factor), own if all_large else forms.least([own, single(whole)])))
    return forms.greatest(pieces)
