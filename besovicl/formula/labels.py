"""What is written before a bound or under its parts, and may change what the best tuning is."""

import re
from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import spans
from besovicl.formula.commands import RELATIONS
from besovicl.formula.links import declared
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import operand_start, whole_name
from besovicl.formula.parser import mentions, read_formula
from besovicl.formula.results import Formula, Part, Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import name_at, occurrences
from besovicl.formula.vocabulary import Vocabulary

_BRACE = re.compile(r"\\(?:under|over)brac(?:e|ket)\s*(?=\{)")
_STACK = re.compile(r"\\(?:underset|overset|stackrel)\s*(?=\{)")
_TAKES_LIMITS = re.compile(r"[\s{]*\\(?:arg|min|max|inf|sup|lim|sum|prod|int|math|operatorname|text|to|rightarrow)")
_CAPTION = re.compile(r"\s*(?:\\limits)?\s*[_^]\s*(?=\{)")
_WHOLE_POWER = re.compile(r"\^\{?[2-9]\}?$")
_AVERAGES = ("expectation", "norm", "inner product", "sum")
_BARE_WORDS = re.compile(r"[A-Za-z ]{3,}")


def is_one_sided(expression: Expr, tuned: list[Expr]) -> bool:
    """Whether each tuned variable occurs in one power only, so that nothing is traded off."""
    for symbol in tuned:
        terms = [term for term in sympy.Add.make_args(expression) if term.has(symbol)]
        base, exponent = terms[0].as_independent(symbol, as_Add=False)[1].as_base_exp()
        if len(terms) > 1 or base != symbol or exponent.has(symbol):
            return False
    return True


def is_a_power_of_a_name(side: Source) -> bool:
    return whole_name(side.part(_WHOLE_POWER.sub("", side.text))) is not None


def check_is_not_on_both_sides(label: Source, bound: Formula, vocabulary: Vocabulary) -> None:
    """In ‖f‖² ≤ h‖f‖ + 1/n the error bounds itself, and is no constant."""
    try:
        symbols = read_formula(label, vocabulary.copy()).expression.free_symbols
    except InputError:
        return
    fixed = declared(vocabulary) | vocabulary.constant
    unknown = [symbol for symbol in symbols if canonical_name(symbol.name) not in fixed]
    if len(unknown) == 1 and unknown[0] in bound.expression.free_symbols:
        raise InputError(
            f"{unknown[0]} stands before the bound and is in the bound too. If it is what is bounded, solve the "
            "inequality for it first. If it is a constant, name it in keep."
        )


def _factors(part: Part) -> set[str]:
    """The names that multiply each term of a sum, as η does in ∑ η r_t."""
    source = Source(part.text, latex=True)
    starts = spans.pieces(part.text, operand_start(source, 0)) if part.kind == "sum" else ()
    return {name.key for start, _ in starts if (name := name_at(source, start))}


def check_is_free_of_the_tuning(label: Source, bound: Source, vocabulary: Vocabulary) -> None:
    """In ηR ≤ D² + η²T, the η that is best for the right side is not the one that is best for R."""
    as_written = Vocabulary(vocabulary.variables, keep_parts=True, orders=False)
    try:
        formula = read_formula(label, as_written)
    except InputError:
        return
    weights = [as_written.symbol(name) for part in formula.parts for name in _factors(part) & vocabulary.tuned]
    expression = formula.expression * sympy.Mul(*weights)
    by_name = {canonical_name(symbol.name): symbol for symbol in expression.free_symbols}
    tuned = [by_name[name] for name in sorted(vocabulary.tuned & by_name.keys() - {vocabulary._found.size})]
    known = declared(vocabulary) | mentions(bound)
    inside = (
        name.key for part in formula.parts if part.kind in _AVERAGES for name in occurrences(label.part(part.text))
    )
    held = [*map(str, tuned), *(name for name in inside if name in vocabulary.tuned - {vocabulary._found.size})]
    if not held or all(name in known or name in spelled(bound) for name in by_name):
        return
    opening = f"{spelled(label)}, before the bound, holds the tuned {held[0]} too."
    at_zero = expression.subs(dict.fromkeys(tuned, 0))
    is_of_order_one = at_zero.is_finite and at_zero != 0  # As the factor of (1 - η) R is.
    is_a_multiple = expression.is_Mul and not is_of_order_one
    is_a_multiple = is_a_multiple and all(part.mentions.isdisjoint(vocabulary.tuned) for part in formula.parts)
    if tuned and (is_a_multiple or is_one_sided(expression, tuned)):
        raise InputError(f"{opening} Move that to the right side, or give the bound alone to tune only the bound.")
    vocabulary.readings.append(Reading("chain", spelled(label), f"{opening} The tuning is best for the bound alone."))


def _braces(text: str) -> Iterator[tuple[str, str]]:
    """What each \\underbrace or the like spans, and its caption."""
    for brace in _BRACE.finditer(text):
        end = spans.piece_end(text, brace.end())
        if mark := _CAPTION.match(text, end):
            caption = text[mark.end() : spans.piece_end(text, mark.end())]
            yield spans.inside(text[brace.end() : end]), spans.inside(caption)
    for stack in _STACK.finditer(text):
        end = spans.piece_end(text, stack.end())
        start = spans.after_space(text, end)
        content = spans.inside(text[start : spans.piece_end(text, start)]) if start < len(text) else ""
        # What is set on a sign or an operator is read as a remark or a limit.
        if (
            content.strip()
            and not _TAKES_LIMITS.match(content)
            and RELATIONS.keys().isdisjoint(spans.TOKEN.findall(content))
        ):
            yield content, spans.inside(text[stack.end() : end])


def check_captions(text: str, bound: Formula, vocabulary: Vocabulary) -> None:
    """A caption is dropped. One that states something is listed, and one that makes a constant vary is refused."""
    constants = {canonical_name(symbol.name) for symbol in bound.expression.free_symbols}
    constants |= {name for part in bound.parts for name in part.mentions}
    constants -= declared(vocabulary) | vocabulary.constant
    for content, caption in _braces(vocabulary.macros.expand(text)):
        try:
            spanned, said = mentions(content), mentions(caption)
        except InputError:
            continue
        varying = [] if _BARE_WORDS.fullmatch(caption) else sorted(said & declared(vocabulary))
        shown = spelled(Source(caption, latex=True))
        if varying and spanned & constants and spanned.isdisjoint(declared(vocabulary)):
            raise InputError(
                f"The caption '{shown}' makes a constant of the bound depend on {varying[0]}. Give that in define, or "
                "take the caption off."
            )
        if varying or not RELATIONS.keys().isdisjoint(spans.TOKEN.findall(caption)):
            vocabulary.readings.append(Reading("dropped", shown, f"The caption '{shown}' is left out."))
