"""The remarks that restrict a pasted bound, as relations between its symbols."""

import dataclasses
import re

from besovicl._core.errors import InputError
from besovicl.formula import leads, prose
from besovicl.formula.chains import Chain, Link
from besovicl.formula.definitions import check_no_upper_definition
from besovicl.formula.links import (
    DIRECTIONS,
    EQUALITIES,
    declared,
    of_links,
    order_sign,
    tuned_in,
    variable,
)
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import ARROWS, mentions, relations_of
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.spelling import spelled
from besovicl.formula.vocabulary import Vocabulary

_CONSTANT = re.compile(r"[cC](?:[0-9]*|_.*)")
_SET = re.compile(r"\\\{|[\[(].*,")
_BARS = re.compile(r"\||\\(?:\||lvert|lVert)")
_UNEQUAL = ("!=", "≠", r"\ne", r"\neq")
_EVERY_NUMBER = re.compile(r"\\mathbb\{[RNZ]\}")
_INFINITY = (r"\infty", r"+\infty")


def is_condition(chain: Chain) -> bool:
    return prose.opens_remark(chain.lead) and bool(
        leads.CONDITION.search(chain.lead) or leads.CONSTRAINT.search(chain.lead)
    )


def is_closed(names: frozenset[str], known: frozenset[str]) -> bool:
    return all(name in known or _CONSTANT.fullmatch(name) for name in names)


def is_idle(link: Link) -> bool:
    """Whether a link, as h ≠ 1 or h ∈ ℝ, cannot change an order."""
    return link.written in _UNEQUAL or bool(_EVERY_NUMBER.match(link.right.text))


def ties(links: tuple[Link, ...], known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether a link is about the problem's own symbols, and restricts the tuning or ties a symbol to a variable."""
    for link in links:
        inside = link.right.part(link.right.text.partition("(")[2][:-1])  # The o of o(√n) is no unknown symbol.
        names = mentions(link.left) | mentions(inside if order_sign(link.right) else link.right)
        if is_idle(link) or not is_closed(names, known):
            continue
        if names & vocabulary.tuned or (len(names & known) > 1 and names & declared(vocabulary)):
            return True
    return False


def limits_tuning(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether a remark restricts the tuning, as ηL ≤ 1 does. V ≤ 1/h rather bounds something else by it."""
    tuned = [side for side in remark.sides if tuned_in(side, vocabulary)]
    if not tuned:
        return False
    first = remark.sides[0]
    is_new = first not in tuned and not is_closed(mentions(first), known)
    if any(variable(side, vocabulary.tuned) for side in tuned):
        # In 'for all |x - y| ≤ h' it is x that is restricted, and V = h only names something.
        is_about_other = leads.QUANTIFIER.search(remark.lead) or _BARS.match(first.text)
        return not is_new or not (is_about_other or remark.links[0].sign in EQUALITIES)
    others = frozenset(name for side in remark.sides if side not in tuned for name in mentions(side))
    is_inequality = all(link.sign in DIRECTIONS for link in remark.links)
    is_about_tuning = first in tuned and (bool(remark.lead) or mentions(first) <= known)
    return is_inequality and len(tuned) < len(remark.sides) and (is_closed(others, known) or is_about_tuning)


def is_limit(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether a remark is about the tuning or limits a known symbol, as h = h_0 and B ≥ m do. V = h is about V."""
    first = remark.sides[0]
    is_inequality = all(link.sign in DIRECTIONS for link in remark.links) and not _BARS.match(first.text)
    has_tuned = any(variable(side, vocabulary.tuned) for side in remark.sides)
    if remark.links and (has_tuned or limits_tuning(remark, known, vocabulary)):
        return is_inequality or bool(tuned_in(first, vocabulary))
    return is_inequality and bool(variable(first, known - declared(vocabulary)))


def _limit(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> Chain | None:
    """nh → ∞ as nh ≳ 1, nh^5 → 0 as nh^5 ≲ 1, and T/n → 2 as T/n ≍ 1."""
    if len(remark.links) != 1 or (link := remark.links[0]).written not in ARROWS:
        return None
    names = mentions(link.left)
    ties_variables = len(names & known) > 1 and names <= known and bool(names & declared(vocabulary))
    is_tuned = bool(tuned_in(link.left, vocabulary)) and is_closed(names, known)
    if not (is_tuned or ties_variables) or leads.CONSEQUENCE.search(remark.lead):
        return None
    is_plain = variable(link.left, vocabulary.tuned)  # That h tends to 0 only says which side of 1 it is on.
    if link.right.text in _INFINITY:
        sign = ">~" if is_plain else ">>"
    elif re.fullmatch(r"0(?:\^?\{?\+\}?)?", link.right.text):
        sign = "<~" if is_plain else "<<"
    elif mentions(link.right).isdisjoint(declared(vocabulary)) and not re.search("[+-]", link.left.text):
        sign = "~"
    else:
        return None
    if is_tuned and sign in ("<<", ">>"):
        message = f"The limit of {spelled(link.left)} is read with ≲ or ≳, which allow that to stay constant."
        vocabulary.readings.append(Reading("chain", spelled(link.left), message))
    return of_links(remark, dataclasses.replace(link, sign=sign, right=link.right.part("1")))


def _check_limit_is_declared(remark: Chain, bound: Formula, known: frozenset[str], vocabulary: Vocabulary) -> None:
    """A symbol of the bound, its claim or its tuning that is said to tend to infinity or to 0 is no constant."""
    if len(remark.links) != 1 or (link := remark.links[0]).written not in ARROWS:
        return
    names = frozenset(canonical_name(symbol.name) for symbol in bound.expression.free_symbols)
    is_an_accuracy = vocabulary._found.size and link.right.text == "0"
    names |= frozenset() if is_an_accuracy or leads.CONSEQUENCE.search(remark.lead) else known
    name = variable(link.left, names - vocabulary.tuned - vocabulary.constant)
    role = "grow" if link.right.text in _INFINITY else "shrink" if link.right.text == "0" else None
    if name and role and name not in (vocabulary.growing if role == "grow" else vocabulary.shrinking):
        raise InputError(f"The text says '{remark.spelled}'. Name {name} in {role}, or take that out.")


def _check_is_no_estimate(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> None:
    """'where B ≤ 1/h' may say how large B is, or how small h must be."""
    name = variable(remark.sides[0], known - declared(vocabulary))
    if not name or not leads.APPOSITION.search(remark.lead) or remark.links[0].sign not in DIRECTIONS:
        return
    if tuned_in(remark.sides[-1], vocabulary):
        raise InputError(
            f"'{remark.spelled}' could say how {name} varies with the tuning, or restrict the tuning. Take it "
            "out of the formula, and give it in define or in subject_to."
        )


def conditions_of(remark: Chain, bound: Formula, known: frozenset[str], vocabulary: Vocabulary) -> list[Relation]:
    """The relations of a remark that restricts the symbols of the problem."""
    if leads.CONSTRAINT.search(remark.lead):
        return _relations(remark, vocabulary)
    _check_limit_is_declared(remark, bound, known, vocabulary)
    is_premise = any(words.search(remark.lead) for words in (leads.CONDITION, leads.CHOOSING, leads.PREMISE))
    if limit := _limit(remark, known, vocabulary):
        remark = limit
    elif not remark.links or (remark.lead and not is_premise):
        return []
    in_bound = frozenset(canonical_name(symbol.name) for symbol in bound.expression.free_symbols)
    _check_is_no_estimate(remark, in_bound, vocabulary)
    is_constraint = limits_tuning(remark, in_bound, vocabulary)
    is_formula = not remark.lead and not any(whole_name(side) for side in remark.sides)
    if is_formula and not (is_constraint or limit or ties(remark.links, known, vocabulary)):
        return []
    try:
        relations = relations_of(remark, vocabulary.copy())
    except InputError as error:
        # Without its limit, the tuning could reach a rate that the bound does not give.
        is_range = all(link.sign in DIRECTIONS or _SET.match(link.right.text) for link in remark.links)
        if is_constraint and is_range and any(variable(side, vocabulary.tuned) for side in remark.sides):
            raise type(error)(f"The condition '{remark.spelled}' cannot be read. {error}") from None
        return []
    symbols = frozenset().union(*(relation.symbols for relation in relations))
    is_constant = all(
        canonical_name(symbol.name) not in declared(vocabulary) | vocabulary.constant for symbol in symbols
    )
    if is_constant and all(relation.sign == "~" for relation in relations):
        return []  # Any two constants have one order.
    is_known = symbols <= bound.expression.free_symbols or ties(remark.links, known, vocabulary)
    return _relations(remark, vocabulary) if is_constraint or is_known else []


def _relations(remark: Chain, vocabulary: Vocabulary) -> list[Relation]:
    probe = vocabulary.copy()
    relations_of(remark, probe)
    check_no_upper_definition(vocabulary.definitions, probe.readings, f"'{remark.spelled}'")
    return relations_of(remark, vocabulary)
