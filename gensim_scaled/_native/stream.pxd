# The entries of a stream that are not word numbers.
cdef enum:
    END = -1
    UNKNOWN = -2
