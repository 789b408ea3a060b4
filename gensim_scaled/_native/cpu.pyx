"""What the CPU and the operating system support. Compiled for the baseline, so safe to import."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))
    #define HAS_AVX512 (HAS_AVX2 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512vl"))
    """
    bint HAS_AVX2, HAS_AVX512


def supported():
    """The names of the instruction sets that this machine can run, fastest first."""
    return ("avx512",) * HAS_AVX512 + ("avx2",) * HAS_AVX2 + ("baseline",)
