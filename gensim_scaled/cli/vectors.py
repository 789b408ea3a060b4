"""Reads and writes the three kinds of file that hold vectors."""

import os
import pickle
import warnings
from typing import Literal, get_args

import smart_open
from gensim.models import KeyedVectors
from gensim.utils import SaveLoad
from smart_open.compression import get_supported_extensions

from gensim_scaled import _saving
from gensim_scaled.word2vec import Word2Vec

Format = Literal["model", "text", "binary"]
FORMATS = get_args(Format)
SUFFIXES: dict[str, Format] = {".txt": "text", ".vec": "text", ".bin": "binary"}


def format_of(name: str) -> Format:
    """Return the format that a name's suffix asks for, under any suffix of compression."""
    stem, suffix = os.path.splitext(name.lower())
    if suffix in get_supported_extensions():
        suffix = os.path.splitext(stem)[1]
    return SUFFIXES.get(suffix, "model")


def write(model: Word2Vec, name: str, kind: Format) -> None:
    """Write a whole file, or leave any earlier one as it was."""
    if kind == "model":
        model.save(name)
        return
    wv = model.wv
    with _saving.staged(name) as staged:
        if kind == "binary":
            wv.save_word2vec_format(staged, binary=True)
            return
        # gensim formats one number at a time, which can take as long as our training.
        line = "%s" + " %.9g" * wv.vector_size + "\n"
        with smart_open.open(staged, "wb") as file:
            file.write(f"{len(wv)} {wv.vector_size}\n".encode())
            for word, row in zip(wv.index_to_key, wv.vectors, strict=True):
                file.write((line % (word, *row.tolist())).encode())


def is_text(line: bytes, size: int) -> bool:
    """Return whether a line is a word and so many numbers."""
    try:
        return len([float(field) for field in line.split()[1:]]) == size
    except ValueError:
        return False


def read(name: str) -> KeyedVectors:
    """Open a saved model or `KeyedVectors`, or word2vec's text or binary vectors."""
    _saving.finish_saving(name)
    with smart_open.open(name, "rb") as file:
        first, second = file.readline(1 << 20), file.readline(1 << 20)
    header = first.split()
    try:
        if first.startswith(pickle.PROTO):
            saved = SaveLoad.load(name)
            wv = getattr(saved, "wv", saved)
        else:
            with warnings.catch_warnings(action="ignore"):
                if len(header) == 2 and all(map(bytes.isdigit, header)):
                    binary = not is_text(second, int(header[1]))
                    wv = KeyedVectors.load_word2vec_format(name, binary=binary)
                else:  # as GloVe writes them
                    wv = KeyedVectors.load_word2vec_format(name, no_header=True)
        if not isinstance(wv, KeyedVectors) or not wv.vectors.size:
            raise ValueError("it holds no vectors")
    except Exception as error:
        raise ValueError(f"{name} is not a gensim model or word2vec vectors: {error}") from error
    return wv
