"""The arguments that the rate functions share, and what every result says of how they were read."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sympy

from besovicl._core.errors import InputError
from besovicl.formula import Macros, Reading
from besovicl.rates.problem.reading import read_problem
from besovicl.rates.problem.statement import Items, Problem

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
