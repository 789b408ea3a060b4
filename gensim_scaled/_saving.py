"""Replaces a saved model and its side files all together, or not at all.

A save writes into a hidden folder beside the model. One rename then marks that folder complete, and
its files are moved out. If the process dies during that move, the next load or save finishes it.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import smart_open

FORMAT_VERSION = 1


def check_format(version: int) -> None:
    """Refuse a model that a later release saved."""
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this model has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade gensim-scaled"
        )


def local_path(name: str) -> Path | None:
    """Return the path behind a name that smart_open takes, or None for a remote one."""
    uri = smart_open.parse_uri(name)
    return Path(uri.uri_path) if uri.scheme == "file" else None  # type: ignore[attr-defined]


def complete_folder(path: Path) -> Path:
    """Return where a model's files wait, once all are written."""
    return path.with_name(f".{path.name}.saved")


def finish_saving(name: str) -> None:
    """Move a completely written model into place, if one is waiting."""
    path = local_path(name)
    if path is None or not path.name or not (folder := complete_folder(path)).is_dir():
        return
    for file in sorted(folder.iterdir(), reverse=True):  # the model's own file goes last
        target = path.with_name(file.name).resolve()
        with contextlib.suppress(FileNotFoundError):  # it is new, or another process has moved it
            shutil.copymode(target, file)
        with contextlib.suppress(FileNotFoundError):
            shutil.move(file, target)
    with contextlib.suppress(FileNotFoundError):
        folder.rmdir()


def check_writable(name: str) -> None:
    """Raise OSError if a local file could not be saved, so that no work is done in vain."""
    path = local_path(name)
    if path is None:
        return
    if path.is_dir():
        raise IsADirectoryError(f"{name} is a folder")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {name}: there is no folder {path.parent}")
    if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(f"{name} is write-protected")
    if path.is_file() or not path.exists():
        try:
            staging_folder(path).cleanup()
        except OSError as error:
            raise type(error)(f"cannot write {name}: {error.strerror}") from error


def staging_folder(path: Path) -> tempfile.TemporaryDirectory[str]:
    """Make a hidden folder beside a file."""
    return tempfile.TemporaryDirectory(".saving", f".{path.name}.", path.parent)


@contextlib.contextmanager
def staged(name: str) -> Iterator[str]:
    """Yield a name to save under. Its files replace those of `name` if the block succeeds."""
    path = local_path(name)
    if path is None or (path.exists() and not path.is_file()) or not path.parent.is_dir():
        yield name
        return
    check_writable(name)
    finish_saving(name)
    with staging_folder(path) as folder:
        yield os.path.join(folder, path.name)
        # A power cut must not leave unwritten files in the place of an earlier model's.
        for file in Path(folder).iterdir() if path.exists() else ():
            with file.open("rb") as written:
                os.fsync(written.fileno())
        os.rename(folder, complete_folder(path))
    finish_saving(name)


@contextlib.contextmanager
def keeping_attributes(*owners: object) -> Iterator[None]:
    """Restore the owners' attributes: gensim sets arrays aside, and loses some if a write fails."""
    before = [dict(vars(owner)) for owner in owners]
    try:
        yield
    finally:
        for owner, attributes in zip(owners, before, strict=True):
            vars(owner).update(attributes)
            for name in vars(owner).keys() - attributes.keys():
                delattr(owner, name)
