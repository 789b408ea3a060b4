# The training kernel. Each word2vec_inner_*.pyx compiles it for one instruction set.

cimport cython
from libc.math cimport INFINITY, expf, fabsf
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from gensim_scaled._native.simd cimport *
from gensim_scaled._native.stream cimport END

import numpy as np

from gensim_scaled import _tuning

include "products.pxi"
include "draws.pxi"
include "tile.pxi"
include "outputs.pxi"
include "gradients.pxi"
include "inputs.pxi"
include "contexts.pxi"
include "paths.pxi"
include "step.pxi"
include "attention.pxi"


cdef void* address(array):
    """Where an array's data starts, or NULL for None."""
    return NULL if array is None else <void*><size_t>array.ctypes.data


cdef void* allocate(list owners, Py_ssize_t n_bytes) except NULL:
    """Zeroed memory on cache lines of its own, which lives as long as `owners` does.

    Its end has room for a whole vector to be read or written past it.
    """
    block = np.zeros(n_bytes + 192, np.uint8)
    owners.append(block)
    return <void*>(<size_t>address(block) + 63 & ~<size_t>63)


cdef void allocate_rows(list owners, Rows* rows, Py_ssize_t n) except *:
    rows.data = <float**>allocate(owners, n * sizeof(float*))
    rows.number = <int32_t*>allocate(owners, n * 4)
    rows.lanes = <uint32_t*>allocate(owners, n * 4)
    rows.cells = <float*>allocate(owners, n * TILE * 4)
    rows.scale = <float*>allocate(owners, n * 4)


@cython.final
cdef class Trainer:
    """One thread's kernel, over the checked arrays of a `Tables`."""

    cdef Tile tile
    cdef Attention attention  # used if its window is above 0
    cdef object tables
    cdef list lane_memory, row_memory, draw_memory
    cdef Py_ssize_t reach, max_tokens
    cdef const uint32_t* keep
    cdef const uint32_t* cum_table
    cdef const int32_t* guide
    cdef int guide_shift
    cdef uint64_t noise_total
    cdef const uint8_t* halt

    def __init__(self, tables, n_threads=1):
        cdef Tile* tile = &self.tile
        cdef Model* model = &tile.model
        cdef Py_ssize_t lane, padded
        self.tables, model.window = tables, tables.window
        self.keep = <uint32_t*>address(tables.keep)
        self.halt = <uint8_t*>address(tables.halt)
        model.vectors = <float*>address(tables.vectors)
        model.locks, model.n_locks = <float*>address(tables.locks), len(tables.locks)
        model.chances, model.n_busy = <float*>address(tables.chances), len(tables.chances)
        model.sg, model.cbow_mean = tables.sg, tables.cbow_mean
        model.shrink_windows, model.compute_loss = tables.shrink_windows, tables.compute_loss
        model.words, model.decay = <Word*>address(tables.words), tables.decay
        model.decay_period = _tuning.decay_period(tables.decay)
        model.max_step, model.clip_rate = _tuning.MAX_STEP, _tuning.CLIP_RATE
        if (noise := tables.noise) is not None:
            model.syn1neg = <float*>address(noise.syn1neg)
            model.normalisers = <float*>address(noise.normalisers)
            model.n_sets, set_size = _tuning.noise_sets(noise.negative, tables.sg, tables.window)
            model.n_noise, model.noise_weight = model.n_sets * set_size, noise.negative / set_size
            self.cum_table = <uint32_t*>address(noise.cum_table)
            self.noise_total = self.cum_table[len(noise.cum_table) - 1]
            self.guide, self.guide_shift = <int32_t*>address(noise.guide), noise.guide_shift
        if (tree := tables.tree) is not None:
            model.syn1 = <float*>address(tree.syn1)
            model.path_starts = <int64_t*>address(tree.starts)
            model.path_nodes = <uint32_t*>address(tree.nodes)
            model.path_codes = <uint8_t*>address(tree.codes)

        tile.products.size = tables.vectors.shape[1]
        padded = (tile.products.size + 15) // 16 * 16
        self.lane_memory = []
        tile.blank = <float*>allocate(self.lane_memory, (2 * TILE + 1) * padded * 4)
        for lane in range(TILE):
            tile.inputs[lane] = tile.blank + (1 + lane) * padded
            tile.input_steps[lane] = tile.inputs[lane] + TILE * padded
            tile.ones[lane] = 1
        if tree is not None and not tables.sg and n_threads > 1:
            tile.copies.period, tile.copies.stride = _tuning.copy_period(n_threads), padded
            tile.copies.first = max(len(tree.syn1) - N_COPIES, 0)
            tile.copies.rows = <float*>allocate(self.lane_memory, 8 * padded * N_COPIES)
        if tables.senses is not None:
            self.set_up_attention(tables.senses, noise.negative, padded)

    cdef void set_up_attention(self, senses, int negative, Py_ssize_t stride) except *:
        cdef Attention* at = &self.attention
        at.senses, at.sememes = <float*>address(senses.senses), <float*>address(senses.sememes)
        at.sense_starts = <int32_t*>address(senses.sense_starts)
        at.sememe_starts = <int32_t*>address(senses.sememe_starts)
        at.sememe_rows = <int32_t*>address(senses.sememe_rows)
        at.window, at.stride, at.context_rate = self.tile.model.window, stride, senses.context_rate
        at.n_targets, at.max_senses = 1 + negative, senses.max_senses
        at.context = <float*>allocate(self.lane_memory, 2 * stride * 4)
        at.blends = <float*>allocate(self.lane_memory, at.n_targets * stride * 4)
        at.shares = <float*>allocate(self.lane_memory, 4 * senses.max_senses * at.n_targets)
        at.gains = <float*>allocate(self.lane_memory, 4 * senses.max_senses)
        self.tile.model.n_noise = <object>TILE * negative

    cdef void reserve_rows(self, Py_ssize_t reach) except *:
        """Make room for tiles whose windows reach this far."""
        cdef Tile* tile = &self.tile
        cdef Py_ssize_t band = TILE + 2 * reach + GROUP
        cdef Py_ssize_t n_outputs = band if tile.model.sg else TILE
        cdef Py_ssize_t distance
        cdef float* by_distance
        if self.tables.tree is not None:
            n_outputs *= max(self.tables.tree.depth, 1)
        n_outputs += tile.model.n_noise + 2 * GROUP
        memory = []
        tile.contexts.rows = <float**>allocate(memory, band * sizeof(float*))
        tile.contexts.scale = <float*>allocate(memory, band * 4)
        tile.contexts.running = <float*>allocate(memory, band * RUN_STRIP * WIDTH * 4)
        tile.contexts.changes = <float*>allocate(memory, band * RUN_STRIP * WIDTH * 4)
        allocate_rows(memory, &tile.outputs, n_outputs)
        tile.offsets = <float*>allocate(memory, n_outputs * 4)
        tile.true_weights = <float**>allocate(memory, n_outputs * sizeof(float*))
        tile.false_weights = <float**>allocate(memory, n_outputs * sizeof(float*))
        tile.weights = <float*>allocate(memory, 2 * n_outputs * TILE * 4)
        tile.normaliser_steps = <float*>allocate(memory, band * 4)
        tile.paces = <float*>allocate(memory, (band + n_outputs) * 4)
        tile.products.terms = <int*>allocate(memory, (band + n_outputs) * sizeof(int))
        by_distance = <float*>allocate(memory, 2 * band * 4) + band
        weights = _tuning.window_weights(
            tile.model.window, reach, tile.model.sg, self.tables.evenness
        )
        for distance, weight in enumerate(weights.tolist(), 1):
            by_distance[distance] = by_distance[-distance] = (
                weight if tile.model.shrink_windows else 1
            )
        tile.by_distance, self.row_memory, self.reach = by_distance, memory, reach

    cdef void reserve_draws(self, Py_ssize_t n_tokens) except *:
        cdef Draws* draws = &self.tile.draws
        cdef Py_ssize_t n_tiles = n_tokens // TILE + 2
        memory = []
        draws.words = <int32_t*>allocate(memory, n_tokens * 4)
        draws.starts = <int32_t*>allocate(memory, n_tokens * 4)
        draws.stops = <int32_t*>allocate(memory, n_tokens * 4)
        draws.cuts = <float*>allocate(memory, (n_tokens + TILE) * 4)
        draws.noise = <int32_t*>allocate(memory, n_tiles * self.tile.model.n_noise * 4)
        self.draw_memory, self.max_tokens = memory, n_tokens

    cdef Py_ssize_t n_noise_words(self) noexcept nogil:
        return (self.tile.draws.n + TILE - 1) // TILE * self.tile.model.n_noise

    cdef bint train_tiles(self, double first_rate, double last_rate) noexcept nogil:
        cdef Tile* tile = &self.tile
        cdef const int32_t* noise = tile.draws.noise
        tile.first = 0
        while tile.first < tile.draws.n and not self.halt[0]:
            tile.n = min(TILE, tile.draws.n - tile.first)
            tile.rate = first_rate + (last_rate - first_rate) * tile.first / tile.draws.n
            if not (
                attend_tile(tile, &self.attention, noise) if self.attention.window
                else train_tile(tile, noise)
            ):
                return False
            tile.first += tile.n
            noise += tile.model.n_noise
        return True

    def train(
        self, const int32_t[::1] tokens, Py_ssize_t longest, double first_rate, double last_rate,
        uint64_t seed,
    ):
        """Train on a stream at a rate that falls evenly, and return (effective words, loss).

        `longest` is the length of its longest sentence.
        """
        cdef Py_ssize_t n_tokens = len(tokens), reach = max(1, min(self.tile.model.window, longest))
        cdef Tile* tile = &self.tile
        cdef bint finite
        if not n_tokens:
            return 0, 0.
        if self.attention.window:
            reach = max(reach, <Py_ssize_t>ATTENTION_REACH)
        if reach > self.reach:
            self.reserve_rows(reach)
        if n_tokens > self.max_tokens:
            self.reserve_draws(n_tokens + n_tokens // 8)
        tile.loss = 0
        with nogil:
            subsample(&tile.draws, &tokens[0], n_tokens, self.keep, reach, &seed)
            draw_noise(
                tile.draws.noise, self.n_noise_words(), self.cum_table, self.guide,
                self.guide_shift, self.noise_total, &seed,
            )
            if not tile.model.sg or self.attention.window:
                draw_cuts(&tile.draws, &seed)
            finite = self.train_tiles(first_rate, last_rate)
            hand_all_back(tile)
        if not finite:
            raise FloatingPointError(
                "training stopped: the model's weights or learning rate are not finite "
                "(NaN or infinity), or are too large to multiply"
            )
        return tile.draws.n_effective, tile.loss

    def last_draws(self):
        """The last batch's surviving words, noise words and window cuts, to replay it."""
        cdef Draws* draws = &self.tile.draws
        return (
            [draws.words[i] for i in range(draws.n)],
            [draws.noise[i] for i in range(self.n_noise_words())],
            [draws.cuts[i] for i in range(draws.n)],
        )
