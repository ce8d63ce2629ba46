"""Linear attention on a feature map, and its in-context risk: exact, simulated and pretrained."""

from besovicl.icl.baselines import baseline_risks
from besovicl.icl.concentration import Concentration, gram_concentration
from besovicl.icl.exact import ExactRisk, exact_risk
from besovicl.icl.model import predict
from besovicl.icl.pretrain import PretrainedAttention, pretrain_attention
from besovicl.icl.simulate import SimulatedRisk, simulate_risk

__all__ = [
    "Concentration",
    "ExactRisk",
    "PretrainedAttention",
    "SimulatedRisk",
    "baseline_risks",
    "exact_risk",
    "gram_concentration",
    "predict",
    "pretrain_attention",
    "simulate_risk",
]
