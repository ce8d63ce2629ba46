"""The theorem's assumptions as named checks, and what follows when they hold."""

from besovicl.assumptions.check import check_assumptions, check_names
from besovicl.assumptions.report import AssumptionReport

__all__ = ["AssumptionReport", "check_assumptions", "check_names"]
