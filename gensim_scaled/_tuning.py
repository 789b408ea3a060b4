"""The settings that we choose for the user. docs/method.md gives the evidence for each."""

import math

import numpy as np
from numpy.typing import NDArray

MAX_STEP = 0.5  # the limit on one row's |rate * gradient| within a tile
TYPICAL_COUNT = 800  # a word seen this often in an epoch moves at the plain rate
PACE_RANGE = (0.5, 4.0)
MAX_CBOW_PACE = 2.0
BOOSTED_RATES = (0.025, 0.075)  # between these, paces above 1 fall to 1
CLIP_RATE = 0.025  # below this rate, a noise cell's step is clipped rather than its gradient
DECAY = 0.015
WALK_DECAY = 0.04  # added as evenness goes from a half to 1
SAVED_DECAY = 1 / 64
WIDE_WINDOW = 10
TILE = 32
MAX_WRITERS = 0.25  # the other threads that are expected to write a row while one trains a tile
LEAST_STEPS = 30_000  # in a whole run, for a word that skips some
# A row's drift is the steps that all ranks have taken on it since they merged it, times their rate.
DUE_DRIFT = 1.5
MAX_SUMMED_DRIFT = 2.0


def wideness(window: int) -> float:
    """Return how many times `WIDE_WINDOW` a window is, or 1 if it is no wider."""
    return max(window / WIDE_WINDOW, 1)


def count_noise_words(negative: int) -> int:
    """Return how many noise words an input word meets in a tile: 24 for 5 negatives, 40 for 25."""
    return 8 * round((10 + 6 * math.sqrt(negative)) / 8)


def noise_sets(negative: int, sg: bool, window: int) -> tuple[int, int]:
    """Return how many sets of noise words a tile draws, and the size of each.

    In CBOW a word serves a run of positions. If those take turns at different sets, it meets them
    all for the arithmetic of one. The wider the window, the more alike the positions' inputs are,
    and the more sets they need. In skip-gram a wide window gives each noise word more to stand for.
    """
    size = count_noise_words(negative)
    if sg:
        return 1, 8 * round(size / 8 * min(wideness(window), 4))
    return 2 if window < 8 else 4 if window < 16 else 8, size // 2


def output_spread(vector_size: int, sg: bool, window: int) -> float:
    """Return the bound of the starting outputs, which gives rows of length 0.35 at any size.

    A wide CBOW window moves the inputs far faster than the outputs. They would then learn the
    random outputs by heart, so those start smaller.
    """
    return 0.6 / math.sqrt(vector_size) / (1 if sg else wideness(window))


def restraint(epochs: int) -> float:
    """Return how much more to hold back a long run, which would learn rare words' noise."""
    return min(max(epochs / 5, 1), 3)


def paces(
    frequencies: NDArray[np.float64],
    evenness: float,
    sg: bool,
    window: int,
    epochs: int,
    alpha: float,
) -> NDArray[np.float64]:
    """Return each word's multiple of the learning rate, given how often an epoch trains it.

    Rare words get few steps, so these are longer; common ones shorter, which damps their noise.
    Where counts are low throughout, as invented ones often are, a token's usual count is typical.
    CBOW's mean of several words is shorter than their rows, which longer steps make up for.
    A user who has raised `alpha` has made the steps long already.
    """
    typical = min(TYPICAL_COUNT / restraint(epochs) ** 3, frequencies.mean() / evenness)
    paces: NDArray[np.float64] = ((typical + 1e-9) / (frequencies + 1e-9)) ** 0.25
    paces = paces.clip(*PACE_RANGE)
    paces *= 1 if sg else min(math.sqrt(window), MAX_CBOW_PACE)
    return np.minimum(paces, paces ** np.interp(alpha, BOOSTED_RATES, (1, 0)))


def evenness(frequencies: NDArray[np.float64]) -> float:
    """Return the words' perplexity over their number: near 0 in text, near 1 in random walks."""
    shares = (frequencies + 1e-9) / (frequencies + 1e-9).sum()
    return math.exp(-np.sum(shares * np.log(shares))) / len(shares)


def weight_decay(evenness: float, window: int, epochs: int) -> float:
    """Return the decay for each pair.

    Decay drops the weak directions of the fit. In walks those are the accidents of the graph; in
    text they are fine shades of meaning. Over a wide window every direction is weak.
    """
    decay = DECAY * min(evenness * restraint(epochs), 1) + WALK_DECAY * max(2 * evenness - 1, 0)
    return decay / wideness(window)


def decay_period(decay: float) -> int:
    """Return for how many tiles a slight decay is saved up, as it takes a pass over their rows."""
    return max(int(SAVED_DECAY / max(decay, SAVED_DECAY / 8)), 1)


def window_weights(window: int, reach: int, sg: bool, evenness: float) -> NDArray[np.float64]:
    """Return a neighbour's weight at each distance from 1 to `reach`, if windows shrink.

    word2vec's weights fall in a line. In text the nearest words say most, so skip-gram's fall as
    1 / distance instead, with the same total. A wide window is meant to cover a whole basket.
    """
    distances = np.arange(1, reach + 1)
    weights: NDArray[np.float64] = (window - distances + 1) / window
    if sg and window < 2 * WIDE_WINDOW:
        steep = (window + 1) / 2 / distances / np.sum(1 / np.arange(1, window + 1))
        weights += (steep - weights) * (1 - evenness) * min(2 - window / WIDE_WINDOW, 1)
    return weights


def write_chances(uses: NDArray[np.float64], n_threads: int) -> NDArray[np.float32]:
    """Return the share of tiles in which each word moves, up to the last that ever rests.

    A row that many threads write at once passes from cache to cache, and their steps, which all
    start from one old value, overshoot. Such a word has more steps than it needs, so it skips some.
    `uses` are the words' counts in the whole run.
    """
    if n_threads == 1:
        return np.zeros(0, np.float32)
    n_tiles = uses.sum() / TILE
    n_steps = max(n_tiles * MAX_WRITERS / (n_threads - 1), LEAST_STEPS)
    busy = np.flatnonzero(uses > n_steps)
    first = uses[: busy[-1] + 1 if len(busy) else 0]
    return np.array(n_steps / np.maximum(first, n_steps), np.float32)


def copy_period(n_threads: int) -> int:
    """Return how often a thread may train its copy of a tree node before the others see that.

    Their unseen steps add up, so there are no more than 128 in all. 0 means that none is copied.
    """
    return min(16, 128 // n_threads)


def batch_size(vector_size: int, window: int, negative: int) -> int:
    """Return the tokens in a batch: enough to hide the hand-over, and at least gensim's job."""
    cost = vector_size * (2 * window + count_noise_words(negative))
    return min(max(200_000_000 // cost, 10_000), 100_000)


def leg_words(n_words: int, n_ranks: int) -> int:
    """Return how many words a rank trains between two exchanges, given an epoch's."""
    return max(math.ceil(n_words / (n_ranks * min(8 * n_ranks, 128))), 1000)


def merge_factors(
    summed_squares: NDArray[np.float32],
    squared_sums: NDArray[np.float32],
    drifts: NDArray[np.float64],
) -> NDArray[np.float32]:
    """Return what to multiply the sum of the ranks' changes to each row by.

    Small changes add up, as they would in one process. Large ones each make the same correction, so
    their sum overshoots. The ratio of squares gives the mean of changes that are alike, and the sum
    of those at right angles.
    """
    squared_sums = np.maximum(squared_sums, 1e-30)
    if_small = np.minimum(MAX_SUMMED_DRIFT / np.maximum(drifts, 1e-9), squared_sums**-0.5)
    return np.array(np.maximum(summed_squares / squared_sums, if_small).clip(max=1), np.float32)
