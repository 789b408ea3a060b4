# The state of a tile of consecutive positions, which one step trains together.
#
# Threads read and write the weight tables with no locks, as in word2vec: two of them seldom write
# one row at once, and a lost update does no harm. Everything else here belongs to one thread.

cdef enum:
    N_BUCKETS = 8192  # for per-row totals within a tile; rows that collide share a step limit
    N_COPIES = 256
    MAX_SCORE = 30    # a dot product beyond this gives no update, which stops any runaway


cdef struct Word:
    float offset  # the fixed part of its score as an output
    float pace    # its multiple of the rate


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
    const float* chances        # [n_busy] the share of tiles in which a common word's rows move
    int32_t n_busy
    uint32_t n_locks
    Py_ssize_t window
    bint sg, cbow_mean, shrink_windows, compute_loss
    int n_noise                 # a tile's noise words, in all its sets
    int n_sets                  # 1, 2, 4 or 8; groups of lanes take turns at them
    float noise_weight          # negative / the words in a set
    float max_step
    float clip_rate             # below this rate, the clip on a noise word's gradient loosens
    float decay                 # the share of a row that one pair takes away, at rate 1
    uint32_t decay_period       # decay is saved up for one tile in so many


cdef struct Copies:
    # Every thread writes the tree's top nodes for every word, and would wait for their cache lines.
    # Each keeps its own copies instead, and adds its changes to the table after a few uses.
    Py_ssize_t first            # the nodes from this one on are copied; they are the heaviest
    int period                  # uses between two additions; 0 if nothing is copied
    Py_ssize_t stride
    float* rows                 # [N_COPIES, 2, stride] each node's row, now and when it was copied
    int uses[N_COPIES]          # 0 if there is no copy


cdef struct Contexts:
    # The positions that CBOW's windows can reach from a tile. Lane i has those from starts[i] up to
    # stops[i], but for its own, which is own + i.
    int n, own
    const int32_t* words        # [n]
    float** rows                # [n]
    float* scale                # [n + 1] multiplies each row's update
    float* running              # [n + 1, RUN_STRIP * WIDTH] one strip's running sums, from zeros
    float* changes              # likewise, the differences of its steps; zero between uses
    int starts[TILE]
    int stops[TILE]


cdef struct Tile:
    Model model
    Products products
    Draws draws
    Copies copies
    Py_ssize_t first            # the position of lane 0
    int n                       # lanes in use
    float rate
    float turn                  # from 0 to 1; a word rests unless its chance is above this
    double loss
    const float* by_distance    # centred on 0: the weight of a neighbour at each distance
    float* blank                # a row of zeros, which stands in for missing rows and lanes

    Contexts contexts
    Rows outputs                # cells hold scores, then gradients
    float* offsets              # [outputs.n]
    float** true_weights        # [outputs.n] -> [TILE] how often the cell is a true pair
    float** false_weights       # [outputs.n] -> [TILE] and how often a false one
    float* weights              # [outputs.n, 2, TILE] room for those
    float* normaliser_steps     # [contexts.n + 1]
    float* paces                # scratch, as long as any list of rows

    float* inputs[TILE]    # copies of the input rows, or CBOW's means of them
    float* input_steps[TILE]
    float zeros[TILE]
    float ones[TILE]
    float shares[TILE]     # CBOW: 1 / the context's number of words
    float normalisers[TILE]
    float n_neighbours[TILE]  # their total weight
    float noise_weights[N_GROUPS][TILE]
    float lane_sums[TILE]  # each lane's gradients, summed
    float lane_steps[TILE] # and their magnitudes, summed
    float totals[N_BUCKETS]     # zero between uses
    int slots[N_BUCKETS]        # where in `outputs` a tree node may already be


cdef inline bint rests(const Tile* tile, int32_t word) noexcept nogil:
    """Whether this tile only reads a word's rows, which can then stay in every core's cache."""
    return word < tile.model.n_busy and tile.model.chances[word] <= tile.turn


cdef inline uint32_t lanes_between(Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """The bits from start up to stop, where start < stop."""
    return (~<uint32_t>0 >> (TILE - (stop - start))) << start


cdef inline uint32_t neighbours(
    const Tile* tile, Py_ssize_t position, float* weights
) noexcept nogil:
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
