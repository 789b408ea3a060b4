"""Counts a corpus's words: those of text files on all threads and ranks."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._cluster import Cluster
from gensim_scaled._corpus_file import Block, TextFiles
from gensim_scaled._native import text
from gensim_scaled._reading import read_together
from gensim_scaled._shares import Sentences, share_of_files, sizes_of
from gensim_scaled._workers import Totals, add_up

logger = logging.getLogger("gensim.models.word2vec")

BATCH_TOKENS = 50_000


class Progress:
    """Totals each thread's sentences and words, and logs them as gensim does."""

    def __init__(self, every: int) -> None:
        self.every, self.due = every, 0
        self.by_thread: dict[int, Totals] = {}

    def totals(self) -> Totals:
        """Return what all the threads have counted."""
        return add_up(self.by_thread.copy().values())

    def add(self, n_sentences: int, n_words: int, n_types: int) -> None:
        """Record one block. `n_types` is what the reporting thread alone has seen."""
        thread = threading.get_ident()
        self.by_thread[thread] = Totals(n_sentences, n_words).plus(
            self.by_thread.get(thread, Totals())
        )
        if (totals := self.totals()).sentences > self.due:
            self.due = totals.sentences + self.every
            logger.info(
                "PROGRESS: at sentence #%i, processed %i words, keeping %i word types",
                *(totals.sentences, totals.raw_words, n_types),
            )


@dataclass
class Census:
    """What one thread counted, indexed by its lexicon's numbers."""

    lexicon: text.Lexicon
    counts: NDArray[np.int64]
    first_seen: NDArray[np.int64]  # sorts words by their first place in the file

    @classmethod
    def of(cls, blocks: Iterator[Block], n_files: int, progress: Progress) -> Census:
        """Count blocks, which come in the files' order."""
        lexicon = text.Lexicon()
        encoder = text.Encoder(lexicon, learn=True)
        counts = np.zeros(0, np.int64)
        first_seen = [counts]
        for (file, offset), block in blocks:
            n_known = len(lexicon)
            stream = encoder.encode(block)
            counts, n_sentences = text.tally(stream, counts, len(lexicon))
            progress.add(n_sentences, len(stream) - n_sentences, len(lexicon))
            # A block has more bytes than new words, so these stay below the next block's place.
            place = (file << 63 - n_files.bit_length()) + offset
            first_seen.append(place + np.arange(len(lexicon) - n_known))
        return cls(lexicon, counts[: len(lexicon)], np.concatenate(first_seen))

    def absorb(self, other: Census) -> Census:
        """Add the counts of another thread or rank."""
        numbers = self.lexicon.absorb(other.lexicon)
        growth = (0, len(self.lexicon) - len(self.counts))
        self.counts = np.pad(self.counts, growth)
        self.counts[numbers] += other.counts
        self.first_seen = np.pad(self.first_seen, growth, constant_values=np.iinfo(np.int64).max)
        self.first_seen[numbers] = np.minimum(self.first_seen[numbers], other.first_seen)
        return self


def count_share(files: TextFiles, n_workers: int, progress: Progress) -> Census:
    """Count this rank's share."""
    shares: list[Census] = []
    n_files = len(files.names)
    read_together(files, lambda own: shares.append(Census.of(own, n_files, progress)), n_workers)
    census = shares.pop()
    while shares:
        census.absorb(shares.pop())
    return census


def count_words(
    files: TextFiles, n_workers: int, progress_per: int, cluster: Cluster
) -> tuple[defaultdict[Hashable, int], int, int]:
    """Return each word's count, in first-seen order, and the numbers of words and sentences."""
    progress = Progress(progress_per)
    cluster.agree("build_vocab", sizes_of(files))
    share = share_of_files(files, cluster.rank, cluster.size)
    whole = cluster.fold(count_share(share, n_workers, progress), Census.absorb)
    n_sentences, n_words, *_ = cluster.total(np.array(progress.totals()))
    order = np.argsort(whole.first_seen, kind="stable")
    words, counts = whole.lexicon.words(order), whole.counts[order].tolist()
    del whole  # before the dictionary is built, which is when memory peaks
    return defaultdict(int, zip(words, counts, strict=True)), int(n_words), int(n_sentences)


def count_sentences(
    sentences: Sentences, progress_per: int
) -> tuple[defaultdict[Hashable, int], int, int]:
    """Do as `count_words` does, for sentences in Python."""
    numbers: dict[Hashable, int] = {}
    counts, progress = np.zeros(0, np.int64), Progress(progress_per)

    def checked() -> Iterator[Iterable[Hashable]]:
        for number, sentence in enumerate(sentences):  # one loop, as `iter` rewinds some iterators
            if not number and isinstance(sentence, str):
                logger.warning(
                    "Each 'sentences' item should be a list of words (usually unicode strings). "
                    "First item here is instead plain %s.",
                    type(sentence),
                )
            yield sentence

    for batch in text.batch_sentences(checked(), text.Index(numbers, None), BATCH_TOKENS):
        stream = batch.stream()
        counts, n_sentences = text.tally(stream, counts, len(numbers))
        progress.add(n_sentences, len(stream) - n_sentences, len(numbers))
    raw = defaultdict(int, zip(numbers, counts[: len(numbers)].tolist(), strict=True))
    n_sentences, n_words, *_ = progress.totals()
    return raw, n_words, n_sentences
