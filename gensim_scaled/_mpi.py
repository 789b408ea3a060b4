"""A cluster of MPI ranks, on mpi4py. Importing this starts MPI."""

import atexit
import contextlib
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any, NoReturn

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

from gensim_scaled._cluster import Cluster, launched_size

EAGER_SECONDS = 0.002  # how long a wait polls without sleeping
MAX_NAP_SECONDS = 0.002

clusters: dict[int, Cluster] = {}  # by communicator


def wait(request: MPI.Request) -> None:
    """Wait without holding a core, as MPI's own waits do, and so that Ctrl-C is seen."""
    start = time.perf_counter()
    while not request.Test():
        waited = time.perf_counter() - start
        if waited < EAGER_SECONDS:
            os.sched_yield()
        else:
            time.sleep(min(waited / 50, MAX_NAP_SECONDS))


class MpiCluster(Cluster):
    """Two or more ranks. One that fails or leaves ends them all, as they would wait for ever."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        self.comm, request = comm.Idup()  # keeps our messages apart from the user's
        wait(request)
        self.rank, self.size = comm.rank, comm.size
        host = self.comm.Split_type(MPI.COMM_TYPE_SHARED)
        threads = MPI.Query_thread() >= MPI.THREAD_SERIALIZED
        self.spans_hosts = host.size < self.size and threads
        n_usable = os.process_cpu_count() or 1  # fewer than the host's if the launcher binds ranks
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        n_sharing = sum(bool(cores & others) for others in host.allgather(cores))
        self.own_cores = max(n_usable // n_sharing, 1)
        host.Free()
        self.report, sys.excepthook = sys.excepthook, self.fail
        atexit.register(self.leave)

    def fail(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> NoReturn:
        """Report an error, and end the job."""
        try:
            error.add_note(f"on MPI rank {self.rank} of {self.size}")
            self.report(kind, error, trace)
            sys.stdout.flush()
            sys.stderr.flush()
            time.sleep(0.2)  # the launcher drops output that it has not yet passed on
        finally:
            self.comm.Abort(1)
            os._exit(1)  # some libraries return from that

    def leave(self) -> None:
        """Check, as the program ends, that no other rank is still waiting for this one."""
        if not MPI.Is_finalized():
            with self.guarded():
                self.agree("the program's end")

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.fail(type(error), error, error.__traceback__)

    def agree(self, step: str, *facts: object) -> None:
        own = np.array([zlib.crc32(ascii(each).encode()) for each in (step, facts)], np.int64)
        same_step, same_facts = self.total(own.copy()) == self.size * own
        if not same_step:
            raise RuntimeError(
                f"this rank has come to {step}, and another has not: every rank must make the same "
                "calls to build_vocab and train"
            )
        if not same_facts:
            raise ValueError(f"the ranks differ in their corpus, vocabulary or settings for {step}")

    def total[Array: NDArray[Any]](self, array: Array) -> Array:
        wait(self.comm.Iallreduce(MPI.IN_PLACE, array, MPI.SUM))
        return array

    def union(self, bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
        wait(self.comm.Iallreduce(MPI.IN_PLACE, bits, MPI.BOR))
        return bits

    def copy_from_root(self, array: NDArray[Any]) -> None:
        wait(self.comm.Ibcast(array))

    def from_root[Value](self, value: Value) -> Value:
        wait(self.comm.Ibarrier())
        found: Value = self.comm.bcast(value)
        return found

    def fold[Value](self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        wait(self.comm.Ibarrier())
        merged: Value = self.comm.allreduce(value, merge)
        return merged


def cluster_of(mpi: Any) -> Cluster:
    """Return the cluster of a communicator, or of the whole job for True."""
    comm = MPI.COMM_WORLD if mpi is True else mpi
    if not isinstance(comm, MPI.Intracomm):
        raise TypeError(f"mpi must be True, False or an mpi4py communicator; got {mpi!r}")
    if mpi is True and comm.size == 1 < launched_size():
        raise RuntimeError(
            f"{launched_size()} processes were started, but MPI sees this one alone: start them "
            "with the launcher of the MPI library that mpi4py uses, or with srun's --mpi option"
        )
    if comm.handle not in clusters:
        clusters[comm.handle] = MpiCluster(comm) if comm.size > 1 else Cluster()
    return clusters[comm.handle]
