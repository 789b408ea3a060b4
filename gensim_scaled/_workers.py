"""What each training thread keeps to itself, so that none waits for another."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Totals(NamedTuple):
    """How much has been trained."""

    sentences: int = 0
    raw_words: int = 0
    effective_words: int = 0
    batches: int = 0

    def plus(self, other: Totals, times: int = 1) -> Totals:
        """Return these totals with others added."""
        return Totals(*(own + times * more for own, more in zip(self, other, strict=True)))


def add_up(shares: Iterable[Totals]) -> Totals:
    """Return the sum of some totals."""
    return Totals(*map(sum, zip(*shares, strict=True)))


@dataclass
class Worker:
    """A kernel, its random bytes and its count. One thread at a time uses it; any may read it."""

    trainer: Any
    draw: Callable[[int], bytes]
    totals: Totals = field(default_factory=Totals)
