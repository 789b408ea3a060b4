# Hierarchical softmax in CBOW. A position meets only the nodes on its own word's path, so blocks
# of lanes would be nearly empty. The lanes take turns instead, and each steps as word2vec does.

cdef enum:
    PATH_STRIP = 4   # vectors of the input, and of its step, that stay in registers
    PATH_AHEAD = 2   # positions
    N_HOT_LEVELS = 6 # of the tree, whose rows are in cache


cdef inline void expect_path(Tile* tile, Py_ssize_t position) noexcept nogil:
    """Queue a coming position's rows, and fetch what is needed to find those of later ones."""
    cdef const Model* model = &tile.model
    cdef const int32_t* words = tile.draws.words + position
    cdef Py_ssize_t step, node
    if position + 2 * PATH_AHEAD >= tile.draws.n:
        return
    prefetch(model.path_starts + words[2 * PATH_AHEAD])
    step = model.path_starts[words[PATH_AHEAD]]
    prefetch(model.path_nodes + step)
    prefetch(model.path_nodes + step + 16)
    prefetch(model.path_codes + step)
    for step in range(model.path_starts[words[0]] + N_HOT_LEVELS, model.path_starts[words[0] + 1]):
        node = model.path_nodes[step]
        if node < tile.copies.first or not tile.copies.period:
            expect(&tile.products, model.syn1 + node * tile.products.size)


cdef void hand_back(Tile* tile, Py_ssize_t copy) noexcept nogil:
    """Add a copy's changes to the table."""
    cdef Py_ssize_t column, size = tile.products.size
    cdef float* shared = tile.model.syn1 + (tile.copies.first + copy) * size
    cdef const float* now = tile.copies.rows + 2 * copy * tile.copies.stride
    cdef const float* then = now + tile.copies.stride
    for column in range(size):
        shared[column] += now[column] - then[column]
    tile.copies.uses[copy] = 0


cdef void hand_all_back(Tile* tile) noexcept nogil:
    cdef Py_ssize_t copy
    for copy in range(N_COPIES):
        if tile.copies.uses[copy]:
            hand_back(tile, copy)


cdef inline float* node_row(Tile* tile, Py_ssize_t node) noexcept nogil:
    """The row on which this thread should train a node once."""
    cdef Copies* copies = &tile.copies
    cdef Py_ssize_t size = tile.products.size, copy = node - copies.first
    cdef float* shared = tile.model.syn1 + node * size
    cdef float* own
    if copy < 0 or not copies.period:
        return shared
    own = copies.rows + 2 * copy * copies.stride
    if copies.uses[copy] == copies.period:
        hand_back(tile, copy)
    if not copies.uses[copy]:
        copy_row(own, shared, size)
        copy_row(own + copies.stride, own, size)
    copies.uses[copy] += 1
    return own


cdef struct Exchange:
    # step = share * the sum over the path of cell * row, and row += cell * input
    const Rows* path
    const float* input
    float* step
    float share


cdef inline void exchange_strip(const void* job, Strip strip) noexcept nogil:
    cdef const Exchange* exchange = <const Exchange*>job
    cdef const Rows* path = exchange.path
    cdef vec sums[PATH_STRIP]
    cdef vec inputs[PATH_STRIP]
    cdef vec values[PATH_STRIP]
    cdef vec factor
    cdef float* row
    cdef int i, v
    for v in range(strip.n_vectors):
        sums[v], inputs[v] = splat(0), load_at(exchange.input, strip, v)
    for i in range(path.n):
        row, factor = path.data[i], splat(path.cells[i])
        for v in range(strip.n_vectors):
            values[v] = load_at(row, strip, v)
        for v in range(strip.n_vectors):
            sums[v] += factor * values[v]
            store_at(row, strip, v, values[v] + factor * inputs[v])
    for v in range(strip.n_vectors):
        store_at(exchange.step, strip, v, splat(exchange.share) * sums[v])


cdef bint descend_paths(Tile* tile) noexcept nogil:
    """Step on each lane's path in turn, then on the context. False if a score is not finite."""
    cdef const Model* model = &tile.model
    cdef Rows* path = &tile.outputs
    cdef float* true = tile.weights
    cdef Py_ssize_t first, i, size = tile.products.size
    cdef vec sums[GROUP]
    cdef float totals[GROUP]
    cdef vec dot, x, label, step
    cdef Exchange exchange
    cdef uint32_t in_use
    cdef int lane
    cdef int32_t word
    average_inputs(tile, NULL)
    clear_lanes(tile.lane_steps)
    for lane in range(tile.n):
        word = tile.draws.words[tile.first + lane]
        expect_path(tile, tile.first + lane + PATH_AHEAD)
        first = model.path_starts[word]
        path.n = model.path_starts[word + 1] - first
        for i in range(path.n):
            path.data[i] = node_row(tile, model.path_nodes[first + i])
            true[i] = model.path_codes[first + i] == 0
        for i in range(path.n, path.n + GROUP):
            path.data[i] = tile.blank
        for i from 0 <= i < path.n by GROUP:
            prefetch_row(&tile.products)
            prefetch_row(&tile.products)
            dot_block(size, tile.inputs + lane, 1, path.data + i, path.cells + i)
        sums[0] = sums[1] = sums[2] = sums[3] = splat(0)  # of the faults, the loss and the steps
        for i from 0 <= i < path.n by WIDTH:
            in_use = lanes_between(0, min(path.n - i, <Py_ssize_t>WIDTH))
            dot, label = where_bit(in_use, load(path.cells + i)), where_bit(in_use, load(true + i))
            x = bounded(dot)
            step = splat(tile.rate) * (label - sigmoid(x))
            step = where_bit(in_use, where_less(magnitude(dot), splat(MAX_SCORE), step))
            store(path.cells + i, step)
            sums[0] += (dot + step) * splat(0)
            if model.compute_loss:
                sums[1] += where_bit(in_use, softplus(x) - label * x)
            sums[2] += magnitude(step)
        store_sums(totals, sums)
        if totals[0] != 0:
            return False
        tile.loss += totals[1]
        tile.lane_steps[lane] = totals[2] / 2  # a path's many nodes partly cancel
        exchange = Exchange(
            path, tile.inputs[lane], tile.input_steps[lane],
            1 if model.cbow_mean else tile.shares[lane],
        )
        by_strips(&tile.products, exchange_strip, &exchange, PATH_STRIP, 1)
    update_contexts(tile, NULL)
    return True
