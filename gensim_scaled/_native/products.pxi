# The three sparse matrix products between a tile's lanes and a list of table rows.
#
# A lane is one position of the tile, and holds one input vector. A cell is a (row, lane) pair.
# Work goes in blocks of 4 rows by 4 lanes, and skips the blocks in which no cell is in use.
#
# gensim's rows are not padded. If a row does not end on a whole vector, its last vector is moved
# back to end where the row does. Only rows shorter than one vector need partial loads and stores.

cdef enum:
    TILE = 32  # lanes, and the bits of a lane mask
    GROUP = 4
    N_GROUPS = 8
    MAX_AHEAD = 512


cdef struct Rows:
    int n               # a multiple of GROUP, once padded with blank rows
    float** data        # [n] into a weight table
    int32_t* number     # [n] the row's number in that table
    uint32_t* lanes     # [n] a bit for each lane with which the row has a cell in use
    float* cells        # [n, TILE] coefficients, 0 where not in use
    float* scale        # [n] multiplies the row's update


cdef struct Products:
    int size            # floats in a row
    int* terms          # scratch: the rows or lanes that one group sums over
    # The next tile's rows. They are prefetched one at a time, between blocks of arithmetic,
    # because asking for all of them at once stalls the core.
    const float* ahead[MAX_AHEAD]
    int n_ahead


cdef inline void expect(Products* p, const float* row) noexcept nogil:
    if p.n_ahead < MAX_AHEAD:
        p.ahead[p.n_ahead] = row
        p.n_ahead += 1


cdef inline void prefetch_row(Products* p) noexcept nogil:
    cdef const float* row
    cdef Py_ssize_t column
    if p.n_ahead:
        p.n_ahead -= 1
        row = p.ahead[p.n_ahead]
        for column from 0 <= column < p.size by 16:
            prefetch(row + column)
        prefetch(row + p.size - 1)


cdef inline vec load_some(const float* source, int n) noexcept nogil:
    """Load n floats, or a whole vector if n is 0."""
    return load_first(source, n) if n else load(source)


cdef inline void store_some(float* target, vec value, int n) noexcept nogil:
    if n:
        store_first(target, value, n)
    else:
        store(target, value)


cdef inline void copy_row(float* target, const float* source, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t column
    if size < WIDTH:
        store_first(target, load_first(source, size), size)
        return
    for column from 0 <= column < size - WIDTH by WIDTH:
        store(target + column, load(source + column))
    store(target + size - WIDTH, load(source + size - WIDTH))


cdef inline void scale_row(float* row, float factor, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t column
    cdef vec last
    if size < WIDTH:
        store_first(row, load_first(row, size) * splat(factor), size)
        return
    last = load(row + size - WIDTH)
    for column from 0 <= column < size - WIDTH by WIDTH:
        store(row + column, load(row + column) * splat(factor))
    store(row + size - WIDTH, last * splat(factor))


cdef inline uint32_t group_lanes(const Rows* rows, Py_ssize_t first) noexcept nogil:
    cdef const uint32_t* lanes = rows.lanes + first
    return lanes[0] | lanes[1] | lanes[2] | lanes[3]


cdef inline void dot_step(
    vec* sums, float** rows, int n_rows, float** inputs, Py_ssize_t column, int n, bint last,
    int n_overlap,
) noexcept nogil:
    cdef vec row
    cdef int r, lane
    for r in range(n_rows):
        row = load_some(rows[r] + column, n)
        if last:
            row = where_bit(UINT32_MAX << n_overlap, row)
        for lane in range(GROUP):
            sums[r * GROUP + lane] += row * load_some(inputs[lane] + column, n)


cdef inline void dot_block(
    int size, float** rows, int n_rows, float** inputs, float* out
) noexcept nogil:
    """Score a constant number of rows, up to DOT_ROWS, against a group of inputs."""
    cdef vec sums[DOT_ROWS * GROUP]
    cdef Py_ssize_t column
    cdef int i
    for i in range(DOT_ROWS * GROUP):
        sums[i] = splat(0)
    if size < WIDTH:
        dot_step(sums, rows, n_rows, inputs, 0, size, False, 0)
    else:
        dot_step(sums, rows, n_rows, inputs, size - WIDTH, 0, True, -size & WIDTH - 1)
        for column from 0 <= column < size - WIDTH by WIDTH:
            dot_step(sums, rows, n_rows, inputs, column, 0, False, 0)
    for i in range(n_rows):
        store_sums(out + i * TILE, sums + i * GROUP)


cdef void score(Products* p, Rows* rows, float** inputs) noexcept nogil:
    """cells[row, lane] = row . inputs[lane]."""
    cdef uint32_t lanes
    cdef Py_ssize_t first, row
    cdef int lane
    for first from 0 <= first < rows.n by GROUP:
        lanes = group_lanes(rows, first)
        while lanes:
            lane = lowest_bit(lanes) & -GROUP
            lanes &= ~(<uint32_t>15 << lane)
            prefetch_row(p)
            for row from first <= row < first + GROUP by DOT_ROWS:
                dot_block(
                    p.size, rows.data + row, DOT_ROWS, inputs + lane, rows.cells + row * TILE + lane
                )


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


cdef inline void mix_strip(
    const Mix* mix, Py_ssize_t column, int n_vectors, Py_ssize_t last_column, int n
) noexcept nogil:
    """Do n_vectors of each target, of which the last may overlap the one before it.

    n_vectors must be a constant, so that the loops unroll and the sums stay in registers.
    """
    cdef vec sums[GROUP][STRIP]
    cdef vec values[STRIP]
    cdef Py_ssize_t columns[STRIP]
    cdef vec factor
    cdef float* row
    cdef const float* cells
    cdef Py_ssize_t term
    cdef int i, v, t
    for v in range(n_vectors):
        columns[v] = last_column if v == n_vectors - 1 else column + v * WIDTH
        for i in range(GROUP):
            sums[i][v] = splat(0)
    for t in range(mix.n_terms):
        term = mix.terms[t]
        row, cells = mix.sources[term], mix.cells + term * mix.term_stride
        for v in range(n_vectors):
            values[v] = load_some(row + columns[v], n)
        for i in range(GROUP):
            factor = splat(cells[i * mix.target_stride])
            for v in range(n_vectors):
                sums[i][v] += factor * values[v]
    for i in range(GROUP):
        row, factor = mix.targets[i], splat(mix.scale[i])
        for v in range(n_vectors):  # all loads come first, so that an overlap is not added twice
            if mix.add:
                values[v] = load_some(row + columns[v], n) + factor * sums[i][v]
            else:  # adding to zeros would hold a register that AVX2 cannot spare
                values[v] = factor * sums[i][v]
        for v in range(n_vectors):
            store_some(row + columns[v], values[v], n)


cdef inline int strip_length(int left, int most) noexcept nogil:
    """The last two strips share what is left, so that each has at least two vectors."""
    return left if left <= most else min(most, (left + 1) // 2)


cdef inline void mix_group(Products* p, const Mix* mix) noexcept nogil:
    cdef int left = (p.size + WIDTH - 1) // WIDTH, n_vectors
    cdef Py_ssize_t column = 0, last
    if left == 1:
        prefetch_row(p)
        mix_strip(mix, 0, 1, 0, p.size % WIDTH)
        return
    while left:
        n_vectors = strip_length(left, STRIP)
        last = min(column + n_vectors * WIDTH, p.size) - WIDTH
        prefetch_row(p)
        if n_vectors == STRIP:
            mix_strip(mix, column, STRIP, last, 0)
        elif n_vectors == STRIP - 1:
            mix_strip(mix, column, STRIP - 1, last, 0)
        elif n_vectors == 3:
            mix_strip(mix, column, 3, last, 0)
        else:
            mix_strip(mix, column, 2, last, 0)
        column += n_vectors * WIDTH
        left -= n_vectors


cdef void gather(
    Products* p, const Rows* rows, float** targets, const float* scale, bint add
) noexcept nogil:
    """targets[lane] (+)= scale[lane] * sum of cells[row, lane] * row."""
    cdef Mix mix
    cdef int* terms = p.terms
    cdef int lane, first, row, n, n_rows = rows.n
    cdef uint32_t group
    mix.sources, mix.terms, mix.add = rows.data, terms, add
    mix.target_stride, mix.term_stride = 1, TILE
    for lane from 0 <= lane < TILE by GROUP:
        group, n = <uint32_t>15 << lane, 0
        for first from 0 <= first < n_rows by GROUP:
            if group_lanes(rows, first) & group:
                for row in range(GROUP):
                    if rows.lanes[first + row] & group:
                        terms[n] = first + row
                        n += 1
        mix.targets, mix.scale, mix.cells = targets + lane, scale + lane, rows.cells + lane
        mix.n_terms = n
        if n or not add:
            mix_group(p, &mix)


cdef void scatter(Products* p, const Rows* rows, float** sources) noexcept nogil:
    """row += scale[row] * sum of cells[row, lane] * sources[lane]."""
    cdef Mix mix
    cdef uint32_t lanes, listed = 0
    cdef Py_ssize_t first
    mix.sources, mix.terms, mix.n_terms, mix.add = sources, p.terms, 0, True
    mix.target_stride, mix.term_stride = TILE, 1
    for first from 0 <= first < rows.n by GROUP:
        lanes = group_lanes(rows, first)
        if lanes != listed:
            listed, mix.n_terms = lanes, 0
            while lanes:
                p.terms[mix.n_terms] = lowest_bit(lanes)
                lanes &= lanes - 1
                mix.n_terms += 1
        mix.targets, mix.scale = rows.data + first, rows.scale + first
        mix.cells = rows.cells + first * TILE
        mix_group(p, &mix)
