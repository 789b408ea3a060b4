# Turns a tile's scores into steps. docs/method.md has the mathematics.

cdef inline vec bounded(vec x) noexcept nogil:
    return larger(smaller(x, splat(MAX_SCORE)), splat(-MAX_SCORE))


cdef inline vec sigmoid(vec x) noexcept nogil:
    return splat(1) / (splat(1) + exponential(-x))


cdef inline vec softplus(vec x) noexcept nogil:
    """log(1 + e^x), by the series for log(1 + e) = 2 atanh(e / (2 + e))."""
    cdef vec e = exponential(-magnitude(x)), z = e / (splat(2) + e), zz = z * z
    return larger(x, splat(0)) + z * (
        splat(2) + zz * (splat(2. / 3) + zz * (splat(2. / 5) + zz * splat(2. / 7)))
    )


cdef inline bint differentiate(Tile* tile, float max_false, bint compute_loss) noexcept nogil:
    """Turn scores into rate * gradient, and total by row and lane. False if any is not finite."""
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
                fault += x * splat(0)  # stays 0 unless x is NaN or infinite
                x = bounded(x)
                chance = sigmoid(x)
                true = load(tile.true_weights[row] + lane)
                false = load(tile.false_weights[row] + lane)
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
            fault += lane_step * splat(0)
        store_sums(outputs.scale + first, row_steps)
    row_steps[0], row_steps[1], row_steps[2], row_steps[3] = fault, loss, fault, loss
    store_sums(sums, row_steps)
    tile.loss += sums[1]
    return sums[0] == 0


cdef bint find_steps(Tile* tile, float max_false) noexcept nogil:
    """Score the outputs against the inputs, and differentiate, with or without the loss."""
    score(&tile.products, &tile.outputs, tile.inputs)
    if tile.model.compute_loss:
        return differentiate(tile, max_false, True)
    return differentiate(tile, max_false, False)


cdef void limit_steps(
    Tile* tile, const Word* words, const int32_t* numbers, float* steps, int n
) noexcept nogil:
    """Replace each slot's summed |step| by its word's pace, or less if its row would pass max_step.

    A tile can hold one row many times. Its updates all start from the same old value, so their
    plain sum overshoots where word2vec's one-by-one updates would not. The slots partly cancel,
    so they are added as the sides of a right angle; their plain total would stall a tiny vocabulary.
    """
    cdef vec pace, limit = splat(tile.model.max_step)
    cdef int i
    for i in range(n):
        tile.totals[<uint32_t>numbers[i] % N_BUCKETS] += steps[i] * steps[i]
        tile.paces[i] = words[numbers[i]].pace if words else 1
    for i in range(n):
        steps[i] = tile.totals[<uint32_t>numbers[i] % N_BUCKETS]
    for i in range(n):
        tile.totals[<uint32_t>numbers[i] % N_BUCKETS] = 0
    for i from 0 <= i < n by WIDTH:
        pace = load(tile.paces + i)
        store(steps + i, pace * limit / larger(pace * root(load(steps + i)), limit))


cdef void rest_rows(
    Tile* tile, const int32_t* numbers, float** targets, float* steps, int n
) noexcept nogil:
    """Turn the steps of the words that rest into steps of 0 on the blank row."""
    cdef int i
    for i in range(n if tile.model.n_busy else 0):
        if rests(tile, numbers[i]):
            targets[i], steps[i] = tile.blank, 0


cdef inline float lock(const Model* model, int32_t word) noexcept nogil:
    return model.locks[<uint32_t>word % model.n_locks if model.n_locks > 1 else 0]
