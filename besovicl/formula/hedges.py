"""Words that are not read, but could turn a verdict round: denials, allowances, and limits on a variable."""

import re

from besovicl.formula import leads, prose
from besovicl.formula.chains import Chain
from besovicl.formula.links import declared, names_of, quoted, variable
from besovicl.formula.results import Reading
from besovicl.formula.vocabulary import Vocabulary

_DENIAL = re.compile(r"(?i)\b(?:not (?:true|the case|hold|have)|never|false|fails?|cannot|impossible|for no)\b")
_ALLOWANCE = re.compile(r"(?i)\b(?:up to|modulo|ignoring|omitting|neglecting|apart from|except for|within)\b")
_STAYS_FINITE = re.compile(r"(?i)\b(?:some|fixed|bounded|finite|finitely|particular|moderate|constant)$")
_DISCRETE = re.compile(
    r"(?i)\b(?:even(?! if| when| for)|odd|dyadic|prime|divisors?|divisible|powers? of|grid|squares?)\b"
)
_NAMING = re.compile(r"(?i)(?:is|are|be|being|denotes?|stands? for|represents?)\b")
_DIVIDES = re.compile(r"[^|]+\|[^|]+")


def _is_an_allowance(words: str) -> bool:
    """As 'up to polynomial factors' is. Logarithms and constants are allowed for where the claim is read."""
    return bool(_ALLOWANCE.search(words)) and not re.search(r"(?i)log|constant|factor of", words)


def _stops_a_variable(remark: Chain, vocabulary: Vocabulary) -> bool:
    """As 'for fixed n' and 'for small n' do."""
    subject, words = remark.sides[0], remark.lead
    wrong_way = {"small": vocabulary.growing, "large": vocabulary.shrinking}.get(words.rpartition(" ")[2], frozenset())
    stopped = vocabulary.growing | vocabulary.shrinking if _STAYS_FINITE.search(words) else wrong_way
    return bool(variable(subject, stopped))


def _limits_the_tuning(remark: Chain, before: Chain | None, vocabulary: Vocabulary) -> bool:
    """As 'for odd k', 'where k | n' and 'where h decays slowly' do."""
    is_predicate = not remark.sides[0].text and not prose.opens_remark(remark.lead)
    subject = before if is_predicate and before else remark
    if names_of(subject).isdisjoint(vocabulary.tuned):
        return False
    if _DISCRETE.search(remark.lead) or (not remark.links and _DIVIDES.fullmatch(remark.spelled)):
        return True
    return is_predicate and bool(leads.VARIATION.search(remark.lead)) and not _NAMING.match(remark.lead)


def note_hedges(main: Chain, remarks: list[Chain], vocabulary: Vocabulary) -> None:
    found = vocabulary._found
    if not prose.is_plain(main.lead):
        vocabulary.readings.append(Reading("dropped", main.lead, f"'{main.lead}' before the formula is left out."))
    for statement in (main, *remarks):
        is_about_other = statement is not main and not names_of(statement) <= declared(vocabulary)
        if _DENIAL.search(statement.lead) and not is_about_other:
            found.excuses.append(statement.lead)
            found.obstacles.append(statement.lead)
    for before, remark in zip([None, *remarks], remarks, strict=False):
        if _is_an_allowance(remark.lead) or _stops_a_variable(remark, vocabulary):
            found.excuses.append(quoted(remark))
        if _limits_the_tuning(remark, before, vocabulary):
            found.obstacles.append(quoted(remark))
