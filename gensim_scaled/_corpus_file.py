"""Streams a text file in blocks of whole sentences, and counts its words in parallel."""

from __future__ import annotations

import codecs
import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import smart_open
from gensim.models.word2vec import LineSentence
from numpy.typing import NDArray

from gensim_scaled._native import text
from gensim_scaled._threads import share_out

type FileName = str | os.PathLike[str]

BLOCK_BYTES = 1 << 18  # fits in a core's cache, and dwarfs the cost of handing it over
MAX_SENTENCE_BYTES = 1 << 26


def file_behind(corpus: object) -> FileName | None:
    """Return the file that a plain `LineSentence` reads, since we can read it faster."""
    if (
        type(corpus) is LineSentence
        and isinstance(corpus.source, str | os.PathLike)
        and corpus.max_sentence_length == text.MAX_SENTENCE
        and corpus.limit is None
    ):
        return corpus.source
    return None


def read_blocks(path: FileName) -> Iterator[bytes]:
    """Yield the file's bytes, less any BOM, cut only where `LineSentence` ends a sentence."""
    splitter = text.Splitter()
    with smart_open.open(os.fspath(path), "rb") as file:
        rest = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while more := file.read(max(BLOCK_BYTES, len(rest))):
            rest += more
            if cut := rest.rfind(b"\n") + 1 or splitter.last_cut(rest):
                yield rest[:cut]
                rest = rest[cut:]
            elif len(rest) > MAX_SENTENCE_BYTES:
                raise ValueError(
                    f"{path} has a sentence of more than {MAX_SENTENCE_BYTES >> 20} MiB; "
                    "a corpus is text with spaces between words, and a sentence on each line"
                )
        yield rest


@contextlib.contextmanager
def naming_bad_text(path: FileName) -> Iterator[None]:
    """Replace a UnicodeDecodeError by one that names the file and its first bad line."""
    try:
        yield
    except UnicodeDecodeError:
        line = 1
        for block in read_blocks(path):
            try:
                line += block.decode().count("\n")
            except UnicodeDecodeError as error:
                line += block.count(b"\n", 0, error.start)
                bad = block[error.start : error.end]
                reason = f"line {line} of {path} is not UTF-8; save the file as UTF-8"
                raise UnicodeDecodeError("utf-8", bad, 0, len(bad), reason) from None
        raise


def read_sentences(path: FileName) -> Iterator[list[str]]:
    """Yield the file's sentences as lists, for code that must see them in Python."""
    with naming_bad_text(path):
        for block in read_blocks(path):
            for line in block.decode().split("\n"):
                words = line.split()
                for start in range(0, len(words), text.MAX_SENTENCE):
                    yield words[start : start + text.MAX_SENTENCE]


@dataclass
class Census:
    """What one thread counted, indexed by its lexicon's numbers."""

    lexicon: text.Lexicon
    counts: NDArray[np.int64]
    first_seen: NDArray[np.int64]  # sorts words by their first place in the file
    n_sentences: int

    @classmethod
    def of(cls, blocks: Iterator[tuple[int, bytes]]) -> Census:
        """Count numbered blocks, which come in rising order."""
        lexicon = text.Lexicon()
        encoder = text.Encoder(lexicon, learn=True)
        counts = np.zeros(0, np.int64)
        first_seen = [counts]
        n_sentences = 0
        for number, block in blocks:
            n_known = len(lexicon)
            counts, n_more = text.tally(encoder.encode(block), counts, len(lexicon))
            n_sentences += n_more
            first_seen.append((number << 32) + np.arange(n_known, len(lexicon)))
        return cls(lexicon, counts[: len(lexicon)], np.concatenate(first_seen), n_sentences)

    def absorb(self, other: Census) -> None:
        """Add another thread's counts."""
        numbers = self.lexicon.absorb(other.lexicon)
        growth = (0, len(self.lexicon) - len(self.counts))
        self.counts = np.pad(self.counts, growth)
        self.counts[numbers] += other.counts
        self.first_seen = np.pad(self.first_seen, growth, constant_values=np.iinfo(np.int64).max)
        self.first_seen[numbers] = np.minimum(self.first_seen[numbers], other.first_seen)
        self.n_sentences += other.n_sentences


def count_words(path: FileName, n_workers: int) -> tuple[defaultdict[str, int], int, int]:
    """Return the count of each word, in first-seen order, and the numbers of words and sentences."""
    shares: list[Census] = []
    with naming_bad_text(path):
        blocks = enumerate(read_blocks(path))
        share_out(blocks, lambda share: shares.append(Census.of(share)), n_workers)
    whole = shares.pop()
    while shares:
        whole.absorb(shares.pop())
    order = np.argsort(whole.first_seen, kind="stable")
    counts = zip(whole.lexicon.words(order), whole.counts[order].tolist(), strict=True)
    return defaultdict(int, counts), int(whole.counts.sum()), whole.n_sentences
