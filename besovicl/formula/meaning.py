"""One formula's names and parts, given their meaning: a symbol, a definition, a value, or a constant with a name."""

import contextlib
import re
from collections.abc import Collection, Iterator

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import marks, opaque, operations, ranges, series, spans, sums
from besovicl.formula.definitions import Definition, call_of
from besovicl.formula.estimates import Estimate, Estimates
from besovicl.formula.growth import Growth
from besovicl.formula.limits import Limits, limits_of
from besovicl.formula.names import canonical_name
from besovicl.formula.parts import Parts
from besovicl.formula.printing import format_rate
from besovicl.formula.reader import read_expression
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.signs import sign_of
from besovicl.formula.source import MAX_NESTING, Source
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import FANCY_FONTS, Name, names_in, occurrences
from besovicl.formula.tokens import ORDER, POLYLOG
from besovicl.formula.vocabulary import Vocabulary

# Formulas within one formula: the operands of its sums, and the bodies of definitions that use one another.
MAX_INNER_FORMULAS = 500
_OWN_INDEX = re.compile(r"_\{(\w)=")
_DIFFERENTIAL = re.compile(r"(?:\\,|\s|~)*d\s*(\\[A-Za-z]+|[A-Za-z])")
_INDICES = ("t", "i", "j", "k")
_KEPT_ORDERS = {"O": operations.BigO, "o": operations.LittleO, "Theta": operations.BigTheta}


def _font(name: Name) -> str:
    return name.font if name.font in FANCY_FONTS else ""


def _counted(source: Source) -> set[str]:
    """The d of d!, or the K and s of a binomial coefficient."""
    texts = [source.text.rstrip("!"), *re.findall(r"\{([^{}]*)\}", source.text)]
    return {name.key for text in texts if (name := opaque.whole_name(source.part(text)))}


class Interpreter:
    """Reads one formula. It serves the scanner and the reader as their `Context`, and sums as their `Surroundings`."""

    def __init__(self, source: Source, vocabulary: Vocabulary, hidden: Expr | None) -> None:
        self.source, self.vocabulary, self.hidden = source, vocabulary, hidden
        self.keeps_parts, self.orders = vocabulary.keep_parts, vocabulary.orders
        self.usage = opaque.Usage.of(source)
        self.parts = Parts(source, vocabulary)
        self.estimates = Estimates()
        self.growth = Growth(self.varies, vocabulary.direction, self._sign_given_conditions)
        self.readings: list[Reading] = []
        self.conditions: list[Relation] = []
        self.ranges: list[Source] = []
        self.minimised: set[str] = set()
        self.order_marks: list[str] = []
        self.indices: list[str] = []
        self.defining: list[Definition] = []
        self.exponents: set[Expr] = set()
        self.depth = self.count = 0

    @property
    def variables(self) -> set[str]:
        return {*self.vocabulary.variables, *self.parts.declared, *self.indices}

    def formula(self) -> Formula:
        marked = self.read(self.source)
        if marked.has(operations.LittleO) and not self.vocabulary.keep_orders:
            raise InputError(
                "A little o has no exact order. It is read only beside a term of that order, as in 1 + o(1)."
            )
        if len(POLYLOG.findall(self.source.text)) > 1 and not marked.has(operations.Polylog):
            raise InputError(operations.POLYLOGS_CANCEL)
        self.estimates.check(marked, self.growth)
        expression = self.estimates.cleared(marked)
        parts = tuple(self.parts.within(expression))
        if not self.keeps_parts:
            self.readings += self.parts.as_constants(expression)
        self.readings += self.parts.warnings(expression)
        for order in ORDER.finditer(self.source.text) if self.order_marks and not self.keeps_parts else ():
            if order["subscript"]:
                self.readings += marks.of_subscript(self.source.part(order["subscript"][1:]), self.vocabulary)
        starts_with_order = ORDER.match(self.source.text) and self.order_marks
        return Formula(
            expression,
            parts,
            tuple(dict.fromkeys(self.readings)),
            exact=self.estimates.hide_nothing(upper_is_known=not self.keeps_parts) and not self.order_marks,
            from_above=any(item.is_upper or item.may_vanish for item in self.estimates.markers.values()),
            soft=any("soft" in mark for mark in self.order_marks),
            order=self._leading_order() if starts_with_order else "",
            orders=frozenset(mark.split("_")[0] for mark in self.order_marks) - {"o"},
            is_leading={item.tends_to_one for item in self.estimates.markers.values()} == {True},
            _marked=marked,
            in_probability=any("random" in mark for mark in self.order_marks),
            conditions=tuple(dict.fromkeys(self._condition(item) for item in self.conditions)),
        )

    def _condition(self, relation: Relation) -> Relation:
        return Relation(self.estimates.cleared(relation.left), relation.sign, self.estimates.cleared(relation.right))

    def _leading_order(self) -> str:
        head = spelled(self.source.part(self.source.text[: ORDER.match(self.source.text).end()]))  # type: ignore[union-attr]
        name = {"Θ": "Theta", "Ω": "Omega", "o": "o"}.get(head[0], "O")
        return name if name != "o" and any(mark.split("_")[0] == name for mark in self.order_marks) else ""

    def read(self, source: Source) -> Expr:
        self.count += 1
        if self.count > MAX_INNER_FORMULAS or self.depth >= MAX_NESTING:
            raise LimitError(f"Sums and definitions may nest {MAX_NESTING} deep, and number {MAX_INNER_FORMULAS}.")
        self.depth += 1
        try:
            expression = read_expression(source, self)
        finally:
            self.depth -= 1
        if self.keeps_parts:
            powers = (power for power in expression.atoms(sympy.Pow) if power.base.free_symbols)
            self.exponents.update(*(power.exp.free_symbols for power in powers))
        return expression

    @contextlib.contextmanager
    def _binding(self, names: list[str], hidden: Collection[str] = ()) -> Iterator[None]:
        outer = self.indices
        self.indices = [*(name for name in outer if name not in hidden), *names]
        try:
            yield
        finally:
            self.indices = outer

    def attempt(self, source: Source, index: str | None = None) -> Expr | None:
        noted = len(self.readings), len(self.conditions)
        try:
            with self._binding([index] if index else []):
                return self.read(source)
        except LimitError:
            raise
        except InputError:
            del self.readings[noted[0] :], self.conditions[noted[1] :]
            return None

    def note(self, reading: Reading) -> None:
        self.readings.append(reading)

    def register(self, name: Name, source: Source) -> str:
        return self.parts.register(name, source, self.note)

    def index_symbol(self, name: str) -> Expr:
        return sympy.Symbol(f"{name} ", positive=True)  # Apart from any symbol of that name outside the sum.

    def depends_on(self, expression: Expr, index: str) -> bool:
        return expression.has(self.index_symbol(index)) or index in self.parts.mentions(expression)

    def varies(self, expression: Expr) -> bool:
        if self.keeps_parts and not self.orders:
            return bool(expression.free_symbols)
        if any(expression.has(self.index_symbol(index)) for index in self.indices):
            return True
        if self.keeps_parts:
            return any(map(self._varies_in_a_step, self.estimates.cleared(expression).free_symbols))
        return self.parts.varies(expression)

    def _varies_in_a_step(self, symbol: Expr) -> bool:
        """A symbol that nobody declared may have any size, unless it is an exponent."""
        is_own_index = symbol == self.index_symbol(symbol.name.strip())
        if is_own_index or self.vocabulary.is_constant(symbol):
            return False
        return self.parts.varies(symbol) or symbol not in self.exponents

    def sign(self, expression: Expr) -> int | None:
        return sign_of(expression, self.vocabulary.facts)

    @property
    def facts(self) -> list[Relation]:
        return self.vocabulary.facts

    def _sign_given_conditions(self, expression: Expr) -> int | None:
        return sign_of(expression, [*self.facts, *self.conditions])

    def take_conditions(self, index: Expr) -> list[Relation]:
        taken = [condition for condition in self.conditions if index in condition.symbols]
        self.conditions = [condition for condition in self.conditions if index not in condition.symbols]
        return taken

    def is_kept(self, expression: Expr) -> bool:
        return not self.keeps_parts and any(map(self.vocabulary.is_constant, expression.free_symbols))

    def minimises(self, limits: Source) -> bool:
        names = names_in(limits)
        leading = re.split(r"\\(?:in|le|ge)|[<>=∈≤≥]", limits.text)
        subjects = [names_in(limits.part(text)) for text in leading[:2]]
        tuned = self.vocabulary.tuned
        if self.indices or not any(subject and subject <= tuned for subject in subjects):
            return False
        shown = ", ".join(sorted(names & tuned))
        if self.depth > 1:
            raise InputError(
                f"The minimum over {shown} is in a definition or inside another part, so it may not be the tuning of "
                "the whole. Give it alone."
            )
        chosen = next(subject for subject in subjects if subject and subject <= tuned)
        if not chosen.isdisjoint(self.minimised):
            raise InputError(f"There are two minima over {shown}, and each has its own. Give them different names.")
        self.minimised |= chosen
        self.note(Reading("minimum", shown, f"The minimum over {shown} is taken to be the tuning itself."))
        self.ranges.append(limits)
        return True

    def is_function(self, name: Name) -> bool:
        key = canonical_name(name.text)
        for definition in self.vocabulary.definitions:
            call = definition.call
            is_named = call is not None and canonical_name(call.name.text) == key
            if call and is_named and (call.name.font == name.font or key not in self.parts.declared):
                return True
        return False

    def symbol(self, name: str) -> Expr:
        key = canonical_name(name)
        if key in self.indices:
            return self.index_symbol(key)
        if key.removesuffix("_sup0") in self.indices:  # On an index, a raised 0 is a power and no first iterate.
            return sympy.S.One
        named = [(item.name, item) for item in self.vocabulary.definitions if item not in self.defining]
        # Of two definitions of a letter, the one in its own font applies.
        named.sort(key=lambda item: item[0] is not None and _font(item[0]) == self.vocabulary.fonts.get(key, ""))
        for subject, definition in reversed(named):
            if subject and self.parts.is_named(subject, key):
                return self._defined(definition, {})
        # η_t = 1/t defines η_s too, and η_{T+1}, where s or T varies.
        stem, _, subscript = re.sub(r"^([A-Za-z]+)([0-9]+)$", r"\1_\2", key).rpartition("_")
        for subject, definition in reversed(named):
            formal = self._index_of(definition)
            if not subject or not formal or canonical_name(subject.text) != f"{stem}_{formal}":
                continue
            index = self._varying_subscript(key)
            if index is None and not self.keeps_parts and key not in {*self.variables, *names_in(definition.body)}:
                index = self._fixed_subscript(subscript)
                if index is not None and subscript != formal:
                    self.note(Reading("subscript", key, f"{name} is read as a term of the sequence {definition.text}."))
            if index is not None:
                return self._defined(definition, {formal: index})
        return self.vocabulary.symbol(name)

    def _index_of(self, definition: Definition) -> str | None:
        """The t of η_t = 1/t. That of η_t = η is an index too, though its body does not use it."""
        subscripts = definition.name.subscripts if definition.name else ()
        if len(subscripts) != 1:
            return None
        is_idle = subscripts[0] in _INDICES and subscripts[0] not in self.parts.declared and not self.keeps_parts
        return definition.formal(subscripts[0]) or (subscripts[0] if is_idle else None)

    def _fixed_subscript(self, subscript: str) -> Expr | None:
        if subscript.isdigit():
            return operations.number(subscript)
        return self.symbol(subscript) if len(subscript) == 1 else None

    def _varying_subscript(self, key: str) -> Expr | None:
        """The value of a subscript such as T, k+1 or n/2, if it has only variables. That of a_{2n} may be a label."""
        subscript = key.rpartition("_")[2]
        if subscript in self.variables:
            return self.symbol(subscript)
        if not subscript.startswith("{") or key not in self.parts.subscripts:
            return None
        written = self.source.part(self.parts.subscripts[key][-1])
        return self.attempt(written) if set() < names_in(written) <= self.variables else None

    def _defined(self, definition: Definition, arguments: dict[str, Expr]) -> Expr:
        # A name in the body means what it does outside any sum or other definition that binds the same letter.
        captured = set(self.indices) & names_in(definition.body) - names_in(definition.subject)
        captured -= set(_OWN_INDEX.findall(definition.body.text))
        noted = len(self.conditions)
        if definition.call and (unclear := sorted(captured - self.parts.declared)):
            raise InputError(
                f"In {definition.text}, {unclear[0]} could be a constant or an index. Make it an argument."
            )
        self.defining.append(definition)
        try:
            with self._binding(list(arguments), hidden=captured & self.parts.declared):
                value = self.read(definition.body)
        finally:
            self.defining.pop()
        if definition.name and self.parts.has_name(value, definition.name):
            raise InputError(f"The definition {definition.text} goes in a circle.")
        for formal, given in arguments.items():
            if formal in self.parts.mentions(value) and str(given).strip() != formal:
                raise InputError(
                    f"In {definition.text}, {formal} stands in a subscript or an opaque part. Define that."
                )
        values = {self.index_symbol(formal): given for formal, given in arguments.items()}
        value = operations.replace(value, values)
        self.conditions[noted:] = ranges.with_arguments(self.conditions[noted:], values)
        if "<" in definition.sign and not definition.is_log and not self.keeps_parts and self.growth.sign(value) == -1:
            raise InputError(f"{definition.text} makes a quantity negative, but symbols and parts are positive.")
        if definition.sign != "=":
            estimate = Estimate(definition.text, hides_factor="~" in definition.sign, is_upper="<" in definition.sign)
            value = self.estimates.marked(value, estimate)
        if definition.power:
            value = operations.power(value, sympy.Rational(1, int(definition.power)))
        self.note(Reading("definition", definition.text, f"The definition {definition.text} is put in."))
        return operations.exponential(value) if definition.is_log else value

    def _by_definition(self, source: Source) -> Expr | None:
        spelling = spelled(source).replace(" ", "")
        available = [item for item in reversed(self.vocabulary.definitions) if item not in self.defining]
        for definition in available:
            if spelled(definition.subject).replace(" ", "") == spelling:
                return self._defined(definition, {})
        for definition in available:
            bindings = definition.bindings(source)
            call, pattern = call_of(source), definition.call
            if bindings is None or call is None or pattern is None:
                continue
            if _font(pattern.name) != _font(call.name) and self._tells_apart(pattern.name, call.name):
                continue
            is_derivative = call.power.startswith("{(")
            power = self.read(source.part(call.power)) if call.power and not pattern.power and not is_derivative else 1
            if power == -1 or (is_derivative and not pattern.power):  # An inverse or a derivative.
                return None
            used = names_in(definition.body)
            value = self._defined(definition, {key: self.read(text) for key, text in bindings.items() if key in used})
            return value if power == 1 else operations.typed_power(value, power)
        return None

    def _tells_apart(self, defined: Name, called: Name) -> bool:
        """Whether two fonts of a letter are two functions: the formula has both, or each has a definition."""
        written = {name.key for name in occurrences(self.source) if opaque.call_at(self.source, name)}
        calls = [definition.call for definition in self.vocabulary.definitions]
        return defined.key in written or any(call and call.name.key == called.key for call in calls)

    def part(self, kind: str, source: Source) -> Expr:
        if kind in ("sum", "product") and (span := limits_of(kind, source)).is_stated:
            last = opaque.whole_name(source.part(span.upper)) if span.upper else None
            self.vocabulary.integers |= {last.key} if last else set()
        if kind in ("factorial", "binomial", "log binomial") and not self.keeps_parts:
            self.vocabulary.integers |= _counted(source) - self.parts.declared
        if kind == "integral" and self.depth == 1:
            self._check_has_one_differential(source)
        if (defined := self._by_definition(source)) is not None:
            return defined
        if kind == "bars":
            return self._bars(source)
        if kind == "product" and not self.keeps_parts and (rewritten := sums.as_exponential(source)):
            self.note(Reading("value", spelled(source), f"{spelled(source)} is {spelled(rewritten)}."))
            return self.read(rewritten)
        value = self._value(kind, source)
        if value is None:
            return self.parts.named(kind, source)
        text, shown = spelled(source), format_rate(self.estimates.cleared(value.expression))
        self.conditions += value.conditions
        self.vocabulary._found.ranges |= {text: value.ends} if value.ends else {}
        provisos = [f"{format_rate(c.left)} < {format_rate(c.right)}" for c in value.conditions if c.sign == "<"]
        proviso = f" It converges if {' and '.join(provisos)}, so that is assumed." if provisos else ""
        assumed = [item for item in value.conditions if not series.has_index(item.left, item.right)]
        if limits := [format_rate(c.to_sympy()) for c in assumed if c.sign == "<=" and c.left != c.right]:
            proviso += f" For that, {' and '.join(limits)} is assumed."
        if value.exact:
            self.note(Reading("value", text, f"{text} is {shown}.{proviso}"))
            return value.expression
        for ends in assumed:
            may_meet = ends.sign == "<~" and not ends.left.is_number and self.varies(ends.right - ends.left)
            # Where the ratio of the ends has a limit, the order already allows for it.
            if may_meet and not limits and self.growth.trend(ends.right / ends.left) != 0:
                proviso += f" That holds while {format_rate(ends.left)} <= {format_rate(ends.right / 2)}."
        self.note(Reading("order", text, f"{text} is replaced by its order, {shown}.{proviso}"))
        return self.estimates.marked(value.expression, Estimate(f"The order of {text}"))

    def _check_has_one_differential(self, source: Source) -> None:
        """The dy of ∫ K(x, y) dx dy would be read as a factor."""
        after = _DIFFERENTIAL.match(self.source.text.partition(source.text)[2])
        if after and names_in(source.part(after[1])) & names_in(source) - self.parts.declared:
            raise InputError(f"{spelled(source)} is followed by a second differential. Put a name in for the integral.")

    def _value(self, kind: str, source: Source) -> series.Value | None:
        if kind in ("binomial", "log binomial"):
            return sums.binomial(source, self, logarithm=kind != "binomial")
        if kind == "factorial":
            return sums.factorial(source, self)
        if kind not in ("sum", "integral"):
            return None

        def unknown(limits: Limits, term: Expr) -> Expr | None:
            if self.keeps_parts or self.parts.has_unknown_macro(source):
                return None
            narrowed = self.parts.narrowed(kind, source, limits, self.estimates.cleared(term))
            defined = self._by_definition(narrowed)
            return self.parts.named(kind, narrowed) if defined is None else defined

        self.parts.note_index(kind, source)
        return sums.summed(kind, source, self, unknown)

    def _bars(self, source: Source) -> Expr:
        """An absolute value, the size of a set, or else a norm."""
        text = source.text
        is_bare = text.endswith(("|", r"\rvert"))
        content = source.part(text[1:-1] if text.startswith("|") else spans.inside(text))
        name = opaque.whole_name(content) if is_bare else None
        if name and name.font in ("cal", "bb", "frak"):
            return self.parts.cardinality(source, name, self.note)
        value = self.attempt(content) if is_bare else None
        if value is None or (not self.keeps_parts and self.parts.within(value)):
            return self.parts.named("norm", source)
        return operations.apply("abs", [value])

    def order(self, name: str, argument: Expr) -> Expr:
        self.order_marks.append(name)
        letter = name.split("_")[0]
        if self.vocabulary.keep_orders:
            return (operations.SoftO if "soft" in name else _KEPT_ORDERS.get(letter, operations.BigOmega))(argument)
        if letter == "Omega" and self.defining:
            raise InputError("Ω(...) is only a lower bound, so it defines nothing. If both hold, write Θ(...).")
        if letter == "o":
            return operations.LittleO(argument)
        if "soft" in name:
            if self.hidden is None:
                raise InputError("A soft O hides logarithms, which cannot be left open here. Write them out.")
            self.note(Reading("soft", "Õ", "A tilde on O or Θ hides logarithms, so this holds up to logarithms."))
            argument *= self.hidden
        if "random" in name:
            self.note(
                Reading("order", "O_P", "An order in probability is read as an order, so this holds in probability.")
            )
        return self.estimates.marked(argument, Estimate("O(...)", may_vanish=letter == "O"))

    def loosely_bound(self, value: Expr, shown: str) -> Expr:
        message = f"In {shown}, ∨ is read as reaching over each +. Where constants count, add brackets."
        self.note(Reading("spelling", shown, message))
        return value if self.keeps_parts else self.estimates.marked(value, Estimate(f"The unbracketed {shown}"))

    def total(self, terms: list[Expr]) -> Expr:
        if not self.vocabulary.keep_orders and len(kept := self._without_negligible(terms)) < len(terms):
            return self.estimates.marked(self.total(kept), Estimate("o(...)", tends_to_one=True))
        if len({term.could_extract_minus_sign() for term in terms if term.has(operations.Polylog)}) > 1:
            raise InputError(operations.POLYLOGS_CANCEL)
        gap = [] if self.keeps_parts else self.parts.gap_among(terms)
        if gap:
            source = self.parts.gap_source(gap)
            value = self._by_definition(source)
            terms = [term for term in terms if term not in gap]
            terms.append(self.parts.named_gap(source, gap) if value is None else value)
        total = sympy.Add(*terms)
        if self.vocabulary.keep_orders and sympy.Tuple(*terms).atoms(operations.Landau) - total.atoms(
            operations.Landau
        ):
            raise InputError("Two terms of one order need not cancel. Write their difference as a single O(...).")
        return operations.checked(total)

    def _without_negligible(self, terms: list[Expr]) -> list[Expr]:
        """Without each o(x) whose x is no larger than the other terms."""
        small = [term for term in terms if isinstance(term.as_coeff_Mul()[1], operations.LittleO)]
        others = [term for term in terms if term not in small]
        if not small or not all(map(self.growth.is_meant_positive, others)):
            return terms
        for term in small:
            argument = term.as_coeff_Mul()[1].args[0]
            pieces = sympy.Add.make_args(argument)
            if not all(any(not self.varies(piece / other) for other in others if other != 0) for piece in pieces):
                return terms
            shown = f"o({format_rate(self.estimates.cleared(argument))})"
            self.note(Reading("dropped", shown, f"{shown} is left out, since it is smaller than the terms beside it."))
        return others
