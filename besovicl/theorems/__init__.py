"""The paper's upper and lower bounds, derived by the rate optimiser from the general bound and from entropies."""

from besovicl.theorems.general import GeneralBound, general_bound
from besovicl.theorems.upper import Promise, icl_rate, promise

__all__ = ["GeneralBound", "Promise", "general_bound", "icl_rate", "promise"]
