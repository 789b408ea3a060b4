"""Counts a corpus's words: those of text files on all threads and ranks."""

from __future__ import annotations

import functools
import itertools
import logging
import operator
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._cluster import Cluster
from gensim_scaled._corpus_file import TextFiles
from gensim_scaled._native import text
from gensim_scaled._shares import Sentences, share_of_files, sizes_of
from gensim_scaled._threads import share_out

logger = logging.getLogger("gensim.models.word2vec")

BATCH_TOKENS = 50_000


class Progress:
    """Totals the threads' sentences and words, and logs them as gensim does."""

    def __init__(self, every: int) -> None:
        self.every = every
        self.n_sentences = self.n_words = self.due = 0
        self.lock = threading.Lock()

    def add(self, n_sentences: int, n_words: int, n_types: int) -> None:
        """Record one block. `n_types` is what the reporting thread alone has seen."""
        with self.lock:
            self.n_sentences += n_sentences
            self.n_words += n_words
            if self.n_sentences > self.due:
                self.due = self.n_sentences + self.every
                logger.info(
                    "PROGRESS: at sentence #%i, processed %i words, keeping %i word types",
                    *(self.n_sentences, self.n_words, n_types),
                )


@dataclass
class Census:
    """What one thread counted, indexed by its lexicon's numbers."""

    lexicon: text.Lexicon
    counts: NDArray[np.int64]
    first_seen: NDArray[np.int64]  # sorts words by their first place in the file

    @classmethod
    def of(cls, blocks: Iterator[tuple[int, bytes]], progress: Progress) -> Census:
        """Count numbered blocks, which come in rising order."""
        lexicon = text.Lexicon()
        encoder = text.Encoder(lexicon, learn=True)
        counts = np.zeros(0, np.int64)
        first_seen = [counts]
        for number, block in blocks:
            n_known = len(lexicon)
            stream = encoder.encode(block)
            counts, n_sentences = text.tally(stream, counts, len(lexicon))
            progress.add(n_sentences, len(stream) - n_sentences, len(lexicon))
            first_seen.append((number << 32) + np.arange(n_known, len(lexicon)))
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


def count_share(files: TextFiles, n_workers: int, progress: Progress, cluster: Cluster) -> Census:
    """Count this rank's share, with each word's first place given by all the ranks' blocks."""
    places: list[tuple[int, int]] = []
    shares: list[Census] = []

    def blocks() -> Iterator[tuple[int, bytes]]:
        for number, (place, block) in enumerate(files.placed_blocks()):
            places.append(place)
            yield number, block

    with files.naming_bad_text():
        share_out(blocks(), lambda own: shares.append(Census.of(own, progress)), n_workers)
    census = shares.pop()
    while shares:
        census.absorb(shares.pop())
    if cluster.size > 1:
        everywhere = sorted(cluster.fold(places, operator.add))
        numbers = np.fromiter(map(functools.partial(bisect_left, everywhere), places), np.int64)
        census.first_seen += (numbers - np.arange(len(places)))[census.first_seen >> 32] << 32
    return census


def count_words(
    files: TextFiles, n_workers: int, progress_per: int, cluster: Cluster
) -> tuple[defaultdict[Hashable, int], int, int]:
    """Return each word's count, in first-seen order, and the numbers of words and sentences."""
    progress = Progress(progress_per)
    cluster.agree("build_vocab", sizes_of(files))
    share = share_of_files(files, cluster.rank, cluster.size)
    whole = cluster.fold(count_share(share, n_workers, progress, cluster), Census.absorb)
    n_words, n_sentences = cluster.total(np.array([progress.n_words, progress.n_sentences]))
    order = np.argsort(whole.first_seen, kind="stable")
    words, counts = whole.lexicon.words(order), whole.counts[order].tolist()
    del whole  # before the dictionary is built, which is when memory peaks
    return defaultdict(int, zip(words, counts, strict=True)), int(n_words), int(n_sentences)


def count_sentences(
    sentences: Sentences, progress_per: int
) -> tuple[defaultdict[Hashable, int], int, int]:
    """Do as `count_words` does, for sentences in Python."""
    numbers: dict[Hashable, int] = {}
    counts, progress, unread = np.zeros(0, np.int64), Progress(progress_per), iter(sentences)

    def checked(first: Any) -> Any:
        if isinstance(first, str):
            logger.warning(
                "Each 'sentences' item should be a list of words (usually unicode strings). "
                "First item here is instead plain %s.",
                type(first),
            )
        return first

    every = itertools.chain(map(checked, itertools.islice(unread, 1)), unread)
    for stream in text.encode_sentences(every, numbers, None, BATCH_TOKENS):
        counts, n_sentences = text.tally(stream, counts, len(numbers))
        progress.add(n_sentences, len(stream) - n_sentences, len(numbers))
    raw = defaultdict(int, zip(numbers, counts[: len(numbers)].tolist(), strict=True))
    return raw, progress.n_words, progress.n_sentences
