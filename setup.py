"""Lists the Cython modules. The rest of the build is in pyproject.toml."""

import sysconfig

from Cython.Build import cythonize
from setuptools import Extension, setup

# These allow fused multiply-adds but, unlike -ffast-math, keep NaN and infinity detectable.
FLAGS = [
    "-O3",
    "-g0",
    "-ffp-contract=fast",
    "-fno-trapping-math",
    "-fno-math-errno",
]
# The register blocks unroll only if they are inlined where their sizes are constants.
ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"

# cpu.pyx must test for every vector and bit instruction set named here.
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
# Unrolling needs AVX-512's 32 registers: with 16, sums spill to memory.
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl", "-funroll-loops"]
KERNELS: dict[str, list[str]] = {"baseline": []}
if sysconfig.get_platform().endswith("x86_64"):
    KERNELS |= {"avx2": AVX2, "avx512": AVX512}


def extension(name: str, *flags: str) -> Extension:
    """Describe one module of gensim_scaled._native."""
    return Extension(
        f"gensim_scaled._native.{name}",
        [f"gensim_scaled/_native/{name}.pyx"],
        include_dirs=["gensim_scaled/_native"],
        depends=["gensim_scaled/_native/simd.h"],
        extra_compile_args=[*FLAGS, *flags],
    )


kernels = [extension(f"word2vec_inner_{isa}", ALWAYS_INLINE, *KERNELS[isa]) for isa in KERNELS]
setup(
    ext_modules=cythonize(
        [*map(extension, ["changes", "cpu", "ranks", "text"]), *kernels],
        build_dir="build",
        compiler_directives={
            "boundscheck": False,
            "cdivision": True,
            "initializedcheck": False,
            "wraparound": False,
        },
    ),
    options={"build_ext": {"parallel": True}},
)
