"""Refuse a remark that is not used, if leaving it out could change the answer."""

import itertools

from besovicl._core.errors import InputError
from besovicl.formula import leads, prose
from besovicl.formula.chains import Chain
from besovicl.formula.conditions import is_closed, is_idle, limits_tuning, ties
from besovicl.formula.definitions import call_of
from besovicl.formula.links import (
    DIRECTIONS,
    EQUALITIES,
    declared,
    names_of,
    quoted,
    tuned_in,
    variable,
)
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import mentions
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.vocabulary import Vocabulary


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


def check_can_be_left_out(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> None:
    """A consequence, or a statement about something else, does not change the answer. Anything else might."""
    if leads.CONSEQUENCE.search(remark.lead):
        return
    restricts = any(variable(link.left, vocabulary.tuned) and not is_idle(link) for link in remark.links)
    indexed = {f"{name}_{index}" for name in vocabulary.tuned for index in (*vocabulary.growing, "t")}
    restricts |= bool(remark.links) and not (mentions(remark.sides[0]) - known).isdisjoint(indexed)  # As nh_n → ∞.
    is_a_limit = bool(remark.links) and limits_tuning(remark, known, vocabulary) and remark.links[0].sign in DIRECTIONS
    if (
        restricts
        or is_a_limit
        or _sets_a_tuple(remark, known, vocabulary)
        or _sets_a_sequence(remark, known, vocabulary)
        or ties(remark.links, known, vocabulary)
    ):
        raise InputError(
            f"'{quoted(remark)}' may change the answer, but cannot be read as a definition, a tuning or a condition. "
            "Take it out of the formula, and give it in define, subject_to or assume."
        )


def check_limits_no_helper(remark: Chain, remarks: list[Chain], known: frozenset[str], vocabulary: Vocabulary) -> None:
    """M = 1/h and M ≤ n say nothing of the bound one at a time, but limit h together."""
    if not remark.links or remark.links[0].sign not in DIRECTIONS or leads.CONSEQUENCE.search(remark.lead):
        return
    for other in (item for item in remarks if item.links and item.links[0].sign in EQUALITIES):
        name = variable(other.sides[0], names_of(remark) - known)
        if name and tuned_in(other.sides[1], vocabulary) and is_closed(names_of(remark) - {name}, known):
            raise InputError(
                f"'{other.spelled}' and '{remark.spelled}' may limit the tuning together. Write that without {name}."
            )


def _check_no_relation_is_in_words(remarks: list[Chain], known: frozenset[str], vocabulary: Vocabulary) -> None:
    """'for h at least 1/n' restricts the tuning, and 'where B is √n' makes B vary, with no sign to say how."""
    for subject, rest in itertools.pairwise(remarks):
        if subject.links or rest.links or not variable(subject.sides[0], known):
            continue
        limiting = leads.COMPARISON if rest.sides[0].text else leads.BOUNDEDNESS
        is_a_limit = variable(subject.sides[0], vocabulary.tuned) and limiting.search(rest.lead)
        is_predicate = bool(rest.lead) and not prose.opens_remark(rest.lead)
        is_value = (is_predicate or leads.VALUE.search(rest.lead)) and not leads.INDEPENDENCE.search(rest.lead)
        if is_a_limit or (is_value and mentions(rest.sides[0]) & (declared(vocabulary) | vocabulary.constant)):
            raise InputError(f"'{quoted(subject)} {quoted(rest)}' is not read. Write the relation with its sign.")


def _check_nothing_is_denied(remarks: list[Chain], known: frozenset[str]) -> None:
    """The denial in 'if h ≤ 1 does not hold' comes after its statement."""
    for remark, after in itertools.pairwise(remarks):
        if remark.links and not after.sides[0].text and leads.DENIAL.match(after.lead) and names_of(remark) & known:
            raise InputError(f"'{quoted(remark)} {after.lead}' is not read. State the relation that does hold.")


def _check_nothing_grows_in_words(remarks: list[Chain], known: frozenset[str], vocabulary: Vocabulary) -> None:
    """'where B grows linearly' makes B vary. 'where C grows with d' does not, if d is a constant."""
    variables = declared(vocabulary)
    for index, remark in enumerate(remarks):
        said = leads.VARIATION.search(remark.lead)
        if not said or leads.INDEPENDENCE.search(remark.lead):
            continue
        after = remark.sides[0]
        if remark.lead.endswith("ing"):  # As in 'with growing B'.
            subjects = [after]
        elif mentions(after) and mentions(after).isdisjoint(variables):
            continue
        else:
            subjects = [after.part(word) for word in remark.lead[: said.start()].split() if word != "a"]
            subjects += [before.sides[0] for before in remarks[:index][-1:]]
        for name in filter(None, (variable(side, known - variables - vocabulary.constant) for side in subjects)):
            raise InputError(
                f"'{quoted(remark)}' may make {name} vary. Give its order in define, name it in grow or shrink, or "
                "take those words out."
            )


def _check_tuning_is_free(remarks: list[Chain], vocabulary: Vocabulary) -> None:
    """'where h does not depend on n' rules out the best tuning."""
    for subject, rest in itertools.pairwise(remarks):
        name = variable(subject.sides[-1], vocabulary.tuned)
        variables = mentions(rest.sides[0]) & (vocabulary.growing | vocabulary.shrinking)
        if name and variables and not rest.links and leads.INDEPENDENCE.search(rest.lead):
            raise InputError(
                f"The text keeps {name} from following {min(variables)}. Leave {name} out of tune, or take that out."
            )


def check_words(remarks: list[Chain], known: frozenset[str], vocabulary: Vocabulary) -> None:
    """Words are not read, so they may not state or deny anything about the problem's symbols."""
    _check_no_relation_is_in_words(remarks, known, vocabulary)
    _check_nothing_is_denied(remarks, known)
    _check_tuning_is_free(remarks, vocabulary)
    _check_nothing_grows_in_words(remarks, known, vocabulary)


def check_is_not_for_every_tuning(others: list[Chain], claim: Source, vocabulary: Vocabulary) -> None:
    """A claim is judged at the best tuning, which says nothing of a claim for all h."""
    is_quantified = False
    for remark in others:
        is_quantified = bool(leads.QUANTIFIER.search(remark.lead)) or (is_quantified and not remark.lead)
        # In 'for all x ≤ h' it is x that runs. In 'for all 0 < h' and 'for all c ≤ h ≤ 1' it is h.
        sides = remark.sides[1:2] if len(remark.sides) == 3 else remark.sides[:2]
        subject = next((side for side in sides if whole_name(side)), Source(remark.lead.rpartition(" ")[2]))
        if leads.PROVISO.search(remark.lead) and not names_of(remark).isdisjoint(vocabulary.tuned):
            message = f"The claim is judged at the best tuning that meets '{remark.spelled}', and not at every one."
            vocabulary.readings.append(Reading("chain", remark.spelled, message))
        if (is_quantified or leads.FIXED.search(remark.lead)) and (name := variable(subject, vocabulary.tuned)):
            raise InputError(
                f"The chain is stated for all {name}, but {name} is tuned, so {spelled(claim)} would be judged at "
                f"the best {name} only. If that is meant, give the range of {name} without 'for all'."
            )
