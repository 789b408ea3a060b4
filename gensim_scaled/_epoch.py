"""One pass over a corpus: its batches, their rates and seeds, and its totals."""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from queue import Queue
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._cluster import join
from gensim_scaled._corpus_file import Block, TextFiles
from gensim_scaled._dispatch import word2vec_inner
from gensim_scaled._native import text
from gensim_scaled._reading import read_together
from gensim_scaled._shares import Sentences
from gensim_scaled._threads import count_workers, share_out
from gensim_scaled._workers import Totals, Worker, add_up

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

type Stream = NDArray[np.int32]  # word numbers, with a mark after each sentence
type Batch = Stream | text.Batch
type Job = Batch | bytes  # a batch, or text for a worker to make batches of


class Epoch:
    """Trains a model once on a corpus. Within a `with` block it is that model's running epoch."""

    # Kept here because a model's own attributes must stay fit to pickle.
    running: ClassVar[dict[int, Epoch]] = {}

    def __init__(
        self,
        model: Word2Vec,
        number: int = 0,
        total_examples: int | None = None,
        total_words: int | None = None,
    ) -> None:
        self.started = time.perf_counter()
        self.model, self.number = model, number
        self.total_examples, self.total_words = total_examples, total_words
        self.n_workers = count_workers(model.workers)
        self.tables = model._read_tables(model.epochs * self.corpus_share())
        self.batch_size = self.tables.batch_size
        self.kernel = word2vec_inner()
        self.workers: list[Worker] = []
        self.idle_workers: list[Worker] = []
        self.lock = threading.Lock()  # for starting and ending a thread's share
        self.settled = Totals()  # what the workers' own counts leave out
        self.n_ranks = 1  # the totals take this many processes to be keeping pace with this one
        self.salt = 0  # tells this process's random draws from theirs
        self.watchers: list[Callable[[Epoch], object]] = []  # called after one worker's batches
        self.report_due = 1.0

    def __enter__(self) -> Self:
        self.running[id(self.model)] = self
        return self

    def __exit__(self, *error: object) -> None:
        self.running.pop(id(self.model), None)
        self.model.wv.norms = None  # callbacks must not query with an earlier epoch's

    @classmethod
    def of(cls, model: Word2Vec, *arguments: Any) -> Epoch:
        """Return the model's running epoch, or a new one if a hook is called outside `train`."""
        return cls.running.get(id(model)) or cls(model, *arguments)

    def corpus_share(self) -> float:
        """Return this rank's part of the epoch, over the text that the words' counts describe."""
        n_counted = float(np.sum(self.model.wv.expandos.get("count", 0)))
        n_words = self.total_words
        if not n_words and self.model.corpus_count:
            length = (self.model.corpus_total_words or 0) / self.model.corpus_count
            n_words = round((self.total_examples or 0) * length)
        share = min((n_words or 0) / n_counted, 1) if n_counted > 0 else 0
        return share / join(self.model.mpi).size

    def keywords(self) -> dict[str, int | None]:
        """Return this epoch's number and totals, under the names that gensim's hooks use."""
        return {
            "cur_epoch": self.number,
            "total_examples": self.total_examples,
            "total_words": self.total_words,
        }

    def halt(self) -> None:
        """Stop every thread at its next tile."""
        self.tables.halt[0] = 1

    @functools.cached_property
    def lexicon(self) -> text.Lexicon:
        """The vocabulary, for the threads that read a file."""
        return text.Lexicon(self.model.wv.index_to_key)

    @functools.cached_property
    def index(self) -> text.Index:
        """The vocabulary, for sentences in Python."""
        return text.Index(self.model.wv.key_to_index, len(self.tables.vectors))

    def encode(self, sentences: Sentences) -> Iterator[text.Batch]:
        """Yield the sentences in batches."""
        return text.batch_sentences(sentences, self.index, self.batch_size)

    def encoder(self) -> text.Encoder:
        """Return a reader of blocks, for one thread."""
        with self.lock:
            return text.Encoder(self.lexicon)

    def encode_blocks(self, blocks: Iterable[Stream | bytes]) -> Iterator[Stream]:
        """Yield text, of which some may be encoded already, in the batches of its sentences."""
        encode = self.encoder().encode
        streams = (encode(block) if isinstance(block, bytes) else block for block in blocks)
        return text.regroup(streams, self.batch_size)

    @property
    def totals(self) -> Totals:
        """What the batches begun so far hold. Set it only while no thread trains."""
        return self.settled.plus(add_up([each.totals for each in self.workers]), self.n_ranks)

    @totals.setter
    def totals(self, totals: Totals) -> None:
        self.settled = totals
        for worker in self.workers:
            worker.totals = Totals()

    def done(self) -> float:
        """Return the share of the epoch in the batches begun so far."""
        if self.total_examples:
            return self.totals.sentences / self.total_examples
        return self.totals.raw_words / self.total_words if self.total_words else 0

    def scheduled_rate(self) -> float:
        """Return the learning rate after those batches."""
        return float(self.model._get_next_alpha(self.done(), self.number))

    @contextlib.contextmanager
    def worker(self) -> Iterator[Worker]:
        """Lend a worker. The first draws from the model's generator, which a checkpoint holds."""
        with self.lock:
            if not self.idle_workers:
                draw = self.model.random.bytes
                if self.workers:
                    draw = np.random.default_rng(int.from_bytes(draw(8))).bytes
                self.workers.append(Worker(self.kernel.Trainer(self.tables, self.n_workers), draw))
                self.idle_workers.append(self.workers[-1])
            worker = self.idle_workers.pop()
        try:
            yield worker
        finally:
            self.idle_workers.append(worker)

    def train(self, batches: Iterable[Batch], rate: float | None = None) -> Totals:
        """Train batches on this thread, at the scheduled rate unless given one."""
        if (first := next(batches := iter(batches), None)) is None:
            return Totals()  # so a corpus of one batch repeats with any number of threads
        with self.worker() as worker:
            before, loss = worker.totals, 0.0
            for batch in itertools.chain([first], batches):
                if self.tables.halt[0]:
                    break
                loss += self.train_batch(worker, batch, rate)
            if self.tables.compute_loss:
                with self.lock:
                    self.model.running_training_loss = (
                        float(self.model.running_training_loss) + loss
                    )
            return worker.totals.plus(before, -1)

    def train_batch(self, worker: Worker, batch: Batch, rate: float | None) -> float:
        """Train one batch, and return its loss.

        This lets go of the GIL seldom: while Python iterates a corpus, getting it back takes 5 ms.
        """
        if isinstance(batch, text.Batch):
            stream, n_sentences, longest = batch.stream(), batch.n_sentences, batch.longest
        else:
            stream, n_sentences, longest = batch, *text.measure(batch)
        first_rate = self.scheduled_rate() if rate is None else rate
        worker.totals = worker.totals.plus(Totals(n_sentences, len(stream) - n_sentences, 0, 1))
        last_rate = self.scheduled_rate() if rate is None else rate
        seed = int.from_bytes(worker.draw(8)) ^ self.salt
        n_effective, loss = worker.trainer.train(stream, longest, first_rate, last_rate, seed)
        worker.totals = worker.totals.plus(Totals(effective_words=n_effective))
        if worker is self.workers[0]:
            for watcher in self.watchers:
                watcher(self)
        return float(loss)

    def train_share(self, files: TextFiles, worker: int) -> Totals:
        """Read files on this thread, and train one worker's share of their blocks."""
        with files.naming_bad_text():
            blocks = itertools.islice(files.blocks(), worker, None, self.n_workers)
            return self.train(self.encode_blocks(blocks))

    def train_jobs(self, jobs: Iterable[Any], are_batches: bool, queue_factor: int) -> Totals:
        """Read jobs here while the workers train them."""
        shares: list[Totals] = []

        def work(own: Iterator[Any]) -> None:
            shares.append(self.train(own if are_batches else self.encode_blocks(own)))

        share_out(jobs, work, self.n_workers, queue_factor, self.halt)
        return add_up(shares)

    def run(self, corpus: Sentences, queue_factor: int, report_delay: float) -> None:
        """Train on a whole corpus, with no pause."""

        def work(blocks: Iterator[Block]) -> None:
            self.train(self.encode_blocks(self.reporting((b.text for b in blocks), report_delay)))

        if isinstance(corpus, TextFiles):
            read_together(corpus, work, self.n_workers, self.halt)
        else:
            self.train_jobs(self.reporting(self.encode(corpus), report_delay), True, queue_factor)

    def finish(self, check_totals: bool) -> tuple[int, int, int]:
        """Log the epoch's end, and return what `_train_epoch` does."""
        self.check_not_empty(self.totals.batches)
        self.model._log_epoch_end(*self.progress(), not check_totals)
        self.model.total_train_time += self.elapsed()
        return self.totals.effective_words, self.totals.raw_words, self.totals.batches

    def check_not_empty(self, n_batches: int) -> None:
        """Raise ValueError if the corpus gave nothing, though its totals promise some."""
        if not n_batches and (self.total_examples or self.total_words):
            raise ValueError(
                f"the corpus was empty in epoch {self.number}. An iterator or generator can be "
                "read only once: pass a list, or an object whose __iter__ starts again"
            )

    def elapsed(self) -> float:
        """Return the seconds since the epoch began; never 0, as gensim's logs divide by it."""
        return time.perf_counter() - self.started + 1e-6

    def progress(self) -> tuple[Any, ...]:
        """Return the figures that gensim's log lines take."""
        sentences, raw_words, effective_words, _ = self.totals
        words = (raw_words, self.total_words, effective_words)
        return self.number, sentences, self.total_examples, *words, self.elapsed()

    def reporting[Item](self, jobs: Iterable[Item], delay: float) -> Iterator[Item]:
        """Pass the jobs on, and log progress every `delay` seconds after the first."""
        for job in jobs:
            yield job
            if self.elapsed() >= self.report_due:
                self.report_due = self.elapsed() + delay
                self.model._log_progress(None, Queue(), *self.progress())
