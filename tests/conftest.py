import numpy as np
import pytest

from gensim_scaled import instruction_sets


@pytest.fixture(params=["avx512", "avx2", "baseline"])
def isa(request, monkeypatch):
    """Run a test on each instruction set that the CPU has."""
    if request.param not in instruction_sets():
        pytest.skip(f"this CPU lacks {request.param}")
    monkeypatch.setenv("GENSIM_SCALED_ISA", request.param)
    return request.param


@pytest.fixture(autouse=True)
def strict_numpy():
    """Some scripts make numpy raise on every floating-point fault, so ours must cause none."""
    with np.errstate(all="raise"):
        yield
