"""A bound with its variables, assumptions and constraints, read and checked."""

import dataclasses
import re
import reprlib
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import (
    Formula,
    Macros,
    Polylog,
    Reading,
    Relation,
    Source,
    Vocabulary,
    canonical_name,
    mentions,
    parse_name,
    parse_relations,
    replace,
)
from besovicl.formula.definitions import Definition, check_no_upper_definition
from besovicl.formula.pasted import read_pasted
from besovicl.formula.printing import format_rate
from besovicl.rates.orders.parameters import NULL, POSITIVE, Parameters, Undecided
from besovicl.rates.problem.positivity import Cut, cuts

Items: TypeAlias = "str | Expr | Iterable[Any]"
MAX_TUNED = 6
_LONGEST_QUOTE = 120
_SIGNS = {"<": POSITIVE, "<=": POSITIVE | NULL, "=": NULL}


@dataclass(frozen=True)
class Problem:
    bound: Expr
    tune: tuple[Expr, ...]
    grow: tuple[Expr, ...]
    shrink: tuple[Expr, ...]
    assume: tuple[Relation, ...]
    subject_to: tuple[Relation, ...]
    keep: tuple[Expr, ...]
    polylog_power: Expr
    notes: tuple[str, ...] = ()
    # For each (1 - x)^t that was replaced by exp(-x t), the x² t that must be bounded for the two to have one order.
    slack: tuple[Expr, ...] = ()
    # How the text was read: each choice, whether it had Õ, and whether its constants are all known.
    readings: tuple[Reading, ...] = field(default=(), compare=False)
    soft: bool = field(default=False, compare=False)
    exact: bool = field(default=True, compare=False)
    # Whether a piece, such as O(x), may be far smaller than what stands for it.
    from_above: bool = field(default=False, compare=False)
    # Whether the bound follows ≲ or the like, so that what it bounds may be a multiple of it.
    bounds_an_order: bool = field(default=False, compare=False)
    # The `typed_logs` as read, which outlast a proof that sets some relations aside.
    logs_as_read: frozenset[Expr] = field(default=frozenset(), compare=False, repr=False)
    cuts: tuple[Cut, ...] = field(default=(), compare=False)
    # The bound as it was read, with a `sympy.Dummy` for each factor that it hides.
    marked: Expr | None = field(default=None, compare=False)
    # What a pasted chain says beside the bound: the side that it leads to, by which sign, and with which tuning.
    claim: Source | None = field(default=None, compare=False)
    claim_sign: str = field(default="", compare=False)
    stated_choice: Mapping[str, Source] = field(default_factory=dict, compare=False)
    language: Vocabulary | None = field(default=None, compare=False, repr=False)

    @property
    def notation(self) -> Mapping[str, str]:
        """The LaTeX of each symbol by its name, as the authors wrote it."""
        return self.language.notation if self.language else {}

    @property
    def integers(self) -> tuple[Expr, ...]:
        """The tuning variables that the text makes whole numbers."""
        names = self.language.integers if self.language else ()
        return tuple(symbol for symbol in self.tune if canonical_name(symbol.name) in names)

    @property
    def on_grids(self) -> list[str]:
        """The formulas in the tuning that the text confines to steps, other than those of `integers`."""
        return self.language._tuned_on_grids() if self.language else []

    @cached_property
    def scales(self) -> tuple[Expr, ...]:
        return self.grow + self.shrink

    @cached_property
    def variables(self) -> frozenset[Expr]:
        return frozenset(self.tune + self.scales)

    @property
    def formulas(self) -> sympy.Tuple:
        """The bound, and both sides of each relation."""
        sides = (side for relation in self.assume + self.subject_to for side in (relation.left, relation.right))
        return sympy.Tuple(self.bound, *sides)

    @cached_property
    def symbols(self) -> frozenset[Expr]:
        hidden = {self.polylog_power} if self.bound.has(Polylog) else set()
        return self.variables.union(hidden, self.formulas.free_symbols)

    @cached_property
    def typed_logs(self) -> frozenset[Expr]:
        """The arguments of the logarithms in the bound and the relations."""
        return self.logs_as_read | {log.args[0] for log in self.formulas.atoms(sympy.log)}

    def is_constant(self, expression: Expr) -> bool:
        return self.variables.isdisjoint(expression.free_symbols)

    def vocabulary(self) -> Vocabulary:
        """For reading further formulas about this problem."""
        zero_allowed = [symbol.name for symbol in self.symbols if not symbol.is_positive]
        names = sorted(symbol.name for symbol in self.variables)
        vocabulary = self.language.copy(names) if self.language else Vocabulary(names, nonnegative=zero_allowed)
        for symbol in self.symbols:
            vocabulary.adopt(symbol)
        return vocabulary

    def symbol(self, name: object) -> Expr:
        vocabulary = self.vocabulary()
        symbol = vocabulary.symbol(parse_name(name, vocabulary.macros))
        if symbol not in self.symbols:
            known = ", ".join(sorted(map(str, self.symbols)))
            raise InputError(f"'{symbol}' does not appear in the bound as it was read. Its symbols are: {known}.")
        return symbol

    def parameters(self) -> Parameters:
        """The parameter values that the assumptions allow."""
        parameters = Parameters()
        for relation in self.assume:
            gap, sign = self._in_the_limit(relation)
            if not self.is_constant(gap) or sign not in _SIGNS:
                continue
            if sign != "=" and gap.is_positive:
                continue
            try:
                condition = (parameters.exponent(gap), _SIGNS[sign])
            except Undecided:
                raise InputError(
                    f"The assumption on {gap} depends on a sign not yet known. Assume that first, or avoid min and max."
                ) from None
            parameters = Parameters((*parameters.assumptions, condition))
            if not parameters.solver.consistent():
                shown = f"{relation.left} {relation.sign} {relation.right}"
                raise InputError(
                    f"The assumption {shown} cannot hold with the others. Symbols are positive unless assumed >= 0."
                )
        return parameters

    def _in_the_limit(self, relation: Relation) -> tuple[Expr, str]:
        """The gap between the sides and its sign. Of g <= 1 - 1/n, what a constant g must meet is g < 1."""
        gap = relation.right - relation.left
        constant, varying = gap.as_independent(*self.variables, as_Add=True)
        if relation.sign not in ("<", "<=") or varying == 0 or not (constant.is_Add and constant.free_symbols):
            return gap, relation.sign
        if varying.subs(dict.fromkeys(self.grow, sympy.oo) | dict.fromkeys(self.shrink, 0), simultaneous=True) != 0:
            return gap, relation.sign
        return constant, "<" if varying.is_negative else "<="

    def substituted(self, values: Mapping[Expr, Expr]) -> "Problem":
        """The problem with parameters set to numbers, or variables tied to others."""

        def replaced(relation: Relation) -> Relation:
            return dataclasses.replace(
                relation, left=replace(relation.left, values), right=replace(relation.right, values)
            )

        for relation in self.assume:
            after = replaced(relation)
            gap = after.right - after.left
            if gap.is_number and relation.sign in _SIGNS and int(sympy.sign(gap)) not in _SIGNS[relation.sign]:
                raise InputError(f"These values break the assumption {relation.left} {relation.sign} {relation.right}.")
        return dataclasses.replace(
            self,
            bound=replace(self.bound, values),
            marked=None if self.marked is None else self.marked.xreplace(values),
            grow=tuple(symbol for symbol in self.grow if symbol not in values),
            shrink=tuple(symbol for symbol in self.shrink if symbol not in values),
            assume=tuple(map(replaced, self.assume)),
            subject_to=tuple(map(replaced, self.subject_to)),
            keep=tuple(symbol for symbol in self.keep if symbol not in values),
            polylog_power=values.get(self.polylog_power, self.polylog_power),
            slack=tuple(replace(item, values) for item in self.slack),
            logs_as_read=frozenset(argument.xreplace(values) for argument in self.logs_as_read),
        )


def _listed(option: str, items: Items) -> list[Any]:
    if isinstance(items, str | sympy.Basic):
        return [items]
    if not isinstance(items, Iterable):
        raise InputError(f"{option} must be a list; got {reprlib.repr(items)}.")
    return list(items)


def _names(option: str, items: Items, macros: Macros) -> list[str]:
    pieces = []
    for item in _listed(option, items):
        # A comma within brackets, as in N_{u,m}, belongs to the name.
        pieces += re.split(r",(?![^{(]{0,100}[})])", item) if isinstance(item, str) else [item]
    return [parse_name(piece, macros) for piece in pieces]


def _vocabulary(
    bound: object, roles: list[list[str]], kept: list[str], assumptions: list[Any], define: Items, macros: Macros
) -> Vocabulary:
    """The assumptions are read once beforehand, since they say which symbols may be zero and how sums behave."""
    names = [name for role in roles for name in role]
    keys = [canonical_name(name) for name in names]
    if repeated := [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]:
        raise InputError(f"'{repeated[0]}' is named more than once among tune, grow (by default n) and shrink.")
    if len(roles[0]) > MAX_TUNED:
        raise LimitError(f"There are {len(roles[0])} tuning variables; the limit is {MAX_TUNED}.")
    options: dict[str, Any] = {
        "tuned": roles[0],
        "growing": roles[1],
        "shrinking": roles[2],
        "constant": kept,
        "macros": macros,
        "define": _listed("define", define),
    }
    draft = Vocabulary(names, **options)
    for definition in draft.definitions:
        if definition.name and definition.name.key in keys:
            raise InputError(f"'{definition.name.text}' is a variable, so it cannot be defined. Tie it with at.")
    facts = [relation for item in assumptions for relation in parse_relations(item, draft)]
    at_least_zero = [fact.right for fact in facts if fact.left == 0 and fact.sign == "<=" and fact.right.is_Symbol]
    if isinstance(bound, Expr):
        at_least_zero += [symbol for symbol in bound.free_symbols if symbol.is_nonnegative and not symbol.is_positive]
    zero_allowed = [symbol.name for symbol in at_least_zero if canonical_name(symbol.name) not in keys]
    vocabulary = Vocabulary(names, nonnegative=zero_allowed, **options)
    vocabulary.facts = facts
    return vocabulary


def _says_something(relation: Relation, tuned: tuple[Expr, ...]) -> bool:
    """Whether a condition found in the text is more than h > 0, or than that a sum to n has a term."""
    if relation.sign in ("<", "<=") and (relation.right - relation.left).is_positive:
        return False
    return not (relation.sign == "<~" and relation.left.is_number and relation.symbols.isdisjoint(tuned))


def _meant_by(definition: Definition, names: set[str], vocabulary: Vocabulary) -> list[str]:
    """The constants that an unused definition seems to be about, as 2B = n is about B, and a_n = 1/n about a_{2n}."""
    variables = set(map(canonical_name, vocabulary.variables))
    if definition.name:
        stem = f"{canonical_name(definition.name.stem)}_"
        is_sequence = any(map(definition.formal, definition.name.subscripts))
        indexed = (name for name in names if not variables.isdisjoint(vocabulary.mentioned.get(name, ())))
        return sorted(name for name in indexed if is_sequence and name.startswith(stem))
    if definition.call:
        return sorted(names & {definition.call.name.key})
    return sorted(names & mentions(definition.subject) - variables)


def _unused_definitions(vocabulary: Vocabulary, bound: Expr) -> list[Reading]:
    used = {reading.text for reading in vocabulary.readings if reading.kind == "definition"}
    subjects = {item.subject.text for item in vocabulary.definitions if item.text in used}
    names = {canonical_name(symbol.name) for symbol in bound.free_symbols}
    readings = []
    for item in (item for item in vocabulary.definitions if item.text not in used):
        if item.subject.text in subjects:
            raise InputError(f"{item.subject} is defined twice, and {item.text} would be passed over. Give one.")
        if meant := _meant_by(item, names, vocabulary):
            raise InputError(
                f"The definition {item.text} matches nothing in the bound, and {meant[0]} would be left a constant. "
                f"Define {meant[0]} itself, or leave that definition out."
            )
        readings.append(Reading("dropped", item.text, f"The definition {item.text} matches nothing in the bound."))
    return readings


def _check_names_a_limit(relation: Relation, problem: Problem) -> None:
    if relation.is_negligible and problem.variables.isdisjoint(relation.symbols):
        small, large = map(format_rate, (relation.left, relation.right))
        raise InputError(
            f"Between constants, {small} ≪ {large} names no limit. Give one, as in a <= 1/10, or name a symbol in "
            "grow or shrink."
        )


def kept_in_exponents(problem: Problem) -> list[Expr]:
    powers = problem.formulas.atoms(sympy.Pow, sympy.exp)
    held = sympy.Tuple(*(power.exp for power in powers if not problem.is_constant(power))).free_symbols
    return [symbol for symbol in problem.keep if symbol in held]


def _kept_in_shared_room(problem: Problem) -> list[Expr]:
    """In x + 1/x + y <= K with K > 2, only K - 2 is left to y. Orders see K."""
    sums = (item for item in problem.subject_to if "~" not in item.sign and item.left.has(sympy.Add))
    shared = {symbol for item in sums if len(item.symbols.intersection(problem.tune)) > 1 for symbol in item.symbols}
    with_edge = {fact.right for fact in problem.assume if fact.left != 0}
    return [symbol for symbol in problem.keep if symbol in shared and symbol in with_edge]


def _unfollowed(problem: Problem) -> list[str]:
    """A note on each kept constant that orders may lose: (2 x)^K has the order of x^K, and T <= K n says T ≲ n."""
    ties = [item.symbols for item in problem.assume if len(item.symbols & problem.variables) > 1]
    notes = [
        f"The assumptions on the variables are used up to constants, so a factor in {symbol} from them is not followed."
        for symbol in problem.keep
        if any(symbol in symbols for symbols in ties)
    ]
    notes += [
        f"Near the least value of {symbol}, a sum in a constraint may leave less room. That factor may not be followed."
        for symbol in _kept_in_shared_room(problem)
    ]
    others = problem.symbols - problem.variables - set(problem.keep)
    notes += [
        f"An assumption ties {other} to {symbol}, but {other} is not kept, so a factor from it is not followed."
        for symbol in problem.keep
        for other in sorted(others, key=str)
        if any({symbol, other} <= item.symbols for item in problem.assume)
    ]
    return notes + [
        f"{symbol} is in an exponent. Factors that come from there, such as 2^{symbol}, log({symbol}) or {symbol} + 1, "
        "are not followed."
        for symbol in kept_in_exponents(problem)
    ]


def _relaxed(problem: Problem) -> list[str]:
    return [
        f"{symbol} is a whole number in the text, but the rate and its tuning are found over the real numbers."
        for symbol in problem.integers
    ] + [
        f"The text confines {shown} to steps. Every value here is found without them, and may fall between two."
        for shown in problem.on_grids
    ]


def _taken_positive(problem: Problem) -> list[str]:
    return [
        f"{symbol} is taken to be positive. Any value {symbol} <= 0 that the text allows is left out."
        for symbol in (cut.symbol for cut in problem.cuts)
    ]


def exponents_of(*formulas: Expr) -> sympy.Tuple:
    return sympy.Tuple(*(power.exp for power in sympy.Tuple(*formulas).atoms(sympy.Pow, sympy.exp)))


def constant_sets_a_power(relation: Relation, problem: Problem, *formulas: Expr) -> bool:
    """Whether a factor in the relation may change an order, as one in J ≲ log n does that of 2^-J."""
    subjects = relation.symbols.intersection(problem.tune) or relation.symbols & problem.variables
    logs = sympy.Tuple(relation.left, relation.right).atoms(sympy.log)
    return any(subjects & part.free_symbols for part in (*exponents_of(problem.bound, *formulas), *logs))


def _free_constants(problem: Problem) -> list[str]:
    """A note on each order relation whose hidden constant may set a power."""
    notes = []
    for relation in (item for item in problem.subject_to if "~" in item.sign and constant_sets_a_power(item, problem)):
        shown = f"{format_rate(relation.left)} {relation.sign} {format_rate(relation.right)}"
        if relation.drops_constant:
            raise InputError(
                f"A constraint is read as {shown}, up to a constant, but its constant may set a power. State it with "
                "<= or =, and without o(...), O(...) or a limit."
            )
        notes.append(f"The hidden constant in {shown} is taken to be whatever the tuning needs.")
    return notes


def _absent(symbol: Expr, bound: Formula) -> InputError:
    names = sorted(map(str, bound.expression.free_symbols))
    written = sorted({*names, *(name for part in bound.parts for name in part.mentions)})
    advice = "Check tune, grow and shrink."
    if indexed := [name for name in written if name.startswith(f"{canonical_name(symbol.name)}_")]:
        advice += f" If {indexed[0]} is always {symbol}, say so with define, as in '{indexed[0]} = {symbol}'."
    elif symbol.name == "n":
        advice += " If nothing grows, only a closed form can answer. That may need a sign, as from assume 'delta < 1'."
    known, shown = ", ".join(names) or "none", textwrap.shorten(format_rate(bound.expression), _LONGEST_QUOTE)
    return InputError(
        f"'{symbol}' does not appear in the bound as it was read, {shown}. Its symbols are: {known}. {advice}"
    )


def read_problem(
    bound: object,
    *,
    tune: Items,
    grow: Items,
    shrink: Items,
    assume: Items,
    subject_to: Items,
    keep: Items,
    define: Items = (),
    macros: Macros | str | None = None,
    size: str | None = None,
) -> Problem:
    """`size` is the tuned variable that is solved for, if the bound is inverted."""
    table = Macros.from_preamble(macros)
    roles = [_names("tune", tune, table), _names("grow", grow, table), _names("shrink", shrink, table)]
    kept, assumptions = _names("keep", keep, table), _listed("assume", assume)
    vocabulary = _vocabulary(bound, roles, kept, assumptions, define, table)
    vocabulary._size = size and canonical_name(size)
    # The constraints settle signs too, as of 1 - h where h <= 1/2.
    for item in _listed("subject_to", subject_to):
        vocabulary.facts += parse_relations(item, vocabulary.copy())
    pasted = read_pasted(bound, vocabulary)
    expression = pasted.bound.expression
    tuned, growing, shrinking = (tuple(map(vocabulary.symbol, role)) for role in roles)
    facts = [relation for item in assumptions for relation in parse_relations(item, vocabulary)]
    limits = [relation for item in _listed("subject_to", subject_to) for relation in parse_relations(item, vocabulary)]
    for item in (*assumptions, *_listed("subject_to", subject_to)) if vocabulary.definitions else ():
        probe = vocabulary.copy(list(vocabulary.variables))
        probe.readings = []
        parse_relations(item, probe)
        check_no_upper_definition(vocabulary.definitions, probe.readings, "an assumption or a constraint")
    limits += [relation for relation in pasted.relations if _says_something(relation, tuned)]
    growing += tuple(vocabulary.symbol(item.text) for item in vocabulary.readings if item.kind == "growing")
    # A constant such as C(d) stays in the answer along with d.
    kept_keys = set(map(canonical_name, kept))
    constants = [part for part in pasted.bound.parts if part.symbol not in growing + shrinking]
    kept += [part.symbol.name for part in constants if part.mentions & kept_keys and part.symbol.name not in kept]

    def restricts_tuning(relation: Relation) -> bool:
        return bool((relation.left.free_symbols | relation.right.free_symbols) & set(tuned))

    relations = facts + limits
    used = expression.free_symbols.union(*(r.left.free_symbols | r.right.free_symbols for r in relations))
    taken = {canonical_name(symbol.name) for symbol in used}
    power = next(name for name in ("kappa", *(f"kappa{i}" for i in range(len(taken) + 1))) if name not in taken)
    problem = Problem(
        expression,
        tuned,
        tuple(symbol for symbol in growing if symbol in used),
        tuple(symbol for symbol in shrinking if symbol in used),
        tuple(relation for relation in relations if not restricts_tuning(relation)),
        tuple(relation for relation in relations if restricts_tuning(relation)),
        tuple(map(vocabulary.symbol, kept)),
        sympy.Symbol(power, positive=True),
        readings=(*vocabulary.readings, *_unused_definitions(vocabulary, expression)),
        soft=pasted.bound.soft,
        exact=pasted.bound.exact,
        from_above=pasted.bound.from_above,
        bounds_an_order=pasted.bounds_an_order,
        marked=pasted.bound.marked,
        claim=pasted.claim,
        claim_sign=pasted.claim_sign,
        stated_choice=pasted.choice,
        language=vocabulary,
    )
    for symbol in tuned + problem.keep + growing + shrinking:
        is_inside = any(canonical_name(symbol.name) in part.mentions for part in pasted.bound.parts)
        is_default = symbol.name == "n" and symbol not in tuned
        if symbol not in used and not ((is_default or is_inside) and problem.scales):
            raise _absent(symbol, pasted.bound)
    if not problem.scales:
        raise InputError("Name at least one variable in grow or shrink.")
    if clash := problem.variables.intersection(problem.keep):
        raise InputError(f"keep is for constants, but '{min(map(str, clash))}' is a variable.")
    for relation in problem.assume:
        _check_names_a_limit(relation, problem)
    signless = problem.symbols - set(problem.scales)
    found = cuts([*relations, *pasted.relations], signless, set(tuned), vocabulary.signed)
    problem = _with_contractions_bounded(
        dataclasses.replace(problem, cuts=tuple(found), logs_as_read=problem.typed_logs)
    )
    notes = [*_unfollowed(problem), *_taken_positive(problem), *_free_constants(problem), *_relaxed(problem)]
    return dataclasses.replace(problem, notes=(*problem.notes, *notes))


def _with_contractions_bounded(problem: Problem) -> Problem:
    """Replace each factor (1 - x)^t, where x and t vary, by its usual upper bound exp(-x t)."""
    limits, facts, notes, slack = [], [], [], []

    def bounded(part: Expr) -> Expr:
        base, steps = part.as_base_exp()
        step = 1 - base
        varies = not any(map(problem.is_constant, (step, steps, step * steps)))
        if varies and step.is_positive and steps.is_positive:
            upper = sympy.exp(-step * steps)
            if step.has(*problem.tune):
                limits.append(Relation(step, "<=", sympy.S.One))
            elif len(step.free_symbols & problem.variables) > 1:
                facts.append(Relation(step, "<=", sympy.S.One))
            shown = map(format_rate, (part, upper, step))
            notes.append("{} is replaced by its upper bound {}, for {} <= 1.".format(*shown))
            slack.append(step**2 * steps)
            return upper
        is_root = part.is_Pow and problem.is_constant(steps) and steps.is_positive
        is_sum = part.is_Add and not any(term.could_extract_minus_sign() for term in part.args)
        if is_root or is_sum or (part.is_Mul and part.as_coeff_Mul()[0] > 0):  # The bound rises with these.
            pieces = tuple(map(bounded, part.args))
            return part if pieces == part.args else part.func(*pieces)
        return part

    bound = bounded(problem.bound)
    subject_to = (*problem.subject_to, *dict.fromkeys(limits))
    return dataclasses.replace(
        problem,
        bound=bound,
        assume=(*problem.assume, *dict.fromkeys(facts)),
        subject_to=subject_to,
        notes=tuple(notes),
        slack=tuple(slack),
    )
