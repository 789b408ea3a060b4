# One training step on a tile of consecutive positions. docs/method.md has the mathematics.
#
# Threads read and write the weight tables with no locks, as in word2vec: two of them seldom hold
# one row, and a lost update does no harm. Everything else here belongs to one thread.

cdef enum:
    N_BUCKETS = 8192  # for per-row totals within a tile; rows that collide share a step limit
    MAX_SCORE = 30    # a dot product beyond this gives no update, which stops any runaway


cdef struct Word:
    float offset  # the fixed part of its score as an output
    float pace    # its multiple of the rate under negative sampling


cdef struct Model:
    float* vectors              # [n_words, size] input rows
    float* syn1neg              # [n_words, size], or NULL without negative sampling
    float* syn1                 # [n_words, size], or NULL without hierarchical softmax
    float* normalisers          # [n_words] c_h, or NULL unless the objective learns them
    const Word* words           # [n_words]
    const float* locks          # [n_locks]
    const int64_t* path_starts  # [n_words + 1] into the next two
    const uint32_t* path_nodes
    const uint8_t* path_codes
    uint32_t n_locks
    bint sg, cbow_mean, compute_loss
    int n_noise
    float noise_weight          # negative / the noise words that one lane sees
    float max_step


cdef struct Tile:
    Model model
    Products products
    Draws draws
    Py_ssize_t first            # the position of lane 0
    int n                       # lanes in use
    float rate
    double loss
    const float* by_distance    # centred on 0: the weight of a neighbour at each distance
    float* blank                # a row of zeros, which stands in for missing rows and lanes

    Rows context                # CBOW's input rows; cells hold their weights
    Rows outputs                # cells hold scores, then gradients
    float* offsets              # [outputs.n]
    float** true_weights        # [outputs.n] -> [TILE] how often the cell is a true pair
    float** false_weights       # [outputs.n] -> [TILE] and how often a false one
    float* weights              # [outputs.n, 2, TILE] room for those
    float* normaliser_steps     # [context.n]
    float* paces                # scratch, as long as any list of rows

    float* inputs[TILE]    # copies of the input rows, or CBOW's means of them
    float* input_steps[TILE]
    float zeros[TILE]
    float ones[TILE]
    float shares[TILE]     # CBOW: 1 / the context's total weight
    float normalisers[TILE]
    float noise_weights[2][TILE]
    float lane_sums[TILE]  # each lane's gradients, summed
    float lane_steps[TILE] # and their magnitudes, summed
    float totals[N_BUCKETS]     # zero between uses
    int slots[N_BUCKETS]        # where in `outputs` a tree node may already be


cdef inline uint32_t lanes_between(Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """The bits from start up to stop, where start < stop."""
    return (~<uint32_t>0 >> (TILE - (stop - start))) << start


cdef inline uint32_t neighbours(const Tile* tile, Py_ssize_t position, float* weights) noexcept nogil:
    """Return the lanes whose windows hold a position, and write its weight for each lane."""
    cdef Py_ssize_t own = position - tile.first
    cdef int lane
    cdef uint32_t lanes = lanes_between(
        max(tile.draws.starts[position] - tile.first, 0),
        min(tile.draws.stops[position] - tile.first, tile.n),
    )
    for lane from 0 <= lane < TILE by WIDTH:
        store(weights + lane, where_bit(lanes >> lane, load(tile.by_distance + lane - own)))
    return lanes


cdef inline int add_row(Rows* rows, float* table, int32_t number, Py_ssize_t size) noexcept nogil:
    cdef int row = rows.n
    rows.data[row], rows.number[row], rows.lanes[row] = table + number * size, number, 0
    rows.n += 1
    return row


cdef inline void pad(Tile* tile, Rows* rows) noexcept nogil:
    cdef int row
    while rows.n % GROUP:
        row = add_row(rows, tile.blank, 0, 0)
        clear_lanes(rows.cells + row * TILE)
        if rows == &tile.outputs:
            weigh(tile, row, tile.zeros, tile.zeros, 0)


cdef inline void weigh(Tile* tile, int row, float* true, float* false, float offset) noexcept nogil:
    tile.true_weights[row], tile.false_weights[row], tile.offsets[row] = true, false, offset


cdef inline float* weights_of(const Tile* tile, Py_ssize_t row) noexcept nogil:
    return tile.weights + 2 * row * TILE


cdef inline void add_lanes(float* target, float factor, const float* source) noexcept nogil:
    cdef int lane
    for lane from 0 <= lane < TILE by WIDTH:
        store(target + lane, load(target + lane) + splat(factor) * load(source + lane))


cdef inline void clear_lanes(float* target) noexcept nogil:
    cdef int lane
    for lane from 0 <= lane < TILE by WIDTH:
        store(target + lane, splat(0))


cdef inline Py_ssize_t band_start(const Tile* tile) noexcept nogil:
    return tile.draws.starts[tile.first]


cdef inline Py_ssize_t band_stop(const Tile* tile) noexcept nogil:
    return tile.draws.stops[tile.first + tile.n - 1]


# Forming the inputs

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
    cdef float counts[TILE]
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
        &tile.products, context, tile.inputs, &tile.shares[0] if tile.model.cbow_mean else &tile.ones[0], False
    )


# Listing the outputs

cdef inline uint32_t centre_weights(const Tile* tile, Py_ssize_t position, float* weights) noexcept nogil:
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
    cdef float pairs[TILE]
    cdef uint32_t lanes
    cdef int i, half, lane, row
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
    for half in range(2):
        lanes = lanes_between(0, tile.n)
        if not model.sg:
            # A context word serves a run of lanes. If those take turns at the two halves of the
            # noise, four lanes at a time, it still meets all of it, for half the arithmetic.
            lanes &= 0x0F0F0F0FU << GROUP * half
        weights = tile.noise_weights[half]
        for lane from 0 <= lane < TILE by WIDTH:
            store(weights + lane, where_bit(lanes >> lane, load(pairs + lane) * splat(model.noise_weight)))
        for i in range(half * model.n_noise // 2, (half + 1) * model.n_noise // 2):
            row = add_row(outputs, model.syn1neg, noise[i], tile.products.size)
            outputs.lanes[row] = lanes
            weigh(tile, row, tile.zeros, weights, model.words[noise[i]].offset)
    pad(tile, outputs)


cdef void list_nodes(Tile* tile) noexcept nogil:
    """The outputs of hierarchical softmax: the tree nodes above the true words, each once."""
    cdef const Model* model = &tile.model
    cdef Rows* outputs = &tile.outputs
    cdef Py_ssize_t position, step
    cdef float weights[TILE]
    cdef float* room
    cdef uint32_t lanes
    cdef int32_t word, node
    cdef int row
    outputs.n = 0
    for position in range(centres_start(tile), centres_stop(tile)):
        word = tile.draws.words[position]
        lanes = centre_weights(tile, position, weights)
        for step in range(model.path_starts[word], model.path_starts[word + 1]):
            node = model.path_nodes[step]
            row = tile.slots[node % N_BUCKETS]
            if row >= outputs.n or outputs.number[row] != node:
                row = add_row(outputs, model.syn1, node, tile.products.size)
                tile.slots[node % N_BUCKETS] = row
                expect(&tile.products, outputs.data[row])
                prefetch_row(&tile.products)
                room = weights_of(tile, row)
                clear_lanes(room)
                clear_lanes(room + TILE)
                weigh(tile, row, room, room + TILE, 0)
            outputs.lanes[row] |= lanes
            # As in gensim, code 0 is the branch that a high score predicts.
            add_lanes(weights_of(tile, row) + (model.path_codes[step] != 0) * TILE, 1, weights)
    pad(tile, outputs)


# From scores to steps

cdef inline vec softplus(vec x) noexcept nogil:
    """log(1 + e^x), by the series for log(1 + e) = 2 atanh(e / (2 + e))."""
    cdef vec e = exponential(-magnitude(x)), z = e / (splat(2) + e), zz = z * z
    return larger(x, splat(0)) + z * (
        splat(2) + zz * (splat(2. / 3) + zz * (splat(2. / 5) + zz * splat(2. / 7)))
    )


cdef inline bint differentiate(Tile* tile, float max_false, bint compute_loss) noexcept nogil:
    """Turn scores into rate * gradient, and total them by row and lane. False if any is not finite."""
    cdef Rows* outputs = &tile.outputs
    cdef Py_ssize_t first, row
    cdef int i, lane
    cdef uint32_t lanes
    cdef float* cell
    cdef float sums[GROUP]
    cdef vec row_steps[GROUP]
    cdef vec dot, x, chance, true, false, step, lane_sum, lane_step
    cdef vec fault = splat(0), loss = splat(0), rate = splat(tile.rate)
    clear_lanes(tile.lane_sums)
    clear_lanes(tile.lane_steps)
    for first from 0 <= first < outputs.n by GROUP:
        lanes = group_lanes(outputs, first)
        prefetch_row(&tile.products)
        for i in range(GROUP):
            row_steps[i] = splat(0)
        for lane from 0 <= lane < TILE by WIDTH:
            if not lanes >> lane & ((1 << WIDTH) - 1):
                continue
            lane_sum, lane_step = load(tile.lane_sums + lane), load(tile.lane_steps + lane)
            for i in range(GROUP):
                row = first + i
                cell = outputs.cells + row * TILE + lane
                dot = load(cell)
                x = dot + load(tile.normalisers + lane) + splat(tile.offsets[row])
                fault += x * splat(0)
                x = larger(smaller(x, splat(MAX_SCORE)), splat(-MAX_SCORE))
                chance = splat(1) / (splat(1) + exponential(-x))
                true, false = load(tile.true_weights[row] + lane), load(tile.false_weights[row] + lane)
                step = rate * (true - true * chance - smaller(false * chance, splat(max_false)))
                step = where_less(magnitude(dot), splat(MAX_SCORE), step)
                store(cell, step)
                lane_sum += step
                lane_step += magnitude(step)
                row_steps[i] += magnitude(step)
                if compute_loss:
                    loss += (true + false) * softplus(x) - true * x
            store(tile.lane_sums + lane, lane_sum)
            store(tile.lane_steps + lane, lane_step)
        store_sums(outputs.scale + first, row_steps)
    row_steps[0], row_steps[1], row_steps[2], row_steps[3] = fault, loss, fault, loss
    store_sums(sums, row_steps)
    tile.loss += sums[1]
    return sums[0] == 0


cdef void limit_steps(
    Tile* tile, const Word* words, const int32_t* numbers, float* steps, int n
) noexcept nogil:
    """Replace each slot's summed |step| by its word's pace, or less if its row would pass max_step.

    A tile can hold one row many times. Its updates all start from the same old value, so their
    plain sum overshoots where word2vec's one-by-one updates would not.
    """
    cdef vec pace, limit = splat(tile.model.max_step)
    cdef int i
    for i in range(n):
        tile.totals[<uint32_t>numbers[i] % N_BUCKETS] += steps[i]
        tile.paces[i] = words[numbers[i]].pace if words else 1
    for i in range(n):
        steps[i] = tile.totals[<uint32_t>numbers[i] % N_BUCKETS]
    for i in range(n):
        tile.totals[<uint32_t>numbers[i] % N_BUCKETS] = 0
    for i from 0 <= i < n by WIDTH:
        pace = load(tile.paces + i)
        store(steps + i, pace * limit / larger(pace * load(steps + i), limit))


cdef inline float lock(const Model* model, int32_t word) noexcept nogil:
    return model.locks[<uint32_t>word % model.n_locks if model.n_locks > 1 else 0]


# Updating the inputs

cdef void update_inputs(Tile* tile, const Word* paced, float* normalisers) noexcept nogil:
    cdef const int32_t* words = tile.draws.words + tile.first
    cdef float* targets[TILE]
    cdef float* scale = tile.lane_steps
    cdef int lane
    limit_steps(tile, paced, words, scale, tile.n)
    for lane in range(tile.n):
        targets[lane] = tile.model.vectors + <Py_ssize_t>words[lane] * tile.products.size
        if normalisers:
            normalisers[words[lane]] += scale[lane] * tile.lane_sums[lane]
        scale[lane] *= lock(&tile.model, words[lane])
    for lane in range(tile.n, TILE):
        targets[lane] = tile.blank
    gather(&tile.products, &tile.outputs, targets, scale, True)


cdef inline void total_over_lanes(const Tile* tile, const float* values, float* totals) noexcept nogil:
    """totals[row] = sum of the context row's weight * values[lane]."""
    cdef Py_ssize_t first
    cdef vec sums[GROUP]
    cdef int i, lane
    for first from 0 <= first < tile.context.n by GROUP:
        for i in range(GROUP):
            sums[i] = splat(0)
        for lane from 0 <= lane < TILE by WIDTH:
            for i in range(GROUP):
                sums[i] += load(tile.context.cells + (first + i) * TILE + lane) * load(values + lane)
        store_sums(totals + first, sums)


cdef void update_context(Tile* tile, const Word* paced, float* normalisers) noexcept nogil:
    """As in gensim, each word of a mean gets its whole gradient, and each of a sum its share."""
    cdef Rows* context = &tile.context
    cdef int row
    gather(
        &tile.products, &tile.outputs, tile.input_steps,
        &tile.ones[0] if tile.model.cbow_mean else &tile.shares[0], False,
    )
    total_over_lanes(tile, tile.lane_steps, context.scale)
    limit_steps(tile, paced, context.number, context.scale, context.n)
    if normalisers:
        total_over_lanes(tile, tile.lane_sums, tile.normaliser_steps)
    for row in range(band_stop(tile) - band_start(tile)):
        if normalisers:
            normalisers[context.number[row]] += context.scale[row] * tile.normaliser_steps[row]
        context.scale[row] *= lock(&tile.model, context.number[row])
    scatter(&tile.products, context, tile.input_steps)


cdef bint descend(Tile* tile, const Word* paced, float* normalisers, float max_false) noexcept nogil:
    """Take one step on the listed outputs. False, with nothing written, if a score is not finite."""
    cdef Rows* outputs = &tile.outputs
    if tile.model.sg:
        copy_inputs(tile, normalisers)
    else:
        average_inputs(tile, normalisers)
    score(&tile.products, outputs, tile.inputs)
    if not (
        differentiate(tile, max_false, True) if tile.model.compute_loss
        else differentiate(tile, max_false, False)
    ):
        return False
    if tile.model.sg:
        update_inputs(tile, paced, normalisers)
    else:
        update_context(tile, paced, normalisers)
    limit_steps(tile, paced, outputs.number, outputs.scale, outputs.n)
    scatter(&tile.products, outputs, tile.inputs)
    return True


cdef void expect_next_tile(Tile* tile, const int32_t* noise) noexcept nogil:
    """Queue for prefetching the rows that the next tile adds to this one's."""
    cdef const Model* model = &tile.model
    cdef Products* products = &tile.products
    cdef Py_ssize_t size = products.size, i
    cdef Py_ssize_t start = tile.first + tile.n, stop = min(start + TILE, tile.draws.n)
    cdef Py_ssize_t wide_start = band_stop(tile), wide_stop = tile.draws.stops[stop - 1]
    cdef const int32_t* words = tile.draws.words
    while products.n_ahead:
        prefetch_row(products)
    if model.syn1neg and start < stop:
        for i in range(model.n_noise):
            expect(products, model.syn1neg + noise[i] * size)
            prefetch(model.words + noise[i])
        for i in range(wide_start if model.sg else start, wide_stop if model.sg else stop):
            expect(products, model.syn1neg + words[i] * size)
            prefetch(model.words + words[i])
    for i in range(start if model.sg else wide_start, stop if model.sg else wide_stop):
        expect(products, model.vectors + words[i] * size)
        if model.words:
            prefetch(model.words + words[i])
        if model.normalisers:
            prefetch(model.normalisers + words[i])


cdef bint train_tile(Tile* tile, const int32_t* noise) noexcept nogil:
    """Train one tile, given its noise words and, after them, the next tile's."""
    expect_next_tile(tile, noise + tile.model.n_noise)
    if tile.model.syn1:
        list_nodes(tile)
        if not descend(tile, NULL, NULL, INFINITY):
            return False
    if tile.model.syn1neg:
        list_words(tile, noise)
        # A shared noise word stands for many, so its gradient is clipped to what one could give.
        return descend(tile, tile.model.words, tile.model.normalisers, 1)
    return True
