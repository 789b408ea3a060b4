# Forms a tile's inputs from the words' rows, and passes their steps back to those rows.

cdef void copy_inputs(Tile* tile, const float* normalisers) noexcept nogil:
    cdef Py_ssize_t size = tile.products.size
    cdef int32_t word
    cdef int lane
    for lane in range(tile.n):
        word = tile.draws.words[tile.first + lane]
        copy_row(tile.inputs[lane], tile.model.vectors + word * size, size)
        tile.normalisers[lane] = normalisers[word] if normalisers else 0


cdef void average_inputs(Tile* tile, const float* normalisers) noexcept nogil:
    cdef Rows* context = &tile.context
    cdef Py_ssize_t position, row
    cdef int lane
    cdef float* weights
    cdef const float* cuts = tile.draws.cuts + tile.first
    cdef float reach[TILE]
    cdef float* counts = tile.n_neighbours
    cdef float sums[TILE]
    cdef vec share
    context.n = 0
    clear_lanes(counts)
    clear_lanes(sums)
    for position in range(band_start(tile), band_stop(tile)):
        row = add_row(context, tile.model.vectors, tile.draws.words[position], tile.products.size)
        weights = context.cells + row * TILE
        context.lanes[row] = neighbours(tile, position, reach)
        for lane from 0 <= lane < TILE by WIDTH:
            store(reach + lane, where_less(load(cuts + lane), load(reach + lane), splat(1)))
            store(weights + lane, load(reach + lane))
        add_lanes(counts, 1, reach)
        if normalisers:
            add_lanes(sums, normalisers[context.number[row]], reach)
    pad(tile, context)
    for lane from 0 <= lane < TILE by WIDTH:
        share = splat(1) / larger(load(counts + lane), splat(1))
        store(tile.shares + lane, share)
        store(tile.normalisers + lane, load(sums + lane) * share)
    gather(
        &tile.products, context, tile.inputs,
        &tile.shares[0] if tile.model.cbow_mean else &tile.ones[0], False
    )


cdef void update_inputs(Tile* tile, const Word* paced, float* normalisers) noexcept nogil:
    cdef const int32_t* words = tile.draws.words + tile.first
    cdef float* targets[TILE]
    cdef float* scale = tile.lane_steps
    cdef int lane
    limit_steps(tile, paced, words, scale, tile.n)
    for lane in range(tile.n):
        targets[lane] = tile.model.vectors + <Py_ssize_t>words[lane] * tile.products.size
    rest_rows(tile, words, targets, scale, tile.n)
    for lane in range(tile.n):
        if normalisers and scale[lane]:
            normalisers[words[lane]] += scale[lane] * tile.lane_sums[lane]
        scale[lane] *= lock(&tile.model, words[lane])
    for lane in range(tile.n, TILE):
        targets[lane] = tile.blank
    gather(&tile.products, &tile.outputs, targets, scale, True)


cdef inline void total_over_lanes(
    const Tile* tile, const float* values, float* totals
) noexcept nogil:
    """totals[row] = sum of the context row's weight * values[lane]."""
    cdef Py_ssize_t first
    cdef const float* weights = tile.context.cells
    cdef vec sums[GROUP]
    cdef int i, lane
    for first from 0 <= first < tile.context.n by GROUP:
        for i in range(GROUP):
            sums[i] = splat(0)
        for lane from 0 <= lane < TILE by WIDTH:
            for i in range(GROUP):
                sums[i] += load(weights + (first + i) * TILE + lane) * load(values + lane)
        store_sums(totals + first, sums)


cdef void update_context(Tile* tile, const Word* paced, float* normalisers) noexcept nogil:
    """Pass the inputs' steps on to the words that they were made of."""
    cdef Rows* context = &tile.context
    cdef int row
    total_over_lanes(tile, tile.lane_steps, context.scale)
    limit_steps(tile, paced, context.number, context.scale, context.n)
    rest_rows(tile, context.number, context.data, context.scale, context.n)
    if normalisers:
        total_over_lanes(tile, tile.lane_sums, tile.normaliser_steps)
    for row in range(band_stop(tile) - band_start(tile)):
        if normalisers and context.scale[row]:
            normalisers[context.number[row]] += context.scale[row] * tile.normaliser_steps[row]
        context.scale[row] *= lock(&tile.model, context.number[row])
    scatter(&tile.products, context, tile.input_steps)
