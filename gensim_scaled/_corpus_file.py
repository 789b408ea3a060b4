"""Streams a text file, as blocks of bytes for the native code or as sentences for Python."""

import codecs
import contextlib
import os
from collections.abc import Iterator
from typing import Any

import smart_open
from gensim.models.word2vec import LineSentence

from gensim_scaled._native import text

type FileName = str | os.PathLike[str]

BLOCK_BYTES = 1 << 18  # fits in a core's cache, and dwarfs the cost of handing it over
MAX_SENTENCE_BYTES = 1 << 26


class TextFile:
    """UTF-8 text that smart_open can read, split as `LineSentence` splits it but for any BOM."""

    def __init__(self, name: FileName) -> None:
        self.name = os.fspath(name)

    def check_readable(self) -> None:
        """Raise TypeError, as gensim does, unless this is a file that can be read many times."""
        if os.path.exists(self.name) and not os.path.isfile(self.name):
            raise TypeError(f"corpus_file must be a regular file, and {self.name!r} is not")
        try:
            with smart_open.open(self.name, "rb") as file:
                file.read(1)
        except Exception as error:
            raise TypeError(f"corpus_file {self.name!r} cannot be read: {error}") from error

    def blocks(self) -> Iterator[bytes]:
        """Yield the file's bytes, cut only where a sentence ends."""
        splitter = text.Splitter()
        with smart_open.open(self.name, "rb") as file:
            rest = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
            while more := file.read(max(BLOCK_BYTES, len(rest))):
                rest += more
                if cut := rest.rfind(b"\n") + 1 or splitter.last_cut(rest):
                    yield rest[:cut]
                    rest = rest[cut:]
                elif len(rest) > MAX_SENTENCE_BYTES:
                    raise ValueError(
                        f"{self.name} has a sentence of more than {MAX_SENTENCE_BYTES >> 20} MiB; "
                        "a corpus is text with spaces between words, and a sentence on each line"
                    )
            if rest:
                yield rest

    def __iter__(self) -> Iterator[list[str]]:
        with self.naming_bad_text():
            for block in self.blocks():
                for line in block.decode().split("\n"):
                    words = line.split()
                    for start in range(0, len(words), text.MAX_SENTENCE):
                        yield words[start : start + text.MAX_SENTENCE]

    @contextlib.contextmanager
    def naming_bad_text(self) -> Iterator[None]:
        """Replace a UnicodeDecodeError by one that names the file and its first bad line."""
        try:
            yield
        except UnicodeDecodeError:
            line = 1
            for block in self.blocks():
                try:
                    line += block.decode().count("\n")
                except UnicodeDecodeError as error:
                    line += block.count(b"\n", 0, error.start)
                    bad = block[error.start : error.end]
                    reason = f"line {line} of {self.name} is not UTF-8; save the file as UTF-8"
                    raise UnicodeDecodeError("utf-8", bad, 0, len(bad), reason) from None
            raise


def as_text_file(corpus: Any) -> TextFile | None:
    """Return the file behind a corpus, if reading it natively gives the same sentences."""
    if (
        type(corpus) is LineSentence
        and isinstance(corpus.source, str | os.PathLike)
        and corpus.max_sentence_length == text.MAX_SENTENCE
        and corpus.limit is None
    ):
        return TextFile(corpus.source)
    return corpus if isinstance(corpus, TextFile) else None
