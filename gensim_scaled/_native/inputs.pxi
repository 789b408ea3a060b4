# Forms skip-gram's inputs from the words' rows, and passes their steps back to those rows.

cdef void copy_inputs(Tile* tile, const float* normalisers) noexcept nogil:
    cdef Py_ssize_t size = tile.products.size
    cdef int32_t word
    cdef int lane
    for lane in range(tile.n):
        word = tile.draws.words[tile.first + lane]
        copy_row(tile.inputs[lane], tile.model.vectors + word * size, size)
        tile.normalisers[lane] = normalisers[word] if normalisers else 0


cdef void update_inputs(Tile* tile, float* normalisers) noexcept nogil:
    cdef const int32_t* words = tile.draws.words + tile.first
    cdef float* targets[TILE]
    cdef float* scale = tile.lane_steps
    cdef int lane
    limit_steps(tile, tile.model.words, words, scale, tile.n)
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
