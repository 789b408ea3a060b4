"""Finds a test set's words among a model's, and ranks the answers to analogies."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_scaled._native.ranks import count_rivals

BLOCK = 512  # candidates scored at once, so that their cosines stay in cache
MAX_TERMS = 4096  # distinct question words scored at once
GENSIM_TOPN = 5  # `evaluate_word_analogies` gives up after this many spellings of the given words


class Terms:
    """A test set's distinct words, each with the rows that spell it in the model.

    `numbers[item, i]` is the term of an item's i-th word, and `covered` says which items have a row
    for every word. As in gensim, a term's vector is that of its first row.
    """

    def __init__(
        self,
        wv: KeyedVectors,
        items: Sequence[Sequence[str]],
        restrict_vocab: int | None,
        case_insensitive: bool,
    ) -> None:
        if restrict_vocab is not None and restrict_vocab < 1:
            raise ValueError(f"restrict_vocab must be at least 1, or None; got {restrict_vocab}")
        fold = str.upper if case_insensitive else str
        words = list(map(fold, itertools.chain.from_iterable(items)))
        index = {word: number for number, word in enumerate(dict.fromkeys(words))}
        self.numbers = np.array(list(map(index.get, words)), np.int32).reshape(len(items), -1)
        self.wv, keys = wv, wv.index_to_key[:restrict_vocab]
        found = map(index.get, map(fold, map(str, keys)), itertools.repeat(-1))
        self.owners = np.fromiter(found, np.int32, len(keys))  # each row's term, or -1
        owned = np.flatnonzero(self.owners >= 0)
        self.rows = owned[np.argsort(self.owners[owned], kind="stable")]  # term by term
        self.n_rows = np.bincount(self.owners[owned], minlength=len(index))
        self.starts = np.cumsum(self.n_rows) - self.n_rows
        self.covered: NDArray[np.bool] = np.all(self.n_rows[self.numbers], axis=1)

    def unit_rows(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """Return rows scaled to length 1. A row of zeros stays so."""
        vectors = self.wv.vectors[rows].astype(np.float32, copy=False)
        with np.errstate(all="ignore"):
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
            if not (finite := np.isfinite(lengths)).all():
                word = self.wv.index_to_key[rows[finite.argmin()]]
                raise ValueError(f"the vector of {word!r} is not finite (NaN or infinity)")
            vectors /= np.where(lengths > 0, lengths, 1)[:, None]
        return np.asarray(vectors)

    def unit_vectors(self, terms: NDArray[np.int32]) -> NDArray[np.float32]:
        """Return the vectors of terms that the model has, scaled to length 1."""
        return self.unit_rows(self.rows[self.starts[terms]])


def batches(questions: NDArray[np.int32]) -> Iterator[NDArray[np.int32]]:
    """Cut questions into runs that have at most `MAX_TERMS` distinct words."""
    if len(np.unique(questions)) <= MAX_TERMS:
        yield questions
    else:
        for half in np.array_split(questions, 2):
            yield from batches(half)


def rank_batch(terms: Terms, questions: NDArray[np.int32]) -> NDArray[np.int64]:
    """Rank answers by 3CosAdd. Questions share their words, so each word's cosines serve many."""
    used, inverse = np.unique(questions, return_inverse=True)
    local, unit = inverse.astype(np.int32), terms.unit_vectors(used)
    a, b, c, answers = local.T
    right = np.full(len(questions), -np.inf, np.float32)  # the best of the answer's spellings
    n_spellings = terms.n_rows[used[answers]]
    for spelling in range(n_spellings.max()):
        asked = np.flatnonzero(n_spellings > spelling)
        for some in np.array_split(asked, len(asked) // BLOCK + 1):
            rows = terms.unit_rows(terms.rows[terms.starts[used[answers[some]]] + spelling])
            scores = np.einsum("ij,ij->i", unit[b[some]] - unit[a[some]] + unit[c[some]], rows)
            right[some] = np.maximum(right[some], scores)

    renumbered = np.full(len(terms.n_rows) + 1, -1, np.int32)  # the last entry is for -1
    renumbered[used] = np.arange(len(used))
    rivals, given = np.zeros((2, len(questions)), np.int64)
    n_words = len(terms.owners)
    for start in range(0, n_words, BLOCK):
        block = np.arange(start, min(start + BLOCK, n_words))
        cosines = unit @ terms.unit_rows(block).T
        count_rivals(cosines, renumbered[terms.owners[block]], local, right, rivals, given)

    ranks: NDArray[np.int64] = 1 + rivals
    # gensim passes over the given words' own rows, and sees their other spellings.
    for crowded in np.flatnonzero((rivals == 0) & (given >= GENSIM_TOPN)):
        own = np.unique(local[crowded, :3])
        target = unit[b[crowded]] - unit[a[crowded]] + unit[c[crowded]]
        ranks[crowded] += (
            given[crowded] - np.sum(unit[own] @ target >= right[crowded]) >= GENSIM_TOPN
        )
    ranks[(local[:, :3] == answers[:, None]).any(axis=1)] = max(n_words, 2)
    return ranks


def rank_answers(terms: Terms) -> NDArray[np.int64]:
    """Return each answer's rank, from 1; or 0 if the model lacks one of the question's words."""
    ranks = np.zeros(len(terms.numbers), np.int64)
    if terms.covered.any():
        with np.errstate(under="ignore"):
            found = [rank_batch(terms, each) for each in batches(terms.numbers[terms.covered])]
        ranks[terms.covered] = np.concatenate(found)
    return ranks
