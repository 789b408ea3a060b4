import numpy as np
from numpy.typing import NDArray

def count_rivals(
    cosines: NDArray[np.float32],
    owners: NDArray[np.int32],
    questions: NDArray[np.int32],
    right: NDArray[np.float32],
    rivals: NDArray[np.int64],
    given: NDArray[np.int64],
) -> None: ...
