"""Bases: hierarchies of feature maps, one family a file."""

from besovicl.bases.basis import Basis
from besovicl.bases.bspline import BSplineBasis
from besovicl.bases.custom import CustomBasis
from besovicl.bases.daubechies import DaubechiesBasis
from besovicl.bases.features import FeatureMap
from besovicl.bases.fourier import FourierBasis
from besovicl.bases.legendre import LegendreBasis
from besovicl.bases.piecewise import PiecewiseBasis
from besovicl.bases.sequence import SequenceBasis

__all__ = [
    "BSplineBasis",
    "Basis",
    "CustomBasis",
    "DaubechiesBasis",
    "FeatureMap",
    "FourierBasis",
    "LegendreBasis",
    "PiecewiseBasis",
    "SequenceBasis",
]
