"""A tuning step as it is pasted: the bound within its chain, the claim after it, and the remarks around it."""

import dataclasses
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import marks, spans
from besovicl.formula.chains import Chain, Link, split_chains
from besovicl.formula.definitions import definition_of
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import MUCH_LESS, mentions, read_formula, relations_of, remarks
from besovicl.formula.prose import opens_remark
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.source import Source, require_text
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import FANCY_FONTS
from besovicl.formula.vocabulary import Vocabulary

_CONSTRAINT = re.compile(r"(?i)\b(?:subject to|such that|s\.t)")
_CONDITION = re.compile(r"(?i)\b(?:for|forall|if|when|whenever|provided|where|with|assuming|given|as long as)\b")
_CHOOSING = re.compile(r"(?i)\b(?:choose|choosing|take|taking|set|setting|let|letting|pick|picking)\b")
_QUANTIFIER = re.compile(r"(?i)\b(?:all|any|every|each|forall|uniformly)\b")
_TUNING = re.compile(r"(?:min|inf)_")
_INTEGER = re.compile(r"(?i)\b(?:integers?|natural numbers?|whole numbers?)\b")
_CONSEQUENCE = re.compile(r"(?i)\b(?:implies|so|then|thus|hence)\b")
_APPOSITION = re.compile(r"(?i)\b(?:where|with)\b")
_CONSTANT = re.compile(r"[cC](?:[0-9]*|_.*)")
_SET = re.compile(r"\\\{|[\[(].*,")
_BARS = re.compile(r"\||\\(?:\||lvert|lVert)")
_ARROWS = (r"\to", r"\rightarrow", r"\longrightarrow", "->", "→")
_IGNORES_LOGS = re.compile(r"(?i)\b(?:up to|ignor|omit|hid|modulo|suppress|neglect).*log")
_ASSIGNMENTS = (r"\leftarrow", r"\gets")
_PROBABILITY = re.compile(r"\\Pr|\\math(?:bb|bf|rm)\{(?:P|Pr|Prob)\}|Pr?")
_EQUALITIES = {"=": "=", ":=": "=", "~": "~", "approx": "~", "sim": "~"}
_DIRECTIONS = {"<": "<=", "<=": "<=", "<~": "<~", "<<": "<~", ">": ">=", ">=": ">=", ">~": ">~", ">>": ">~"}


@dataclass(frozen=True)
class Pasted:
    """The bound; the claim that it is compared with, and by which sign; the tuning and the conditions it states."""

    bound: Formula
    claim: Source | None = None
    claim_sign: str = ""
    choice: Mapping[str, Source] = field(default_factory=dict)
    relations: tuple[Relation, ...] = ()


def _tuned_in(side: Source, vocabulary: Vocabulary) -> set[str]:
    """The tuned variables that a side mentions, in whichever font, itself or through a definition."""
    names = set(mentions(side))
    for definition in reversed(vocabulary.definitions):
        if mentions(definition.subject) <= names:
            names |= mentions(definition.body)
    plain = names & vocabulary.tuned
    return plain or {name for name in vocabulary.tuned for font in FANCY_FONTS if f"{name}_{font}" in names}


def _variable(side: Source, among: frozenset[str]) -> str | None:
    name = whole_name(side)
    return canonical_name(name.text) if name and canonical_name(name.text) in among else None


def _main(chains: list[Chain], vocabulary: Vocabulary) -> Chain:
    """The statement that holds the bound, and is not a condition on it or its tuning."""

    def merit(chain: Chain) -> tuple[bool, bool, int, int]:
        sides = [side for side in chain.sides if not _variable(side, vocabulary.tuned)]
        count, length = max(((len(_tuned_in(side, vocabulary)), len(side.text)) for side in sides), default=(0, 0))
        is_condition = opens_remark(chain.lead) and bool(
            _CONDITION.search(chain.lead) or _CONSTRAINT.search(chain.lead)
        )
        if not vocabulary.tuned:
            return bool(length), not is_condition, 0, 0
        return bool(count), not is_condition, count, length

    return max(chains, key=merit)


def _event_of(chain: Chain, vocabulary: Vocabulary) -> Chain | None:
    """The chain R ≤ bound, from P(R > bound) ≤ δ or from P(R ≤ bound) ≥ 1 - δ."""
    head = _PROBABILITY.match(chain.sides[0].text)
    if not head or not chain.links or any(_tuned_in(side, vocabulary) for side in chain.sides[1:]):
        return None
    source = chain.sides[0]
    bracket = source.text[spans.after_space(source.text, spans.scripts_end(source.text, head.end())) :]
    if spans.inside(bracket) == bracket:
        return None
    *_, event = split_chains(spans.inside(bracket), latex=source.latex)
    if len(event.links) != 1 or not _tuned_in(event.sides[1], vocabulary):
        return None
    if {_DIRECTIONS.get(link.sign, "=")[0] for link in (chain.links[0], event.links[0])} != {"<", ">"}:
        return None
    shown = spelled(event.sides[1])
    message = f"{shown} is taken as the bound, which holds with the stated probability."
    vocabulary.readings.append(Reading("chain", shown, message))
    return dataclasses.replace(event, links=(dataclasses.replace(event.links[0], sign="<="),))


def _is_one_sided(expression: Expr, tuned: list[Expr]) -> bool:
    """Whether each tuned variable occurs in one power only, so that nothing is traded off."""
    for symbol in tuned:
        terms = [term for term in sympy.Add.make_args(expression) if term.has(symbol)]
        base, exponent = terms[0].as_independent(symbol, as_Add=False)[1].as_base_exp()
        if len(terms) > 1 or base != symbol or exponent.has(symbol):
            return False
    return True


def _is_plain_sum(expression: Expr, *, is_first: bool) -> bool:
    """Whether a side has no difference. A product on the first side, such as (1 + h) R, is rather a label."""
    terms = sympy.Add.make_args(expression)
    return not any(term.could_extract_minus_sign() for term in terms) and (len(terms) > 1 or not is_first)


def _bound(chain: Chain, vocabulary: Vocabulary) -> tuple[int, Formula]:
    """The last side that has the tuned variables and can be read. The first side is likelier to be a label.

    In R ≤ h + 1/(nh) ≤ 2h the last side already uses the tuning, so a side that trades terms off comes before it.
    """
    counts = [len(_tuned_in(side, vocabulary)) for side in chain.sides]
    most = max(counts[1:], default=0) or counts[0]
    failures, one_sided = [], []
    for index in reversed(range(len(counts))):
        if not most or counts[index] < most or _variable(chain.sides[index], vocabulary.tuned):
            continue
        try:
            trial = read_formula(chain.sides[index], vocabulary.copy())
        except LimitError:
            raise
        except InputError as error:
            failures.append(error)
            continue
        tuned = [symbol for symbol in trial.expression.free_symbols if canonical_name(symbol.name) in vocabulary.tuned]
        if tuned and _is_one_sided(trial.expression, tuned):
            one_sided.append(index)
        elif tuned and (not one_sided or _is_plain_sum(trial.expression, is_first=index == 0)):
            return index, read_formula(chain.sides[index], vocabulary)
    if one_sided:
        return one_sided[0], read_formula(chain.sides[one_sided[0]], vocabulary)
    if failures:
        raise failures[0]
    last = len(counts) - 1
    index = last - 1 if last > 1 and not vocabulary.tuned else last
    return index, read_formula(chain.sides[index], vocabulary)


def _check_is_not_on_both_sides(label: Source, bound: Formula, vocabulary: Vocabulary) -> None:
    """In ‖f‖² ≤ h‖f‖ + 1/n the error bounds itself, and is no constant."""
    try:
        symbols = read_formula(label, vocabulary.copy()).expression.free_symbols
    except InputError:
        return
    fixed = set(map(canonical_name, vocabulary.variables)) | vocabulary.constant
    unknown = [symbol for symbol in symbols if canonical_name(symbol.name) not in fixed]
    if len(unknown) == 1 and unknown[0] in bound.expression.free_symbols:
        raise InputError(
            f"{unknown[0]} is what is bounded, and is in the bound too. Solve the inequality for it first. If it is "
            "a constant, name it in keep."
        )


def _claim(links: tuple[Link, ...], vocabulary: Vocabulary) -> tuple[Source | None, str]:
    """The last side that the links after the bound lead to, and the one sign that they amount to."""
    claim, sign = None, ""
    directions: set[str] = set()
    is_strict = False
    for link in links:
        if link.sign not in _EQUALITIES and link.sign not in _DIRECTIONS:
            break
        directions.add(_EQUALITIES.get(link.sign) or _DIRECTIONS[link.sign])
        arrows = {direction[0] for direction in directions} & {"<", ">"}
        if len(arrows) > 1:
            break
        is_strict |= link.sign in ("<", ">")
        if link.sign in ("<<", ">>"):
            vocabulary.readings.append(MUCH_LESS)
        if link.right.text and not _tuned_in(link.right, vocabulary):
            if claim is not None:
                shown = spelled(claim)
                message = f"{shown}, which stands between the bound and the end of the chain, is not judged."
                vocabulary.readings.append(Reading("dropped", shown, message))
            is_order = any("~" in direction for direction in directions)
            claim, sign = link.right, "".join(arrows) + ("~" if is_order else "" if is_strict else "=")
    return claim, sign


def _define(remark: Chain, main: Chain, vocabulary: Vocabulary) -> bool:
    """Take 'where B = ...' as a definition, if the chain has a B. One given by the caller still comes first."""
    if remark.links and (last := remark.links[-1]).sign == "=:":
        link = dataclasses.replace(last, left=last.right, sign="=", right=last.left, written="=")
        remark = dataclasses.replace(remark, sides=(link.left, link.right), links=(link,))
    if not remark.links or remark.links[0].sign not in _EQUALITIES or _CONSTRAINT.search(remark.lead):
        return False
    definition = definition_of(dataclasses.replace(remark.links[0], right=remark.sides[-1]))
    subject = definition.name or (definition.call.name if definition.call else None)
    declared = frozenset(map(canonical_name, vocabulary.variables))
    if subject is None or canonical_name(subject.text) in declared:
        return False
    if not any(subject.key in mentions(side) for side in main.sides[1:] or main.sides):
        return False
    if mentions(definition.body).isdisjoint(declared):
        # A constant may stay one, if what it equals cannot be read.
        try:
            read_formula(definition.body, vocabulary.copy())
        except InputError:
            return False
    vocabulary.definitions.insert(0, definition)
    return True


def _limit(remark: Chain, vocabulary: Vocabulary) -> Chain | None:
    """nh → ∞ as nh ≳ 1, and nh^5 → 0 as nh^5 ≲ 1. That h → 0 goes without saying."""
    if len(remark.links) != 1 or (link := remark.links[0]).written not in _ARROWS or whole_name(link.left):
        return None
    sign = {r"\infty": ">~", r"+\infty": ">~", "0": "<~"}.get(link.right.text)
    if not sign or not _tuned_in(link.left, vocabulary) or _CONSEQUENCE.search(remark.lead):
        return None
    link = dataclasses.replace(link, sign=sign, right=link.right.part("1"))
    return dataclasses.replace(remark, sides=(link.left, link.right), links=(link,))


def _check_limit_is_declared(remark: Chain, bound: Formula, vocabulary: Vocabulary) -> None:
    """A symbol of the bound that is said to tend to infinity or to 0 is no constant."""
    if len(remark.links) != 1 or (link := remark.links[0]).written not in _ARROWS:
        return
    names = frozenset(canonical_name(symbol.name) for symbol in bound.expression.free_symbols)
    name = _variable(link.left, names - vocabulary.tuned - vocabulary.constant)
    role = {r"\infty": "grow", r"+\infty": "grow", "0": "shrink"}.get(link.right.text)
    if name and role and name not in (vocabulary.growing if role == "grow" else vocabulary.shrinking):
        raise InputError(f"The text says '{_spelled_chain(remark)}'. Name {name} in {role}, or take that out.")


def _limits_tuning(remark: Chain, known: set[str], vocabulary: Vocabulary) -> bool:
    """Whether a remark restricts the tuning, as ηL ≤ 1 does. V ≤ 1/h rather bounds something else by it."""
    tuned = [side for side in remark.sides if _tuned_in(side, vocabulary)]
    if not tuned:
        return False
    first = remark.sides[0]
    is_new = first not in tuned and not all(name in known or _CONSTANT.fullmatch(name) for name in mentions(first))
    if any(_variable(side, vocabulary.tuned) for side in tuned):
        # In 'for all |x - y| ≤ h' it is x that is restricted.
        return not is_new or not (_QUANTIFIER.search(remark.lead) or _BARS.match(first.text))
    others = {name for side in remark.sides if side not in tuned for name in mentions(side)}
    is_inequality = all(link.sign in _DIRECTIONS for link in remark.links)
    is_closed = all(name in known or _CONSTANT.fullmatch(name) for name in others)
    is_about_tuning = first in tuned and (bool(remark.lead) or mentions(first) <= known)
    return is_inequality and len(tuned) < len(remark.sides) and (is_closed or is_about_tuning)


def _check_is_no_estimate(remark: Chain, known: set[str], vocabulary: Vocabulary) -> None:
    """'where B ≤ 1/h' may say how large B is, or how small h must be."""
    name = _variable(remark.sides[0], frozenset(known - set(map(canonical_name, vocabulary.variables))))
    if not name or not _APPOSITION.search(remark.lead) or remark.links[0].sign not in _DIRECTIONS:
        return
    if _tuned_in(remark.sides[-1], vocabulary):
        raise InputError(
            f"'{_spelled_chain(remark)}' could say how {name} varies with the tuning, or restrict the tuning. Take it "
            "out of the formula, and give it in define or in subject_to."
        )


def _conditions(remark: Chain, bound: Formula, vocabulary: Vocabulary) -> list[Relation]:
    """The relations of a remark that restricts the symbols of the bound."""
    if _CONSTRAINT.search(remark.lead):
        return relations_of(remark, vocabulary)
    _check_limit_is_declared(remark, bound, vocabulary)
    if limit := _limit(remark, vocabulary):
        remark = limit
    elif not remark.links or (remark.lead and not (_CONDITION.search(remark.lead) or _CHOOSING.search(remark.lead))):
        return []
    known = {canonical_name(symbol.name) for symbol in bound.expression.free_symbols}
    _check_is_no_estimate(remark, known, vocabulary)
    limits_tuning = _limits_tuning(remark, known, vocabulary)
    if not limits_tuning and not remark.lead and not any(whole_name(side) for side in remark.sides):
        return []
    try:
        relations = relations_of(remark, vocabulary.copy())
    except InputError as error:
        # Without its limit, the tuning could reach a rate that the bound does not give.
        is_range = all(link.sign in _DIRECTIONS or _SET.match(link.right.text) for link in remark.links)
        if limits_tuning and is_range and any(_variable(side, vocabulary.tuned) for side in remark.sides):
            raise type(error)(f"The condition '{_spelled_chain(remark)}' cannot be read. {error}") from None
        return []
    symbols = frozenset().union(*(relation.symbols for relation in relations))
    return relations_of(remark, vocabulary) if limits_tuning or symbols <= bound.expression.free_symbols else []


def _check_is_not_for_every_tuning(others: list[Chain], claim: Source, vocabulary: Vocabulary) -> None:
    """A claim is judged at the best tuning, which says nothing of a claim for all h."""
    is_quantified = False
    for remark in others:
        is_quantified = bool(_QUANTIFIER.search(remark.lead)) or (is_quantified and not remark.lead)
        # In 'for all x ≤ h' it is x that runs. In 'for all 0 < h' and 'for all c ≤ h ≤ 1' it is h.
        sides = remark.sides[1:2] if len(remark.sides) == 3 else remark.sides[:2]
        subject = next((side for side in sides if whole_name(side)), Source(remark.lead.rpartition(" ")[2]))
        if is_quantified and (name := _variable(subject, vocabulary.tuned)):
            raise InputError(
                f"The chain is stated for all {name}, but {name} is tuned, so {spelled(claim)} would be judged at "
                f"the best {name} only. If that is meant, give the range of {name} without 'for all'."
            )


def _stated_choice(remark: Chain, bound: Formula, vocabulary: Vocabulary) -> dict[str, Source]:
    written = whole_name(remark.sides[0])
    if not written or not remark.links or _CONSTRAINT.search(remark.lead):
        return {}
    name, link = canonical_name(written.text), remark.links[0]
    if name not in {canonical_name(symbol.name) for symbol in bound.expression.free_symbols}:
        name = re.sub(r"_(?:star|opt)$", "", name)  # h^* is the chosen h.
    sign = "=" if link.written in _ASSIGNMENTS else _EQUALITIES.get(link.sign)
    if name not in vocabulary.tuned or not sign:
        return {}
    value = remark.sides[1]
    return {name: value if sign == "=" else value.part(f"O({value})")}


def _with_ranges_joined(chains: list[Chain], vocabulary: Vocabulary) -> list[Chain]:
    """k = 1, ..., n as k ∈ {1, ..., n}, where k is tuned. Its commas had cut it into several statements."""
    result: list[Chain] = []
    while chains:
        first, *chains = chains
        rest = list(itertools.takewhile(lambda chain: not chain.links and not chain.lead, chains))
        items = [chain.sides[-1].text for chain in (first, *rest)]
        is_tuned = [link.sign for link in first.links] == ["="] and _variable(first.sides[0], vocabulary.tuned)
        if is_tuned and r"\dots" in items:
            members = first.sides[1].part(r"\{" + ",".join(filter(None, items)) + r"\}")
            link = dataclasses.replace(first.links[0], sign="other", written=r"\in", right=members)
            first, chains = dataclasses.replace(first, sides=(link.left, members), links=(link,)), chains[len(rest) :]
        result.append(first)
    return result


def read_pasted(text: object, vocabulary: Vocabulary) -> Pasted:
    """Find and read the bound. Every choice, and everything that is left out, goes into the vocabulary's readings."""
    if not isinstance(text, str):
        return Pasted(read_formula(text, vocabulary))
    chains = _with_ranges_joined(split_chains(require_text(text), vocabulary.macros), vocabulary)
    main = _main(chains, vocabulary)
    others = remarks(text, [chain for chain in chains if chain is not main])
    main = _event_of(main, vocabulary) or main
    others += [statement for link in main.links for statement in marks.statements_on(link)]
    # In t = 1, ..., T nothing is defined.
    lists = [chain for chain, after in itertools.pairwise(chains) if not after.links and not after.lead]
    others = [chain for chain in others if chain in lists or not _define(chain, main, vocabulary)]
    index, bound = _bound(main, vocabulary)
    for link in main.links[:index][-1:]:
        if link.sign.startswith(">") or link.sign == "other":
            raise Source(text).refusal(link.position, "Expected an upper bound, such as 'R <= 1/N + N/n'.")
    if bound.order == "Omega":
        raise InputError("Ω(...) is a lower bound, and only an upper bound is tuned. If both hold, write Θ(...).")
    if index:
        _check_is_not_on_both_sides(main.sides[0], bound, vocabulary)
    claim, sign = _claim(main.links[index:], vocabulary)
    if any(link.written in marks.UP_TO_LOGS for link in main.links):
        bound = dataclasses.replace(bound, soft=True, exact=False)
        message = "⪅ is read as 'at most, up to logarithms'. If it hides only a constant, write ≲."
        vocabulary.readings.append(Reading("soft", "⪅", message))
    if any(map(marks.hides_logs, main.links)):
        bound = dataclasses.replace(bound, soft=True, exact=False)
        vocabulary.readings.append(Reading("soft", "log", "A sign with log on it is read as holding up to logarithms."))
    if said := next((remark.lead for remark in others if _IGNORES_LOGS.search(remark.lead)), ""):
        bound = dataclasses.replace(bound, soft=True, exact=False)
        vocabulary.readings.append(Reading("soft", said, f"Because of '{said}', the chain holds up to logarithms."))
    vocabulary.readings += [reading for link in main.links for reading in marks.of_link(link, vocabulary)]
    if len(main.links) > 1 or index < len(main.links):
        shown = spelled(main.sides[index])
        vocabulary.readings.insert(0, Reading("chain", shown, f"Of the chain, {shown} is taken as the bound."))
    for factor in main.factors:
        shown = spelled(factor)
        is_dropped = any(reading.kind == "dropped" and reading.text == shown for reading in bound.readings)
        if factor.text in main.sides[index].text and not is_dropped:
            message = f"{shown} follows a gap or a line break with no sign, and is read as a factor."
            vocabulary.readings.append(Reading("product", shown, message))
    choice: dict[str, Source] = {}
    relations = list(bound.conditions)
    for remark in _with_leads_carried(others):
        shown = " ".join(filter(None, [remark.lead, _spelled_chain(remark)]))
        if _INTEGER.search(remark.lead):
            named = set().union(*(_tuned_in(side, vocabulary) for side in remark.sides))
            whole = named if remark.sides[0].text else vocabulary.tuned
            vocabulary.integers |= whole
            relations += [Relation(sympy.S.One, "<=", vocabulary.symbol(name)) for name in sorted(whole)]
        is_listed = remark in lists and any(chain.sides[0].text == r"\dots" for chain in chains)
        if not is_listed and (stated := _stated_choice(remark, bound, vocabulary)):
            if twice := sorted(name for name in stated if choice.get(name, stated[name]) != stated[name]):
                raise InputError(f"Two tunings of {twice[0]} are stated. Give one at a time.")
            choice |= stated
            vocabulary.readings.append(Reading("chain", shown, f"'{shown}' is taken as the stated tuning."))
        elif remark not in lists and (found := _conditions(remark, bound, vocabulary)):
            relations += found
            message = f"'{shown}' is taken as a condition.{_if_it_varies(remark, vocabulary)}"
            vocabulary.readings.append(Reading("chain", shown, message))
        else:
            vocabulary.readings.append(Reading("dropped", shown, f"'{shown}' is left out."))
    if (
        claim
        and not whole_name(claim)
        and not choice
        and not any(_TUNING.search(side.text) for side in main.sides[index:])
    ):
        _check_is_not_for_every_tuning(others, claim, vocabulary)
    return Pasted(bound, claim, sign, choice, tuple(relations))


def _if_it_varies(remark: Chain, vocabulary: Vocabulary) -> str:
    """'where B ≤ √n' leaves B a constant, which its author may not have meant."""
    name, declared = whole_name(remark.sides[0]), set(map(canonical_name, vocabulary.variables))
    if not name or canonical_name(name.text) in declared or mentions(remark.sides[-1]).isdisjoint(declared):
        return ""
    return f" {name.text} stays a constant. If it varies, give this in define, or name it in grow."


def _with_leads_carried(chains: list[Chain]) -> list[Chain]:
    """In 'for h < 1 and n > 2', the second statement is a condition as the first is."""
    result: list[Chain] = []
    for chain in chains:
        goes_on = result and result[-1].links and chain.lead in ("and", "")
        is_carried = goes_on and (chain.lead == "and" or _CONSTRAINT.search(result[-1].lead))
        result.append(dataclasses.replace(chain, lead=result[-1].lead) if is_carried else chain)
    return result


def _spelled_chain(chain: Chain) -> str:
    pieces = [spelled(chain.sides[0])]
    for link in chain.links:
        pieces += [spelled(Source(link.written, latex=True)), spelled(link.right)]
    return " ".join(pieces).strip()
