"""Lists the Cython modules. The rest of the build is in pyproject.toml."""

import sysconfig

from Cython.Build import cythonize
from setuptools import Extension, setup

# -fno-trapping-math and -ffp-contract allow fused multiply-adds, but keep NaN and infinity.
FLAGS = ["-O3", "-g0", "-funroll-loops", "-ffp-contract=fast", "-fno-trapping-math"]
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
# cpu.pyx must test for every feature named here.
KERNELS = {"baseline": []}
if sysconfig.get_platform().endswith("x86_64"):
    KERNELS |= {"avx2": AVX2, "avx512": [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl"]}
# The register blocks unroll only if they are inlined where their sizes are constants.
ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"


def extension(name: str, flags: list[str]) -> Extension:
    """Describe one module of gensim_scaled._native."""
    return Extension(
        f"gensim_scaled._native.{name}",
        [f"gensim_scaled/_native/{name}.pyx"],
        include_dirs=["gensim_scaled/_native"],
        depends=["gensim_scaled/_native/simd.h"],
        extra_compile_args=[*FLAGS, *flags],
    )


setup(
    ext_modules=cythonize(
        [extension("cpu", []), extension("text", [])]
        + [extension(f"word2vec_inner_{name}", [*flags, ALWAYS_INLINE]) for name, flags in KERNELS.items()],
        build_dir="build",
        compiler_directives={"boundscheck": False, "wraparound": False, "cdivision": True, "initializedcheck": False},
    ),
    options={"build_ext": {"parallel": True}},
)
