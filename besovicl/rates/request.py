"""The arguments that the rate functions share, and what every result says of how they were read."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from besovicl._core.errors import InputError
from besovicl.formula import Macros, Reading, mentions
from besovicl.formula.series import OpenOrderError
from besovicl.rates.problem.reading import read_problem
from besovicl.rates.problem.statement import Items, Problem

_NUMBER = re.compile(r"[0-9./]+")
UP_TO_LOGS = "Õ hides logarithmic factors, so this answer holds up to logarithms."


def listed(items: Items) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def sentences(readings: Iterable[Reading]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, readings)))


@dataclass(frozen=True)
class Request:
    """A bound and its options, as the caller gave them."""

    bound: object
    tune: Items
    grow: Items
    shrink: Items
    assume: Items
    subject_to: Items
    keep: Items
    define: Items
    macros: str | Macros | None

    def read(self, size: str | None = None) -> Problem:
        options = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return read_problem(**options, size=size)

    def settled_by(self, at: object) -> "Request":
        """With the numbers in `at` as assumptions too, if the order of a sum cannot be found without them."""
        numbers = [
            f"{name} = {value}"
            for name, value in (at.items() if isinstance(at, Mapping) else ())
            if _NUMBER.fullmatch(str(value))
        ]
        if not numbers:
            return self
        try:
            self.read()
        except OpenOrderError:
            variables = mentions(",".join(map(str, [*listed(self.tune), *listed(self.grow), *listed(self.shrink)])))
            facts = [fact for fact in numbers if mentions(fact).isdisjoint(variables)]
            return dataclasses.replace(self, assume=[*listed(self.assume), *facts])
        except InputError:  # The caller's own reading reports it.
            pass
        return self

    def read_at_any_size(self) -> tuple[Problem, InputError | None]:
        """The problem, even if nothing in it grows, as a closed form allows. Then the usual refusal comes with it."""
        try:
            return self.read(), None
        except InputError as refusal:
            if listed(self.grow) not in ([], ["n"]) or listed(self.shrink):
                raise
            # A variable that only an assumption mentions has no effect on the bound.
            padded = dataclasses.replace(self, grow="n", assume=[*listed(self.assume), "n > 0"])
            try:
                problem = padded.read()
            except InputError:
                raise refusal from None
            idle = sympy.Symbol("n", positive=True)
            assume = tuple(relation for relation in problem.assume if idle not in relation.symbols)
            return dataclasses.replace(problem, assume=assume), refusal
