"""A definition is used for every argument and index, so a remark may not confine it to some."""

import re

from besovicl._core.errors import InputError
from besovicl.formula.chains import Chain, Link
from besovicl.formula.definitions import Definition
from besovicl.formula.links import EQUALITIES, declared, names_of, quoted, small_and_large, variable
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import ARROWS, mentions
from besovicl.formula.vocabulary import Vocabulary

_SOME = re.compile(r"(?i)\b(?:even|odd|some)\b")
_WHOLE_SET = re.compile(r"\[\w\]|\\mathbb.*|\\\{[01],.*\\dots.*")
_WORD = re.compile("[a-z]{3}")  # The max of η_max is no index.
_FIRST_INDICES = ("0", "1", "2")


def indices_of(definition: Definition) -> set[str]:
    """The t of η_t = 1/t."""
    return set(filter(None, map(definition.formal, definition.name.subscripts if definition.name else ())))


def _confines_an_argument(link: Link, formals: frozenset[str], vocabulary: Vocabulary) -> bool:
    """As x ≥ 1, x ≤ 1/n and x → ∞ do."""
    names = mentions(link.left) | mentions(link.right)
    small, large = small_and_large(link)
    is_from_below = link.sign[0] in "<>" and bool(variable(large, formals)) and small.text != "0"
    return bool(names & formals) and (bool(names & declared(vocabulary)) or link.written in ARROWS or is_from_below)


def _confines_an_index(link: Link, indices: frozenset[str], vocabulary: Vocabulary) -> bool:
    """As t ≤ √T and t ∈ S do. The range 1 ≤ t ≤ T is the whole of it."""
    small, large = small_and_large(link)
    if link.sign in EQUALITIES or link.written in ARROWS:
        return False
    if variable(large, indices):
        return small.text not in _FIRST_INDICES
    is_to_the_end = variable(large, vocabulary.growing) or _WHOLE_SET.fullmatch(large.text) or large.text == r"\infty"
    return bool(variable(small, indices)) and not is_to_the_end


def _sets_one_term(remark: Chain, definition: Definition) -> bool:
    name, sequence = whole_name(remark.sides[0]), definition.name
    is_term = name is not None and sequence is not None and name.stem == sequence.stem and bool(name.subscripts)
    return is_term and bool(remark.links) and remark.links[0].sign in EQUALITIES


def check_confines_no_definition(remark: Chain, vocabulary: Vocabulary) -> None:
    for definition in vocabulary.definitions:
        arguments = definition.call.arguments if definition.call else ()
        formals = frozenset(filter(None, map(definition.formal, arguments))) - declared(vocabulary)
        indices = frozenset(indices_of(definition)) - declared(vocabulary)
        is_confined = any(
            _confines_an_argument(link, formals, vocabulary) or _confines_an_index(link, indices, vocabulary)
            for link in remark.links
        )
        is_for_some = bool(_SOME.search(remark.lead) and names_of(remark) & indices)
        if is_confined or is_for_some or (indices and _sets_one_term(remark, definition)):
            raise InputError(
                f"'{quoted(remark)}' limits where {definition.text} holds. Split the formula there, or write that as a "
                "limit on the tuning."
            )


def check_no_term_is_set_apart(vocabulary: Vocabulary) -> None:
    """A sum would use η_t = 1/t for every t, though η_1 has a definition of its own."""
    named = [(item, item.name) for item in vocabulary.definitions if item.name and item.name.subscripts]
    for sequence, name in named if vocabulary._found.ranges else ():
        for term, other in named:
            is_a_term = other.stem == name.stem and other.text != name.text and not _WORD.search(other.subscripts[0])
            if indices_of(sequence) and is_a_term:
                raise InputError(f"{term.text} sets one term of {sequence.text}. Take that term out of the sum.")
