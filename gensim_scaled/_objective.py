"""The three objectives, which differ only in what they add to a dot product."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

Objective = Literal["scaled", "nce", "neg"]

# Counts can be invented and a word's share of the noise can round to zero, so the log ratio is
# held where the sigmoid still has a slope. Real text at the usual ns_exponent stays within ±4.
MAX_LOG_RATIO = 8.0


def check_objective(objective: Objective) -> Objective:
    """Return the objective, or raise ValueError if there is none of that name."""
    if objective not in get_args(Objective):
        names = ", ".join(map(repr, get_args(Objective)))
        raise ValueError(f"objective must be one of {names}; got {objective!r}")
    return objective


def offsets(
    objective: Objective,
    negative: int,
    frequencies: NDArray[np.float64],
    cum_table: NDArray[np.uint32],
) -> NDArray[np.float32]:
    """Return log(p / (k q)) for each word, or zeros for `"neg"`.

    q is the noise distribution. Under `"scaled"` p follows `frequencies`, the counts expected after
    subsampling; under `"nce"` it is uniform.
    """
    if check_objective(objective) == "neg":
        return np.zeros(len(cum_table), np.float32)
    noise = np.maximum(np.diff(cum_table, prepend=0), 1) / cum_table[-1]
    total = frequencies.sum()
    prior = frequencies / total if objective == "scaled" and total > 0 else 1 / len(noise)
    ratio = np.clip(prior / noise, np.exp(-MAX_LOG_RATIO), np.exp(MAX_LOG_RATIO))
    return np.array(np.log(ratio / negative), np.float32)
