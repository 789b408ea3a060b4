"""The processes that train one model: this one alone, or the ranks of an MPI job."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# What MPICH and Intel MPI, Open MPI, MVAPICH and srun tell each process that they start.
SIZE_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


class Cluster:
    """A lone process. All ranks of a larger cluster must call each method together."""

    rank, size, spans_hosts = 0, 1, False
    own_cores = -1  # a `workers` setting that leaves the host's other ranks their share

    def guarded(self) -> contextlib.AbstractContextManager[None]:
        """Return a block in which an error ends every rank. Any rank may enter it alone."""
        return contextlib.nullcontext()

    def agree(self, step: str, *facts: object) -> None:
        """Check that every rank has come to this step, with these facts."""

    def total[Array: NDArray[Any]](self, array: Array) -> Array:
        """Add up the ranks' arrays, in place."""
        return array

    def union(self, bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Set each bit that is set on any rank, in place."""
        return bits

    def copy_from_root(self, array: NDArray[Any]) -> None:
        """Give an array the contents that it has on rank 0."""

    def from_root[Value](self, value: Value) -> Value:
        """Return rank 0's value."""
        return value

    def fold[Value](self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        """Return all the ranks' values, merged."""
        return value


def launched_size() -> int:
    """Return how many processes an MPI launcher has started, this one among them; 1 if none has."""
    return next((int(os.environ[name]) for name in SIZE_VARIABLES if name in os.environ), 1)


def join(mpi: Any) -> Cluster:
    """Return the cluster for a model's `mpi` setting: None or False, True, or a communicator."""
    if mpi is None or mpi is False:
        return Cluster()
    try:
        from gensim_scaled._mpi import cluster_of
    except (ImportError, RuntimeError) as error:  # the second if mpi4py finds no MPI library
        raise ImportError(
            "training with MPI needs mpi4py and an MPI library: install gensim-scaled[mpi], and "
            f"the mpich package if this machine has no MPI ({str(error).splitlines()[0]})"
        ) from error
    return cluster_of(mpi)
