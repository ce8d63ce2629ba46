"""SymPy's operations, guarded: SymPy computes eagerly, so each size is checked before it is asked."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError

MAX_EXPONENT = 1000
_MAX_BITS = 20_000
_MAX_DIGITS = 300
POLYLOGS_CANCEL = "Two polylog factors need not be equal, so they cannot cancel. Write their powers."


class polylog(sympy.Function):  # type: ignore[misc]
    """An unspecified power of the logarithms of its arguments. SymPy prints a function by the name of its class."""

    is_positive = True


Polylog = polylog


class Landau(sympy.Function):  # type: ignore[misc]
    """Some quantity of a stated order."""

    is_number = False  # Not even O(1) has a value.


class BigO(Landau):
    """O(x), where a vocabulary keeps orders as they are written."""


class LittleO(Landau):
    """o(x)."""


class BigTheta(Landau):
    """Θ(x)."""


class BigOmega(Landau):
    """Ω(x)."""


class SoftO(Landau):
    """Õ(x), or Θ or Ω with a tilde: an order up to logarithms."""


_UNARY = {
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "tanh": sympy.tanh,
    "log": sympy.log,
    "abs": sympy.Abs,
    "sign": sympy.sign,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
}


def number(text: str) -> Expr:
    digits, _, shift = text.lower().partition("e")
    if len(text) > _MAX_DIGITS or abs(int(shift or 0)) + len(digits) > _MAX_DIGITS:
        raise LimitError(f"A number may have at most {_MAX_DIGITS} digits.")
    return sympy.Rational(Fraction(text))


def _bits(value: Expr) -> int:
    return int(max(abs(value.p), value.q)).bit_length() - 1


def checked(value: Expr) -> Expr:
    """Refuse a constant that is undefined, complex or huge, before anything is built on it."""
    if value.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise InputError("This divides by zero or takes the logarithm of zero.")
    if value.has(sympy.I):
        raise InputError("This is not a real number.")
    if any(_bits(item) > _MAX_BITS // 5 for item in value.atoms(sympy.Rational)):
        raise LimitError("This number has too many digits.")
    if value.is_number and not value.is_Rational and not value.has(Polylog):
        size = complex(value.evalf(15, maxn=30))
        if size.imag:
            raise InputError("This is not a real number.")
        if not math.isfinite(size.real):
            raise LimitError("This number is too large.")
    return value


def product(factors: Sequence[Expr]) -> Expr:
    powers = [piece.as_base_exp() for factor in factors for piece in sympy.Mul.make_args(factor)]
    if len({exponent.could_extract_minus_sign() for base, exponent in powers if base.has(Polylog)}) > 1:
        raise InputError(POLYLOGS_CANCEL)
    return checked(sympy.Mul(*factors))


def _check_exponent(exponent: Expr) -> None:
    if any(abs(term.as_coeff_Mul()[0]) > MAX_EXPONENT for term in sympy.Add.make_args(exponent)):
        raise LimitError(f"An exponent is past the limit of {MAX_EXPONENT:,}.")


def check_exponents(value: Expr) -> Expr:
    """The limit on exponents in text. Those that a computation produces may be larger."""
    for item in value.atoms(sympy.Pow):
        _check_exponent(item.exp)
    return value


def typed_power(base: Expr, exponent: Expr) -> Expr:
    if base is not sympy.E:
        _check_exponent(exponent)
    return power(base, exponent)


def power(base: Expr, exponent: Expr) -> Expr:
    if base is sympy.E:
        return exponential(exponent)
    if exponent.is_Rational:
        for factor in sympy.Mul.make_args(base):
            root, inner = factor.as_base_exp()
            total = inner * exponent
            if root.is_Rational and total.is_Rational and _bits(root) * abs(total.p) > _MAX_BITS:
                raise LimitError("This power has too many digits.")
            if isinstance(factor, sympy.exp):
                exponential(total)
    return checked(base**exponent)


def exponential(argument: Expr) -> Expr:
    for term in sympy.Add.make_args(argument):
        weight, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log):  # SymPy turns exp(k log x) into x^k.
            power(rest.args[0], weight)
    if argument.is_number and not argument.has(Polylog) and abs(argument.evalf(15, maxn=30)) > 1e6:
        raise LimitError("This number is too large or too small.")
    return checked(sympy.exp(argument))


def _under_logs(argument: Expr) -> list[Expr]:
    """The x and y of poly(log x log² y), which is polylog(x, y)."""
    if isinstance(argument, sympy.log):
        return [argument.args[0]]
    if argument.is_Add or argument.is_Mul:
        return [inner for part in argument.args if not part.is_number for inner in _under_logs(part)]
    if argument.is_Pow and argument.exp.is_positive and argument.exp.is_number:
        return _under_logs(argument.base)
    raise InputError("poly(...) is read only of logarithms. Write any other factor as a power, such as d^c.")


def apply(name: str, arguments: Sequence[Expr]) -> Expr:
    if name in ("min", "max"):
        # SymPy's own comparison of the arguments is slow, and quadratic in their number.
        kind = sympy.Min if name == "min" else sympy.Max
        return checked(
            kind(*arguments, evaluate=all(item.is_Rational for item in arguments[:50]) and not arguments[50:])
        )
    if name == "poly":
        name, arguments = "polylog", [inner for argument in arguments for inner in _under_logs(argument)]
    if name == "polylog":
        return Polylog(*arguments)
    if len(arguments) != 1:
        raise InputError(f"{name} takes one argument; got {len(arguments)}.")
    (argument,) = arguments
    if name == "lg":
        return apply("log", arguments) / sympy.log(2)
    if name == "log" and isinstance(argument, sympy.exp):
        return argument.args[0]
    if name == "positive":
        return apply("max", [argument, sympy.S.Zero])
    if name == "exp":
        return exponential(argument)
    if name in ("sqrt", "cbrt"):
        return power(argument, sympy.Rational(1, 2 if name == "sqrt" else 3))
    if name == "loglog":
        return apply("log", [apply("log", arguments)])
    # Simplifying abs, sign and the like asks for real and imaginary parts, at a cost exponential in the nesting.
    simple = argument.is_Atom or (name == "log" and argument.is_number)
    return checked(_UNARY[name](argument, evaluate=simple))


def replace(expression: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitute into a formula, under the same limits as when it was read."""
    if expression in values:
        return values[expression]
    arguments = [replace(argument, values) for argument in expression.args]
    if all(new is old for new, old in zip(arguments, expression.args, strict=True)):
        return expression
    if expression.is_Pow:
        return power(*arguments)
    if isinstance(expression, sympy.exp):
        return exponential(*arguments)
    if isinstance(expression, sympy.Min | sympy.Max):
        return apply(type(expression).__name__.lower(), arguments)
    return checked(expression.func(*arguments))
