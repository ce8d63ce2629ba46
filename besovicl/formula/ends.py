"""The end of a chain: the side that the bound is compared with, and by which sign."""

import re

from besovicl._core.errors import InputError
from besovicl.formula.chains import Chain, Link
from besovicl.formula.definitions import call_of
from besovicl.formula.links import (
    DIRECTIONS,
    EQUALITIES,
    declared,
    of_links,
    order_sign,
    tuned_in,
    variable,
)
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import MUCH_LESS, mentions, read_formula
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.vocabulary import Vocabulary

_SPACED_END = re.compile(r"(.*\S)(?:\\,|~| )([\w\\]+)")
_ENDS_IN_AN_OPERATOR = re.compile(r"(?:[-+*/^]|\\cdot|log|ln|sqrt)$")


def is_label(side: Source, vocabulary: Vocabulary) -> bool:
    """Whether a side only names something, as R and φ(h) do."""
    return bool(whole_name(side) or call_of(side)) and not order_sign(side) and not variable(side, vocabulary.tuned)


def _in_one_direction(links: tuple[Link, ...]) -> list[tuple[Link, str]]:
    """The links up to where the chain turns, each with the one sign that leads from its start to that link's end."""
    found: list[tuple[Link, str]] = []
    directions: set[str] = set()
    is_strict = False
    for link in links:
        if link.sign not in DIRECTIONS and (link.sign not in EQUALITIES or link.sign == "=:"):
            break
        directions.add(EQUALITIES.get(link.sign) or DIRECTIONS[link.sign])
        # After =, an O is a ≲ and an Ω is a ≳. The order at the very end is read as part of the claim.
        order = order_sign(link.right) if link.sign in EQUALITIES else ""
        arrows = {direction[0] for direction in directions} & {"<", ">"}
        if len(arrows | ({order[:1]} & {"<", ">"})) > 1 or (found and order in ("<<", ">>")):
            break
        is_strict |= link.sign in ("<", ">")
        is_order = any("~" in direction for direction in directions)
        found.append((link, "".join(arrows) + ("~" if is_order else "" if is_strict else "=")))
        if order_sign(link.right):
            directions.add(DIRECTIONS.get(order, "~"))
    return found


def _ends_apart(side: Source, vocabulary: Vocabulary) -> bool:
    """Whether a formula is followed by a space and a lone variable, which may be the start of a remark."""
    found = _SPACED_END.fullmatch(side.text)
    if not found or not variable(side.part(found[2]), declared(vocabulary)):
        return False
    return not _ENDS_IN_AN_OPERATOR.search(found[1]) and not mentions(side.part(found[1])) <= {"C", "c"}


def _check_is_one_side(side: Source, vocabulary: Vocabulary) -> None:
    """In bound ≲ 1/n @ h = √n, what looks like a middle side is the claim and the start of a remark."""
    try:
        read_formula(side, Vocabulary(vocabulary.variables, keep_parts=True, keep_orders=True))
        reason = "Its last symbol stands apart." if _ends_apart(side, vocabulary) else ""
    except InputError as error:
        reason = str(error)
    if reason:
        raise InputError(
            f"{spelled(side)} could be one side of the chain, or end it and start a remark. Put a comma before any "
            f"remark, or leave this side out. {reason}"
        )


def claim_of(main: Chain, index: int, vocabulary: Vocabulary) -> tuple[Source | None, str]:
    """The last side that the links after the bound lead to, and the one sign that they amount to.

    A side that holds the tuning is the end only if no other is. It is then no claim, but may be a target.
    """
    links = _in_one_direction(main.links[index:])
    if any(link.sign in ("<<", ">>") for link, _ in links):
        vocabulary.readings.append(MUCH_LESS)
    sides = [(link.right, sign) for link, sign in links if link.right.text]
    free = [(side, sign) for side, sign in sides if not tuned_in(side, vocabulary)]
    for side, _ in sides[: sides.index(free[-1])] if free else ():
        _check_is_one_side(side, vocabulary)
        shown = spelled(side)
        message = f"{shown}, which stands between the bound and the end of the chain, is not judged."
        vocabulary.readings.append(Reading("dropped", shown, message))
    rest = main.links[index + len(links) :]
    if rest and not (len(rest) == 1 and rest[0].sign == "=:"):
        if links and _ends_apart(rest[0].left, vocabulary):
            _check_is_one_side(rest[0].left, vocabulary)
        shown = of_links(main, *rest).spelled.removeprefix(spelled(rest[0].left)).strip()
        vocabulary.readings.append(Reading("unused", shown, f"The end of the chain, '{shown}', is not judged."))
    tuned = [(side, sign) for side, sign in sides if sign != "=" or not is_label(side, vocabulary)]
    return (free or tuned)[-1] if free or tuned else (None, "")
