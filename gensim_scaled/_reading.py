"""Has worker threads read a corpus's files, each block once."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator

from gensim_scaled import _corpus_file
from gensim_scaled._corpus_file import Block, Part, TextFiles
from gensim_scaled._shares import LOOK_AHEAD, is_plain, sizes_of
from gensim_scaled._threads import run_together, share_out

PIECES = 32  # for each worker, so that they end at about the same time
LEAST_PIECES = 4


def cut_lines(name: str, part: Part, size: int) -> Iterator[Part]:
    """Yield a plain file's part in pieces of about `size` bytes, up to any very long line."""
    start, stop = part.start, os.path.getsize(name) if part.stop is None else part.stop
    with open(name, "rb") as file:
        while start + size < stop:
            file.seek(start + size)
            if not file.readline(LOOK_AHEAD).endswith(b"\n") or file.tell() >= stop:
                break
            yield Part(part.file, start, start := file.tell())
    yield Part(part.file, start, stop)


def pieces(files: TextFiles, n_workers: int) -> list[Part] | None:
    """Return parts that hold the same sentences, or None if they cannot be shared out evenly.

    An archive, or one endless line, has to be read from its start to find where sentences end.
    """
    sizes = sizes_of(files)

    def length(part: Part) -> int:
        return (sizes[part.file] if part.stop is None else part.stop) - part.start

    share = sum(map(length, files.parts)) // n_workers
    size, found = max(share // PIECES, _corpus_file.BLOCK_BYTES), list[Part]()
    for part in files.parts:
        name = files.names[part.file]
        found += cut_lines(name, part, size) if length(part) > size and is_plain(name) else [part]
    return found if all(LEAST_PIECES * length(part) <= share for part in found) else None


def read_together(
    files: TextFiles,
    work: Callable[[Iterator[Block]], object],
    n_workers: int,
    halt: Callable[[], object] = lambda: None,
) -> None:
    """Run `work` in each worker on some of the blocks, which come to it in the files' order."""
    with files.naming_bad_text():
        if n_workers == 1 or not (found := pieces(files, n_workers)):
            return share_out(files.placed_blocks(), work, n_workers, halt=halt)
        unread, stopped = deque([*found, *[None] * n_workers]), threading.Event()

        def take() -> Iterator[Block]:
            for block in files.placed_blocks(iter(unread.popleft, None)):
                if stopped.is_set():
                    return
                yield block

        def abort() -> None:
            stopped.set()
            halt()

        run_together(lambda: None, [lambda: work(take())] * n_workers, abort)
