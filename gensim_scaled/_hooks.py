"""Trains through gensim's own job loop, for subclasses that override a step of it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from queue import Queue
from typing import TYPE_CHECKING, Any

from gensim.models.word2vec_corpusfile import CythonVocab

from gensim_scaled._threads import counted_workers, run_together

if TYPE_CHECKING:
    from gensim_scaled._corpus_file import FileName
    from gensim_scaled._epoch import Epoch
    from gensim_scaled._shares import Sentences

# Our loop batches by other rules, and never calls most of these.
JOB_HOOKS = (
    "_do_train_job",
    "_get_next_alpha",
    "_job_producer",
    "_log_epoch_progress",
    "_raw_word_count",
    "_worker_loop",
)
FILE_HOOKS = ("_do_train_epoch", "_log_epoch_progress", "_worker_loop_corpusfile")


def overridden(model: object, base: type, names: Iterable[str]) -> bool:
    """Return whether a subclass, or the instance itself, replaces any of these methods."""
    return any(
        getattr(getattr(model, name), "__func__", None) is not getattr(base, name) for name in names
    )


def run_loop(
    epoch: Epoch,
    produce: Callable[[], object],
    workers: list[Callable[[], object]],
    jobs: Queue[Any] | None,
    reports: Queue[Any],
    report_delay: float,
) -> tuple[int, int, int]:
    """Run a producer, workers and gensim's progress log, so that an error in any stops them all."""
    model = epoch.model
    result: list[tuple[int, int, int]] = []

    def log() -> None:
        totals = (epoch.total_examples, epoch.total_words)
        result.append(
            model._log_epoch_progress(reports, jobs, epoch.number, *totals, report_delay, not jobs)
        )

    def abort() -> None:
        for queue in filter(None, (jobs, reports)):
            queue.shutdown(immediate=True)
        epoch.halt()

    with counted_workers(model):
        run_together(produce, [log, *workers], abort)
    epoch.check_not_empty(result[0][2])
    return result[0]


def run_job_loop(
    epoch: Epoch, sentences: Sentences, queue_factor: int, report_delay: float
) -> tuple[int, int, int]:
    """Train on sentences through `_job_producer` and `_worker_loop`."""
    model = epoch.model
    jobs: Queue[Any] = Queue(queue_factor * epoch.n_workers)
    reports: Queue[Any] = Queue()
    produce = functools.partial(model._job_producer, sentences, jobs, **epoch.keywords())
    workers = [functools.partial(model._worker_loop, jobs, reports)] * epoch.n_workers
    return run_loop(epoch, produce, list(workers), jobs, reports, report_delay)


def run_file_loop(epoch: Epoch, path: FileName, keywords: dict[str, Any]) -> tuple[int, int, int]:
    """Train on a file through `_worker_loop_corpusfile`."""
    model, name = epoch.model, os.fspath(path)
    reports: Queue[Any] = Queue()
    # We use neither the offsets nor this vocabulary, but an override may pass them to gensim.
    vocabulary = CythonVocab(model.wv, hs=model.hs)
    stride = os.path.getsize(name) / epoch.n_workers
    work = functools.partial(model._worker_loop_corpusfile, name, **keywords | epoch.keywords())
    workers = [
        functools.partial(work, i, i * stride, vocabulary, reports) for i in range(epoch.n_workers)
    ]
    return run_loop(epoch, lambda: None, list(workers), None, reports, 1.0)
