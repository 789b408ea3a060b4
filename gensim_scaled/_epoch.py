"""One pass over a corpus: its batches, their rates and seeds, and its totals."""

from __future__ import annotations

import functools
import itertools
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from queue import Queue
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._corpus_file import TextFile
from gensim_scaled._dispatch import word2vec_inner
from gensim_scaled._native import text
from gensim_scaled._tables import read_tables
from gensim_scaled._threads import count_workers, share_out

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

type Sentences = Iterable[Iterable[Hashable]]
type Stream = NDArray[np.int32]  # word numbers, with a mark after each sentence


@dataclass
class Totals:
    """How much has been trained."""

    sentences: int = 0
    raw_words: int = 0
    effective_words: int = 0
    batches: int = 0

    def add_batch(self, n_sentences: int, n_words: int) -> None:
        """Count a batch that is about to be trained."""
        self.sentences += n_sentences
        self.raw_words += n_words
        self.batches += 1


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
        self.tables = read_tables(model)
        self.kernel = word2vec_inner()
        self.totals = Totals()
        self.lock = threading.Lock()
        self.per_thread = threading.local()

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
        index, size = self.model.wv.key_to_index, self.tables.batch_size
        return text.encode_sentences(sentences, index, len(self.tables.vectors), size)

    def encode_blocks(self, blocks: Iterable[bytes]) -> Iterator[Stream]:
        """Yield the text in the batches that its sentences would make."""
        with self.lock:
            encoder = text.Encoder(self.lexicon)
        return text.regroup(map(encoder.encode, blocks), self.tables.batch_size)

    def scheduled_rate(self) -> float:
        """Return the learning rate after the batches begun so far."""
        if self.total_examples:
            done = self.totals.sentences / self.total_examples
        else:
            done = self.totals.raw_words / self.total_words if self.total_words else 0
        return float(self.model._get_next_alpha(done, self.number))

    def train(self, batches: Iterable[Stream], rate: float | None = None) -> Totals:
        """Train batches on this thread, at the scheduled rate unless given one."""
        own, model = Totals(), self.model
        for stream in batches:
            if self.tables.halt[0]:
                break
            if not hasattr(self.per_thread, "trainer"):
                self.per_thread.trainer = self.kernel.Trainer(self.tables)
            n_sentences, longest = text.measure(stream)
            with self.lock:
                first_rate = self.scheduled_rate() if rate is None else rate
                for totals in (own, self.totals):
                    totals.add_batch(n_sentences, len(stream) - n_sentences)
                last_rate = self.scheduled_rate() if rate is None else rate
                seed = int.from_bytes(model.random.bytes(8))
            n_effective, loss = self.per_thread.trainer.train(
                stream, longest, first_rate, last_rate, seed
            )
            with self.lock:
                own.effective_words += n_effective
                self.totals.effective_words += n_effective
                if self.tables.compute_loss:
                    model.running_training_loss = float(model.running_training_loss) + loss
        return own

    def train_share(self, file: TextFile, worker: int) -> Totals:
        """Read a file on this thread, and train one worker's share of its blocks."""
        with file.naming_bad_text():
            blocks = itertools.islice(file.blocks(), worker, None, self.n_workers)
            return self.train(self.encode_blocks(blocks))

    def run(
        self,
        corpus: Sentences,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        check_totals: bool = True,
    ) -> tuple[int, int, int]:
        """Read a corpus here while workers train it. Returns what `_train_epoch` does."""

        def share[Job](jobs: Iterable[Job], work: Callable[[Iterator[Job]], object]) -> None:
            jobs = self.reporting(jobs, report_delay)
            share_out(jobs, work, self.n_workers, queue_factor, self.halt)

        if isinstance(corpus, TextFile):
            with corpus.naming_bad_text():
                share(corpus.blocks(), lambda blocks: self.train(self.encode_blocks(blocks)))
        else:
            share(self.encode(corpus), self.train)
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
        totals = self.totals
        sentences = (totals.sentences, self.total_examples)
        words = (totals.raw_words, self.total_words, totals.effective_words)
        return self.number, *sentences, *words, self.elapsed()

    def reporting[Job](self, jobs: Iterable[Job], delay: float) -> Iterator[Job]:
        """Pass the jobs on, and log progress every `delay` seconds after the first."""
        due = 1.0
        for job in jobs:
            yield job
            if self.elapsed() >= due:
                self.model._log_progress(None, Queue(), *self.progress())
                due = self.elapsed() + delay
