"""Run five packages that use gensim's Word2Vec, as they are and after gensim_scaled.patch().

Their inputs are generated, with known groups. The score is the share of each item's ten nearest
neighbours that are in its own group. docs/benchmarks.md says how to install the packages.
"""

import argparse
import contextlib
import functools
import io
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from typing import Any

import gensim.models
import networkx as nx
import numpy as np
from compare import print_table

import gensim_scaled

N_GROUPS, GROUP_SIZE, WORKERS = 10, 50, 2
N_ITEMS = N_GROUPS * GROUP_SIZE


def graph(seed: int) -> nx.Graph:
    """Return a graph in which a node has about six edges within its group, and six outside."""
    return nx.planted_partition_graph(N_GROUPS, GROUP_SIZE, 6 / GROUP_SIZE, 6 / N_ITEMS, seed)


def in_order(wv: Any) -> Any:
    """Return the nodes' vectors, by node number."""
    return wv[[str(node) for node in range(N_ITEMS)]]


def run_node2vec(seed: int) -> Any:
    """Embed the graph with the arguments of node2vec's README, but fewer walks."""
    from node2vec import Node2Vec

    walks = Node2Vec(graph(seed), dimensions=64, walk_length=30, num_walks=20, quiet=True)
    return in_order(walks.fit(window=10, min_count=1, batch_words=4, workers=WORKERS).wv)


def run_pecanpy(seed: int) -> Any:
    """Embed the graph with PecanPy's defaults."""
    # Its annotations library names aliases that numpy 2 has dropped.
    dropped = "bool8 bytes0 cfloat clongfloat complex_ float_ int0 longcomplex longfloat object0"
    for name in f"{dropped} singlecomplex str0 string_ uint0 unicode_ void0".split():
        setattr(np, name, np.generic)
    from pecanpy.pecanpy import SparseOTF

    with tempfile.NamedTemporaryFile() as edges:
        nx.write_edgelist(graph(seed), edges.name, delimiter="\t", data=False)
        walker = SparseOTF(workers=WORKERS, random_state=seed)
        walker.read_edg(edges.name, weighted=False, directed=False)
    return walker.embed()[np.argsort(np.array(walker.nodes, int))]


def run_fastnode2vec(seed: int) -> Any:
    """Embed the graph with fastnode2vec, which subclasses Word2Vec."""
    from fastnode2vec import Graph, Node2Vec

    edges = [(str(a), str(b)) for a, b in graph(seed).edges]
    network = Graph(edges, directed=False, weighted=False, verbose=False)
    model = Node2Vec(network, dim=64, walk_length=80, window=10, workers=WORKERS)
    model.train(epochs=10, verbose=False)
    return in_order(model.wv)


def run_karateclub(method: str, seed: int) -> Any:
    """Embed the graph with one of Karate Club's methods, at its defaults."""
    import karateclub

    model = getattr(karateclub, method)(workers=WORKERS, seed=seed)
    model.fit(graph(seed))
    return model.get_embedding()


def run_spec2vec(seed: int) -> Any:
    """Embed mass spectra, a fifth of whose peaks come from their group's own set."""
    from matchms import Spectrum
    from spec2vec import SpectrumDocument, calc_vector
    from spec2vec.model_building import train_new_word2vec_model

    rng = np.random.default_rng(seed)
    masses = np.linspace(50, 1000, 3000)
    documents = []
    for own in rng.choice(masses, (N_GROUPS, 100)).repeat(GROUP_SIZE, axis=0):
        peaks = np.unique([*rng.choice(own, 12), *rng.choice(masses, 48)])
        documents.append(SpectrumDocument(Spectrum(peaks, np.ones(len(peaks)), {}, False)))
    model = train_new_word2vec_model(documents, iterations=15, workers=WORKERS, seed=seed)
    return np.array([calc_vector(model, document) for document in documents])


PACKAGES: dict[str, Callable[[int], Any]] = {
    "node2vec": run_node2vec,
    "pecanpy": run_pecanpy,
    "fastnode2vec": run_fastnode2vec,
    "karateclub DeepWalk": functools.partial(run_karateclub, "DeepWalk"),
    "karateclub Walklets": functools.partial(run_karateclub, "Walklets"),
    "spec2vec": run_spec2vec,
}


def measure(name: str, patched: bool, seed: int) -> tuple[float, float, float]:
    """Return the seconds in `train`, the seconds in all, and the score."""
    stock, spent = gensim.models.Word2Vec, []
    plain_train = stock.train

    def timed_train(model: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(model, gensim_scaled.Word2Vec) != patched:
            raise RuntimeError(f"{name} trained on the wrong class")
        start = time.perf_counter()
        counts = plain_train(model, *args, **kwargs)
        spent.append(time.perf_counter() - start)
        return counts

    stock.train = timed_train
    if patched:
        gensim_scaled.patch()
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        vectors = PACKAGES[name](seed)
    seconds = time.perf_counter() - start
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argsort(-unit @ unit.T)[:, 1:11]
    same_group = nearest // GROUP_SIZE == np.arange(N_ITEMS)[:, None] // GROUP_SIZE
    return sum(spent), seconds, float(same_group.mean())


def main() -> None:
    """Run each package both ways, each time in a new process, and print the medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", choices=PACKAGES)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    rows = []
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name in arguments.packages or PACKAGES:
            print(name, file=sys.stderr)
            pairs = [
                [pool.submit(measure, name, patched, seed).result() for patched in (False, True)]
                for seed in range(arguments.rounds)
            ]
            rows.append(
                {
                    "Package": name,
                    "Speed-up of training": f"{median(a[0] / b[0] for a, b in pairs):.1f}",
                    "Of the whole run": f"{median(a[1] / b[1] for a, b in pairs):.1f}",
                    "Score on gensim": f"{median(a[2] for a, _ in pairs):.3f}",
                    "Patched": f"{median(b[2] for _, b in pairs):.3f}",
                }
            )
    print_table(rows)


if __name__ == "__main__":
    main()
