"""What one link of a chain says, and which variables a side depends on."""

import dataclasses
import re

from besovicl.formula import spans
from besovicl.formula.chains import Chain, Link
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import mentions
from besovicl.formula.source import Source
from besovicl.formula.symbols import FANCY_FONTS
from besovicl.formula.tokens import ORDER
from besovicl.formula.vocabulary import Vocabulary

EQUALITIES = {"=": "=", ":=": "=", "=:": "=", "~": "~", "approx": "~", "sim": "~"}
DIRECTIONS = {"<": "<=", "<=": "<=", "<~": "<~", "<<": "<~", ">": ">=", ">=": ">=", ">~": ">~", ">>": ">~"}
DEFAULT_TARGET = "epsilon"
_LITTLE_OMEGA = re.compile(r"(?:\\omega|ω)(?=\()")


def tuned_in(side: Source, vocabulary: Vocabulary) -> set[str]:
    """The tuned variables that a side mentions, in whichever font, itself or through a definition."""
    names = set(mentions(side))
    for definition in reversed(vocabulary.definitions):
        if mentions(definition.subject) <= names:
            names |= mentions(definition.body)
    plain = names & vocabulary.tuned
    return plain or {name for name in vocabulary.tuned for font in FANCY_FONTS if f"{name}_{font}" in names}


def holds_accuracy(side: Source, vocabulary: Vocabulary) -> bool:
    return not mentions(side).isdisjoint({DEFAULT_TARGET, *vocabulary.shrinking})


def declared(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(map(canonical_name, vocabulary.variables))


def variable(side: Source, among: frozenset[str]) -> str | None:
    name = whole_name(side)
    return canonical_name(name.text) if name and canonical_name(name.text) in among else None


def order_sign(side: Source) -> str:
    """The sign that '= side' stands for, if the whole side is an order: <~ for O, >~ for Ω, ~ for Θ, << for o."""
    head = ORDER.match(side.text) or _LITTLE_OMEGA.match(side.text)
    start = side.text.find("(", head.end() - 1) if head else -1
    if not head or start < 0 or spans.inside(side.text[start:]) == side.text[start:]:
        return ""
    if head.re is _LITTLE_OMEGA:
        return ">>"
    letter = head["tilde"] or head["letter"]
    if re.search("Omega|Ω", letter):
        return ">~"
    return "~" if re.search("Theta|Θ", letter) else "<<" if letter == "o" else "<~"


def with_orders_as_equations(chain: Chain) -> Chain:
    """x ∈ O(y) as x = O(y)."""
    links = [
        dataclasses.replace(link, sign="=", written="=")
        if link.written in (r"\in", "∈") and order_sign(link.right)
        else link
        for link in chain.links
    ]
    return dataclasses.replace(chain, links=tuple(links))


def of_links(chain: Chain, *links: Link) -> Chain:
    """A statement of these links alone, after the same words."""
    return dataclasses.replace(chain, sides=(links[0].left, *(link.right for link in links)), links=links)


def names_of(remark: Chain) -> frozenset[str]:
    return frozenset[str]().union(*map(mentions, remark.sides))


def quoted(remark: Chain) -> str:
    return " ".join(filter(None, [remark.lead, remark.spelled]))


def small_and_large(link: Link) -> tuple[Source, Source]:
    return (link.right, link.left) if link.sign.startswith(">") else (link.left, link.right)
