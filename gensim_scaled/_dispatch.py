"""Chooses the build of the kernel to run."""

import importlib
import os
from types import ModuleType

from gensim_scaled._native import cpu

VARIABLE = "GENSIM_SCALED_ISA"


def instruction_sets() -> tuple[str, ...]:
    """Return the instruction sets that this machine can train on, fastest first."""
    return cpu.supported()


def instruction_set() -> str:
    """Return the one that training uses: `GENSIM_SCALED_ISA` if that is set, else the fastest."""
    supported = instruction_sets()
    chosen = os.environ.get(VARIABLE) or supported[0]
    if chosen not in supported:
        raise ValueError(f"{VARIABLE} is {chosen!r}, but this CPU runs only {', '.join(supported)}")
    return chosen


def word2vec_inner() -> ModuleType:
    """Import the kernel for the chosen instruction set."""
    return importlib.import_module(f"gensim_scaled._native.word2vec_inner_{instruction_set()}")
