"""Runs worker threads so that an error in any of them, or Ctrl-C, stops them all."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from queue import Queue, ShutDown
from typing import Any


def count_workers(workers: int) -> int:
    """Return the number of threads that a `workers` setting asks for."""
    if workers == -1:
        return os.process_cpu_count() or 1
    if workers < 1:
        raise ValueError(f"workers must be at least 1, or -1 for all usable cores; got {workers}")
    return int(workers)


@contextlib.contextmanager
def counted_workers(model: Any) -> Iterator[None]:
    """Give `model.workers` a plain number for gensim's own loops, which would hang on -1."""
    setting, model.workers = model.workers, count_workers(model.workers)
    try:
        yield
    finally:
        model.workers = setting


def run_together(
    lead: Callable[[], object], tasks: Sequence[Callable[[], object]], abort: Callable[[], object]
) -> None:
    """Run `lead` here and each task in a thread, wait for all, and raise the first error.

    `abort` must make the others end soon, if need be by shutting down a queue that they wait on.
    """
    errors: list[BaseException] = []

    def guard(task: Callable[[], object]) -> None:
        try:
            task()
        except BaseException as error:
            if not (errors and isinstance(error, ShutDown)):
                errors.append(error)
            abort()

    threads = [threading.Thread(target=guard, args=(task,), daemon=True) for task in tasks]

    def join() -> None:
        for thread in threads:
            if thread.ident is not None:
                thread.join()

    def conduct() -> None:
        for thread in threads:
            thread.start()
        lead()
        join()

    guard(conduct)
    join()
    if errors:
        raise errors[0]


def share_out[Job](
    jobs: Iterable[Job],
    work: Callable[[Iterator[Job]], object],
    n_workers: int,
    queue_factor: int = 2,
    halt: Callable[[], object] = lambda: None,
) -> None:
    """Read jobs on this thread, while `work` runs on each worker's share of them."""
    queue: Queue[Job] = Queue(max(queue_factor, 1) * n_workers)

    def feed() -> None:
        for job in jobs:
            queue.put(job)
        queue.shutdown()

    def take() -> Iterator[Job]:
        with contextlib.suppress(ShutDown):
            while True:
                yield queue.get()

    def abort() -> None:
        queue.shutdown(immediate=True)
        halt()

    run_together(feed, [lambda: work(take())] * n_workers, abort)
