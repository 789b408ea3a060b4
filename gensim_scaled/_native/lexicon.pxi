# A hash table from UTF-8 words to numbers, which threads can search without the GIL.

cdef enum:
    MAX_SHORT = 11  # a word of up to this many bytes is its own key; a longer one is hashed
    RUN = 32        # tokens whose slots are prefetched together

cdef struct Slot:
    uint64_t low     # a short word's first 8 bytes, or a long word's hash
    uint32_t high    # a short word's other 3 bytes and its length; 0 in an empty slot
    int32_t number

cdef uint64_t LOW_MASKS[MAX_SHORT + 1]
cdef uint32_t HIGH_MASKS[MAX_SHORT + 1]
LOW_MASKS[:] = [256 ** min(length, 8) - 1 for length in list(range(MAX_SHORT + 1))]
HIGH_MASKS[:] = [256 ** max(length - 8, 0) - 1 for length in list(range(MAX_SHORT + 1))]


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    value *= 0x9E3779B97F4A7C15ULL
    return value ^ value >> 29


cdef inline void make_key(Slot* key, const uint8_t* word, Py_ssize_t length) noexcept nogil:
    """Reads up to 16 bytes from the start of the word, however short it is."""
    cdef Py_ssize_t at
    if length <= MAX_SHORT:
        key.low = load64(word) & LOW_MASKS[length]
        key.high = <uint32_t>load64(word + 8) & HIGH_MASKS[length] | <uint32_t>length << 24
    else:
        key.low, key.high = length, 0xFFFFFFFFU
        for at in range(0, length - 8, 8):
            key.low = scramble(key.low ^ load64(word + at))
        key.low = scramble(key.low ^ load64(word + length - 8))


cdef inline uint64_t hash_of(const Slot* key) noexcept nogil:
    return (scramble(key.low) + key.high) * 0xD6E8FEB86659FD93ULL


cdef object mapped_zeros(Py_ssize_t length, dtype):
    """An array that goes back to the system when freed; malloc would keep it for its thread."""
    memory = mmap.mmap(-1, length * np.dtype(dtype).itemsize, flags=mmap.MAP_PRIVATE)
    return np.frombuffer(memory, dtype)


cdef object grown(array, Py_ssize_t length):
    """The array, or a copy extended with zeros, of at least this length."""
    if len(array) >= length:
        return array
    larger = mapped_zeros(length * 3 // 2, np.asarray(array).dtype)
    larger[:len(array)] = array
    return larger


@cython.final
cdef class Lexicon:
    """Numbers words in the order in which they are added."""

    cdef object slot_memory
    cdef Slot* slots
    cdef size_t n_slots
    cdef int shift
    cdef uint8_t[::1] spellings  # each word, followed by a space
    cdef int64_t[::1] starts     # [n + 1] into spellings
    cdef Py_ssize_t n

    def __init__(self, words=()):
        """Number these words by position. Any that a text file cannot hold never match."""
        spelled = [
            key.encode(errors="surrogatepass") if isinstance(key, str) else b"" for key in words
        ]
        self.spellings, self.starts = np.zeros(0, np.uint8), np.zeros(1, np.int64)
        self.reserve(len(spelled), sum(map(len, spelled)))
        cdef bytes word
        for word in spelled:
            memcpy(&self.spellings[self.starts[self.n]], <const char*>word, len(word))
            self.enter(len(word))

    def __len__(self):
        return self.n

    def __reduce__(self):
        return Lexicon, (self.words(np.arange(self.n)),)

    cdef void reserve(self, Py_ssize_t n_words, Py_ssize_t n_bytes) except *:
        """Make room for this many more words."""
        cdef Py_ssize_t number, n = self.n
        if n + n_words > INT32_MAX:
            raise ValueError(f"the corpus has too many distinct words: the limit is {INT32_MAX:,}")
        self.starts = grown(self.starts.base, n + n_words + 1)
        self.spellings = grown(self.spellings.base, self.starts[n] + n_bytes + n_words + 16)
        if 3 * (n + n_words + 1) > 2 * <Py_ssize_t>self.n_slots:
            self.shift = 64 - int(3 * (n + n_words + 1) // 2).bit_length()
            self.n_slots = <size_t>1 << (64 - self.shift)
            self.slot_memory = mapped_zeros(2 * self.n_slots, np.uint64)
            self.slots = <Slot*><size_t>self.slot_memory.ctypes.data
            with nogil:
                self.n = 0
                for number in range(n):
                    self.enter(self.length_of(number))

    cdef inline Py_ssize_t length_of(self, Py_ssize_t number) noexcept nogil:
        return self.starts[number + 1] - self.starts[number] - 1

    cdef inline size_t home(self, const Slot* key) noexcept nogil:
        return hash_of(key) >> self.shift

    cdef inline Slot* find(
        self, const Slot* key, size_t index, const uint8_t* word, Py_ssize_t length
    ) noexcept nogil:
        """The word's slot, or the empty one where it belongs. `index` is its home."""
        cdef Slot* slot = self.slots + index
        while True:
            if slot.low == key.low and slot.high == key.high and (
                length <= MAX_SHORT or self.length_of(slot.number) == length
                and not memcmp(&self.spellings[self.starts[slot.number]], word, length)
            ) or not slot.high:
                return slot
            index = index + 1 & self.n_slots - 1
            slot = self.slots + index

    cdef inline Slot* search(
        self, Slot* key, const uint8_t* word, Py_ssize_t length
    ) noexcept nogil:
        make_key(key, word, length)
        return self.find(key, self.home(key), word, length)

    cdef void enter(self, Py_ssize_t length) noexcept nogil:
        """Give the next number to the word whose bytes follow the last spelling."""
        cdef uint8_t* word = &self.spellings[self.starts[self.n]]
        cdef Slot key
        key.number = self.n
        word[length] = 32
        self.starts[self.n + 1] = self.starts[self.n] + length + 1
        self.search(&key, word, length)[0] = key
        self.n += 1

    cdef int32_t add(self, const uint8_t* word, Py_ssize_t length) noexcept nogil:
        memcpy(&self.spellings[self.starts[self.n]], word, length)
        self.enter(length)
        return self.n - 1

    def absorb(self, Lexicon other):
        """Add another lexicon's words, and return the number that each of them has here."""
        numbers = np.empty(other.n, np.int32)
        cdef int32_t[::1] found = numbers
        cdef const uint8_t* word
        cdef Slot* slot
        cdef Slot key
        cdef Py_ssize_t i
        self.reserve(other.n, other.starts[other.n])
        for i in range(other.n):
            word = &other.spellings[other.starts[i]]
            slot = self.search(&key, word, other.length_of(i))
            found[i] = slot.number if slot.high else self.add(word, other.length_of(i))
        return numbers

    def words(self, const int64_t[::1] numbers):
        """The words with these numbers."""
        return [
            (<char*>&self.spellings[self.starts[i]])[:self.length_of(i)].decode("utf-8")
            for i in numbers
        ]
