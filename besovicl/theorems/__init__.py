"""The paper's upper and lower bounds, derived by the rate optimiser from the general bound and from entropies."""

from besovicl.theorems.general import GeneralBound, general_bound
from besovicl.theorems.lower import LowerBound, entropy_rate, lower_bound
from besovicl.theorems.separation import Separation, largest_separation
from besovicl.theorems.upper import Promise, icl_rate, promise

__all__ = [
    "GeneralBound",
    "LowerBound",
    "Promise",
    "Separation",
    "entropy_rate",
    "general_bound",
    "icl_rate",
    "largest_separation",
    "lower_bound",
    "promise",
]
