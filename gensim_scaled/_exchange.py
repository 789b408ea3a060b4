"""Merges the changes that several ranks have made to their copies of the weights."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from gensim_scaled import _tuning
from gensim_scaled._cluster import Cluster
from gensim_scaled._native import changes

type Floats = NDArray[np.float32]

CHUNK_BYTES = 1 << 22  # a message's size, whatever the table's


class Exchange:
    """Keeps the weights as all ranks last agreed on them, beside this rank's own.

    It starts by giving every rank the weights of rank 0. A lone process has nothing to exchange.
    """

    def __init__(self, cluster: Cluster, arrays: Iterable[Floats]) -> None:
        self.cluster, self.owed = cluster, False
        self.tables = [each.reshape(len(each), -1) for each in arrays if cluster.size > 1]
        for table in self.tables:
            for chunk in np.array_split(table, table.nbytes // CHUNK_BYTES + 1):
                cluster.copy_from_root(chunk)
        self.agreed = [np.array(table) for table in self.tables]

    def owe(self) -> None:
        """Note that there are changes to exchange."""
        self.owed = bool(self.tables)

    def settle(self) -> None:
        """Exchange them now. Unless workers are running, all ranks then have the same weights."""
        if self.owed:
            for table, agreed in zip(self.tables, self.agreed, strict=True):
                self.merge(table, agreed)
        self.owed = False

    def beside[Result](self, train: Callable[[], Result]) -> Result:
        """Exchange them while training goes on, which hides a network's delay.

        Ranks on one host have no such delay, and the exchange would only compete for their cores.
        """
        if not (self.owed and self.cluster.spans_hosts):
            self.settle()
            return train()

        def settle() -> None:
            with self.cluster.guarded():
                self.settle()

        with ThreadPoolExecutor(1) as pool, self.cluster.guarded():
            pool.submit(settle)
            return train()

    def merge(self, table: Floats, agreed: Floats) -> None:
        """Add up the changes to each row that any rank has changed, and apply them everywhere."""
        flags = self.cluster.union(np.packbits(changes.find(table, agreed)))
        changed = np.flatnonzero(np.unpackbits(flags))
        size = table.shape[1]
        n_rows = min(len(changed), CHUNK_BYTES // (4 * size)) + 1
        seen = np.empty((n_rows, size), np.float32)
        message = np.empty((n_rows, size + 1), np.float32)
        for start in range(0, len(changed), n_rows):
            rows = changed[start : start + n_rows]
            sums = message[: len(rows)]
            changes.pack(table, agreed, rows, seen, sums)
            self.cluster.total(sums)
            with np.errstate(under="ignore"):
                squares = np.einsum("ij,ij->i", sums[:, :size], sums[:, :size])
                factors = _tuning.merge_factors(sums[:, size], squares)
            changes.apply(table, agreed, rows, seen, sums, factors)
