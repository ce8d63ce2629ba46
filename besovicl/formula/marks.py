"""What is written over, under or beside a sign or an O: a tuning, logarithms, or what its constant may depend on."""

import dataclasses
import re

from besovicl._core.errors import InputError
from besovicl.formula.chains import Chain, Link, split_chains
from besovicl.formula.commands import RELATIONS
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.spans import TOKEN
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import names_in
from besovicl.formula.vocabulary import Vocabulary

_LOGS = re.compile(r"(?:poly-?|upto)?(?:log|ln)(?:s|n)?")
UP_TO_LOGS = (r"\lessapprox", "⪅", r"\gtrapprox", "⪆")
_IN_PROBABILITY = ("p", "P", "ℙ")


def names_logs(mark: str) -> bool:
    return bool(_LOGS.fullmatch(re.sub(r"\\(?:math|text|operator)[a-z]*|[\\{}()_.,\s]", "", mark)))


def hides_logs(link: Link) -> bool:
    return names_logs(link.caption) or names_logs(link.decoration)


def qualification(link: Link) -> str:
    """Why a sign makes no plain comparison of its two sides; empty if it does."""
    if link.written in UP_TO_LOGS or hides_logs(link):
        return "It holds up to logarithms, which are not stated. Write them out, or use Õ(...)."
    if statements := statements_on(link):
        return f"It holds under '{statements[0]}', which is written on its sign. Give that as an assumption."
    return ""


def statements_on(link: Link) -> list[Chain]:
    """The relations that are written on a sign, as in ≲ with h = 1/n over it. They are remarks like any other."""
    texts = [text for text in (link.caption, link.decoration) if not RELATIONS.keys().isdisjoint(TOKEN.findall(text))]
    chains = [chain for text in texts for chain in split_chains(_unbracketed(text), latex=True) if chain.links]
    return [dataclasses.replace(chain, lead=chain.lead or "for") for chain in chains]


def _unbracketed(text: str) -> str:
    return text[1:-1] if re.fullmatch(r"\([^()]+\)", text) else text


def of_link(link: Link, vocabulary: Vocabulary) -> list[Reading]:
    if hides_logs(link) or statements_on(link):
        return []
    readings = of_subscript(Source(link.decoration, latex=True), vocabulary) if link.decoration else []
    if link.caption:
        shown = spelled(Source(link.caption, latex=True))
        readings.append(Reading("dropped", shown, f"The mark {shown} on a sign is left out."))
    return readings


def of_subscript(subscript: Source, vocabulary: Vocabulary) -> list[Reading]:
    """The constant of ≲_d or O_d may depend on d in any way, so d must stay fixed and cannot be followed."""
    shown = spelled(subscript).strip("{}")
    if shown in _IN_PROBABILITY or names_logs(subscript.text):
        return []
    scales = vocabulary.growing | vocabulary.shrinking
    names = names_in(subscript)
    if len(scales) == 1 and names == scales:
        return [Reading("dropped", shown, f"The subscript {shown} is taken to name the variable of the limit.")]
    for definition in reversed(vocabulary.definitions):
        if names_in(definition.subject) <= names:
            names |= names_in(definition.body) - vocabulary.constant
    if followed := sorted(names & (scales | vocabulary.tuned | vocabulary.constant)):
        raise InputError(
            f"The subscript {shown} lets a constant depend on {followed[0]} in any way, so the order in {followed[0]} "
            f"is not known. Take the subscript off, or leave {followed[0]} out of tune, grow, shrink and keep."
        )
    return [Reading("dropped", shown, f"The subscript {shown} is taken to say what a hidden constant depends on.")]
