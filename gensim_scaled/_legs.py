"""Trains an epoch in legs. Between two, workers rest, so ranks can meet or a checkpoint be cut."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gensim_scaled import _tuning
from gensim_scaled._corpus_file import TextFiles
from gensim_scaled._epoch import Epoch, Job, Stream
from gensim_scaled._exchange import Exchange
from gensim_scaled._native import text
from gensim_scaled._shares import Sentences, share_of
from gensim_scaled._workers import Totals
from gensim_scaled.checkpoint import Position

if TYPE_CHECKING:
    from gensim_scaled._run import Run

# The reader makes the batches for up to this many workers, so that legs can be short. A lone
# worker's batches are then those of an unbroken epoch.
FED_WORKERS = 4


@dataclass
class Leg:
    """What one rank did between two meetings."""

    share: int
    totals: Totals
    is_last: bool


def unread_blocks(epoch: Epoch, files: TextFiles, n_done: int) -> Iterator[Stream | bytes]:
    """Yield the text that follows so many sentences."""
    encoder = epoch.encoder()
    for block in files.blocks():
        if not n_done:
            yield block
            continue
        rest, n_done = text.drop_sentences(encoder.encode(block), n_done)
        if len(rest):
            yield rest


def count_words(job: Job) -> int:
    """Return about how many words a job holds."""
    return sum(map(job.count, b" \t\n")) if isinstance(job, bytes) else len(job)


class Legs:
    """One rank's part in an epoch."""

    def __init__(self, run: Run, epoch: Epoch, queue_factor: int, report_delay: float) -> None:
        self.run, self.epoch, self.cluster = run, epoch, run.cluster
        self.queue_factor, self.report_delay = queue_factor, report_delay
        self.leg_words = math.inf
        if self.cluster.size > 1:
            model, n_ranks = epoch.model, self.cluster.size
            n_words = epoch.total_words or model.corpus_total_words
            n_words = n_words or int(model.wv.expandos["count"].sum())
            self.leg_words = _tuning.leg_words(n_words, n_ranks)
            n_batches = max(epoch.n_workers, self.leg_words // epoch.batch_size + 1)
            epoch.batch_size = self.leg_words // n_batches + 1
            epoch.salt = self.cluster.rank * 0x9E3779B97F4A7C15 % 2**64

    def own_legs(self, corpus: Sentences, done: list[int]) -> Iterator[Leg]:
        """Train a leg at each step. There are as many shares as the epoch began with ranks."""
        epoch, are_files = self.epoch, isinstance(corpus, TextFiles)
        are_batches = not are_files or epoch.n_workers <= FED_WORKERS
        own = range(self.cluster.rank, len(done), self.cluster.size)
        for index in own:
            share = share_of(corpus, index, len(done))
            jobs: Iterator[Job]
            with contextlib.ExitStack() as stack:
                if isinstance(share, TextFiles):
                    stack.enter_context(share.naming_bad_text())
                    blocks = unread_blocks(epoch, share, done[index])
                    jobs = epoch.encode_blocks(blocks) if are_batches else blocks
                else:
                    jobs = epoch.encode(itertools.islice(share, done[index], None))
                jobs = epoch.reporting(jobs, self.report_delay)
                ahead = list(itertools.islice(jobs, 1))
                while ahead:
                    totals = epoch.train_jobs(self.leg(ahead, jobs), are_batches, self.queue_factor)
                    yield Leg(index, totals, not ahead and index == own[-1])

    def leg(self, ahead: list[Job], jobs: Iterator[Job]) -> Iterator[Job]:
        """Yield one leg's jobs, keeping the next in `ahead`."""
        n_words = 0
        while ahead:
            yield (job := ahead.pop())
            ahead.extend(itertools.islice(jobs, 1))
            if self.cluster.size == 1:
                if self.run.checkpoint_is_due():
                    return
            elif (n_words := n_words + count_words(job)) >= self.leg_words:
                return

    def train(self, corpus: Sentences, start: Position) -> None:
        """Train the rest of the epoch."""
        epoch, model, cluster = self.epoch, self.epoch.model, self.cluster
        done = list(start.sentences) or [0] * cluster.size
        settled, loss = Totals(*start.totals), float(model.running_training_loss)
        legs, n_busy = self.own_legs(corpus, done), min(cluster.size, len(done))
        epoch.totals = settled
        exchange = Exchange(cluster, epoch)
        while n_busy:
            epoch.n_ranks = n_busy
            leg = exchange.beside(lambda: next(legs, Leg(0, Totals(), True)))
            own = [
                not leg.is_last,
                self.run.checkpoint_is_due(),
                model.running_training_loss - loss,
            ]
            report = np.array([*own, *leg.totals, *[0] * len(done)], np.float64)
            report[leg.share - len(done)] = leg.totals.sentences
            busy, due, more_loss, *counts = cluster.total(report).tolist()
            settled = settled.plus(Totals(*map(int, counts[: -len(done)])))
            done[:] = (old + int(new) for old, new in zip(done, counts[-len(done) :], strict=True))
            n_busy, epoch.totals = int(busy), settled
            if cluster.size > 1:
                model.running_training_loss = loss + more_loss
            loss = model.running_training_loss
            exchange.advance()
            if due or not n_busy:
                exchange.settle()
            if due and n_busy:
                self.run.save(Position(epoch.number, tuple(done), tuple(settled)))
