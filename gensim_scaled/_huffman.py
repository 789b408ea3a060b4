"""Builds gensim's Huffman tree, with the same choices among equal counts, a level at a time."""

import heapq
import itertools
import logging

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

logger = logging.getLogger("gensim.models.word2vec")


class Weight(float):
    """A node's count. The heap compares nothing else, as gensim's does not."""

    __slots__ = ("node",)
    node: int


def join_nodes(counts: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the two children of each inner node. Words are numbered first, and the root last."""
    heap = list(map(Weight, counts.tolist()))
    for node, weight in enumerate(heap):
        weight.node = node
    heapq.heapify(heap)
    children = []
    for node in range(len(counts), 2 * len(counts) - 1):
        left, right = heapq.heappop(heap), heapq.heappop(heap)
        children += [left.node, right.node]
        joined = Weight(left + right)
        joined.node = node
        heapq.heappush(heap, joined)
    return np.reshape(children, (-1, 2))


def assign_paths(wv: KeyedVectors) -> None:
    """Give each word the inner nodes above it, from the root (`point`), and its turns (`code`)."""
    n_words = len(wv)
    if n_words < 2:
        return
    logger.info("constructing a huffman tree from %i words", n_words)
    children = join_nodes(np.asarray(wv.expandos["count"], np.float64))
    root = 2 * n_words - 2
    parents, turns = np.zeros(root + 1, np.intp), np.zeros(root + 1, np.uint8)
    parents[children], turns[children] = np.arange(n_words, root + 1)[:, None], [0, 1]
    depths, level = np.zeros(root + 1, np.intp), np.array([root])
    while len(level := level[level >= n_words]):
        level = children[level - n_words].ravel()
        depths[level] = depths[parents[level]] + 1

    ends = np.cumsum(depths[:n_words])
    points, codes = np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.uint8)
    nodes, places = np.arange(n_words), ends - 1
    while len(nodes):  # climb from all the words at once
        codes[places], nodes = turns[nodes], parents[nodes]
        points[places] = nodes - n_words
        nodes, places = nodes[nodes != root], places[nodes != root] - 1
    spans = list(itertools.starmap(slice, itertools.pairwise([0, *ends.tolist()])))
    for name, flat in (("code", codes), ("point", points)):
        wv.expandos[name] = np.fromiter(map(flat.__getitem__, spans), object, n_words)
    logger.info("built huffman tree with maximum node depth %i", depths.max())
