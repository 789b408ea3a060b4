"""Gives a model's arrays their starting values."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from gensim.matutils import zeros_aligned
from numpy.typing import NDArray

from gensim_scaled._tuning import tune

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec


def random_table(model: Word2Vec, random: np.random.Generator, spread: float) -> NDArray[np.float32]:
    """Return a row for each word, uniform in ±spread, in a table that starts on a cache line."""
    table: NDArray[np.float32] = zeros_aligned((len(model.wv), model.wv.vector_size), np.float32)
    random.random(dtype=np.float32, out=table)
    table -= 0.5
    table *= 2 * spread
    return table


def extend_inputs(model: Word2Vec, random: np.random.Generator) -> None:
    """Give each word an input row. As in gensim, rows that are there already stay."""
    old = model.wv.vectors[: len(model.wv), : model.wv.vector_size]
    model.wv.vectors = random_table(model, random, tune(model).input_spread)
    model.wv.vectors[: len(old), : old.shape[1]] = old


def start_outputs(model: Word2Vec, random: np.random.Generator) -> None:
    """Start negative sampling afresh. With zero outputs, as in gensim, inputs are slow to move."""
    if model.negative:
        model.syn1neg = random_table(model, random, tune(model).output_spread)
    model.normalisers = np.zeros(len(model.wv), np.float32)


def extend_normalisers(model: Word2Vec) -> None:
    """Give a normaliser of 0 to each word that has none."""
    old = np.zeros(0, np.float32) if model.normalisers is None else model.normalisers
    if np.ndim(old) == 1 and len(old) < len(model.wv):
        model.normalisers = np.pad(old, (0, len(model.wv) - len(old)))
