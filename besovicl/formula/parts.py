"""Symbols for the opaque parts of a formula, what each may depend on, and whether it can pass for a constant."""

import itertools
import re
from collections.abc import Callable, Iterable

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import opaque, spans
from besovicl.formula.chains import split_chains
from besovicl.formula.commands import is_known
from besovicl.formula.limits import Limits, limits_of
from besovicl.formula.names import GREEK, canonical_name
from besovicl.formula.printing import latex_rate
from besovicl.formula.results import Part, Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import safe_latex, spelled
from besovicl.formula.symbols import FANCY_FONTS, Name, lost_in_the_name, names_in, subscript_mentions
from besovicl.formula.vocabulary import Vocabulary

_NONNEGATIVE = frozenset(["norm", "probability", "variance", "indicator", "cardinality", "binomial", "factorial"])
# These have no closing bracket of their own, so their names get one.
_OPEN_ENDED = frozenset(["sum", "product", "integral", "extremum", "gap", "log binomial", "quotient"])
_NONNEGATIVE_TEXT = re.compile(r"(?:𝔼|sup|max)(?:_\{.*?\}|_.)?\[?(‖|\|)(?:(?!\1).)*\1(?:[_^](?:.|\{[^{}]*\}))*\]?")
# The head of a sum from a fixed start to a variable, such as t = 0 to T - 1, t ≤ T or t ∈ [T].
_FROM_NUMBER = r"\w ?= ?[0-9]\}\^(?:\w|\{\w(?:[-+]1)?\})"
_UP_TO = r"(?:1 ?\\leq? ?)?\w ?(?:<|≤|\\leq?|\\in ?\[) ?\w\]?\}"
_SUM_TO = re.compile(rf"(?:\\sum|\\Sigma|Σ)_\{{(?:{_FROM_NUMBER}|{_UP_TO})")
_NORM_OR_SCRIPT = re.compile(r"[_^|]|\\(?:\||lVert|lvert)")
_SUM = re.compile(r"\\sum|\\Sigma|Σ")
_RISING = frozenset(r"\mathbb{E} \mathbf{E} E \sqrt \sum \max \sup \min \inf ( [ { \{".split())  # noqa: SIM905
_SIGNED = ("-", r"\pm", r"\sin", r"\cos", r"\tan", r"\log", r"\ln", r"\langle")
_COUNTING_NORM = re.compile(r"‖[^‖]*‖_0")
_UPRIGHT_WORD = re.compile(r"\\mathrm\{[A-Za-z]{2}")
_BEST_VALUE = re.compile(r"_(?:star|min|inf|opt)$")


class Parts:
    """Adds the names and parts of one formula to a vocabulary."""

    def __init__(self, source: Source, vocabulary: Vocabulary) -> None:
        self.source, self.vocabulary = source, vocabulary
        self.declared = frozenset(map(canonical_name, vocabulary.variables))
        self.written = names_in(source)
        self.seen: set[str] = set()
        self.words: set[str] = set()
        self.subscripts: dict[str, tuple[str, ...]] = {}
        self.marked_variables: dict[str, str] = {}
        self.raised_under_a_line: set[str] = set()
        self.sum_indices: dict[str, str] = {}
        self.after_sums: set[str] = set()

    def register(self, name: Name, source: Source, note: Callable[[Reading], None]) -> str:
        """A letter in two fonts is two symbols. The plain one, or else the first, keeps the bare name."""
        vocabulary, text = self.vocabulary, name.text
        key, font = canonical_name(text), "" if name.font == "rm" else name.font
        apart = f"{key}_{font or 'plain'}"
        is_contested = key in self.seen or (vocabulary.keep_parts and source.latex)
        has_rival = is_contested and vocabulary.fonts.get(key, font) != font
        if has_rival and "var" in (font, vocabulary.fonts[key]) and self._is_named_elsewhere(key):
            raise source.refusal(name.start, f"'{key}' is written in two styles, which may be two symbols. Use one.")
        if has_rival or apart in vocabulary.fonts or (font in FANCY_FONTS and key in self.written):
            shown = spelled(source.part(source.text[name.start : name.end]))
            note(Reading("spelling", shown, f"{key} is written in two styles, so one is read as a symbol {apart}."))
            text = key = apart
        self._check_is_one_symbol(name, key, source)
        self.seen.add(key)
        vocabulary.fonts.setdefault(key, font)
        vocabulary.mentioned[key] = subscript_mentions(name, source)
        self.subscripts[key] = name.subscripts
        if set(name.subscripts) <= {"+", "-"} and name.text != name.stem and canonical_name(name.stem) in self.declared:
            self.marked_variables[key] = canonical_name(name.stem)
            if key.endswith(("_bar", "_under")) and source.text.startswith("^", name.end):
                self.raised_under_a_line.add(key)
        if name.font == "rm" and name.stem not in GREEK and len(name.stem) > 1:
            self.words.add(key)
        if source.latex:
            vocabulary.notation.setdefault(key, safe_latex(source.text[name.start : name.end]))
        return text

    def _is_named_elsewhere(self, key: str) -> bool:
        """Whether an option or a definition names this symbol."""
        defined = {item.name.key for item in self.vocabulary.definitions if item.name}
        return key in self.declared | self.vocabulary.constant | defined

    def _check_is_one_symbol(self, name: Name, key: str, source: Source) -> None:
        """L_* and L^* have one name, and so have d_𝒳 and d_X. Plain text may use that name for either."""
        shown = spelled(source.part(source.text[name.start : name.end]))
        if "star" in shown or not (source.latex or "*" in shown):
            return
        lost = lost_in_the_name(name)
        first, other = self.vocabulary._found.first_written.setdefault(key, (lost, shown))
        if first != lost:
            message = f"{other} and {shown} would both be read as {key}. Write them alike, or rename one."
            raise source.refusal(name.start, message)

    def is_named(self, name: Name, key: str) -> bool:
        """Whether a name in a definition is the symbol that is known as `key`."""
        return key == (name.key if name.key in self.vocabulary.fonts else canonical_name(name.text))

    def has_name(self, expression: Expr, name: Name) -> bool:
        return any(self.is_named(name, canonical_name(symbol.name)) for symbol in expression.free_symbols)

    def _add(self, kind: str, name: str, text: str, mentions: frozenset[str], latex: str) -> Expr:
        positive = kind in _NONNEGATIVE or bool(_NONNEGATIVE_TEXT.fullmatch(name))
        if kind in _OPEN_ENDED or name.isidentifier() or (kind == "inner product" and name[0] != "⟨"):
            name, latex = f"({name})", rf"\left({latex}\right)"
        is_signed = self.vocabulary.keep_parts and not positive and name not in self.declared
        symbol = sympy.Symbol(name, real=True) if is_signed else self.vocabulary.symbol(name)
        self.vocabulary.parts[symbol] = Part(symbol, text, kind, mentions, positive)
        self.vocabulary.mentioned[name] = mentions
        if not self.vocabulary.keep_parts and (kind == "cardinality" or _COUNTING_NORM.fullmatch(name)):
            self.vocabulary.integers.add(canonical_name(name))
        self.vocabulary.notation.setdefault(name, latex)
        return symbol

    def named(self, kind: str, source: Source) -> Expr:
        mentions = names_in(source)
        if kind in ("sum", "product", "integral"):
            limits = limits_of(kind, source)
            mentions = self._over(kind, source, limits, mentions)
        return self._add(kind, spelled(source), source.text, mentions, safe_latex(source.text))

    def _over(self, kind: str, source: Source, limits: Limits, inner: frozenset[str]) -> frozenset[str]:
        """What a sum mentions. One with no stated end may well run to any variable that grows, or over t to T."""
        if limits.index is None:
            return inner
        index = limits.index.key
        head = names_in(source.part(source.text[: opaque.operand_start(source, 0)]))
        implied = {index.upper(), "n" if index in "ijt" else index.upper()}
        if implied.isdisjoint(self.declared):
            implied |= self.vocabulary.growing
        is_open = kind != "integral" and not limits.upper and head <= {index}
        ends = names_in(source.part(f"{limits.lower},{limits.upper}"))
        return (inner | head) - {index} | ends | (implied if is_open else set())

    def narrowed(self, kind: str, source: Source, limits: Limits, term: Expr) -> Source:
        """The sum of one term of an operand, once the factors that are free of the index are taken out."""
        head = safe_latex(source.text[: opaque.operand_start(source, 0)]).replace(r"\Sigma", r"\sum")
        tail = rf"\,d {latex_rate(sympy.Symbol(limits.index.text))}" if kind == "integral" and limits.index else ""
        text = f"{head} {latex_rate(term, self.vocabulary.notation)}{tail}"
        return split_chains(text, latex=True)[0].sides[0]

    def has_unknown_macro(self, source: Source) -> bool:
        return any(map(_is_unknown, spans.TOKEN.findall(source.text)))

    def note_index(self, kind: str, source: Source) -> None:
        if kind == "sum" and (index := limits_of(kind, source).index) and index.key not in self.declared:
            self.sum_indices[index.key] = spelled(source)
            self.after_sums |= names_in(source.part(self.source.text.partition(source.text)[2])) & {index.key}

    def cardinality(self, source: Source, name: Name, note: Callable[[Reading], None]) -> Expr:
        """The size of a set goes by the set's own name, so that it can be declared as F or as |F|."""
        if self.vocabulary.keep_parts or name.subscripts or canonical_name(name.text) in self.written:
            return self.named("cardinality", source)
        key = canonical_name(name.text)
        self.vocabulary.fonts.setdefault(key, name.font)
        self.vocabulary.notation[key] = safe_latex(source.text)
        self.vocabulary.integers.add(key)
        note(Reading("spelling", spelled(source), f"{spelled(source)} is the size of a set, and goes by {key}."))
        return self.vocabulary.symbol(key)

    def gap_among(self, terms: list[Expr]) -> list[Expr]:
        """The terms of a sum that make a difference such as f(x_0) - f^*, whose sign their spelling cannot show."""
        signed = {term: -term if term.could_extract_minus_sign() else term for term in terms}
        lone = [term for term, size in signed.items() if size.is_Symbol and not size.name.endswith(" ")]
        lone = [term for term in lone if canonical_name(signed[term].name) not in self.declared]
        is_special = any(
            signed[term] in self.vocabulary.parts or _BEST_VALUE.search(signed[term].name) for term in lone
        )
        return lone if is_special and len({term.is_Symbol for term in lone}) == 2 else []

    def gap_source(self, terms: list[Expr]) -> Source:
        pieces = []
        for term in terms:
            (symbol,) = term.free_symbols
            part = self.vocabulary.parts.get(symbol)
            text = part.text if part else self.vocabulary.notation.get(canonical_name(symbol.name), symbol.name)
            pieces.append(("+" if term.is_Symbol else "-") + text)
        text = "".join(pieces).removeprefix("+")
        return self.source.part(text if self.source.latex else re.sub(r"_star\b", "^*", text))

    def named_gap(self, source: Source, terms: list[Expr]) -> Expr:
        whole = sympy.Add(*terms)
        mentions = self.mentions(whole) | {canonical_name(symbol.name) for symbol in whole.free_symbols}
        return self._add("gap", spelled(source), source.text, mentions, safe_latex(source.text))

    def within(self, expression: Expr) -> list[Part]:
        symbols = sorted(expression.free_symbols, key=str)
        return [self.vocabulary.parts[symbol] for symbol in symbols if symbol in self.vocabulary.parts]

    def mentions(self, expression: Expr) -> frozenset[str]:
        """The names inside the parts and subscripts of an expression, and inside the definitions of those."""
        found: set[str] = set()
        for symbol in expression.free_symbols:
            found |= self.vocabulary.mentioned.get(canonical_name(symbol.name), frozenset())
        return self._through_definitions(found)

    def _through_definitions(self, names: Iterable[str]) -> frozenset[str]:
        found = set(names)
        for _ in self.vocabulary.definitions:
            for definition in self.vocabulary.definitions:
                subject = definition.name or (definition.call.name if definition.call else None)
                if subject and not found.isdisjoint((subject.key, canonical_name(subject.text))):
                    formals = map(definition.formal, definition.call.arguments if definition.call else ())
                    found |= names_in(definition.body) - set(formals)
        return frozenset(found)

    def _variables_in(self, symbol: Expr) -> list[str]:
        mentions = self.mentions(symbol)
        in_own_font = {f"{name}_{self.vocabulary.fonts.get(name)}": name for name in self.declared}
        return sorted({in_own_font.get(name, name) for name in mentions} & self.declared)

    def varies(self, expression: Expr) -> bool:
        names = {canonical_name(symbol.name) for symbol in expression.free_symbols}
        hidden = (self._variables_in(part.symbol) for part in self.within(expression))
        return not names.isdisjoint(self.declared) or any(hidden)

    def as_constants(self, expression: Expr) -> list[Reading]:
        """Refuse any part that may vary and was not declared. The others are constants."""
        for symbol in sorted(expression.free_symbols, key=str):
            is_sum = "∑" in symbol.name  # It binds an index of its own.
            names = self.mentions(symbol) | {canonical_name(symbol.name)} & self.after_sums
            for index in [] if is_sum else sorted(names & self.sum_indices.keys()):
                reach = f"It is unclear how far {self.sum_indices[index]} reaches"
                cause = f"its index {index} comes after it" if symbol.name == index else f"{symbol} has its index"
                raise InputError(f"{reach}, since {cause}. Put what is summed in brackets.")
        self._check_subscripts(expression)
        readings = []
        for part in self.within(expression):
            name = part.symbol.name
            variables = self._variables_in(part.symbol)
            if tuned := [variable for variable in variables if variable in self.vocabulary.tuned]:
                raise self._refusal(
                    part, f"{_what(part)} depends on {tuned[0]}, which is tuned. {_how_to_define(part)}"
                )
            if name in self.declared:
                continue
            if unknown := [token for token in spans.TOKEN.findall(part.text) if _is_unknown(token)]:
                raise InputError(f"Unknown macro {unknown[0]} in {name}. Give the preamble that defines it.")
            if variables and name not in self.vocabulary.constant and self._only_accumulates(part, variables):
                message = f"{name} is kept as a quantity of its own, which may grow with {variables[0]} at any speed."
                readings.append(Reading("growing", name, f"{message} {_how_to_define(part)}"))
                continue
            if variables and name not in self.vocabulary.constant:
                raise self._refusal(
                    part,
                    f"{_what(part)} may vary with {variables[0]}. {_how_to_define(part)} Or name it in grow or "
                    "shrink, or in keep if it stays of constant order.",
                )
            readings.append(Reading("constant", name, f"{name} is read as a positive constant."))
        return readings

    def _check_subscripts(self, expression: Expr) -> None:
        """Refuse d_λ where λ is tuned. The K of D_{KL} may be only a letter of a label, and gets a warning."""
        for symbol in sorted(expression.free_symbols - self.vocabulary.parts.keys(), key=str):
            key = canonical_name(symbol.name)
            if key in self.declared or key in self.vocabulary.constant:
                continue
            if key in self.raised_under_a_line:
                variable = self.marked_variables[key]
                raise InputError(
                    f"The line on {variable} could make a constant of its own, or mark a power of {variable}. Take the "
                    f"line off, or name {symbol} in keep."
                )
            indices = [index for text in self.subscripts.get(key, ()) for index in re.split(r"[-+,/()]", text)]
            mentioned = (names_in(self.source.part(index)) for index in indices if not _UPRIGHT_WORD.search(index))
            names = {name for names in mentioned if names <= self.declared for name in names}
            if tuned := sorted(names & self.vocabulary.tuned):
                raise InputError(
                    f"{symbol} has the tuned variable {tuned[0]} in its subscript. Give its value or its order with "
                    f"define, as in '{symbol} = ...'. If it does not depend on {tuned[0]}, name it in keep."
                )

    def _only_accumulates(self, part: Part, variables: list[str]) -> bool:
        """Whether the variables only say where sums of positive terms end. Such a part is at least a constant."""
        if part.kind not in ("sum", "extremum", "expectation") or not self.vocabulary.growing.issuperset(variables):
            return False
        if not self.mentions(part.symbol).isdisjoint(self.vocabulary.constant):
            return False  # It may be as small as any function of a constant that is kept.
        without_ends = self.source.part(_SUM_TO.sub(" ", part.text))
        if not self._through_definitions(names_in(without_ends)).isdisjoint(variables):
            return False
        ends = [end for end in _SUM_TO.finditer(part.text) if names_in(self.source.part(end[0])) & set(variables)]
        last = ends[-1] if ends else _SUM.search(part.text)
        return (
            last is not None and _rises_with_what_follows(part.text[: last.start()]) and _is_positive(without_ends.text)
        )

    def _refusal(self, part: Part, message: str) -> InputError:
        position = self.source.text.find(part.text)
        return InputError(message) if position < 0 else self.source.refusal(position, message)

    def warnings(self, expression: Expr) -> list[Reading]:
        """For each plain symbol that is read as a constant, though its spelling suggests otherwise."""
        readings = []
        for symbol in sorted(expression.free_symbols - self.vocabulary.parts.keys(), key=str):
            name = canonical_name(symbol.name)
            if name in self.declared or name in self.vocabulary.constant:
                continue
            if variables := self._variables_in(symbol):
                message = f"{symbol} is read as a constant, but it may depend on {variables[0]}. If it does, define it."
                readings.append(Reading("subscript", name, message))
            elif name in self.marked_variables and not self.vocabulary.keep_parts:
                message = f"{symbol} is read as a constant, apart from {self.marked_variables[name]}."
                readings.append(Reading("subscript", name, f"{message} If it varies, define it."))
            elif name[-1].isdigit() and name[:-1] in self.declared and re.search(rf"(?<!\w){name}", self.source.text):
                message = f"{name} is read as a constant of its own. If it is a power, write {name[:-1]}^{name[-1]}."
                readings.append(Reading("spelling", name, message))
            elif name in self.words and not self.vocabulary.keep_parts:
                message = f"The word {symbol} is read as a constant. If it stands for something that varies, define it."
                readings.append(Reading("constant", name, message))
        return readings


def _rises_with_what_follows(head: str) -> bool:
    """Whether the text before a sum has only expectations, roots, extrema, other sums and opening brackets."""
    position = 0
    while token := spans.token_at(head, position := spans.after_space(head, position)):
        if token not in _RISING:
            return False
        position = spans.scripts_end(head, position + len(token))
    return True


def _is_positive(text: str) -> bool:
    """Whether nothing outside norms and squares is subtracted, is inverted as a whole, or may be negative."""
    pieces = [piece for _, piece in spans.pieces(text)]
    for piece, after in itertools.pairwise([*pieces, ""]):
        is_bracket = spans.inside(piece) != piece
        if is_bracket and (after.startswith("^") and "-" in after) and not piece.startswith(r"\lVert"):
            return False
        if after in ("^2", "^{2}") or _NORM_OR_SCRIPT.match(piece):
            continue
        if piece in (r"\log", r"\ln") and after.startswith("(1+"):
            continue
        if piece.startswith(_SIGNED) or (is_bracket and not _is_positive(spans.inside(piece))):
            return False
    return True


def _is_unknown(token: str) -> bool:
    return bool(re.fullmatch(r"\\[A-Za-z]+", token)) and not is_known(token) and token not in (r"\eps", r"\lam")


def _what(part: Part) -> str:
    name = part.symbol.name
    return f"Unknown function: {name}" if part.kind == "function" else f"The {part.kind} {name}"


def _how_to_define(part: Part) -> str:
    name = part.symbol.name
    subject = name[1:-1] if part.kind in _OPEN_ENDED else name
    return f"Give its value or its order with define, as in '{subject} = ...'."
