from libc.stdint cimport uint32_t

cdef extern from "simd.h" nogil:
    # To Cython a float, so that + - * / pass through to the compiler's vector arithmetic.
    ctypedef float vec

    enum:
        WIDTH  # floats in a vec
        DOT_ROWS
        STRIP

    vec splat(float x)
    vec load(const float* p)
    vec load_first(const float* p, int n)
    void store(float* p, vec v)
    void store_first(float* p, vec v, int n)
    void store_sums(float* p, const vec* v)
    void prefetch(const void* p)
    vec where_less(vec a, vec b, vec v)
    vec where_bit(uint32_t bits, vec v)
    vec magnitude(vec v)
    vec smaller(vec a, vec b)
    vec larger(vec a, vec b)
    vec root(vec v)
    vec exponential(vec x)

cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(unsigned long long bits)
