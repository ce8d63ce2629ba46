"""The order of an exponential. Constant factors in an exponent matter, so the exponent is expanded exactly."""

import functools

import sympy
from sympy import Expr

from besovicl.rates.orders import forms
from besovicl.rates.orders.exact import InexactError, expand_exactly
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import Form, expression_of, single
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial
from besovicl.rates.problem.context import Context, outside_class
from besovicl.rates.problem.logs import multiplied_out, with_positive_logs
from besovicl.rates.problem.taylor import MAX_DEGREE, polynomial, small_part, tends_to_zero


def exponential(context: Context, term: Expr, exponent: Expr) -> Form:
    """The order of exp(exponent). A refusal names `term`."""
    factors = [_of_one_summand(context, term, summand) for summand in sympy.Add.make_args(exponent)]
    return functools.reduce(forms.product, factors)


def _of_one_summand(context: Context, term: Expr, summand: Expr) -> Form:
    is_as_typed = isinstance(term, sympy.exp)
    if any(log.has(*context.problem.tune) for log in summand.atoms(sympy.log)):
        # N <= 2 makes N small only up to a constant, so the floor says nothing of a log(N) that was turned round.
        turned = with_positive_logs(context, summand)
        is_as_typed = is_as_typed and turned.atoms(sympy.log) == summand.atoms(sympy.log)
        summand = turned
    try:
        expanded = expand_exactly(summand, context.variables, context.domain)
    except InexactError:
        if (found := _through_a_function(context, term, summand)) is not None:
            return found
        size = forms.without_constants(context.signed(summand, summand=True).size)
        if forms.below(context.domain, size, single(ONE)):
            return _constant_factor(context, size, summand)
        raise outside_class(term, "an exponent must be a sum of products of powers and logs") from None
    for monomial in expanded:
        _check_logs_are_positive(context, term, monomial, is_as_typed)
    factors = [exp_of(context, monomial, coefficient) for monomial, coefficient in expanded.items()]
    return functools.reduce(forms.product, factors)


def _check_logs_are_positive(context: Context, term: Expr, exponent: Monomial, is_as_typed: bool) -> None:
    """An exponent reads log x as at least 1. For a tuned x near 1 or below it, that makes a small power large."""
    for log in (atom for atom in exponent if atom.kind is Kind.LOG and atom.argument.tuned):
        if exponent == log.monomial or _floor_is_harmless(context, exponent, log):
            continue
        # The floor is a convention for a logarithm that was typed, and x^t has none.
        if not is_as_typed or context.is_small(log.argument):
            raise outside_class(term, "its exponent varies, and its base is tuned and may come near 1 or cross it")
        if not context.is_large(log.argument):
            context.implied[log.argument**-UNIT] = sympy.log(expression_of(context.domain, log.argument))


def _floor_is_harmless(context: Context, exponent: Monomial, log: Atom) -> bool:
    """Whether the exponent is bounded wherever the logarithm is below 1, as N log N is."""
    variable, sign = next(iter(log.argument)), context.parameters.sign
    fades = sign(exponent[variable]) == sign(log.argument[variable])
    rest = exponent.only(lambda atom: variable not in atom.inside)
    return (fades or context.is_large(log.argument)) and context.domain.bounded(rest)


def _constant_factor(context: Context, size: Form, exponent: Expr) -> Form:
    """The order of exp(exponent), where that exponent has this bounded size."""
    kept = sorted(map(str, context.keep & exponent.free_symbols))
    if not kept or tends_to_zero(context, size):
        return single(ONE)
    factor = sympy.exp(exponent)
    if context.problem.is_constant(factor):
        parts = (_kept_exponential(context, term) for term in sympy.Add.make_args(exponent))
        return single(functools.reduce(Monomial.__mul__, parts))
    raise outside_class(factor, f"it is bounded, but by a constant that depends on {kept[0]}. Leave that out of keep")


def _kept_exponential(context: Context, exponent: Expr) -> Monomial:
    """The kept part of a constant exp(exponent), where exp(c log K) is K^c."""
    for log in sympy.Mul.make_args(exponent):
        if isinstance(log, sympy.log) and not context.keep.isdisjoint(log.free_symbols):
            return context.kept_part(log.args[0]) ** context.parameters.exponent(exponent / log)
    return context.kept_part(sympy.exp(exponent))


def _through_a_function(context: Context, term: Expr, summand: Expr) -> Form | None:
    constant, factors = context.parts(summand)
    if len(factors) == 1 and isinstance(factors[0], sympy.log):  # exp(c log x) is x^c.
        return forms.power(context.domain, context.order(factors[0].args[0]), context.parameters.exponent(constant))
    if len(factors) == 1 and isinstance(factors[0], sympy.floor | sympy.ceiling):  # Rounding costs a constant factor.
        return exponential(context, term, constant * factors[0].args[0])
    if len(factors) == 1 and factors[0].is_Add:
        return exponential(context, term, sympy.Add(*(constant * part for part in factors[0].args)))
    for factor in factors:
        if isinstance(factor, sympy.log) and (expanded := _expanded_log(context, summand / factor, factor)) is not None:
            return exponential(context, term, expanded)
        base, power = factor.as_base_exp()
        if isinstance(base, sympy.Min | sympy.Max) and context.problem.is_constant(power):
            # A monotone function of a maximum is the maximum of its values, or their minimum if it falls.
            rises = context.true_sign(power) * true_sign(context, summand / factor) > 0
            join = forms.greatest if isinstance(base, sympy.Max) == rises else forms.least
            return join(exponential(context, term, summand / factor * value**power) for value in base.args)
    return None


def _expanded_log(context: Context, weight: Expr, log: Expr) -> Expr | None:
    """t log(1 + x) as t (x - x²/2 + ...), up to a bounded remainder. That changes an exponential by a constant."""
    x = small_part(context, log)
    if x is None:
        return None
    for degree in range(1, MAX_DEGREE + 1):
        remainder = context.try_signed(weight * x ** (degree + 1))
        if remainder and forms.below(context.domain, forms.without_constants(remainder.size), single(ONE)):
            return multiplied_out(weight * polynomial(log, x, degree))
    return None


def true_sign(context: Context, product: Expr) -> int:
    """The sign of a product in which no negative logarithm is read as its absolute value."""
    constant, factors = context.parts(with_positive_logs(context, product))
    sign = context.true_sign(constant)
    for factor in factors:
        sign *= context.signed(factor, summand=True).sign
    return sign


def exp_of(context: Context, monomial: Monomial, coefficient: Expr) -> Form:
    """The order of exp(coefficient * monomial)."""
    domain = context.domain
    if len(monomial.scales) == 1 and not monomial.tuned:
        domain.settle(monomial)
    if domain.bounded(monomial):
        return _constant_factor(context, single(monomial), coefficient * expression_of(domain, monomial))
    atom = next(iter(monomial))
    form = single(Atom(Kind.EXP, argument=monomial).monomial)
    if atom.kind is Kind.LOG and monomial == atom.monomial:  # exp(max(1, log m)) is of order max(1, m).
        is_large = atom.argument.tuned or domain.bounded(atom.argument**-UNIT)
        form = single(atom.argument) if is_large else ((ONE, atom.argument),)
    return forms.power(domain, form, context.parameters.exponent(coefficient))
