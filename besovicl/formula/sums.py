"""The value of a part that may have one: a sum, an integral, a binomial coefficient or a factorial."""

import dataclasses
import re
from collections.abc import Callable
from typing import Protocol

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import crosscheck, opaque, operations, ranges, series, spans
from besovicl.formula.growth import Growth
from besovicl.formula.limits import Limits, all_indices, limits_of
from besovicl.formula.names import canonical_name
from besovicl.formula.results import Reading, Relation
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import names_in

# A product of sums is multiplied out only while that is cheap.
_MAX_OPERATIONS = 60
_MAX_FACTORIAL = 200
_MAX_CHOSEN = 6
# A sum with no more terms than this is written out.
_MAX_WRITTEN_OUT = 4
# What is left of a further condition under a sum, as in k = 1 with 'k odd' below it.
_SECOND_LINE = re.compile(r"^[0-9]+(?:\\,| )*(?:[a-z](?:\\,| )*)?\\(?:mathrm|text)\{")


class Surroundings(Protocol):
    """What is needed of the formula that the part stands in."""

    @property
    def orders(self) -> bool: ...

    @property
    def growth(self) -> Growth: ...

    @property
    def facts(self) -> list[Relation]: ...

    def take_conditions(self, index: Expr) -> list[Relation]:
        """Remove and return the conditions on this index, which inner sums have left."""

    def is_kept(self, expression: Expr) -> bool:
        """Whether the expression has a constant that the answer must follow."""

    def attempt(self, source: Source, index: str | None = None) -> Expr | None:
        """The value of some text in which `index` is bound, or None if it cannot be read."""

    def note(self, reading: Reading) -> None: ...

    def index_symbol(self, name: str) -> Expr: ...

    def depends_on(self, expression: Expr, index: str) -> bool:
        """Whether the index occurs in the expression, be it in a subscript or in an opaque part."""

    def varies(self, expression: Expr) -> bool: ...

    def sign(self, expression: Expr) -> int | None: ...


def _limit(text: str, source: Source, around: Surroundings) -> Expr | None:
    if _SECOND_LINE.search(text):
        return None
    return sympy.oo if text.lstrip("+") == r"\infty" else around.attempt(source.part(text))


def _terms(body: Expr, depends: Callable[[Expr], bool]) -> list[tuple[Expr, Expr]]:
    """The body as a sum of products: of a factor that is free of the index, and one that is not."""
    free, bound = sympy.S.One, []
    if not depends(body):
        return [(body, free)]
    if body.is_Add:
        return [term for argument in body.args for term in _terms(argument, depends)]
    for factor in sympy.Mul.make_args(sympy.expand_power_base(body)):
        if depends(factor):
            bound.append(factor)
        else:
            free *= factor
    if len(bound) == 1 and bound[0].is_Add:
        return [(free * weight, term) for weight, term in _terms(bound[0], depends)]
    return [(free, sympy.Mul(*bound))]


def _may_be_integrand(factor: Expr, around: Surroundings) -> bool:
    """In ∫ h f dμ the function f does not show its argument. Only numbers and variables can be taken out."""
    if factor.is_Add or factor.is_Mul:
        return any(_may_be_integrand(part, around) for part in factor.args)
    return not factor.is_number and not around.varies(factor)


def as_exponential(source: Source) -> Source | None:
    """A product of exponentials, as in Chernoff's method, written as the exponential of a sum."""
    start = opaque.operand_start(source, 0)
    head = re.compile(r"e\^|\\?exp\s*").match(source.text, start)
    if not head or (exponent := spans.inside(source.text[head.end() :])) == source.text[head.end() :]:
        return None
    limits = source.text[len(r"\prod") : start]
    return source.part(rf"\exp(\sum{limits}({exponent}))")


def summed(
    kind: str, source: Source, around: Surroundings, unknown: Callable[[Limits, Expr], Expr | None]
) -> series.Value | None:
    """The value of a sum or an integral. `unknown` may give a symbol for that of a term with no value."""
    limits = limits_of(kind, source)
    if limits.index is None:
        return None
    name = limits.index.key
    body = around.attempt(source.part(limits.operand), name)
    index = around.index_symbol(name)
    inner = around.take_conditions(index)
    if body is None or sympy.count_ops(body) > _MAX_OPERATIONS:
        return None
    span, needs = _range(kind, source, limits, body, inner, around)
    conditions = list(needs)
    total, exact = sympy.S.Zero, limits.is_stated and (span is None or ranges.is_whole(span))
    if kind == "integral" and not limits.upper and not around.depends_on(body, name):
        terms = _terms(body, lambda item: _may_be_integrand(item, around))
    else:
        terms = _terms(body, lambda item: around.depends_on(item, name))
    others = all_indices(source) - {name} if kind == "sum" and span is None else frozenset()
    if any(_holds(weight, other, around) for weight, _ in terms for other in others):
        return None  # A factor in a second index cannot be taken out.
    has_difference = any(weight.could_extract_minus_sign() for weight, _ in terms)
    growth = around.growth.with_index(index)
    may_cancel = len(terms) > 1 and not all(growth.is_meant_positive(weight * term) for weight, term in terms)
    for weight, term in terms:
        if span and not span.discrete and ranges.has_pole(term, span, around.growth):
            return None
        for skipped in ranges.without_a_value(term, span) if span and span.discrete else ():
            message = f"The term at {name} = {skipped} of {spelled(source)} has no value, and is left out."
            around.note(Reading("dropped", spelled(source), message))
        is_closed = not any(around.depends_on(item, name) for item in term.free_symbols - {index})
        value = _evaluated(term, span, source, around, may_cancel=may_cancel) if span and is_closed else None
        if value and span and term.has(index) and not _passes(value, term, span, needs, around):
            return None
        is_narrower = (len(terms) > 1 or weight != 1) and not has_difference
        if value is None and is_narrower and (symbol := unknown(limits, term)) is not None:
            value = series.Value(symbol, exact=True)
        if value is None:
            return None
        total, exact = total + weight * value.expression, exact and value.exact
        # Inner ends that meet at a few values of an outer index leave the order of the outer sum alone.
        apart = span and series.has_index(span.lower, span.upper) and Relation(2 * span.lower, "<=", span.upper)
        conditions += [condition for condition in value.conditions if condition != apart]
    if not exact and (not around.orders or has_difference or may_cancel):
        return None
    if span and not span.is_infinite and span.lower != 0 and around.varies(span.lower / span.upper):
        conditions.append(_not_empty(span, around.growth))
    ends = _ends(span, exact=exact) if span else None
    return series.Value(operations.checked(total), exact, tuple(conditions), ends)


def _not_empty(span: series.Range, growth: Growth) -> Relation:
    """Of a tuned J, 1 ≲ J - 1 says nothing in orders, and 2 ≤ J does."""
    shift, last = span.upper.as_coeff_Add()
    if span.lower.is_number and shift < 0 and not series.has_index(last) and growth.trend(last) is None:
        return Relation(span.lower - shift, "<=", last)
    return Relation(span.lower, "<~", span.upper)


def _holds(factor: Expr, name: str, around: Surroundings) -> bool:
    return around.depends_on(factor, name) or any(canonical_name(item.name) == name for item in factor.free_symbols)


def _ends(span: series.Range, *, exact: bool) -> Relation:
    """An exact value holds for an empty range too, though not for one that runs backwards."""
    if exact:
        return Relation(span.lower, "<=", span.upper + int(span.discrete))
    return Relation(span.lower, "<=" if span.discrete else "<", span.upper)


def _range(
    kind: str, source: Source, limits: Limits, body: Expr, inner: list[Relation], around: Surroundings
) -> tuple[series.Range | None, list[Relation]]:
    """The range, if the rules of `series` hold for it, and what must be assumed for that."""
    lower, upper = (_limit(text, source, around) for text in (limits.lower, limits.upper))
    ends = names_in(source.part(f"{limits.lower},{limits.upper}"))
    if lower is None or upper is None or limits.index is None or limits.index.key in ends:
        return None, []
    index = around.index_symbol(limits.index.key)
    span = series.Range(index, lower, upper, kind == "sum", around.varies, around.sign, around.is_kept)
    if span.discrete and span.size.is_Integer and body.has(sympy.Dummy) and body.has(index):
        return None, []  # The order of an inner sum says nothing of its value at a few indices.
    own = ranges.conditions(span, around.growth, orders=around.orders, needs_sign=body.has(index))
    nested = ranges.throughout(inner, span, around.growth.with_index(index))
    return (None, []) if own is None or nested is None else (span, own + nested)


def _passes(value: series.Value, term: Expr, span: series.Range, needs: list[Relation], around: Surroundings) -> bool:
    claimed = dataclasses.replace(value, exact=value.exact and ranges.is_whole(span))
    return not crosscheck.refutes(claimed, term, span, [*around.facts, *needs], around.growth.direction)


def _evaluated(
    term: Expr, span: series.Range, source: Source, around: Surroundings, *, may_cancel: bool
) -> series.Value | None:
    try:
        if span.discrete and span.size.is_Integer and span.size <= _MAX_WRITTEN_OUT and span.lower != 0:
            terms = [operations.replace(term, {span.index: span.lower + step}) for step in range(span.size)]
            return series.Value(sympy.Add(*terms), exact=True)
        is_inner_integral = not span.discrete and series.has_index(span.lower, span.upper)  # Its ends may be close.
        return series.evaluate(term, span, orders=around.orders and not is_inner_integral)
    except LimitError:
        raise
    except InputError as error:
        if not around.orders or may_cancel:  # The difference of two sums that diverge may converge.
            return None
        raise type(error)(f"{spelled(source)} cannot be evaluated. {error}") from None


def _is_the_larger_part(chosen: Expr, total: Expr, around: Surroundings) -> bool:
    """Whether C(n, k) is better read as C(n, n - k): the assumptions say so, or k is written as n - j."""
    rest, slack = total - chosen, sympy.Dummy(positive=True)
    if not around.varies(rest):
        return True
    if around.sign(rest - chosen + slack) == 1:
        return False
    is_complement = chosen.is_Add and sympy.count_ops(rest) < sympy.count_ops(chosen)
    return bool(is_complement or around.sign(chosen - rest + slack) == 1)


def binomial(source: Source, around: Surroundings, *, logarithm: bool) -> series.Value | None:
    start = source.text.index("{")
    middle = spans.piece_end(source.text, start)
    total, chosen = (around.attempt(source.part(text)) for text in (source.text[start:middle], source.text[middle:]))
    if total is None or chosen is None:
        return None
    if around.varies(chosen) and _is_the_larger_part(chosen, total, around):
        chosen = total - chosen
    if chosen.is_Integer and 0 <= chosen <= _MAX_CHOSEN:
        value = sympy.Mul(*(total - step for step in range(chosen))) / sympy.factorial(chosen)
        return series.Value(operations.apply("log", [value]) if logarithm else value, exact=True)
    if not around.orders or not around.varies(total + chosen):
        return None
    if around.growth.trend(total) in (0, -1):
        return None
    # (n/k)^k <= C(n, k) <= (e n/k)^k, and for k <= n/2 the logarithms of the two have one order.
    if logarithm:
        value = chosen * operations.apply("log", [sympy.E * total / chosen])
        return series.Value(value, False, (Relation(2 * chosen, "<=", total), Relation(sympy.S.One, "<~", chosen)))
    if around.varies(chosen):
        return None
    # C(n, k) is near n^k/k!. Stirling's formula gives the order of k!, for a k that is kept.
    orderings = operations.power(chosen / sympy.E, chosen) * sympy.sqrt(chosen) if chosen.free_symbols else 1
    return series.Value(operations.power(total, chosen) / orderings, exact=False)


def factorial(source: Source, around: Surroundings) -> series.Value | None:
    text = source.text.rstrip("!")
    function = {"!": sympy.factorial, "!!": sympy.factorial2}.get(source.text[len(text) :])
    argument = around.attempt(source.part(text))
    if function and argument is not None and argument.is_Integer and 0 <= argument <= _MAX_FACTORIAL:
        return series.Value(function(argument), exact=True)
    return None
