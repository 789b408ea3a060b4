# Forms CBOW's inputs from their contexts' rows, and passes their steps back to those rows.
#
# A context is a run of rows, less its own position's. Its sum is the difference of two running
# sums, and its step is added at one end of the run and taken away at the other. So the work for
# a lane does not grow with the window.

cdef enum:
    RUN_STRIP = 4


cdef void list_contexts(Tile* tile, const float* normalisers) noexcept nogil:
    cdef Contexts* contexts = &tile.contexts
    cdef const Draws* draws = &tile.draws
    cdef Py_ssize_t position, radius, window = tile.model.window, first = band_start(tile)
    cdef Py_ssize_t size = tile.products.size
    cdef float* running = contexts.scale
    cdef int row, lane, start, stop
    contexts.words, contexts.n = draws.words + first, band_stop(tile) - first
    contexts.own, running[0] = tile.first - first, 0
    for row in range(contexts.n):
        contexts.rows[row] = tile.model.vectors + contexts.words[row] * size
        running[row + 1] = running[row] + (normalisers[contexts.words[row]] if normalisers else 0)
    for lane in range(tile.n):
        position, row, radius = tile.first + lane, contexts.own + lane, window
        if tile.model.shrink_windows:
            radius -= <Py_ssize_t>(<double>draws.cuts[position] * window)
        start = contexts.starts[lane] = max(draws.starts[position], position - radius) - first
        stop = contexts.stops[lane] = min(draws.stops[position], position + radius + 1) - first
        tile.n_neighbours[lane] = stop - start - 1
        tile.shares[lane] = 1 / tile.n_neighbours[lane]
        tile.normalisers[lane] = tile.shares[lane] * (
            running[stop] - running[row + 1] + (running[row] - running[start])
        )


cdef inline void average_strip(const void* job, Strip strip) noexcept nogil:
    cdef Tile* tile = <Tile*>job
    cdef const Contexts* contexts = &tile.contexts
    cdef const float* scale = &tile.shares[0] if tile.model.cbow_mean else &tile.ones[0]
    cdef const float* start
    cdef const float* stop
    cdef float* row
    cdef float* running = contexts.running
    cdef float* input
    cdef vec sums[RUN_STRIP]
    cdef vec factor
    cdef Py_ssize_t i, v, n_rows = contexts.n, n_lanes = tile.n
    cdef float** rows = contexts.rows
    for v in range(strip.n_vectors):
        sums[v] = splat(0)
    for i in range(n_rows):
        row = rows[i]
        for v in range(strip.n_vectors):
            sums[v] += load_at(row, strip, v)
            store(running + ((i + 1) * RUN_STRIP + v) * WIDTH, sums[v])
    rows += contexts.own
    for i in range(n_lanes):
        start = running + contexts.starts[i] * RUN_STRIP * WIDTH
        stop = running + contexts.stops[i] * RUN_STRIP * WIDTH
        row, input, factor = rows[i], tile.inputs[i], splat(scale[i])
        for v in range(strip.n_vectors):
            sums[v] = load(stop + v * WIDTH) - load(start + v * WIDTH) - load_at(row, strip, v)
            store_at(input, strip, v, factor * sums[v])


cdef void average_inputs(Tile* tile, const float* normalisers) noexcept nogil:
    list_contexts(tile, normalisers)
    by_strips(&tile.products, average_strip, tile, RUN_STRIP, 2)


cdef inline void spread_strip(const void* job, Strip strip) noexcept nogil:
    cdef Tile* tile = <Tile*>job
    cdef const Contexts* contexts = &tile.contexts
    cdef const float* scale = contexts.scale
    cdef float* changes = contexts.changes
    cdef float* start
    cdef float* stop
    cdef float* row
    cdef const float* step
    cdef vec sums[RUN_STRIP]
    cdef vec values[RUN_STRIP]
    cdef vec factor
    cdef Py_ssize_t i, v, n_rows = contexts.n, n_lanes = tile.n, own = contexts.own
    cdef float** rows = contexts.rows
    for i in range(n_lanes):
        start = changes + contexts.starts[i] * RUN_STRIP * WIDTH
        stop = changes + contexts.stops[i] * RUN_STRIP * WIDTH
        step = tile.input_steps[i]
        for v in range(strip.n_vectors):
            values[v] = load_at(step, strip, v)
            store(start + v * WIDTH, load(start + v * WIDTH) + values[v])
            store(stop + v * WIDTH, load(stop + v * WIDTH) - values[v])
    for v in range(strip.n_vectors):
        sums[v] = splat(0)
    for i in range(n_rows):
        step = tile.input_steps[i - own] if <size_t>(i - own) < <size_t>n_lanes else tile.blank
        row, factor = rows[i], splat(scale[i])
        for v in range(strip.n_vectors):
            sums[v] += load(changes + v * WIDTH)
            store(changes + v * WIDTH, splat(0))
            values[v] = load_at(row, strip, v) + factor * (sums[v] - load_at(step, strip, v))
        for v in range(strip.n_vectors):
            store_at(row, strip, v, values[v])
        changes += RUN_STRIP * WIDTH
    for v in range(strip.n_vectors):
        store(changes + v * WIDTH, splat(0))


cdef void spread_numbers(const Tile* tile, const float* values, float* totals) noexcept nogil:
    """totals[row] = the sum of values[lane], over the lanes whose contexts hold the row."""
    cdef const Contexts* contexts = &tile.contexts
    cdef float total = 0
    cdef int i
    memset(totals, 0, (contexts.n + 1) * sizeof(float))
    for i in range(tile.n):
        totals[contexts.starts[i]] += values[i]
        totals[contexts.stops[i]] -= values[i]
    for i in range(contexts.n):
        total += totals[i]
        totals[i] = total
    for i in range(tile.n):
        totals[contexts.own + i] -= values[i]


cdef void update_contexts(Tile* tile, float* normalisers) noexcept nogil:
    """Pass the inputs' steps on to the words that they were made of."""
    cdef Contexts* contexts = &tile.contexts
    cdef const int32_t* words = contexts.words
    cdef float* scale = contexts.scale
    cdef int row
    spread_numbers(tile, tile.lane_steps, scale)
    limit_steps(tile, tile.model.words, words, scale, contexts.n)
    rest_rows(tile, words, contexts.rows, scale, contexts.n)
    if normalisers:
        spread_numbers(tile, tile.lane_sums, tile.normaliser_steps)
    for row in range(contexts.n):
        if normalisers and scale[row]:
            normalisers[words[row]] += scale[row] * tile.normaliser_steps[row]
        scale[row] *= lock(&tile.model, words[row])
    by_strips(&tile.products, spread_strip, tile, RUN_STRIP, 2)
