"""From the text of a bound and its options to a problem, with the checks of both."""

import dataclasses
import re
import reprlib
import textwrap
from collections.abc import Iterable
from typing import Any

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import (
    Formula,
    Macros,
    Reading,
    Relation,
    Vocabulary,
    canonical_name,
    mentions,
    parse_name,
    parse_relations,
)
from besovicl.formula.definitions import Definition, check_no_upper_definition
from besovicl.formula.links import declared
from besovicl.formula.pasted import read_pasted
from besovicl.formula.printing import format_rate
from besovicl.rates.problem.notes import notes_on
from besovicl.rates.problem.positivity import cuts
from besovicl.rates.problem.statement import Items, Problem

MAX_TUNED = 6
_LONGEST_QUOTE = 120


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


def _counts(bound: Expr, stated: list[Relation], vocabulary: Vocabulary) -> list[Relation]:
    """A positive constant that counts something, as the size of a set or the end of a sum does, is at least 1."""
    whole = vocabulary.integers - declared(vocabulary)
    counts = (symbol for symbol in sorted(bound.free_symbols, key=str) if canonical_name(symbol.name) in whole)
    with_a_least = {item.right for item in stated if item.left.is_number and item.left >= 1}
    return [Relation(sympy.S.One, "<=", item) for item in counts if item.is_positive and item not in with_a_least]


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
    vocabulary._found.size = size and canonical_name(size)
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
    relations += _counts(expression, relations, vocabulary)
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
    return dataclasses.replace(problem, notes=(*problem.notes, *notes_on(problem)))


def _with_contractions_bounded(problem: Problem) -> Problem:
    """Replace each factor (1 - x)^t, where x and t vary, by its usual upper bound exp(-x t)."""
    limits, facts, notes, slack = [], [], [], []
    replaced: dict[Expr, Expr] = {}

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
            replaced[part] = sympy.S.Zero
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
        beside_slack=problem.bound.xreplace(replaced) if replaced else sympy.S.Zero,
    )
