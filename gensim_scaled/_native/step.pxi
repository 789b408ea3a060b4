# One training step on a tile.

cdef bint descend(
    Tile* tile, const Word* paced, float* normalisers, float max_false
) noexcept nogil:
    """Step on the listed outputs. False, with nothing written, if a score is not finite."""
    cdef Rows* outputs = &tile.outputs
    if tile.model.sg:
        copy_inputs(tile, normalisers)
    else:
        average_inputs(tile, normalisers)
    if not find_steps(tile, max_false):
        return False
    if tile.model.sg:
        update_inputs(tile, normalisers)
    else:
        # As in gensim, each word of a mean gets its whole gradient, and each of a sum its share.
        gather(
            &tile.products, outputs, tile.input_steps,
            &tile.ones[0] if tile.model.cbow_mean else &tile.shares[0], False,
        )
        update_contexts(tile, normalisers)
    limit_steps(tile, paced, outputs.number, outputs.scale, outputs.n)
    if paced:  # tree nodes need all their steps
        rest_rows(tile, outputs.number, outputs.data, outputs.scale, outputs.n)
    scatter(&tile.products, outputs, tile.inputs)
    return True


cdef inline void shrink(float* row, float share, Py_ssize_t size) noexcept nogil:
    """Decay fades as a row gets shorter than 1, or a weak pattern's rows would fall to 0."""
    scale_row(row, 1 - share * min(squared_length(row, size), <float>1), size)


cdef void shrink_rows(Tile* tile) noexcept nogil:
    """Weight decay: each position's word loses a little of its rows, for each neighbour."""
    cdef const Model* model = &tile.model
    cdef Py_ssize_t word, size = tile.products.size
    cdef float share, per_pair = tile.rate * model.decay * model.decay_period
    cdef int lane
    for lane in range(tile.n):
        word = tile.draws.words[tile.first + lane]
        if rests(tile, word):
            continue
        share = min(per_pair * tile.n_neighbours[lane] * model.words[word].pace, model.max_step)
        shrink(model.vectors + word * size, share * lock(model, word), size)
        if model.syn1neg:
            shrink(model.syn1neg + word * size, share, size)


cdef void expect_next_tile(Tile* tile, const int32_t* noise) noexcept nogil:
    """Queue for prefetching the rows that the next tile adds to this one's."""
    cdef const Model* model = &tile.model
    cdef Products* products = &tile.products
    cdef Py_ssize_t size = products.size, i
    cdef Py_ssize_t start = tile.first + tile.n, stop = min(start + TILE, tile.draws.n)
    cdef Py_ssize_t wide_start = band_stop(tile), wide_stop = tile.draws.stops[stop - 1]
    cdef const int32_t* words = tile.draws.words
    # The rows' traffic hides these streams from the CPU's own prefetcher.
    for i from wide_stop + 16 <= i < wide_stop + 16 + TILE by 16:
        prefetch(words + i)
        prefetch(tile.draws.starts + i)
        prefetch(tile.draws.stops + i)
        prefetch(tile.draws.cuts + i)
    for i from 0 <= i < model.n_noise by 16:
        prefetch(noise + model.n_noise + i)
    while products.n_ahead:
        prefetch_row(products)
    if model.syn1neg and start < stop:
        for i in range(model.n_noise):
            expect(products, model.syn1neg + noise[i] * size)
            prefetch(model.words + noise[i])
        for i in range(wide_start if model.sg else start, wide_stop if model.sg else stop):
            expect(products, model.syn1neg + words[i] * size)
            prefetch(model.words + words[i])
    if model.syn1 and model.sg:
        for i in range(wide_start, wide_stop):
            expect_path(tile, i)
    for i in range(start if model.sg else wide_start, stop if model.sg else wide_stop):
        expect(products, model.vectors + words[i] * size)
        prefetch(model.words + words[i])
        if model.normalisers:
            prefetch(model.normalisers + words[i])


cdef bint train_tile(Tile* tile, const int32_t* noise) noexcept nogil:
    """Train one tile, given its noise words and, after them, the next tile's."""
    cdef float clip
    cdef uint32_t number = tile.first // TILE
    # Turns step by the square root of 2, as the golden ratio would keep time with the noise.
    tile.turn = (number * 0x6A09E667U >> 8) * (1. / (1 << 24))
    expect_next_tile(tile, noise + tile.model.n_noise)
    if tile.model.syn1 and tile.model.sg:
        list_nodes(tile)
        if not descend(tile, NULL, NULL, INFINITY):
            return False
    elif tile.model.syn1 and not descend_paths(tile):
        return False
    if tile.model.syn1neg:
        list_words(tile, noise)
        # A shared noise word stands for many, so its gradient is clipped to what one could give.
        # That biases the strongest pairs, so the clip loosens as the rate falls.
        clip = max(tile.model.clip_rate / tile.rate, 1)
        if not descend(tile, tile.model.words, tile.model.normalisers, clip):
            return False
    if (number + 1) % tile.model.decay_period == 0:
        shrink_rows(tile)
    return True
