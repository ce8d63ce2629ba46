"""Where a norm, an expectation, a sum or a function value starts and ends."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from besovicl.formula import spans
from besovicl.formula.commands import NAMED_OPERATORS, RELATIONS
from besovicl.formula.names import OPERATOR_WORDS, canonical_name
from besovicl.formula.source import Source
from besovicl.formula.symbols import FANCY_FONTS, Name, name_at, names_in, occurrences, with_scripts

# With a subscript; or with none, where it cannot be the larger or smaller of a list.
EXTREMUM = re.compile(
    r"(?:\\?arg(?:\\,|\s)*)?\\?(?:(min|inf)|max|sup)(?=_)"
    r"|\\(?:arg(min)|argmax|sup|lim[a-z]*|inf)(?![A-Za-z])|\\(?:min|max)(?= [A-Za-z]|\\math)"
)
_MEAN = re.compile(
    r"\\mathbb\{([EPV1I])\}|\\mathbf\{([EP1])\}(?=_|[(\[]|\\\{)|([EP])(?=(?:_\w|_\{[^{}]*\})?\[)|(\\Pr(?![A-Za-z]))"
)
_MEANS = {"E": "expectation", "P": "probability", "V": "variance", "1": "indicator", "I": "indicator"}
_BARE_OPERATOR = re.compile(rf"(?:{'|'.join(sorted(OPERATOR_WORDS, key=len, reverse=True))})(?=[(\[])")
# Operators that are often written with no brackets round their operand.
_UNBRACKETED = frozenset(rf"\mathrm{{{word}}}" for word in ("tr", "Tr", "trace", "Var", "Cov", "rank", "diam"))
_BIG = {r"\sum": "sum", r"\prod": "product", r"\int": "integral"}
# Letters that are so seldom a factor that f(1/h) is taken for a function value.
_FUNCTION_LETTERS = frozenset(["f", "g", "F", "phi", "psi", "Phi", "Psi", "omega", "Omega", "ell"])


@dataclass(frozen=True)
class Extent:
    kind: str
    end: int


def _with_subscript(source: Source, end: int) -> int:
    return spans.script_end(source.text, end, latex=source.latex) if source.text.startswith("_", end) else end


def operand_start(source: Source, start: int) -> int:
    """Where the operand of the big operator at `start` begins, after its limits."""
    head = EXTREMUM.match(source.text, start)
    end = head.end() if head else start + len(spans.token_at(source.text, start))
    return spans.after_space(source.text, spans.scripts_end(source.text, end, latex=source.latex))


def differential(source: Source, start: int) -> tuple[int, Name] | None:
    """The 'dx' that ends the integrand which starts at `start`: its offset, and x."""
    for position, piece in spans.pieces(source.text, start):
        name = name_at(source, spans.after_space(source.text, position + 1)) if piece == "d" else None
        if name is None:
            continue
        ends_term = spans.term_end(source.text, position) == name.end
        if ends_term or name.key in names_in(source.part(source.text[start:position])):
            return position, name
    return None


def _big_operator(source: Source, start: int, kind: str) -> Extent:
    operand = operand_start(source, start)
    if kind == "integral" and (found := differential(source, operand)):
        end = found[1].end  # In dx^2 and dF(x), more belongs to the differential.
        is_called = source.text.startswith("(", end)
        return Extent(kind, spans.piece_end(source.text, end) if is_called else spans.scripts_end(source.text, end))
    return Extent(kind, spans.term_end(source.text, operand))


def _is_summation(source: Source, start: int) -> bool:
    """Whether a capital sigma is typed for a sum. It then has a range, or in plain text an index that recurs."""
    text, operand = source.text, operand_start(source, start)
    limits = text[start + len(spans.token_at(text, start)) : operand]
    if re.match(r"_[{(].*(?:[=<>≤≥∈]|\\(?:leq?|geq?|in)\b)", limits):
        return True
    summand = names_in(source.part(text[operand : spans.term_end(text, operand)]))
    return not source.latex and limits.startswith("_") and not summand.isdisjoint(names_in(source.part(limits)))


def _extremum(source: Source, start: int, variables: Collection[str]) -> Extent:
    """It reaches over its term, less any last factors that have a variable and not its index."""
    text, operand = source.text, operand_start(source, start)
    index = names_in(source.part(re.sub("^[^_]*_?", "", text[start:operand])))
    last = spans.term_end(text, operand)
    end = spans.factor_end(text, operand, latex=source.latex)
    rest = names_in(source.part(text[end:last]))
    is_apart = bool(index) and rest.isdisjoint(index) and not rest.isdisjoint(variables)
    return Extent("extremum", end if is_apart else last)


def _mean(source: Source, match: re.Match[str], *, whole_term: bool) -> Extent:
    text = source.text
    kind = _MEANS.get(match[1] or match[2] or match[3], "probability")
    end = spans.scripts_end(text, match.end(), latex=source.latex)
    operand = spans.after_space(text, end)
    if spans.token_at(text, operand) in ("(", "[", r"\{"):
        return Extent(kind, spans.piece_end(text, operand))
    if kind != "expectation":
        return Extent(kind, end)
    if whole_term or spans.token_at(text, operand) in _BIG or EXTREMUM.match(text, operand):
        return Extent(kind, spans.term_end(text, operand))
    return Extent(kind, spans.factor_end(text, operand, latex=source.latex))


def _derivative_end(source: Source, start: int) -> int | None:
    """The end of a fraction such as df/dx. Read as a ratio its d would cancel, so nobody means that."""
    text, first = source.text, start + len(r"\frac")
    middle = spans.piece_end(text, first)
    end = spans.piece_end(text, middle)
    top, bottom = spans.inside(text[first:middle]), spans.inside(text[middle:end])
    below = re.fullmatch(r"d(?:\\,|\s)*(.+?)(?:\^[2-9]|\^\{[2-9]\})?", bottom)
    is_differential = re.match(r"d(?![_'0-9])", top) and spans.term_end(top, 0) == len(top)
    return end if source.latex and is_differential and below and whole_name(source.part(below[1])) else None


def _operand_end(source: Source, start: int, variables: Collection[str]) -> int | None:
    """The end of the matrices in tr A B(A + λI)^{-1}: the names that follow one another, up to a variable."""
    end = None
    while name := name_at(source, position := spans.after_space(source.text, end or start)):
        if canonical_name(name.text) in variables:
            break
        end = max(spans.factor_end(source.text, position, latex=source.latex), name.end)
    return end


def extent_at(source: Source, start: int, variables: Collection[str], *, whole_term: bool) -> Extent | None:
    """The part that its first sign gives away. With `whole_term`, E X Y is the expectation of XY."""
    text, token = source.text, spans.token_at(source.text, start)
    if token in _BIG or (token in ("Σ", r"\Sigma") and _is_summation(source, start)):
        return _big_operator(source, start, _BIG.get(token, "sum"))
    if EXTREMUM.match(text, start):
        return _extremum(source, start, variables)
    if match := _MEAN.match(text, start):
        return None if match[3] in variables else _mean(source, match, whole_term=whole_term)
    if bar := spans.bar_at(text, start):
        end = spans.bar_end(text, start)
        return None if end is None else Extent("bars" if bar == "|" else "norm", _with_subscript(source, end))
    if token in (r"\lVert", r"\lvert", r"\langle"):
        kind = {r"\lVert": "norm", r"\lvert": "bars", r"\langle": "inner product"}[token]
        end = spans.bracket_end(text, start)
        return None if end is None else Extent(kind, _with_subscript(source, end))
    if token == r"\frac" and "d" not in variables and (end := _derivative_end(source, start)):
        return Extent("quotient", end)
    if token in (r"\nabla", r"\partial"):
        return Extent("derivative", spans.factor_end(text, start, latex=source.latex))
    if token == "#" or token == r"\#":
        return Extent("cardinality", spans.factor_end(text, start + len(token), latex=source.latex))
    if binomial := re.compile(r"(\\(?:log|ln)\s*)?\\binom(?=\{)").match(text, start):
        end = spans.piece_end(text, spans.piece_end(text, binomial.end()))
        return Extent("log binomial" if binomial[1] else "binomial", end)
    if token in _UNBRACKETED and (end := _operand_end(source, start + len(token), variables)):
        return Extent("function", end)
    word = _BARE_OPERATOR.match(text, start)
    if token in NAMED_OPERATORS or (word and not (len(word[0]) == 2 and set(word[0]) & set(variables))):
        operand = spans.after_space(text, spans.scripts_end(text, start + len(word[0] if word else token)))
        is_bracketed = spans.token_at(text, operand) in ("(", "[")
        return Extent("function", spans.piece_end(text, operand) if is_bracketed else spans.factor_end(text, operand))
    return None


@dataclass(frozen=True)
class Call:
    """A name that is followed by a bracket, and perhaps by a power before that, as in W_2^2(μ, ν)."""

    name: Name
    power: str
    bracket: str
    arguments: tuple[str, ...]
    end: int
    is_spaced: bool


def call_at(source: Source, name: Name) -> Call | None:
    text, position = source.text, name.end
    if text.startswith("^", position) and (source.latex or text.startswith("^{", position)):
        position = spans.script_end(text, position)
    power, touching = text[name.end + 1 : position], position
    position = spans.after_space(text, position)
    bracket = spans.token_at(text, position)
    end = spans.bracket_end(text, position) if bracket in ("(", "[", r"\{") else None
    if end is None:
        return None
    arguments = spans.split_at(spans.inside(text[position:end]), (",", ";"))
    return Call(name, power, bracket, tuple(item.strip() for item in arguments), end, position > touching)


def whole_name(source: Source) -> Name | None:
    """The name, if the text is one name and nothing else."""
    word = None if source.latex else re.match(r"[A-Za-z]+[0-9]*", source.text)
    name = with_scripts(source, word[0], "", 0, word.end()) if word else name_at(source, 0)
    return name if name and name.end == len(source.text) else None


def _is_point(argument: Source) -> bool:
    """Whether an argument is one name or number, which nobody would put in brackets to multiply by it."""
    text = re.sub(r"\^(?:1|\{1\}|\{\(.*\)\})$", "", argument.text)
    is_name = whole_name(argument.part(text)) is not None
    return is_name or bool(re.fullmatch(r"[0-9.]*|\\cdot|\\infty", text))


def is_surely_function(source: Source, call: Call) -> bool:
    name = call.name
    is_word = name.font == "rm" or (name.font in FANCY_FONTS and name.font != "bf")
    has_separator = any(piece in RELATIONS or piece in ("|", r"\|") for _, piece in spans.pieces(call.arguments[0]))
    if (is_word and not call.is_spaced) or len(call.arguments) > 1 or has_separator:
        return True
    if call.bracket == r"\{" or (name.text in ("pi", "e") and not call.power.startswith("{(")):
        return False
    return name.text == "Gamma" or call.power.startswith("{(") or _is_point(source.part(call.arguments[0]))


@dataclass(frozen=True)
class Usage:
    """How the names of a formula are used elsewhere in it: standing alone, or plainly as functions."""

    alone: frozenset[str]
    called: frozenset[str]

    @classmethod
    def of(cls, source: Source) -> "Usage":
        alone, called = set(), set()
        for name in occurrences(source):
            call = call_at(source, name)
            if call is None:
                alone.add(name.key)
            elif is_surely_function(source, call):
                called.add(name.key)
        return cls(frozenset(alone), frozenset(called))

    def suggests_function(self, name: Name) -> bool:
        is_typical = canonical_name(name.stem) in _FUNCTION_LETTERS
        return name.key in self.called or (is_typical and name.key not in self.alone)
