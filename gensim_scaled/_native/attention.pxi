# The SAT baseline's step. docs/paper.md has the model.
#
# A target's vector depends on the position, so positions are trained one at a time. The lanes are
# then a position's neighbours, and the outputs its centre word and the noise words that they share.

cdef enum:
    ATTENTION_REACH = 2


cdef struct Attention:
    float* senses                # [n_senses, size]
    float* sememes               # [n_sememes, size]
    const int32_t* sense_starts  # [n_words + 1]; a word with none here has its row of syn1neg
    const int32_t* sememe_starts # [n_senses + 1] into the next
    const int32_t* sememe_rows
    Py_ssize_t window, stride
    float context_rate           # multiplies the step that attention passes to the context's words
    int n_targets, max_senses
    float* context               # [stride] c, and then its step
    float* blends                # [n_targets, stride] each target's vector, and then its step
    float* shares                # [n_targets, max_senses] the attention
    float* gains                 # [max_senses] scratch


cdef inline float dot_rows(const float* a, const float* b, Py_ssize_t size) noexcept nogil:
    cdef vec sums[GROUP]
    cdef float totals[GROUP]
    cdef Py_ssize_t column, whole = size - size % WIDTH, run = size - size % (GROUP * WIDTH)
    cdef int i
    for i in range(GROUP):
        sums[i] = splat(0)
    for column from 0 <= column < run // GROUP by WIDTH:
        for i in range(GROUP):
            sums[i] += load(a + GROUP * column + i * WIDTH) * load(b + GROUP * column + i * WIDTH)
    for column from run <= column < whole by WIDTH:
        sums[0] += load(a + column) * load(b + column)
    if whole < size:
        sums[1] += load_first(a + whole, size - whole) * load_first(b + whole, size - whole)
    sums[0] += sums[1] + (sums[2] + sums[3])
    store_sums(totals, sums)
    return totals[0]


cdef inline void add_row_times(
    float* target, float factor, const float* source, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t column, whole = size - size % WIDTH
    for column from 0 <= column < whole by WIDTH:
        store(target + column, load(target + column) + splat(factor) * load(source + column))
    for column in range(whole, size):
        target[column] += factor * source[column]


cdef inline void cross_add(
    float* step, float* row, const float* source, float factor, Py_ssize_t size
) noexcept nogil:
    """step += factor * row, and row += factor * source, in one pass."""
    cdef Py_ssize_t column, whole = size - size % WIDTH
    cdef vec old
    for column from 0 <= column < whole by WIDTH:
        old = load(row + column)
        store(step + column, load(step + column) + splat(factor) * old)
        store(row + column, old + splat(factor) * load(source + column))
    for column in range(whole, size):
        step[column] += factor * row[column]
        row[column] += factor * source[column]


cdef void blend_senses(
    const Attention* at, int32_t word, float* blend, float* shares, Py_ssize_t size
) noexcept nogil:
    """Weigh a word's senses by the softmax of how well their sememes match the context."""
    cdef const int32_t* starts = at.sememe_starts + at.sense_starts[word]
    cdef Py_ssize_t j, k, n = at.sense_starts[word + 1] - at.sense_starts[word]
    cdef float total = 0, best = -INFINITY
    for j in range(n):
        shares[j] = 0
        for k in range(starts[j], starts[j + 1]):
            shares[j] += dot_rows(at.context, at.sememes + at.sememe_rows[k] * size, size)
        shares[j] /= starts[j + 1] - starts[j]
        best = max(best, shares[j])
    for j in range(n):
        shares[j] = expf(shares[j] - best)
        total += shares[j]
    memset(blend, 0, size * 4)
    for j in range(n):
        shares[j] /= total
        add_row_times(blend, shares[j], at.senses + (at.sense_starts[word] + j) * size, size)


cdef void update_senses(
    const Attention* at, int32_t word, const float* step, const float* shares, Py_ssize_t size
) noexcept nogil:
    """Pass a blend's step back to the senses, their sememes and the context."""
    cdef const int32_t* starts = at.sememe_starts + at.sense_starts[word]
    cdef float* senses = at.senses + at.sense_starts[word] * size
    cdef float* sememe
    cdef Py_ssize_t j, k, n = at.sense_starts[word + 1] - at.sense_starts[word]
    cdef float factor, mean = 0
    for j in range(n):
        at.gains[j] = dot_rows(step, senses + j * size, size)
        mean += shares[j] * at.gains[j]
        add_row_times(senses + j * size, shares[j], step, size)
    for j in range(n):
        factor = shares[j] * (at.gains[j] - mean) / (starts[j + 1] - starts[j])
        if fabsf(factor) < 1e-20:  # too small to count, and denormal products are very slow
            continue
        for k in range(starts[j], starts[j + 1]):
            sememe = at.sememes + at.sememe_rows[k] * size
            cross_add(at.context + at.stride, sememe, at.context, factor, size)


cdef inline bint has_senses(const Attention* at, int32_t word) noexcept nogil:
    return at.sense_starts[word] < at.sense_starts[word + 1]


cdef void expect_targets(
    Tile* tile, const Attention* at, Py_ssize_t position, const int32_t* noise
) noexcept nogil:
    """Queue a position's output rows for prefetching."""
    cdef Py_ssize_t i, sense, size = tile.products.size
    cdef int32_t word
    for i in range(at.n_targets):
        word = noise[i - 1] if i else tile.draws.words[position]
        if not has_senses(at, word):
            expect(&tile.products, tile.model.syn1neg + word * size)
        for sense in range(at.sense_starts[word], at.sense_starts[word + 1]):
            expect(&tile.products, at.senses + sense * size)


cdef bint attend(
    Tile* tile, const Attention* at, Py_ssize_t position, const int32_t* noise,
    const int32_t* inputs, int n_inputs,
) noexcept nogil:
    """Step on the pairs between some of a position's neighbours and its targets."""
    cdef const Model* model = &tile.model
    cdef const int32_t* words = tile.draws.words
    cdef Rows* outputs = &tile.outputs
    cdef Py_ssize_t near, size = tile.products.size
    cdef Py_ssize_t start = max(tile.draws.starts[position], position - ATTENTION_REACH)
    cdef Py_ssize_t stop = min(tile.draws.stops[position], position + ATTENTION_REACH + 1)
    cdef float share = 1. / (stop - start - 1)
    cdef float* in_use = tile.noise_weights[0]
    cdef float* targets[TILE]
    cdef float locks[TILE]
    cdef uint32_t lanes = lanes_between(0, n_inputs)
    cdef int32_t word
    cdef int i, row
    memset(at.context, 0, 2 * at.stride * 4)
    for near in range(start, stop):
        if near != position:
            add_row_times(at.context, share, model.vectors + words[near] * size, size)
    for i in range(TILE):
        in_use[i], targets[i], locks[i] = i < n_inputs, tile.blank, 0
    for i in range(n_inputs):
        targets[i], locks[i] = model.vectors + inputs[i] * size, lock(model, inputs[i])
        copy_row(tile.inputs[i], targets[i], size)
    outputs.n = 0
    for i in range(at.n_targets):
        word = noise[i - 1] if i else words[position]
        if i and word == words[position]:
            continue
        row = add_row(outputs, model.syn1neg, word, size)
        outputs.lanes[row] = lanes
        weigh(tile, row, &tile.zeros[0] if i else in_use, in_use if i else &tile.zeros[0], 0)
        if has_senses(at, word):
            outputs.data[row] = at.blends + row * at.stride
            blend_senses(at, word, outputs.data[row], at.shares + row * at.max_senses, size)
    cdef int n_rows = outputs.n
    pad(tile, outputs)

    if not find_steps(tile, INFINITY):
        return False
    gather(&tile.products, outputs, targets, locks, True)
    for row in range(outputs.n):
        outputs.scale[row] = 1
        if row < n_rows and has_senses(at, outputs.number[row]):
            memset(outputs.data[row], 0, size * 4)
    scatter(&tile.products, outputs, tile.inputs)
    for row in range(n_rows):
        if has_senses(at, word := outputs.number[row]):
            update_senses(at, word, outputs.data[row], at.shares + row * at.max_senses, size)
    share *= at.context_rate
    for near in range(start, stop):
        if near != position:
            add_row_times(
                model.vectors + words[near] * size, share * lock(model, words[near]),
                at.context + at.stride, size,
            )
    return True


cdef bint attend_tile(Tile* tile, const Attention* at, const int32_t* noise) noexcept nogil:
    """Train a tile's positions in turn, each with its own radius and noise words."""
    cdef int32_t inputs[TILE]
    cdef Py_ssize_t position, near, radius, stop
    cdef int n
    for position in range(tile.first, tile.first + tile.n):
        if position + 1 < tile.draws.n:
            expect_targets(tile, at, position + 1, noise + at.n_targets - 1)
        radius = at.window
        if tile.model.shrink_windows:
            radius -= <Py_ssize_t>(<double>tile.draws.cuts[position] * at.window)
        n, stop = 0, min(tile.draws.stops[position], position + radius + 1)
        for near in range(max(tile.draws.starts[position], position - radius), stop):
            if near != position:
                inputs[n] = tile.draws.words[near]
                n += 1
            if n == TILE or (n and near == stop - 1):
                if not attend(tile, at, position, noise, inputs, n):
                    return False
                n = 0
        noise += at.n_targets - 1
    return True
