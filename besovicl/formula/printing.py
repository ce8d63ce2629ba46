"""Rates as a paper would print them: (log(n)/n)^(2/3) where SymPy has log(n)**(2/3)/n**(2/3)."""

import re
from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Expr
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from besovicl.formula.names import GREEK, canonical_name
from besovicl.formula.spelling import latex_of_name

_SIMPLE_RATIO = 3
_READS_BACK = re.compile(rf"(?:[A-Za-z]|{'|'.join(sorted(GREEK))})[0-9]*(?:_[A-Za-z0-9]+)*")
# A power after 𝔼|X|, Var(X)^2 or ∇f would be read as one of the operand.
_OPERATOR = re.compile(r"[𝔼𝐄𝕍∇∂]|(?:E|Var|var|Cov|cov|sup|inf|max|min|tr|Tr|det|log)(?![A-Za-z])")
_CLOSED = re.compile(r".*[])}|‖⟩⌉⌋](?:_(?:.|\{[^{}]*\}))?")


def _is_closed(symbol: Expr) -> bool:
    """Whether a power may follow a symbol without brackets. The name of an opaque part is a formula."""
    name = symbol.name.strip()
    is_plain = name.isidentifier() and name.isascii()
    return is_plain or (not _OPERATOR.match(name) and (name.isidentifier() or bool(_CLOSED.fullmatch(name))))


def _is_negative(exponent: Expr) -> bool:
    return bool(exponent.as_coeff_Mul()[0] < 0)


def _ratio(exponent: Expr, common: Expr) -> Expr:
    ratio = exponent / common
    # SymPy multiplies out 2*(s + 1) in some places only, which hides common factors. Factoring is slow on high powers.
    is_short = sympy.count_ops(ratio) < 60 and all(item.exp in (-1, 2) for item in ratio.atoms(sympy.Pow))
    return sympy.factor(ratio) if is_short and ratio.is_rational_function() else ratio


def _grouped(factors: list[Expr]) -> tuple[list[Expr], Expr, list[Expr]] | None:
    """Factors that are short powers of one common exponent; that exponent; and the other factors."""
    powers = [factor for factor in factors if factor.is_Pow and not factor.exp.is_Integer and factor.base.free_symbols]
    best = None
    for lead in sorted(
        powers, key=lambda factor: (not factor.base.is_Symbol, not _is_negative(factor.exp), str(factor))
    ):
        common = -lead.exp if _is_negative(lead.exp) else lead.exp
        ratios = {factor: _ratio(factor.exp, common) for factor in powers}
        inside = {
            factor: ratio
            for factor, ratio in ratios.items()
            if ratio.as_numer_denom()[1] == 1
            and sympy.count_ops(ratio) <= _SIMPLE_RATIO
            and (ratio.is_number or lead.base.is_Symbol)
            and not (ratio.is_number and abs(ratio) > 8)
        }
        if len(inside) > 1 and (best is None or len(inside) > len(best[0])):
            if all(map(_is_negative, inside.values())):
                inside, common = {factor: -ratio for factor, ratio in inside.items()}, -common
            bases = [factor.base**ratio for factor, ratio in inside.items()]
            best = bases, common, [factor for factor in factors if factor not in inside]
    return best


def _reads_as_divisor(power: Expr, factors: list[Expr]) -> bool:
    is_log_factor = isinstance(power.base, sympy.log) and len(factors) > 1
    return bool(is_log_factor or power.exp.is_Integer or power.exp == -sympy.S.Half)


def _fraction(factors: list[Expr]) -> tuple[list[Expr], list[Expr]]:
    top, bottom = [], []
    for factor in factors:
        if factor.is_Rational:
            top += [sympy.Integer(factor.p)] * (factor.p != 1)
            bottom += [sympy.Integer(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and _is_negative(factor.exp) and _reads_as_divisor(factor, factors):
            bottom.append(factor.base**-factor.exp)
        else:
            top.append(factor)
    return top, bottom


class _Plain(StrPrinter):  # type: ignore[misc]
    def __init__(self, *, quoted: bool) -> None:
        super().__init__()
        self.quoted = quoted

    def _print_Symbol(self, symbol: Expr) -> str:
        name = symbol.name.strip()
        return f"`{name}`" if self.quoted and not _READS_BACK.fullmatch(name) else str(name)

    def _wrapped(self, expression: Expr) -> str:
        bare = expression.is_Symbol or expression.is_Function or (expression.is_Atom and not expression.is_Rational)
        return (
            self._print(expression)
            if bare or (expression.is_Integer and expression >= 0)
            else f"({self._print(expression)})"
        )

    def _product(self, factors: list[Expr], first: str = "") -> str:
        top, bottom = (
            [f"({self._print(f)})" if f.is_Add else self._print(f) for f in side] for side in _fraction(factors)
        )
        text = "*".join(top + [first] * bool(first)) or "1"
        return text + (f"/({'*'.join(bottom)})" if len(bottom) > 1 else f"/{bottom[0]}" if bottom else "")

    def _print_Mul(self, expression: Expr) -> str:
        if _is_negative(expression):
            return "-" + self._product((-expression).as_ordered_factors())
        factors = expression.as_ordered_factors()
        if not (group := _grouped(factors)):
            return self._product(factors)
        inside, exponent, others = group
        base = self._product(inside)
        return self._product(
            others, f"sqrt({base})" if exponent == sympy.S.Half else f"({base})^{self._wrapped(exponent)}"
        )

    def _print_Pow(self, expression: Expr) -> str:
        if _fraction([expression])[1]:
            return self._product([expression])
        if expression.exp == sympy.S.Half:
            return f"sqrt({self._print(expression.base)})"
        if expression.base.is_Symbol and not self.quoted and not _is_closed(expression.base):
            return f"({self._print(expression.base)})^{self._wrapped(expression.exp)}"
        return f"{self._wrapped(expression.base)}^{self._wrapped(expression.exp)}"

    def _print_Exp1(self, _: Expr) -> str:
        return "e"

    def _print_LatticeOp(self, expression: Expr) -> str:
        return f"{type(expression).__name__.lower()}({', '.join(sorted(map(self._print, expression.args)))})"

    def _print_Relational(self, expression: Expr) -> str:
        return f"{self._print(expression.lhs)} {expression.rel_op.replace('==', '=')} {self._print(expression.rhs)}"

    def _print_And(self, expression: Expr) -> str:
        return " and ".join(sorted(map(self._print, expression.args)))

    def _print_Or(self, expression: Expr) -> str:
        return ", or ".join(sorted(map(self._print, expression.args)))

    def _print_Piecewise(self, expression: Expr) -> str:
        return "; ".join(
            f"{self._print(value)} {'otherwise' if condition is sympy.true else 'if ' + self._print(condition)}"
            for value, condition in expression.args
        )


def _apart_from(factor: str, after: str) -> str:
    """A logarithm with no brackets would seem to take in the next factor, unless that is another logarithm."""
    reaches_on = factor.startswith("\\log ") and after and not after.startswith(r"\log")
    return rf"\left({factor}\right)" if reaches_on else factor


def _side_by_side(factors: list[str]) -> str:
    """A thin space would not part 5 from 2^{1/3}."""
    factors = [_apart_from(factor, after) for factor, after in zip(factors, [*factors[1:], ""], strict=False)]
    later = [(r" \cdot " if factor[0].isdigit() else r" \, ") + factor for factor in factors[1:]]
    return "".join(factors[:1] + later)


class _Latex(LatexPrinter):  # type: ignore[misc]
    def __init__(self, notation: Mapping[str, str]) -> None:
        super().__init__()
        self.notation = notation

    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        key = canonical_name(symbol.name.strip())
        if key in self.notation or not key.isidentifier():
            written = self.notation.get(key) or latex_of_name(key)
            return f"{{{written}}}" if "^" in written or "'" in written else written  # It may be raised to a power.
        name = re.sub(r"[^A-Za-z0-9_]", "", canonical_name(symbol.name))
        stem, *marks = name.split("_")
        raised = {"star": r"^{\star}", "dagger": r"^{\dagger}", "prime": "'"}
        accents = [mark for mark in marks if mark in ("bar", "hat", "tilde")]
        lowered = [mark for mark in marks if mark not in raised and mark not in accents]
        text = str(super()._print_Symbol(sympy.Symbol("_".join([stem + "".join(accents), *lowered]))))
        suffix = "".join(raised[mark] for mark in marks if mark in raised)
        return f"{{{text}{suffix}}}" if suffix else text

    def _product(self, factors: list[Expr], first: str = "") -> str:
        top, bottom = _fraction(factors)
        upper, lower = (
            [
                rf"\left({self._print(f)}\right)" if f.is_Add and len(side) + bool(first) > 1 else self._print(f)
                for f in side
            ]
            for side in (top, bottom)
        )
        text = _side_by_side(upper + [first] * bool(first)) or "1"
        return r"\frac{" + text + "}{" + _side_by_side(lower) + "}" if lower else text

    def _print_Mul(self, expression: Expr) -> str:
        if _is_negative(expression):
            rest = -expression
            return rf"-\left({self._print(rest)}\right)" if rest.is_Add else f"- {self._print(rest)}"
        factors = expression.as_ordered_factors()
        if not (group := _grouped(factors)):
            return self._product(factors)
        inside, exponent, others = group
        base = self._product(inside)
        power = rf"\sqrt{{{base}}}" if exponent == sympy.S.Half else rf"\left({base}\right)^{{{self._print(exponent)}}}"
        return self._product(others, power)

    def _print_Pow(self, expression: Expr) -> str:
        base, exponent = expression.args
        if _fraction([expression])[1]:
            return self._product([expression])
        if exponent == sympy.S.Half:
            return rf"\sqrt{{{self._print(base)}}}"
        bare = (base.is_Symbol and _is_closed(base)) or (base.is_Integer and base > 0)
        return (self._print(base) if bare else rf"\left({self._print(base)}\right)") + f"^{{{self._print(exponent)}}}"

    def _print_log(self, expression: Expr, exp: Any = None) -> str:
        (argument,) = expression.args
        bare = argument.is_Symbol or isinstance(argument, sympy.log)
        return rf"\log {self._print(argument)}" if bare else rf"\log\left({self._print(argument)}\right)"

    def _print_polylog(self, expression: Expr, exp: Any = None) -> str:
        """SymPy's printer would take this name for its own function of two arguments."""
        return rf"\operatorname{{polylog}}\left({', '.join(map(self._print, expression.args))}\right)"


def format_rate(expression: Expr, *, quoted: bool = False) -> str:
    """A rate, tuning or condition as plain text.

    Parameters
    ----------
    expression
        Any formula of a result. A rate or tuning without cases can be read back.
    quoted
        Put backticks round any name that would not be read back as itself, such as that of an opaque part.

    Returns
    -------
    str

    Examples
    --------
    >>> n = sympy.Symbol("n", positive=True)
    >>> format_rate(sympy.log(n) ** sympy.Rational(2, 3) / n ** sympy.Rational(2, 3))
    '(log(n)/n)^(2/3)'
    """
    return str(_Plain(quoted=quoted).doprint(expression))


def latex_rate(expression: Expr, notation: Mapping[str, str] | None = None) -> str:
    r"""A rate, tuning or condition as LaTeX for maths mode.

    Parameters
    ----------
    expression
        Any formula of a result.
    notation
        The LaTeX of each symbol by its name, as the authors wrote it.

    Returns
    -------
    str

    Examples
    --------
    >>> n = sympy.Symbol("n", positive=True)
    >>> print(latex_rate(sympy.sqrt(sympy.log(n) / n)))
    \sqrt{\frac{\log n}{n}}
    """
    return str(_Latex(notation or {}).doprint(expression))
