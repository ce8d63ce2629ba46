"""Derive, certify and referee the rate of a bound."""

from besovicl.rates.optimize import RateResult, optimize_rate
from besovicl.rates.printing import format_rate, latex_rate

__all__ = ["RateResult", "format_rate", "latex_rate", "optimize_rate"]
