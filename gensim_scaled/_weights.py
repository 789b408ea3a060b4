"""Gives a model's arrays their starting values."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from gensim.matutils import zeros_aligned
from numpy.typing import NDArray

from gensim_scaled._tuning import output_spread

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec


def table_shape(model: Word2Vec) -> tuple[int, int]:
    """Return the shape of each weight table."""
    if model.wv.vector_size < 1:
        raise ValueError(f"vector_size must be at least 1; got {model.wv.vector_size}")
    return len(model.wv), model.wv.vector_size


def random_table(
    model: Word2Vec, random: np.random.Generator, spread: float
) -> NDArray[np.float32]:
    """Return a row for each word, uniform in ±spread, in a table that starts on a cache line."""
    table: NDArray[np.float32] = zeros_aligned(table_shape(model), np.float32)
    random.random(dtype=np.float32, out=table)
    table -= 0.5
    table *= 2 * spread
    return table


def extend_inputs(model: Word2Vec, random: np.random.Generator) -> None:
    """Give each word an input row. As in gensim, rows that are there already stay."""
    n_words, size = table_shape(model)
    old = model.wv.vectors[:n_words, :size]
    model.wv.vectors = random_table(model, random, 1 / size)
    model.wv.vectors[: len(old), : old.shape[1]] = old


def start_outputs(model: Word2Vec, random: np.random.Generator) -> None:
    """Start negative sampling afresh. With zero outputs, as in gensim, inputs are slow to move."""
    if model.negative:
        spread = output_spread(model.wv.vector_size, model.sg, model.window)
        model.syn1neg = random_table(model, random, spread)
    model.normalisers = np.zeros(len(model.wv), np.float32)


def extend_normalisers(model: Word2Vec) -> None:
    """Give a normaliser of 0 to each word that has none."""
    old = np.zeros(0, np.float32) if model.normalisers is None else model.normalisers
    if np.ndim(old) == 1 and len(old) < len(model.wv):
        model.normalisers = np.pad(old, (0, len(model.wv) - len(old)))
