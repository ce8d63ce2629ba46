"""Priors over regression functions, label noise, and the prompts drawn from them."""

from besovicl.tasks.family import Prompts, TaskFamily
from besovicl.tasks.functions import Task, Tasks
from besovicl.tasks.noise import GaussianNoise, Noise, UniformNoise
from besovicl.tasks.prior import BesovPrior, Prior, SequencePrior

__all__ = [
    "BesovPrior",
    "GaussianNoise",
    "Noise",
    "Prior",
    "Prompts",
    "SequencePrior",
    "Task",
    "TaskFamily",
    "Tasks",
    "UniformNoise",
]
