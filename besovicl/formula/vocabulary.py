"""The symbols, opaque parts, macros and definitions that the formulas of one problem share."""

import contextlib
import copy
from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr

from besovicl._core.errors import LimitError
from besovicl.formula import operations
from besovicl.formula.definitions import Definition, read_definitions
from besovicl.formula.findings import Findings
from besovicl.formula.macros import Macros
from besovicl.formula.names import canonical_name
from besovicl.formula.results import Part, Reading, Relation
from besovicl.formula.source import Source

CONSTANTS = {"pi": sympy.pi, "e": sympy.E}


@contextlib.contextmanager
def bounded_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError("The formula is nested too deeply.") from None


class Vocabulary:
    r"""The symbols of one problem, so that `lam`, `λ` and `\lambda` are one symbol in all of its formulas.

    Parameters
    ----------
    variables
        The declared names, which keep their spelling.
    nonnegative
        Names that may be zero. Every other symbol is positive.
    tuned, growing, shrinking
        Those of the variables that are chosen, those that tend to infinity, and those that tend to 0.
    constant
        Names of opaque parts that are to count as constants, though they mention an asymptotic variable.
    macros, define
        The authors' macros, and definitions such as ``"N(x) = x^(-p)"``.
    keep_parts
        Let every opaque part stand for itself, as a real number. By default it must be a constant, and is positive.
    orders
        Whether a sum or an integral may be replaced by its order, where it has no simple exact value.
    keep_orders
        Keep O(x) and its kin as functions, such as `BigO`. By default O(x) is read as x.

    Attributes
    ----------
    readings
        Every choice made in the formulas read so far.
    parts
        The opaque part that each symbol stands for.
    notation, fonts, mentioned
        For each name: its LaTeX, its font, and the names in its subscripts or arguments.
    integers
        The names that the text makes whole numbers.
    undefined
        The names that a remark lets vary, where that remark was left out. A later formula must not use them.
    labels
        The sides of the bound's chain up to the bound, which say what it bounds.
    facts
        Assumptions, which may settle the order of a sum.

    Examples
    --------
    >>> vocabulary = Vocabulary(["lam"])
    >>> vocabulary.symbol("λ")
    lam
    """

    def __init__(
        self,
        variables: Iterable[str] = (),
        *,
        nonnegative: Iterable[str] = (),
        tuned: Iterable[str] = (),
        growing: Iterable[str] = (),
        shrinking: Iterable[str] = (),
        constant: Iterable[str] = (),
        macros: Macros | str | None = None,
        define: str | Iterable[str] = (),
        keep_parts: bool = False,
        orders: bool = True,
        keep_orders: bool = False,
    ) -> None:
        self.variables = tuple(variables)
        self.tuned = frozenset(map(canonical_name, tuned))
        self.growing = frozenset(map(canonical_name, growing))
        self.shrinking = frozenset(map(canonical_name, shrinking))
        self.constant = frozenset(map(canonical_name, constant))
        self.macros = Macros.from_preamble(macros)
        texts = [define] if isinstance(define, str) else define
        self.definitions: list[Definition] = [item for text in texts for item in read_definitions(text, self.macros)]
        self.keep_parts, self.orders, self.keep_orders = keep_parts, orders, keep_orders
        self.facts: list[Relation] = []
        self.readings: list[Reading] = []
        self.integers: set[str] = set()
        self._found = Findings()
        self.signed: set[str] = set()
        self.undefined: set[str] = set()
        self.labels: tuple[Source, ...] = ()
        self.parts: dict[Expr, Part] = {}
        self.notation: dict[str, str] = {}
        self.fonts: dict[str, str] = {}
        self.mentioned: dict[str, frozenset[str]] = {}
        self._nonnegative = {canonical_name(name) for name in nonnegative}
        self._spellings = {canonical_name(name): name for name in self.variables}

    def copy(self, variables: Iterable[str] | None = None) -> "Vocabulary":
        """An independent copy with no readings yet, and perhaps with other variables."""
        other = copy.copy(self)
        vars(other).update({name: copy.copy(value) for name, value in vars(self).items()})
        other.readings = []
        other.variables = self.variables if variables is None else tuple(variables)
        return other

    def symbol(self, name: str) -> Expr:
        """The symbol with this name, or the constant `e` or `pi` unless that name was declared."""
        key = canonical_name(name)
        if key in CONSTANTS and key not in self._spellings:
            return CONSTANTS[key]
        spelling = self._spellings.setdefault(key, name if name in ("lam", "eps") else key)
        if key in self._nonnegative:
            return sympy.Symbol(spelling, nonnegative=True)
        return sympy.Symbol(spelling, positive=True)

    def is_constant(self, symbol: Expr) -> bool:
        """Whether the symbol is known to stay fixed."""
        return canonical_name(str(symbol)) in self.constant

    def direction(self, symbol: Expr) -> int | None:
        """1 if the symbol tends to infinity, and -1 if it tends to 0."""
        key = canonical_name(str(symbol))
        return 1 if key in self.growing else -1 if key in self.shrinking else None

    def adopt(self, expression: Expr) -> Expr:
        """A caller's SymPy expression, rebuilt with these symbols and with exact numbers."""
        for item in expression.free_symbols:
            self._spellings.setdefault(canonical_name(str(item)), str(item))
        with bounded_depth():
            exact = {item: sympy.Rational(str(item)) for item in expression.atoms(sympy.Float)}
            symbols = {item: self.symbol(str(item)) for item in expression.free_symbols}
            changed = {old: new for old, new in symbols.items() if old != new}
            return operations.checked(operations.checked(expression).xreplace(exact | changed))
