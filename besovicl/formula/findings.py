"""What the text of a bound says beyond its formulas, for the checks that come after the reading."""

import copy
from dataclasses import dataclass, field

from besovicl.formula.results import Relation


@dataclass
class Findings:
    on_grids: dict[str, frozenset[str]] = field(default_factory=dict)
    """Each formula that is confined to steps, as 1/h ∈ ℕ is, and the names in it."""
    chosen: set[str] = field(default_factory=set)
    """Constants that the text chooses, or restricts in a way that is not used."""
    limited: set[str] = field(default_factory=set)
    """Constants that a left-out remark does not leave free to be large."""
    remarked: set[str] = field(default_factory=set)
    """The names in remarks that were left out."""
    unread: list[str] = field(default_factory=list)
    """Left-out words that may excuse a failure by a constant."""
    excuses: list[str] = field(default_factory=list)
    """Words under which a claim may hold although the formulas refute it."""
    obstacles: list[str] = field(default_factory=list)
    """Words under which a claim may fail although it follows from the formulas."""
    is_uniform: bool = False
    """Whether a remark may deny that a constant depends on the parameters."""
    ranges: dict[str, Relation] = field(default_factory=dict)
    """For each sum or integral with a value, what its ends must meet."""
    first_written: dict[str, tuple[object, str]] = field(default_factory=dict)
    """For each name, what it loses of its spelling, and that spelling."""
    size: str | None = None
    """The tuned variable that is a sample size, if one is solved for."""
    is_strict: bool = False
    """Whether a strict sign leads to the bound."""

    def __copy__(self) -> "Findings":
        return Findings(**{name: copy.copy(value) for name, value in vars(self).items()})
