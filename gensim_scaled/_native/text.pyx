"""Turns sentences, and blocks of UTF-8 text, into streams of word numbers.

A stream is an int32 array, in which END follows each sentence, and UNKNOWN stands for a token
that is not in the vocabulary.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memmove, memset

from gensim_scaled._native.stream cimport END, UNKNOWN

import mmap

import numpy as np

include "splitting.pxi"
include "lexicon.pxi"
include "sentences.pxi"


@cython.final
cdef class Encoder:
    """One thread's reader of blocks, each of which starts and ends between sentences.

    With `learn`, it adds new words to the lexicon, which no other thread may then use.
    """

    cdef Lexicon lexicon
    cdef Splitter splitter
    cdef bint learn
    cdef Py_ssize_t n_strange  # bytes of the block's unknown tokens, moved to its front

    def __init__(self, Lexicon lexicon, bint learn=False):
        self.lexicon, self.learn, self.splitter = lexicon, learn, Splitter()

    cdef Py_ssize_t fill(self, int32_t* stream) noexcept nogil:
        cdef uint8_t* text = &self.splitter.text[0]
        cdef const int32_t* edges = &self.splitter.edges[0]
        cdef Py_ssize_t first, start, length, n = 0, line_end = -1, in_sentence = 0
        cdef Slot keys[RUN]
        cdef size_t homes[RUN]
        cdef Slot* slot
        cdef int i, n_run
        self.n_strange = 0
        for first from 0 <= first < self.splitter.n_tokens by RUN:
            n_run = min(<Py_ssize_t>RUN, self.splitter.n_tokens - first)
            for i in range(n_run):
                make_key(keys + i, text + edges[2 * i], edges[2 * i + 1] - edges[2 * i])
                homes[i] = self.lexicon.home(keys + i)
                prefetch(self.lexicon.slots + homes[i])
            for i in range(n_run):
                start, length = edges[2 * i], edges[2 * i + 1] - edges[2 * i]
                if start > line_end or in_sentence == MAX_SENTENCE:
                    stream[n] = END
                    n += in_sentence > 0
                    in_sentence = 0
                    if start > line_end:
                        line_end = self.splitter.line_end(start)
                slot = self.lexicon.find(keys + i, homes[i], text + start, length)
                if slot.high:
                    stream[n] = slot.number
                else:
                    stream[n] = self.lexicon.add(text + start, length) if self.learn else UNKNOWN
                    memmove(text + self.n_strange, text + start, length + 1)
                    self.n_strange += length + 1
                n += 1
                in_sentence += 1
            edges += 2 * RUN
        stream[n] = END
        return n + (in_sentence > 0)

    def encode(self, bytes block):
        """Return the block's stream. Raises UnicodeDecodeError unless the block is UTF-8."""
        self.splitter.split(block)
        if self.learn:
            self.lexicon.reserve(self.splitter.n_tokens, len(block))
        stream = np.empty(2 * self.splitter.n_tokens + 1, np.int32)
        cdef int32_t[::1] view = stream
        cdef Py_ssize_t n
        with nogil:
            n = self.fill(&view[0])
        # Spaces and known words are valid already, which leaves little to check.
        (<char*>&self.splitter.text[0])[:self.n_strange].decode("utf-8")
        return stream[:n]


def measure(const int32_t[::1] stream):
    """Return a stream's number of sentences, and the length of the longest."""
    cdef Py_ssize_t i, start = 0, n_sentences = 0, longest = 0
    with nogil:
        for i in range(stream.shape[0]):
            if stream[i] == END:
                n_sentences, longest, start = n_sentences + 1, max(longest, i - start), i + 1
    return n_sentences, longest


def drop_sentences(stream, Py_ssize_t n):
    """Return a stream less its first n sentences, and how many of those it lacked."""
    starts = np.flatnonzero(np.concatenate(([True], stream == END)))[:n + 1]
    return stream[starts[len(starts) - 1]:], n + 1 - len(starts)


def regroup(streams, Py_ssize_t size):
    """Cut streams where `batch_sentences` would, so that a file's layout has no effect."""
    cdef const int32_t[::1] view
    cdef Py_ssize_t last
    rest = np.empty(0, np.int32)
    for stream in streams:
        rest = np.concatenate((rest, stream))
        while len(rest) >= size:
            view, last = rest, size - 1
            while view[last] != END:
                last += 1
            yield rest[:last + 1]
            rest = rest[last + 1:]
    if len(rest):
        yield rest


def tally(const int32_t[::1] stream, counts, Py_ssize_t n_words):
    """Add a stream's words to their counts. Returns them, grown if need be, and its sentences."""
    counts = grown(counts, n_words)
    cdef int64_t[::1] view = counts
    cdef Py_ssize_t i, n_sentences = 0
    with nogil:
        for i in range(stream.shape[0]):
            if stream[i] >= 0:
                view[stream[i]] += 1
            else:
                n_sentences += stream[i] == END
    return counts, n_sentences
