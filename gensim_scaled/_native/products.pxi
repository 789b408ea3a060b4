# The three sparse matrix products between a tile's lanes and a list of table rows.
#
# A lane is one position of the tile, and holds one input vector. A cell is a (row, lane) pair.
# Work goes in blocks of 4 rows by 4 lanes, and skips the blocks in which no cell is in use.

cdef enum:
    GROUP = 4
    MAX_LANES = 64  # the bits of Rows.lanes
    MAX_AHEAD = 512


cdef struct Rows:
    int n               # a multiple of GROUP, once padded with blank rows
    float** data        # [n] into a weight table
    int32_t* number     # [n] the row's number in that table
    uint64_t* lanes     # [n] a bit for each lane with which the row has a cell in use
    float* cells        # [n, n_lanes] coefficients, 0 where not in use
    float* scale        # [n] multiplies the row's update


cdef struct Products:
    int size            # floats in a row
    int n_lanes         # a multiple of 16
    int n_strips
    int* terms          # scratch: the rows or lanes that one group sums over
    # The next tile's rows. They are prefetched a few at a time, between blocks of arithmetic,
    # because asking for all of them at once stalls the core.
    const float* ahead[MAX_AHEAD]
    int n_ahead


cdef inline void expect(Products* p, const float* row) noexcept nogil:
    if p.n_ahead < MAX_AHEAD:
        p.ahead[p.n_ahead] = row
        p.n_ahead += 1


cdef inline void prefetch_row(Products* p) noexcept nogil:
    cdef const float* row
    cdef int column = 0
    if p.n_ahead:
        p.n_ahead -= 1
        row = p.ahead[p.n_ahead]
        while column < p.size:
            prefetch(row + column)
            column += 16
        prefetch(row + p.size - 1)


cdef inline vec load_some(const float* source, int n) noexcept nogil:
    """Load n floats, or a whole vector if n is 0."""
    return load_first(source, n) if n else load(source)


cdef inline uint64_t group_lanes(const Rows* rows, int first) noexcept nogil:
    cdef const uint64_t* lanes = rows.lanes + first
    return lanes[0] | lanes[1] | lanes[2] | lanes[3]


cdef inline void dot_step(
    vec* sums, float** rows, float** inputs, Py_ssize_t column, int n
) noexcept nogil:
    cdef vec row
    cdef int r, lane
    for r in range(DOT_ROWS):
        row = load_some(rows[r] + column, n)
        for lane in range(GROUP):
            sums[r * GROUP + lane] += row * load(inputs[lane] + column)


cdef inline void dot_block(const Products* p, float** rows, float** inputs, float* out) noexcept nogil:
    cdef vec sums[DOT_ROWS * GROUP]
    cdef Py_ssize_t column = 0
    cdef int i
    for i in range(DOT_ROWS * GROUP):
        sums[i] = splat(0)
    while column + WIDTH <= p.size:
        dot_step(sums, rows, inputs, column, 0)
        column += WIDTH
    if column < p.size:
        dot_step(sums, rows, inputs, column, p.size - column)
    for i in range(DOT_ROWS):
        store_sums(out + i * p.n_lanes, sums + i * GROUP)


cdef void score(Products* p, Rows* rows, float** inputs) noexcept nogil:
    """cells[row, lane] = row . inputs[lane], where the inputs are padded with zeros."""
    cdef uint64_t lanes
    cdef Py_ssize_t first, row
    cdef int lane
    for first from 0 <= first < rows.n by GROUP:
        lanes = group_lanes(rows, first)
        while lanes:
            lane = lowest_bit(lanes) & -GROUP
            lanes &= ~(<uint64_t>15 << lane)
            prefetch_row(p)
            for row from first <= row < first + GROUP by DOT_ROWS:
                dot_block(p, rows.data + row, inputs + lane, rows.cells + row * p.n_lanes + lane)


cdef struct Mix:
    # targets[i] (+)= scale[i] * sum over t in terms of
    #                 cells[i * target_stride + t * term_stride] * sources[t],  for i below GROUP
    float** targets
    float** sources
    const float* scale
    const float* cells
    const int* terms
    int n_terms
    Py_ssize_t target_stride, term_stride
    bint add


cdef inline void mix_strip(const Mix* mix, Py_ssize_t column, int n_vectors, int tail) noexcept nogil:
    """Do n_vectors of each target, the last having `tail` floats. Constants make it unroll."""
    cdef vec sums[GROUP][STRIP]
    cdef vec values[STRIP]
    cdef vec factor, value
    cdef float* row
    cdef const float* cells
    cdef Py_ssize_t term
    cdef int i, v, t, n
    for i in range(GROUP):
        for v in range(n_vectors):
            sums[i][v] = splat(0)
    for t in range(mix.n_terms):
        term = mix.terms[t]
        row = mix.sources[term] + column
        cells = mix.cells + term * mix.term_stride
        for v in range(n_vectors):
            values[v] = load_some(row + v * WIDTH, tail if v == n_vectors - 1 else 0)
        for i in range(GROUP):
            factor = splat(cells[i * mix.target_stride])
            for v in range(n_vectors):
                sums[i][v] += factor * values[v]
    for i in range(GROUP):
        row = mix.targets[i] + column
        factor = splat(mix.scale[i])
        for v in range(n_vectors):
            n = tail if v == n_vectors - 1 else 0
            if mix.add:
                value = load_some(row + v * WIDTH, n) + factor * sums[i][v]
            else:
                value = factor * sums[i][v]
            if n and mix.add:
                store_first(row + v * WIDTH, value, n)
            else:
                store(row + v * WIDTH, value)


cdef inline void mix_sized(const Mix* mix, Py_ssize_t column, int n_vectors, int tail) noexcept nogil:
    if n_vectors == 1:
        mix_strip(mix, column, 1, tail)
    elif n_vectors == 2:
        mix_strip(mix, column, 2, tail)
    elif n_vectors == STRIP - 2:
        mix_strip(mix, column, STRIP - 2, tail)
    elif n_vectors == STRIP - 1:
        mix_strip(mix, column, STRIP - 1, tail)
    else:
        mix_strip(mix, column, STRIP, tail)


cdef inline void mix_group(Products* p, const Mix* mix) noexcept nogil:
    cdef int left = (p.size + WIDTH - 1) // WIDTH, tail = p.size % WIDTH, n_vectors
    cdef Py_ssize_t column = 0
    while left:
        # Halving the last two strips avoids a narrow one, which could not hide the FMA latency.
        n_vectors = left if left <= STRIP else min(<int>STRIP, (left + 1) // 2)
        left -= n_vectors
        prefetch_row(p)
        if tail and not left:
            mix_sized(mix, column, n_vectors, tail)
        else:
            mix_sized(mix, column, n_vectors, 0)
        column += n_vectors * WIDTH


cdef void gather(
    Products* p, const Rows* rows, float** targets, const float* scale, bint add
) noexcept nogil:
    """targets[lane] (+)= scale[lane] * sum of cells[row, lane] * row.

    Without `add`, the targets are padded, and their padding becomes zero.
    """
    cdef Mix mix
    cdef int lane, row, n
    mix.sources, mix.terms, mix.add = rows.data, p.terms, add
    mix.target_stride, mix.term_stride = 1, p.n_lanes
    for lane from 0 <= lane < p.n_lanes by GROUP:
        n = 0
        for row in range(rows.n):
            p.terms[n] = row
            n += (rows.lanes[row] >> lane & 15) != 0
        mix.targets, mix.scale, mix.cells = targets + lane, scale + lane, rows.cells + lane
        mix.n_terms = n
        mix_group(p, &mix)


cdef void scatter(Products* p, const Rows* rows, float** sources) noexcept nogil:
    """row += scale[row] * sum of cells[row, lane] * sources[lane]."""
    cdef Mix mix
    cdef uint64_t lanes
    cdef Py_ssize_t first
    cdef int n
    mix.sources, mix.terms, mix.add = sources, p.terms, True
    mix.target_stride, mix.term_stride = p.n_lanes, 1
    for first from 0 <= first < rows.n by GROUP:
        lanes, n = group_lanes(rows, first), 0
        while lanes:
            p.terms[n] = lowest_bit(lanes)
            lanes &= lanes - 1
            n += 1
        mix.targets, mix.scale = rows.data + first, rows.scale + first
        mix.cells, mix.n_terms = rows.cells + first * p.n_lanes, n
        mix_group(p, &mix)
