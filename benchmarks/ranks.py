"""Train on the ranks of an MPI job, and print the accuracy, the time and the traffic.

mpiexec -n 8 python benchmarks/ranks.py CORPUS
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from compare import SETTINGS, print_table
from gensim.test.utils import datapath
from scores import all_scores

from gensim_scaled import Word2Vec, _cluster, _tuning


def main() -> None:
    """Train once. The options that replace a rule of ours show what that rule is worth."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path)
    add("--settings", choices=SETTINGS, default="paper")
    add("--workers", type=int, default=1)
    add("--seed", type=int, default=1)
    add("--merge", choices=["ours", "mean", "sum"], default="ours")
    add("--overlap", action=argparse.BooleanOptionalAction, help="default: between hosts")
    options = parser.parse_args()

    cluster, n_bytes = _cluster.join(True), 0
    if options.overlap is not None:
        cluster.spans_hosts = options.overlap
    if options.merge != "ours":
        factor = 1 / cluster.size if options.merge == "mean" else 1
        _tuning.merge_factors = lambda squares, *_: np.full_like(squares, factor)
    plain_total = cluster.total

    def counted_total(array: Any) -> Any:
        nonlocal n_bytes
        n_bytes += array.nbytes
        return plain_total(array)

    cluster.total = counted_total
    settings = SETTINGS[options.settings][0] | {"workers": options.workers, "seed": options.seed}
    start = time.perf_counter()
    model = Word2Vec(corpus_file=options.corpus, mpi=True, **settings)
    seconds = time.perf_counter() - start
    if model.mpi_rank == 0:
        per_word = n_bytes / (model.epochs * model.corpus_total_words)
        row = {"Ranks": cluster.size, "Workers": options.workers, "Merge": options.merge}
        row |= {"Seconds": f"{seconds:.1f}", "Bytes all-reduced per word": f"{per_word:.1f}"}
        pairs = [Path(datapath("wordsim353.tsv"))]
        print_table([row | all_scores(model.wv, Path(datapath("questions-words.txt")), pairs)])


if __name__ == "__main__":
    main()
