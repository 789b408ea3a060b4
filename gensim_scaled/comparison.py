"""Tells a gain on a test set from the luck of its questions, by a paired bootstrap."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gensim_scaled.evaluation import AnalogyResult, SimilarityResult, correlate

N_RESAMPLES = 1000
MIN_ITEMS = 10  # fewer independent items than this cannot show their own spread


@dataclass(frozen=True)
class Difference:
    """One model's score minus a baseline's, on the `items` that both cover, with its interval."""

    estimate: float
    low: float
    high: float
    items: int

    @property
    def significant(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low > 0 or self.high < 0


def difference(estimate: float, resampled: ArrayLike, items: int, confidence: float) -> Difference:
    """Return the estimate with the central share of its resamples, if there are any."""
    values = np.asarray(resampled)
    values = values[np.isfinite(values)]
    tails = (1 - confidence) / 2, (1 + confidence) / 2
    low, high = np.quantile(values, tails) if len(values) else (math.nan, math.nan)
    return Difference(float(estimate), float(low), float(high), items)


def compare_analogies(
    baseline: AnalogyResult, other: AnalogyResult, confidence: float, section: str | None
) -> dict[str, Difference]:
    """Resample word pairs, not questions: those that share a pair stand or fall together."""
    both = (baseline.ranks > 0) & (other.ranks > 0)
    if section is not None:
        if section not in other.sections:
            raise ValueError(f"there is no section {section!r}, only {', '.join(other.sections)}")
        both &= [question.section == section for question in other.questions]
    old, new = baseline.ranks[both], other.ranks[both]
    gains = np.array([(new == 1).astype(float) - (old == 1), new - old])
    pairs: dict[frozenset[str], int] = {}
    words = (other.questions[number].words for number in np.flatnonzero(both))
    halves = (frozenset(half) for each in words for half in (each[:2], each[2:]))
    sides = np.array([pairs.setdefault(half, len(pairs)) for half in halves])
    random, resampled = np.random.default_rng(0), []
    for _ in range(N_RESAMPLES if len(pairs) >= MIN_ITEMS else 0):
        times = np.bincount(random.integers(len(pairs), size=len(pairs)), minlength=len(pairs))
        weights = times[sides[0::2]] * times[sides[1::2]]
        resampled.append(np.einsum("ij,j->i", gains, weights) / (weights.sum() or math.nan))
    estimates = gains.sum(axis=1) / (len(old) or math.nan)
    return {
        name: difference(estimates[i], [each[i] for each in resampled], len(old), confidence)
        for i, name in enumerate(("accuracy", "mean_rank"))
    }


def compare_similarity(
    baseline: SimilarityResult, other: SimilarityResult, confidence: float
) -> dict[str, Difference]:
    """Resample the rated pairs."""
    table = np.array([[pair.rating for pair in other.pairs], baseline.cosines, other.cosines])
    table = table[:, np.isfinite(table).all(axis=0)]
    n, random = table.shape[1], np.random.default_rng(0)

    def gain(columns: ArrayLike) -> float:
        ratings, old, new = np.take(table, np.asarray(columns), axis=1)
        return correlate(ratings, new, by_rank=True) - correlate(ratings, old, by_rank=True)

    resampled = [gain(random.integers(n, size=n)) for _ in range(N_RESAMPLES * (n >= MIN_ITEMS))]
    return {"spearman": difference(gain(np.arange(n)), resampled, n, confidence)}


def compare[Result: (AnalogyResult, SimilarityResult)](
    baseline: Result, other: Result, confidence: float = 0.95, section: str | None = None
) -> dict[str, Difference]:
    """Return `other` minus `baseline`: in `"accuracy"` and `"mean_rank"`, or in `"spearman"`.

    Both are results on one file; `section` picks one of its analogy sections. The interval covers
    the choice of questions, and not the seed of training.
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1; got {confidence}")
    if isinstance(other, AnalogyResult):
        if isinstance(baseline, AnalogyResult) and baseline.questions == other.questions:
            return compare_analogies(baseline, other, confidence, section)
    elif section is not None:
        raise ValueError("only analogies have sections")
    elif isinstance(baseline, SimilarityResult) and baseline.pairs == other.pairs:
        return compare_similarity(baseline, other, confidence)
    raise ValueError("the two results are not from the same test set")
