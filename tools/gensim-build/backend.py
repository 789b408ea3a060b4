"""A PEP 517 backend that builds gensim 4.4.0 from two of its published files.

gensim's source archive holds C that new Pythons cannot compile, and lacks `fastss.pyx`, so Cython
cannot make all of it again. Its 3.13 wheel has a newer `fastss.c`. We take that one file, have
Cython regenerate the other nine, and let gensim's own `setup.py` do the rest.
"""

import contextlib
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from setuptools import build_meta

RELEASE = "gensim==4.4.0"
ARCHIVE_SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
WHEEL_SHA256 = "9033b18920b7774e68eafacdbd87252ffa29382ec465ddb88bd036e00fc86365"
# Only C source is read from this wheel, so it serves every platform.
WHEEL_TAGS = ["--only-binary=:all:", "--python-version=3.13", "--platform=manylinux_2_28_x86_64"]
FASTSS = "gensim/similarities/fastss.c"


def download(folder: Path, sha256: str, options: list[str]) -> Path:
    """Fetch one file of the release with pip, which knows the user's index and certificates."""
    folder.mkdir()
    pin = folder.with_suffix(".txt")
    pin.write_text(f"{RELEASE} --hash=sha256:{sha256}\n")
    if index := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        options = [*options, f"--index-url={index}"]
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, f"--dest={folder}", f"--requirement={pin}", *options], check=True)
    return next(folder.iterdir())


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Build gensim's wheel for the running Python, and return its file name."""
    destination = os.path.abspath(wheel_directory)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        archive_path = download(work / "archive", ARCHIVE_SHA256, ["--no-binary=gensim"])
        with tarfile.open(archive_path) as archive:
            archive.extractall(work / "source", filter="data")
        source = next((work / "source").iterdir())
        with zipfile.ZipFile(download(work / "wheel", WHEEL_SHA256, WHEEL_TAGS)) as wheel:
            wheel.extract(FASTSS, source)
        with contextlib.chdir(source):
            for pyx in Path("gensim").rglob("*.pyx"):
                language = "c++" if pyx.with_suffix(".cpp").exists() else "c"
                cythonize(str(pyx), force=True, quiet=True, language_level=3, language=language)
            return build_meta.build_wheel(destination, config_settings)
