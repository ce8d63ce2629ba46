"""The paper's figures and ours, each as PDF and PNG with a CSV of its numbers and a JSON of its configuration."""

from besovicl.paper.figures.catalogue import FIGURES
from besovicl.paper.figures.runner import FigureOutcome, FigureSet, draw_figures

__all__ = ["FIGURES", "FigureOutcome", "FigureSet", "draw_figures"]
