"""One pass over a corpus: its batches, their rates and seeds, and its totals."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from queue import Queue
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._corpus_file import FileName, naming_bad_text, read_blocks
from gensim_scaled._dispatch import word2vec_inner
from gensim_scaled._native import text
from gensim_scaled._tables import read_tables
from gensim_scaled._threads import count_workers, share_out

if TYPE_CHECKING:
    from gensim_scaled._model import Word2Vec

type Sentences = Iterable[Iterable[Hashable]]
type Stream = NDArray[np.int32]


class Batch:
    """A stream of whole sentences, which the kernel trains in one call."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.n_sentences, self.longest = text.measure(stream)
        self.n_words = len(stream) - self.n_sentences


@dataclass
class Totals:
    """What an epoch has trained so far."""

    sentences: int = 0
    raw_words: int = 0
    effective_words: int = 0
    batches: int = 0


class Epoch:
    """Trains a model once on a corpus."""

    def __init__(
        self, model: Word2Vec, number: int, total_examples: int | None, total_words: int | None
    ) -> None:
        if not total_examples and not total_words:
            raise ValueError("total_examples or total_words must be above 0, to schedule the rate")
        self.model, self.number = model, number
        self.total_examples, self.total_words = total_examples, total_words
        self.n_workers = count_workers(model.workers)
        self.tables = read_tables(model)
        self.kernel = word2vec_inner()
        self.totals = Totals()
        self.lock = threading.Lock()
        self.started = time.perf_counter()

    def elapsed(self) -> float:
        """Return the seconds since the epoch began; never 0, as gensim's logs divide by it."""
        return time.perf_counter() - self.started + 1e-6

    def encode(self, sentences: Sentences) -> Iterator[Stream]:
        """Yield the sentences as batches of word numbers."""
        size = self.tables.tuning.batch_size
        index = self.model.wv.key_to_index
        return text.encode_sentences(sentences, index, len(self.tables.vectors), size)

    def rate(self) -> float:
        """Return the learning rate for the batches handed out so far."""
        if self.total_examples or not self.total_words:
            done = self.totals.sentences / (self.total_examples or 1)
        else:
            done = self.totals.raw_words / self.total_words
        return float(self.model._get_next_alpha(done, self.number))

    def train(self, trainer: Any, batch: Batch, rate: float | None = None) -> int:
        """Train one batch, at the scheduled rate unless given one. Returns its effective words."""
        with self.lock:
            first_rate = self.rate() if rate is None else rate
            self.totals.sentences += batch.n_sentences
            self.totals.raw_words += batch.n_words
            self.totals.batches += 1
            last_rate = self.rate() if rate is None else rate
            seed = int.from_bytes(self.model.random.bytes(8))
        n_effective: int
        n_effective, loss = trainer.train(batch, first_rate, last_rate, seed)
        with self.lock:
            self.totals.effective_words += n_effective
            if self.tables.compute_loss:
                self.model.running_training_loss = float(self.model.running_training_loss) + loss
        return n_effective

    def halt(self) -> None:
        """Stop every thread at its next tile."""
        self.tables.halt[0] = 1

    def run[Job](
        self,
        jobs: Iterable[Job],
        to_streams: Callable[[Iterator[Job]], Iterator[Stream]],
        queue_factor: int,
        report_delay: float,
    ) -> None:
        """Read jobs here, while each worker turns its share into streams and trains them."""

        def reporting() -> Iterator[Job]:
            due, totals = 1.0, self.totals
            for job in jobs:
                yield job
                if (elapsed := self.elapsed()) >= due:
                    due = elapsed + report_delay
                    self.model._log_progress(
                        None, Queue(), self.number, totals.sentences, self.total_examples,
                        totals.raw_words, self.total_words, totals.effective_words, elapsed,
                    )  # fmt: skip

        def work(share: Iterator[Job]) -> None:
            trainer = self.kernel.Trainer(self.tables)
            for stream in to_streams(share):
                self.train(trainer, Batch(stream))

        share_out(reporting(), work, self.n_workers, queue_factor, self.halt)

    def run_sentences(self, sentences: Sentences, queue_factor: int, report_delay: float) -> None:
        """Train on Python sentences, which are read and looked up on the calling thread."""
        self.run(self.encode(sentences), iter, queue_factor, report_delay)

    def run_file(self, path: FileName, queue_factor: int, report_delay: float) -> None:
        """Train on a text file, which the workers tokenise."""
        lexicon = text.Lexicon(self.model.wv.index_to_key)

        def to_streams(blocks: Iterator[bytes]) -> Iterator[Stream]:
            streams = map(text.Encoder(lexicon).encode, blocks)
            return text.regroup(streams, self.tables.tuning.batch_size)

        with naming_bad_text(path):
            self.run(read_blocks(path), to_streams, queue_factor, report_delay)
