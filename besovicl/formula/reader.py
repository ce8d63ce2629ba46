"""From the parse tree to SymPy, reading juxtaposition as a mathematician does and refusing what is ambiguous."""

import functools
import itertools
import math
import re
from collections.abc import Callable, Iterator
from importlib import resources
from typing import Any

import sympy
from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import operations
from besovicl.formula.context import Context
from besovicl.formula.logarithms import with_arguments_bracketed
from besovicl.formula.names import GREEK, canonical_name
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.tokens import Scanner

Node = Any  # A Lark tree or token.
_MIXED_NUMBER = re.compile(r"[0-9]+(?:\s|\\,|~)*\\frac\{[0-9 ]+\}\{[0-9 ]+\}")


class _Scanned(Lexer):
    """Hands Lark the tokens that the scanner has already made."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        yield from tokens


@functools.cache
def _grammar() -> Lark:
    text = resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", lexer=_Scanned)


def read_expression(source: Source, context: Context) -> Expr:
    """The value of one side, as cleaned text."""
    tokens: Any = with_arguments_bracketed(Scanner(source, context).scan(), source, context)
    if not tokens:
        raise InputError("The formula is empty.")
    try:
        tree = _grammar().parse(tokens)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise source.refusal(len(source.text), "The formula ends too early.") from None
        raise source.refusal(error.token.start_pos or 0, "This was not expected here.") from None
    return Reader(source, context).lattice(tree.children[0])


def first_token(node: Node) -> Node:
    while isinstance(node, Tree):
        node = node.children[0]
    return node


def _last_token(node: Node) -> Node:
    while isinstance(node, Tree):
        node = node.children[-1]
    return node


def _kind(item: Node) -> str:
    """The kind of an item's base: a token's type, or 'group', 'fraction' or 'root'."""
    base = item.children[0]
    return str(base.type if isinstance(base, Token) else base.data)


def _is_braced_number(item: Node) -> bool:
    """TeX sets log{2}d as log 2d."""
    tokens = list(item.scan_values(lambda _: True))
    return len(tokens) == 3 and tokens[0] == "{" and tokens[1].type == "NUMBER"


def _touch(left: Node, right: Node) -> bool:
    return bool(_last_token(left).end_pos == first_token(right).start_pos)


class Reader:
    def __init__(self, source: Source, context: Context) -> None:
        self.source, self.context, self.latex = source, context, source.latex
        self.symbol, self.variables = context.symbol, set(context.variables)
        self.depth = 0
        self.in_exponent = 0

    def _refuse(self, node: Node, message: str) -> InputError:
        return self.source.refusal(first_token(node).start_pos, message)

    def _spelled(self, first: Node, last: Node) -> str:
        return spelled(self.source.part(self.source.text[first_token(first).start_pos : _last_token(last).end_pos]))

    def _at(self, node: Node, operation: Callable[..., Expr], *arguments: Any) -> Expr:
        """Run an operation, pointing any refusal at `node`."""
        try:
            return operations.check_exponents(operation(*arguments))
        except InputError as error:
            if "\n" in str(error):  # It already points into a formula within this one.
                raise
            raise self.source.refusal(first_token(node).start_pos, str(error), type(error)) from None
        except (ValueError, TypeError, ArithmeticError):
            raise self._refuse(node, "This has no real value.") from None

    def _nested(self, node: Node, read: Callable[..., Any], *arguments: Any) -> Any:
        self.depth += 1
        self.source.check_depth(self.depth, first_token(node).start_pos)
        value = read(*arguments)
        self.depth -= 1
        return value

    def lattice(self, node: Node) -> Expr:
        operands, signs = node.children[::2], node.children[1::2]
        if not signs:
            return self._sum(operands[0])
        inner = {str(child) for operand in operands for child in operand.children[1:] if isinstance(child, Token)}
        # Both readings of a ∨ b + c have the same order, except in an exponent.
        if len(set(signs)) > 1 or (inner and (signs[0] == "min" or "-" in inner or self.in_exponent)):
            raise self._refuse(signs[0], "It is unclear how far this ∨ or ∧ reaches. Add brackets.")
        values = [self._sum(operand) for operand in operands]
        # Read to the letter, -a ∧ b would be -a. Papers mean -(a ∧ b).
        is_only_minus = first_token(operands[0]) == "-" and all(first_token(item) != "-" for item in operands[1:])
        if is_only_minus and 0 not in values and (self.in_exponent or not self.context.keeps_parts):
            raise self._refuse(signs[0], "It is unclear whether the minus sign reaches over this ∨ or ∧. Add brackets.")
        value = self._at(node, operations.apply, signs[0].value, values)
        return self.context.loosely_bound(value, self._spelled(node, node)) if inner else value

    def _sum(self, node: Node) -> Expr:
        terms, negative = [], False
        for child in node.children:
            if isinstance(child, Token):
                negative = child == "-"
            else:
                terms.append(-self._product(child) if negative else self._product(child))
        return self._at(node, self.context.total, terms) if len(terms) > 1 else terms[0]

    def _product(self, node: Node) -> Expr:
        factors: list[Expr] = []
        divide, previous = False, None
        for child in node.children:
            if isinstance(child, Token):
                if child.type != "SIGN":
                    divide = child == "/"
                elif child == "-":
                    factors.append(sympy.S.NegativeOne)
                continue
            run = self._run(child.children)
            if divide:
                self._check_slash_after_log(previous, run[0])
            if divide and self.variables.isdisjoint(map(str, run[0].free_symbols)):
                self._check_slash_after_power(previous, run[0])
            previous = child
            if divide and len(run) > 1:
                self._check_long_divisor(child)
                run = [sympy.Mul(*run)]
            factors += [self._at(child, operations.power, run[0], sympy.S.NegativeOne)] if divide else run
        return self._at(node, operations.product, factors) if len(factors) > 1 else factors[0]

    def _check_long_divisor(self, run: Node) -> None:
        """Papers write 1/nh and σ²/2n to divide by the whole product. With a space or a function, it is unclear."""
        first, *others = items = run.children
        is_plain = _kind(first) in ("NAME", "NUMBER") and all(_kind(item) == "NAME" for item in others)
        is_spaced = any(
            self._is_spaced(left, right) or not (_touch(left, right) or (self.latex and _kind(left) == "NAME"))
            for left, right in itertools.pairwise(items)
        )
        # In n^{-2s/2s+d} the brackets of the denominator have surely been lost.
        may_go_on = self.in_exponent and self.source.text.startswith(("+", "-"), _last_token(run).end_pos)
        if not is_plain or is_spaced or may_go_on:
            raise self._refuse(run, "a/b c could be a/(b c) or (a/b) c. Add brackets.")
        divisor = self._spelled(run, run)
        self.context.note(Reading("spelling", f"/{divisor}", f"/{divisor} is read as /({divisor})."))

    def _check_slash_after_log(self, run: Node, divisor: Expr) -> None:
        """Papers write log 2/δ and log n/δ for the logarithm of the ratio, and log n/n for the ratio."""
        *others, last = run.children
        if others and _kind(others[-1]) == "FUNCTION" and first_token(others[-1]).startswith("log"):
            is_number = _kind(last) == "NUMBER" or first_token(last) == "e" or _is_braced_number(last)
            if is_number or (_kind(last) in ("NAME", "PART") and str(divisor) == "delta"):
                raise self._refuse(last, "log a/b could be log(a/b) or log(a)/b. Add brackets.")
            is_other_symbol = self.latex and divisor.is_Symbol and str(divisor) not in ("n", first_token(last))
            if _kind(last) in ("NAME", "PART") and (str(divisor) in GREEK or is_other_symbol):
                shown = self._spelled(others[-1], last)
                self.context.note(Reading("spelling", shown, f"{shown}/{divisor} is read as ({shown})/{divisor}."))

    def _check_slash_after_power(self, run: Node, divisor: Expr) -> None:
        base, *power = run.children[-1].children
        if not power or not isinstance(exponent := power[0].children[-1], Token):
            return
        if exponent == "1":
            raise self._refuse(base, "x^1/2 is x/2, which is unlikely to be meant. Write x^(1/2).")
        # A density such as x^2/3 is meant as written. Its variables are real, where those of a bound are positive.
        if isinstance(base, Token) and base in self.variables and self.symbol(base.value).is_positive:
            is_fraction = exponent.isdigit() and divisor.is_Integer and 0 < int(exponent) < divisor
            is_negative = first_token(power[0].children[1]) == "-" and not divisor.is_Pow
            if is_negative or (is_fraction and math.gcd(int(exponent), int(divisor)) == 1):
                raise self._refuse(base, "x^a/b could be x^(a/b) or x^(a)/b. Add brackets.")

    def _run(self, items: list[Node]) -> list[Expr]:
        factors, index = [], 0
        while index < len(items):
            if index:
                self._check_neighbours(items[index - 1], items[index])
            if self.latex and (len(items) > 1 or items[0].children[1:]) and first_token(items[index]) == "{":
                self._note_braces(items[index])
            factor, index = self._factor(items, index)
            factors.append(factor)
        return factors

    def _note_braces(self, item: Node) -> None:
        """TeX sets c{a + b} as ca + b and {ab}^2 as ab², which may not be what their author meant."""
        first_sum = item.children[0].children[1].children[0]
        runs = first_sum.children[-1].children
        is_raised_product = item.children[1:] and (runs[1:] or runs[0].children[1:])
        if len(first_sum.children) > 2 or is_raised_product:
            shown = self._spelled(item, item)
            self.context.note(Reading("spelling", shown, f"The braces of {shown} are read as brackets."))

    def _is_spaced(self, left: Node, right: Node) -> bool:
        """Whether a typeset space, or a line break, lies between two items."""
        gap = self.source.text[_last_token(left).end_pos : first_token(right).start_pos]
        return "\\," in gap or "~" in gap

    def _check_neighbours(self, left: Node, right: Node) -> None:
        last = _last_token(left).type
        is_power = len(right.children) > 1 and (last == "NAME" or len(left.children) > 1)  # As in J 2^J.
        ends_exponent = self.latex and len(left.children) > 1  # TeX raises one token only.
        if _kind(right) == "NUMBER" and last in ("NUMBER", "NAME") and not is_power and not ends_exponent:
            raise self._refuse(right, "A sign is missing before this number.")
        if _kind(left) == "NUMBER" and _kind(right) == "fraction":
            self._check_mixed_number(left, right)
        if self._is_spaced(left, right) if self.latex else not _touch(left, right):
            return
        if not self.latex and len(left.children) > 1 and _last_token(left).type != "CLOSE" and _kind(right) == "NAME":
            signed = first_token(left.children[1].children[1]).type == "SIGN"
            parameter = len(right.children) == 1 and str(self._atom(right.children[0])) not in self.variables
            if signed or parameter:
                raise self._refuse(right, "It is unclear whether this belongs to the exponent. Add brackets or *.")

    def _check_mixed_number(self, left: Node, right: Node) -> None:
        text = self.source.text[first_token(left).start_pos : _last_token(right).end_pos]
        if not _MIXED_NUMBER.fullmatch(text):
            return
        if not self.context.keeps_parts:
            raise self._refuse(left, "This could be a mixed number or a product. Write one fraction.")
        shown = self._spelled(left, right)
        self.context.note(Reading("value", shown, f"{shown} is read as a product, and not as a mixed number."))

    def _factor(self, items: list[Node], index: int) -> tuple[Expr, int]:
        """The factor that starts at `index`, and the index after it."""
        item = items[index]
        if _kind(item) != "FUNCTION":
            return self._raised(self._atom(item.children[0]), item), index + 1
        name = item.children[0].value
        if index + 1 == len(items):
            raise self._refuse(item, f"{name} needs an argument, in brackets.")
        following, after = items[index + 1], index + 2
        self.in_exponent += name == "exp"
        if _kind(following) == "group" and first_token(following).value not in ("ceil", "floor"):
            opening, inside = following.children[0].children[:2]
            if name.startswith("log") and opening == "{" and first_token(inside) != "(" and following.children[1:]:
                raise self._refuse(following, "log{x}^2 could be log(x^2) or log(x)^2. Use round brackets.")
            is_followed = after < len(items) and _kind(items[after]) != "FUNCTION"
            is_loose = name != "sqrt" and _is_braced_number(following)  # The bar of a root shows where it ends.
            if is_followed and is_loose and not self._is_spaced(following, items[after]):
                raise self._refuse(items[after], f"It is unclear whether this is inside the {name}. Add brackets.")
            arguments = self._arguments(following.children[0])
            value = self._raised(self._call(item, arguments), following)
            if name.startswith("log") and following.children[1:]:
                self._check_power_after_log(items[max(index - 1, 0) : after], arguments[0])
        else:
            argument, after = self._nested(item, self._factor, items, index + 1)
            self._check_bare_argument(name, items[index + 1 : after + 1], argument, after < len(items))
            value, arguments = self._call(item, [argument]), [argument]
        if name.startswith("log") and after < len(items):
            self._check_bracket_after_log(items[index : after + 1], arguments[0])
        self.in_exponent -= name == "exp"
        if len(item.children) > 1 and name in ("sin", "cos", "tan", "tanh") and self._exponent(item.children[1]) == -1:
            raise self._refuse(item, f"{name}^-1 could be an inverse or a reciprocal. Write 1/{name}(...).")
        return self._raised(value, item), after

    def _check_bare_argument(self, name: str, items: list[Node], argument: Expr, followed: bool) -> None:
        if name in ("min", "max"):
            raise self._refuse(items[0], f"{name} needs its arguments in brackets.")
        if name == "sqrt" and self.latex:
            return
        if name.startswith("log") and argument == 1:
            raise self._refuse(items[0], "log 1/x could be log(1/x) or 0. Add brackets.")
        # After a number, as in log 2(n + 1), the argument may go on with anything but a function.
        joining = ("NAME", "NUMBER", "group", "fraction", "root") if argument.is_number else ("NAME", "NUMBER")
        is_root = followed and argument.is_number and first_token(items[-1]) == "sqrt"
        may_go_on = followed and (_kind(items[-1]) in joining or is_root) and _kind(items[-2]) in ("NAME", "NUMBER")
        may_go_on = may_go_on or (followed and self._joins_a_size(items[-2], items[-1]))
        is_constant = all(canonical_name(symbol.name) not in self.variables for symbol in argument.free_symbols)
        is_open_ended = name == "log" and (argument.is_number or _kind(items[0]) == "fraction")
        if may_go_on and not self._is_spaced(items[-2], items[-1]):
            is_variable = [canonical_name(first_token(item).value) in self.variables for item in items[-2:]]
            if not (self.latex and name == "log" and is_variable == [True, False] and _kind(items[-1]) == "NAME"):
                raise self._refuse(items[-1], f"It is unclear whether this is inside the {name}. Add brackets.")
            # A constant inside a logarithm or outside it gives one order.
            shown, factor = self._spelled(items[0], items[-1]), self._spelled(items[-1], items[-1])
            self.context.note(Reading("spelling", shown, f"In log {shown}, {factor} is read as outside the logarithm."))
        elif followed and (is_open_ended or (is_constant and not self._is_spaced(items[-2], items[-1]))):
            self._check_constant_argument(name, items)

    def _check_power_after_log(self, items: list[Node], argument: Expr) -> None:
        """log(n)^d is a power of the logarithm. But a count, as in log (n + 1)^d or log (3/ε)^d, is raised inside."""
        *before, log, raised = items
        if before and _kind(before[0]) == "FUNCTION" and first_token(before[0]).startswith("log"):
            raise self._refuse(raised, "log log(x)^2 could be a power of either logarithm. Add brackets.")
        if not self.latex or log.children[1:] or (exponent := self._exponent(raised.children[1])).is_number:
            return
        is_a_ratio = sympy.numer(argument) != 1 and sympy.denom(argument) != 1
        if exponent.is_Symbol and (argument.is_Add or is_a_ratio) and not self.context.keeps_parts:
            raise self._refuse(raised, r"log(x)^d could be d log(x) or a power. Write \log((x)^d) or \log^d(x).")
        shown = self._spelled(log, raised)
        self.context.note(Reading("spelling", shown, f"{shown} is read as a power of the logarithm."))

    def _check_bracket_after_log(self, items: list[Node], argument: Expr) -> None:
        """A union bound has log t(t + 1), with the whole product inside. Another bracket is more likely a factor."""
        *_, last, bracket = items
        is_closed = _kind(last) == "group" and not argument.is_Add
        if _kind(bracket) != "group" or first_token(bracket) != "(" or self._is_spaced(last, bracket) or is_closed:
            return
        symbols, factor = argument.free_symbols, self._atom(bracket.children[0])
        if symbols and factor.free_symbols == symbols and factor.is_polynomial() and argument.is_polynomial():
            raise self._refuse(bracket, "It is unclear whether this is inside the log. Add brackets, or a * before it.")
        if _kind(last) == "NAME" and not self.variables.isdisjoint(map(str, symbols)):
            shown = self._spelled(items[0], bracket)
            self.context.note(Reading("spelling", shown, f"In {shown}, the bracket is read as outside the logarithm."))

    def _joins_a_size(self, argument: Node, following: Node) -> bool:
        """As in log |S||A| and log |F|T."""
        first, second = (first_token(item) for item in (argument, following))
        is_size = [
            token.type == "PART" and self.source.text.startswith("|", token.start_pos) for token in (first, second)
        ]
        is_variable = second.type == "NAME" and canonical_name(second.value) in self.variables
        return (is_size[1] and (is_size[0] or first.type == "NAME")) or (is_size[0] and is_variable)

    def _check_constant_argument(self, name: str, items: list[Node]) -> None:
        """The argument of exp c√n surely goes on. That of log K √T may not."""
        if name == "exp":
            raise self._refuse(items[-1], "It is unclear whether this is inside the exp. Add brackets.")
        if _kind(items[-1]) != "FUNCTION" or first_token(items[-1]) == "sqrt":
            shown = self._spelled(items[0], items[-2])
            message = f"The argument of {name} {shown} is read as ending there. If it goes on, add brackets."
            self.context.note(Reading("spelling", shown, message))

    def _call(self, item: Node, arguments: list[Expr]) -> Expr:
        name, _, base = item.children[0].value.partition("_")
        if name == "order":
            return self._order(item, base, arguments)
        value = self._at(item, operations.apply, name, arguments)
        if not base:
            return value
        if base == "+":
            return self._at(item, operations.apply, "positive", [value])
        unit = self._at(item, self.context.read, self.source.part(base))
        return self._at(item, operations.checked, value / self._at(item, operations.apply, "log", [unit]))

    def _order(self, item: Node, name: str, arguments: list[Expr]) -> Expr:
        if len(arguments) > 1:
            raise self._refuse(item, "An order has one argument.")
        if self.in_exponent and not self.context.keeps_parts:
            if name.startswith("o"):
                raise self._refuse(item, "A little o in an exponent has no exact order.")
            raise self._refuse(item, "O(...) in an exponent hides a constant that matters. Name it, as in exp(-c*N).")
        return self._at(item, self.context.order, name, arguments[0])

    def _arguments(self, group: Node) -> list[Expr]:
        return [self._nested(group, self.lattice, child) for child in group.children[1::2]]

    def _raised(self, base: Expr, item: Node) -> Expr:
        if len(item.children) == 1:
            return base
        if self.latex and self._is_spaced(*item.children):
            raise self._refuse(item.children[1], "After a space, this may be a left superscript. Take the space out.")
        return self._at(item.children[1], operations.typed_power, base, self._exponent(item.children[1]))

    def _exponent(self, node: Node) -> Expr:
        sign, *rest = node.children[1:] if first_token(node.children[1]).type == "SIGN" else ("+", *node.children[1:])
        if len(rest) > 1 and (
            self.latex or first_token(rest[0]) == "{"
        ):  # As in x^a{}^b, whose empty braces are gone by now.
            raise self._refuse(rest[1], "TeX sets a second superscript beside the first. Write (x^a)^b or x^{a^b}.")
        self.in_exponent += 1
        value = self._atom(rest[0])
        if len(rest) > 1:
            value = self._at(node, operations.typed_power, value, self._nested(node, self._exponent, rest[1]))
        self.in_exponent -= 1
        return -value if sign == "-" else value

    def _atom(self, node: Node) -> Expr:
        if isinstance(node, Token):
            if node.type == "FUNCTION":
                raise self._refuse(node, f"Put brackets around {node.value} and its argument.")
            if node.type == "PART":
                text = self.source.text[node.start_pos : node.end_pos]
                return self._at(node, self.context.part, node.value, self.source.part(text))
            return self._at(node, operations.number if node.type == "NUMBER" else self.symbol, node.value)
        if node.data == "call":
            return self._call(node, self._arguments(node.children[1]))
        if node.data == "group":
            value, *others = self._arguments(node)
            if others:
                raise self._refuse(
                    node.children[2], "A comma belongs only in min, max or polylog. Decimals use a point."
                )
            bracket = node.children[0].value
            return self._at(node, operations.apply, bracket, [value]) if bracket in ("ceil", "floor") else value
        first, second = (
            self._atom(child) if first_token(child).type == "OPEN" else self._nested(node, self._atom, child)
            for child in node.children[1:]
        )
        if node.data == "root":
            return self._at(node, operations.typed_power, second, self._at(node, operations.power, first, -sympy.S.One))
        return self._at(node, operations.product, [first, self._at(node, operations.power, second, -sympy.S.One)])
