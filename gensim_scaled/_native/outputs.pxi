# Lists a tile's output rows, and how many true and false examples each cell stands for.

cdef inline uint32_t centre_weights(
    const Tile* tile, Py_ssize_t position, float* weights
) noexcept nogil:
    """Return the lanes that predict a position's word, and write how often each does."""
    cdef uint32_t lanes
    cdef int lane
    if tile.model.sg:
        return neighbours(tile, position, weights)
    lanes = <uint32_t>1 << (position - tile.first)
    for lane from 0 <= lane < TILE by WIDTH:
        store(weights + lane, where_bit(lanes >> lane, splat(1)))
    return lanes


cdef inline Py_ssize_t centres_start(const Tile* tile) noexcept nogil:
    return band_start(tile) if tile.model.sg else tile.first


cdef inline Py_ssize_t centres_stop(const Tile* tile) noexcept nogil:
    return band_stop(tile) if tile.model.sg else tile.first + tile.n


cdef void list_words(Tile* tile, const int32_t* noise) noexcept nogil:
    """The outputs of negative sampling: the true words, then the tile's noise words."""
    cdef const Model* model = &tile.model
    cdef Rows* outputs = &tile.outputs
    cdef Py_ssize_t position
    cdef int32_t word
    cdef float* weights
    cdef float* pairs = tile.n_neighbours  # CBOW has one pair a lane, and counts its context later
    cdef vec per_pair = splat(model.noise_weight)
    cdef uint32_t lanes
    cdef int i, turn, lane, row, set_size = model.n_noise // model.n_sets
    outputs.n = 0
    clear_lanes(pairs)
    for position in range(centres_start(tile), centres_stop(tile)):
        word = tile.draws.words[position]
        row = add_row(outputs, model.syn1neg, word, tile.products.size)
        weights = weights_of(tile, row)
        outputs.lanes[row] = centre_weights(tile, position, weights)
        weigh(tile, row, weights, tile.zeros, model.words[word].offset)
        add_lanes(pairs, 1, weights)
    pad(tile, outputs)
    for turn in range(model.n_sets):
        lanes = 0
        for i from turn <= i < N_GROUPS by model.n_sets:
            lanes |= <uint32_t>15 << GROUP * i
        lanes &= lanes_between(0, tile.n)
        weights = tile.noise_weights[turn]
        for lane from 0 <= lane < TILE by WIDTH:
            store(weights + lane, where_bit(lanes >> lane, load(pairs + lane) * per_pair))
        for i in range(turn * set_size, (turn + 1) * set_size):
            row = add_row(outputs, model.syn1neg, noise[i], tile.products.size)
            outputs.lanes[row] = lanes
            weigh(tile, row, tile.zeros, weights, model.words[noise[i]].offset)
    pad(tile, outputs)


cdef void list_nodes(Tile* tile) noexcept nogil:
    """Skip-gram's outputs under `hs`: the tree nodes above the true words, each once."""
    cdef const Model* model = &tile.model
    cdef Rows* outputs = &tile.outputs
    cdef Py_ssize_t position, step
    cdef float weights[TILE]
    cdef float* room
    cdef uint32_t lanes
    cdef int32_t word, node
    cdef int row
    outputs.n = 0
    clear_lanes(tile.n_neighbours)
    for position in range(band_start(tile), band_stop(tile)):
        word = tile.draws.words[position]
        lanes = neighbours(tile, position, weights)
        add_lanes(tile.n_neighbours, 1, weights)
        for step in range(model.path_starts[word], model.path_starts[word + 1]):
            node = model.path_nodes[step]
            row = tile.slots[node % N_BUCKETS]
            if row >= outputs.n or outputs.number[row] != node:
                row = add_row(outputs, model.syn1, node, tile.products.size)
                tile.slots[node % N_BUCKETS] = row
                room = weights_of(tile, row)
                clear_lanes(room)
                clear_lanes(room + TILE)
                weigh(tile, row, room, room + TILE, 0)
            outputs.lanes[row] |= lanes
            # As in gensim, code 0 is the branch that a high score predicts.
            add_lanes(weights_of(tile, row) + (model.path_codes[step] != 0) * TILE, 1, weights)
    pad(tile, outputs)
