"""The settings that we choose for the user."""

from dataclasses import dataclass

X = {}

@dataclass(frozen=True)
class Tuning:
    n_lanes: int = 16
    n_noise: int = 16
    max_step: float = 0.5
    input_rate: float = 1
    output_rate: float = 1
    bias_rate: float = 1
    clip: float = 1
    xrandom: int = 0
    batch_size: int = 60000
    input_spread: float = 0.05
    output_spread: float = 0.05

def tune(model):
    return Tuning(**X)
