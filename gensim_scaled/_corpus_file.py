"""Streams text files, as blocks of bytes for the native code or as sentences for Python."""

import codecs
import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import smart_open
from gensim.models.word2vec import LineSentence, PathLineSentences

from gensim_scaled._native import text

type FileName = str | os.PathLike[str]
type FileNames = FileName | Sequence[FileName]

BLOCK_BYTES = 1 << 18  # fits in a core's cache, and dwarfs the cost of handing it over
MAX_SENTENCE_BYTES = 1 << 26


class Part(NamedTuple):
    """Some of a file: a range of its bytes, or one in every `n_turns` of its blocks."""

    file: int  # its place among the corpus's files
    start: int = 0
    stop: int | None = None
    turn: int = 0
    n_turns: int = 1


class Block(NamedTuple):
    """Whole sentences. `place` is their file's number and their offset in its text."""

    place: tuple[int, int]
    text: bytes


def list_files(name: str) -> list[str]:
    """Return a file's name, or those of all the files under a folder that are not hidden."""
    if not os.path.isdir(name):
        return [name]
    entries = sorted(entry for entry in os.listdir(name) if not entry.startswith("."))
    return [file for entry in entries for file in list_files(os.path.join(name, entry))]


def read_blocks(name: str, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, bytes]]:
    """Yield a range of a file's bytes, cut only where a sentence ends, each with its offset."""
    splitter = text.Splitter()
    with smart_open.open(name, "rb") as file:

        def read(n_bytes: int) -> bytes:
            return bytes(file.read(n_bytes if stop is None else min(n_bytes, stop - file.tell())))

        if start:
            file.seek(start)
        rest = b"" if start else read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while more := read(max(BLOCK_BYTES, len(rest))):
            rest += more
            if cut := rest.rfind(b"\n") + 1 or splitter.last_cut(rest):
                yield start, rest[:cut]
                start, rest = start + cut, rest[cut:]
            elif len(rest) > MAX_SENTENCE_BYTES:
                raise ValueError(
                    f"{name} has a sentence of more than {MAX_SENTENCE_BYTES >> 20} MiB; "
                    "a corpus is text with spaces between words, and a sentence on each line"
                )
        if rest:
            yield start, rest


def check_utf8(name: str) -> None:
    """Raise a UnicodeDecodeError that names a file's first bad line, if it has one."""
    line = 1
    for _, block in read_blocks(name):
        try:
            line += block.decode().count("\n")
        except UnicodeDecodeError as error:
            line += block.count(b"\n", 0, error.start)
            bad = block[error.start : error.end]
            reason = f"line {line} of {name} is not UTF-8; save the file as UTF-8"
            raise UnicodeDecodeError("utf-8", bad, 0, len(bad), reason) from None


class TextFiles:
    """UTF-8 text that smart_open can read, split as `LineSentence` splits it but for any BOM.

    `names` is a file, a folder, or a list of them. `parts` says how much of them is read.
    """

    def __init__(self, names: FileNames) -> None:
        listed: Any = names if isinstance(names, list | tuple) else [names]
        self.given: list[str] = [os.fspath(name) for name in listed]
        self.names = [file for name in self.given for file in list_files(name)]
        self.parts = list(map(Part, range(len(self.names))))

    def check_readable(self) -> None:
        """Raise TypeError, as gensim does, unless these are files that can be read many times."""
        for name in self.given or ["[]"]:
            if not self.given or not list_files(name):
                raise TypeError(f"corpus_file {name!r} holds no files")
        for name in self.names:
            if os.path.exists(name) and not os.path.isfile(name):
                raise TypeError(f"corpus_file must be a regular file, and {name!r} is not")
            try:
                with smart_open.open(name, "rb") as file:
                    file.read(1)
            except Exception as error:
                raise TypeError(f"corpus_file {name!r} cannot be read: {error}") from error

    def placed_blocks(self, parts: Iterable[Part] | None = None) -> Iterator[Block]:
        """Yield the text, or these parts of it, in order, cut only where a sentence ends."""
        for part in self.parts if parts is None else parts:
            name = self.names[part.file]
            try:
                for number, (offset, block) in enumerate(read_blocks(name, part.start, part.stop)):
                    if number % part.n_turns == part.turn:
                        yield Block((part.file, offset), block)
            except Exception as error:  # a damaged archive's error does not say which it is
                error.add_note(f"while reading {name}")
                raise

    def blocks(self) -> Iterator[bytes]:
        """Yield that text alone."""
        return (block.text for block in self.placed_blocks())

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
            for part in self.parts:
                check_utf8(self.names[part.file])
            raise


def as_text_files(corpus: Any) -> TextFiles | None:
    """Return the files behind a corpus, if reading them natively gives the same sentences."""
    if (
        type(corpus) in (LineSentence, PathLineSentences)
        and isinstance(corpus.source, str | os.PathLike)
        and corpus.max_sentence_length == text.MAX_SENTENCE
        and corpus.limit is None
    ):
        return TextFiles(getattr(corpus, "input_files", corpus.source))
    return corpus if isinstance(corpus, TextFiles) else None
