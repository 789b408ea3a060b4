/* Vector primitives, at the width that the compiler's flags allow. Needs GCC or Clang. */
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define WIDTH 16
#elif defined(__AVX2__)
#define WIDTH 8
#else
#define WIDTH 4 /* SSE2 on x86, NEON on Arm */
#endif
#if WIDTH > 4
#include <immintrin.h>
#endif

/* Register blocks, sized so that their sums stay in the 32 or 16 vector registers. */
#if WIDTH == 16 || defined(__aarch64__)
#define DOT_ROWS 4
#define STRIP 5
#else
#define DOT_ROWS 2
#define STRIP 3
#endif

#define PRIMITIVE static inline __attribute__((always_inline))
typedef float vec __attribute__((vector_size(4 * WIDTH)));
typedef int32_t ivec __attribute__((vector_size(4 * WIDTH)));
typedef float quad __attribute__((vector_size(16)));

PRIMITIVE vec splat(float x) { return x - (vec){0}; }
PRIMITIVE vec load(const float *p) { vec v; memcpy(&v, p, sizeof v); return v; }
PRIMITIVE void store(float *p, vec v) { memcpy(p, &v, sizeof v); }
PRIMITIVE void prefetch(const void *p) { __builtin_prefetch(p); }

PRIMITIVE ivec lane_numbers(void) {
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    ivec v; memcpy(&v, numbers, sizeof v); return v;
}

/* v where a < b, or where the lane's bit is set; 0 elsewhere. */
PRIMITIVE vec where_less(vec a, vec b, vec v) { return (vec)((a < b) & (ivec)v); }
PRIMITIVE vec where_bit(uint32_t bits, vec v) {
    return (vec)(((((int32_t)bits & (((ivec){0} + 1) << lane_numbers())) != 0)) & (ivec)v);
}
PRIMITIVE vec magnitude(vec v) { return (vec)((ivec)v & 0x7fffffff); }

/* load_first and store_first touch only the first n floats, 0 < n < WIDTH. */
#if WIDTH == 16
PRIMITIVE vec load_first(const float *p, int n) { return _mm512_maskz_loadu_ps((1 << n) - 1, p); }
PRIMITIVE void store_first(float *p, vec v, int n) { _mm512_mask_storeu_ps(p, (1 << n) - 1, v); }
PRIMITIVE vec smaller(vec a, vec b) { return _mm512_min_ps(a, b); }
PRIMITIVE vec larger(vec a, vec b) { return _mm512_max_ps(a, b); }
PRIMITIVE vec root(vec v) { return _mm512_sqrt_ps(v); }
#define EVEN(a, b) _mm512_shuffle_ps(a, b, 0x88)
#define ODD(a, b) _mm512_shuffle_ps(a, b, 0xdd)
PRIMITIVE quad add_quads(vec v) {
    __m256 half = _mm512_castps512_ps256(v) + _mm512_extractf32x8_ps(v, 1);
    return _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1);
}
#elif WIDTH == 8
#define FIRST(n) ((__m256i)(lane_numbers() < (n)))
PRIMITIVE vec load_first(const float *p, int n) { return _mm256_maskload_ps(p, FIRST(n)); }
PRIMITIVE void store_first(float *p, vec v, int n) { _mm256_maskstore_ps(p, FIRST(n), v); }
PRIMITIVE vec smaller(vec a, vec b) { return _mm256_min_ps(a, b); }
PRIMITIVE vec larger(vec a, vec b) { return _mm256_max_ps(a, b); }
PRIMITIVE vec root(vec v) { return _mm256_sqrt_ps(v); }
#define EVEN(a, b) _mm256_shuffle_ps(a, b, 0x88)
#define ODD(a, b) _mm256_shuffle_ps(a, b, 0xdd)
PRIMITIVE quad add_quads(vec v) { return _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1); }
#else
PRIMITIVE vec load_first(const float *p, int n) {
    return (vec){p[0], n > 1 ? p[1] : 0, n > 2 ? p[2] : 0, 0};
}
PRIMITIVE void store_first(float *p, vec v, int n) {
    p[0] = v[0];
    if (n > 1) p[1] = v[1];
    if (n > 2) p[2] = v[2];
}
PRIMITIVE vec blend(ivec mask, vec a, vec b) { return (vec)((mask & (ivec)a) | (~mask & (ivec)b)); }
PRIMITIVE vec smaller(vec a, vec b) { return blend(a < b, a, b); }
PRIMITIVE vec larger(vec a, vec b) { return blend(a > b, a, b); }
PRIMITIVE vec root(vec v) { return (vec){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])}; }
#define EVEN(a, b) ((vec){a[0], a[2], b[0], b[2]})
#define ODD(a, b) ((vec){a[1], a[3], b[1], b[3]})
PRIMITIVE quad add_quads(vec v) { return v; }
#endif

/* p[i] = the sum of the lanes of v[i], for four vectors. */
PRIMITIVE vec add_pairs(vec a, vec b) { return EVEN(a, b) + ODD(a, b); }
PRIMITIVE void store_sums(float *p, const vec *v) {
    quad sums = add_quads(add_pairs(add_pairs(v[0], v[1]), add_pairs(v[2], v[3])));
    memcpy(p, &sums, sizeof sums);
}

/* e^x for |x| < 80, to 6 parts in 100,000: 2^n times a Taylor series for the rest. */
PRIMITIVE vec exponential(vec x) {
    const float rounder = 0x1.8p23f; /* adding it leaves the nearest integer in the low bits */
    vec n = x * 1.44269504f + rounder, r = x - (n - rounder) * 0.69314718f;
    vec series = 1.f + r * (1.f + r * (0.5f + r * (1.f / 6 + r * (1.f / 24))));
    typedef uint32_t bits __attribute__((vector_size(4 * WIDTH)));
    return (vec)((bits)series + ((bits)n << 23));
}
