"""One pass over a corpus: its batches, their rates and seeds, and its totals."""

from __future__ import annotations

import functools
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass
from queue import Queue
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._corpus_file import TextFiles
from gensim_scaled._dispatch import word2vec_inner
from gensim_scaled._native import text
from gensim_scaled._shares import Sentences
from gensim_scaled._threads import count_workers, share_out

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

type Stream = NDArray[np.int32]  # word numbers, with a mark after each sentence
type Job = Stream | bytes  # a batch, or text for a worker to make batches of


@dataclass(frozen=True)
class Totals:
    """How much has been trained."""

    sentences: int = 0
    raw_words: int = 0
    effective_words: int = 0
    batches: int = 0

    def plus(self, other: Totals, times: int = 1) -> Totals:
        """Return these totals with others added."""
        return Totals(
            self.sentences + times * other.sentences,
            self.raw_words + times * other.raw_words,
            self.effective_words + times * other.effective_words,
            self.batches + times * other.batches,
        )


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
        self.tables = model._read_tables()
        self.batch_size = self.tables.batch_size
        self.kernel = word2vec_inner()
        self.idle_trainers: list[Any] = []
        self.lock = threading.Lock()
        self.totals = Totals()
        self.n_ranks = 1  # the totals take this many processes to be keeping pace with this one
        self.salt = 0  # tells this process's random draws from theirs
        self.watchers: list[Callable[[Epoch], object]] = []  # called after each batch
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

    def encode(self, sentences: Sentences) -> Iterator[Stream]:
        """Yield the sentences in batches."""
        index, n_words = self.model.wv.key_to_index, len(self.tables.vectors)
        return text.encode_sentences(sentences, index, n_words, self.batch_size)

    def encoder(self) -> text.Encoder:
        """Return a reader of blocks, for one thread."""
        with self.lock:
            return text.Encoder(self.lexicon)

    def encode_blocks(self, blocks: Iterable[Job]) -> Iterator[Stream]:
        """Yield text, of which some may be encoded already, in the batches of its sentences."""
        encode = self.encoder().encode
        streams = (encode(block) if isinstance(block, bytes) else block for block in blocks)
        return text.regroup(streams, self.batch_size)

    def done(self) -> float:
        """Return the share of the epoch in the batches begun so far."""
        if self.total_examples:
            return self.totals.sentences / self.total_examples
        return self.totals.raw_words / self.total_words if self.total_words else 0

    def scheduled_rate(self) -> float:
        """Return the learning rate after those batches."""
        return float(self.model._get_next_alpha(self.done(), self.number))

    def train(self, batches: Iterable[Stream], rate: float | None = None) -> Totals:
        """Train batches on this thread, at the scheduled rate unless given one."""
        own, model = Totals(), self.model
        for stream in batches:
            if self.tables.halt[0]:
                break
            n_sentences, longest = text.measure(stream)
            begun = Totals(n_sentences, len(stream) - n_sentences, batches=1)
            with self.lock:
                first_rate = self.scheduled_rate() if rate is None else rate
                self.totals = self.totals.plus(begun, self.n_ranks)
                last_rate = self.scheduled_rate() if rate is None else rate
                seed = int.from_bytes(model.random.bytes(8)) ^ self.salt
                idle = self.idle_trainers
                trainer = idle.pop() if idle else self.kernel.Trainer(self.tables, self.n_workers)
            n_effective, loss = trainer.train(stream, longest, first_rate, last_rate, seed)
            ended = Totals(effective_words=n_effective)
            own = own.plus(begun).plus(ended)
            with self.lock:
                idle.append(trainer)
                self.totals = self.totals.plus(ended, self.n_ranks)
                if self.tables.compute_loss:
                    model.running_training_loss = float(model.running_training_loss) + loss
                for watcher in self.watchers:
                    watcher(self)
        return own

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
        return functools.reduce(Totals.plus, shares)

    def run(self, corpus: Sentences, queue_factor: int, report_delay: float) -> None:
        """Train on a whole corpus, with no pause."""
        if isinstance(corpus, TextFiles):
            with corpus.naming_bad_text():
                self.train_jobs(self.reporting(corpus.blocks(), report_delay), False, queue_factor)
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
        sentences, raw_words, effective_words, _ = astuple(self.totals)
        words = (raw_words, self.total_words, effective_words)
        return self.number, sentences, self.total_examples, *words, self.elapsed()

    def reporting[Item](self, jobs: Iterable[Item], delay: float) -> Iterator[Item]:
        """Pass the jobs on, and log progress every `delay` seconds after the first."""
        for job in jobs:
            yield job
            if self.elapsed() >= self.report_due:
                self.model._log_progress(None, Queue(), *self.progress())
                self.report_due = self.elapsed() + delay
