"""Reads a model's settings and arrays for the kernel, which trusts whatever it is given.

Users may edit or replace any of them between epochs, so all are checked before each one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._objective import offsets
from gensim_scaled._threads import count_workers
from gensim_scaled._tuning import batch_size, evenness, paces, weight_decay, write_chances
from gensim_scaled._vocabulary import ALWAYS
from gensim_scaled._weights import extend_normalisers, table_shape

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

type Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Noise:
    """The arrays of negative sampling."""

    negative: int
    syn1neg: Floats
    normalisers: Floats | None
    cum_table: NDArray[np.uint32]
    guide: NDArray[np.int32]  # where to start searching cum_table, by a point's top bits
    guide_shift: int


@dataclass(frozen=True)
class Tree:
    """The arrays of hierarchical softmax, with all the words' paths laid end to end."""

    syn1: Floats
    starts: NDArray[np.int64]
    nodes: NDArray[np.uint32]
    codes: NDArray[np.uint8]
    depth: int


@dataclass(frozen=True)
class Senses:
    """The arrays that SAT adds, with words' senses and senses' sememes laid end to end."""

    senses: Floats
    sememes: Floats
    sense_starts: NDArray[np.int32]
    sememe_starts: NDArray[np.int32]
    sememe_rows: NDArray[np.int32]
    max_senses: int
    context_rate: float


@dataclass(frozen=True)
class Tables:
    """All that the threads of one epoch share."""

    vectors: Floats
    locks: Floats
    words: Floats  # each word's offset and pace, side by side
    decay: float
    keep: NDArray[np.uint32]
    noise: Noise | None
    tree: Tree | None
    chances: Floats  # of moving in a tile, for the commonest words
    sg: bool
    cbow_mean: bool
    window: int
    shrink_windows: bool
    compute_loss: bool
    evenness: float
    batch_size: int
    halt: NDArray[np.uint8]  # set its one entry to stop every thread at its next tile
    senses: Senses | None = None


def read_tables(model: Word2Vec, n_passes: float) -> Tables:
    """Check the model, and return what the kernel needs to train its counts so many times over."""
    if model.window < 1:
        raise ValueError(f"window must be at least 1; got {model.window}")
    if model.negative < 0:
        raise ValueError(f"negative must be 0 or more; got {model.negative}")
    if not np.isfinite([model.alpha, model.min_alpha]).all():
        raise ValueError(
            f"alpha and min_alpha must be finite; got {model.alpha}, {model.min_alpha}"
        )
    vectors = weights(model.wv, "vectors", table_shape(model))
    locks = np.array(getattr(model.wv, "vectors_lockf", 1), np.float32, ndmin=1)
    if locks.ndim != 1 or not len(locks) or not np.isfinite(locks).all():
        raise ValueError("wv.vectors_lockf must be a flat array of one or more finite numbers")
    frequencies = read_frequencies(model, keep := read_keep(model))
    even = evenness(frequencies)
    noise = read_noise(model, vectors.shape) if model.negative else None
    words = np.zeros((len(vectors), 2), np.float32)
    if noise:
        words[:, 0] = offsets(model.objective, model.negative, frequencies, noise.cum_table)
    words[:, 1] = paces(frequencies, even, model.sg, model.window, model.epochs, model.alpha)
    return Tables(
        vectors=vectors,
        locks=locks,
        words=words,
        decay=weight_decay(even, model.window, model.epochs),
        keep=keep,
        noise=noise,
        tree=read_tree(model, vectors.shape) if model.hs else None,
        chances=write_chances(n_passes * frequencies, count_workers(model.workers)),
        sg=bool(model.sg),
        cbow_mean=bool(model.cbow_mean),
        window=min(int(model.window), 2**31),
        shrink_windows=bool(model.shrink_windows),
        compute_loss=bool(model.compute_loss),
        evenness=even,
        batch_size=batch_size(vectors.shape[1], model.window, model.negative),
        halt=np.zeros(1, np.uint8),
    )


def shaped(name: str, array: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """Return the array, or raise ValueError if it is missing or has another shape."""
    if array is None or np.shape(array) != shape:
        found = "is missing" if array is None else f"has shape {np.shape(array)}"
        raise ValueError(
            f"{name} {found}, but the vocabulary needs shape {shape}; "
            "to add words, use build_vocab(update=True)"
        )
    checked: NDArray[Any] = np.asanyarray(array)
    return checked


def weights(owner: object, name: str, shape: tuple[int, ...], to_train: bool = True) -> Floats:
    """Return an array for native code, replacing it by a C-ordered float32 one if need be."""
    array = shaped(name, getattr(owner, name, None), shape)
    if to_train and not array.flags.writeable:
        raise ValueError(f"{name} is read-only; to train a mapped model, load it with mmap='c'")
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, such as float32; got dtype {array.dtype}")
    usable: Floats = np.require(array, np.float32, ["C", "ALIGNED"])
    setattr(owner, name, usable)
    return usable


def per_word(model: Word2Vec, name: str) -> NDArray[Any]:
    """Return one of the attributes that gensim stores for each word."""
    return shaped(f"wv.expandos[{name!r}]", model.wv.expandos.get(name), (len(model.wv),))


def read_keep(model: Word2Vec) -> NDArray[np.uint32]:
    """Return each word's chance of surviving subsampling, times `ALWAYS`."""
    if not model.sample:
        return np.full(len(model.wv), ALWAYS, np.uint32)
    return np.array(per_word(model, "sample_int"), np.uint32)


def read_frequencies(model: Word2Vec, keep: NDArray[np.uint32]) -> NDArray[np.float64]:
    """Return each word's expected count after subsampling."""
    counts = np.nan_to_num(per_word(model, "count").astype(np.float64)).clip(0, 2**63)
    frequencies: NDArray[np.float64] = counts * keep / ALWAYS
    return frequencies


def read_noise(model: Word2Vec, shape: tuple[int, ...]) -> Noise:
    """Check and index the noise table."""
    syn1neg = weights(model, "syn1neg", shape)
    extend_normalisers(model)
    cum_table = np.array(shaped("cum_table", model.cum_table, shape[:1]), np.uint32)
    if not cum_table[-1] or (cum_table[1:] < cum_table[:-1]).any():
        raise ValueError("cum_table must never fall, and must end above 0")
    # One to four cells a word leave few words in any one cell.
    shift = max(int(cum_table[-1]).bit_length() - len(cum_table).bit_length() - 1, 0)
    cells_reached = (cum_table.astype(np.int64) + (1 << shift) - 1) >> shift
    guide = np.repeat(np.arange(shape[0], dtype=np.int32), np.diff(cells_reached, prepend=0))
    return Noise(
        negative=int(model.negative),
        syn1neg=syn1neg,
        normalisers=weights(model, "normalisers", shape[:1])
        if model.objective == "scaled"
        else None,
        cum_table=cum_table,
        guide=guide,
        guide_shift=shift,
    )


def read_tree(model: Word2Vec, shape: tuple[int, ...], to_train: bool = True) -> Tree:
    """Check and flatten the Huffman paths."""
    syn1 = weights(model, "syn1", shape, to_train)
    if shape[0] < 2:
        raise ValueError("hierarchical softmax needs a vocabulary of at least two words")
    points, codes = per_word(model, "point"), per_word(model, "code")
    lengths = list(map(len, points))
    nodes = np.concatenate(points).astype(np.uint32)
    if lengths != list(map(len, codes)) or nodes.ndim != 1 or (nodes >= shape[0]).any():
        raise ValueError("wv's 'point' and 'code' attributes do not describe a tree over syn1")
    starts = np.cumsum([0, *lengths], dtype=np.int64)
    return Tree(syn1, starts, nodes, np.concatenate(codes).astype(np.uint8), max(lengths))
