"""Input laws on the unit cube, and their quadrature."""

from besovicl.measures.base import Measure, Product
from besovicl.measures.density import Density
from besovicl.measures.sample import Sample
from besovicl.measures.uniform import Uniform

__all__ = ["Density", "Measure", "Product", "Sample", "Uniform"]
