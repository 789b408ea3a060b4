"""Merges the changes that several ranks have made to their copies of the weights.

A row is merged once the ranks together have trained it by a set amount: a common word's after
every leg, and a rare word's a few times an epoch.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from gensim_scaled import _tuning
from gensim_scaled._cluster import Cluster
from gensim_scaled._epoch import Epoch
from gensim_scaled._native import changes
from gensim_scaled._tables import Floats, read_frequencies

CHUNK_BYTES = 1 << 22  # a message's size, whatever the table's


def loaded_tables(epoch: Epoch) -> Iterator[tuple[Floats, NDArray[np.float64] | float]]:
    """Yield each array that training changes, with each row's steps for a word of text."""
    model, tables = epoch.model, epoch.tables
    n_pairs = float(tables.window + 1 if tables.shrink_windows else 2 * tables.window)
    if model.corpus_count and model.corpus_total_words > model.corpus_count:
        n_pairs = min(n_pairs, model.corpus_total_words / model.corpus_count)
    steps = (
        read_frequencies(model, tables.keep) * n_pairs / max(model.wv.expandos["count"].sum(), 1e-9)
    )
    if tables.tree:
        by_node = np.repeat(steps, np.diff(tables.tree.starts))
        yield tables.tree.syn1, np.bincount(tables.tree.nodes, by_node, len(steps))
    if tables.noise:
        steps = steps * tables.words[:, 1]
        yield tables.noise.syn1neg, steps
        if tables.noise.normalisers is not None:
            yield tables.noise.normalisers, steps
    yield tables.vectors, steps
    if tables.senses and len(tables.senses.senses):
        yield tables.senses.senses, steps.max()
        yield tables.senses.sememes, steps.max()


class Replica:
    """One table, beside a copy of it as all ranks last agreed on it. They start from rank 0's."""

    def __init__(self, cluster: Cluster, array: Floats, steps: NDArray[np.float64] | float) -> None:
        self.cluster, self.table, self.steps = cluster, array.reshape(len(array), -1), steps
        for chunk in np.array_split(self.table, array.nbytes // CHUNK_BYTES + 1):
            cluster.copy_from_root(chunk)
        self.agreed = np.array(self.table)
        # Each row's steps, times their rate, since it was merged. Uneven starts spread the merges.
        self.drift = np.arange(len(array)) * 0.618034 % 1 * _tuning.DUE_DRIFT

    def merge(self, least_drift: float) -> None:
        """Add up the ranks' changes to each row that is due, and apply them everywhere."""
        due, size = np.flatnonzero(self.drift >= least_drift), self.table.shape[1]
        flags = self.cluster.union(np.packbits(changes.find(self.table, self.agreed, due)))
        changed = due[np.flatnonzero(np.unpackbits(flags))]
        n_rows = min(len(changed), CHUNK_BYTES // (4 * size)) + 1
        seen = np.empty((n_rows, size), np.float32)
        message = np.empty((n_rows, size + 1), np.float32)
        for start in range(0, len(changed), n_rows):
            rows = changed[start : start + n_rows]
            sums = message[: len(rows)]
            changes.pack(self.table, self.agreed, rows, seen, sums)
            self.cluster.total(sums)
            with np.errstate(under="ignore"):
                squares = np.einsum("ij,ij->i", sums[:, :size], sums[:, :size])
                factors = _tuning.merge_factors(sums[:, size], squares, self.drift[rows])
            changes.apply(self.table, self.agreed, rows, seen, sums, factors)
        self.drift[due] = 0


class Exchange:
    """An epoch's merging of all its tables. A lone process has nothing to merge."""

    def __init__(self, cluster: Cluster, epoch: Epoch) -> None:
        self.cluster, self.epoch, self.n_words = cluster, epoch, epoch.totals.raw_words
        tables = loaded_tables(epoch) if cluster.size > 1 else ()
        self.replicas = [Replica(cluster, *each) for each in tables]

    def advance(self) -> None:
        """Count the training that the epoch's totals have gained. They must be every rank's too."""
        amount = (self.epoch.totals.raw_words - self.n_words) * self.epoch.scheduled_rate()
        self.n_words = self.epoch.totals.raw_words
        for replica in self.replicas:
            replica.drift += amount * replica.steps

    def settle(self, least_drift: float = -np.inf) -> None:
        """Merge rows, by default all. If no worker is running, the ranks are then alike in them."""
        with self.cluster.guarded():
            for replica in self.replicas:
                replica.merge(least_drift)

    def beside[Result](self, train: Callable[[], Result]) -> Result:
        """Merge the rows that are due while training goes on, which hides a network's delay.

        Ranks on one host have no such delay, and the merge would only compete for their cores.
        """
        if not self.cluster.spans_hosts:
            self.settle(_tuning.DUE_DRIFT)
            return train()
        with ThreadPoolExecutor(1) as pool, self.cluster.guarded():
            pool.submit(self.settle, _tuning.DUE_DRIFT)
            return train()
