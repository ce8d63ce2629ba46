"""The one parser: plain text and LaTeX to SymPy, without ever running what was typed."""

from besovicl.formula.names import canonical_name
from besovicl.formula.operations import Polylog, replace
from besovicl.formula.parser import Relation, Vocabulary, parse_bound, parse_function, parse_name, parse_relations
from besovicl.formula.tokens import hides_constant

__all__ = [
    "Polylog",
    "Relation",
    "Vocabulary",
    "canonical_name",
    "hides_constant",
    "parse_bound",
    "parse_function",
    "parse_name",
    "parse_relations",
    "replace",
]
