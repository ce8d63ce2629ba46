"""Functions of real variables, such as densities, in which every name is known and nothing is left to a choice."""

from collections.abc import Sequence

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import operations, spans
from besovicl.formula.chains import split_chains
from besovicl.formula.names import canonical_name
from besovicl.formula.opaque import Usage
from besovicl.formula.reader import read_expression
from besovicl.formula.results import Reading
from besovicl.formula.source import Source, require_text
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import Name
from besovicl.formula.vocabulary import CONSTANTS, bounded_depth


class _Coordinates:
    """The `Context` of a function."""

    keeps_parts = False
    minimised = ()

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.variables = {*names, *map(canonical_name, names)}
        self.usage = Usage(frozenset(), frozenset())
        self.symbols = CONSTANTS | {canonical_name(name): sympy.Symbol(name, real=True) for name in names}

    def register(self, name: Name, source: Source) -> str:
        return name.text

    def is_function(self, name: Name) -> bool:
        return False

    def minimises(self, limits: Source) -> bool:
        return False

    def symbol(self, name: str) -> Expr:
        if canonical_name(name) not in self.symbols:
            raise InputError(f"Unknown name '{name}'. The variables are: {', '.join(self.names) or 'none'}.")
        return self.symbols[canonical_name(name)]

    def part(self, kind: str, source: Source) -> Expr:
        text = source.text
        if kind in ("bars", "norm") and text.startswith("|") and text.endswith("|"):
            return operations.apply("abs", [self.read(source.part(text[1:-1]))])
        if kind == "bars" and text.endswith(r"\rvert"):
            return operations.apply("abs", [self.read(source.part(spans.inside(text)))])
        raise InputError(f"Unknown function '{spelled(source)}'. Write it out in {', '.join(self.names)}.")

    def order(self, name: str, argument: Expr) -> Expr:
        raise InputError("An order such as O(x) is not a function.")

    def loosely_bound(self, value: Expr, shown: str) -> Expr:
        return value

    def total(self, terms: list[Expr]) -> Expr:
        return operations.checked(sympy.Add(*terms))

    def read(self, source: Source) -> Expr:
        return read_expression(source, self)

    def note(self, reading: Reading) -> None:
        if reading.kind == "spelling":
            raise InputError(f"{reading.text} could be read in two ways. Add brackets.")


def parse_function(text: str, variables: Sequence[str]) -> Expr:
    """Read a function of real variables. Decimals become exact; `pi` and `e` are the constants.

    Parameters
    ----------
    text
        Plain text or LaTeX.
    variables
        The names that it may use.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> parse_function("1 + sin(2πx1)/2", ["x1", "x2"])
    sin(2*pi*x1)/2 + 1
    """
    chain, *others = split_chains(require_text(text))
    if chain.links or others:
        position = chain.links[0].position if chain.links else others[0].position
        raise Source(text).refusal(position, "Expected one formula. Decimals use a point.")
    with bounded_depth():
        function = _Coordinates(variables).read(chain.sides[0])
    if function.has(operations.Polylog, sympy.floor, sympy.ceiling):
        raise InputError("polylog, floor and ceil may appear only in a bound.")
    return function
