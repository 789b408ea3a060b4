"""The timed jobs. Each runs in a new process, so that its peak memory is its own."""

import itertools
import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gensim.models
from gensim.models.word2vec import LineSentence


@dataclass(frozen=True)
class Job:
    """Count a corpus's vocabulary and train on it."""

    ours: bool
    corpus: Path
    options: dict[str, Any]
    keep: Path | None = None  # where to save the vectors
    sample: tuple[Path, int] | None = None  # train one epoch on this file of so many words instead


@dataclass(frozen=True)
class Result:
    """A whole job's cost."""

    seconds: float
    megabytes: float


def write_sample(corpus: Path, path: Path, step: int) -> tuple[Path, int]:
    """Save every `step`th sentence of a corpus, and return the file with its number of words."""
    n_words = 0
    with path.open("w", encoding="utf-8") as file:
        for words in itertools.islice(LineSentence(corpus), 0, None, step):
            print(*words, file=file)
            n_words += len(words)
    return path, n_words


def measure(job: Job) -> Result:
    """Run a job here. The time on a sample is scaled up to all the epochs on the whole corpus."""
    if job.ours:
        from gensim_scaled import Word2Vec
    else:
        Word2Vec = gensim.models.Word2Vec
    start = time.perf_counter()
    model = Word2Vec(**job.options)
    model.build_vocab(corpus_file=str(job.corpus))
    built = time.perf_counter()
    all_words = model.epochs * model.corpus_total_words
    path, n_words = job.sample or (job.corpus, model.corpus_total_words)
    epochs = 1 if job.sample else model.epochs
    model.train(corpus_file=str(path), total_words=n_words, epochs=epochs)
    seconds = built - start + (time.perf_counter() - built) * all_words / (epochs * n_words)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if job.keep:
        model.wv.save(str(job.keep))
    return Result(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def run(*jobs: Job) -> list[Result]:
    """Run jobs at the same time, each in a process of its own."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # let gensim have its best BLAS kernels
        os.environ.pop(name, None)
    # A child of the fork server does not inherit this process's peak memory, as a spawned one does.
    with ProcessPoolExecutor(len(jobs), multiprocessing.get_context("forkserver")) as pool:
        return list(pool.map(measure, jobs))
