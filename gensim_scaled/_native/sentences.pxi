# Turns Python's sentences into batches. Only one thread can iterate a corpus, so it does little:
# it copies each short string's bytes, and leaves finding their rows to the thread that trains them.

cdef extern from "Python.h":
    const uint8_t* PyUnicode_DATA(object)
    Py_ssize_t PyUnicode_GET_LENGTH(object)
    int PyUnicode_KIND(object)
    bint PyUnicode_IS_COMPACT(object)

cdef enum:
    N_RECENT = 1 << 16


cdef inline bint copy_key(Slot* key, token):
    """Give a short string its key, which is its bytes as Python stores them and their width."""
    if type(token) is not str or not PyUnicode_IS_COMPACT(token):
        return False
    cdef Py_ssize_t width = PyUnicode_KIND(token), length = width * PyUnicode_GET_LENGTH(token)
    if length > MAX_SHORT:
        return False
    # Such a string's bytes follow its header, so whole words can be read back from their end.
    cdef const uint8_t* end = PyUnicode_DATA(token) + length
    key.low = load64(end - 8) & ~LOW_MASKS[8 - min(length, 8)]
    key.high = load64(end - MAX_SHORT) & 0xFFFFFF & ~LOW_MASKS[MAX_SHORT - length]
    key.high |= length << 24 | width << 28
    return True


@cython.final
cdef class Index:
    """Finds tokens' rows. If `n_rows` is None, it adds new tokens to a plain dict's end."""

    cdef dict numbers
    cdef bint learn
    cdef Py_ssize_t n_rows
    cdef Lexicon short_words  # None if some key is not a plain string, and so might equal one
    cdef uint64_t[::1] recent  # N_RECENT slots, by hash: the dict's last answers for short strings

    def __init__(self, key_to_index, n_rows):
        cdef Slot key
        self.numbers = key_to_index if type(key_to_index) is dict else dict(key_to_index)
        self.learn = n_rows is None
        self.n_rows = INT32_MAX if self.learn else n_rows
        self.recent = mapped_zeros(2 * N_RECENT, np.uint64)
        if self.learn or not all([type(token) is str for token in self.numbers]):
            return
        cdef Lexicon words = Lexicon()
        words.reserve(len(self.numbers), 0)
        for token, number in self.numbers.items():
            if copy_key(&key, token):
                key.number = self.checked(token, number)
                words.find(&key, words.home(&key), NULL, 0)[0] = key
        self.short_words = words

    cdef inline int32_t checked(self, token, Py_ssize_t number) except -1:
        if not 0 <= number < self.n_rows:
            raise ValueError(f"wv.key_to_index puts {token!r} in row {number} of {self.n_rows}")
        return number

    cdef inline int32_t row(self, token) except? -1:
        found = self.numbers.get(token)
        if found is None and self.learn:
            found = self.numbers[token] = len(self.numbers)
        return UNKNOWN if found is None else self.checked(token, found)

    cdef inline int32_t recalled_row(self, token, Slot* key) except? -1:
        cdef Slot* slot = <Slot*>&self.recent[0] + (hash_of(key) >> 32) % N_RECENT
        if (slot.low ^ key.low) | (slot.high ^ key.high):
            key.number = self.row(token)
            slot[0] = key[0]
        return slot.number


@cython.final
cdef class Batch:
    """Whole sentences. Each entry is a short string's key, or if its `high` is 0, a number."""

    cdef Lexicon short_words
    cdef uint64_t[::1] memory
    cdef Slot* entries
    cdef Py_ssize_t n, room
    cdef readonly Py_ssize_t n_sentences, longest

    def __init__(self, Index index, Py_ssize_t room):
        self.short_words, self.memory = index.short_words, np.empty(2 * room, np.uint64)
        self.entries, self.room = <Slot*>&self.memory[0], room

    def __len__(self):
        return self.n

    cdef void grow(self) except *:
        self.memory = grown(self.memory.base, 2 * self.room + 2)
        self.entries, self.room = <Slot*>&self.memory[0], len(self.memory) // 2

    cdef void add(self, sentence, Index index) except *:
        cdef bint defer = self.short_words is not None
        cdef Py_ssize_t n = self.n
        cdef Slot* entry
        for token in sentence:
            if n == self.room:
                self.grow()
            entry = self.entries + n
            if not copy_key(entry, token):
                entry.number, entry.high = index.row(token), 0
            elif not defer:
                entry.number = index.recalled_row(token, entry)
                entry.high = 0
            n += 1
        if n == self.room:
            self.grow()
        self.n_sentences, self.longest = self.n_sentences + 1, max(self.longest, n - self.n)
        self.entries[n].high, self.entries[n].number, self.n = 0, END, n + 1

    def stream(self):
        """Return the batch's stream."""
        stream = np.empty(self.n, np.int32)
        cdef int32_t[::1] view = stream
        cdef const Slot* slot
        cdef Py_ssize_t i
        with nogil:
            for i in range(self.n):
                if i + RUN < self.n and self.entries[i + RUN].high:
                    prefetch(self.short_words.slots + self.short_words.home(self.entries + i + RUN))
                slot = self.entries + i
                if slot.high:
                    slot = self.short_words.find(slot, self.short_words.home(slot), NULL, 0)
                    view[i] = slot.number if slot.high else UNKNOWN
                else:
                    view[i] = slot.number
        return stream


def batch_sentences(sentences, Index index, Py_ssize_t size):
    """Yield batches, each but the last at least `size` long."""
    cdef Batch batch = Batch(index, 1024)
    for sentence in sentences:
        batch.add(sentence, index)
        if batch.n >= size:
            yield batch
            batch = Batch(index, size + size // 8)
    if batch.n:
        yield batch
