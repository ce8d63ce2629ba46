"""The statements beside a pasted bound: its definitions, its tuning and its conditions.

Each is used in full, or is listed as left out. One that could change the answer is never left out: it is refused.
"""

import dataclasses
import itertools
import re
from dataclasses import dataclass, field

import sympy

from besovicl._core.errors import InputError
from besovicl.formula import leads, omissions, prose, scopes
from besovicl.formula.chains import Chain
from besovicl.formula.conditions import conditions_of, is_closed, is_idle, is_limit
from besovicl.formula.definitions import Definition, call_of, definition_of
from besovicl.formula.equations import is_readable, simple_statements
from besovicl.formula.links import (
    EQUALITIES,
    declared,
    names_of,
    of_links,
    quoted,
    small_and_large,
    tuned_in,
    variable,
    with_orders_as_equations,
)
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import mentions
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.vocabulary import Vocabulary

_REALS = re.compile(r"\\math(?:bb|bf|rm)\{R\}(?:\^.+|\\(?:setminus|backslash).+)?|R|\( ?-\\infty.*")


@dataclass
class Remarks:
    """The statements that are still to be used. Those in `listed` open a list of values, as in t = 1, ..., T."""

    statements: list[Chain] = field(default_factory=list)
    listed: list[Chain] = field(default_factory=list)
    # The names that the answer may depend on.
    known: frozenset[str] = frozenset()


def _with_leads_carried(chains: list[Chain]) -> list[Chain]:
    """In 'for h < 1 and n > 2', the second statement is a condition as the first is."""
    result: list[Chain] = []
    for chain in chains:
        if result and not result[-1].links and chain.lead == "so that" and whole_name(result[-1].sides[0]):
            chain = dataclasses.replace(chain, lead="such that")  # As in 'choosing h so that nh = 1'.
        goes_on = result and result[-1].links and chain.lead in ("and", "")
        is_carried = goes_on and (chain.lead == "and" or leads.CONSTRAINT.search(result[-1].lead))
        result.append(dataclasses.replace(chain, lead=result[-1].lead) if is_carried else chain)
    return result


def _has_known_term(definition: Definition, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether it defines a sequence, as B_i = 2^i does, of which B_1, B_n or B_{n+1} is known."""
    name = definition.name
    if name is None or not any(map(definition.formal, name.subscripts)):
        return False
    index = "|".join([r"[0-9]+", r"_\{.*", *(f"_{re.escape(symbol)}" for symbol in declared(vocabulary))])
    return any(re.fullmatch(rf"{re.escape(canonical_name(name.stem))}(?:{index})", other) for other in known)


def _bounds_a_function(remark: Chain, vocabulary: Vocabulary) -> bool:
    """As 'where N(h) ≤ 1/h' does. 'where N(h) ≤ n' rather restricts h."""
    call = call_of(remark.sides[0])
    if call is None or [link.sign for link in remark.links] not in (["<="], ["<~"]) or remark.lead != "where":
        return False
    is_defined = any(item.call and item.call.name.key == call.name.key for item in vocabulary.definitions)
    in_the_limit = vocabulary.tuned & mentions(remark.sides[1])
    of_the_tuning = all(variable(remark.sides[0].part(item), in_the_limit) for item in call.arguments)
    return of_the_tuning and not is_defined and not is_readable(remark.sides[0], vocabulary)


def _define(remark: Chain, known: frozenset[str], vocabulary: Vocabulary, given: int) -> bool:
    """Take 'where B = ...' as a definition, if B is known. The `given` ones, from the caller, still come first."""
    if not remark.links or leads.CONSTRAINT.search(remark.lead):
        return False
    if remark.links[0].sign not in EQUALITIES and not _bounds_a_function(remark, vocabulary):
        return False
    definition = definition_of(remark.links[0])
    subject = definition.name or (definition.call.name if definition.call else None)
    if subject is None or canonical_name(subject.text) in declared(vocabulary):
        return False
    if subject.key not in known and not _has_known_term(definition, known, vocabulary):
        return False
    varies = not mentions(definition.body).isdisjoint(declared(vocabulary))
    if not varies and not is_readable(definition.body, vocabulary):
        return False  # A constant may stay one, if what it equals cannot be read.
    for earlier in vocabulary.definitions[: len(vocabulary.definitions) - given]:
        if earlier.subject == definition.subject and earlier.body != definition.body and varies:
            raise InputError(f"Both {earlier.text} and {definition.text} are stated. Give one at a time.")
    vocabulary.definitions.insert(0, definition)
    return True


def with_definitions_taken(groups: list[list[Chain]], known: frozenset[str], vocabulary: Vocabulary) -> Remarks:
    """Put the definitions among runs of remarks into the vocabulary. `known` are the names in the main chain."""
    found, given = Remarks(), len(vocabulary.definitions)
    known |= {canonical_name(symbol.name) for fact in vocabulary.facts for symbol in fact.symbols}
    known = known.union(*(mentions(item.body) for item in vocabulary.definitions if mentions(item.subject) & known))
    for group in groups:
        chains = [with_orders_as_equations(chain) for chain in group]
        for remark, after in itertools.zip_longest(_with_leads_carried(chains), chains[1:]):
            if remark.links and prose.is_alternative(remark.lead) and names_of(remark) & known:
                raise InputError(f"'{quoted(remark)}' is not read. Give one case at a time, as a plain condition.")
            statements = simple_statements(remark, known, vocabulary)
            found.statements += [part for item in statements for part in _apart(item, known, vocabulary)]
            has_values = after and not after.links and not after.lead
            if has_values and remark.links and remark.links[-1].sign in EQUALITIES:
                found.listed.append(statements[-1])
    while True:
        # A name in a limit, or in the body of a definition, may be defined in its turn.
        wider = known.union(*(names_of(remark) for remark in found.statements if is_limit(remark, known, vocabulary)))
        waiting = (remark for remark in found.statements if remark not in found.listed)
        taken = next((remark for remark in waiting if _define(remark, wider, vocabulary, given)), None)
        if taken is None:
            return dataclasses.replace(found, known=wider)
        found.statements.remove(taken)
        known |= mentions(taken.sides[-1]) - (mentions(taken.sides[0]) - known)


def _apart(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> list[Chain]:
    """In V ≤ nh ≤ 1 with a new V, the first link bounds V, and only the second limits the tuning."""
    first, *rest = remark.links or (None,)
    if not first or not rest or tuned_in(first.left, vocabulary) or is_closed(mentions(first.left), known):
        return [remark]
    if variable(first.right, vocabulary.tuned) or leads.CONSTRAINT.search(remark.lead):
        return [remark]
    return [of_links(remark, first), of_links(remark, *remark.links[1:])]


def _chosen(remarks: Remarks, vocabulary: Vocabulary) -> set[str]:
    """The names that the text may choose, as in 'for some c > 0' and 'for δ small enough'."""
    found: set[str] = set()
    for remark, after in itertools.zip_longest(remarks.statements, remarks.statements[1:]):
        words_after = after.lead if after and not after.sides[0].text else ""
        words = f"{remark.lead} {words_after}"
        if leads.EXISTENCE.search(words):
            found |= names_of(remark)
        elif leads.FAR_ENOUGH.search(words):  # Of a variable, that goes without saying.
            found |= names_of(remark) - declared(vocabulary)
    return found


def _limited(remark: Chain) -> set[str]:
    """The C of C ≤ 2, of C ∈ (0, 2) and of 'for all C > 1', but not that of C < ∞."""
    found = set(names_of(remark) if leads.QUANTIFIER.search(remark.lead) else ())
    for link in remark.links:
        small, large = small_and_large(link)
        if link.sign not in EQUALITIES and not re.search(r"\\infty|\\mathbb", large.text):
            found |= mentions(small)
    return found


def _only_says_positive(remark: Chain) -> bool:
    return bool(remark.links) and all(link.sign == ">" and link.right.text == "0" for link in remark.links)


def _stated_choice(remark: Chain, bound: Formula, vocabulary: Vocabulary) -> dict[str, Source]:
    written = whole_name(remark.sides[0])
    if not written or not remark.links or leads.CONSTRAINT.search(remark.lead):
        return {}
    name = canonical_name(written.text)
    if name not in {canonical_name(symbol.name) for symbol in bound.expression.free_symbols}:
        name = re.sub(
            rf"_(?:{'|'.join(['star', 'opt', *map(re.escape, vocabulary.growing)])})$", "", name
        )  # As h^*, h_n.
    sign = EQUALITIES.get(remark.links[0].sign)
    if name not in vocabulary.tuned or not sign:
        return {}
    value = remark.sides[1]
    return {name: value if sign == "=" else value.part(f"O({value})")}


def _whole_numbers(remark: Chain, vocabulary: Vocabulary) -> list[Relation]:
    if not leads.INTEGER.search(remark.lead):
        return []
    named = set().union(*(tuned_in(side, vocabulary) for side in remark.sides))
    vocabulary._found.chosen |= mentions(remark.sides[0]) - declared(vocabulary)
    whole = named if remark.sides[0].text else vocabulary.tuned
    vocabulary.integers |= whole
    return [Relation(sympy.S.One, "<=", vocabulary.symbol(name)) for name in sorted(whole)]


def _if_it_varies(remark: Chain, vocabulary: Vocabulary) -> str:
    """'where B ≤ √n' leaves B a constant, which its author may not have meant."""
    first, variables = remark.sides[0], declared(vocabulary)
    if not mentions(first) or mentions(first) & variables or mentions(remark.sides[-1]).isdisjoint(variables):
        return ""
    return f" {spelled(first)} stays a constant. If it varies, give this in define, or name it in grow."


def _of_either_sign(remarks: list[Chain]) -> set[str]:
    """The x of x ∈ ℝ, of x ≠ 0, of 'for some real x' and of 'where x may be negative'."""
    found: set[str] = set()
    for before, remark in zip([None, *remarks], remarks, strict=False):
        for link in remark.links:
            if _REALS.fullmatch(link.right.text) or (is_idle(link) and link.right.text == "0"):
                found |= mentions(link.left) if whole_name(link.left) else set()
        if not remark.links and leads.EITHER_SIGN.search(remark.lead):
            named = names_of(remark) or (names_of(before) if before and not before.links else frozenset())
            found |= named | set(remark.lead.split()) - {"a"}
    return found


def _note_left_out(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> None:
    """Record what a verdict may not rest on, now that this remark is not used."""
    found, subjects = vocabulary._found, mentions(remark.sides[0])
    if remark.links and remark.links[0].sign in EQUALITIES and names_of(remark) & declared(vocabulary):
        vocabulary.undefined |= subjects - known
    if leads.CONSEQUENCE.search(remark.lead):
        return
    if remark.links:
        found.chosen |= subjects - declared(vocabulary)
        found.limited |= _limited(remark)
    if not _only_says_positive(remark):
        found.remarked |= names_of(remark) | set(remark.lead.split()) - {"a"}
    is_about_variables = bool(subjects) and subjects <= declared(vocabulary)
    # What 'for a unit vector x' may excuse is settled by the value of x.
    describes_a_constant = bool(subjects) and not is_about_variables and remark.lead.startswith("for ")
    if not prose.is_plain(remark.lead) and not describes_a_constant:
        found.unread.append(remark.lead)
    is_independent = leads.INDEPENDENCE.search(remark.lead) and not is_about_variables
    found.is_uniform |= bool(is_independent or leads.UNIVERSAL.search(remark.lead))


def tuning_and_conditions(
    remarks: Remarks, bound: Formula, vocabulary: Vocabulary
) -> tuple[dict[str, Source], list[Relation]]:
    choice: dict[str, Source] = {}
    relations: list[Relation] = []
    omissions.check_words(remarks.statements, remarks.known, vocabulary)
    scopes.check_no_term_is_set_apart(vocabulary)
    vocabulary._found.chosen |= _chosen(remarks, vocabulary)
    vocabulary.signed |= _of_either_sign(remarks.statements)
    for remark in remarks.statements:
        shown, is_whole = quoted(remark), remark not in remarks.listed
        scopes.check_confines_no_definition(remark, vocabulary)
        relations += _whole_numbers(remark, vocabulary)
        if is_whole and (stated := _stated_choice(remark, bound, vocabulary)):
            if twice := sorted(name for name in stated if choice.get(name, stated[name]) != stated[name]):
                raise InputError(f"Two tunings of {twice[0]} are stated. Give one at a time.")
            choice |= stated
            vocabulary.readings.append(Reading("chain", shown, f"'{shown}' is taken as the stated tuning."))
        elif is_whole and (found := conditions_of(remark, bound, remarks.known, vocabulary)):
            relations += found
            message = f"'{shown}' is taken as a condition.{_if_it_varies(remark, vocabulary)}"
            vocabulary.readings.append(Reading("chain", shown, message))
        else:
            omissions.check_can_be_left_out(remark, remarks.known, vocabulary)
            omissions.check_limits_no_helper(remark, remarks.statements, remarks.known, vocabulary)
            _note_left_out(remark, remarks.known, vocabulary)
            vocabulary.readings.append(Reading("dropped", shown, f"'{shown}' is left out."))
    return choice, relations
