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


cdef inline float squared_length(const float* row, Py_ssize_t size) noexcept nogil:
    cdef vec sums[GROUP]
    cdef float totals[GROUP]
    cdef Py_ssize_t column
    cdef vec last = load_first(row, size) if size < WIDTH else where_bit(
        UINT32_MAX << (-size & WIDTH - 1), load(row + size - WIDTH)
    )
    sums[0] = last * last
    for column from 0 <= column < size - WIDTH by WIDTH:
        sums[0] += load(row + column) * load(row + column)
    sums[1] = sums[2] = sums[3] = sums[0]
    store_sums(totals, sums)
    return totals[0]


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


cdef struct Strip:
    # A few vectors of a row, of which the last may overlap the one before it. To add to a row, load
    # them all before storing any.
    Py_ssize_t column, last_column
    int n_vectors       # a constant once inlined, so that loops unroll and sums stay in registers
    int n               # the floats in a row shorter than a vector, or else 0


ctypedef void (*StripTask)(const void* job, Strip strip) noexcept nogil


cdef inline Py_ssize_t column_of(Strip strip, int v) noexcept nogil:
    return strip.last_column if v == strip.n_vectors - 1 else strip.column + v * WIDTH


cdef inline vec load_at(const float* row, Strip strip, int v) noexcept nogil:
    return load_some(row + column_of(strip, v), strip.n)


cdef inline void store_at(float* row, Strip strip, int v, vec value) noexcept nogil:
    if strip.n:
        store_first(row, value, strip.n)
    else:
        store(row + column_of(strip, v), value)


cdef inline void by_strips(
    Products* p, StripTask task, const void* job, int most, int n_prefetches
) noexcept nogil:
    """Do a task on each strip of up to `most` vectors, which is a constant from 3 to 5."""
    cdef int n_vectors, _, left = (p.size + WIDTH - 1) // WIDTH
    cdef Py_ssize_t column = 0, last
    if left == 1:
        prefetch_row(p)
        task(job, Strip(0, 0, 1, p.size % WIDTH))
        return
    while left:
        # The last two strips share what is left, so that each has at least two vectors.
        n_vectors = left if left <= most else min(most, (left + 1) // 2)
        last = min(column + n_vectors * WIDTH, p.size) - WIDTH
        for _ in range(n_prefetches):
            prefetch_row(p)
        if most >= 5 and n_vectors == 5:
            task(job, Strip(column, last, 5, 0))
        elif most >= 4 and n_vectors == 4:
            task(job, Strip(column, last, 4, 0))
        elif n_vectors == 3:
            task(job, Strip(column, last, 3, 0))
        else:
            task(job, Strip(column, last, 2, 0))
        column += n_vectors * WIDTH
        left -= n_vectors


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


cdef inline void mix_strip(const void* job, Strip strip) noexcept nogil:
    cdef const Mix* mix = <const Mix*>job
    cdef vec sums[GROUP][STRIP]
    cdef vec values[STRIP]
    cdef vec factor
    cdef float* row
    cdef const float* cells
    cdef Py_ssize_t term
    cdef int i, v, t
    for v in range(strip.n_vectors):
        for i in range(GROUP):
            sums[i][v] = splat(0)
    for t in range(mix.n_terms):
        term = mix.terms[t]
        row, cells = mix.sources[term], mix.cells + term * mix.term_stride
        for v in range(strip.n_vectors):
            values[v] = load_at(row, strip, v)
        for i in range(GROUP):
            factor = splat(cells[i * mix.target_stride])
            for v in range(strip.n_vectors):
                sums[i][v] += factor * values[v]
    for i in range(GROUP):
        row, factor = mix.targets[i], splat(mix.scale[i])
        for v in range(strip.n_vectors):
            if mix.add:
                values[v] = load_at(row, strip, v) + factor * sums[i][v]
            else:  # adding to zeros would hold a register that AVX2 cannot spare
                values[v] = factor * sums[i][v]
        for v in range(strip.n_vectors):
            store_at(row, strip, v, values[v])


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
            by_strips(p, mix_strip, &mix, STRIP, 1)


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
        by_strips(p, mix_strip, &mix, STRIP, 1)
