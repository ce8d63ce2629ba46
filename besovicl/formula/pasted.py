"""A tuning step as it is pasted: the bound within its chain, the claim after it, and the remarks around it."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import labels, marks, prose, spans
from besovicl.formula.chains import Chain, split_chains
from besovicl.formula.conditions import is_condition
from besovicl.formula.ends import claim_of, is_label
from besovicl.formula.hedges import note_hedges
from besovicl.formula.links import (
    DIRECTIONS,
    EQUALITIES,
    declared,
    holds_accuracy,
    of_links,
    tuned_in,
    variable,
    with_orders_as_equations,
)
from besovicl.formula.lists import distributed, with_ranges_joined
from besovicl.formula.names import canonical_name
from besovicl.formula.omissions import check_is_not_for_every_tuning
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import mentions, read_formula, remarks
from besovicl.formula.remarks import tuning_and_conditions, with_definitions_taken
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.source import Source, require_text
from besovicl.formula.spelling import spelled
from besovicl.formula.vocabulary import Vocabulary

_TUNING = re.compile(r"(?:min|inf)_")
_ARGMIN = re.compile(r"\\?arg(?:\\,|\s)*\\?min")
_FOOTNOTE = re.compile(r"\\footnote(?![A-Za-z])")
_TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
_TAG_WITH_FORMULA = re.compile(r"\\tag\*?\s*\{[^{}]*(?:\$|\\\()")
# A letter with its font, if it has one. Words and other commands, and a raised transpose, are passed over.
_LETTER = re.compile(
    r"\^\{?\\mathsf\s*\{?T|\\math(sf|tt|scr|cal)\s*(?:\{\s*(?=[A-Za-z]\s*\}))?(?<![A-Za-z])([A-Za-z])"
    r"|\\(?:math[a-z]+|text[a-z]*|operatorname|label|tag)\s*\{[^{}]*\}|\\[A-Za-z]+|([A-Za-z])"
)
_READ_ALIKE = ({"", "sf", "tt"}, {"scr", "cal"})
_EVENT = re.compile(r"[<>≤≥]|\\[lg]eq?(?![A-Za-z])")
_PROBABILITY = re.compile(r"\\Pr|\\math(?:bb|bf|rm)\{(?:P|Pr|Prob)\}|Pr?")


@dataclass(frozen=True)
class Pasted:
    """The bound; the claim that it is compared with, and by which sign; the tuning and the conditions it states."""

    bound: Formula
    claim: Source | None = None
    claim_sign: str = ""
    choice: Mapping[str, Source] = field(default_factory=dict)
    relations: tuple[Relation, ...] = ()
    bounds_an_order: bool = False


def _defines(chain: Chain, chains: list[Chain], vocabulary: Vocabulary) -> bool:
    """Whether a statement is about a name that another is built from, as V = h + 1/n is beside R ≤ √V."""
    name = whole_name(chain.sides[0])
    if name is None or name.key in declared(vocabulary) or not chain.links:
        return False
    if chain.links[0].sign not in EQUALITIES and not is_condition(chain):
        return False
    statements = (other for other in chains if other.links or not (other.lead or whole_name(other.sides[0])))
    others = (other for other in statements if other is not chain and not is_condition(other))
    formulas = (side for other in others for index, side in enumerate(other.sides) if index or not whole_name(side))
    return any(name.key in mentions(side) for side in formulas)


def _main(chains: list[Chain], vocabulary: Vocabulary) -> Chain:
    """The statement that holds the bound, and is not a condition on it or its tuning."""

    def merit(chain: Chain) -> tuple[bool, bool, int, int]:
        sides = [side for side in chain.sides if not variable(side, vocabulary.tuned)]
        count, length = max(((len(tuned_in(side, vocabulary)), len(side.text)) for side in sides), default=(0, 0))
        if not vocabulary.tuned:
            return bool(length), not is_condition(chain), 0, 0
        return bool(count), not is_condition(chain), count, length

    return max([chain for chain in chains if not _defines(chain, chains, vocabulary)] or chains, key=merit)


def _event_of(chain: Chain, vocabulary: Vocabulary) -> tuple[Chain, list[Chain]] | None:
    """The chain R ≤ bound, from P(R > bound) ≤ δ or P(R ≤ bound) ≥ 1 - δ; and what is said in it or of δ."""
    head = _PROBABILITY.match(chain.sides[0].text)
    if not head or not chain.links or any(tuned_in(side, vocabulary) for side in chain.sides[1:]):
        return None
    source = chain.sides[0]
    bracket = source.text[spans.after_space(source.text, spans.scripts_end(source.text, head.end())) :]
    if spans.inside(bracket) == bracket:
        return None
    *inner, event = split_chains(spans.inside(bracket), latex=source.latex)
    if len(event.links) != 1 or not tuned_in(event.sides[1], vocabulary):
        return None
    if {DIRECTIONS.get(link.sign, "=")[0] for link in (chain.links[0], event.links[0])} != {"<", ">"}:
        return None
    shown = spelled(event.sides[1])
    message = f"{shown} is taken as the bound, which holds with the stated probability."
    vocabulary.readings.append(Reading("chain", shown, message))
    level = [dataclasses.replace(of_links(chain, *chain.links[1:]), lead="with")] if chain.links[1:] else []
    said = [*(statement for statement in inner if statement.links), *level]
    return dataclasses.replace(event, links=(dataclasses.replace(event.links[0], sign="<="),)), said


def _with_accuracy_last(chain: Chain, vocabulary: Vocabulary) -> Chain:
    """For a sample size, ε ≥ bound as bound ≤ ε."""
    link, *others = chain.links or (None,)
    if (
        not vocabulary._found.size
        or not link
        or others
        or not link.sign.startswith(">")
        or tuned_in(link.left, vocabulary)
    ):
        return chain
    if not labels.is_a_power_of_a_name(link.left) or not holds_accuracy(link.left, vocabulary):
        return chain
    turned = dataclasses.replace(link, left=link.right, sign=link.sign.replace(">", "<"), right=link.left)
    return of_links(chain, turned)


def _note_tail(main: Chain, index: int, vocabulary: Vocabulary) -> None:
    """In P(R > 1/√n) ≤ 1/n, either formula may be the one that is asked about."""
    first = main.sides[0]
    if (
        index
        and _PROBABILITY.match(first.text)
        and _EVENT.search(first.text)
        and mentions(first) & declared(vocabulary)
    ):
        shown = spelled(main.sides[index])
        message = f"The probability {shown} is taken as the bound. For the threshold inside it, give that alone."
        vocabulary.readings.append(Reading("chain", shown, message))


def _is_plain_sum(expression: Expr, *, is_first: bool) -> bool:
    """Whether a side has no difference. A product on the first side, such as (1 + h) R, is rather a label."""
    terms = sympy.Add.make_args(expression)
    return not any(term.could_extract_minus_sign() for term in terms) and (len(terms) > 1 or not is_first)


def _bound(chain: Chain, vocabulary: Vocabulary) -> tuple[int, Formula]:
    """The last side that has the tuned variables and can be read. The first side is likelier to be a label.

    In R ≤ h + 1/(nh) ≤ 2h the last side already uses the tuning, so a side that trades terms off comes before it.
    """
    counts = [len(tuned_in(side, vocabulary)) for side in chain.sides]
    most = max(counts[1:], default=0) or counts[0]
    failures, one_sided = [], []
    for index in reversed(range(len(counts))):
        if not most or counts[index] < most or variable(chain.sides[index], vocabulary.tuned):
            continue
        try:
            trial = read_formula(chain.sides[index], vocabulary.copy())
        except LimitError:
            raise
        except InputError as error:
            failures.append(error)
            continue
        tuned = [symbol for symbol in trial.expression.free_symbols if canonical_name(symbol.name) in vocabulary.tuned]
        if tuned and labels.is_one_sided(trial.expression, tuned):
            one_sided.append(index)
        elif tuned and (not one_sided or _is_plain_sum(trial.expression, is_first=index == 0)):
            return index, read_formula(chain.sides[index], vocabulary)
    if vocabulary._found.size:  # In √T ≤ εT, the last side is the target.
        one_sided.sort(key=lambda index: holds_accuracy(chain.sides[index], vocabulary))
    if one_sided:
        return one_sided[0], read_formula(chain.sides[one_sided[0]], vocabulary)
    if failures:
        raise failures[0]
    last = len(counts) - 1
    index = last - 1 if last > 1 and not vocabulary.tuned else last
    return index, read_formula(chain.sides[index], vocabulary)


def _check_fonts_are_told_apart(text: str, bound: Formula, vocabulary: Vocabulary) -> None:
    """A sans-serif letter is read as the plain one, and a script letter as the calligraphic one."""
    written = vocabulary.macros.expand(text)
    names = {symbol.name.partition("_")[0] for symbol in bound.expression.free_symbols}
    styles: dict[str, set[str]] = {}
    for font, styled, plain in _LETTER.findall(written):
        styles.setdefault(styled or plain, set()).add(font)
    for letter in sorted(names & styles.keys()):
        if any(len(styles[letter] & alike) > 1 for alike in _READ_ALIKE):
            raise InputError(f"{letter} is written in two fonts that are read as one. Give one of them another name.")


def _check_is_no_argmin(main: Chain, index: int, claim: Source | None) -> None:
    """What an argmin is compared with is a size of the tuning, and not of the bound."""
    if claim is not None and _ARGMIN.search(main.sides[index].text):
        raise InputError(
            f"An argmin is a tuning, so {spelled(claim)} is no claim about the bound. Give the bound alone to see its "
            "best tuning, or write min to judge its least value."
        )


def _is_formula(side: Source, vocabulary: Vocabulary) -> bool:
    return not is_label(side, vocabulary) and not mentions(side).isdisjoint(declared(vocabulary))


def _names_to_define(main: Chain, chains: list[Chain], vocabulary: Vocabulary) -> frozenset[str]:
    """The names in the chain, but for those of a first side that is a label."""
    first, *later = main.sides
    named = mentions(first)
    defining = [chain for chain in chains if _defines(chain, [main], vocabulary) and mentions(chain.sides[0]) <= named]
    holds_tuning = tuned_in(first, vocabulary) or any(tuned_in(chain.sides[-1], vocabulary) for chain in defining)
    is_bound = bool(holds_tuning) and not any(tuned_in(side, vocabulary) for side in later)
    is_formula = is_bound or ("+" in first.text and not is_label(first, vocabulary))
    return frozenset[str]().union(*map(mentions, main.sides if is_formula or not later else later))


def main_chain(text: str, vocabulary: Vocabulary) -> Chain:
    """The statement of a display that holds the bound."""
    return _main(split_chains(text, vocabulary.macros), vocabulary)


def read_pasted(text: object, vocabulary: Vocabulary) -> Pasted:
    """Find and read the bound. Every choice, and everything that is left out, goes into the vocabulary's readings."""
    if not isinstance(text, str):
        return Pasted(read_formula(text, vocabulary))
    chains = with_ranges_joined(split_chains(require_text(text), vocabulary.macros), vocabulary)
    main = _main(chains, vocabulary)
    place = chains.index(main)
    before, after = (distributed(group, vocabulary) for group in (chains[:place], chains[place + 1 :]))
    main, around_event = _event_of(main, vocabulary) or (_with_accuracy_last(main, vocabulary), [])
    main, after = with_orders_as_equations(main), [*distributed(around_event, vocabulary), *after]
    others = remarks(text, before + after)
    on_signs = [statement for link in main.links for statement in distributed(marks.statements_on(link), vocabulary)]
    beside = with_definitions_taken([before, after, on_signs], _names_to_define(main, chains, vocabulary), vocabulary)
    index, bound = _bound(main, vocabulary)
    for link in main.links[:index][-1:]:
        if link.sign.startswith(">") or link.sign == "other":
            raise Source(text).refusal(link.position, "Expected an upper bound, such as 'R <= 1/N + N/n'.")
    if bound.order == "Omega":
        raise InputError("Ω(...) is a lower bound, and only an upper bound is tuned. If both hold, write Θ(...).")
    if names := (*main.sides[:index], *filter(labels.is_a_power_of_a_name, main.sides[index + 1 :])):
        vocabulary.labels = (*names, main.sides[index])
    if any(variable(side, vocabulary.tuned) for side in main.sides[1:index]):
        raise InputError("The chain limits a tuned variable before the bound. Give that limit as a remark after it.")
    if index:
        labels.check_is_not_on_both_sides(main.sides[0], bound, vocabulary)
        labels.check_is_free_of_the_tuning(main.sides[0], main.sides[index], vocabulary)
    _note_tail(main, index, vocabulary)
    labels.check_captions(text, bound, vocabulary)
    claim, sign = claim_of(main, index, vocabulary)
    _check_is_no_argmin(main, index, claim)
    if _TAG_WITH_FORMULA.search(text):
        vocabulary.readings.append(Reading("dropped", r"\tag", "The tag is left out, with any condition in it."))
    if _FOOTNOTE.search(text):
        vocabulary.readings.append(
            Reading("dropped", r"\footnote", "The footnote is left out, with any condition in it.")
        )
    if any(link.written in marks.UP_TO_LOGS for link in main.links):
        bound = dataclasses.replace(bound, soft=True, exact=False)
        message = "⪅ is read as 'at most, up to logarithms'. If it hides only a constant, write ≲."
        vocabulary.readings.append(Reading("soft", "⪅", message))
    if any(map(marks.hides_logs, main.links)):
        bound = dataclasses.replace(bound, soft=True, exact=False)
        vocabulary.readings.append(Reading("soft", "log", "A sign with log on it is read as holding up to logarithms."))
    phrases = [*(remark.lead for remark in others), *_TAG.findall(text)]
    if said := next(filter(prose.ignores_logs, phrases), ""):
        bound = dataclasses.replace(bound, soft=True, exact=False)
        vocabulary.readings.append(Reading("soft", said, f"Because of '{said}', the chain holds up to logarithms."))
    if sign and "~" not in sign and (said := next(filter(prose.ignores_constants, phrases), "")):
        sign = f"{sign.strip('=')}~"
        vocabulary.readings.append(Reading("chain", said, f"Because of '{said}', the chain holds up to a constant."))
    vocabulary.readings += [reading for link in main.links for reading in marks.of_link(link, vocabulary)]
    for side in main.sides[:index]:
        if not vocabulary.tuned and _is_formula(side, vocabulary):
            message = f"{spelled(side)}, which stands before the bound, is taken as what is bounded and is not judged."
            vocabulary.readings.append(Reading("before", spelled(side), message))
    has_rival = any(tuned_in(side, vocabulary) and not is_label(side, vocabulary) for side in main.sides[:index])
    if len(main.links) > 1 or index < len(main.links) or has_rival:
        shown = spelled(main.sides[index])
        vocabulary.readings.insert(0, Reading("chain", shown, f"Of the chain, {shown} is taken as the bound."))
    for factor in main.factors:
        shown = spelled(factor)
        is_dropped = any(reading.kind == "dropped" and reading.text == shown for reading in bound.readings)
        if factor.text in main.sides[index].text and not is_dropped:
            message = f"{shown} follows a gap or a line break with no sign, and is read as a factor."
            vocabulary.readings.append(Reading("product", shown, message))
    choice, relations = tuning_and_conditions(beside, bound, vocabulary)
    note_hedges(main, others, vocabulary)
    is_rate = claim and not whole_name(claim) and not tuned_in(claim, vocabulary)
    if claim and is_rate and not choice and not any(_TUNING.search(side.text) for side in main.sides[index:]):
        check_is_not_for_every_tuning([*others, *on_signs], claim, vocabulary)
    vocabulary._found.is_strict = any(link.sign == "<" for link in main.links[:index])
    bounds_an_order = any(link.sign not in ("<", "<=", "=", ":=") for link in main.links[:index])
    _check_fonts_are_told_apart(text, bound, vocabulary)
    return Pasted(bound, claim, sign, choice, (*bound.conditions, *relations), bounds_an_order)
