"""Definitions of symbols, functions and opaque parts, kept as text until they are used."""

import re
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass

from besovicl._core.errors import InputError
from besovicl.formula import opaque, prose, spans
from besovicl.formula.chains import Link, split_chains
from besovicl.formula.macros import Macros
from besovicl.formula.names import canonical_name
from besovicl.formula.results import Reading
from besovicl.formula.source import Source, require_text
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import Name, names_in, occurrences

_SIGNS = {"=": "=", ":=": "=", "~": "~", "approx": "~", "sim": "~", "<=": "<=", "<": "<=", "<~": "<~"}
# In a definition of one argument these stand for any argument, even if the body does not use them.
_DUMMIES = frozenset("xtuz")


@dataclass(frozen=True)
class Definition:
    """`subject sign body`, where the sign is =, ~, <= or <~.

    What stands on the left may be the logarithm or a power of the subject, as in log N(ε) = 1/ε or ‖g‖^2 ≤ G.
    """

    subject: Source
    sign: str
    body: Source
    text: str
    is_log: bool = False
    power: str = ""

    @property
    def name(self) -> Name | None:
        """The subject, if it is one symbol."""
        return opaque.whole_name(self.subject)

    @property
    def call(self) -> opaque.Call | None:
        """The subject, if it is a function with its arguments."""
        return call_of(self.subject)

    def formal(self, argument: str) -> str | None:
        """The name of an argument that stands for any other. The rest must be matched as they are written."""
        name = opaque.whole_name(self.subject.part(argument))
        if name is None:
            return None
        is_dummy = name.text in _DUMMIES and self.call is not None and len(self.call.arguments) == 1
        return name.key if is_dummy or name.key in names_in(self.body) else None

    def bindings(self, source: Source) -> dict[str, Source] | None:
        """What each formal argument stands for in a call, or None if this definition is not for that call."""
        pattern, call = self.call, call_of(source)
        if not pattern or not call or len(pattern.arguments) != len(call.arguments):
            return None
        if canonical_name(pattern.name.text) != canonical_name(call.name.text) or pattern.power not in ("", call.power):
            return None
        found = {}
        for wanted, given in zip(pattern.arguments, call.arguments, strict=True):
            if formal := self.formal(wanted):
                found[formal] = source.part(given)
            elif spelled(self.subject.part(wanted)) != spelled(source.part(given)):
                return None
        return found


def call_of(source: Source) -> opaque.Call | None:
    name = next(occurrences(source), None)
    call = opaque.call_at(source, name) if name and name.start == 0 else None
    return call if call and call.end == len(source.text) else None


def definition_of(link: Link) -> Definition:
    text = f"{spelled(link.left)} {spelled(Source(link.written, latex=True))} {spelled(link.right)}"
    subject = link.left
    logarithm = re.match(r"\\?(?:log|ln)(?![A-Za-z_^])(?:\s|\\,)*", subject.text)
    if logarithm:
        subject = subject.part(spans.inside(subject.text[logarithm.end() :]))
    power = re.search(r"\^(?:([2-9])|\{([2-9])\})$", subject.text)
    base = subject.part(subject.text[: power.start()]) if power else subject
    # The square in E X^2 or in a sum of squares belongs to the operand.
    is_closed = spans.factor_end(base.text, 0, latex=base.latex) == len(base.text) and r"\mathbb{E}" not in base.text
    if power and is_closed and not logarithm:
        return Definition(base, _SIGNS[link.sign], link.right, text, power=power[1] or power[2])
    return Definition(subject, _SIGNS[link.sign], link.right, text, is_log=bool(logarithm))


def read_definitions(text: object, macros: Macros) -> list[Definition]:
    found: list[Definition] = []
    for chain in split_chains(require_text(text), macros):
        if not chain.links and not chain.sides[0].text and found:
            continue
        if len(chain.links) != 1 or chain.links[0].sign not in _SIGNS or not all(side.text for side in chain.sides):
            raise InputError(f"Expected a definition, such as 'N(x) = x^(-p)' or 'B <= n'; got {reprlib.repr(text)}.")
        if found and (prose.qualifies(chain.lead) or chain.lead.startswith("for")):
            raise InputError(f"A definition holds everywhere, so '{chain}' is not read. Take it out, or assume it.")
        found.append(definition_of(chain.links[0]))
    return found


def check_no_upper_definition(definitions: Iterable[Definition], readings: Iterable[Reading], what: str) -> None:
    """An upper bound may stand for a part of the bound. Anywhere else it would change the question."""
    upper = {definition.text for definition in definitions if "<" in definition.sign}
    for reading in readings:
        if reading.kind == "definition" and reading.text in upper:
            raise InputError(f"{reading.text} is only an upper bound, so it cannot be put into {what}. Use = or ≍.")
