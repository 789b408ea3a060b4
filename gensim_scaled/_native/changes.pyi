import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float32]
type _Rows = NDArray[np.intp]

def find(table: _Floats, agreed: _Floats, rows: _Rows) -> NDArray[np.uint8]: ...
def pack(table: _Floats, agreed: _Floats, rows: _Rows, seen: _Floats, message: _Floats) -> None: ...
def apply(
    table: _Floats, agreed: _Floats, rows: _Rows, seen: _Floats, sums: _Floats, factors: _Floats
) -> None: ...
