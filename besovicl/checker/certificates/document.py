"""The JSON file of a certificate. Every formula in it is text, read by the same parser as any bound."""

import dataclasses
import json
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl._version import __version__
from besovicl.checker.certificates.proof import Mean
from besovicl.checker.question import Answer, Question
from besovicl.formula import Relation, Vocabulary, parse_bound, parse_relations, split_chains
from besovicl.formula.printing import format_rate

FORMAT, FORMAT_VERSION = "besovicl.certificate", 1
MOST_BYTES = 2**20


class MalformedError(InputError):
    """The file says that it is a certificate, but a field is missing or of the wrong kind."""


@dataclass(frozen=True)
class SavedWeights:
    bound: str
    terms: dict[str, str]
    constraints: dict[str, str]


@dataclass(frozen=True)
class SavedCase:
    """The case applies where all comparisons in one of the lists of `condition` hold."""

    condition: list[list[str]]
    rate: str
    choice: dict[str, str]
    weights: list[SavedWeights]


def written(formula: Expr) -> str:
    return format_rate(formula, quoted=True)


def written_relations(relations: Iterable[Relation]) -> list[str]:
    return [
        f"{written(relation.left)} {'≍' if relation.sign == '~' else relation.sign} {written(relation.right)}"
        for relation in relations
    ]


def written_condition(condition: Expr) -> list[list[str]]:
    split = condition.replace(sympy.Ne, lambda left, right: sympy.Or(left < right, left > right))
    alternatives = sympy.Or.make_args(sympy.to_dnf(split) if condition.has(sympy.Ne) else condition)
    comparisons = [[part for part in sympy.And.make_args(item) if part.is_Relational] for item in alternatives]
    return sorted(sorted(map(written, parts)) for parts in comparisons)


def stated_rate(cases: Iterable[SavedCase]) -> str:
    """The rates of all cases in one line."""
    pieces = []
    for case in cases:
        condition = ", or ".join(" and ".join(parts) for parts in case.condition)
        pieces.append(f"{case.rate} if {condition}" if condition else case.rate)
    return "; ".join(pieces)


@dataclass(frozen=True)
class Document:
    """A certificate's fields. `rate` repeats the rates of the cases."""

    bound: str
    rate: str
    tune: list[str]
    grow: list[str]
    shrink: list[str]
    assume: list[str]
    subject_to: list[str]
    keep: list[str]
    cases: list[SavedCase]

    def to_json(self) -> str:
        header = {"format": FORMAT, "format_version": FORMAT_VERSION, "besovicl_version": __version__}
        return json.dumps(header | dataclasses.asdict(self), indent=2) + "\n"

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        names = [str(parse_bound(name, Vocabulary([name]))) for name in (*self.tune, *self.grow, *self.shrink)]
        facts = [fact for text in self.assume for fact in parse_relations(text, Vocabulary(names))]
        may_be_zero = [fact.right for fact in facts if (fact.left, fact.sign) == (0, "<=") and fact.right.is_Symbol]
        return Vocabulary(names, nonnegative={symbol.name for symbol in may_be_zero} - set(names))

    def formula(self, text: str) -> Expr:
        chain, *others = split_chains(text)
        if others or chain.links or chain.lead:  # The parser would pass over a label or a remark.
            raise MalformedError(f"Expected one formula, with no relation or remark; got {reprlib.repr(text)}.")
        return parse_bound(text, self._vocabulary)

    def _relations(self, texts: Iterable[str]) -> tuple[Relation, ...]:
        return tuple(relation for text in texts for relation in parse_relations(text, self._vocabulary))

    def question(self) -> Question:
        tune, grow, shrink, keep = (
            tuple(map(self.formula, names)) for names in (self.tune, self.grow, self.shrink, self.keep)
        )
        variables = (*tune, *grow, *shrink)
        if not grow + shrink or len({name for name in variables if name.is_Symbol}) < len(variables):
            raise MalformedError("tune, grow and shrink must name different symbols, and one must grow or shrink.")
        assume, subject_to = self._relations(self.assume), self._relations(self.subject_to)
        if any(not relation.symbols.isdisjoint(tune) for relation in assume):
            raise MalformedError("An assumption holds a tuning variable.")
        return Question(self.formula(self.bound), tune, grow, shrink, assume, subject_to, keep)

    def condition(self, case: SavedCase) -> Expr:
        alternatives = [[relation.to_sympy() for relation in self._relations(parts)] for parts in case.condition]
        return sympy.Or(*(sympy.And(*parts) for parts in alternatives))

    def answer(self, case: SavedCase) -> Answer:
        if set(case.choice) != set(self.tune):
            raise MalformedError("A case must give a tuning for exactly the variables in tune.")
        return Answer(self.condition(case), self.formula(case.rate), self._formulas(case.choice))

    def _formulas(self, texts: Mapping[str, str]) -> dict[Expr, Expr]:
        return {self.formula(key): self.formula(value) for key, value in texts.items()}

    def means(self, case: SavedCase) -> list[Mean]:
        return [
            Mean(self.formula(weights.bound), self._formulas(weights.terms), self._formulas(weights.constraints))
            for weights in case.weights
        ]


def _built(kind: Any, value: object, name: str) -> Any:
    """A value from JSON as the annotated kind: text, a list, a mapping, or one of the classes above."""
    container = getattr(kind, "__origin__", kind)
    if dataclasses.is_dataclass(kind) and isinstance(value, dict):
        fields = {field.name: field.type for field in dataclasses.fields(kind)}
        if value.keys() == fields.keys():
            return container(**{key: _built(fields[key], item, key) for key, item in value.items()})
        raise MalformedError(f"The fields of {name} must be {', '.join(fields)}.")
    if container is list and isinstance(value, list):
        return [_built(kind.__args__[0], item, name) for item in value]
    if container is dict and isinstance(value, dict):
        return {key: _built(str, item, name) for key, item in value.items()}
    if container is str and isinstance(value, str):
        return value
    raise MalformedError(f"The field '{name}' is of the wrong kind.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object. With a field given twice, a person might read the one that is not checked."""
    if len(content := dict(pairs)) < len(pairs):
        raise MalformedError("A field is given twice.")
    return content


def loaded(data: bytes) -> object:
    """The JSON value; None if there is none."""
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except MalformedError:
        raise
    except (ValueError, RecursionError):
        return None


def read_document(data: bytes) -> Document:
    """Raise `InputError` for what is not a certificate at all, and `MalformedError` for a damaged one."""
    if len(data) > MOST_BYTES:
        raise LimitError(f"A certificate may have at most {MOST_BYTES:,} bytes.")
    content = loaded(data)
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError("This is not a certificate. Save one with: besovicl rate BOUND --certificate FILE")
    if content.pop("format_version", None) != FORMAT_VERSION:
        raise InputError(f"This release reads certificates of format version {FORMAT_VERSION}. Upgrade besovicl.")
    content.pop("besovicl_version", None)
    document: Document = _built(Document, content, "a certificate")
    return document
