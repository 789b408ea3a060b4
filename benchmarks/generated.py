"""Made-up graphs and click streams, whose truth is known, each with a score for its vectors."""

from collections.abc import Callable

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

type Problem = tuple[list[list[str]], Callable[[KeyedVectors], dict[str, float]]]

N_NEAREST = 10


def nearest(wv: KeyedVectors) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the items that have vectors, and each one's nearest others by cosine."""
    items, units = np.array(wv.index_to_key, np.int64), wv.get_normed_vectors()
    cosines = units @ units.T
    np.fill_diagonal(cosines, -2)
    return items, items[np.argpartition(-cosines, N_NEAREST)[:, :N_NEAREST]]


def walks(n_nodes: int = 2000, n_groups: int = 20, length: int = 40) -> Problem:
    """Ten walks from each node of a graph with uneven degrees, and half its edges within groups.

    The score is the share of a node's nearest neighbours that are in its group.
    """
    random, size = np.random.default_rng(0), n_nodes // n_groups
    starts = np.repeat(np.arange(n_nodes), (3 + 2 * random.pareto(2, n_nodes)).astype(int))
    inside = starts // size * size + random.integers(size, size=len(starts))
    ends = np.where(random.random(len(starts)) < 0.5, inside, random.permutation(starts))
    edges = sparse.csr_array((np.ones(len(starts)), (starts, ends)), (n_nodes, n_nodes))
    edges += edges.T
    steps = [random.permutation(10 * n_nodes) % n_nodes]
    for _ in range(length - 1):
        choices = random.integers(edges.indptr[steps[-1]], edges.indptr[steps[-1] + 1])
        steps.append(edges.indices[choices])

    def score(wv: KeyedVectors) -> dict[str, float]:
        nodes, near = nearest(wv)
        return {"Neighbours": 100 * np.mean(near // size == nodes[:, None] // size)}

    return np.transpose(steps).astype(str).tolist(), score


def clicks(n_items: int = 4000, n_visits: int = 60_000, n_tests: int = 30_000) -> Problem:
    """Visits of 2 to 20 clicks. Each goes to a popular item like the last, or at times any other.

    The score is how often the next click of a new visit is among the last item's nearest.
    """
    random = np.random.default_rng(0)
    traits = random.normal(size=(n_items, 8))
    traits /= np.linalg.norm(traits, axis=1, keepdims=True)
    popularity = np.arange(10, n_items + 10) ** -0.8
    popularity /= popularity.sum()
    chances = popularity * np.exp(15 * traits @ traits.T)
    np.fill_diagonal(chances, 0)
    chances = 0.85 * chances / chances.sum(axis=1, keepdims=True) + 0.15 * popularity
    running = chances.cumsum()  # item i's row runs from i to i + 1
    steps = [random.choice(n_items, n_visits + n_tests, p=popularity)]
    for _ in range(19):
        steps.append(running.searchsorted(steps[-1] + random.random(len(steps[-1]))) % n_items)
    last, following = steps[2][n_visits:], steps[3][n_visits:]

    def score(wv: KeyedVectors) -> dict[str, float]:
        items, near = nearest(wv)
        offered = np.full((n_items, N_NEAREST), -1)
        offered[items] = near
        return {"Next item": 100 * np.mean((offered[last] == following[:, None]).any(axis=1))}

    visits = np.transpose(steps)[:n_visits].astype(str).tolist()
    lengths = 1 + random.geometric(0.15, n_visits)
    return [visit[:length] for visit, length in zip(visits, lengths, strict=True)], score
