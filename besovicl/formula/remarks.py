"""The statements beside a pasted bound: its definitions, its tuning and its conditions.

Each is used in full, or is listed as left out. One that could change the answer is never left out: it is refused.
"""

import dataclasses
import itertools
import re
from dataclasses import dataclass, field

import sympy

from besovicl._core.errors import InputError
from besovicl.formula import prose
from besovicl.formula.chains import Chain, Link
from besovicl.formula.definitions import call_of, definition_of
from besovicl.formula.equations import is_readable, simple_statements
from besovicl.formula.links import (
    DIRECTIONS,
    EQUALITIES,
    declared,
    of_links,
    order_sign,
    tuned_in,
    variable,
    with_orders_as_equations,
)
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import ARROWS, mentions, relations_of
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.vocabulary import Vocabulary

_CONSTRAINT = re.compile(r"(?i)\b(?:subject to|such that|s\.t|(?:chosen|enough|picked|selected) so that)")
_CONDITION = re.compile(r"(?i)\b(?:for|forall|if|when|whenever|provided|where|with|assuming|given|as long as)\b")
_PREMISE = re.compile(r"(?i)\b(?:under|since|because|as|using|assume|suppose|regime|while|but|over)\b")
_CHOOSING = re.compile(r"(?i)\b(?:choose|choosing|take|taking|set|setting|let|letting|pick|picking)\b")
_QUANTIFIER = re.compile(
    r"(?i)\b(?:all|any|every|each|forall|uniformly|arbitrary|simultaneously|whatever|regardless)\b"
)
_INTEGER = re.compile(r"(?i)\b(?:integers?|natural numbers?|whole numbers?)\b")
_CONSEQUENCE = re.compile(r"(?i)\b(?:implies|so(?! long)|then|thus|hence|therefore|gives|yields)\b")
_COMPARISON = re.compile(
    r"(?i)\b(?:least|most|than|between|above|below|bounded|order|proportional|equal|exceed|up to|from|multiple|in\b)"
)
_VALUE = re.compile(r"(?i)\b(?:is|be|being|to|like|as|equals?|(?:grow|scal|decay|behav|depend)\w*)\b")
_INDEPENDENCE = re.compile(r"(?i)\b(?:independent|not|free of|regardless)\b")
_DENIAL = re.compile(r"(?i)(?:(?:is|are|does|do) )?(?:not|fails?|violated|false)\b")
_EXISTENCE = re.compile(r"(?i)\b(?:some|exists?|suitabl[ey]|appropriate(?:ly)?|fixed)\b")
_FAR_ENOUGH = re.compile(r"(?i)\b(?:sufficiently|enough|small|large)\b")
_FIXED = re.compile(r"(?i)\b(?:fixed|constant)$")
_APPOSITION = re.compile(r"(?i)\b(?:where|with)\b")
_CONSTANT = re.compile(r"[cC](?:[0-9]*|_.*)")
_SET = re.compile(r"\\\{|[\[(].*,")
_BARS = re.compile(r"\||\\(?:\||lvert|lVert)")
_UNEQUAL = ("!=", "≠", r"\ne", r"\neq")
_EVERY_NUMBER = re.compile(r"\\mathbb\{[RNZ]\}")
_INFINITY = (r"\infty", r"+\infty")


@dataclass
class Remarks:
    """The statements that are still to be used. Those in `listed` open a list of values, as in t = 1, ..., T."""

    statements: list[Chain] = field(default_factory=list)
    listed: list[Chain] = field(default_factory=list)
    # The names that the answer may depend on.
    known: frozenset[str] = frozenset()


def is_condition(chain: Chain) -> bool:
    return prose.opens_remark(chain.lead) and bool(_CONDITION.search(chain.lead) or _CONSTRAINT.search(chain.lead))


def _names(remark: Chain) -> frozenset[str]:
    return frozenset[str]().union(*map(mentions, remark.sides))


def _shown(remark: Chain) -> str:
    return " ".join(filter(None, [remark.lead, remark.spelled]))


def _with_leads_carried(chains: list[Chain]) -> list[Chain]:
    """In 'for h < 1 and n > 2', the second statement is a condition as the first is."""
    result: list[Chain] = []
    for chain in chains:
        if result and not result[-1].links and chain.lead == "so that" and whole_name(result[-1].sides[0]):
            chain = dataclasses.replace(chain, lead="such that")  # As in 'choosing h so that nh = 1'.
        goes_on = result and result[-1].links and chain.lead in ("and", "")
        is_carried = goes_on and (chain.lead == "and" or _CONSTRAINT.search(result[-1].lead))
        result.append(dataclasses.replace(chain, lead=result[-1].lead) if is_carried else chain)
    return result


def _is_closed(names: frozenset[str], known: frozenset[str]) -> bool:
    return all(name in known or _CONSTANT.fullmatch(name) for name in names)


def _define(remark: Chain, known: frozenset[str], vocabulary: Vocabulary, given: int) -> bool:
    """Take 'where B = ...' as a definition, if B is known. The `given` ones, from the caller, still come first."""
    if not remark.links or remark.links[0].sign not in EQUALITIES or _CONSTRAINT.search(remark.lead):
        return False
    definition = definition_of(remark.links[0])
    subject = definition.name or (definition.call.name if definition.call else None)
    if subject is None or canonical_name(subject.text) in declared(vocabulary) or subject.key not in known:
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
            if remark.links and prose.is_alternative(remark.lead) and _names(remark) & known:
                raise InputError(f"'{_shown(remark)}' is not read. Give one case at a time, as a plain condition.")
            statements = simple_statements(remark, known, vocabulary)
            found.statements += [part for item in statements for part in _apart(item, known, vocabulary)]
            has_values = after and not after.links and not after.lead
            if has_values and remark.links and remark.links[-1].sign in EQUALITIES:
                found.listed.append(statements[-1])
    while True:
        # A name in a limit, or in the body of a definition, may be defined in its turn.
        wider = known.union(*(_names(remark) for remark in found.statements if _is_limit(remark, known, vocabulary)))
        waiting = (remark for remark in found.statements if remark not in found.listed)
        taken = next((remark for remark in waiting if _define(remark, wider, vocabulary, given)), None)
        if taken is None:
            return dataclasses.replace(found, known=wider)
        found.statements.remove(taken)
        known |= mentions(taken.sides[-1]) - (mentions(taken.sides[0]) - known)


def _is_limit(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether a remark is about the tuning or limits a known symbol, as h = h_0 and B ≥ m do. V = h is about V."""
    first = remark.sides[0]
    is_inequality = all(link.sign in DIRECTIONS for link in remark.links) and not _BARS.match(first.text)
    has_tuned = any(variable(side, vocabulary.tuned) for side in remark.sides)
    if remark.links and (has_tuned or _limits_tuning(remark, known, vocabulary)):
        return is_inequality or bool(tuned_in(first, vocabulary))
    return is_inequality and bool(variable(first, known - declared(vocabulary)))


def _apart(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> list[Chain]:
    """In V ≤ nh ≤ 1 with a new V, the first link bounds V, and only the second limits the tuning."""
    first, *rest = remark.links or (None,)
    if not first or not rest or tuned_in(first.left, vocabulary) or _is_closed(mentions(first.left), known):
        return [remark]
    if variable(first.right, vocabulary.tuned) or _CONSTRAINT.search(remark.lead):
        return [remark]
    return [of_links(remark, first), of_links(remark, *remark.links[1:])]


def _limit(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> Chain | None:
    """nh → ∞ as nh ≳ 1, nh^5 → 0 as nh^5 ≲ 1, and T/n → 2 as T/n ≍ 1."""
    if len(remark.links) != 1 or (link := remark.links[0]).written not in ARROWS:
        return None
    names = mentions(link.left)
    ties_variables = len(names & known) > 1 and names <= known and bool(names & declared(vocabulary))
    is_tuned = bool(tuned_in(link.left, vocabulary)) and _is_closed(names, known)
    if not (is_tuned or ties_variables) or _CONSEQUENCE.search(remark.lead):
        return None
    if link.right.text in _INFINITY:
        sign = ">~" if is_tuned else ">>"
    elif re.fullmatch(r"0(?:\^?\{?\+\}?)?", link.right.text):
        sign = "<~" if is_tuned else "<<"
    elif mentions(link.right).isdisjoint(declared(vocabulary)) and not re.search("[+-]", link.left.text):
        sign = "~"
    else:
        return None
    if sign in ("<~", ">~") and not variable(link.left, vocabulary.tuned):
        message = f"The limit of {spelled(link.left)} is read with ≲ or ≳, which allow that to stay constant."
        vocabulary.readings.append(Reading("chain", spelled(link.left), message))
    return of_links(remark, dataclasses.replace(link, sign=sign, right=link.right.part("1")))


def _check_limit_is_declared(remark: Chain, bound: Formula, vocabulary: Vocabulary) -> None:
    """A symbol of the bound that is said to tend to infinity or to 0 is no constant."""
    if len(remark.links) != 1 or (link := remark.links[0]).written not in ARROWS:
        return
    names = frozenset(canonical_name(symbol.name) for symbol in bound.expression.free_symbols)
    name = variable(link.left, names - vocabulary.tuned - vocabulary.constant)
    role = "grow" if link.right.text in _INFINITY else "shrink" if link.right.text == "0" else None
    if name and role and name not in (vocabulary.growing if role == "grow" else vocabulary.shrinking):
        raise InputError(f"The text says '{remark.spelled}'. Name {name} in {role}, or take that out.")


def _limits_tuning(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether a remark restricts the tuning, as ηL ≤ 1 does. V ≤ 1/h rather bounds something else by it."""
    tuned = [side for side in remark.sides if tuned_in(side, vocabulary)]
    if not tuned:
        return False
    first = remark.sides[0]
    is_new = first not in tuned and not _is_closed(mentions(first), known)
    if any(variable(side, vocabulary.tuned) for side in tuned):
        # In 'for all |x - y| ≤ h' it is x that is restricted, and V = h only names something.
        is_about_other = _QUANTIFIER.search(remark.lead) or _BARS.match(first.text)
        return not is_new or not (is_about_other or remark.links[0].sign in EQUALITIES)
    others = frozenset(name for side in remark.sides if side not in tuned for name in mentions(side))
    is_inequality = all(link.sign in DIRECTIONS for link in remark.links)
    is_about_tuning = first in tuned and (bool(remark.lead) or mentions(first) <= known)
    return is_inequality and len(tuned) < len(remark.sides) and (_is_closed(others, known) or is_about_tuning)


def _check_is_no_estimate(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> None:
    """'where B ≤ 1/h' may say how large B is, or how small h must be."""
    name = variable(remark.sides[0], known - declared(vocabulary))
    if not name or not _APPOSITION.search(remark.lead) or remark.links[0].sign not in DIRECTIONS:
        return
    if tuned_in(remark.sides[-1], vocabulary):
        raise InputError(
            f"'{remark.spelled}' could say how {name} varies with the tuning, or restrict the tuning. Take it "
            "out of the formula, and give it in define or in subject_to."
        )


def _conditions(remark: Chain, bound: Formula, known: frozenset[str], vocabulary: Vocabulary) -> list[Relation]:
    """The relations of a remark that restricts the symbols of the problem."""
    if _CONSTRAINT.search(remark.lead):
        return relations_of(remark, vocabulary)
    _check_limit_is_declared(remark, bound, vocabulary)
    is_premise = any(words.search(remark.lead) for words in (_CONDITION, _CHOOSING, _PREMISE))
    if limit := _limit(remark, known, vocabulary):
        remark = limit
    elif not remark.links or (remark.lead and not is_premise):
        return []
    in_bound = frozenset(canonical_name(symbol.name) for symbol in bound.expression.free_symbols)
    _check_is_no_estimate(remark, in_bound, vocabulary)
    limits_tuning = _limits_tuning(remark, in_bound, vocabulary)
    is_formula = not remark.lead and not any(whole_name(side) for side in remark.sides)
    if is_formula and not (limits_tuning or limit or _ties(remark.links, known, vocabulary)):
        return []
    try:
        relations = relations_of(remark, vocabulary.copy())
    except InputError as error:
        # Without its limit, the tuning could reach a rate that the bound does not give.
        is_range = all(link.sign in DIRECTIONS or _SET.match(link.right.text) for link in remark.links)
        if limits_tuning and is_range and any(variable(side, vocabulary.tuned) for side in remark.sides):
            raise type(error)(f"The condition '{remark.spelled}' cannot be read. {error}") from None
        return []
    symbols = frozenset().union(*(relation.symbols for relation in relations))
    is_constant = all(
        canonical_name(symbol.name) not in declared(vocabulary) | vocabulary.constant for symbol in symbols
    )
    if is_constant and all(relation.sign == "~" for relation in relations):
        return []  # Any two constants have one order.
    is_known = symbols <= bound.expression.free_symbols or _ties(remark.links, known, vocabulary)
    return relations_of(remark, vocabulary) if limits_tuning or is_known else []


def _is_idle(link: Link) -> bool:
    """Whether a link, as h ≠ 1 or h ∈ ℝ, cannot change an order."""
    return link.written in _UNEQUAL or bool(_EVERY_NUMBER.match(link.right.text))


def _ties(links: tuple[Link, ...], known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether a link is about the problem's own symbols, and restricts the tuning or ties a symbol to a variable."""
    for link in links:
        inside = link.right.part(link.right.text.partition("(")[2][:-1])  # The o of o(√n) is no unknown symbol.
        names = mentions(link.left) | mentions(inside if order_sign(link.right) else link.right)
        if _is_idle(link) or not _is_closed(names, known):
            continue
        if names & vocabulary.tuned or (len(names & known) > 1 and names & declared(vocabulary)):
            return True
    return False


def _sets_a_tuple(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """As (A, B) = (1, √n) does, for a B of the bound."""
    first = remark.sides[0]
    is_tuple = first.text.startswith("(") and "," in first.text and not mentions(first).isdisjoint(known)
    return is_tuple and bool(remark.links) and not mentions(remark.sides[-1]).isdisjoint(declared(vocabulary))


def _sets_a_sequence(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """As d_n = √n and d(n) = √n do, for a d of the bound."""
    first, variables = remark.sides[0], declared(vocabulary)
    call = call_of(first)
    name = call.name if call else whole_name(first)
    if not name or not remark.links or canonical_name(name.stem) not in known - variables:
        return False
    return all(mentions(side) & variables for side in (first, remark.sides[-1]))


def _check_can_be_left_out(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> None:
    """A consequence, or a statement about something else, does not change the answer. Anything else might."""
    if _CONSEQUENCE.search(remark.lead):
        return
    restricts = any(variable(link.left, vocabulary.tuned) and not _is_idle(link) for link in remark.links)
    indexed = {f"{name}_{index}" for name in vocabulary.tuned for index in (*vocabulary.growing, "t")}
    restricts |= bool(remark.links) and not (mentions(remark.sides[0]) - known).isdisjoint(indexed)  # As nh_n → ∞.
    is_limit = bool(remark.links) and _limits_tuning(remark, known, vocabulary) and remark.links[0].sign in DIRECTIONS
    if (
        restricts
        or is_limit
        or _sets_a_tuple(remark, known, vocabulary)
        or _sets_a_sequence(remark, known, vocabulary)
        or _ties(remark.links, known, vocabulary)
    ):
        raise InputError(
            f"'{_shown(remark)}' may change the answer, but cannot be read as a definition, a tuning or a condition. "
            "Take it out of the formula, and give it in define, subject_to or assume."
        )


def _check_limits_no_helper(remark: Chain, remarks: Remarks, vocabulary: Vocabulary) -> None:
    """M = 1/h and M ≤ n say nothing of the bound one at a time, but limit h together."""
    if not remark.links or remark.links[0].sign not in DIRECTIONS or _CONSEQUENCE.search(remark.lead):
        return
    for other in (item for item in remarks.statements if item.links and item.links[0].sign in EQUALITIES):
        name = variable(other.sides[0], _names(remark) - remarks.known)
        if name and tuned_in(other.sides[1], vocabulary) and _is_closed(_names(remark) - {name}, remarks.known):
            raise InputError(
                f"'{other.spelled}' and '{remark.spelled}' may limit the tuning together. Write that without {name}."
            )


def _check_no_relation_is_in_words(remarks: Remarks, vocabulary: Vocabulary) -> None:
    """'for h at least 1/n' restricts the tuning, and 'where B is √n' makes B vary, with no sign to say how."""
    for subject, rest in itertools.pairwise(remarks.statements):
        if subject.links or rest.links or not rest.sides[0].text or not variable(subject.sides[0], remarks.known):
            continue
        is_limit = variable(subject.sides[0], vocabulary.tuned) and _COMPARISON.search(rest.lead)
        is_value = _VALUE.search(rest.lead) and not _INDEPENDENCE.search(rest.lead)
        if is_limit or (is_value and mentions(rest.sides[0]) & (declared(vocabulary) | vocabulary.constant)):
            raise InputError(f"'{_shown(subject)} {_shown(rest)}' is not read. Write the relation with its sign.")


def _check_nothing_is_denied(remarks: Remarks) -> None:
    """The denial in 'if h ≤ 1 does not hold' comes after its statement."""
    for remark, after in itertools.pairwise(remarks.statements):
        if remark.links and not after.sides[0].text and _DENIAL.match(after.lead) and _names(remark) & remarks.known:
            raise InputError(f"'{_shown(remark)} {after.lead}' is not read. State the relation that does hold.")


def _chosen(remarks: Remarks, vocabulary: Vocabulary) -> set[str]:
    """The names that the text may choose, as in 'for some c > 0' and 'for δ small enough'."""
    found: set[str] = set()
    for remark, after in itertools.zip_longest(remarks.statements, remarks.statements[1:]):
        words_after = after.lead if after and not after.sides[0].text else ""
        words = f"{remark.lead} {words_after}"
        if _EXISTENCE.search(words):
            found |= _names(remark)
        elif _FAR_ENOUGH.search(words):  # Of a variable, that goes without saying.
            found |= _names(remark) - declared(vocabulary)
    return found


def _stated_choice(remark: Chain, bound: Formula, vocabulary: Vocabulary) -> dict[str, Source]:
    written = whole_name(remark.sides[0])
    if not written or not remark.links or _CONSTRAINT.search(remark.lead):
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
    if not _INTEGER.search(remark.lead):
        return []
    named = set().union(*(tuned_in(side, vocabulary) for side in remark.sides))
    vocabulary._chosen |= mentions(remark.sides[0]) - declared(vocabulary)
    whole = named if remark.sides[0].text else vocabulary.tuned
    vocabulary.integers |= whole
    return [Relation(sympy.S.One, "<=", vocabulary.symbol(name)) for name in sorted(whole)]


def _if_it_varies(remark: Chain, vocabulary: Vocabulary) -> str:
    """'where B ≤ √n' leaves B a constant, which its author may not have meant."""
    first, variables = remark.sides[0], declared(vocabulary)
    if not mentions(first) or mentions(first) & variables or mentions(remark.sides[-1]).isdisjoint(variables):
        return ""
    return f" {spelled(first)} stays a constant. If it varies, give this in define, or name it in grow."


def tuning_and_conditions(
    remarks: Remarks, bound: Formula, vocabulary: Vocabulary
) -> tuple[dict[str, Source], list[Relation]]:
    choice: dict[str, Source] = {}
    relations: list[Relation] = []
    _check_no_relation_is_in_words(remarks, vocabulary)
    _check_nothing_is_denied(remarks)
    vocabulary._chosen |= _chosen(remarks, vocabulary)
    for remark in remarks.statements:
        shown, is_whole = _shown(remark), remark not in remarks.listed
        relations += _whole_numbers(remark, vocabulary)
        if is_whole and (stated := _stated_choice(remark, bound, vocabulary)):
            if twice := sorted(name for name in stated if choice.get(name, stated[name]) != stated[name]):
                raise InputError(f"Two tunings of {twice[0]} are stated. Give one at a time.")
            choice |= stated
            vocabulary.readings.append(Reading("chain", shown, f"'{shown}' is taken as the stated tuning."))
        elif is_whole and (found := _conditions(remark, bound, remarks.known, vocabulary)):
            relations += found
            message = f"'{shown}' is taken as a condition.{_if_it_varies(remark, vocabulary)}"
            vocabulary.readings.append(Reading("chain", shown, message))
        else:
            _check_can_be_left_out(remark, remarks.known, vocabulary)
            _check_limits_no_helper(remark, remarks, vocabulary)
            if remark.links and not _CONSEQUENCE.search(remark.lead):
                vocabulary._chosen |= mentions(remark.sides[0]) - declared(vocabulary)
            if remark.links and remark.links[0].sign in EQUALITIES and _names(remark) & declared(vocabulary):
                vocabulary.undefined |= mentions(remark.sides[0]) - remarks.known
            vocabulary.readings.append(Reading("dropped", shown, f"'{shown}' is left out."))
    return choice, relations


def check_is_not_for_every_tuning(others: list[Chain], claim: Source, vocabulary: Vocabulary) -> None:
    """A claim is judged at the best tuning, which says nothing of a claim for all h."""
    is_quantified = False
    for remark in others:
        is_quantified = bool(_QUANTIFIER.search(remark.lead)) or (is_quantified and not remark.lead)
        # In 'for all x ≤ h' it is x that runs. In 'for all 0 < h' and 'for all c ≤ h ≤ 1' it is h.
        sides = remark.sides[1:2] if len(remark.sides) == 3 else remark.sides[:2]
        subject = next((side for side in sides if whole_name(side)), Source(remark.lead.rpartition(" ")[2]))
        if (is_quantified or _FIXED.search(remark.lead)) and (name := variable(subject, vocabulary.tuned)):
            raise InputError(
                f"The chain is stated for all {name}, but {name} is tuned, so {spelled(claim)} would be judged at "
                f"the best {name} only. If that is meant, give the range of {name} without 'for all'."
            )
