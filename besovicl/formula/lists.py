"""Statements that commas have cut apart: the names in h, g ≤ 1, and the values in k = 1, ..., n."""

import dataclasses
import itertools
import re

from besovicl._core.errors import InputError
from besovicl.formula.chains import Chain
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import names_in
from besovicl.formula.vocabulary import Vocabulary

DOTS = r"\dots"
_TUNED = "tuned"
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# After other words the comma may end a phrase, as in 'for all n, h ≤ 1'.
_OPENS_LIST = re.compile(r"(?i)(?:^|\b(?:for|where|with|if|as|when|whenever|that|to|provided|assuming|and|s\.t\.?))$")


def _role(side: Source, vocabulary: Vocabulary) -> str:
    name = whole_name(side)
    names = {canonical_name(name.text)} if name else names_in(side)
    roles = {_TUNED: vocabulary.tuned, "growing": vocabulary.growing, "shrinking": vocabulary.shrinking}
    return next((role for role, members in roles.items() if names & members), "constant")


def _are_alike(sides: list[Source], vocabulary: Vocabulary) -> bool:
    return len({(_role(side, vocabulary), whole_name(side) is None) for side in sides}) == 1


def _is_item(chain: Chain) -> bool:
    text = chain.sides[0].text
    return not chain.links and text not in ("", DOTS) and not _NUMBER.fullmatch(text)


def _goes_on(chain: Chain) -> bool:
    return chain.follows_comma or chain.lead == "and"


def _with_side(chain: Chain, index: int, side: Source, lead: str) -> Chain:
    sides = list(chain.sides)
    sides[index] = side
    links = [dataclasses.replace(link, left=sides[i], right=sides[i + 1]) for i, link in enumerate(chain.links)]
    return dataclasses.replace(chain, sides=tuple(sides), links=tuple(links), lead=lead, follows_comma=False)


def _shown(chains: list[Chain]) -> str:
    return ", ".join(chain.spelled for chain in chains)


def _unclear(chains: list[Chain]) -> InputError:
    return InputError(
        f"In '{_shown(chains)}' the comma may join a list, or part two statements. Write each relation in full, with "
        "'and' between them."
    )


def _note(chains: list[Chain], items: list[Source], vocabulary: Vocabulary) -> None:
    shown = _shown(chains)
    message = f"'{shown}' is read as holding for each of {', '.join(map(spelled, items))}."
    vocabulary.readings.append(Reading("chain", shown, message))


def _between(first: Chain, middle: list[Chain], last: Chain, vocabulary: Vocabulary) -> list[Chain]:
    """1 ≤ j, k ≤ n as a range for each name. In N ≤ n, M ≤ n the statements are whole as they stand."""
    items = [first.sides[-1], *(chain.sides[0] for chain in middle), last.sides[0]]
    directions = {link.sign[0] for link in (*first.links, *last.links)}
    if len(first.links) != 1 or directions not in ({"<"}, {">"}) or not last.follows_comma:
        return []
    if not all(map(whole_name, items)) or len(set(items)) < len(items):
        return []
    start, end = first.sides[0], last.sides[1]
    low, high = (start, end) if directions == {"<"} else (end, start)
    if low == high or (all(_NUMBER.fullmatch(x.text) for x in (low, high)) and float(low.text) > float(high.text)):
        return []
    has_tuned = any(_role(item, vocabulary) == _TUNED for item in items)
    is_number = bool(_NUMBER.fullmatch(start.text))
    if not _are_alike(items, vocabulary):
        if has_tuned and is_number:
            raise _unclear([first, *middle, last])
        return []
    if not is_number and not (has_tuned and _role(start, vocabulary) != _TUNED):
        return []
    _note([first, *middle, last], items, vocabulary)
    whole = dataclasses.replace(first, sides=(start, *last.sides), links=(*first.links, *last.links))
    return [_with_side(whole, 1, item, first.lead) for item in items]


def _before(middle: list[Chain], last: Chain, vocabulary: Vocabulary) -> list[Chain]:
    """h, g ≤ 1 as h ≤ 1 and g ≤ 1."""
    items, lead = [chain.sides[0] for chain in (*middle, last)], middle[0].lead
    are_names = all(map(whole_name, items))
    is_positivity = last.links[0].sign == ">" and last.sides[1].text == "0"
    if _are_alike(items, vocabulary) or (are_names and (is_positivity or _OPENS_LIST.search(lead))):
        _note([*middle, last], items, vocabulary)
        return [_with_side(last, 0, item, lead) for item in items]
    if are_names and any(_role(item, vocabulary) == _TUNED for item in items[:-1]):
        raise _unclear([*middle, last])
    return []


def _after(first: Chain, middle: list[Chain], vocabulary: Vocabulary) -> list[Chain]:
    """0 < h, g as 0 < h and 0 < g."""
    items = [first.sides[-1], *(chain.sides[0] for chain in middle)]
    if first.links[-1].sign[0] not in "<>":
        return []
    if all(map(whole_name, items)) and _are_alike(items, vocabulary):
        _note([first, *middle], items, vocabulary)
        return [_with_side(first, -1, item, first.lead) for item in items]
    has_tuned = any(_role(side, vocabulary) == _TUNED for side in (*first.sides, *items))
    if has_tuned and any(_role(item, vocabulary) != "constant" for item in items[1:]):
        raise _unclear([first, *middle])
    return []


def _list_at(chains: list[Chain], vocabulary: Vocabulary) -> tuple[list[Chain], int]:
    """The statements of any list that the first chain opens, and how many chains that takes up."""
    first, *rest = chains
    middle = list(itertools.takewhile(lambda chain: _is_item(chain) and _goes_on(chain), rest))
    last = next((chain for chain in rest[len(middle) :][:1] if chain.links and _goes_on(chain)), None)
    if last and first.links:
        return _between(first, middle, last, vocabulary), len(middle) + 2
    if last and _is_item(first):
        return _before([first, *middle], last, vocabulary), len(middle) + 2
    if middle and first.links:
        return _after(first, middle, vocabulary), len(middle) + 1
    return [], 0


def distributed(chains: list[Chain], vocabulary: Vocabulary) -> list[Chain]:
    """The statements, with one for each member of a list of names."""
    result: list[Chain] = []
    while chains:
        found, count = _list_at(chains, vocabulary)
        result += found or chains[:1]
        chains = chains[count if found else 1 :]
    return result


def with_ranges_joined(chains: list[Chain], vocabulary: Vocabulary) -> list[Chain]:
    """k = 1, ..., n as k ∈ {1, ..., n}, where k is tuned."""
    result: list[Chain] = []
    while chains:
        first, *chains = chains
        rest = list(itertools.takewhile(lambda chain: not chain.links and not chain.lead, chains))
        items = [chain.sides[-1].text for chain in (first, *rest)]
        is_equation = [link.sign for link in first.links] == ["="] and whole_name(first.sides[0])
        if is_equation and DOTS in items and _role(first.sides[0], vocabulary) == _TUNED:
            members = first.sides[1].part(r"\{" + ",".join(filter(None, items)) + r"\}")
            link = dataclasses.replace(first.links[0], sign="other", written=r"\in", right=members)
            first, chains = dataclasses.replace(first, sides=(link.left, members), links=(link,)), chains[len(rest) :]
        result.append(first)
    return result
