# Finds the tokens of UTF-8 text exactly where Python's str.split() does.

cdef extern from *:
    """
    #if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    #error "gensim-scaled needs a little-endian CPU"
    #endif
    """
    int lowest_bit "__builtin_ctzll"(unsigned long long bits) nogil
    void prefetch "__builtin_prefetch"(const void* address) nogil

cpdef enum:
    MAX_SENTENCE = 10000  # LineSentence cuts a line after this many tokens

cdef enum:
    PADDING = 128  # spaces after the text, so that whole words and stretches can be read past it


cdef inline uint64_t load64(const uint8_t* text) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, text, 8)
    return value


cdef inline uint64_t pack_flags(const uint8_t* flags, int bit) noexcept nogil:
    """Collect one bit from each of 64 bytes. The product moves eight of them into its top byte."""
    cdef uint64_t eight, bits = 0
    cdef int i
    for i in range(8):
        eight = load64(flags + 8 * i) >> bit & 0x0101010101010101ULL
        bits |= (eight * 0x0102040810204080ULL >> 56) << 8 * i
    return bits


cdef inline int wide_space(const uint8_t* text) noexcept nogil:
    """The length of the space that starts at this byte, which is C2 or E1 to E3; or 0."""
    cdef uint32_t code
    if text[0] == 0xC2:
        return 2 if text[1] == 0x85 or text[1] == 0xA0 else 0
    if text[1] & 0xC0 != 0x80 or text[2] & 0xC0 != 0x80:
        return 0
    code = (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
    if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000):
        return 3
    return 0


cdef Py_ssize_t find_edges(uint8_t* text, Py_ssize_t length, int32_t* edges) noexcept nogil:
    """Write each token's start and end, and return how many there are. Wide spaces become ASCII."""
    cdef uint8_t flags[64]
    cdef uint8_t byte, seen
    cdef uint64_t spaces, changes, suspects, was_space = 1
    cdef Py_ssize_t base, n = 0
    cdef int i, at
    for base in range(0, length + 1, 64):
        seen = 0
        for i in range(64):
            byte = text[base + i]
            flags[i] = (<uint8_t>(byte - 9) < 5) | (<uint8_t>(byte - 28) < 5)
            flags[i] |= ((byte == 0xC2) | (<uint8_t>(byte - 0xE1) < 3)) << 1
            seen |= flags[i]
        spaces = pack_flags(flags, 0)
        suspects = pack_flags(flags, 1) if seen & 2 else 0
        while suspects:
            at = lowest_bit(suspects)
            suspects &= suspects - 1
            i = wide_space(text + base + at)
            memset(text + base + at, 32, i)
            spaces |= ((<uint64_t>1 << i) - 1) << at
        changes = spaces ^ (spaces << 1 | was_space)
        was_space = spaces >> 63
        while changes:
            edges[n] = base + lowest_bit(changes)
            changes &= changes - 1
            n += 1
    return n // 2


@cython.final
cdef class Splitter:
    """One thread's copy of a block of text, with the edges of its tokens."""

    cdef uint8_t[::1] text
    cdef int32_t[::1] edges
    cdef Py_ssize_t length, n_tokens

    def __init__(self):
        self.text = np.empty(0, np.uint8)

    cdef void split(self, bytes block) except *:
        cdef const char* source = block
        self.length = len(block)
        if self.length + PADDING > len(self.text):
            self.text = np.empty(self.length * 9 // 8 + PADDING, np.uint8)
            self.edges = np.empty(len(self.text), np.int32)
        with nogil:
            memcpy(&self.text[0], source, self.length)
            memset(&self.text[self.length], 32, PADDING)
            self.n_tokens = find_edges(&self.text[0], self.length, &self.edges[0])

    cdef inline Py_ssize_t line_end(self, Py_ssize_t start) noexcept nogil:
        cdef const uint8_t* found = <uint8_t*>memchr(&self.text[start], 10, self.length - start)
        return found - &self.text[0] if found else self.length

    def last_cut(self, bytes line):
        """Where the last whole sentence ends in an unfinished line; 0 if none has yet."""
        self.split(line)
        cdef Py_ssize_t n = self.n_tokens
        if n and self.edges[2 * n - 1] == self.length:
            n -= 1  # the last token may go on
        n -= n % MAX_SENTENCE
        return self.edges[2 * n - 1] if n else 0
