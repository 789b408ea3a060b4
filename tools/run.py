"""Run Python in this checkout's .venv, first installing whatever is missing or out of date.

python3 tools/run.py examples/side_by_side.py
python3 tools/run.py -m pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "built-from"


def fingerprint() -> str:
    """Return a digest of the files that the installed package is built from."""
    native = (ROOT / "gensim_scaled" / "_native").iterdir()
    sources = sorted(path for path in native if path.suffix in {".h", ".pxd", ".pxi", ".pyx"})
    files = [ROOT / "pyproject.toml", ROOT / "setup.py", *sources]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def succeeds(code: str) -> bool:
    """Return whether a line of Python runs in the environment."""
    return subprocess.run([PYTHON, "-c", code], capture_output=True).returncode == 0


def install() -> None:
    """Make the environment, and install the package into it for editing."""
    print("Setting up .venv. The first time, this compiles for a few minutes.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, symlinks=True)
    if not succeeds("import pip"):
        subprocess.run([PYTHON, "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
    wanted = ["--editable", f"{ROOT}[dev]"]
    if not succeeds("import sys; sys.version_info < (3, 14) or __import__('gensim')"):
        wanted.append(str(ROOT / "tools" / "gensim-build"))
    if subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *wanted]).returncode:
        sys.exit("Set-up failed; pip's error is above.")
    STAMP.write_text(fingerprint())


if __name__ == "__main__":
    if sys.version_info < (3, 13):  # noqa: UP036
        sys.exit(f"gensim-scaled needs Python 3.13 or later, and this is {sys.version.split()[0]}.")
    if not STAMP.exists() or STAMP.read_text() != fingerprint():
        install()
    os.execv(PYTHON, [str(PYTHON), *sys.argv[1:]])
