"""Stored results of the training experiments. Reading them does not need PyTorch."""

from besovicl.paper.results.store import NAMES, StoredResult, load_result

__all__ = ["NAMES", "StoredResult", "load_result"]
