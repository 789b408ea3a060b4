"""Embed a graph's nodes from random walks, and see whether its communities come back.

Baskets and click streams work the same way: any hashable item is a token, with no need for text.
"""

from collections.abc import Iterator

import numpy as np

from gensim_scaled import Word2Vec

N_NODES, GROUP_SIZE = 1000, 50


class Walks:
    """Ten walks from each node. As an object, not a generator, it can be read in every epoch."""

    def __init__(self, edges: np.ndarray) -> None:
        self.neighbours = [np.flatnonzero(row).tolist() for row in edges]
        self.random = np.random.default_rng(0)

    def __iter__(self) -> Iterator[list[int]]:
        for start in self.random.permutation(10 * N_NODES) % N_NODES:
            walk = [int(start)]
            for draw in self.random.random(30).tolist():
                if choices := self.neighbours[walk[-1]]:
                    walk.append(choices[int(draw * len(choices))])
            yield walk


group = np.arange(N_NODES) // GROUP_SIZE
chances = np.where(group[:, None] == group, 0.2, 0.004)
edges = np.triu(np.random.default_rng(1).random(chances.shape) < chances, 1)

wv = Word2Vec(Walks(edges | edges.T), sg=1, vector_size=32, min_count=1, sample=0, epochs=2).wv

nearest = np.array([wv.most_similar(node, topn=1)[0][0] for node in range(N_NODES)])
print("Nearest to node 0:", *dict(wv.most_similar(0, topn=5)))
print(f"{np.mean(group[nearest] == group):.0%} of nodes are nearest to one of their own community")
