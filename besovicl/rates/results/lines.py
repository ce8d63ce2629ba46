"""Labelled lines, which the terminal views of rates and claims share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from sympy import Expr

from besovicl._core.records import Check, Record, Status
from besovicl._core.terminal import printable
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate

if TYPE_CHECKING:
    from rich.text import Text

Line: TypeAlias = tuple[str, str]
BLANK: Line = ("", "")
_LABEL_WIDTH = 14


@dataclass(frozen=True, repr=False)
class Listed(Record):
    """A record whose view is a list of labelled lines. They are never wrapped, so a formula can be copied whole."""

    def _lines(self) -> Iterator[Line]:
        raise NotImplementedError

    def __rich__(self) -> "Text":
        from rich.text import Text

        rows = [
            Text.assemble((f"{label:<{_LABEL_WIDTH}}" if text else "", "bold"), printable(text))
            for label, text in self._lines()
        ]
        return Text("\n").join(rows)

    def __str__(self) -> str:
        return self.__rich__().plain


def labelled(label: str, texts: Iterable[str]) -> Iterator[Line]:
    """Several lines under one label."""
    return ((label if index == 0 else "", text) for index, text in enumerate(texts))


def roles(variables: Mapping[str, Iterable[object]], symbols: Iterable[Expr]) -> str:
    """Every symbol's role, so that a variable left out of --grow, or a misread name, is seen to be a constant."""
    named = {role: list(map(str, names)) for role, names in variables.items()}
    varying = set[str]().union(*named.values())
    constants = [symbol for symbol in sorted(set(symbols), key=str) if str(symbol) not in varying]
    named["positive constant"] = [str(symbol) for symbol in constants if symbol.is_positive]
    named["nonnegative constant"] = [str(symbol) for symbol in constants if not symbol.is_positive]
    return "; ".join(f"{role} {', '.join(names)}" for role, names in named.items() if names)


def relation_text(relation: Relation) -> str:
    """A relation with its own sign. SymPy has none for 'up to a constant'."""
    if "~" not in relation.sign:
        return format_rate(relation.to_sympy())
    sign = "≍" if relation.sign == "~" else relation.sign
    return f"{format_rate(relation.left)} {sign} {format_rate(relation.right)}"


def settings(choice: Mapping[str, Expr]) -> list[str]:
    return [f"{name} = {format_rate(value)}" for name, value in choice.items()]


def witness_lines(checks: Iterable[Check]) -> Iterator[Line]:
    words = {Status.HOLDS: "passed", Status.INCONCLUSIVE: "incomplete", Status.FAILS: "failed"}
    return labelled("Checks", (f"{check.name} {words[check.status]}. {check.detail}" for check in checks))
