"""What the scanner and the reader ask of whoever gives names and parts their meaning."""

from collections.abc import Collection
from typing import Protocol

from sympy import Expr

from besovicl.formula.opaque import Usage
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.symbols import Name


class Context(Protocol):
    @property
    def variables(self) -> Collection[str]:
        """The declared names, and the index of any sum that is being read."""

    @property
    def usage(self) -> Usage:
        """How the whole formula uses its names."""

    @property
    def keeps_parts(self) -> bool:
        """Whether opaque parts stand for themselves, and not for constants."""

    @property
    def minimised(self) -> Collection[str]:
        """The tuned variables of the minima so far."""

    def register(self, name: Name, source: Source) -> str:
        """The name under which a symbol is known, which tells two fonts of one letter apart."""

    def is_function(self, name: Name) -> bool:
        """Whether a definition makes this name a function."""

    def minimises(self, limits: Source) -> bool:
        """Whether a minimum with this subscript is the tuning itself. If so, its range is taken note of."""

    def symbol(self, name: str) -> Expr:
        """The symbol with this name, or its definition."""

    def part(self, kind: str, source: Source) -> Expr:
        """The value of a part, or the symbol that stands for it."""

    def order(self, name: str, argument: Expr) -> Expr:
        """The value of O(x) or one of its kin."""

    def loosely_bound(self, value: Expr, shown: str) -> Expr:
        """The value of a + b ∨ c, whose two readings agree only in order."""

    def total(self, terms: list[Expr]) -> Expr:
        """The sum of terms, some of which may make up a gap or be negligible."""

    def read(self, source: Source) -> Expr:
        """A formula within the formula."""

    def note(self, reading: Reading) -> None:
        """Take note of a choice. Where choices cannot be reported, it may be refused instead."""
