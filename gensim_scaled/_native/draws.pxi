# The random choices for one batch: which words survive subsampling, and the noise words.

cdef enum:
    NOISE_RUN = 64


cdef struct Draws:
    Py_ssize_t n        # positions; words with no neighbour get none
    int32_t* words      # [n]
    int32_t* starts     # [n] the first position in this one's window and sentence
    int32_t* stops      # [n] one past the last
    float* cuts         # [n] CBOW: the window reaches the distances whose weight is above this
    int32_t* noise      # [n_tiles, n_noise]
    Py_ssize_t n_effective


cdef inline uint32_t next_random(uint64_t* state) noexcept nogil:
    """The high half of Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return state[0] >> 32


cdef void subsample(
    Draws* draws, const int32_t* tokens, Py_ssize_t n_tokens, const uint32_t* keep,
    Py_ssize_t window, uint64_t* state,
) noexcept nogil:
    """Lay out the surviving words and their windows."""
    cdef Py_ssize_t i, position, first = 0, n = 0
    cdef int32_t word
    cdef uint64_t random = state[0]
    draws.n_effective = 0
    for i in range(n_tokens):
        word = tokens[i]
        if word >= 0:
            draws.words[n] = word
            n += next_random(&random) <= keep[word]
        if word != END:
            continue
        draws.n_effective += n - first
        if n - first < 2:
            n = first
        for position in range(first, n):
            draws.starts[position] = max(first, position - window)
            draws.stops[position] = min(n, position + window + 1)
        first = n
    draws.n, state[0] = first, random


cdef void draw_cuts(Draws* draws, uint64_t* state) noexcept nogil:
    cdef uint64_t random = state[0]
    cdef Py_ssize_t position
    for position in range(draws.n):
        draws.cuts[position] = <int32_t>(next_random(&random) >> 8) * <float>(1. / (1 << 24))
    state[0] = random


cdef void draw_noise(
    int32_t* noise, Py_ssize_t n, const uint32_t* cum_table, const int32_t* guide, int guide_shift,
    uint64_t total, uint64_t* state,
) noexcept nogil:
    """Draw n words from cum_table, at points that step round it by the golden ratio.

    Each draw has the table's distribution, but any run of them covers it evenly, so a tile's few
    shared words stand for it better than independent ones would.
    """
    cdef uint64_t phase = <uint64_t>next_random(state) << 32
    cdef uint32_t points[NOISE_RUN]
    cdef int32_t word
    cdef Py_ssize_t first, i
    # The tables are seldom in cache, so each level is fetched for a run of draws at once.
    for first from 0 <= first < n by NOISE_RUN:
        for i in range(NOISE_RUN):
            phase += 0x9E3779B97F4A7C15ULL
            points[i] = (phase >> 32) * total >> 32
            prefetch(guide + (points[i] >> guide_shift))
        for i in range(NOISE_RUN):
            prefetch(cum_table + guide[points[i] >> guide_shift])
        for i in range(min(<Py_ssize_t>NOISE_RUN, n - first)):
            word = guide[points[i] >> guide_shift]
            word += cum_table[word] <= points[i]  # two steps are usually enough, and need no branch
            word += cum_table[word] <= points[i]
            while cum_table[word] <= points[i]:
                word += 1
            noise[first + i] = word
