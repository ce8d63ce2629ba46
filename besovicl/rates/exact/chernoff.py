"""The least value of a Chernoff exponent: a gain that is linear or a power, against a cost that outgrows it."""

import sympy
from sympy import Expr

from besovicl.formula.printing import format_rate
from besovicl.rates.exact.terms import ClosedForm, NoClosedFormError, Signs, terms_of

POLE = "the pole of the exponent"
_ARGUMENT = "The exponent falls until its derivative vanishes at the tuning, and rises after that."


def _two_powers(core: Expr, x: Expr, signs: Signs) -> ClosedForm | None:
    """-a x^p + b x^q with 0 < p/q < 1, as for a sub-Gaussian variable."""
    try:
        terms = terms_of(core, [x])
    except NoClosedFormError:
        return None
    by_sign = {signs.of(term.coefficient): term for term in terms}
    provisos: tuple[Expr, ...] = ()
    if set(by_sign) == {None, 1} and (by_sign[None].powers, by_sign[1].powers) == ((1,), (2,)):
        by_sign[-1] = by_sign.pop(None)  # A gain such as (t - μ) x is one only for some values.
        provisos = (sympy.Lt(0, sympy.expand_mul(-by_sign[-1].coefficient), evaluate=False),)
    if len(terms) != 2 or set(by_sign) != {-1, 1}:
        return None
    a, (p,) = -by_sign[-1].coefficient, by_sign[-1].powers
    b, (q,) = by_sign[1].coefficient, by_sign[1].powers
    if signs.of(p / q) != 1 or signs.of(sympy.factor(1 - p / q)) != 1:
        return None
    best = (a * p / (b * q)) ** (1 / (q - p))
    return ClosedForm(sympy.powsimp(-a * sympy.factor(1 - p / q) * best**p), {x: best}, _ARGUMENT, provisos=provisos)


def _linear_gain(core: Expr, x: Expr) -> tuple[Expr, Expr]:
    """a and the cost, where the core is -a x + cost."""
    parts = sympy.Add.make_args(core)
    linear = sympy.Add(*(part for part in parts if not (part / x).has(x)))
    return -sympy.expand_mul(linear / x), core - linear


def _against_exponential(core: Expr, x: Expr, signs: Signs) -> ClosedForm | None:
    """-a x + b exp(c x) as for a Poisson variable, or a x + b exp(-c x) as for exploring and then committing."""
    fixed, varying = sympy.expand_mul(core).as_independent(x, as_Add=True)
    a, cost = _linear_gain(varying, x)
    b, growth = cost.as_independent(x, as_Add=False)
    if not isinstance(growth, sympy.exp) or (c := growth.args[0] / x).has(x):
        return None
    descent = signs.of(sympy.expand(a - b * c))  # At x = 0. Unless the core falls there, it is least at no x > 0.
    if signs.of(b) != 1 or signs.of(c) is None or signs.of(a) != signs.of(c) or descent == -1:
        return None
    smaller, larger = (b * c, a) if signs.of(c) == 1 else (-a, -b * c)
    best = sympy.log(larger / smaller) / (c if signs.of(c) == 1 else -c)
    provisos = () if descent else (sympy.Lt(smaller, larger, evaluate=False),)
    return ClosedForm(fixed + a / c - a * best, {x: best}, _ARGUMENT, provisos=provisos)


def _against_pole(core: Expr, x: Expr, signs: Signs) -> ClosedForm | None:
    """-a x + b x²/(1 - c x) for x < 1/c, as for a sub-gamma variable or in Bernstein's inequality."""
    a, cost = _linear_gain(core, x)
    if cost.is_Add or not cost.is_rational_function(x):
        return None
    line = sympy.expand(x**2 / cost)
    slope = sympy.diff(line, x)
    if slope.has(x) or line.subs(x, 0) == 0:
        return None
    b = 1 / line.subs(x, 0)
    c = sympy.cancel(-slope * b)
    if not signs.of(a) == signs.of(b) == signs.of(c) == 1:
        return None
    root = sympy.sqrt(1 + a * c / b)
    note = f"{x} is taken to be below {format_rate(1 / c)}, {POLE}. Beyond it the formula is lower."
    return ClosedForm(-b * (root - 1) ** 2 / c**2, {x: (1 - 1 / root) / c}, _ARGUMENT, notes=(note,))


def least_exponent(core: Expr, x: Expr, signs: Signs) -> ClosedForm | None:
    """The least value over x > 0, if the core is of one of the three known kinds."""
    return _two_powers(core, x, signs) or _against_exponential(core, x, signs) or _against_pole(core, x, signs)
