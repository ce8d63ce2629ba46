"""The sign and the size of a formula once its variables are far out, where its leading term shows them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy
from sympy import Expr

# Comparing the terms of a longer sum takes long, and its sign is seldom plain.
_MAX_OPERATIONS = 80


@dataclass(frozen=True)
class Growth:
    """`direction` is 1 for a symbol that grows and -1 for one that shrinks. `constant_sign` uses the assumptions."""

    varies: Callable[[Expr], bool]
    direction: Callable[[Expr], int | None]
    constant_sign: Callable[[Expr], int | None]

    def with_index(self, index: Expr) -> "Growth":
        """The same within a sum, whose index may have any size."""
        return replace(self, varies=lambda expression: expression.has(index) or self.varies(expression))

    def trend(self, expression: Expr) -> int | None:
        """1 if its size tends to infinity, -1 if to 0, and 0 if it has constant order; None if that is not known."""
        leading = self._leading(expression)
        return None if leading is None else self._trend_of_monomial(leading[1])

    def sign(self, expression: Expr) -> int | None:
        """The sign that it has in the end, whatever its constants are."""
        if expression.is_positive or expression.is_negative:
            return 1 if expression.is_positive else -1
        if known := self.constant_sign(expression):
            return known
        if expression.is_Mul:
            signs = [self.sign(factor) for factor in expression.args]
            return None if not all(signs) else (-1) ** signs.count(-1)
        if expression.is_Pow and self.sign(expression.base) == 1:
            return 1
        if expression.is_Add and len(expression.args) == 2 and (known := self._sign_against_one(expression)):
            return known
        if not self.varies(expression):
            return self.constant_sign(expression.args[0] - 1) if isinstance(expression, sympy.log) else None
        leading = self._leading(expression)
        return None if leading is None else self.sign(leading[0])

    def _sign_against_one(self, difference: Expr) -> int | None:
        """The sign of 1 - b^x or b^x - 1."""
        one, rest = difference.as_coeff_Add()
        base, exponent = (-one * rest).as_base_exp()
        if abs(one) != 1 or exponent == 1 or not base.is_positive:
            return None
        signs = self.sign(base - 1), self.sign(exponent)
        return -int(one) * signs[0] * signs[1] if signs[0] and signs[1] else None

    def is_surely_positive(self, expression: Expr) -> bool:
        return self.sign(expression) == 1

    def is_meant_positive(self, expression: Expr) -> bool:
        """Whether it is at least 0, given that a bound takes log(N) and log(1/δ) to be so unless they plainly fall."""
        if expression.is_nonnegative:
            return True
        if sign := self.sign(expression):
            return sign > 0
        if expression.is_Pow:
            return not expression.exp.is_odd or self.is_meant_positive(expression.base)
        if isinstance(expression, sympy.Max):
            return any(map(self.is_meant_positive, expression.args))
        if isinstance(expression, sympy.Add | sympy.Mul | sympy.Min | sympy.ceiling | sympy.floor):
            return all(map(self.is_meant_positive, expression.args))
        if not isinstance(expression, sympy.log):
            return False
        argument = expression.args[0]
        return is_monomial(argument) or not self.varies(argument) or self.is_large_sum(argument)

    def is_large_sum(self, expression: Expr) -> bool:
        """Whether it has no negative term, and has one that is at least 1 in the end."""
        number, rest = expression.as_independent(*expression.free_symbols, as_Add=True)
        is_large = (number - 1).is_nonnegative or any(self.trend(term) == 1 for term in sympy.Add.make_args(rest))
        return bool(is_large and number.is_nonnegative) and self.is_meant_positive(rest)

    def _leading(self, expression: Expr) -> tuple[Expr, Expr] | None:
        """A constant and a product of powers of variables and of their logarithms, to which it is equivalent."""
        if not self.varies(expression):
            return expression, sympy.S.One
        if expression.is_Symbol:
            return (sympy.S.One, expression) if self.direction(expression) else None
        if sympy.count_ops(expression) > _MAX_OPERATIONS:
            return None
        if isinstance(expression, sympy.log):
            return self._leading_of_log(expression.args[0])
        if isinstance(expression, sympy.ceiling | sympy.floor):
            return self._leading(expression.args[0]) if self.trend(expression.args[0]) == 1 else None
        if expression.is_Pow and not self.varies(expression.exp):
            base = self._leading(expression.base)
            return None if base is None else (base[0] ** expression.exp, base[1] ** expression.exp)
        if not (expression.is_Mul or expression.is_Add):
            return None
        pieces = [piece for piece in map(self._leading, expression.args) if piece is not None]
        if len(pieces) < len(expression.args):
            return None
        if expression.is_Add:
            return self._largest(pieces)
        return sympy.Mul(*(weight for weight, _ in pieces)), sympy.Mul(*(size for _, size in pieces))

    def _largest(self, terms: list[tuple[Expr, Expr]]) -> tuple[Expr, Expr] | None:
        for _, size in terms:
            trends = [self._trend_of_monomial(other / size) for _, other in terms]
            if set(trends) <= {0, -1}:
                weight = sympy.Add(*(term[0] for term, trend in zip(terms, trends, strict=True) if trend == 0))
                return (weight, size) if self.sign(weight) else None
        return None

    def _leading_of_log(self, argument: Expr) -> tuple[Expr, Expr] | None:
        leading = self._leading(argument)
        if leading is None:
            return None
        weight, size = leading
        if self._trend_of_monomial(size) == 0:
            return self._leading(argument - 1) if weight == 1 else (sympy.log(weight), sympy.S.One)
        powers = _powers(size)
        variables = [base for base in powers if base.is_Symbol]
        if len(variables) != 1:
            return None
        (variable,) = variables
        return powers[variable] * self.direction(variable), _Log(variable)

    def _trend_of_monomial(self, monomial: Expr) -> int | None:
        powers = _powers(monomial)
        trends = set()
        for variable in {base if base.is_Symbol else base.args[0] for base in powers}:
            if variable in powers:
                trends.add(self.sign(powers[variable] * self.direction(variable)))
            else:
                trends.add(self.sign(powers[_Log(variable)]))
        return 0 if not trends else trends.pop() if len(trends) == 1 else None


class _Log(sympy.Function):  # type: ignore[misc]
    """|log x| of a variable that grows or shrinks."""

    is_positive = True


def _powers(monomial: Expr) -> dict[Expr, Expr]:
    """The exponent of each variable and logarithm that has one."""
    powers: dict[Expr, Expr] = {}
    for factor in sympy.Mul.make_args(sympy.expand_power_base(monomial)):
        base, exponent = factor.as_base_exp()
        powers[base] = sympy.expand_mul(powers.get(base, 0) + exponent)
    return {base: exponent for base, exponent in powers.items() if exponent != 0 and base != 1}


def is_monomial(expression: Expr) -> bool:
    """Whether it is a product of powers of symbols and of their logarithms, and so has no way to creep up to 1."""
    if expression.is_Pow:
        return is_monomial(expression.base) and expression.exp.free_symbols.isdisjoint(expression.base.free_symbols)
    if expression.is_Mul or isinstance(expression, sympy.log):
        return all(map(is_monomial, expression.args))
    return bool(expression.is_Symbol or (expression.is_number and expression.is_positive))
