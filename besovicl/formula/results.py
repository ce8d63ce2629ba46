"""What reading a formula gives: its value, its opaque parts, and each choice that was made."""

from dataclasses import dataclass, field

import sympy
from sympy import Expr


@dataclass(frozen=True)
class Relation:
    """`left sign right`. The sign is <, <= or =; or, up to a constant factor, <~ or ~.

    A <~ that was written ≪ `is_negligible`: a proof uses only ≲, and a counterexample must let the ratio tend to 0.
    One that was written with its constant, as x/y → 2 or x <= (1 + o(1)) y is, `drops_constant`.
    """

    left: Expr
    sign: str
    right: Expr
    is_negligible: bool = field(default=False, repr=False)
    drops_constant: bool = field(default=False, repr=False, compare=False)

    @property
    def symbols(self) -> frozenset[Expr]:
        return frozenset(self.left.free_symbols | self.right.free_symbols)

    def to_sympy(self) -> Expr:
        """The nearest SymPy relation, which has no sign for 'up to a constant'."""
        kind = sympy.Eq if self.sign in ("=", "~") else sympy.Lt if self.sign == "<" else sympy.Le
        return kind(self.left, self.right, evaluate=False)


@dataclass(frozen=True)
class Reading:
    """A choice that was made in reading a formula.

    Attributes
    ----------
    kind
        ``constant``, ``growing``, ``product``, ``subscript``, ``order``, ``value``, ``definition``, ``dropped``,
        ``minimum``, ``chain``, ``soft`` or ``spelling``; or, for a side of a chain that is not judged, ``before`` or
        ``unused``.
    text
        The piece of the formula that it is about.
    message
        The choice in a sentence, and where there is one, the way to change it.
    """

    kind: str
    text: str
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Part:
    """A piece of a formula that is not looked into, such as a norm, and the symbol that stands for it.

    Attributes
    ----------
    symbol
        Its name is the spelling of the part, so that one part is one symbol wherever it occurs.
    text
        The part as cleaned text.
    kind
        ``norm``, ``expectation``, ``probability``, ``function``, ``cardinality``, ``sum``, ``integral``, ``gap``, ...
    mentions
        The names that occur in it, its own index apart.
    positive
        Whether it is known to be at least 0.
    """

    symbol: Expr
    text: str
    kind: str
    mentions: frozenset[str]
    positive: bool


@dataclass(frozen=True)
class Formula:
    """A formula as it was read.

    Attributes
    ----------
    expression, parts, readings
        Its value, the opaque parts in that, and the choices that were made.
    exact
        False if some piece is known only up to a constant factor, as O(x) is; or, where parts are kept, from above.
    soft
        Whether it has an order up to logarithms, such as Õ(x).
    order
        ``O``, ``Omega`` or ``Theta`` if it starts with one, with or without a tilde; otherwise empty.
    in_probability
        Whether it has an order in probability.
    conditions
        What must hold for the value to be right: that a sum converges, or the range that a minimum is taken over.
    from_above
        Whether some piece may be far smaller than what stands for it: O(x), or a part defined with ≤ or ≲.
    orders
        The kinds of order that it holds anywhere, among ``O``, ``Omega`` and ``Theta``.
    is_leading
        Whether all that it hides is a factor 1 + o(1).
    """

    expression: Expr
    parts: tuple[Part, ...] = ()
    readings: tuple[Reading, ...] = ()
    exact: bool = True
    soft: bool = False
    order: str = ""
    in_probability: bool = False
    conditions: tuple[Relation, ...] = ()
    from_above: bool = False
    orders: frozenset[str] = frozenset()
    is_leading: bool = False
    # The expression with a `sympy.Dummy` for each factor that is not known, so that 1 + O(x) differs from O(1 + x).
    _marked: Expr | None = field(default=None, compare=False, repr=False)

    @property
    def marked(self) -> Expr:
        return self.expression if self._marked is None else self._marked
