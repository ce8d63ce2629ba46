"""The parts of a result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from sympy import Expr

from besovicl._core.records import Record
from besovicl.formula import canonical_name

Value = TypeVar("Value")


class ByName(Mapping[str, Value], Generic[Value]):
    """A read-only mapping from the names of variables. A SymPy symbol works as a key too."""

    def __init__(self, items: Mapping[str, Value]) -> None:
        self._items = {canonical_name(str(name)): (str(name), value) for name, value in items.items()}

    def __getitem__(self, name: object) -> Value:
        return self._items[canonical_name(str(name))][1]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._items.values())

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, repr=False)
class Range(Record):
    """Any order from `lower` to `upper` attains the rate, if the other tuning variables are chosen to suit.

    Attributes
    ----------
    lower, upper
        The least and the greatest such order, in the asymptotic variables.
    """

    lower: Expr
    upper: Expr


@dataclass(frozen=True, repr=False)
class Weights(Record):
    """Why no tuning does better than `bound`.

    The weights of the `terms` add up to 1, so the sum is at least their weighted geometric mean. Each key of
    `constraints` is at most a constant, so multiplying by its power only lowers that mean. The tuning variables
    cancel in the product, and `bound` is what is left, with any logarithms taken where the terms cross.

    Attributes
    ----------
    bound
        The order that no tuning beats.
    terms
        The weight of each term of the bound.
    constraints
        The weight of each constraint, written as a quantity that is at most a constant.
    """

    bound: Expr
    terms: Mapping[Expr, Expr]
    constraints: Mapping[Expr, Expr]


@dataclass(frozen=True, repr=False)
class Threshold(Record):
    """The rate is `below` while `variable` is somewhat smaller than `value`, and `above` once it is larger.

    Attributes
    ----------
    variable, value
        An asymptotic variable, and the order of it at which the leading term changes.
    below, above
        The rate on each side of that order.
    condition
        The values of the parameters for which this holds.
    """

    variable: Expr
    value: Expr
    below: Expr
    above: Expr
    condition: Expr


@dataclass(frozen=True, repr=False)
class Regime(Record):
    """For `variable` between `lower` and `upper` the rate is `rate`, set by the bound's `terms`.

    Attributes
    ----------
    variable, lower, upper
        An asymptotic variable, and the orders between which it lies.
    rate, terms
        The rate there, and the terms of the bound that set it.
    condition
        The values of the parameters for which this holds.
    """

    variable: Expr
    lower: Expr
    upper: Expr
    rate: Expr
    terms: tuple[Expr, ...]
    condition: Expr


@dataclass(frozen=True, repr=False)
class Case(Record):
    """The answer for the parameters that meet `condition`. Where there is none, `refusal` says why.

    Attributes
    ----------
    condition
        The values of the parameters for which this holds.
    rate, choice
        The least order of the bound and a tuning that attains it. Without an answer, `rate` is None.
    ranges, binding
        The tuning variables that have a range of best values, and the constraints that set the rate.
    weights
        Why no tuning does better.
    refusal
        Why there is no rate, or None.
    """

    condition: Expr
    rate: Expr | None
    choice: Mapping[str, Expr]
    ranges: Mapping[str, Range]
    binding: tuple[Expr, ...]
    weights: tuple[Weights, ...]
    refusal: str | None = None


@dataclass(frozen=True, repr=False)
class NumericalTuning(Record):
    """The best tuning that a numerical search found at one size, beside the asymptotic one.

    Attributes
    ----------
    choice, value
        The tuning that the search found, and the bound there. Only a variable that the text makes whole is rounded.
    asymptotic_choice, asymptotic_value
        The formula for the tuning at this size, and the bound there.
    warnings
        Each constraint that either tuning breaks at this size, and whatever else qualifies the numbers.
    evidence
        Always "numerical": the search is not certified.
    """

    choice: Mapping[str, float]
    value: float
    asymptotic_choice: Mapping[str, float]
    asymptotic_value: float
    warnings: tuple[str, ...]
    evidence: str = "numerical"


class Constants(StrEnum):
    """What a rate says of constant factors."""

    IGNORED = "ignored"
    EXACT = "exact"
    LEADING = "leading"


@dataclass(frozen=True, repr=False)
class Goal(Record):
    """The least order of `variable` is sought for which the bound is at most `target`."""

    variable: Expr
    target: Expr


@dataclass(frozen=True, repr=False)
class Counterexample(Record):
    """Values that satisfy every assumption and at which a claim fails, confirmed in ball arithmetic.

    Attributes
    ----------
    values
        The value of each constant. Without a `base`, these are a single point.
    base, path
        The variable that goes to its limit, and each other variable in terms of it.
    log_sizes, log_ratios
        Some sizes of |log base|, and the logarithm of the offending ratio at each. Where `base` is a kept constant
        that nears a number, they are those of the logarithm of its distance.
    detail
        The same in a sentence.
    """

    values: Mapping[str, Expr]
    base: Expr | None
    path: Mapping[str, Expr]
    log_sizes: tuple[float, ...]
    log_ratios: tuple[float, ...]
    detail: str
